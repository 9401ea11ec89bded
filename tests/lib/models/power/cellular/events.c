#include "lib/models/power/cellular/support.h"

/* Links 0 to 2 start at their own optimum for 1.1 times their targets, and link 3 at 0.001 mW. */
static sn_ran join(const char *rest)
{
    const json_t *three = sn_check(sn_radio_scenario("gains: [[1, .1, .2], [.2, 1, .1], [.2, .1, 1]], noise_mw: 0.1, "
                                                     "target_sir: [2.2, 2.75, 1.65]",
                                                     ""),
                                   "");
    return sn_radio_run(SN_CASE_A ", events: [{slot: 0, join: 3}]",
                        sn_textf("start: {power_w: [%.17g, %.17g, %.17g, 1e-6]}\n%s",
                                 sn_number_at(three, "exact.power_w.0"), sn_number_at(three, "exact.power_w.1"),
                                 sn_number_at(three, "exact.power_w.2"), rest));
}

Test(events, active_link_protection_admits_a_newcomer_without_harm, .timeout = 120)
{
    const sn_ran guarded = join("rule: alp");
    cr_assert_eq(sn_number_at(guarded.summary, "measures.admitted_slot"), 74);
    cr_assert_eq(sn_number_at(guarded.summary, "measures.largest_dip_db"), 0);
    const double targets[] = {2, 2.5, 1.5, 2};
    for (size_t link = 0; link < 4; link++) {
        sn_assert_near(sn_number_at(guarded.summary, sn_textf("final.sir.%zu", link)), 1.1 * targets[link], 1e-6);
    }
    sn_assert_near(sn_number_at(join("rule: fm").summary, "measures.largest_dip_db"), 1.95, 0.005);
    sn_assert_near(sn_number_at(join("rule: alp\nlinks: {delay: 2}").summary, "measures.largest_dip_db"), 0.24, 0.005);
}

/* With gains of 0.1 between all and a target of 2, each of n links needs 0.2 / (1 - 0.2 (n - 1)) mW. */
Test(events, the_network_settles_at_each_stages_own_optimum, .timeout = 120)
{
    const char *links[] = {"", "links: {delay: {uniform: [0, 2]}, loss: 0.1}",
                           "links: {send: on-update}\nschedule: round-robin"};
    for (size_t i = 0; i < SN_COUNT(links); i++) {
        const sn_ran ran =
            sn_radio_run("gains: [[1, .1, .1], [.1, 1, .1], [.1, .1, 1]], noise_mw: 0.1, target_sir: 2, events: "
                         "[{slot: 200, leave: [0, 1]}, {slot: 100, join: 2}, {slot: 300, join: 0}]",
                         links[i]);
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        const double expected_mw[4][3] = {{0.25, 0.25, 0}, {1 / 3.0, 1 / 3.0, 1 / 3.0}, {0, 0, 0.2}, {0.25, 0, 0.25}};
        for (size_t stage = 0; stage < 4; stage++) {
            cr_assert_eq(sn_number_at(ran.summary, sn_textf("exact.stages.%zu.from_slot", stage)), 100 * stage);
            const size_t row = stage < 3 ? 3 * (100 * stage + 99) : trace->rows - 3;
            for (size_t link = 0; link < 3; link++) {
                sn_assert_near(1e3 * sn_number_at(ran.summary, sn_textf("exact.stages.%zu.power_w.%zu", stage, link)),
                               expected_mw[stage][link], 1e-12);
                sn_assert_near(1e3 * sn_csv_number(trace, row + link, "power_w"), expected_mw[stage][link], 1e-8);
            }
        }
        cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "settled");
        cr_assert_lt(sn_number_at(ran.summary, "slots"), 500);
        cr_assert_eq(sn_number_at(ran.summary, "measures.targets_met"), 1);
        sn_assert_near(sn_number_at(ran.summary, "measures.total_power_w"), 0.5e-3, 1e-11);
    }
}

Test(events, removal_takes_the_one_link_that_spoils_the_rest, .timeout = 120)
{
    const char *limits[] = {"", ", max_power_mw: 10"};
    for (size_t i = 0; i < SN_COUNT(limits); i++) {
        const sn_ran ran = sn_radio_run(sn_textf("gains: [[1, .5, .01], [.5, 1, .5], [.01, .5, 1]], noise_mw: 0.1, "
                                                 "target_sir: 2.5, removal: true%s",
                                                 limits[i]),
                                        "");
        cr_assert_eq(json_array_size(sn_at(ran.summary, "exact.removed_links")), 1);
        cr_assert_eq(sn_number_at(ran.summary, "exact.removed_links.0"), 1);
        cr_assert_eq(sn_number_at(ran.summary, "final.power_w.1"), 0);
        sn_assert_near(sn_number_at(ran.summary, "final.power_w.0"), 0.25e-3 / (1 - 0.025), 1e-12);
    }
}

Test(events, removing_every_link_is_no_success, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("layout: {pairs: 4}, removal: true, target_sir_db: 200", "");
    cr_assert_eq(sn_number_at(ran.summary, "measures.removed_share"), 1);
    cr_assert_eq(sn_number_at(ran.summary, "measures.targets_met"), 0);
    cr_assert_eq(sn_number_at(ran.summary, "measures.feasible"), 0);
}

Test(events, a_link_that_joins_above_its_target_is_admitted_at_once, .timeout = 120)
{
    const sn_ran ran = sn_radio_run(
        "gains: [[1, 0], [0, 1]], noise_mw: 0.1, target_sir: 2, events: [{slot: 5, leave: 0}, {slot: 10, join: 1}]",
        "");
    cr_assert_eq(sn_number_at(ran.summary, "measures.admitted_slot"), 10);
}

Test(events, removal_leaves_every_drop_served, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("layout: {rings: 1, users_per_cell: 3}, target_sir_db: 9, removal: true",
                                    "trials: 20\nslots: 20000");
    cr_assert_eq(sn_number_at(ran.summary, "trials.targets_met.mean"), 1);
    cr_assert_eq(sn_number_at(ran.summary, "trials.feasible.mean"), 1);
    cr_assert_gt(sn_number_at(ran.summary, "trials.removed_share.max"),
                 sn_number_at(ran.summary, "trials.removed_share.min"));
}
