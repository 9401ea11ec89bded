#include "lib/models/power/cellular/support.h"
#include "rules/radio.h"

static void expect_same_network(const char *network, const char *const *rules, size_t count)
{
    g_autoptr(sn_experiment) first = sn_radio_experiment(network, "rule: fm");
    const sn_input inputs[] = {SN_IN_BIAS, SN_IN_TARGET, SN_IN_LOW, SN_IN_HIGH};
    const size_t links = first->plan.nodes;
    for (size_t i = 0; i < count; i++) {
        g_autoptr(sn_experiment) other = sn_radio_experiment(network, sn_textf("rule: %s", rules[i]));
        for (size_t k = 0; k < SN_COUNT(inputs); k++) {
            cr_assert_arr_eq(first->inputs + inputs[k] * links, other->inputs + inputs[k] * links,
                             links * sizeof(double), "%s changes input %d of %s", rules[i], inputs[k], network);
        }
    }
}

Test(defaults, the_network_is_the_same_under_every_rule, .timeout = 120)
{
    const char *rules[] = {
        "log", "{name: 3gpp, mode: accumulate}", "{name: 3gpp, resource_blocks: 25}", "zander", "grandhi", "maxmin"};
    expect_same_network("layout: {rings: 1, users_per_cell: 2}", rules, SN_COUNT(rules));
    expect_same_network("layout: {pairs: 3}", rules, SN_COUNT(rules));
    expect_same_network(SN_CASE_A ", max_power_w: 2", rules, SN_COUNT(rules));
    expect_same_network(SN_CASE_A, rules, 3);
}

/* Both hold the SIRs near one target, 3gpp to within its dead zone of 0.5 dB. */
Test(defaults, fm_and_3gpp_need_about_the_same_power, .timeout = 120)
{
    const char *network = "layout: {rings: 1, users_per_cell: 2}, target_sir_db: -10";
    const sn_ran fm = sn_radio_run(network, "trials: 8");
    const sn_ran standard = sn_radio_run(network, "trials: 8\nrule: {name: 3gpp, mode: accumulate}");
    sn_assert_near(sn_test_db(sn_number_at(fm.summary, "trials.total_power_w.mean") /
                              sn_number_at(standard.summary, "trials.total_power_w.mean")),
                   0, 0.7);
    sn_assert_holds(fm.out, "(-97.0 dBm) at each receiver, over 10 MHz.");
    sn_assert_holds(standard.out, "(-97.0 dBm) at each receiver, over 10 MHz.");
    sn_assert_holds(standard.out, "network.bandwidth_hz: 180000.");
}

Test(defaults, check_prints_the_noise, .timeout = 120)
{
    sn_write("a.yaml", sn_radio_scenario("gains: [[1, .1], [.1, 1]], noise_mw: [0.1, 1], target_sir: 1", ""));
    sn_assert_holds(sn_shell("sirnet check a.yaml").out,
                    "Noise: 0.1 mW (-10.0 dBm) to 1 mW (0.0 dBm) at each receiver.");
}

/* Link 1 is at its limit, so 1 / (0.4 p + 0.1) = p / (0.1 + 0.1) gives link 0's power p. */
Test(defaults, every_balancing_rule_balances_with_noise, .timeout = 120)
{
    const char *rules[] = {"rule: zander", "rule: grandhi"};
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        const sn_ran ran = sn_radio_run("gains: [[1, .1], [.4, 1]], noise_w: 0.1, max_power_w: 1", rules[i]);
        sn_assert_near(sn_number_at(ran.summary, "final.power_w.0"), (sqrt(0.33) - 0.1) / 0.8, 1e-6);
    }
}

Test(defaults, a_handset_rests_at_its_own_limit_on_a_network_without_one, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("path_loss_db: [[100]], noise_dbm: -100, target_sir_db: 40",
                                    "rule: {name: 3gpp, mode: accumulate, p0_dbm: -90}");
    sn_assert_near(sn_number_at(ran.summary, "final.sir_db.0"), 23, 1e-9);
    cr_assert_lt(sn_number_at(ran.summary, "slots"), 200);
    sn_assert_holds(ran.out, "keeps to a handset's 23 dBm");
}

Test(defaults, handsets_do_not_diverge_where_the_targets_are_infeasible, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("gains: [[1, .1], [.1, 1]], noise_mw: 100, target_sir: 20",
                                    "rule: {name: 3gpp, mode: accumulate}\nslots: 50\nstop: never");
    sn_assert_near(sn_test_db(sn_number_at(ran.summary, "final.power_w.0")) + 30, 23, 1e-9);
    cr_assert_str_neq(sn_text_at(ran.summary, "outcome"), "diverging");
}

/* TR 38.901, table 7.2-1. */
Test(defaults, each_urban_model_has_its_own_cells, .timeout = 120)
{
    const struct {
        const char *network;
        double spacing_m, nearest_m, mast_m;
    } cases[] = {{"layout: hex, propagation: uma", 500, 35, 25},
                 {"layout: hex, propagation: umi", 200, 10, 10},
                 {"layout: {spacing_m: 300}, propagation: umi", 300, 10, 10}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        g_autoptr(sn_experiment) experiment = sn_radio_experiment(cases[i].network, "");
        const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
        cr_assert_eq(channel->size_m, cases[i].spacing_m);
        cr_assert_eq(channel->nearest_m, cases[i].nearest_m);
        cr_assert_eq(channel->propagation->height_m, cases[i].mast_m - 1.5);
    }
}
