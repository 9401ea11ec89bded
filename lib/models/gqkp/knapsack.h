/* A generalised quadratic knapsack problem, its files, and plain methods to hold the network against.
 * A choice has a 1 or a 0 for each item. */
#pragma once

#include "scenario/scenario.h"

enum { SN_MAX_ITEMS = 3000, SN_MAX_CONSTRAINTS = 1000 };
/* Sums of whole coefficients stay exact, and their squares finite. */
#define SN_MAX_COEFFICIENT 1e12

/* Minimise x'Px/2 + q'x, where each row times x is at most, or else exactly, its bound. */
typedef struct sn_knapsack {
    size_t items, constraints;
    double *p, *q;
    double *rows, *bounds; /* whole numbers */
    bool *exactly;
} sn_knapsack;

/* All zero. It lasts as long as the scenario. */
sn_knapsack sn_knapsack_new(sn_scenario *scenario, size_t items, size_t constraints);
/* qkp.c: a file in Billionnet and Soutif's layout; the objective is minus the profit. Faults go into the scenario. */
sn_knapsack sn_qkp_read(sn_scenario *scenario, const char *path);

double sn_knapsack_objective(const sn_knapsack *problem, const uint32_t *choice);
bool sn_knapsack_holds(const sn_knapsack *problem, const uint32_t *choice);
/* Takes every item, then makes the change that costs least for each unit of excess that it removes, until the
 * constraints hold. Returns false if it gets stuck before. */
bool sn_knapsack_greedy(const sn_knapsack *problem, uint32_t *choice);
/* Changes one or two items of a feasible choice at a time, until no such change is both feasible and better. */
void sn_knapsack_improve(const sn_knapsack *problem, uint32_t *choice);

enum { SN_MOST_ENUMERATED_ITEMS = 20 };
/* The best of all choices. Returns false if none is feasible. */
bool sn_knapsack_enumerate(const sn_knapsack *problem, uint32_t *choice);
