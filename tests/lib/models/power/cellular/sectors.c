#include "lib/models/power/cellular/support.h"

#define FLAT "shadowing: {sd_db: 0}, propagation: {loss_db: 100, exponent: 0, site_height_m: 21.5}"

/* Sites stand 20 m above the mobiles, and every path loses 100 dB. */
static double antenna_dbi(double below_deg, double towards_deg, const char *layout, const char *antenna)
{
    const double ground_m = 20 / tan(below_deg * G_PI / 180);
    g_autoptr(sn_experiment) experiment = sn_radio_experiment(
        sn_textf("layout: {sites: [[0, 0]], mobiles: [[%.17g, %.17g]], %s}, serving: 0, antenna: {%s}, " FLAT,
                 ground_m * cos(towards_deg * G_PI / 180), ground_m * sin(towards_deg * G_PI / 180), layout, antenna),
        "");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    return 100 + sn_test_db(network->own[0]);
}

Test(sectors, the_antenna_has_the_gains_worked_out_by_hand, .timeout = 120)
{
    const double peak_dbi = 8 - 12 * (12 / 65.0) * (12 / 65.0) + 10;
    sn_assert_near(antenna_dbi(12, 30, "sectors: 3", "elements: 10"), peak_dbi, 1e-9);
    sn_assert_near(antenna_dbi(12, 62.5, "sectors: 3", "elements: 10"), peak_dbi - 3, 1e-9);
    sn_assert_near(antenna_dbi(12, 210, "sectors: 3", "elements: 10"), 8 - 30 + 10, 1e-9);
    sn_assert_near(antenna_dbi(12, 55, "azimuth_deg: 350", "elements: 10"), peak_dbi - 12, 1e-9);
    sn_assert_near(antenna_dbi(12, -90, "bearing_deg: 180", "elements: 10"), peak_dbi, 1e-9);
    sn_assert_near(antenna_dbi(12, 210, "sectors: 1", "elements: 10"), peak_dbi, 1e-9);
    sn_assert_near(antenna_dbi(30, 45, "azimuth_deg: 0",
                               "elements: 1, gain_dbi: 15, beamwidth_deg: 90, vertical_beamwidth_deg: 30"),
                   15 - 12 - 3, 1e-9);
    /* 30 degrees off a level beam, neighbouring elements are a quarter turn apart: |1 + i|^2 / 2, and 1 + i - 1 - i. */
    const double element_dbi = 8 - 12 * (30 / 65.0) * (30 / 65.0);
    sn_assert_near(antenna_dbi(30, 0, "azimuth_deg: 0", "elements: 2, tilt_deg: 0"), element_dbi, 1e-9);
    sn_assert_near(antenna_dbi(30, 0, "azimuth_deg: 0", "elements: 10, tilt_deg: 0"), element_dbi + sn_test_db(0.2),
                   1e-9);
    cr_assert_lt(antenna_dbi(30, 0, "azimuth_deg: 0", "elements: 4, tilt_deg: 0"), -100);
}

Test(sectors, own_sites_face_their_own_ways_and_share_their_shadowing, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("layout: {sites: [[0, 0], [9000, 0]], mobiles: [[100, 0], [0, 100], [9000, -100]], "
                                    "sectors: 2, azimuth_deg: [[0, 90], [45, 270]]}, propagation: uma, noise_dbm: -300",
                                    "slots: 1");
    const sn_csv *layout = sn_csv_read(ran.folder, "layout.csv");
    const double serving[] = {0, 1, 3};
    for (size_t mobile = 0; mobile < 3; mobile++) {
        cr_assert_eq(sn_csv_number(layout, 4 + mobile, "serving"), serving[mobile]);
    }
    cr_assert_eq(sn_csv_number(layout, 3, "azimuth_deg"), 270);
    /* The site's other sector is 90 degrees off, whatever the shadowing. */
    sn_assert_near(sn_number_at(ran.summary, "distributions.network.geometry_without_noise_db.p50.value"),
                   12 * (90 / 65.0) * (90 / 65.0), 0.1);
}

Test(sectors, a_mobile_that_passes_its_site_is_handed_to_the_next_sector, .timeout = 120)
{
    const sn_ran ran = sn_radio_run("layout: {sites: [[0, 0]], mobiles: [[100, 60]], sectors: 3}, speed_kmh: 18000, "
                                    "mobility: {heading_deg: 180}, " FLAT,
                                    "slots: 40");
    const sn_csv *layout = sn_csv_read(ran.folder, "layout.csv");
    cr_assert_eq(sn_csv_number(layout, 3, "serving"), 0);
    cr_assert_eq(sn_csv_number(layout, 7, "serving"), 1);
}

Test(sectors, every_sector_is_the_best_for_its_own_users, .timeout = 120)
{
    const char *layouts[] = {"rings: 0, sectors: 3", "rings: 1, sectors: 2", "rings: 2, sectors: 3",
                             "rings: 3, sectors: 6, azimuth_deg: 11"};
    for (size_t i = 0; i < SN_COUNT(layouts); i++) {
        g_autoptr(sn_experiment) experiment = sn_radio_experiment(
            sn_textf("layout: {%s, users_per_cell: 4, indoor_share: 0.8}, propagation: uma", layouts[i]), "");
        g_autoptr(sn_trial_network) network = sn_test_scene(experiment, (uint32_t)i);
        const sn_drop drop = sn_paths_drop(&network->paths, 0);
        for (uint32_t mobile = 0; mobile < drop.count; mobile++) {
            const double *row = sn_drop_row(&drop, mobile);
            cr_assert_eq(drop.mobiles[mobile].site, mobile / 4);
            for (uint32_t site = 0; site < drop.channel->sites; site++) {
                cr_assert_leq(row[site], row[mobile / 4], "%s: mobile %u, site %u", layouts[i], mobile, site);
            }
        }
    }
}

Test(sectors, what_cannot_be_meant_is_refused, .timeout = 120)
{
    const char *cases[][2] = {
        {"layout: {sectors: 4}", "take 1, 2, 3 or 6"},
        {"layout: {sectors: 3, azimuth_deg: [0, 90, 180]}", "evenly spaced"},
        {"layout: {sectors: 3, azimuth_deg: [0, 90]}", "one for each sector"},
        {"layout: {sectors: 3, azimuth_deg: 0, bearing_deg: 0}", "keep one"},
        {"layout: {sectors: 3}, antenna: {tilt_deg: 102}", "tilt_deg"},
        {"layout: {pairs: 3, sectors: 3}", "sectors"},
        {"layout: hex, antenna: {beamwidth_deg: 30}", "beamwidth_deg"},
        {"layout: {indoor_share: 80}", "indoor_share"},
        {"layout: hex, fading: {name: rayleigh, k_db: 3}", "k_db"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(sn_radio_scenario(cases[i][0], ""), "", cases[i][1]);
    }
}
