#include "lib/models/power/cellular/support.h"
#include "models/power/cellular/cellular.h"

Test(fading, j0_agrees_with_the_c_library, .timeout = 120)
{
    for (int i = 0; i < 60; i++) {
        const double x = pow(1.2, i) - 1;
        sn_assert_near(sn_j0(x), j0(x), 1e-12);
    }
}

static void expect_rayleigh(const char *settings, const char *rest, double correlation)
{
    enum { SLOTS = 1500, LINKS = 15, PATHS = LINKS * (LINKS - 1) };
    g_autoptr(sn_experiment) experiment =
        sn_radio_experiment(sn_textf("layout: {pairs: %d}, %s", LINKS, settings), rest);
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    const sn_path_set *set = &network->paths.cross;
    const size_t length = set->columns * set->units;
    g_autofree float *before = g_new0(float, 2 * length);
    double gain = 0;
    double deep = 0;
    double lagged = 0;
    double mixed = 0;
    for (int32_t slot = 1; slot <= SLOTS; slot++) {
        memcpy(before, set->re, length * sizeof *before);
        memcpy(before + length, set->im, length * sizeof *before);
        sn_trial_network_advance(network, slot);
        for (size_t at = 0; at < length; at++) {
            if (set->mean[at] > 0) {
                gain += set->faded[at] / set->mean[at];
                deep += set->faded[at] < 0.1 * set->mean[at];
                lagged += before[at] * set->re[at] + before[length + at] * set->im[at];
                mixed += set->re[at] * (set->im[at] + set->re[(at + set->units) % length]);
            }
        }
    }
    sn_assert_near(gain / (SLOTS * PATHS), 1, 0.012);
    sn_assert_near(deep / (SLOTS * PATHS), 1 - exp(-0.1), 0.003);
    sn_assert_near(lagged / gain, correlation, 0.005);
    sn_assert_near(mixed / gain, 0, 0.01);
}

Test(fading, gauss_markov_has_mean_1_and_the_lag_one_correlation_of_its_doppler_shift, .timeout = 120)
{
    expect_rayleigh("fading: {doppler_hz: 10, spectrum: gauss-markov}", "slot_ms: 20", 0.642512);
    expect_rayleigh("fading: rayleigh", "", 0);
    expect_rayleigh("fading: {spectrum: gauss-markov}, speed_kmh: 108, carrier_ghz: 5, mobility: {step_m: 100}", "",
                    j0(2 * G_PI * 30 * 5e9 / 299792458 * 1e-3));
}

Test(fading, slow_fading_keeps_its_mean_from_the_first_slot, .timeout = 120)
{
    g_autoptr(sn_experiment) experiment = sn_radio_experiment("layout: {pairs: 96}, fading: {correlation: 0.999}", "");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    const sn_path_set *set = &network->paths.cross;
    for (int32_t slot = 0; slot <= 1000; sn_trial_network_advance(network, ++slot)) {
        double total = 0;
        for (size_t at = 0; slot % 500 == 0 && at < set->columns * set->units; at++) {
            total += set->mean[at] > 0 ? set->faded[at] / set->mean[at] : 0;
        }
        cr_assert(slot % 500 || fabs(total / (96 * 95) - 1) < 0.04, "the mean is %g in slot %d", total / (96 * 95),
                  slot);
    }
}

Test(fading, outage_at_fixed_powers_matches_the_closed_form, .timeout = 120)
{
    const double outage[] = {0.589044, 0.585741, 0.587306, 0.596665};
    const sn_ran ran =
        sn_radio_run(SN_CASE_A ", fading: rayleigh",
                     "rule: fixed\nstart: {power_mw: [1.457431, 1.460317, 0.952381, 0.974026]}\n"
                     "measure: {outage_margin_db: 0, from_slot: 0}\ntrials: 64\nslots: 4000\nrecord: {trials: 0}");
    for (size_t link = 0; link < 4; link++) {
        sn_assert_near(sn_number_at(ran.summary, sn_textf("exact.rayleigh_outage.%zu", link)), outage[link], 1e-6);
        sn_assert_near(sn_number_at(ran.summary, sn_textf("link_outage.%zu", link)), outage[link], 0.004);
    }
}

/* One link at fixed power has an exponential SIR with mean 10. */
Test(fading, percentiles_and_their_intervals_match_the_exponential_law, .timeout = 120)
{
    const sn_ran ran =
        sn_radio_run("gains: [[1]], noise_mw: 0.1, target_sir: 1, fading: rayleigh",
                     "rule: fixed\ntrials: 200\nslots: 999\nmeasure: {from_slot: 0}\nrecord: {trials: 0}");
    const int percents[] = {5, 50, 95};
    for (size_t i = 0; i < SN_COUNT(percents); i++) {
        const double sir = -10 * log(1 - percents[i] / 100.0);
        const json_t *found = sn_at(ran.summary, sn_textf("distributions.rule.sir_db.p%d", percents[i]));
        sn_assert_near(sn_number_at(found, "value"), sn_test_db(sir), 0.2);
        cr_assert(sn_number_at(found, "lo") <= sn_number_at(found, "value") &&
                  sn_number_at(found, "value") <= sn_number_at(found, "hi"));
        sn_assert_near(sn_number_at(ran.summary, sn_textf("distributions.rule.rate_bps_hz.p%d.value", percents[i])),
                       log2(1 + sir), 0.05);
        cr_assert_eq(sn_number_at(ran.summary, sn_textf("distributions.rule.power_dbm.p%d.value", percents[i])), 0);
    }
    const sn_csv *csv = sn_csv_read(ran.folder, "distributions.csv");
    size_t row = 0;
    while (sn_csv_number(csv, row, "value") < 10) {
        row++;
    }
    const double share = 1 - exp(-pow(10, 0.005)); /* the level of 10 dB ends at 10.05 */
    const double half = 1.96 * sqrt(share * (1 - share) / 200000);
    sn_assert_near(sn_csv_number(csv, row, "share"), share, 2 * half);
    sn_assert_near(sn_csv_number(csv, row, "share_hi") - sn_csv_number(csv, row, "share"), half, 0.2 * half);
}

/* Under fm, a lone link's SIR is its target times the last measurement's error. */
Test(fading, noisy_measurements_leave_their_own_spread_in_the_sir, .timeout = 120)
{
    const sn_ran ran =
        sn_radio_run("gains: [[1]], noise_mw: 0.1, target_sir: 2", "links: {report_noise_db: 1.5}\ntrials: 64");
    sn_assert_near(sn_number_at(ran.summary, "trials.rms_error_db.mean"), 1.5, 0.035);
}
