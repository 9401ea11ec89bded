/* The complex-valued delayed memory: what its files share. With the rule `real`, a neuron has one part, not two. */
#pragma once

#include "base/isa.h"
#include "experiment/judge.h"
#include "patterns/patterns.h"

enum {
    SN_EXACT_RECALL,
    SN_SIGNS_RIGHT,
    SN_EXACT_SLOT,
    SN_WRONG_PIXELS,
    SN_WRONG_INPUTS,
    SN_RESIDUAL,
    SN_INPUT_NUMBER,
};

/* Not C's own type, whose products come from a library call. */
typedef struct sn_pair {
    double re, im;
} sn_pair;

/* A or B. Without a matrix, w[p][q] = scale i^(pq + row_turns p + column_turns q + turns), with `own` on the diagonal
 * unless that is NAN; a real network has -1 for i. */
typedef struct sn_weights {
    const sn_matrix *matrix;
    double scale, own;
    unsigned row_turns, column_turns, turns;
} sn_weights;

typedef struct sn_complex_memory {
    sn_patterns pixels; /* what each trial should recall, taken in turn */
    double *factor;     /* [part]: what it is multiplied by on the way in */
    double noise, noise_sd;
    sn_weights now, late;
    double dt, tau;        /* the longest tau */
    const sn_matrix *taus; /* each link's; NULL if all are equal */
    double start_times;    /* the start as a multiple of the input; if NAN, `starts` gives it */
    sn_starts starts;
} sn_complex_memory;

/* weights.c */
void sn_read_complex_weights(sn_experiment *experiment, sn_complex_memory *memory);
bool sn_weights_are_zero(const sn_weights *weights);
sn_pair sn_weight_at(const sn_experiment *experiment, const sn_weights *weights, size_t p, size_t q);
/* The sum over a row of |Re w| + |Im w|. */
double sn_row_size(const sn_experiment *experiment, const sn_weights *weights, size_t p);
/* Adds the weights times a vector to `sum`. Both are two-wide inputs: [component][node]. */
void sn_add_weighted(const sn_experiment *experiment, const sn_weights *weights, const double *vector, double *sum);
/* `lags` has one for each link, of which `lag` is the longest; or it is NULL. */
void sn_add_complex_terms(sn_experiment *experiment, const sn_weights *weights, uint32_t lag, uint32_t *lags);

/* model.c. Writes one pattern's input before any noise as SN_IN_BIAS, and the signs to recall as SN_IN_EXTRA. */
void sn_write_pattern(const sn_experiment *experiment, size_t index, double *inputs);

/* exact.c */
typedef struct sn_guarantee {
    double threshold;     /* the largest over the neurons */
    double margin;        /* the least by which a part of an input, less its noise, exceeds its neuron's threshold */
    double settling_time; /* NAN unless the margin is positive */
    double rate;          /* at which errors shrink for any input; NAN if none is sure */
} sn_guarantee;

sn_guarantee sn_complex_guarantee(const sn_experiment *experiment);
/* The largest step that keeps every neuron's update monotone. */
double sn_complex_step_limit(const sn_experiment *experiment);
void sn_complex_exact(const sn_experiment *experiment, json_t *exact);

void sn_complex_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_complex_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text);
SN_SIMD_DECLARE(const sn_judge, sn_complex_judge, );
