/* The gqkp model: what its files share. */
#pragma once

#include "models/gqkp/knapsack.h"
#include "optimisation/optimiser.h"

/* The optimiser's `problem`. */
typedef struct sn_gqkp {
    sn_knapsack knapsack;
    size_t nodes; /* the items, and then the slack neurons */
    double alpha;
    double *phi, *beta; /* [constraint] */
    double *slack;      /* [constraint]: its slack neuron's coefficient, or 0 */
    double *rows;       /* [constraint][node], with those coefficients */
    double *gamma;      /* [item] */
    double *lean;       /* [item]: by how much its gamma exceeds the default */
    double *price;      /* [item]: what it adds to the objective alone */
    double *reach;      /* [item]: a bound on the objective's part of its field */
    double *own;        /* [item]: what it adds to the penalty alone, from a row's target */
    double *weights;    /* [node][node] */
} sn_gqkp;

static inline sn_gqkp *sn_gqkp_of(const sn_optimiser *optimiser)
{
    return optimiser->problem;
}

/* penalty.c: turns a knapsack problem into a network. */
void sn_build_penalty(sn_experiment *experiment);
bool sn_penalty_saddle(const sn_experiment *experiment, double *saddle);

/* corners.c: which choices of items are stable, under clip and tanh, if there are few enough to try all. */
void sn_corners_exact(const sn_experiment *experiment, json_t *exact);
void sn_corners_describe(const json_t *exact, GString *text);
