/* The matrices A and B: the user's, or our design. */
#include "models/complex/memory.h"

#include <math.h>

enum { CLASSES = 4 }; /* off its diagonal, the design depends only on p and q modulo this */

static void read_one(sn_experiment *experiment, const char *path, sn_weights *weights)
{
    sn_scenario *scenario = experiment->scenario;
    sn_matrix *matrix = sn_has(scenario, path) ? sn_numbers_as(scenario, path, SN_FORM_SQUARE, 0) : NULL;
    const size_t nodes = experiment->plan.nodes;
    if (!matrix || sn_matrix_make_dense(matrix, &scenario->error) != SN_OK) {
        return;
    }
    if (matrix->count == 1 && !matrix->imaginary) {
        *weights = (sn_weights){.own = matrix->values[0]};
    } else if (matrix->rows != nodes || matrix->columns != nodes || matrix->layers != 1) {
        sn_reject(scenario, path,
                  "%s is %zu by %zu, but the input makes %zu neuron%s%s; give a row for each receiver and a column for "
                  "each sender",
                  path, matrix->rows, matrix->columns, nodes, nodes == 1 ? "" : "s",
                  experiment->is_complex ? " (two real numbers or one complex number each)" : "");
    } else if (matrix->imaginary && !experiment->is_complex) {
        sn_reject(scenario, path, "%s is complex, but the rule is real; give real weights, or use rule complex", path);
    } else {
        *weights = (sn_weights){matrix};
    }
}

void sn_read_complex_weights(sn_experiment *experiment, sn_complex_memory *memory)
{
    const double nodes = experiment->plan.nodes;
    memory->now = (sn_weights){.scale = nodes > 1 ? 0.1 / (nodes - 1) : 0, .own = 0.7, .row_turns = 1};
    memory->late = (sn_weights){.scale = 0.1 / nodes, .own = NAN, .column_turns = 1, .turns = 1};
    read_one(experiment, "network.a", &memory->now);
    read_one(experiment, "network.b", &memory->late);
}

bool sn_weights_are_zero(const sn_weights *weights)
{
    const sn_matrix *matrix = weights->matrix;
    for (size_t i = 0; matrix && i < matrix->count; i++) {
        if (matrix->values[i] != 0 || (matrix->imaginary && matrix->imaginary[i] != 0)) {
            return false;
        }
    }
    return weights->scale == 0 && weights->own == 0;
}

static sn_pair designed(const sn_experiment *experiment, const sn_weights *weights, size_t p, size_t q)
{
    const sn_pair powers[CLASSES] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    const size_t turns = p * q + weights->row_turns * p + weights->column_turns * q + weights->turns;
    const sn_pair unit = powers[turns * (experiment->is_complex ? 1 : 2) % CLASSES];
    return (sn_pair){weights->scale * unit.re, weights->scale * unit.im};
}

sn_pair sn_weight_at(const sn_experiment *experiment, const sn_weights *weights, size_t p, size_t q)
{
    const sn_matrix *matrix = weights->matrix;
    if (matrix) {
        const size_t at = p * matrix->columns + q;
        return (sn_pair){matrix->values[at], matrix->imaginary ? matrix->imaginary[at] : 0};
    }
    return p == q && !isnan(weights->own) ? (sn_pair){weights->own, 0} : designed(experiment, weights, p, q);
}

double sn_row_size(const sn_experiment *experiment, const sn_weights *weights, size_t p)
{
    const size_t nodes = experiment->plan.nodes;
    double size = weights->scale * (double)(nodes - 1);
    for (size_t q = weights->matrix ? 0 : p; q < (weights->matrix ? nodes : p + 1); q++) {
        const sn_pair w = sn_weight_at(experiment, weights, p, q);
        size += fabs(w.re) + fabs(w.im);
    }
    return size;
}

static void add_product(sn_pair w, sn_pair z, double *re, double *im)
{
    *re += w.re * z.re - w.im * z.im;
    *im += w.re * z.im + w.im * z.re;
}

void sn_add_weighted(const sn_experiment *experiment, const sn_weights *weights, const double *vector, double *sum)
{
    const size_t nodes = experiment->plan.nodes;
    sn_pair totals[CLASSES] = {0};
    for (size_t q = 0; q < nodes; q++) {
        totals[q % CLASSES].re += vector[q];
        totals[q % CLASSES].im += vector[nodes + q];
    }
    for (size_t p = 0; p < nodes; p++) {
        for (size_t q = weights->matrix ? 0 : p; q < (weights->matrix ? nodes : p + 1); q++) {
            add_product(sn_weight_at(experiment, weights, p, q), (sn_pair){vector[q], vector[nodes + q]}, &sum[p],
                        &sum[nodes + p]);
        }
        for (size_t q = 0; !weights->matrix && q < CLASSES; q++) {
            const double own = q == p % CLASSES;
            const sn_pair others = {totals[q].re - own * vector[p], totals[q].im - own * vector[nodes + p]};
            add_product(designed(experiment, weights, p, q), others, &sum[p], &sum[nodes + p]);
        }
    }
}

/* The real number by which w takes one component of a sender's output into one of the receiver's field. */
static double part_of(sn_pair w, uint32_t from, uint32_t to)
{
    return from == to ? w.re : to ? w.im : -w.im;
}

static sn_term *add_given(sn_experiment *experiment, const sn_weights *weights, uint32_t from, uint32_t to)
{
    const size_t nodes = experiment->plan.nodes;
    g_autoptr(sn_matrix) part = sn_matrix_new(1, nodes, nodes);
    for (size_t i = 0; i < part->count; i++) {
        part->values[i] = part_of(sn_weight_at(experiment, weights, i / nodes, i % nodes), from, to);
    }
    return sn_add_matrix_term(experiment, part, false, NULL);
}

static sn_term *add_designed(sn_experiment *experiment, const sn_weights *weights, uint32_t from, uint32_t to)
{
    const size_t nodes = experiment->plan.nodes;
    g_autofree double *left = g_new(double, CLASSES *nodes);
    g_autofree double *right = g_new(double, CLASSES *nodes);
    for (size_t r = 0; r < CLASSES; r++) {
        for (size_t node = 0; node < nodes; node++) {
            left[r * nodes + node] = part_of(designed(experiment, weights, node, r), from, to);
            right[r * nodes + node] = node % CLASSES == r;
        }
    }
    sn_term *term = sn_add_low_rank_term(experiment, CLASSES, left, right);
    term->self = sn_new(experiment->scenario, double, nodes);
    for (size_t p = 0; p < nodes; p++) {
        term->self[p] = part_of(sn_weight_at(experiment, weights, p, p), from, to);
        term->n_self = term->self[p] != 0 ? nodes : term->n_self;
    }
    return term;
}

void sn_add_complex_terms(sn_experiment *experiment, const sn_weights *weights, uint32_t lag, uint32_t *lags)
{
    const uint32_t width = experiment->plan.width;
    const size_t nodes = experiment->plan.nodes;
    const bool real = weights->matrix ? !weights->matrix->imaginary : weights->scale == 0;
    for (uint32_t to = 0; to < width; to++) {
        for (uint32_t from = 0; from < width && !sn_failed(experiment->scenario); from++) {
            if (real && from != to) {
                continue;
            }
            sn_term *term = (weights->matrix || lags ? add_given : add_designed)(experiment, weights, from, to);
            term->from = from;
            term->to = to;
            term->lag = lag;
            term->lags = lags;
            term->n_lags = lags ? nodes * nodes : 0;
        }
    }
}
