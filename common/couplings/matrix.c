/* A fixed weight on each link, dense or sparse, summed over ascending senders. */
#include "couplings/cells.h"

typedef struct matrix {
    double *by_cell; /* with one lane */

} matrix;

static bool accepts(const sn_plan *plan, const sn_term *term)
{
    return term->n_weights == sn_plan_links(plan);
}

static void declare(const sn_site *site, sn_store *store)
{
    matrix *self = site->self;
    if (site->grid->lanes == 1) {
        sn_store_scratch(store, self->by_cell, site->grid->cells);
    }
}

static void build(const sn_site *site)
{
    const matrix *self = site->self;
    if (site->grid->lanes == 1) {
        sn_grid_spread(site->grid, site->term->weights, self->by_cell);
    }
}

/* Many lanes: `rows` nodes by `vectors` of trials, all in registers. */
SN_INLINE void trials_tile(const sn_site *site, const sn_sum *sum, size_t row, size_t lane, size_t rows, size_t vectors)
{
    const size_t nodes = site->grid->nodes;
    const size_t lanes = site->grid->lanes;
    const double *weights = site->term->weights + row * nodes;
    const double *view = sum->view + lane;
    sn_vec total[6][8];
    for (size_t r = 0; r < rows; r++) {
        for (size_t v = 0; v < vectors; v++) {
            total[r][v] = sn_load(sum->base + (row + r) * lanes + lane + v * SN_WIDTH);
        }
    }
    for (size_t sender = 0; sender < nodes; sender++, view += lanes) {
#pragma GCC unroll 6
        for (size_t r = 0; r < rows; r++) {
            const sn_vec weight = sn_splat(weights[r * nodes + sender]);
#pragma GCC unroll 8
            for (size_t v = 0; v < vectors; v++) {
                total[r][v] = sn_fma(weight, sn_load(view + v * SN_WIDTH), total[r][v]);
            }
        }
    }
    for (size_t r = 0; r < rows; r++) {
        for (size_t v = 0; v < vectors; v++) {
            sn_put(sum->field + (row + r) * lanes + lane + v * SN_WIDTH, total[r][v]);
        }
    }
}

static void dense_trials(const sn_site *site, const sn_sum *sum)
{
    const size_t lanes = site->grid->lanes;
    const size_t end = (uint32_t)sum->end / site->grid->lanes;
    for (size_t row = (uint32_t)sum->begin / site->grid->lanes; row < end;) {
        const size_t left = end - row;
        const size_t rows = left >= 6 && left != 8 ? 6 : left >= 4 ? 4 : 1;
        for (size_t lane = 0; lane < lanes;) {
            const size_t room = rows == 1 ? (lanes - lane) / SN_WIDTH : 2;
            const size_t vectors = room >= 8 ? 8 : room >= 4 ? 4 : 2;
            if (rows == 6) {
                trials_tile(site, sum, row, lane, 6, 2);
            } else if (rows == 4) {
                trials_tile(site, sum, row, lane, 4, 2);
            } else if (vectors == 8) {
                trials_tile(site, sum, row, lane, 1, 8);
            } else if (vectors == 4) {
                trials_tile(site, sum, row, lane, 1, 4);
            } else {
                trials_tile(site, sum, row, lane, 1, 2);
            }
            lane += vectors * SN_WIDTH;
        }
        row += rows;
    }
}

/* One lane: enough chunks of receivers at once to hide the latency of each sum. Returns the units done. */
static size_t dense_receivers(const sn_site *site, const sn_sum *sum)
{
    enum { VECTORS = 8, UNITS = VECTORS * SN_WIDTH };
    const size_t nodes = site->grid->nodes;
    const size_t tiles = (sum->end - sum->begin) / UNITS;
    const matrix *self = site->self;
    for (size_t tile = 0; tile < tiles; tile++) { /* backwards every other slot, to start with what is still cached */
        const size_t unit = sum->begin + (sum->slot % 2 ? tiles - 1 - tile : tile) * UNITS;
        const double *weights = self->by_cell + unit * nodes;
        sn_vec total[VECTORS];
        for (size_t v = 0; v < VECTORS; v++) {
            total[v] = sn_load(sum->base + unit + v * SN_WIDTH);
        }
        for (size_t sender = 0; sender < nodes; sender++, weights += SN_CHUNK) {
            const sn_vec value = sn_splat(sum->view[sender]);
#pragma GCC unroll 8
            for (size_t v = 0; v < VECTORS; v++) {
                const size_t offset = v / SN_CHUNK_VECTORS * SN_CHUNK * nodes + v % SN_CHUNK_VECTORS * SN_WIDTH;
                total[v] = sn_fma(sn_load(weights + offset), value, total[v]);
            }
        }
        for (size_t v = 0; v < VECTORS; v++) {
            sn_put(sum->field + unit + v * SN_WIDTH, total[v]);
        }
    }
    return sum->begin + tiles * UNITS;
}

static void sum_shared(const sn_site *site, const sn_sum *sum)
{
    const sn_grid *grid = site->grid;
    if (grid->lanes == 1) {
        sn_sum rest = *sum;
        rest.begin = grid->row_start ? sum->begin : dense_receivers(site, sum);
        sn_sum_cells(grid, ((const matrix *)site->self)->by_cell, &rest, true, false);
    } else if (grid->row_start) {
        sn_sum_cells(grid, site->term->weights, sum, false, false);
    } else {
        dense_trials(site, sum);
    }
}

static void sum_links(const sn_site *site, const sn_sum *sum)
{
    if (site->grid->lanes == 1) {
        sn_sum_cells(site->grid, ((const matrix *)site->self)->by_cell, sum, true, true);
    } else {
        sn_sum_cells(site->grid, site->term->weights, sum, false, true);
    }
}

/* Each lane has a row of its own, so squares of weights are turned over in registers. */
SN_INLINE void picked_tile(const sn_site *site, const sn_sum *sum, const int32_t *nodes, size_t lane, size_t vectors)
{
    const sn_grid *grid = site->grid;
    const double *rows[4 * SN_WIDTH];
    sn_vec total[4];
    for (size_t i = 0; i < SN_COUNT(rows); i++) {
        rows[i] = site->term->weights +
                  (size_t)((uint32_t)nodes[lane + i % (vectors * SN_WIDTH)] - grid->first) * grid->nodes;
    }
    for (size_t v = 0; v < vectors; v++) {
        total[v] = sn_load(sum->base + lane + v * SN_WIDTH);
    }
    const double *view = sum->view + lane;
    size_t sender = 0;
    for (; sender + 2 <= grid->nodes; sender += 2, view += 2 * grid->lanes) {
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            sn_vec columns[2];
            sn_load_columns(rows + v * SN_WIDTH, sender, columns);
            total[v] = sn_fma(columns[0], sn_load(view + v * SN_WIDTH), total[v]);
            total[v] = sn_fma(columns[1], sn_load(view + grid->lanes + v * SN_WIDTH), total[v]);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        if (sender < grid->nodes) {
            sn_vec last;
            for (size_t i = 0; i < SN_WIDTH; i++) {
                last[i] = rows[v * SN_WIDTH + i][sender];
            }
            total[v] = sn_fma(last, sn_load(view + v * SN_WIDTH), total[v]);
        }
        sn_put(sum->field + lane + v * SN_WIDTH, total[v]);
    }
}

static void sum_picked(const sn_site *site, const sn_sum *sum, const int32_t *nodes)
{
    const sn_grid *grid = site->grid;
    for (size_t lane = 0; grid->row_start && lane < grid->lanes; lane++) {
        const uint32_t row = (uint32_t)nodes[lane] - grid->first;
        double total = sum->base[lane];
        for (size_t link = sn_grid_first_link(grid, row); link < sn_grid_first_link(grid, row + 1); link++) {
            total = __builtin_fma(site->term->weights[link],
                                  sum->view[(size_t)grid->senders[link] * grid->lanes + lane], total);
        }
        sum->field[lane] = total;
    }
    for (size_t lane = 0; !grid->row_start && lane < grid->lanes;) {
        if (lane + 4 * SN_WIDTH <= grid->lanes) {
            picked_tile(site, sum, nodes, lane, 4);
            lane += 4 * SN_WIDTH;
        } else {
            picked_tile(site, sum, nodes, lane, 2);
            lane += 2 * SN_WIDTH;
        }
    }
}

const sn_coupling SN_SIMD(sn_coupling_matrix) = {
    .name = "matrix",
    .size = sizeof(matrix),
    .reentrant = true,
    .accepts = accepts,
    .declare = declare,
    .build = build,
    .sum_shared = sum_shared,
    .sum_links = sum_links,
    .sum_picked = sum_picked,
};
