#include "channel/jakes.h"

#include "lib/models/power/cellular/support.h"

enum { LINKS = 24, PATHS = LINKS * LINKS };

/* Every path's |h|^2 and the real part of its newest sample, as [slot or sample][path]. */
typedef struct history {
    size_t slots, samples;
    double *power, *amplitude;
} history;

static history record(double cycles_per_slot, size_t slots, uint32_t trial)
{
    g_autoptr(sn_experiment) experiment = sn_radio_experiment(
        sn_textf("layout: {pairs: %d}, fading: {doppler_hz: %g}", LINKS, 1000 * cycles_per_slot), "slot_ms: 1");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, trial);
    history made = {slots, 0, g_new(double, slots *PATHS), g_new(double, slots *PATHS)};
    for (size_t slot = 0; slot < slots; sn_trial_network_advance(network, (int32_t)++slot)) {
        const uint32_t samples = sn_jakes_samples(&network->channel, (int32_t)slot);
        made.samples = samples - SN_JAKES_TAPS + 1;
        for (size_t path = 0; path < PATHS; path++) {
            const bool own = path / LINKS == path % LINKS;
            const sn_path_set *set = own ? &network->paths.own : &network->paths.cross;
            const size_t at = own ? path % LINKS : path;
            made.power[slot * PATHS + path] = set->faded[at] / set->mean[at];
            made.amplitude[(made.samples - 1) * PATHS + path] =
                sn_jakes_path(set, at)[sn_jakes_offset(set, samples - 1)];
        }
    }
    return made;
}

static void forget(history *made)
{
    g_free(made->power);
    g_free(made->amplitude);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(history, forget)

static double covariance(const double *a, const double *b, size_t count, double mean)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        total += (a[i] - mean) * (b[i] - mean);
    }
    return total / (double)count;
}

Test(jakes, the_correlation_is_j0_for_three_doppler_periods, .timeout = 120)
{
    const double rates[] = {0.013, 0.03, 0.148, 0.249, 0.25, 0.31, 0.37, 0.7, 1.2};
    for (size_t i = 0; i < SN_COUNT(rates); i++) {
        g_auto(history) made = record(rates[i], (size_t)SN_MAX(60 / rates[i], 500), 0);
        const double per_sample = rates[i] < 0.25 ? 1.0 / 3 : rates[i];
        for (size_t lag = 0; (double)lag * per_sample <= 3; lag++) {
            const double found =
                covariance(made.amplitude, made.amplitude + lag * PATHS, (made.samples - lag) * PATHS, 0);
            sn_assert_near(2 * found, j0(2 * G_PI * per_sample * (double)lag), 0.02);
        }
        for (size_t lag = 0; (double)lag * rates[i] <= 3; lag += 1 + lag / 12) {
            const double found = covariance(made.power, made.power + lag * PATHS, (made.slots - lag) * PATHS, 1);
            sn_assert_near(found, pow(j0(2 * G_PI * rates[i] * (double)lag), 2), 0.03);
        }
    }
}

/* Power control answers to this, and it is far too small to show in a correlation. */
Test(jakes, slow_fading_changes_by_the_right_amount_in_a_slot, .timeout = 120)
{
    const double rate = 0.0037;
    g_auto(history) made = record(rate, 6000, 0);
    double total = 0;
    for (size_t i = PATHS; i < made.slots * PATHS; i++) {
        total += pow(made.power[i] - made.power[i - PATHS], 2);
    }
    sn_assert_near(total / (double)((made.slots - 1) * PATHS) / (2 - 2 * pow(j0(2 * G_PI * rate), 2)), 1, 0.04);
}

Test(jakes, deep_fades_and_high_peaks_have_rayleighs_chance, .timeout = 120)
{
    g_auto(history) made = record(0.11, 6000, 0);
    const double levels[] = {0.001, 0.01, 0.1, 1, 5};
    for (size_t i = 0; i < SN_COUNT(levels); i++) {
        double below = 0;
        for (size_t at = 0; at < made.slots * PATHS; at++) {
            below += made.power[at] < levels[i];
        }
        const double chance = 1 - exp(-levels[i]);
        sn_assert_near(below / (double)(made.slots * PATHS), chance, 0.05 * SN_MIN(chance, 1 - chance));
    }
}

/* Each path alone, and each pair, over time: paths that shared their sinusoids would pass on average. */
Test(jakes, paths_and_trials_are_independent_and_each_path_has_mean_1, .timeout = 120)
{
    enum { SLOTS = 4000, COMPARED = 2 * LINKS + 3 };
    g_auto(history) first = record(0.2, SLOTS, 0);
    g_auto(history) second = record(0.2, SLOTS, 1);
    g_autofree double *series = g_new(double, 2 * COMPARED * SLOTS);
    for (size_t path = 0; path < 2 * COMPARED; path++) {
        double total = 0;
        for (size_t slot = 0; slot < SLOTS; slot++) {
            total += series[path * SLOTS + slot] = (path % 2 ? second : first).power[slot * PATHS + path / 2];
        }
        sn_assert_near(total / SLOTS, 1, 0.12);
        for (size_t other = 0; other < path; other++) {
            sn_assert_near(covariance(series + path * SLOTS, series + other * SLOTS, SLOTS, 1), 0, 0.13);
        }
    }
}

Test(jakes, the_mean_is_1_from_the_first_slot, .timeout = 120)
{
    enum { SLOTS = 60, TRIALS = 40 };
    double total[SLOTS] = {0};
    for (uint32_t trial = 0; trial < TRIALS; trial++) {
        g_auto(history) made = record(0.1, SLOTS, trial);
        for (size_t at = 0; at < (size_t)SLOTS * PATHS; at++) {
            total[at / PATHS] += made.power[at];
        }
    }
    for (size_t slot = 0; slot < SLOTS; slot++) {
        sn_assert_near(total[slot] / (TRIALS * PATHS), 1, 0.03);
    }
}

/* The better of two sites changes every ten slots. */
Test(jakes, a_handover_starts_a_new_path_with_the_same_law, .timeout = 120)
{
    enum { HOLD = 10, SLOTS = 200000 };
    g_autoptr(sn_experiment) experiment =
        sn_radio_experiment("gains: [[[9, 1]], [[1, 9]]], axes: [slot, mobile, site], hold_slots: 10, noise_w: 1, "
                            "target_sir: 1, fading: {doppler_hz: 40}",
                            "");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    g_autofree double *power = g_new(double, SLOTS);
    for (int32_t slot = 0; slot < SLOTS; sn_trial_network_advance(network, ++slot)) {
        power[slot] = network->own[0] / 9;
    }
    double across = 0;
    double within = 0;
    double mean = 0;
    for (size_t slot = HOLD; slot < SLOTS; slot += HOLD) {
        across += (power[slot - 1] - 1) * (power[slot] - 1);
        within += (power[slot] - 1) * (power[slot + 5] - 1);
        mean += power[slot + HOLD - 1];
    }
    sn_assert_near(across * HOLD / SLOTS, 0, 0.03);
    sn_assert_near(within * HOLD / SLOTS, pow(j0(2 * G_PI * 0.04 * 5), 2), 0.05);
    sn_assert_near(mean * HOLD / SLOTS, 1, 0.03);
}

/* The figures come from separate simulations, with a sum of sinusoids for Jakes's spectrum. */
Test(jakes, one_link_has_the_outage_of_its_spectrum, .timeout = 120)
{
    const struct {
        int speed_kmh, delay;
        const char *rule;
        double outage[2], error_db[2];
    } cases[] = {{3, 0, "beta: 0.1", {0.193, 0.0245}, {1.72, 0.47}},
                 {3, 8, "beta: 1, compensate: true", {0.188, 0.040}, {1.96, 0.63}},
                 {30, 4, "beta: 1, compensate: true", {0.422, 0.346}, {6.5, 3.9}}};
    for (size_t i = 0; i < 2 * SN_COUNT(cases); i++) {
        const size_t row = i / 2;
        const sn_ran ran = sn_radio_run(
            sn_textf("gains: [[1]], noise_mw: 1, target_sir_db: 5, speed_kmh: %d, fading: %s", cases[row].speed_kmh,
                     i % 2 ? "{spectrum: gauss-markov}" : "rayleigh"),
            sn_textf("rule: {name: log, %s}\nlinks: {report_delay: %d}\nslot_ms: 0.6666666666666666\nslots: 6000\n"
                     "trials: %d\nmeasure: {from_slot: 500, distributions: false}\nrecord: {trials: 0}",
                     cases[row].rule, cases[row].delay, i % 2 ? 2048 : 256));
        sn_assert_near(sn_number_at(ran.summary, "trials.outage.mean") / cases[row].outage[i % 2], 1, 0.1);
        sn_assert_near(sn_number_at(ran.summary, "trials.rms_error_db.mean") / cases[row].error_db[i % 2], 1, 0.1);
    }
}

Test(jakes, is_the_default_only_with_a_speed_or_a_doppler_shift, .timeout = 120)
{
    const char *cases[][2] = {
        {"fading: rayleigh, speed_kmh: 3", "Jakes's spectrum and a Doppler shift of 5.559 Hz"},
        {"fading: {doppler_hz: 0}", "Jakes's spectrum and a Doppler shift of 0 Hz"},
        {"fading: {doppler_hz: 100, spectrum: gauss-markov}", "Gauss-Markov correlation of 0.903713 "},
        {"fading: {correlation: 0.5}, speed_kmh: 3", "Gauss-Markov correlation of 0.5 "},
        {"fading: {correlation: 0.5, spectrum: gauss-markov}", "Gauss-Markov correlation of 0.5 "},
        {"fading: rayleigh", "Gauss-Markov correlation of 0 "},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_assert_holds(sn_radio_run(sn_textf("layout: {pairs: 2}, %s", cases[i][0]), "slots: 4").out, cases[i][1]);
    }
    sn_expect_refusal(sn_radio_scenario("layout: hex, fading: {spectrum: jakes}", ""), "", "needs network.speed_kmh");
    sn_expect_refusal(sn_radio_scenario("layout: hex, speed_kmh: 3, fading: {spectrum: jakes, correlation: 0.9}", ""),
                      "", "no network.fading.correlation");
}
