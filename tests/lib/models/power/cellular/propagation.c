#include "lib/models/power/cellular/support.h"

#define THREE_DISTANCES "layout: {sites: [[0, 0]], mobiles: [[10, 0], [0, 100], [-600, 800]]}, shadowing: {sd_db: 0}, "

static void expect_losses(const char *network, const double *losses_db, double tolerance)
{
    const sn_csv *layout = sn_csv_read(sn_radio_run(network, "slots: 1").folder, "layout.csv");
    for (size_t mobile = 0; mobile < 3; mobile++) {
        sn_assert_near(sn_csv_number(layout, 1 + mobile, "path_loss_db"), losses_db[mobile], tolerance);
    }
}

/* The values are those of ns-3's three-gpp-propagation-loss-model test suite. */
Test(propagation, tr_38_901_gives_the_published_path_losses, .timeout = 120)
{
    const struct {
        const char *name, *sight;
        double losses_db[3];
    } cases[] = {{"uma", "always", {72.9380, 86.2362, 109.7252}},
                 {"uma", "never", {82.5131, 106.1356, 144.7641}},
                 {"umi", "always", {69.8591, 88.4122, 119.3114}},
                 {"umi", "never", {76.7563, 107.9432, 143.1886}}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        expect_losses(sn_textf(THREE_DISTANCES "carrier_ghz: 5, propagation: {name: %s, sight: %s}", cases[i].name,
                               cases[i].sight),
                      cases[i].losses_db, 1e-4);
    }
}

Test(propagation, log_distance_follows_its_formula_down_to_the_least_distance, .timeout = 120)
{
    expect_losses(THREE_DISTANCES "propagation: log-distance", (double[]){128.1 - 2 * 37.6, 128.1 - 37.6, 128.1}, 1e-7);
    expect_losses(THREE_DISTANCES "propagation: {loss_db: 40, reference_m: 1, exponent: 3, min_distance_m: 100}",
                  (double[]){100, 100, 130}, 1e-7);
}

Test(propagation, the_line_of_sight_share_falls_with_distance_as_specified, .timeout = 120)
{
    enum { DROPS = 6000 };
    const double distances_m[] = {15, 30, 60, 120, 400};
    const char *format = "layout: {sites: [[0, 0]], mobiles: [[15, 0], [30, 0], [60, 0], [120, 0], [400, 0]]}, "
                         "shadowing: {sd_db: 0}, propagation: {name: %s, sight: %s}";
    for (int micro = 0; micro < 2; micro++) {
        g_autoptr(sn_experiment) drawn = sn_radio_experiment(sn_textf(format, micro ? "umi" : "uma", "random"), "");
        g_autoptr(sn_experiment) clear = sn_radio_experiment(sn_textf(format, micro ? "umi" : "uma", "always"), "");
        g_autoptr(sn_trial_network) in_sight = sn_test_scene(clear, 0);
        double sighted[5] = {0};
        for (uint32_t trial = 0; trial < DROPS; trial++) {
            g_autoptr(sn_trial_network) network = sn_test_scene(drawn, trial);
            for (size_t i = 0; i < 5; i++) {
                sighted[i] += network->own[i] == in_sight->own[i];
            }
        }
        for (size_t i = 0; i < 5; i++) {
            const double sure = fmin(18 / distances_m[i], 1);
            const double share = sure + (1 - sure) * exp(-distances_m[i] / (micro ? 36 : 63));
            sn_assert_near(sighted[i] / DROPS, share, 4 * sqrt(share * (1 - share) / DROPS));
        }
    }
}

typedef struct shadows {
    double sd_db, along, across;
} shadows;

/* A mobile drives 20 m at right angles to two distant sites, so that only its shadowing changes. */
static shadows measure_shadows(const char *settings)
{
    enum { DROPS = 4000 };
    g_autoptr(sn_experiment) experiment =
        sn_radio_experiment(sn_textf("layout: {sites: [[4000, 0], [-4000, 0]], mobiles: [[0, 0]]}, speed_kmh: 3.6, "
                                     "mobility: {heading_deg: 90, step_m: 2}, %s",
                                     settings),
                            "slot_ms: 2000");
    sn_moments first = {0};
    sn_moments last = {0};
    sn_moments moved = {0};
    sn_moments apart = {0};
    for (uint32_t trial = 0; trial < DROPS; trial++) {
        g_autoptr(sn_trial_network) network = sn_test_scene(experiment, trial);
        const sn_drop drop = sn_paths_drop(&network->paths, 0);
        const double before_db = sn_test_db(sn_drop_row(&drop, 0)[0]);
        for (int32_t slot = 1; slot <= 10; slot++) {
            sn_trial_network_advance(network, slot);
        }
        const double *row = sn_drop_row(&drop, 0);
        sn_assert_near(drop.mobiles[0].at.y, 20, 1e-9);
        sn_moments_add(&first, before_db);
        sn_moments_add(&last, sn_test_db(row[0]));
        sn_moments_add(&moved, sn_test_db(row[0]) - before_db);
        sn_moments_add(&apart, sn_test_db(row[0] / row[1]));
    }
    const double sd_db = sn_moments_deviation(&first);
    sn_assert_near(sn_moments_deviation(&last) / sd_db, 1, 0.06);
    sn_assert_near(last.mean, first.mean, 0.1 * sd_db);
    return (shadows){sd_db, 1 - moved.squares / (2 * first.squares), 1 - apart.squares / (2 * last.squares)};
}

Test(propagation, shadowing_has_its_spread_and_its_correlations, .timeout = 120)
{
    const struct {
        const char *settings;
        double sd_db, decorrelation_m, across;
    } cases[] = {{"propagation: log-distance", 10, 10, 0},
                 {"shadowing: {sd_db: 8, decorrelation_m: 30, site_correlation: 0.5}", 8, 30, 0.5},
                 {"propagation: {name: uma, sight: always}", 4, 37, 0},
                 {"propagation: {name: uma, sight: never}", 6, 50, 0},
                 {"propagation: {name: umi, sight: always}", 4, 10, 0},
                 {"propagation: {name: umi, sight: never}", 7.82, 13, 0}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const shadows found = measure_shadows(cases[i].settings);
        sn_assert_near(found.sd_db / cases[i].sd_db, 1, 0.045);
        sn_assert_near(found.along, exp(-20 / cases[i].decorrelation_m), 0.07);
        sn_assert_near(found.across, cases[i].across, 0.07);
    }
}
