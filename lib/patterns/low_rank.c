/* Weights that are a product of two thin matrices, as Hebb's are. */
#include "math/storage.h"
#include "patterns/patterns.h"

#include <string.h>

enum { ALWAYS_DENSE_NODES = 64, MAX_WEIGHTS = 1 << 28, ROUND_ROBIN_RANK = 8 };

sn_term *sn_add_low_rank_term(sn_experiment *experiment, size_t rank, const double *left, const double *right)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_plan *plan = &experiment->plan;
    const size_t nodes = plan->nodes;
    const bool one_view = plan->links->per_sender || sn_plan_shares_view(plan);
    const bool fits = nodes * nodes * (plan->n_terms + 1) <= MAX_WEIGHTS;
    /* One node's field takes a single row of the weights, but all of one factor. */
    const size_t most_rank = plan->schedule->kind == SN_ROUND_ROBIN ? ROUND_ROBIN_RANK : nodes / 4;
    if (one_view && nodes > ALWAYS_DENSE_NODES && (rank <= most_rank || !fits)) {
        sn_term *term = sn_add_term(experiment, "low-rank");
        term->n_data = 2 * rank * nodes;
        term->data = sn_new(scenario, double, term->n_data);
        memcpy(mempcpy(term->data, left, rank * nodes * sizeof *left), right, rank * nodes * sizeof *right);
        return term;
    }
    sn_term *term = sn_add_term(experiment, "matrix");
    if (!fits) {
        sn_reject(scenario, "links",
                  "%zu neurons are too many for each link to have a fate of its own; set 'links.per' to "
                  "sender, or use a smaller picture",
                  nodes);
        return term;
    }
    term->n_weights = nodes * nodes;
    term->weights = sn_new(scenario, double, term->n_weights);
    SN_SIMD_PICK(sn_multiply_factors)(rank, nodes, left, right, 0, nodes, term->weights);
    return term;
}
