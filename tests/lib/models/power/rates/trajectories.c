/* The rules, slot by slot, against values from an independent NumPy program and against theory. */
#include "lib/models/power/rates/support.h"

TestSuite(rate_rules, .timeout = 300);

Test(rate_rules, follow_the_reference_trajectories_through_real_processes)
{
    const int slots[] = {0, 1, 2, 5, 20, 400};
    const struct {
        int links, carriers;
        const char *rule;
        double step;
        int delay;
        double rates[6];
    } cases[] = {
        {6, 1, "wmmse", 1, 0, {4.471299, 5.248952, 5.815537, 6.525915, 6.946038, 6.949177}},
        {6, 1, "fp", 1, 2, {4.471299, 5.248952, 5.457730, 6.001702, 6.924679, 6.949176}},
        {6, 1, "pricing", 1, 0, {4.471299, 6.097145, 6.410898, 6.941486, 6.949172, 6.949177}},
        {6, 1, "pricing", 1, 1, {4.471299, 6.097145, 5.504346, 6.805781, 6.944084, 6.937102}},
        {6, 1, "pricing", 1, 2, {4.471299, 6.097145, 5.504346, 6.151133, 6.941473, 6.949177}},
        {6, 1, "pricing", 0.5, 1, {4.471299, 5.010765, 5.334616, 6.047111, 6.942003, 6.949177}},
        {4, 3, "waterfilling", 1, 0, {15.675326, 16.914617, 17.233303, 17.237853, 17.238079, 17.238079}},
        {4, 3, "waterfilling", 1, 2, {15.675326, 16.914617, 16.914617, 17.233303, 17.238046, 17.238079}},
        {4, 3, "wmmse", 1, 0, {15.675326, 16.565348, 17.113205, 17.365720, 17.391152, 17.392281}},
        {4, 3, "pricing", 0.5, 2, {15.675326, 16.479924, 16.907323, 17.307718, 17.391162, 17.392281}},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const char *scenario = sn_textf("%srule: {name: %s, step: %g}\nlinks: {delay: %d}\nslots: 400\nstop: never",
                                        sn_reference_network(cases[i].links, cases[i].carriers), cases[i].rule,
                                        cases[i].step, cases[i].delay);
        const sn_ran ran = sn_run(scenario, sn_textf("--processes %d", cases[i].links));
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        for (size_t s = 0; s < SN_COUNT(slots); s++) {
            sn_assert_near(sn_csv_number(trace, (size_t)slots[s] * cases[i].links, "sum_rate_bps_hz"),
                           cases[i].rates[s], 1e-6);
        }
        cr_assert_eq(strcmp(sn_text_at(ran.summary, "outcome"), "oscillating") == 0, i == 3, "case %zu", i);
    }
}

typedef struct watcher {
    const sn_experiment *experiment;
    bool climbs;
    double rate[8];
} watcher;

static void check_frame(void *context, const sn_frame *frame)
{
    watcher *self = context;
    const sn_plan *plan = &self->experiment->plan;
    for (uint32_t lane = 0; lane < frame->lanes; lane++) {
        double rate = 0;
        for (uint32_t link = 0; link < frame->nodes; link++) {
            double total_w = 0;
            for (uint32_t c = 0; c < plan->width; c++) {
                const double power_w = sn_frame_at(frame, frame->state, c, link, lane);
                const double gain = sn_frame_at(frame, frame->input, (uint32_t)sn_own_row(plan) + c, link, lane);
                cr_assert_geq(power_w, sn_frame_at(frame, frame->input, SN_IN_LOW, link, lane));
                rate += (1 + link % 3) * log2(1 + gain * power_w / sn_frame_at(frame, frame->field, c, link, lane));
                total_w += power_w;
            }
            cr_assert_leq(total_w, 2 + link, "link %u in slot %d", link, frame->slot);
        }
        cr_assert(!self->climbs || rate >= self->rate[lane] * (1 - 1e-13), "it fell in slot %d", frame->slot);
        self->rate[lane] = rate;
    }
}

#define WEIGHTED                                                                                                       \
    "network: {random: gaussian, links: 5, weights: [1, 2, 3, 1, 2], max_power_w: [2, 3, 4, 5, 6], noise_w: 0.05"

Test(rate_rules, wmmse_with_no_delay_is_the_central_method_and_never_falls)
{
    for (int carriers = 1; carriers <= 7; carriers += 3) {
        const char *scenario =
            sn_textf("{model: power-control, rule: wmmse, slots: 100, stop: never, trials: 8, measure: "
                     "{from_slot: 100}, " WEIGHTED ", carriers: %d}}",
                     carriers);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        sn_test_frames(experiment, 0, 8, check_frame, &(watcher){experiment, true});
        const sn_csv *trials = sn_csv_read(sn_run(scenario, "--in-process").folder, "trials.csv");
        for (size_t trial = 0; trial < 8; trial++) {
            sn_assert_near(sn_csv_number(trials, trial, "share_of_wmmse"), 1, 1e-13);
        }
    }
    const char *network = sn_reference_network(6, 1);
    const json_t *central = sn_check(sn_textf("%s  target_sir: 1\nrule: fm", network), "");
    const sn_ran nodes = sn_run(sn_textf("%srule: wmmse", network), "--in-process");
    for (int link = 0; link < 6; link++) {
        sn_assert_near(sn_number_at(nodes.summary, sn_textf("final.power_w.%d", link)),
                       sn_number_at(central, sn_textf("exact.wmmse_power_w.%d", link)), 1e-5);
    }
}

Test(rate_rules, no_rule_passes_a_budget_or_a_floor)
{
    const char *rules[] = {"wmmse", "{name: pricing, step: 1}", "pricing", "waterfilling",
                           "{formula: 'p * 3 * uniform() - cost', send: sir}"};
    for (size_t i = 0; i < 2 * SN_COUNT(rules); i++) {
        g_autoptr(sn_experiment) experiment = sn_test_experiment(sn_textf(
            "{model: power-control, rule: %s, slots: 40, schedule: random, start: {perturb_db: 3}, links: {delay: "
            "{uniform: [0, 3]}, loss: 0.2, report_delay: 1, report_noise_db: 2}, " WEIGHTED
            ", min_power_w: 0.1, carriers: %d}}",
            rules[i / 2], i % 2 ? 11 : 1));
        sn_test_frames(experiment, 0, 8, check_frame, &(watcher){experiment});
    }
}

/* Each odd link hears the link before it, but not the other way, so only that one pays. A watt brings it 1 / (1 + p)
 * and costs it 30 / ((1 + 2 p) (16 + 2 p)), which is more, so it falls silent and leaves the pair log2(16). */
Test(rate_rules, prices_go_back_along_the_paths_of_a_sparse_network)
{
    enum { LINKS = 70 };
    g_autoptr(GString) gains = g_string_new(NULL);
    for (int at = 0; at < LINKS * LINKS; at++) {
        const int row = at / LINKS;
        const int column = at % LINKS;
        g_string_append_printf(gains, "%d%c", row == column ? 1 + 14 * (row % 2) : 2 * (row % 2 && column == row - 1),
                               column + 1 < LINKS ? ',' : '\n');
    }
    sn_write("sparse.csv", gains->str);
    const sn_ran ran = sn_run("{model: power-control, rule: pricing, network: {gains: "
                              "sparse.csv, noise_w: 1, max_power_w: 1}}",
                              "--processes 5");
    sn_assert_near(sn_number_at(ran.summary, "measures.sum_rate_bps_hz"), LINKS / 2.0 * 4, 1e-5);
    sn_assert_near(sn_number_at(ran.summary, "measures.messages_per_slot"), LINKS, 0);
}

/* One link, whose carriers have noise over gain of 0.1, 0.5 and 2 W: the water stands at 0.8 W. */
Test(rate_rules, one_link_fills_its_carriers_to_one_level)
{
    const double gains[] = {10, 2, 0.5, 0};
    char bytes[SN_NPY_HEADER + sizeof gains];
    sn_npy_header(bytes, (size_t[]){4, 1, 1}, 3, false);
    memcpy(bytes + SN_NPY_HEADER, gains, sizeof gains);
    cr_assert(g_file_set_contents(sn_textf("%s/one.npy", sn_scratch()), bytes, sizeof bytes, NULL));
    const char *rules[] = {"waterfilling", "pricing", "wmmse"};
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        const sn_ran ran = sn_run(sn_textf("{model: power-control, rule: %s, network: {gains: one.npy, axes: [carrier, "
                                           "receiver, transmitter], noise_w: 1, max_power_w: 1}}",
                                           rules[i]),
                                  "--in-process");
        const double expected_w[] = {0.7, 0.3, 0, 0};
        for (int c = 0; c < 4; c++) {
            sn_assert_near(sn_number_at(ran.summary, sn_textf("final.state.%d", c)), expected_w[c], 1e-6);
        }
        sn_assert_holds(sn_shell("head -c 128 %s/final.npy | tail -c +11", ran.folder).out, "(1,1,4");
    }
}

/* One of two links drowns the other. Fair weights make them take turns, which gives each half its rate alone. */
Test(rate_rules, fair_weights_serve_a_link_that_the_sum_rate_starves)
{
    const char *scenario = "{model: power-control, rule: {name: pricing, step: 1}, schedule: round-robin, slots: 2000, "
                           "network: {gains: [[10, 5], [5, 1]], noise_w: 0.1, max_power_w: 1}}";
    const sn_ran greedy = sn_run(scenario, "--in-process");
    const sn_ran fair = sn_run(scenario, "--in-process --set network.fair_slots=20");
    sn_assert_near(sn_number_at(greedy.summary, "measures.fairness"), 0.5, 1e-6);
    sn_assert_near(sn_number_at(greedy.summary, "measures.sum_rate_bps_hz"), log2(101), 1e-6);
    cr_assert_gt(sn_number_at(fair.summary, "measures.least_rate_bps_hz"), 0.25 * log2(11));
    cr_assert_gt(sn_number_at(fair.summary, "measures.fairness"), 0.75);
}

#define FAIR "{model: power-control, rule: pricing, trials: 4, network: {random: gaussian, links: 3, fair_slots: 50}}"

Test(rate_rules, a_fair_run_is_long_enough_for_silent_links_to_come_back_or_says_so)
{
    const sn_ran usual = sn_run(FAIR, "--in-process");
    cr_assert_eq(sn_csv_number(sn_csv_read(usual.folder, "trials.csv"), 0, "slots"), 2000);
    sn_assert_holds(usual.out, "these do not seek fairness");
    cr_assert_null(strstr(usual.out, "look starved"));
    sn_assert_holds(sn_run(FAIR, "--in-process --set slots=200").out, "raise 'slots' to 2000");
}

Test(rate_rules, a_sweep_does_not_fail_a_fair_rule_for_giving_up_sum_rate)
{
    const sn_ran ran = sn_try("sweep", FAIR, "--vary links.delay=0,1");
    sn_assert_holds(ran.out, "succeeds if: least_rate_bps_hz>=0.01");
    sn_assert_near(sn_csv_number(sn_csv_read(ran.folder, "sweep.csv"), 0, "success_share"), 1, 0);
}

/* Sharing both carriers leaves each link an SIR of 0.5 / 0.45 on each; with one apiece, it has 20. */
Test(rate_rules, a_perturbed_start_lets_links_divide_equal_carriers)
{
    const char *scenario = "{model: power-control, rule: wmmse, network: {gains: [[1, 0.8], [0.8, 1]], carriers: 2, "
                           "noise_w: 0.05, max_power_w: 1}}";
    const sn_ran even = sn_run(scenario, "--in-process");
    sn_assert_near(sn_number_at(even.summary, "measures.sum_rate_bps_hz"), 4 * log2(1 + 0.5 / 0.45), 1e-9);
    sn_assert_holds(even.out, "carriers have the same gains");
    const sn_ran perturbed = sn_run(scenario, "--in-process --set start.perturb_db=1");
    sn_assert_near(sn_number_at(perturbed.summary, "measures.sum_rate_bps_hz"), 2 * log2(21), 1e-6);
    cr_assert_null(strstr(sn_run(scenario, "--in-process --set network.fading=rayleigh").out, "the same gains"));
}

Test(rate_rules, a_link_that_is_coming_back_from_silence_is_not_at_rest)
{
    const sn_ran ran = sn_run("{model: power-control, rule: wmmse, start: {power_w: [1, 1e-20]}, network: {gains: [[1, "
                              "0.01], [0.01, 1]], noise_w: 0.1, max_power_w: 1}}",
                              "--in-process");
    sn_assert_near(sn_number_at(ran.summary, "final.power_w.1"), 1, 1e-9);
}
