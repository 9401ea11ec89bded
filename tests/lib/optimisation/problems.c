#include "lib/optimisation/problems.h"

#include <string.h>

enum { N = SN_TEST_ITEMS };

static void add_row(sn_test_problem *problem, GRand *rand, int low, int high, uint32_t feasible, bool exactly)
{
    const int k = problem->constraints++;
    problem->exactly[k] = exactly;
    for (int i = 0; i < N; i++) {
        problem->rows[k][i] = g_rand_int_range(rand, low, high + 1);
        problem->bounds[k] += problem->rows[k][i] * (int)(feasible >> i & 1);
    }
}

sn_test_problem sn_random_problem(sn_problem_sort sort, uint32_t seed)
{
    g_autoptr(GRand) rand = g_rand_new_with_seed(seed * SN_SORTS + sort);
    sn_test_problem problem = {0};
    const bool profits = sort == SN_CAPACITIES;
    for (int i = 0; i < N; i++) {
        problem.q[i] = g_rand_int_range(rand, -20, profits ? 0 : 21);
        for (int j = 0; j < i; j++) {
            problem.p[i][j] = problem.p[j][i] = g_rand_int_range(rand, -10, profits ? 1 : 11);
        }
    }
    const uint32_t feasible = (uint32_t)g_rand_int_range(rand, 1, 1 << N);
    for (uint32_t k = 0; sort == SN_CAPACITIES && k <= seed % 3; k++) {
        add_row(&problem, rand, 1, 20, feasible, false);
    }
    for (int k = 0; sort == SN_TWO_GROUPS && k < 2; k++) {
        add_row(&problem, rand, 1, 1, 0, true);
        memset(problem.rows[k] + k * N / 2, 0, sizeof problem.rows[k] / 2);
        problem.bounds[k] = g_rand_int_range(rand, 1, N / 2);
    }
    if (sort == SN_MIXED_SIGNS) {
        add_row(&problem, rand, -20, 20, feasible, false);
        add_row(&problem, rand, 1, 1, feasible, true);
    }
    if (sort == SN_WEIGHTED_EQUALITY) {
        add_row(&problem, rand, 1, seed % 2 ? 20 : 100, feasible, true);
    }
    return problem;
}

const char *sn_list(const double *values, size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%.17g", i ? ", " : "", values[i]);
    }
    return sn_textf("[%s]", text->str);
}

static const char *list_whole(const int *values)
{
    double reals[N];
    for (int i = 0; i < N; i++) {
        reals[i] = values[i];
    }
    return sn_list(reals, N);
}

const char *sn_problem_scenario(const sn_test_problem *problem, const char *more)
{
    g_autoptr(GString) text = g_string_new("{model: gqkp, network: {p: [");
    for (int i = 0; i < N; i++) {
        g_string_append_printf(text, "%s, ", list_whole(problem->p[i]));
    }
    g_string_append_printf(text, "], q: %s, constraints: [", list_whole(problem->q));
    for (int k = 0; k < problem->constraints; k++) {
        g_string_append_printf(text, "{row: %s, %s: %d}, ", list_whole(problem->rows[k]),
                               problem->exactly[k] ? "equals" : "at_most", problem->bounds[k]);
    }
    return sn_textf("%s]}, %s}", text->str, more);
}

double sn_problem_objective(const sn_test_problem *problem, uint32_t bits)
{
    int objective = 0;
    int sums[3] = {0};
    for (int i = 0; i < N; i++) {
        for (int j = 0; bits >> i & 1 && j <= i; j++) {
            objective += j == i ? problem->q[i] : problem->p[i][j] * (int)(bits >> j & 1);
        }
        for (int k = 0; k < problem->constraints; k++) {
            sums[k] += problem->rows[k][i] * (int)(bits >> i & 1);
        }
    }
    for (int k = 0; k < problem->constraints; k++) {
        if (problem->exactly[k] ? sums[k] != problem->bounds[k] : sums[k] > problem->bounds[k]) {
            return NAN;
        }
    }
    return objective;
}

double sn_problem_optimum(const sn_test_problem *problem)
{
    double least = NAN;
    for (uint32_t bits = 0; bits < 1 << N; bits++) {
        least = fmin(least, sn_problem_objective(problem, bits));
    }
    return least;
}

const char *sn_circle(size_t count)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t city = 0; city < count; city++) {
        const double angle = 2 * G_PI * (double)(7 * city % count) / (double)count;
        g_string_append_printf(text, "%s, ", sn_list((double[]){cos(angle), sin(angle)}, 2));
    }
    return sn_textf("{cities: [%s]}", text->str);
}
