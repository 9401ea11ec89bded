/* Each trial stores random patterns of its own, and keeps a weight for each link. Sums run over ascending senders. */
#include "couplings/cells.h"
#include "couplings/drawn.h"

typedef struct drawn_matrix {
    uint32_t count;
    sn_storage storage;
    double *weights;         /* [cell] */
    double *patterns, *room; /* [pattern][node], of one trial */
    double *rows;            /* that trial's weights: the block's rows, or for Storkey's rule all */
} drawn_matrix;

static void declare(const sn_bound_term *bound, sn_store *store)
{
    drawn_matrix *self = bound->self;
    const size_t nodes = bound->grid->nodes;
    self->count = (uint32_t)bound->term->data[SN_DRAWN_PATTERNS];
    self->storage = (sn_storage)bound->term->data[SN_DRAWN_STORAGE];
    sn_store_state(store, self->weights, bound->grid->cells);
    sn_store_scratch(store, self->patterns, self->count * nodes);
    sn_store_scratch(store, self->room, self->count * nodes);
    sn_store_scratch(store, self->rows, (self->storage == SN_STORKEY ? nodes : bound->grid->count) * nodes);
}

/* Returns the block's rows. */
static const double *weigh_trial(const sn_bound_term *bound, uint32_t trial)
{
    const drawn_matrix *self = bound->self;
    const sn_grid *grid = bound->grid;
    const size_t nodes = grid->nodes;
    for (uint32_t p = 0; p < self->count; p++) {
        sn_draw_pattern(bound->plan->seed, trial, p, nodes, self->patterns + p * nodes);
    }
    if (self->storage == SN_STORKEY) {
        SN_SIMD(sn_storkey_weights)(self->count, nodes, self->patterns, self->room, self->rows);
        return self->rows + grid->first * nodes;
    }
    const bool hebb = self->storage == SN_HEBB;
    const size_t rank =
        hebb ? self->count : SN_SIMD(sn_projection_factors)(self->count, nodes, self->room, self->patterns);
    const double *left = hebb ? self->patterns : self->room;
    SN_SIMD(sn_multiply_factors)(rank, nodes, left, self->patterns, grid->first, grid->count, self->rows);
    return self->rows;
}

static void start(const sn_bound_term *bound)
{
    const sn_grid *grid = bound->grid;
    for (size_t lane = 0; lane < grid->lanes; lane++) {
        const double *weight = weigh_trial(bound, (uint32_t)grid->trial[lane]);
        for (size_t row = 0; row < grid->count; row++) {
            double *cells =
                ((const drawn_matrix *)bound->self)->weights + sn_grid_chunk(grid, row * grid->lanes + lane).cell;
            for (size_t sender = 0; sender < grid->nodes; sender++) {
                cells[sender * grid->step] = *weight++;
            }
        }
    }
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *sum)
{
    sn_sum_cells(bound->grid, ((const drawn_matrix *)bound->self)->weights, sum, true, false);
}

static void sum_links(const sn_bound_term *bound, const sn_sum *sum)
{
    sn_sum_cells(bound->grid, ((const drawn_matrix *)bound->self)->weights, sum, true, true);
}

static void sum_picked(const sn_bound_term *bound, const sn_sum *sum, const int32_t *nodes)
{
    const sn_grid *grid = bound->grid;
    const size_t row = (size_t)grid->nodes * grid->lanes;
    for (size_t lane = 0; lane < grid->lanes; lane++) {
        const double *weights =
            ((const drawn_matrix *)bound->self)->weights + ((uint32_t)nodes[lane] - grid->first) * row;
        double total = sum->base[lane];
        for (size_t at = lane; at < row; at += grid->lanes) {
            total = __builtin_fma(weights[at], sum->view[at], total);
        }
        sum->field[lane] = total;
    }
}

const sn_coupling SN_SIMD(sn_coupling_drawn_matrix) = {
    .name = "drawn-matrix",
    .size = sizeof(drawn_matrix),
    .reentrant = true,
    .accepts = sn_drawn_accepts,
    .declare = declare,
    .start = start,
    .sum_shared = sum_shared,
    .sum_links = sum_links,
    .sum_picked = sum_picked,
};
