/* Problems for the optimisation tests, and answers to them worked out by brute force. */
#pragma once

#include "support/command.h"

#define SN_TWO_NEURONS                                                                                                 \
    "model: gqkp\n"                                                                                                    \
    "rule: {name: clip, eta: 0.5}\n"                                                                                   \
    "network: {p: [[4, 0], [0, -2]], constraints: [{row: [1, 1], equals: 1}]}\n"                                       \
    "penalty: {phi: 10, multiplier: -0.5}\n"

#define SN_FOUR_ITEMS                                                                                                  \
    "model: gqkp\n"                                                                                                    \
    "network:\n"                                                                                                       \
    "  q: [-6, -5, -8, -3]\n"                                                                                          \
    "  p: [[0, -4, 0, -2], [-4, 0, -6, 0], [0, -6, 0, -2], [-2, 0, -2, 0]]\n"                                          \
    "  constraints: [{row: [2, 3, 4, 5], at_most: 10}]\n"

enum { SN_TEST_ITEMS = 10 };

typedef enum sn_problem_sort {
    SN_CAPACITIES,
    SN_TWO_GROUPS,
    SN_MIXED_SIGNS,
    SN_WEIGHTED_EQUALITY,
    SN_SORTS
} sn_problem_sort;

typedef struct sn_test_problem {
    int p[SN_TEST_ITEMS][SN_TEST_ITEMS], q[SN_TEST_ITEMS];
    int rows[3][SN_TEST_ITEMS], bounds[3];
    bool exactly[3];
    int constraints;
} sn_test_problem;

/* It has a feasible choice. */
sn_test_problem sn_random_problem(sn_problem_sort sort, uint32_t seed);
/* `more` is added to the scenario's top-level map. */
const char *sn_problem_scenario(const sn_test_problem *problem, const char *more);
/* Of the items whose bits are set; NAN if they break a constraint. */
double sn_problem_objective(const sn_test_problem *problem, uint32_t bits);
double sn_problem_optimum(const sn_test_problem *problem);

/* A YAML list of so many numbers. */
const char *sn_list(const double *values, size_t count);
/* A `network` map: cities evenly round the unit circle, in a scrambled order. `count` is no multiple of 7. */
const char *sn_circle(size_t count);
