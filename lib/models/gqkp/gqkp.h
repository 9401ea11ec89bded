/* The gqkp model: what its files share. */
#pragma once

#include "models/gqkp/knapsack.h"
#include "optimisation/optimiser.h"

/* The optimiser's `problem`. */
typedef struct sn_gqkp {
    sn_knapsack knapsack;
    double *phi, *beta; /* [constraint] */
    double *weights;    /* [node][node] */
} sn_gqkp;

static inline sn_gqkp *sn_gqkp_of(const sn_optimiser *optimiser)
{
    return optimiser->problem;
}

/* penalty.c: turns a knapsack problem into a network. */
void sn_build_penalty(sn_experiment *experiment);
bool sn_penalty_saddle(const sn_experiment *experiment, double *saddle);
