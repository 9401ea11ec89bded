/* The linear model, x <- (1 - step) x + step (B x + c): what its files share. */
#pragma once

#include "experiment/build.h"

typedef struct sn_linear {
    bool consensus;   /* every common value is a fixed point */
    bool connected;   /* of consensus: its graph is */
    double mean;      /* of the start */
    double tolerance; /* the largest error that counts as solved */
    bool reachable;   /* that is well above rounding */
    double *solution; /* [node]; NULL for consensus, or if none was found */
} sn_linear;

/* graph.c. Each reads its section of `network`, sets the nodes, and adds B to the plan. */
void sn_read_consensus(sn_experiment *experiment, sn_linear *linear);
void sn_read_pagerank(sn_experiment *experiment);

/* system.c: solves x = B x + c, with the same bits on every machine. NULL if it finds no single solution. */
double *sn_solve_linear(sn_experiment *experiment);

/* exact.c */
void sn_linear_exact(const sn_experiment *experiment, json_t *exact);
void sn_linear_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text);
