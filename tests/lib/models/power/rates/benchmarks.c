/* The examples against the published figures, on few drops (bench/suites/rates.py takes many), and the baselines. */
#include "lib/models/power/rates/support.h"

TestSuite(rate_benchmarks, .timeout = 300);

#define QUICKLY "--in-process --set record.trials=0 "

static sn_ran run_example(const char *name, const char *options)
{
    return sn_run(sn_read(SN_SOURCE_DIR "/examples", sn_textf("%s.yaml", name)), sn_textf(QUICKLY "%s", options));
}

/* `interval` is half of the figure's 95% interval. */
static void expect_figure(sn_ran ran, const char *measure, double scale, double figure, double interval)
{
    sn_assert_near(scale * sn_mean_of(ran, measure), figure,
                   4 * hypot(scale * sn_error_of(ran, measure), interval / 1.96));
}

Test(rate_benchmarks, gaussian_channel)
{
    const double figures[][3] = {{10, 2.835, 1.42725}, {20, 3.652, 1.43893}, {30, 4.163, 1.44104}};
    for (size_t i = 0; i < SN_COUNT(figures); i++) {
        const char *size = sn_textf("--set trials=2000 --set network.links=%g", figures[i][0]);
        expect_figure(run_example("gaussian-channel", size), "sum_rate_bps_hz", 1, figures[i][1], 0.011);
        expect_figure(run_example("gaussian-channel", sn_textf("%s --set rule=fixed", size)), "sum_rate_bps_hz", 1,
                      figures[i][2], 0);
    }
}

Test(rate_benchmarks, d2d_pairs)
{
    const sn_ran ran = run_example("d2d-pairs", "--set trials=300");
    expect_figure(ran, "baseline_fplinq_bps_hz", 5, 385.4, 4.3);
    expect_figure(ran, "baseline_full_power_bps_hz", 5, 0.543 * 385.4, 4.3);
}

Test(rate_benchmarks, undamped_pricing_collapses_at_odd_delays_on_the_multi_cell_downlink)
{
    const double figures[][3] = {{1, 0, 2.23}, {1, 1, 1.44}, {1, 2, 2.07}, {1, 3, 1.56}, {0.5, 1, 2.22}};
    for (size_t i = 0; i < SN_COUNT(figures); i++) {
        const sn_ran ran = run_example(
            "multi-cell-downlink", sn_textf("--set rule.step=%g --set links.delay=%g --set measure.baseline_drops=%d",
                                            figures[i][0], figures[i][1], i ? 0 : 200));
        expect_figure(ran, "sum_rate_bps_hz", 0.05, figures[i][2], figures[i][2] < 2 ? 0.07 : 0.04);
        if (i == 0) {
            expect_figure(ran, "baseline_wmmse_bps_hz", 0.05, 2.29, 0.012);
            expect_figure(ran, "baseline_full_power_bps_hz", 0.05, 0.654, 0.008);
            cr_assert_lt(sn_mean_of(ran, "baseline_late_wmmse_bps_hz"), sn_mean_of(ran, "baseline_wmmse_bps_hz"));
        }
    }
}

Test(rate_benchmarks, the_best_on_off_choice_is_that_of_a_plain_search)
{
    double best = 0;
    for (int set = 0; set < 1 << 7; set++) {
        double rate = 0;
        for (int at = 0; at < 2 * 7; at++) {
            const int link = at % 7;
            double field_w = 0.1;
            for (int other = 0; other < 7; other++) {
                field_w += (other != link && set >> other & 1) * sn_reference_gain(at / 7, link, other) / 2;
            }
            rate += (set >> link & 1) *
                    log2(1 + fmin(sn_reference_gain(at / 7, link, link) / 2 / field_w, 10) / pow(10, 0.1));
        }
        best = fmax(best, rate);
    }
    const sn_ran ran =
        sn_run(sn_textf("%s  rate: {gap_db: 1, max_sir_db: 10}\nrule: wmmse\nmeasure: {best_on_off: true}",
                        sn_reference_network(7, 2)),
               QUICKLY);
    sn_assert_near(sn_number_at(ran.summary, "measures.baseline_best_on_off_bps_hz"), best, 1e-12);
    cr_assert_leq(sn_number_at(ran.summary, "measures.baseline_greedy_bps_hz"), best + 1e-12);
}

/* The strongest link goes first; the second would cost it more than it brings, and the third is far from both. */
Test(rate_benchmarks, greedy_switches_on_only_the_links_that_help)
{
    const sn_ran ran = sn_run("{model: power-control, rule: wmmse, network: {gains: [[7, 9, 0], [9, 15, 0], [0, 0, "
                              "1]], noise_w: 1, max_power_w: 1}}",
                              QUICKLY);
    sn_assert_near(sn_number_at(ran.summary, "measures.baseline_greedy_bps_hz"), 4 + 1, 1e-12);
}

#define FADING                                                                                                         \
    "{model: power-control, slots: 40, trials: 9, network: {layout: {rings: 1, users_per_cell: 2}, fading: "           \
    "{doppler_hz: 90}, speed_kmh: 900, goal: sum-rate}"

Test(rate_benchmarks, baselines_meet_the_gains_that_the_rule_meets_in_the_same_slots)
{
    const sn_ran ran =
        sn_run(FADING ", rule: fixed, measure: {from_slot: 31, baseline_slots: 10, baseline_delay: 0}}", QUICKLY);
    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    for (size_t trial = 0; trial < trials->rows; trial++) {
        const double rate = sn_csv_number(trials, trial, "sum_rate_bps_hz");
        sn_assert_near(sn_csv_number(trials, trial, "baseline_full_power_bps_hz"), rate, 1e-11);
        sn_assert_near(sn_csv_number(trials, trial, "sampled_rate_bps_hz"), rate, 1e-11);
        sn_assert_near(sn_csv_number(trials, trial, "baseline_late_wmmse_bps_hz"),
                       sn_csv_number(trials, trial, "baseline_wmmse_bps_hz"), 0);
    }
    const sn_ran targets = sn_run(FADING ", rule: fixed, measure: {from_slot: 31}, start: {power_dbm: 23}}",
                                  QUICKLY "--set network.goal=targets");
    sn_assert_near(sn_mean_of(targets, "sum_rate_bps_hz"), sn_mean_of(ran, "sum_rate_bps_hz"), 1e-9);
}

Test(rate_benchmarks, the_text_claims_no_more_slots_than_the_run_has)
{
    const sn_ran ran = sn_run(FADING ", rule: fixed, measure: {from_slot: 40, baseline_delay: 500}}", "--in-process");
    sn_assert_holds(ran.out, "wmmse, up to 40 slots late");
    sn_assert_holds(ran.out, "In slot 40 the sum rate was");
    sn_assert_holds(ran.out, "  fairness                   mean");
    sn_assert_holds(sn_run(FADING ", rule: fixed}", QUICKLY).out, "wmmse, 1 slot late");
}

/* One link, under Rayleigh fading: were the carriers to fade together, water-filling would gain nothing. */
Test(rate_benchmarks, carriers_fade_independently)
{
    const char *spectra[] = {"rayleigh", "{doppler_hz: 200}"};
    for (size_t i = 0; i < SN_COUNT(spectra); i++) {
        const sn_ran ran =
            sn_run(sn_textf("{model: power-control, rule: waterfilling, slots: 8, trials: 1000, measure: "
                            "{baseline_drops: 1000, baseline_slots: 1}, "
                            "network: {gains: [[1]], carriers: 2, fading: %s, noise_w: 1000, max_power_w: 1}}",
                            spectra[i]),
                   QUICKLY);
        /* At a low SIR the rate is linear, and the better of two exponential gains has a mean of 1.5. */
        expect_figure(ran, "baseline_full_power_bps_hz", 1000 * log(2), 1, 0);
        expect_figure(ran, "baseline_wmmse_bps_hz", 1000 * log(2), 1.5, 0.02);
    }
}

/* The largest ratios are 0.5 and 0.32 in a pair, so the radius is their geometric mean. */
Test(rate_benchmarks, check_gives_the_water_filling_condition)
{
    const double gains[] = {2, 1, 0.1, 1, 1, 0.2, 0.8, 2.5};
    char bytes[SN_NPY_HEADER + sizeof gains];
    sn_npy_header(bytes, (size_t[]){2, 2, 2}, 3, false);
    memcpy(bytes + SN_NPY_HEADER, gains, sizeof gains);
    cr_assert(g_file_set_contents(sn_textf("%s/pair.npy", sn_scratch()), bytes, sizeof bytes, NULL));
    const json_t *pair = sn_check("{model: power-control, rule: waterfilling, network: {gains: pair.npy, axes: "
                                  "[carrier, receiver, transmitter], noise_w: 1, max_power_w: 1}}",
                                  "");
    sn_assert_near(sn_number_at(pair, "exact.waterfilling_radius"), 0.4, 1e-9);
    cr_assert(json_is_true(sn_at(pair, "exact.waterfilling_condition_holds")));
    cr_assert(json_is_false(sn_at(sn_check(sn_textf("%srule: waterfilling", sn_reference_network(9, 3)), ""),
                                  "exact.waterfilling_condition_holds")));
}

Test(rate_benchmarks, a_sweep_judges_every_trial_by_its_share_of_wmmse)
{
    const sn_ran ran = sn_try("sweep",
                              "{model: power-control, rule: wmmse, network: {random: gaussian, links: 4}, slots: 100, "
                              "trials: 150, measure: {from_slot: 100}}",
                              "--vary links.delay=0,1");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_assert_holds(ran.out, "share_of_wmmse>=0.9");
    sn_assert_near(sn_csv_number(sn_csv_read(ran.folder, "sweep.csv"), 0, "success_share"), 1, 0);
}

Test(rate_benchmarks, bad_settings_are_refused)
{
    const char *cases[][2] = {
        {"rule: wmmse, network: {gains: [[1]], noise_w: 1}", "needs a budget"},
        {"rule: wmmse, network: {gains: [[1]], noise_w: 0, max_power_w: 1}", "rate has no bound"},
        {"rule: fm, network: {random: gaussian, carriers: 2}", "sets one power for each link"},
        {"rule: wmmse, network: {random: gaussian, carriers: 4, min_power_w: 0.3}", "passes its budget"},
        {"rule: wmmse, network: {random: gaussian}, start: {power_w: 2}", "above its budget"},
        {"rule: wmmse, network: {random: gaussian, goal: targets}", "knows no target"},
        {"rule: wmmse, network: {random: gaussian, fading: rayleigh}", "one draw of Rayleigh fading"},
        {"rule: wmmse, network: {random: gaussian, links: 17}, measure: {best_on_off: true}", "at most 16"},
        {"rule: waterfilling, network: {random: gaussian, fair_slots: 9}", "sends none"},
        {"rule: {formula: 1 / cost}, network: {random: gaussian}", "give rule.send"},
        {"rule: {formula: p, send: cost}, network: {random: gaussian}", "rule.send, column 1"},
        {"rule: wmmse, network: {layout: {cells: 10, wrap: true}}", "only whole rings"},
        {"rule: wmmse, network: {layout: {users: 10}, access: orthogonal}", "as many mobiles in every cell"},
        {"rule: wmmse, network: {layout: {pairs: 3, side_m: 30, inside: true}}", "do not all fit"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(sn_textf("{model: power-control, %s}", cases[i][0]), "", cases[i][1]);
    }
}
