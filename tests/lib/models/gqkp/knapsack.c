#include "lib/optimisation/problems.h"
#include "models/gqkp/gqkp.h"
#include "support/in_memory.h"

#define HERE "--in-process --threads 1 "

Test(knapsack, automatic_parameters_are_those_worked_by_hand, .timeout = 60)
{
    const json_t *exact = sn_at(sn_check(SN_FOUR_ITEMS, "--set rule=clip"), "exact");
    const double row[] = {0, -5.6, -12.8, -14, -22.8};
    const double bias[] = {25.6, 32, 40.8, 40, 81.225};
    for (int i = 0; i < 5; i++) {
        sn_assert_near(sn_number_at(exact, sn_textf("weights.0.%d", i)), row[i], 1e-12);
        sn_assert_near(sn_number_at(exact, sn_textf("bias.%d", i)), bias[i], 1e-12);
    }
    sn_assert_near(sn_number_at(exact, "weights.4.4"), -81.225, 1e-12);
    sn_assert_near(sn_number_at(exact, "phi.0"), 1.6, 1e-15);
    sn_assert_near(sn_number_at(exact, "beta.0"), -1.6 * 7.125, 1e-12);
    sn_assert_near(sn_number_at(exact, "optimum.objective"), -29, 0);

    const sn_ran ran = sn_run(SN_FOUR_ITEMS, HERE "--set rule=clip --set start.noise=0");
    for (int i = 0; i < 5; i++) {
        sn_assert_near(sn_number_at(ran.summary, sn_textf("final.output.%d", i)), i < 3, 0);
    }
    sn_assert_near(sn_number_at(ran.summary, "settled_slot"), 9, 0);
    sn_assert_near(sn_number_at(ran.summary, "answers.best.gap"), 0, 0);
}

Test(knapsack, two_neurons_have_the_papers_saddle_and_step, .timeout = 60)
{
    const sn_ran ran = sn_run(SN_TWO_NEURONS "start: {state: [0.6, 0.2]}\n", HERE);
    sn_assert_near(sn_number_at(ran.summary, "exact.saddle.0"), 0.5 + 1.5 / 10, 1e-15);
    sn_assert_near(sn_number_at(ran.summary, "exact.saddle.1"), 0.5 - 1.5 / 10, 1e-15);
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    sn_assert_near(sn_csv_number(trace, 2, "output"), 0.675, 1e-15);
    sn_assert_near(sn_csv_number(trace, 3, "output"), 0.225, 1e-15);
    /* E = 10 v0 v1 - 3.5 v0 - 6.5 v1 */
    sn_assert_near(sn_csv_number(trace, 0, "energy"), 1.2 - 2.1 - 1.3, 1e-14);
    sn_assert_near(sn_number_at(ran.summary, "measures.objective"), 2, 0);
    sn_assert_near(sn_number_at(ran.summary, "measures.gap"), 3, 0);
    sn_assert_near(sn_number_at(ran.summary, "measures.optimal"), 0, 0);
}

Test(knapsack, basins_take_the_shares_that_theory_gives, .timeout = 240)
{
    const double phi[] = {2, 3, 4, 6, 10, 20, 100};
    const double with_tanh[] = {1, 1, 0.9551, 0.8391, 0.7139, 0.6087, 0.5207}; /* from a separate program */
    const sn_ran swept = sn_try("sweep", sn_read(SN_SOURCE_DIR, "examples/papers/attractor-basins.yaml"), "");
    const sn_csv *points = sn_csv_read(swept.folder, "sweep.csv");
    cr_assert_eq(points->rows, SN_COUNT(phi));
    for (size_t i = 0; i < SN_COUNT(phi); i++) {
        const double share = 1 - pow(fmax(0, 1 - 3 / phi[i]), 2) / 2;
        sn_assert_near(sn_csv_number(points, i, "success_share"), share, 0.002);
        sn_assert_near(sn_csv_number(points, i, "exact_optimal"), share, 1e-12);
        const sn_ran ran =
            sn_run(SN_TWO_NEURONS "start: {grid: 100}\nslots: 3000\n",
                   sn_textf(HERE "--set penalty.phi=%g --set 'rule={name: tanh, dt: %.17g}'", phi[i], 0.02 / phi[i]));
        sn_assert_near(sn_number_at(ran.summary, "answers.optimal_share"), with_tanh[i], 0.002);
        sn_assert_holds(sn_read(ran.folder, "plots/basins.svg"), i ? "saddle (" : "optimal");
    }
}

static uint32_t chosen_bits(const sn_result *result)
{
    uint32_t bits = 0;
    for (int i = 0; i < SN_TEST_ITEMS; i++) {
        bits |= (uint32_t)(sn_result_state(result)[i] > 0.5) << i;
    }
    return bits;
}

typedef struct score {
    int valid;
    double share_of_optimum;
} score;

/* Each trial's verdict is held against brute force on the way. */
static score try_problems(sn_problem_sort sort, uint32_t count, const char *settings)
{
    score total = {0};
    for (uint32_t seed = 0; seed < count; seed++) {
        const sn_test_problem problem = sn_random_problem(sort, seed);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(sn_problem_scenario(&problem, settings));
        g_autofree sn_result *result = (sn_result *)sn_test_results(experiment, 0, 1, 1);
        const double objective = sn_problem_objective(&problem, chosen_bits(result));
        const double optimum = sn_problem_optimum(&problem);
        sn_assert_near(((const sn_optimiser *)experiment->data)->optimum, optimum, 0);
        sn_assert_near(result->measures[SN_VALID], !isnan(objective), 0);
        sn_assert_near(result->measures[SN_OPTIMAL], objective == optimum, 0);
        cr_assert(isnan(objective) ? isnan(result->measures[SN_COST]) : result->measures[SN_COST] == objective);
        total.valid += !isnan(objective) && result->outcome == SN_SETTLED;
        total.share_of_optimum += isnan(objective) ? 0 : objective / optimum / count;
    }
    return total;
}

Test(knapsack, default_settings_find_a_feasible_answer_to_every_sort_of_problem, .timeout = 240)
{
    for (sn_problem_sort sort = 0; sort < SN_SORTS; sort++) {
        const score found = try_problems(sort, 100, "");
        cr_assert_geq(found.valid, 95, "sort %d: %d valid", sort, found.valid);
    }
}

Test(knapsack, adapting_beats_fixed_penalties, .timeout = 240)
{
    cr_assert_lt(try_problems(SN_WEIGHTED_EQUALITY, 50, "rule: clip").valid, 15);
    const double adapting = try_problems(SN_CAPACITIES, 100, "").share_of_optimum;
    cr_assert_gt(adapting, 0.85);
    cr_assert_gt(adapting, try_problems(SN_CAPACITIES, 100, "rule: clip").share_of_optimum);
}

Test(knapsack, adapting_survives_delay_loss_and_every_schedule, .timeout = 240)
{
    const char *settings[] = {"links: {delay: 3}",     "links: {delay: {uniform: [0, 4]}, loss: 0.3}",
                              "schedule: round-robin", "schedule: shuffle",
                              "schedule: random",      "schedule: {name: periodic, period: 2}"};
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        int valid = 0;
        for (sn_problem_sort sort = 0; sort < SN_SORTS; sort++) {
            valid += try_problems(sort, 10, settings[i]).valid;
        }
        cr_assert_geq(valid, 38, "%d of 40 with %s", valid, settings[i]);
    }
}

Test(knapsack, an_adaptive_network_that_rests_stays_there, .timeout = 240)
{
    for (uint32_t seed = 0; seed < 60; seed++) {
        const sn_test_problem problem = sn_random_problem(seed % SN_SORTS, seed);
        g_autoptr(sn_experiment) stopping = sn_test_experiment(sn_problem_scenario(&problem, ""));
        g_autofree sn_result *stopped = (sn_result *)sn_test_results(stopping, 0, 1, 1);
        g_autoptr(sn_experiment) lasting = sn_test_experiment(
            sn_problem_scenario(&problem, sn_textf("stop: never, slots: %d", stopped->slots + 3000)));
        g_autofree sn_result *later = (sn_result *)sn_test_results(lasting, 0, 1, 1);
        cr_assert_eq(chosen_bits(stopped), chosen_bits(later), "seed %u", seed);
    }
}

static uint32_t bits_at(const json_t *answer)
{
    uint32_t bits = 0;
    for (int i = 0; i < SN_TEST_ITEMS; i++) {
        bits |= (uint32_t)sn_number_at(answer, sn_textf("x.%d", i)) << i;
    }
    return bits;
}

Test(knapsack, polishing_leaves_no_better_flip_or_swap_and_is_reported_apart, .timeout = 120)
{
    for (uint32_t seed = 0; seed < 8; seed++) {
        const sn_test_problem problem = sn_random_problem(seed % SN_SORTS, seed);
        const char *scenario = sn_problem_scenario(&problem, "trials: 2, record: {trials: 0}");
        const json_t *plain = sn_run(scenario, HERE).summary;
        const json_t *summary = sn_run(scenario, HERE "--set polish=true").summary;
        cr_assert(json_equal(sn_at(plain, "answers.best"), sn_at(summary, "answers.best")));
        const uint32_t bits = bits_at(sn_at(summary, "answers.polished.best"));
        const double objective = sn_problem_objective(&problem, bits);
        sn_assert_near(sn_number_at(summary, "answers.polished.best.objective"), objective, 0);
        cr_assert_leq(objective, sn_number_at(summary, "answers.best.objective"));
        for (int pair = 0; pair < SN_TEST_ITEMS * SN_TEST_ITEMS; pair++) {
            const uint32_t change = 1U << pair / SN_TEST_ITEMS | 1U << pair % SN_TEST_ITEMS;
            cr_assert_not(sn_problem_objective(&problem, bits ^ change) < objective);
        }
    }
}

Test(knapsack, greedy_drops_the_least_profit_for_its_weight, .timeout = 60)
{
    /* Profits for each unit of weight are 2, 1.5 and 1.4, so the third goes, and then the second. */
    const json_t *exact =
        sn_at(sn_check("{model: gqkp, network: {q: [-2, -9, -7], constraints: [{row: [1, 6, 5], at_most: 6}]}}", ""),
              "exact");
    sn_assert_near(sn_number_at(exact, "baseline.objective"), -2, 0);
    sn_assert_near(sn_number_at(exact, "baseline.gap"), 7.0 / 9, 1e-15);
}

Test(knapsack, an_impossible_problem_is_called_so_and_its_answer_invalid, .timeout = 60)
{
    const sn_ran ran = sn_run(
        "{model: gqkp, slots: 2000, polish: true, network: {q: [1, 2, 3], constraints: [{row: 2, equals: 3}]}}", HERE);
    cr_assert_str_eq(sn_text_at(ran.summary, "exact.verdict"), "infeasible");
    cr_assert_str_neq(sn_text_at(ran.summary, "outcome"), "settled");
    cr_assert(json_is_null(sn_at(ran.summary, "answers.best")));
    cr_assert(isnan(sn_number_at(ran.summary, "measures.objective")));
    sn_assert_near(sn_number_at(ran.summary, "answers.valid_share"), 0, 0);
    sn_assert_holds(ran.out, "The answer is invalid");
}

Test(knapsack, at_least_and_no_constraint_at_all_work, .timeout = 60)
{
    const char *costs = "{model: gqkp, network: {q: [3, -1, 2, 5]}}";
    sn_assert_near(sn_number_at(sn_run(costs, HERE).summary, "measures.objective"), -1, 0);
    const sn_ran ran = sn_run(costs, HERE "--set 'network.constraints=[{row: 1, at_least: 3}]'");
    sn_assert_near(sn_number_at(ran.summary, "measures.objective"), 4, 0);
}

Test(knapsack, faulty_problems_are_refused, .timeout = 60)
{
    const char *cases[][2] = {
        {"--set network.p.0.1=3", "make the matrix symmetric"},
        {"--set 'network.q=[1, 2]'", "there are 4 items"},
        {"--set network.constraints.0.row=0", "row of zeros"},
        {"--set network.constraints.0.row.1=2.5", "a whole number"},
        {"--set network.constraints.0.equals=4", "just one of"},
        {"--set network.optimum=-30", "enumeration gives -29"},
        {"--set start.grid=10", "needs 2 neurons"},
        {"--set start.state=2", "from 0 to 1"},
        {"--set penalty.multiplier=1", "has no effect"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(SN_FOUR_ITEMS, cases[i][0], cases[i][1]);
    }
}
