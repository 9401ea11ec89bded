#include "seams/drift.h"

#include "couplings/cells.h"
#include "math/random.h"
#include "rules/block.h"
#include "seams/rows.h"

static void step(const sn_block *block)
{
    for (size_t at = 0; at < 2 * block->stride; at += block->stride) {
        for (size_t u = at; u < at + block->count; u++) {
            block->next[u] = 0.5 * block->state[u] + block->field[u];
        }
    }
}

static void output(const sn_block *block)
{
    sn_tanh_all(block->output, block->state, 1, block->count);
    sn_tanh_all(block->output + block->stride, block->state + block->stride, 1, block->count);
}

typedef struct drift {
    double *gain; /* [cell] */
} drift;

static bool accepts(const sn_plan *plan, const sn_term *term)
{
    return !plan->n_row_start && !term->n_weights;
}

static void declare(const sn_bound_term *bound, sn_store *store)
{
    sn_store_state(store, ((drift *)bound->self)->gain, bound->grid->cells);
}

/* Each gain remembers its past, so a snapshot that missed it would show. */
static void advance(const sn_bound_term *bound, int32_t slot)
{
    const sn_grid *grid = bound->grid;
    for (size_t unit = 0; unit < (size_t)grid->count * grid->lanes; unit++) {
        const uint32_t node = (uint32_t)grid->node[unit];
        for (uint32_t sender = 0; sender < grid->nodes; sender++) {
            double *gain = &((drift *)bound->self)->gain[sn_grid_chunk(grid, unit).cell + sender * grid->step];
            const sn_address address = {
                bound->plan->seed, SN_STREAM_FADING, (uint32_t)grid->trial[unit], node, (uint32_t)slot, sender};
            *gain = sender == node ? 0 : 0.9 * *gain + 0.2 * (sn_draw_uniform(address) - 0.5);
        }
    }
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *sum)
{
    sn_sum_cells(bound->grid, ((const drift *)bound->self)->gain, sum, true, false);
}

static void sum_links(const sn_bound_term *bound, const sn_sum *sum)
{
    sn_sum_cells(bound->grid, ((const drift *)bound->self)->gain, sum, true, true);
}

void sn_drift_register_engine(void)
{
    static const sn_rule rule = {.model = "drift", .name = "leak", .width = 2, .step = step, .output = output};
    static const sn_coupling coupling = {.name = "drift",
                                         .size = sizeof(drift),
                                         .accepts = accepts,
                                         .declare = declare,
                                         .advance = advance,
                                         .sum_shared = sum_shared,
                                         .sum_links = sum_links};
    sn_rule_register(&rule);
    sn_test_add_coupling(&coupling);
}
