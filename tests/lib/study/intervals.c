#include "sweeps.h"
#include "util/statistics.h"

TestSuite(sweep_intervals, .timeout = 300);

static double share_covered(const sn_csv *table, const char *column, double truth)
{
    double covered = 0;
    for (size_t row = 0; row < table->rows; row++) {
        covered += sn_csv_number(table, row, sn_textf("%s_lo", column)) <= truth &&
                   truth <= sn_csv_number(table, row, sn_textf("%s_hi", column));
    }
    return covered / (double)table->rows;
}

static double binomial(int trials, int successes, double chance)
{
    return exp(lgamma(trials + 1) - lgamma(successes + 1) - lgamma(trials - successes + 1)) * pow(chance, successes) *
           pow(1 - chance, trials - successes);
}

Test(sweep_intervals, they_agree_with_scipy)
{
    const sn_ran ran = sn_shell("/usr/bin/python3 -c \"from scipy import stats\n"
                                "for n in range(2, 60):\n"
                                "  print(stats.t.ppf(0.975, n - 1), "
                                "*stats.binomtest(n // 3, n).proportion_ci(method='wilson'))\"");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    char *next = (char *)ran.out;
    for (int n = 2; n < 60; n++) {
        const sn_sample unit_error = {{.count = n, .squares = n * (n - 1.0), .most = 1}, 0, -INFINITY, INFINITY};
        const int successes = n / 3;
        sn_assert_near(sn_mean_interval(&unit_error).hi, g_ascii_strtod(next, &next), 2e-6);
        sn_assert_near(sn_share_interval(successes, n).lo, g_ascii_strtod(next, &next), 1e-12);
        sn_assert_near(sn_share_interval(successes, n).hi, g_ascii_strtod(next, &next), 1e-12);
    }
}

Test(sweep_intervals, a_difference_of_shares_is_covered_about_95_percent_of_the_time)
{
    enum { TRIALS = 100 };
    const double chances[][2] = {{0.1, 0.1}, {0.3, 0.05}, {0.08, 0.02}, {0.6, 0.3}};
    for (size_t i = 0; i < SN_COUNT(chances); i++) {
        const double gain = chances[i][0];
        const double loss = chances[i][1];
        double coverage = 0;
        for (int gained = 0; gained <= TRIALS; gained++) {
            for (int lost = 0; gained + lost <= TRIALS; lost++) {
                const sn_interval found = sn_share_difference_interval(gained, lost, TRIALS);
                coverage += (found.lo <= gain - loss && gain - loss <= found.hi) * binomial(TRIALS, gained, gain) *
                            binomial(TRIALS - gained, lost, loss / (1 - gain));
            }
        }
        sn_assert_near(coverage, 0.955, 0.02);
    }
}

/* One link reaches its target at its first update, so with a chance q of firing it settles in a geometric number of
 * slots, of mean 1 / q. */
#define ONE_LINK                                                                                                       \
    "{model: power-control, network: {gains: [[1]], noise_mw: 1, target_sir: 2}, slots: 200, record: {trials: 0}}"

Test(sweep_intervals, a_sweep_covers_known_values_about_95_percent_of_the_time)
{
    const sn_ran ran = sn_must("sweep", ONE_LINK,
                               "--set schedule=random --set trials=200 --vary schedule.probability=0.25,0.5 "
                               "--vary seed=1:400 --compare schedule.probability --criterion 'settled_slot<=2'");
    sn_csv table = *sn_csv_read(ran.folder, "sweep.csv");
    table.rows = 400;
    const double three_deviations = 3 * sqrt(0.95 * 0.05 / 400);
    sn_assert_near(share_covered(&table, "success_share", 1 - 0.75 * 0.75), 0.95, three_deviations);
    sn_assert_near(share_covered(&table, "settled_slot_mean", 4), 0.95, three_deviations);
    const sn_csv *pairs = sn_csv_read(ran.folder, "pairs.csv");
    cr_assert_eq(pairs->rows, 400);
    sn_assert_near(share_covered(pairs, "success_diff", 0.75 - (1 - 0.75 * 0.75)), 0.95, three_deviations);
    sn_assert_near(share_covered(pairs, "settled_slot_diff", 2 - 4), 0.95, three_deviations);
}

Test(sweep_intervals, trials_that_never_settle_are_counted_and_shown)
{
    const sn_ran ran = sn_must("sweep", SN_FOUR_LOSSY_LINKS, "--vary slots=65 --set trials=200");
    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    double settled = 0;
    double slots = 0;
    for (size_t row = 0; row < trials->rows; row++) {
        if (strcmp(sn_csv_text(trials, row, "outcome"), "settled") == 0) {
            settled++;
            slots += sn_csv_number(trials, row, "settled_slot");
        }
    }
    cr_assert(settled > 10 && settled < 190, "%g settled", settled);
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    sn_assert_near(sn_csv_number(table, 0, "settled_share"), settled / 200, 0);
    sn_assert_near(sn_csv_number(table, 0, "not_settled"), 200 - settled, 0);
    sn_assert_near(sn_csv_number(table, 0, "settled_slot_mean"), slots / settled, 1e-12);
    sn_assert_holds(ran.out, sn_textf("%.0f not-settled", 200 - settled));
}

static double width_of(const sn_csv *table, size_t row, const char *column)
{
    return sn_csv_number(table, row, sn_textf("%s_hi", column)) - sn_csv_number(table, row, sn_textf("%s_lo", column));
}

Test(sweep_intervals, rules_meet_the_same_losses_so_pairing_narrows_their_difference)
{
    const sn_ran ran = sn_must("sweep", SN_FOUR_LOSSY_LINKS,
                               "--vary rule=fm,log,sigmoid --set trials=300 --set stop=never --set slots=200");
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    const sn_csv *pairs = sn_csv_read(ran.folder, "pairs.csv");
    cr_assert_eq(pairs->rows, 3);
    for (size_t row = 0; row < pairs->rows; row++) {
        const size_t point = (size_t)sn_csv_number(pairs, row, "point");
        const size_t baseline = (size_t)sn_csv_number(pairs, row, "baseline_point");
        const char *names[] = {"settled_slot", "total_power_w", "share_at_max_power"};
        for (size_t i = 0; i < SN_COUNT(names); i++) {
            const char *mean = sn_textf("%s_mean", names[i]);
            sn_assert_near(sn_csv_number(pairs, row, sn_textf("%s_diff", names[i])),
                           sn_csv_number(table, point, mean) - sn_csv_number(table, baseline, mean), 1e-12);
        }
        sn_assert_near(sn_csv_number(pairs, row, "mean_age_diff"), 0, 0);
        cr_assert_lt(
            width_of(pairs, row, "settled_slot_diff"),
            0.8 * hypot(width_of(table, point, "settled_slot_mean"), width_of(table, baseline, "settled_slot_mean")));
    }
}

Test(sweep_intervals, precision_doubles_the_trials_until_the_interval_is_narrow_or_the_cap_is_met)
{
    const char *grid = "--set schedule=random --vary schedule.probability=1,0.5 --criterion 'settled_slot=1'";
    /* Wilson's half width is 1.92 / (n + 3.84) at a share of 1, and about 0.98 / sqrt(n) at one half. */
    const sn_csv *table = sn_swept(ONE_LINK, sn_textf("%s --precision 0.025", grid));
    sn_assert_near(sn_csv_number(table, 0, "trials"), 128, 0);
    sn_assert_near(sn_csv_number(table, 1, "trials"), 2048, 0);
    cr_assert_str_eq(sn_csv_text(table, 1, "fingerprint"),
                     sn_csv_text(sn_swept(ONE_LINK, sn_textf("%s --set trials=2048", grid)), 1, "fingerprint"));

    const sn_ran capped =
        sn_must("sweep", ONE_LINK, sn_textf("%s --precision settled_slot=0.01 --max-trials 100", grid));
    table = sn_csv_read(capped.folder, "sweep.csv");
    sn_assert_near(sn_csv_number(table, 0, "trials"), 100, 0); /* equal values say nothing of the spread */
    sn_assert_near(sn_csv_number(table, 1, "trials"), 100, 0);
    sn_assert_near(sn_number_at(capped.summary, "sweep.imprecise_points"), 2, 0);
    sn_assert_holds(capped.out, "fell short of the precision");
    cr_assert_eq(sn_shell("cd %s && %s", capped.folder, sn_csv_text(table, 1, "rerun")).status, 0);
}
