/* From prototypes to weights: by Hebb's rule, by projection, or by Storkey's rule. */
#include "couplings/drawn.h"
#include "math/dense.h"
#include "models/neurons/neurons.h"

#include <string.h>

enum { MAX_DENSE_NODES = 16384, MAX_ONE_AT_A_TIME_NODES = 2048 };
#define MAX_PRODUCTS 0x1p32

const char *const sn_storage_names[SN_STORAGES] = {"hebb", "projection", "storkey"};

bool sn_storage_fits(const sn_patterns *prototypes, sn_storage storage)
{
    /* Under projection, neurons that agree in every prototype have the same weights. */
    const size_t kinds = storage == SN_PROJECTION ? (size_t)1 << SN_MIN(prototypes->count, 16) : SIZE_MAX;
    const double rows = (double)SN_MIN(kinds, prototypes->length);
    return storage == SN_HEBB || (rows <= MAX_DENSE_NODES && (double)prototypes->count * rows * rows <= MAX_PRODUCTS);
}

sn_design sn_design_for(const sn_patterns *prototypes, sn_storage storage)
{
    const size_t count = prototypes->count;
    const size_t nodes = prototypes->length;
    if (storage == SN_HEBB) {
        return (sn_design){.rank = count, .left = prototypes->values, .right = prototypes->values};
    }
    if (storage == SN_STORKEY) {
        double *weights = g_new(double, (nodes + 1) * nodes);
        SN_SIMD_PICK(sn_storkey_weights)(count, nodes, prototypes->values, weights + nodes * nodes, weights);
        return (sn_design){.weights = weights, .memory = weights};
    }
    double *left = g_new(double, 2 * count * nodes);
    double *right = memcpy(left + count * nodes, prototypes->values, count * nodes * sizeof *right);
    const size_t rank = SN_SIMD_PICK(sn_projection_factors)(count, nodes, left, right);
    return (sn_design){.rank = rank, .left = left, .right = right, .memory = left};
}

static void find_field(const sn_design *design, size_t nodes, const double *signs, double *field)
{
    for (size_t node = 0; node < nodes; node++) {
        field[node] = design->weights ? sn_dot(design->weights + node * nodes, signs, nodes) : 0;
    }
    for (size_t r = 0; r < design->rank; r++) {
        const double overlap = sn_dot(design->right + r * nodes, signs, nodes);
        for (size_t node = 0, at = r * nodes; node < nodes; node++, at++) {
            field[node] += design->left[at] * (overlap - design->right[at] * signs[node]);
        }
    }
}

size_t sn_count_fixed(const sn_patterns *prototypes, const sn_design *design)
{
    g_autofree double *field = g_new(double, prototypes->length);
    size_t fixed = 0;
    for (size_t p = 0; p < prototypes->count; p++) {
        const double *signs = sn_pattern(prototypes, p);
        find_field(design, prototypes->length, signs, field);
        bool holds = true;
        for (size_t node = 0; node < prototypes->length; node++) {
            holds &= field[node] * signs[node] >= 0;
        }
        fixed += holds;
    }
    return fixed;
}

int64_t sn_isolated_neuron(const sn_patterns *prototypes, const sn_design *design)
{
    for (size_t node = 0; design->rank && node < prototypes->length; node++) {
        if (design->right[node] == 0) { /* otherwise the first factor is the first prototype */
            return (int64_t)node;
        }
    }
    return -1;
}

static void add_drawn_term(sn_experiment *experiment, const sn_neurons *neurons)
{
    const sn_plan *plan = &experiment->plan;
    const bool one_view = plan->links->per_sender || sn_plan_shares_view(plan);
    /* One neuron's field takes a single row of the weights, but all of the patterns. */
    const bool by_rows = sn_plan_one_fires(plan) && plan->nodes <= MAX_ONE_AT_A_TIME_NODES;
    const bool as_bits = neurons->storage == SN_HEBB && one_view && !by_rows;
    if (!as_bits && plan->nodes > MAX_DENSE_NODES) {
        sn_reject(experiment->scenario, "network.hebb.neurons",
                  "%u neurons are too many for each trial to have a weight on each link; use at most %d, or storage "
                  "hebb with 'links.per' set to sender",
                  plan->nodes, MAX_DENSE_NODES);
    }
    sn_term *term = sn_add_term(experiment, as_bits ? "drawn-hebb" : "drawn-matrix");
    term->n_data = SN_DRAWN_DATA;
    term->data = sn_new(experiment->scenario, double, SN_DRAWN_DATA);
    term->data[SN_DRAWN_PATTERNS] = (double)neurons->prototypes.count;
    term->data[SN_DRAWN_STORAGE] = neurons->storage;
}

void sn_add_design_term(sn_experiment *experiment)
{
    sn_neurons *neurons = experiment->data;
    const sn_design *design = &neurons->design;
    if (!neurons->drawn || sn_rule_has(experiment, SN_TRAIT_EULER)) { /* its step is checked against trial 0 */
        neurons->design = sn_design_for(&neurons->prototypes, neurons->storage);
        sn_keep(experiment->scenario, design->memory);
    }
    if (neurons->drawn) {
        add_drawn_term(experiment, neurons);
    } else if (design->weights) {
        sn_term *term = sn_add_term(experiment, "matrix");
        term->n_weights = (size_t)experiment->plan.nodes * experiment->plan.nodes;
        term->weights = design->weights;
    } else {
        sn_add_low_rank_term(experiment, design->rank, design->left, design->right);
    }
}
