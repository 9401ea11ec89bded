#include "lib/models/power/cellular/support.h"

static double power_dbm(const sn_csv *trace, size_t row)
{
    return sn_test_db(sn_csv_number(trace, row, "power_w")) + 30;
}

static void expect_powers(const char *rule, const double *expected_dbm, size_t count)
{
    const sn_ran ran = sn_radio_run("path_loss_db: [[100]]",
                                    sn_textf("rule: {name: 3gpp, alpha: 0.8, resource_blocks: 10, %s}", rule));
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    for (size_t slot = 0; slot < count; slot++) {
        sn_assert_near(power_dbm(trace, slot), expected_dbm[slot], 1e-9);
    }
    sn_assert_near(power_dbm(trace, trace->rows - 1), expected_dbm[count - 1], 1e-9);
}

/* The value is that of ns-3's LTE uplink power control test. */
Test(tpc, the_open_loop_gives_the_published_pusch_power, .timeout = 120)
{
    const char *rule = "rule: {name: 3gpp, p0_dbm: -90, resource_blocks: 25}";
    const char *networks[] = {"path_loss_db: [[84.995]], processing_gain: 8",
                              "layout: {sites: [[0, 0]], mobiles: [[1000, 0]]}, propagation: {loss_db: 84.995}, "
                              "shadowing: {sd_db: 0}, fading: rayleigh"};
    for (size_t i = 0; i < SN_COUNT(networks); i++) {
        sn_assert_near(sn_test_db(sn_number_at(sn_radio_run(networks[i], rule).summary, "final.power_w.0")) + 30,
                       8.9745, 2e-4);
    }
}

Test(tpc, listed_commands_accumulate_but_never_past_a_limit, .timeout = 120)
{
    expect_powers("commands: [3, 3, 3, 3, 3, 3, 0, 0, 0]", (double[]){10, 13, 16, 19, 22, 23, 23, 23, 23, 22}, 10);
    expect_powers("p0_dbm: -129.5, commands: [0, 0, 0, 2, 1, 2]", (double[]){-39.5, -40, -40, -40, -39.5, -39.5, -38.5},
                  7);
}

Test(tpc, absolute_commands_replace_each_other, .timeout = 120)
{
    expect_powers("mode: absolute, commands: [0, 1, 2, 3, 3]", (double[]){10, 6, 9, 11, 14, 14}, 6);
}

Test(tpc, commands_take_effect_after_their_delay, .timeout = 120)
{
    expect_powers("tpc_delay: 4, commands: [3, 0, 2]", (double[]){10, 10, 10, 10, 10, 13, 12, 13}, 8);
    expect_powers("tpc_delay: 16, commands: [3, 3, 0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 2]",
                  (double[]){10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 10, 13,
                             16, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 15, 18, 19},
                  35);
}

Test(tpc, the_receiver_steers_the_sir_into_the_dead_zone, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("path_loss_db: [[100]], noise_dbm: -100, target_sir_db: 18.2",
                                    "rule: {name: 3gpp, mode: accumulate, p0_dbm: -90}");
    const double expected_dbm[] = {10, 13, 16, 17, 18, 18};
    for (size_t slot = 0; slot < SN_COUNT(expected_dbm); slot++) {
        sn_assert_near(power_dbm(sn_csv_read(ran.folder, "trace.csv"), slot), expected_dbm[slot], 1e-9);
    }
    cr_assert_eq(sn_number_at(ran.summary, "settled_slot"), 4);
    cr_assert_eq(sn_number_at(ran.summary, "measures.targets_met"), 1);
}

Test(tpc, a_mobile_held_at_its_limit_is_not_at_rest_while_commands_unwind_it, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("path_loss_db: [[100]], noise_dbm: -100, target_sir_db: 10.2",
                                    "rule: {name: 3gpp, mode: accumulate, p0_dbm: -20}");
    sn_assert_near(sn_number_at(ran.summary, "final.sir_db.0"), 10, 1e-9);
    cr_assert_eq(sn_number_at(ran.summary, "settled_slot"), 70);
}

Test(tpc, each_bit_of_a_command_flips_by_itself, .timeout = 120)
{
    enum { TRIALS = 8000 };
    g_autoptr(sn_experiment) experiment = sn_radio_experiment(
        "path_loss_db: [[100]]",
        "rule: {name: 3gpp, p0_dbm: -100, commands: [1], tpc_bit_error: 0.2}\nslots: 1\ntrials: 8000");
    g_autofree unsigned char *results = sn_test_results(experiment, 0, TRIALS, 1);
    double count[5] = {0};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const sn_result *result = (const sn_result *)(results + trial * sn_result_bytes(experiment));
        count[lround(sn_test_db(sn_result_state(result)[0]) + 31)]++;
    }
    const double shares[] = {0.16, 0.64, 0.04, 0, 0.16}; /* of steps from -1 to 3 dB */
    for (size_t i = 0; i < SN_COUNT(shares); i++) {
        sn_assert_near(count[i] / TRIALS, shares[i], 4 * sqrt(shares[i] / TRIALS));
    }
}

Test(tpc, each_doubling_of_the_subcarrier_spacing_adds_3_db, .timeout = 120)
{
    const char *rule = "rule: {name: 3gpp, p0_dbm: -100, resource_blocks: 2, subcarrier_khz: %d}";
    const sn_ran ran = sn_radio_run("path_loss_db: [[100]]", sn_textf(rule, 60));
    sn_assert_near(sn_number_at(ran.summary, "final.power_w.0"), 8e-3, 1e-12);
    sn_assert_holds(ran.out, "network.bandwidth_hz: 1440000");
    sn_assert_holds(sn_radio_run("path_loss_db: [[100]], bandwidth_hz: 360000", sn_textf(rule, 30)).out,
                    "narrower than the rule's resource blocks");
    cr_assert_null(
        strstr(sn_radio_run("path_loss_db: [[100]], bandwidth_hz: 720000", sn_textf(rule, 30)).out, "That band"));
    sn_expect_refusal(sn_radio_scenario("path_loss_db: [[100]]", sn_textf(rule, 45)), "", "write 15, 30, 60");
}

/* TS 38.213, 7.1.1: the mobile works out the path loss itself, from its cell's reference signal. */
Test(tpc, the_open_loop_follows_the_path_loss_however_late_reports_are, .timeout = 120)
{
    const char *network = "path_loss_db: [[[100]], [[103]], [[109]], [[90]]], axes: [slot, mobile, site]";
    const sn_ran ran = sn_radio_run(network, "rule: {name: 3gpp, p0_dbm: -100}\nlinks: {report_delay: 2}");
    const double expected_dbm[] = {0, 0, 3, 9};
    for (size_t slot = 0; slot < SN_COUNT(expected_dbm); slot++) {
        sn_assert_near(power_dbm(sn_csv_read(ran.folder, "trace.csv"), slot), expected_dbm[slot], 1e-9);
    }
}
