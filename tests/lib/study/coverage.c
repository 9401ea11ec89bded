/* Intervals keep their 95% on awkward laws, and appear only where there is chance. */
#include "sweeps.h"
#include "util/statistics.h"

TestSuite(sweep_coverage, .timeout = 120);

static double exponential(GRand *random)
{
    return -log(1 - g_rand_double(random));
}

static double lognormal(GRand *random)
{
    return exp(sqrt(2 * exponential(random)) * cos(2 * G_PI * g_rand_double(random)));
}

static double rare_outage(GRand *random)
{
    return g_rand_double(random) < 0.02 ? g_rand_double(random) : 0;
}

static double rare_service(GRand *random)
{
    return 1 - rare_outage(random);
}

Test(sweep_coverage, skewed_and_rare_means_are_covered_within_their_range)
{
    enum { REPEATS = 2000 };
    const struct {
        double (*draw)(GRand *);
        double mean, high;
    } laws[] = {{g_rand_double, 0.5, 1},
                {exponential, 1, INFINITY},
                {lognormal, exp(0.5), INFINITY},
                {rare_outage, 0.01, 1},
                {rare_service, 0.99, 1}};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t law = 0; law < SN_COUNT(laws); law++) {
        for (int trials = 16; trials <= 256; trials *= 4) {
            double covered = 0;
            bool in_range = true;
            for (int repeat = 0; repeat < REPEATS; repeat++) {
                sn_sample sample = {.high = laws[law].high};
                for (int trial = 0; trial < trials; trial++) {
                    sn_sample_add(&sample, laws[law].draw(random));
                }
                const sn_interval found = sn_mean_interval(&sample);
                covered += found.lo <= laws[law].mean && laws[law].mean <= found.hi;
                in_range &= found.lo >= 0 && found.hi <= laws[law].high;
            }
            cr_assert(in_range && covered / REPEATS > 0.95 - 3 * sqrt(0.95 * 0.05 / REPEATS),
                      "law %zu, %d trials: %g covered", law, trials, covered / REPEATS);
        }
    }
}

/* Wilson's interval alone falls to 84% near 0.17 successes in all. */
Test(sweep_coverage, rare_shares_are_covered)
{
    enum { TRIALS = 1000 };
    for (int step = 1; step <= 100; step++) {
        const double share = 0.01 * step / TRIALS;
        double chance = pow(1 - share, TRIALS);
        double covered = 0;
        for (int successes = 0; successes < 20; successes++) {
            const sn_interval found = sn_share_interval(successes, TRIALS);
            covered += found.lo <= share && share <= found.hi ? chance : 0;
            chance *= (TRIALS - successes) / (successes + 1.0) * share / (1 - share);
        }
        cr_assert_gt(covered, 0.949, "%g at a share of %g", covered, share);
    }
}

/* The one link is in outage in slot 1 if it has not fired yet. */
#define RARE_OUTAGE                                                                                                    \
    "{model: power-control, network: {gains: [[1]], noise_mw: 1, target_sir: 2}, slots: 1, record: {trials: 0},"       \
    " schedule: {name: random, probability: 0.98}}"

Test(sweep_coverage, precision_goes_on_past_a_sample_without_variance)
{
    const sn_csv *table = sn_swept(RARE_OUTAGE, "--vary seed=1:100 --precision outage=0.01");
    double covered = 0;
    for (size_t row = 0; row < table->rows; row++) {
        cr_assert_geq(sn_csv_number(table, row, "trials"), 256);
        covered +=
            sn_csv_number(table, row, "outage_mean_lo") <= 0.02 && 0.02 <= sn_csv_number(table, row, "outage_mean_hi");
    }
    cr_assert_geq(covered, 90);
}

static void expect_intervals(const sn_csv *table, const char *wanted)
{
    for (size_t row = 0; row < table->rows; row++) {
        cr_assert_eq(!isnan(sn_csv_number(table, row, "success_share_lo")), wanted[row] == 'y', "row %zu", row);
    }
}

Test(sweep_coverage, only_trials_that_are_drawn_get_intervals)
{
    const char *memory = "{model: sir-network, rule: hopfield, start: {probes: {distance: 1}},"
                         " network: {hebb: {prototypes: [[1, 1, 1, 1, -1, -1], [1, -1, 1, -1, 1, -1]]}}}";
    expect_intervals(sn_swept(memory, "--vary links.loss=0,0.1"), "ny");
    expect_intervals(sn_swept(memory, "--vary start.probes.count=12"), "y");
    const char *pair = "{model: sir-network, network: {weights: [[0, 0.5], [0.5, 0]]}, trials: 2}";
    expect_intervals(sn_swept(pair, "--vary 'start={state: [[1, 0], [0, 1]]},{uniform: [0, 1]}'"), "ny");
    const sn_ran repeated = sn_must("sweep", SN_FOUR_LINKS, "--vary rule=fm,log --set trials=20");
    expect_intervals(sn_csv_read(repeated.folder, "sweep.csv"), "nn");
    cr_assert(isnan(sn_csv_number(sn_csv_read(repeated.folder, "pairs.csv"), 0, "success_diff_lo")));
    cr_assert_null(strstr(sn_read(repeated.folder, "report.html"), "95% intervals"));
}

Test(sweep_coverage, a_stack_by_slot_is_one_result_and_ends_where_its_data_do)
{
    cr_assert_eq(sn_shell("/usr/bin/python3 -c \"import numpy as n; n.save('g.npy', n.eye(2) + "
                          "n.linspace(0.1, 0.2, 40).reshape(40, 1, 1))\"")
                     .status,
                 0);
    const char *stack = "{model: power-control, trials: 20, network: {gains: g.npy, noise_mw: 1, target_sir: 1,"
                        " axes: [slot, receiver, transmitter]}}";
    sn_assert_holds(sn_run(stack, "--in-process").out, "every trial repeats one result");
    const sn_csv *table = sn_swept(stack, "--vary network.hold_slots=1,3");
    expect_intervals(table, "nn");
    sn_assert_near(sn_csv_number(table, 1, "slot_limit"), 39, 0);
    sn_assert_near(sn_number_at(sn_must("limit", stack, "--find rule.beta=0.5:3").summary, "limit.slot_limit"), 39, 0);
}

Test(sweep_coverage, a_narrow_interval_is_printed_with_enough_digits)
{
    /* Wilson's bound is n / (n + 1.96^2). */
    sn_assert_holds(sn_must("sweep", RARE_OUTAGE, "--vary seed=1 --set trials=50000 --criterion 'outage<2'").out,
                    "1 (0.999923 to 1)");
}

Test(sweep_coverage, the_drops_of_a_stack_by_drop_and_slot_are_a_sample)
{
    const char *save = "n.save('g.npy', n.eye(2) + n.linspace(0.1, 0.2, 30).reshape(3, 10, 1, 1))";
    cr_assert_eq(sn_shell("/usr/bin/python3 -c \"import numpy as n; %s\"", save).status, 0);
    const char *stack = "{model: power-control, network: {gains: g.npy, noise_mw: 1, target_sir: 1,"
                        " axes: [drop, slot, receiver, transmitter]}}";
    expect_intervals(sn_swept(stack, "--vary rule=fm,log"), "yy");
}

Test(sweep_coverage, no_tour_is_shorter_than_the_optimum)
{
    const char *scenario = "{model: tsp, network: {random_cities: 8}, trials: 2, start: {noise: 0.4}}";
    const sn_csv *table = sn_swept(scenario, "--vary seed=1:8");
    double least = INFINITY;
    for (size_t row = 0; row < table->rows; row++) {
        const double optimum =
            sn_number_at(sn_check(scenario, sn_textf("--set seed=%zu", row + 1)), "exact.optimum_cost");
        least = fmin(least, sn_csv_number(table, row, "tour_length_mean_lo") - optimum);
    }
    sn_assert_near(least, 0, 1e-12);
}

/* With one link, a drop's share is 0 or 1, so the band must reach about as far as a binomial's. */
Test(sweep_coverage, the_band_of_a_distribution_allows_for_its_tail_and_needs_chance)
{
    const sn_ran ran = sn_run("{model: power-control, trials: 32, slots: 4, measure: {baseline_drops: 0},"
                              " network: {layout: {name: pairs, pairs: 1}, shadowing: {sd_db: 8}, min_power_dbm: -90}}",
                              "--in-process");
    const sn_csv *cdf = sn_csv_read(ran.folder, "distributions.csv");
    size_t checked = 0;
    for (size_t row = 0; row < cdf->rows; row++) {
        if (sn_csv_number(cdf, row, "share") == 1.0 / 32) {
            cr_assert_gt(sn_csv_number(cdf, row, "share_hi"), 0.162); /* Clopper and Pearson's bound for 1 of 32 */
            checked++;
        }
    }
    cr_assert_gt(checked, 0);
    const sn_ran repeats = sn_run(SN_FOUR_LINKS, "--in-process --set trials=4 --set measure.distributions=true");
    cr_assert(isnan(sn_csv_number(sn_csv_read(repeats.folder, "distributions.csv"), 0, "share_hi")));
}
