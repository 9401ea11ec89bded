#include "lib/models/power/cellular/support.h"
#include "support/page.h"

static const sn_csv *sweep(const char *example, const char *options)
{
    const sn_ran ran =
        sn_shell("sirnet example %s >study.yaml && sirnet sweep study.yaml --out study %s", example, options);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    return sn_csv_read("study", "sweep.csv");
}

Test(cellular_examples, the_manual_runs_as_written, .timeout = 300)
{
    sn_assert_holds(sn_run_page("docs/cellular.md"), "Beside baselines");
}

Test(cellular_examples, more_p0_costs_power_and_full_compensation_costs_rate, .timeout = 300)
{
    const sn_csv *csv = sweep("open-loop-cells", "--set trials=8 --vary rule.p0_dbm=-100,-80 --vary rule.alpha=0.8,1");
    cr_assert_gt(sn_csv_number(csv, 2, "total_power_w_mean"), 10 * sn_csv_number(csv, 0, "total_power_w_mean"));
    cr_assert_gt(sn_csv_number(csv, 2, "sum_rate_bps_hz_mean"), sn_csv_number(csv, 1, "sum_rate_bps_hz_mean"));
}

/* Uncontrolled Rayleigh fading alone spreads a gain by 5.57 dB. */
Test(cellular_examples, one_bit_control_follows_slow_fading_but_not_fast, .timeout = 300)
{
    const sn_csv *csv = sweep("one-bit-fading", "--set trials=8");
    cr_assert_lt(sn_csv_number(csv, 0, "rms_error_db_mean"), 1.5);
    cr_assert_lt(sn_csv_number(csv, 0, "rms_error_db_mean_hi"), sn_csv_number(csv, 1, "rms_error_db_mean_lo"));
    cr_assert_gt(sn_csv_number(csv, 2, "rms_error_db_mean"), 5.57);
}

Test(cellular_examples, protection_trades_admission_time_for_no_dip, .timeout = 300)
{
    const sn_csv *csv = sweep("joining", "");
    cr_assert_gt(sn_csv_number(csv, 0, "largest_dip_db_mean"), 1);
    cr_assert_eq(sn_csv_number(csv, 1, "largest_dip_db_mean"), 0);
    cr_assert_gt(sn_csv_number(csv, 1, "admitted_slot_mean"), sn_csv_number(csv, 0, "admitted_slot_mean"));
}

/* A loop gain of 1 is unstable from a delay of one slot, while steps of 1 dB stay bounded. */
Test(cellular_examples, late_reports_ruin_fm_but_not_one_bit_control, .timeout = 300)
{
    const sn_csv *csv =
        sweep("rules-under-fading", "--set trials=8 --vary rule=fm,onebit --vary links.report_delay=0,2");
    cr_assert_gt(sn_csv_number(csv, 1, "rms_error_db_mean"), 5 * sn_csv_number(csv, 0, "rms_error_db_mean"));
    cr_assert_gt(sn_csv_number(csv, 1, "rms_error_db_mean"), 5 * sn_csv_number(csv, 3, "rms_error_db_mean"));
}

Test(cellular_examples, the_report_has_the_map_and_the_distributions, .timeout = 300)
{
    const sn_ran ran =
        sn_radio_run("layout: {rings: 1, users_per_cell: 2}, removal: true, target_sir_db: 25", "trials: 3");
    sn_assert_holds(sn_read(ran.folder, "plots/map.svg"), "absent or removed");
    sn_assert_holds(sn_read(ran.folder, "plots/distribution-sir_db.svg"), "wmmse");
    sn_assert_holds(sn_read(ran.folder, "plots/distribution-power_dbm.svg"), "power (dBm)");
    sn_assert_holds(sn_read(ran.folder, "plots/distribution-rate_bps_hz.svg"), "max-min");
}
