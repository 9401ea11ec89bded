#include "sweeps.h"

TestSuite(sweep_limit, .timeout = 600);

#define ONE_LINK "{model: power-control, network: {gains: [[1]], noise_mw: 0.45, target_sir: 2}}"

static void expect_bracket(const json_t *limit, double truth, double tolerance)
{
    sn_assert_near(sn_number_at(limit, "value"), truth, tolerance * truth);
    cr_assert(sn_number_at(limit, "lo") <= truth * 1.0001 && truth <= sn_number_at(limit, "hi") * 1.0001,
              "%g is not within %g to %g", truth, sn_number_at(limit, "lo"), sn_number_at(limit, "hi"));
    cr_assert(sn_number_at(limit, "monotone") && sn_number_at(limit, "converged"));
}

Test(sweep_limit, it_finds_each_loop_delay_limit_on_beta_within_two_percent)
{
    const double four_links[] = {1.4901, 0.7080, 0.4361, 0.3137, 0.2447};
    const char *search = "--find rule.beta=0.05:2.2 --vary links.report_delay=0:4 --tolerance 0.01";
    const sn_ran four = sn_must("limit", SN_FOUR_LINKS, search);
    const sn_ran one = sn_must("limit", ONE_LINK, sn_textf("%s --set rule=log", search));
    const sn_csv *table = sn_csv_read(four.folder, "limit.csv");
    for (int delay = 0; delay <= 4; delay++) {
        const char *path = sn_textf("limits.%d", delay);
        expect_bracket(sn_at(four.summary, path), four_links[delay], 0.02);
        expect_bracket(sn_at(one.summary, path), 2 * sin(G_PI / (4 * delay + 2)), 0.02);
        sn_assert_near(sn_csv_number(table, (size_t)delay, "exact_beta_limit"), four_links[delay], 1e-4);
    }
}

Test(sweep_limit, a_short_horizon_reads_low_and_says_so)
{
    const char *search = "--find rule.beta=0.1:1 --set links.report_delay=2 --set slots=250";
    const sn_ran cut_short = sn_must("limit", SN_FOUR_LINKS, sn_textf("%s --max-doublings 1", search));
    cr_assert_lt(sn_number_at(cut_short.summary, "limit.hi"), 0.97 * 0.4361);
    cr_assert_not(sn_number_at(cut_short.summary, "limit.converged"));
    sn_assert_holds(cut_short.out, "still moving at 500 slots");
    const sn_ran ran =
        sn_must("limit", SN_FOUR_LINKS, sn_textf("%s --tolerance 0.01 --set measure.from_slot=200", search));
    expect_bracket(sn_at(ran.summary, "limit"), 0.4361, 0.02);
}

Test(sweep_limit, a_whole_number_key_ends_at_neighbours_and_the_saved_scenario_finds_them_again)
{
    const sn_ran ran = sn_must("limit", SN_FOUR_LINKS, "--find links.report_delay=0:40 --set rule.beta=0.3");
    cr_assert_str_eq(sn_text_at(ran.summary, "limit.key"), "links.report_delay");
    sn_assert_near(sn_number_at(ran.summary, "limit.value"), 3, 0);
    sn_assert_near(sn_number_at(ran.summary, "limit.hi"), 4, 0);
    cr_assert_eq(sn_shell("sirnet limit %s/scenario.yaml --out again --threads 1", ran.folder).status, 0);
    sn_assert_same_folders(ran.folder, "again");
    const char *printed = strstr(ran.out, "  sirnet run ");
    const json_t *rerun = sn_json_from(sn_textf("%.*s --in-process --json", (int)strcspn(printed, "\n"), printed));
    sn_assert_near(sn_number_at(rerun, "measures.targets_met"), 0, 0);
    sn_assert_near(sn_number_at(rerun, "exact.beta_limit"), 0.2447, 1e-4);
}

Test(sweep_limit, stale_delay_only_slows_so_it_has_no_limit)
{
    const char *search = "--find links.delay=0:64 --set slots=200";
    const sn_ran ran = sn_must("limit", SN_FOUR_LINKS, search);
    cr_assert_str_eq(sn_text_at(ran.summary, "limit.succeeds"), "everywhere");
    cr_assert(json_is_null(sn_at(ran.summary, "limit.value")) && json_is_null(sn_at(ran.summary, "limit.hi")));
    /* It settles in slot 13 d + 14, which must come before the last quarter. */
    const sn_ran fixed = sn_must("limit", SN_FOUR_LINKS, sn_textf("%s --max-doublings 0 --criterion settled", search));
    sn_assert_near(sn_number_at(fixed.summary, "limit.value"), 10, 0);
}

Test(sweep_limit, it_finds_the_largest_target_and_the_least_power_cap)
{
    expect_bracket(sn_at(sn_must("limit", SN_FOUR_LINKS, "--find network.target_sir=1:4").summary, "limit"), 2.352194,
                   0.005);
    const sn_ran cap = sn_must("limit", ONE_LINK, "--find network.max_power_mw=0.1:3 --set tolerance_db=1e-6");
    cr_assert_str_eq(sn_text_at(cap.summary, "limit.succeeds"), "above");
    expect_bracket(sn_at(cap.summary, "limit"), 0.9, 0.002);
    const sn_ran none = sn_must("limit", SN_FOUR_LINKS, "--find network.target_sir=3:4:0.25");
    cr_assert_str_eq(sn_text_at(none.summary, "limit.succeeds"), "nowhere");
}

Test(sweep_limit, with_random_trials_the_wider_bracket_holds_the_true_limit)
{
    /* The link settles by slot 2 unless both its first reports are lost. */
    const sn_ran ran = sn_must("limit", ONE_LINK,
                               "--find links.report_loss=0:0.9 --criterion 'settled_slot<=2' --share 0.75 "
                               "--set trials=1000 --set slots=100");
    sn_assert_near(sn_number_at(ran.summary, "limit.value"), 0.5, 0.04);
    cr_assert(sn_number_at(ran.summary, "limit.sure_lo") < 0.5 && sn_number_at(ran.summary, "limit.sure_hi") > 0.5);
}

Test(sweep_limit, it_warns_when_the_response_is_not_monotone)
{
    const sn_ran ran = sn_must("limit", SN_FOUR_LINKS, "--find rule.beta=0.05:1.45 --criterion 'settled_slot<40'");
    cr_assert_not(sn_number_at(ran.summary, "limit.monotone"));
    sn_assert_holds(ran.out, "not monotone: success starts between");
    cr_assert(sn_number_at(ran.summary, "limit.value") > 1.3 && sn_number_at(ran.summary, "limit.value") < 1.45);
}

Test(sweep_limit, bad_input_is_refused_before_anything_runs)
{
    const char *cases[][2] = {
        {"", "--find KEY=FROM:TO"},
        {"--find rule.beta", "KEY=FROM:TO"},
        {"--find rule.beta=2:1", "FROM below TO"},
        {"--find rule.beta=1:2:0.3", "the step must lead"},
        {"--find links.loss=0:2", "--find links.loss=2: links.loss is"},
        {"--find rule.bet=1:2", "did you mean"},
        {"--find rule.beta=1:2 --vary rule.beta=1", "varied too"},
        {"--find rule.beta=1:2 --set rule.beta=1", "no effect"},
        {"--find rule.beta=1:2 --share 95", "such as 0.95"},
        {"--find rule.beta=1:2 --tolerance 0", "1e-12"},
        {"--find slots=1:100 --max-doublings 2", "sets the horizon itself"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_assert_refused(sn_try("limit", SN_FOUR_LINKS, cases[i][0]), cases[i][1]);
    }
    sn_assert_refused(sn_try("sweep", SN_FOUR_LINKS "sweep: {find: 'rule.beta=1:2', seed: [1, 2]}", ""),
                      "sirnet limit");
}

Test(sweep_limit, a_start_at_the_optimum_or_a_symmetric_one_hides_no_instability)
{
    const char *at_rest = "--find rule.beta=0.1:1 --set links.report_delay=3 --set start.power_mw=0.9 --tolerance 0.01";
    expect_bracket(sn_at(sn_must("limit", ONE_LINK, at_rest).summary, "limit"), 2 * sin(G_PI / 14), 0.02);
    /* The difference of the two powers has the factor 1 - 1.5 beta. */
    const char *equals = "{model: power-control, network: {gains: [[1, 0.5], [0.5, 1]], noise_mw: 0.6, target_sir: 1}}";
    expect_bracket(sn_at(sn_must("limit", equals, "--find rule.beta=0.5:3 --tolerance 0.01").summary, "limit"), 4.0 / 3,
                   0.02);
}

Test(sweep_limit, trials_that_are_too_short_or_never_move_leave_it_undecided)
{
    const sn_ran slow =
        sn_must("limit", SN_FOUR_LINKS, "--find rule.beta=0.001:0.01 --set slots=200 --max-doublings 1");
    cr_assert_str_eq(sn_text_at(slow.summary, "limit.succeeds"), "undecided");
    const sn_ran cut = sn_must("limit", SN_FOUR_LINKS,
                               "--find rule.beta=0.1:1 --set links.report_delay=2 --set slots=250 --max-doublings 0");
    cr_assert_not(sn_number_at(cut.summary, "limit.decided"));
    cr_assert_gt(sn_number_at(cut.summary, "limit.sure_hi"), 0.99 * 0.4361);
    const char *saddle =
        "{model: sir-network, rule: chopfield, network: {weights: [[0, 2], [2, 0]]}, start: {state: 0}}";
    cr_assert_str_eq(
        sn_text_at(sn_must("limit", saddle, "--find rule.dt=0.1:3 --criterion settled").summary, "limit.succeeds"),
        "undecided");
}

Test(sweep_limit, under_fading_it_recommends_no_gain_that_diverges)
{
    const char *fading =
        "{model: power-control, rule: log, slot_ms: 0.6667, slots: 2000, trials: 8, links: {report_delay: 2},"
        " network: {gains: [[1]], noise_mw: 1, target_sir_db: 5, fading: rayleigh, speed_kmh: 3}}";
    const sn_ran ran =
        sn_must("limit", fading, "--find rule.beta=0.1:1 --criterion 'outage<0.3' --max-doublings 0 --tolerance 0.02");
    cr_assert_str_eq(sn_text_at(ran.summary, "limit.succeeds"), "below");
    cr_assert_lt(sn_number_at(ran.summary, "limit.value"), 2 * sin(G_PI / 10));
    const sn_csv *probes = sn_csv_read(ran.folder, "probes.csv");
    for (size_t row = 0; row < probes->rows; row++) {
        sn_assert_near(sn_csv_number(probes, row, "outage_count"), 8 - sn_csv_number(probes, row, "diverging"), 0);
    }
}
