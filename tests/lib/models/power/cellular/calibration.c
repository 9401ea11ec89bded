#include "lib/models/power/cellular/support.h"

static const char *const quantities[] = {"coupling_loss_db", "geometry_db", "geometry_without_noise_db"};

static sn_ran run_example(const char *name, const char *options)
{
    return sn_run(sn_shell("sirnet example calibration-%s", name).out, sn_textf("--in-process %s", options));
}

static void expect_calibrated(const char *name, double least_loss_db)
{
    const sn_ran ran = run_example(name, "");
    cr_assert_eq(sn_number_at(ran.summary, "calibration.coupling_loss_db.p5.mean"), least_loss_db);
    for (size_t i = 0; i < SN_COUNT(quantities); i++) {
        double largest_db = 0;
        for (int percent = 5; percent < 100; percent += 5) {
            const char *at = sn_textf("%s.p%d", quantities[i], percent);
            const double gap_db = sn_number_at(ran.summary, sn_textf("distributions.network.%s.value", at)) -
                                  sn_number_at(ran.summary, sn_textf("calibration.%s.mean", at));
            cr_expect_leq(fabs(gap_db), 1.5, "%s: %s is %.2f dB off", name, at, gap_db);
            largest_db = fmax(largest_db, fabs(gap_db));
        }
        sn_assert_near(sn_number_at(ran.summary, sn_textf("calibration.%s.largest_gap_db", quantities[i])), largest_db,
                       1e-9);
    }
    for (size_t i = 0; i < SN_COUNT(quantities); i++) {
        sn_assert_holds(sn_read(ran.folder, sn_textf("plots/distribution-%s.svg", quantities[i])), "R1-165974");
    }
    sn_assert_holds(sn_read(ran.folder, "plots/map.svg"), "indoors");
    sn_assert_holds(sn_read(ran.folder, "plots/map.svg"), "azimuth");
    /* The engine, which sends at full power, finds the same SIRs by another way. */
    sn_assert_near(sn_number_at(ran.summary, "distributions.rule.sir_db.p5.value"),
                   sn_number_at(ran.summary, "distributions.network.geometry_db.p5.value"), 1e-9);
}

/* The figures are from 3GPP contribution R1-165974. */
Test(calibration, urban_macro_is_within_1_5_db_of_the_companies_mean, .timeout = 300)
{
    expect_calibrated("uma", 86.06);
}

Test(calibration, urban_micro_is_within_1_5_db_of_the_companies_mean, .timeout = 300)
{
    expect_calibrated("umi", 74.81);
}

Test(calibration, another_carrier_runs_but_is_not_compared, .timeout = 300)
{
    const sn_ran ran = run_example("uma", "--set network.carrier_ghz=30 --set trials=1");
    cr_assert_null(json_object_get(ran.summary, "calibration"));
    cr_assert_gt(sn_number_at(ran.summary, "distributions.network.coupling_loss_db.p50.value"), 120.34 + 20 * log10(5));
}

Test(calibration, only_the_standards_network_is_compared, .timeout = 300)
{
    const char *const others[][2] = {
        {"network.layout.rings=1", "19 wrapped"},
        {"network.layout.wrap=false", "19 wrapped"},
        {"network.layout.sectors=1", "3 sectors"},
        {"network.propagation=umi", "network.propagation: uma"},
        {"measure.calibration=umi", "network.propagation: umi"},
        {"network.layout.spacing_m=1732", "spacing_m: 500"},
        {"network.layout.indoor_share=0", "indoor_share: 0.8"},
        {"network.layout.azimuth_deg=0", "azimuth_deg: 30"},
        {"network.antenna.tilt_deg=6", "tilt_deg: 12"},
        {"network.propagation.sight=never", "sight: random"},
        {"network.shadowing.sd_db=0", "sd_db"},
        {"network.bandwidth_hz=180000", "49 dBm in 20 MHz"},
        {"measure.site_power_dbm=43", "49 dBm in 20 MHz"},
    };
    const char *few = "--set network.layout.users_per_cell=1 --set trials=1";
    for (size_t i = 0; i < SN_COUNT(others); i++) {
        const sn_ran ran = run_example("uma", sn_textf("%s --set %s", few, others[i][0]));
        cr_assert_null(json_object_get(ran.summary, "calibration"), "%s", others[i][0]);
        const char *note = strstr(ran.out, "calibration is for");
        cr_assert_not_null(note, "%s: %s", others[i][0], ran.err);
        sn_assert_holds(note, others[i][1]);
    }
    /* None of these changes the distributions. */
    const sn_ran same = run_example("uma", sn_textf("%s --set network.direction=uplink --set "
                                                    "network.bandwidth_hz=2e6 --set network.layout.azimuth_deg=90",
                                                    few));
    cr_assert_not_null(json_object_get(same.summary, "calibration"));
    sn_assert_holds(same.out, "every cell at 39.0 dBm");
    sn_assert_holds(sn_read(same.folder, "plots/distribution-geometry_db.svg"), "for uma at 6 GHz");
}

Test(calibration, coupling_loss_and_geometry_are_as_defined, .timeout = 120)
{
    const char *network =
        "path_loss_db: [[110, 100, 110]], axes: [mobile, site], bandwidth_hz: 2e6, noise_figure_db: 9";
    const double noise_mw = pow(10, -16.5) * 2e6;
    const sn_ran usual = sn_radio_run(sn_textf("%s, target_sir_db: 0", network), "measure: {site_power_dbm: 0}");
    sn_assert_near(sn_number_at(usual.summary, "distributions.network.coupling_loss_db.p50.value"), 100, 1e-9);
    sn_assert_near(sn_number_at(usual.summary, "distributions.network.geometry_without_noise_db.p50.value"), 7, 1e-9);
    sn_assert_near(sn_number_at(usual.summary, "distributions.network.geometry_db.p50.value"),
                   sn_test_db(1e-10 / (2e-11 + noise_mw)), 0.05);
    /* By default a cell sends 49 dBm in 20 MHz. */
    const sn_ran alone = sn_radio_run("path_loss_db: [[120]], serving: 0, bandwidth_hz: 2e6, target_sir_db: 0", "");
    sn_assert_near(sn_number_at(alone.summary, "distributions.network.geometry_db.p50.value"),
                   39 - 120 - (-174 + 7 + sn_test_db(2e6)), 0.05);
}

Test(calibration, a_sweep_draws_each_points_users, .timeout = 120)
{
    const sn_ran ran = sn_try("sweep", sn_radio_scenario("layout: {rings: 0, sectors: 3}", "rule: 3gpp\ntrials: 2"),
                              "--vary network.antenna.tilt_deg=4.5,17.5");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_assert_holds(sn_read(ran.folder, "plots/sweep-distribution-sir_db.svg"), "17.5");
    sn_assert_holds(sn_read(ran.folder, "plots/sweep-distribution-coupling_loss_db.svg"), "4.5");
}
