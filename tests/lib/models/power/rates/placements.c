/* One result everywhere, with prices and carriers; and rules of one's own that send prices. */
#include "coordinator/live/scenarios.h"
#include "lib/models/power/rates/support.h"
#include "support/random_scenario.h"

TestSuite(rate_placements, .timeout = 600);

Test(rate_placements, random_scenarios_agree_however_they_are_cut_up)
{
    const bool native = sn_use_avx2;
    for (uint32_t seed = 0; seed < 100; seed++) {
        const char *scenario = sn_random_rate_scenario(seed);
        sn_use_avx2 = native;
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        const uint32_t count = experiment->trials;
        const size_t last = (count - 1) * sn_result_bytes(experiment);
        g_autofree unsigned char *expected = sn_test_results(experiment, 0, count, 1);

        const sn_job all = {.experiment = experiment, .count = count};
        g_autoptr(sn_batch) split = sn_test_split_run(&all, (sn_test_split){3, 64, 11 + (int)seed % 2});
        sn_assert_same_results(experiment, expected, split->results, count, sn_textf("in three blocks\n%s", scenario));

        const sn_job one = {.experiment = experiment, .first = count - 1, .count = 1};
        g_autoptr(sn_batch) alone = sn_test_split_run(&one, (sn_test_split){16, 1, 1 + (int)seed % 4});
        sn_assert_same_results(experiment, expected + last, alone->results, 1, sn_textf("alone, split\n%s", scenario));

        sn_use_avx2 = false;
        g_autoptr(sn_experiment) plain = sn_test_experiment(scenario);
        g_autofree unsigned char *baseline = sn_test_results(plain, count - 1, 1, 1);
        sn_assert_same_results(plain, expected + last, baseline, 1, sn_textf("baseline code\n%s", scenario));
    }
}

Test(rate_placements, real_processes_write_the_same_files)
{
    for (uint32_t seed = 100; seed < 114; seed++) {
        const char *scenario = sn_random_rate_scenario(seed);
        const sn_ran inside = sn_run(scenario, "--in-process");
        const sn_ran apart = sn_run(scenario, seed % 2 ? "--processes 2" : "--processes 7");
        cr_assert_str_eq(sn_text_at(inside.summary, "fingerprint"), sn_text_at(apart.summary, "fingerprint"), "%s",
                         scenario);
        cr_assert(strcmp(sn_read(inside.folder, "trace.csv"), sn_read(apart.folder, "trace.csv")) == 0, "%s", scenario);
    }
}

Test(rate_placements, a_free_run_finds_the_same_optimum_and_replays)
{
    const char *rules[] = {"pricing", "waterfilling"};
    const double rates[] = {17.392281, 17.238079};
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        const sn_ran ran = sn_run(
            sn_textf("%srule: %s\nschedule: free\nslot_ms: 1\nslots: 1000000", sn_reference_network(4, 3), rules[i]),
            "");
        cr_assert_str_eq(sn_text_at(ran.summary, "outcome"), "settled");
        sn_assert_near(sn_number_at(ran.summary, "measures.sum_rate_bps_hz"), rates[i], 1e-5);
        sn_expect_exact_replay(ran.folder, "");
    }
}

#define TROUBLED "links: {delay: {uniform: [0, 2]}, loss: 0.2, report_delay: 1}\nslots: 30\n"

Test(rate_placements, a_formula_that_sends_a_price_is_the_pricing_rule)
{
    const char *network =
        sn_textf("%s  weights: [1, 2, 1, 3, 1, 1]\n  min_power_w: 0.001\n" TROUBLED, sn_reference_network(6, 1));
    const sn_ran own = sn_run(
        sn_textf("%srule:\n  formula: (1 - a) * p + a * clip(weight / cost - interference / gain, p_min, p_max)\n"
                 "  send: weight * signal / (interference * (interference + signal))\n  a: 0.5",
                 network),
        "--processes 3");
    sn_expect_same_trace(own.folder, sn_run(sn_textf("%srule: pricing", network), "--in-process").folder, "power_w");
}

Test(rate_placements, a_plug_in_and_a_formula_see_each_carrier_alike)
{
    sn_build_plugin("share", "static void step(const sirnet_block *b) { for (unsigned c = 0; c < b->width; c++) for "
                             "(size_t u = 0; u < b->count; u++)"
                             " b->next[c][u] = b->weight[u] * b->carrier_gain[c][u] / (b->field[b->width + c][u] + "
                             "b->field[c][u] + b->bias[c][u]"
                             " + b->output[b->width + c][u] + b->carrier_power[c][u]); }\n"
                             "static void price(const sirnet_block *b) { for (unsigned c = 0; c < b->width; c++) for "
                             "(size_t u = 0; u < b->count; u++)"
                             " b->next[c][u] = b->carrier_gain[c][u] * b->state[c][u] / b->field[c][u]; }\n"
                             "const sirnet_rule sirnet_plugin = {SIRNET_PLUGIN_ABI, \"power-control\", \"share\", "
                             ".step = step, .price = price,"
                             " .traits = SIRNET_CARRIERS};");
    const char *network = sn_textf("%s  weights: [1, 2, 1, 3]\n" TROUBLED, sn_reference_network(4, 3));
    const sn_ran formula = sn_run(
        sn_textf("%srule: {formula: weight * gain / (cost + interference + noise + price + p_reported), send: sir}",
                 network),
        "--in-process");
    const sn_ran plugin = sn_run(sn_textf("%srule: share", network), "--processes 2 --plugin share.so");
    sn_expect_same_trace(formula.folder, plugin.folder, "rate_bps_hz");
    cr_assert_neq(sn_number_at(plugin.summary, "final.state.0"), sn_number_at(plugin.summary, "final.state.1"));
}

/* One trial's gains are read a row at a time, and many trials' a column at a time. */
Test(rate_placements, a_downlink_has_the_same_gains_in_a_batch_as_alone)
{
    const char *rules[] = {"pricing", "fm"};
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        const char *scenario = sn_textf(
            "model: power-control\nrule: %s\ntrials: 32\nnetwork: {layout: {rings: 1, users: 10}, direction: downlink, "
            "access: cdma, target_sir: 0.1, fading: {correlation: 0.9}}\n" TROUBLED,
            rules[i]);
        const sn_ran batch = sn_run(scenario, "--threads 1");
        cr_assert_str_eq(sn_text_at(batch.summary, "fingerprint"),
                         sn_text_at(sn_run(scenario, "--processes 3").summary, "fingerprint"));
        sn_assert_near(sn_csv_number(sn_csv_read(sn_run(scenario, "--threads 1 --trial 21").folder, "trials.csv"), 0,
                                     "sum_rate_bps_hz"),
                       sn_csv_number(sn_csv_read(batch.folder, "trials.csv"), 21, "sum_rate_bps_hz"), 0);
    }
}
