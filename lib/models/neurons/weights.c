/* What the convergence conditions and the energy need to know of the weights. */
#include "models/neurons/neurons.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int compare_nodes(const void *a, const void *b)
{
    return (int)*(const uint32_t *)a - (int)*(const uint32_t *)b;
}

static double weight(const sn_plan *plan, uint32_t row, uint32_t sender)
{
    const size_t first = sn_plan_first_link(plan, row);
    if (!plan->row_start) {
        return plan->terms[0]->weights[first + sender];
    }
    const uint32_t *found = bsearch(&sender, plan->senders + first, sn_plan_first_link(plan, row + 1) - first,
                                    sizeof sender, compare_nodes);
    return found ? plan->terms[0]->weights[found - plan->senders] : 0;
}

/* To within the rounding of a matrix that was worked out elsewhere. */
bool sn_weights_symmetric(const sn_plan *plan)
{
    const double *weights = plan->terms[0]->weights;
    for (uint32_t row = 0; row < plan->nodes; row++) {
        double largest = 0;
        double skew = 0;
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            largest = SN_MAX(largest, fabs(weights[link]));
            skew = fmax(skew, fabs(weights[link] - weight(plan, sn_plan_sender(plan, row, link), row)));
        }
        if (skew > 1e-12 * largest) {
            return false;
        }
    }
    return true;
}

/* Hebb's w[i][j] is L less twice the prototypes in which i and j differ. */
static double hebb_weight(size_t prototypes, const uint64_t *first, const uint64_t *second)
{
    int w = (int)prototypes;
    for (size_t word = 0; word * 64 < prototypes; word++) {
        w -= 2 * __builtin_popcountll(first[word] ^ second[word]);
    }
    return w;
}

static double factored_weight(const sn_design *design, size_t nodes, size_t i, size_t j)
{
    double w = 0;
    for (size_t r = 0; r < design->rank; r++) {
        w += design->left[r * nodes + i] * design->right[r * nodes + j];
    }
    return w;
}

/* Neurons that have the same sign as each other in every prototype are of one kind, and have the same factors. With few
 * prototypes there are few kinds. */
static void factored_sizes(const sn_neurons *neurons, double *sizes)
{
    const sn_patterns *prototypes = &neurons->prototypes;
    const size_t nodes = prototypes->length;
    const size_t words = (prototypes->count + 63) / 64;
    g_autofree uint64_t *codes = g_new0(uint64_t, (nodes + 1) * words);
    g_autofree double *members = g_new0(double, nodes);
    g_autofree double *kind_size = g_new0(double, nodes);
    g_autofree size_t *kind_of = g_new(size_t, nodes);
    g_autofree size_t *example = g_new(size_t, nodes);
    size_t kinds = 0;
    for (size_t node = 0; node < nodes; node++) {
        uint64_t *code = memset(codes + kinds * words, 0, words * sizeof *code);
        for (size_t p = 0; p < prototypes->count; p++) {
            code[p / 64] |= (uint64_t)(sn_pattern(prototypes, p)[node] > 0) << p % 64;
        }
        size_t kind = 0;
        while (codes[kind * words] != *code || memcmp(codes + kind * words, code, words * sizeof *code) != 0) {
            kind++;
        }
        kinds += kind == kinds;
        example[kind] = node;
        members[kind_of[node] = kind]++;
    }
    for (size_t i = 0; i < kinds; i++) {
        for (size_t j = i; j < kinds; j++) {
            const double size =
                fabs(neurons->storage == SN_HEBB ? hebb_weight(prototypes->count, codes + i * words, codes + j * words)
                                                 : factored_weight(&neurons->design, nodes, example[i], example[j]));
            kind_size[i] += (members[j] - (i == j)) * size;
            kind_size[j] += i == j ? 0 : members[i] * size;
        }
    }
    for (size_t node = 0; node < nodes; node++) {
        sizes[node] = kind_size[kind_of[node]];
    }
}

double *sn_weight_sizes(const sn_experiment *experiment, bool by_column)
{
    const sn_neurons *neurons = experiment->data;
    const sn_plan *plan = &experiment->plan;
    double *sizes = g_new0(double, plan->nodes);
    if (neurons->design.rank) { /* which is symmetric */
        factored_sizes(neurons, sizes);
        return sizes;
    }
    const double *weights = neurons->hebb ? neurons->design.weights : plan->terms[0]->weights;
    for (uint32_t row = 0; row < plan->nodes; row++) {
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            sizes[by_column ? sn_plan_sender(plan, row, link) : row] += fabs(weights[link]);
        }
    }
    return sizes;
}
