/* A fixed weight on each link, dense or sparse, summed over ascending senders. */
#include "couplings/cells.h"
#include "couplings/listed.h"

typedef struct matrix {
    double *by_cell; /* with one lane */
    /* With many, and dense rows that are full of zeros: the other weights, listed. */
    bool skips_zeros;
    uint32_t *start, *senders;
    double *weights;
} matrix;

static bool accepts(const sn_plan *plan, const sn_term *term)
{
    return term->n_weights == sn_plan_links(plan);
}

/* A zero weight times a finite output adds nothing, so to leave it out changes no sum. Returns how many weights would
 * be left, or 0 if it would not pay: listed links share no loads, and a few lanes leave each sum waiting. */
static size_t weights_worth_listing(const sn_bound_term *bound)
{
    enum { MOST_NODES = 256 };
    const sn_grid *grid = bound->grid;
    if (grid->row_start || grid->nodes > MOST_NODES || bound->plan->rule->wild_output || bound->plan->prices) {
        return 0;
    }
    size_t count = 0;
    for (size_t link = 0; link < bound->term->n_weights; link++) {
        count += bound->term->weights[link] != 0;
    }
    return 64 * count <= SN_MIN(grid->lanes, 32) * bound->term->n_weights ? count : 0;
}

static void declare(const sn_bound_term *bound, sn_store *store)
{
    matrix *self = bound->self;
    if (bound->grid->lanes == 1) {
        sn_store_scratch(store, self->by_cell, bound->grid->cells);
        return;
    }
    const size_t listed = weights_worth_listing(bound);
    self->skips_zeros = listed > 0;
    sn_store_scratch(store, self->start, bound->grid->count + 1);
    sn_store_scratch(store, self->senders, listed);
    sn_store_scratch(store, self->weights, listed);
}

static void build(const sn_bound_term *bound)
{
    const matrix *self = bound->self;
    const sn_grid *grid = bound->grid;
    if (grid->lanes == 1) {
        sn_grid_spread(grid, bound->term->weights, self->by_cell);
    }
    const double *weight = bound->term->weights;
    for (uint32_t row = 0, listed = 0; self->skips_zeros && row < grid->count; row++) {
        for (uint32_t sender = 0; sender < grid->nodes; sender++, weight++) {
            if (*weight != 0) {
                self->senders[listed] = sender;
                self->weights[listed++] = *weight;
            }
        }
        self->start[row + 1] = listed;
    }
}

/* Some rows of a dense sum over many lanes, from their first lane. */
typedef struct strip {
    const double *weights, *view, *base;
    double *field;
    size_t nodes, lanes;
} strip;

/* `rows` nodes by `vectors` of trials, all in registers. */
SN_INLINE void trials_tile(strip at, size_t lane, size_t rows, size_t vectors)
{
    sn_vec total[6][8];
    for (size_t r = 0; r < rows; r++, at.base += at.lanes) {
        for (size_t v = 0; v < vectors; v++) {
            total[r][v] = sn_load(at.base + lane + v * SN_WIDTH);
        }
    }
    const double *view = at.view + lane;
    const double *end = at.weights + at.nodes;
    do {
#pragma GCC unroll 6
        for (size_t r = 0; r < rows; r++) {
            const sn_vec weight = sn_splat(at.weights[r * at.nodes]);
#pragma GCC unroll 8
            for (size_t v = 0; v < vectors; v++) {
                total[r][v] = sn_fma(weight, sn_load(view + v * SN_WIDTH), total[r][v]);
            }
        }
        view += at.lanes;
    } while (++at.weights < end);
    for (size_t r = 0; r < rows; r++, at.field += at.lanes) {
        for (size_t v = 0; v < vectors; v++) {
            sn_put(at.field + lane + v * SN_WIDTH, total[r][v]);
        }
    }
}

/* Takes `rows` at a time while `left` has as many, and returns how many are then left. */
SN_INLINE size_t trials_strips(strip *at, size_t left, size_t rows)
{
    for (; left >= rows; left -= rows) {
        size_t lane = 0;
        for (; rows == 1 && lane + 8 * SN_WIDTH <= at->lanes; lane += 8 * SN_WIDTH) {
            trials_tile(*at, lane, 1, 8);
        }
        for (; rows == 1 && lane + 4 * SN_WIDTH <= at->lanes; lane += 4 * SN_WIDTH) {
            trials_tile(*at, lane, 1, 4);
        }
        for (; lane + 2 * SN_WIDTH <= at->lanes; lane += 2 * SN_WIDTH) {
            trials_tile(*at, lane, rows, 2);
        }
        if (SN_WIDTH == SN_CHUNK && lane < at->lanes) {
            trials_tile(*at, lane, rows, 1);
        }
        at->weights += rows * at->nodes;
        at->base += rows * at->lanes;
        at->field += rows * at->lanes;
    }
    return left;
}

static __attribute__((noinline)) void dense_trials(const sn_bound_term *bound, const sn_sum *sum)
{
    enum { CACHED_VALUES = 2048 }; /* a longer view comes from further off, so each pass should serve more rows */
    const sn_grid *grid = bound->grid;
    const size_t row = (uint32_t)sum->begin / grid->lanes;
    size_t left = (uint32_t)sum->end / grid->lanes - row;
    strip at = {.weights = bound->term->weights + row * grid->nodes,
                .view = sum->view,
                .base = sum->base + sum->begin,
                .field = sum->field + sum->begin,
                .nodes = grid->nodes,
                .lanes = grid->lanes};
    if (at.nodes * at.lanes > CACHED_VALUES) {
        left = trials_strips(&at, left, 6);
    }
    trials_strips(&at, trials_strips(&at, left, 4), 1);
}

enum { TILE_CHUNKS = 8 / SN_CHUNK_VECTORS }; /* of receivers: enough to hide the latency of each sum */

SN_INLINE void receivers_tile(const sn_bound_term *bound, const sn_sum *sum, size_t unit, size_t count)
{
    const size_t nodes = bound->grid->nodes;
    const size_t vectors = count * SN_CHUNK_VECTORS;
    sn_vec total[TILE_CHUNKS * SN_CHUNK_VECTORS];
    for (size_t v = 0; v < vectors; v++) {
        total[v] = sn_load(sum->base + unit + v * SN_WIDTH);
    }
    const double *chunks[TILE_CHUNKS];
    for (size_t c = 0; c < count; c++) {
        chunks[c] = ((const matrix *)bound->self)->by_cell + (unit + c * SN_CHUNK) * nodes;
    }
    for (const double *view = sum->view, *end = view + nodes; view < end; view++) {
        const sn_vec value = sn_splat(*view);
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; v++) {
            total[v] = sn_fma(sn_load(chunks[v / SN_CHUNK_VECTORS] + v % SN_CHUNK_VECTORS * SN_WIDTH), value, total[v]);
        }
        for (size_t c = 0; c < count; c++) {
            chunks[c] = sn_pinned(chunks[c] + SN_CHUNK);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        sn_put(sum->field + unit + v * SN_WIDTH, total[v]);
    }
}

/* A dense sum with one lane. */
static __attribute__((noinline)) void dense_receivers(const sn_bound_term *bound, const sn_sum *sum)
{
    enum { UNITS = TILE_CHUNKS * SN_CHUNK };
    const size_t tiles = (sum->end - sum->begin) / UNITS;
    for (size_t tile = 0; tile < tiles; tile++) { /* backwards every other slot, to start with what is still cached */
        receivers_tile(bound, sum, sum->begin + (sum->slot % 2 ? tiles - 1 - tile : tile) * UNITS, TILE_CHUNKS);
    }
    const size_t rest = sum->begin + tiles * UNITS;
    const size_t left = (sum->end - rest) / SN_CHUNK;
#pragma GCC unroll 8
    for (size_t count = 1; count < TILE_CHUNKS; count++) { /* a copy for each count, so that the rest takes one pass */
        if (count == left) {
            receivers_tile(bound, sum, rest, count);
        }
    }
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *sum)
{
    const sn_grid *grid = bound->grid;
    const matrix *self = bound->self;
    if (grid->lanes == 1 && grid->row_start) {
        sn_sum_cells(grid, self->by_cell, sum, true, false);
    } else if (grid->lanes == 1) {
        dense_receivers(bound, sum);
    } else if (grid->row_start) {
        sn_sum_listed((sn_listed){grid->row_start, grid->senders, bound->term->weights}, *sum, grid->lanes);
    } else if (self->skips_zeros) {
        sn_sum_listed((sn_listed){self->start, self->senders, self->weights}, *sum, grid->lanes);
    } else {
        dense_trials(bound, sum);
    }
}

static void sum_links(const sn_bound_term *bound, const sn_sum *sum)
{
    if (bound->grid->lanes == 1) {
        sn_sum_cells(bound->grid, ((const matrix *)bound->self)->by_cell, sum, true, true);
    } else {
        sn_sum_cells(bound->grid, bound->term->weights, sum, false, true);
    }
}

/* Adds `count` senders from `sender` on, for one vector of lanes. Each lane has a row of its own, so squares of weights
 * are turned over in registers. */
SN_INLINE sn_vec add_picked(sn_vec total, const double *const *rows, const double *view, size_t lanes, size_t sender,
                            size_t count)
{
    enum { AHEAD = 32 };
    const double *from[SN_WIDTH];
    for (size_t i = 0; i < SN_WIDTH; i++) {
        from[i] = sn_pinned(rows[i] + sender);
        __builtin_prefetch(from[i] + AHEAD);
    }
    for (size_t at = 0; at + 2 <= count; at += 2) {
        sn_vec columns[2];
        sn_load_columns(from, at, columns);
        total = sn_fma(columns[0], sn_load(view + at * lanes), total);
        total = sn_fma(columns[1], sn_load(view + (at + 1) * lanes), total);
    }
    if (count % 2) {
        sn_vec last;
        for (size_t i = 0; i < SN_WIDTH; i++) {
            last[i] = from[i][count - 1];
        }
        total = sn_fma(last, sn_load(view + (count - 1) * lanes), total);
    }
    return total;
}

/* A cache line of each row at a time, since rows of round lengths push one another out of the cache. */
SN_INLINE void picked_tile(const sn_bound_term *bound, const sn_sum *sum, const int32_t *nodes, size_t lane,
                           size_t vectors)
{
    enum { LINE = 8 };
    const size_t senders = bound->grid->nodes;
    const size_t lanes = bound->grid->lanes;
    const double *rows[4 * SN_WIDTH];
    sn_vec total[4];
    for (size_t i = 0; i < vectors * SN_WIDTH; i++) {
        rows[i] = bound->term->weights + ((uint32_t)nodes[lane + i] - bound->grid->first) * senders;
    }
    for (size_t v = 0; v < vectors; v++) {
        total[v] = sn_load(sum->base + lane + v * SN_WIDTH);
    }
    const double *view = sum->view + lane;
    size_t sender = 0;
    for (; sender + LINE <= senders; sender += LINE, view += LINE * lanes) {
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            total[v] = add_picked(total[v], rows + v * SN_WIDTH, view + v * SN_WIDTH, lanes, sender, LINE);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        if (sender < senders) {
            total[v] = add_picked(total[v], rows + v * SN_WIDTH, view + v * SN_WIDTH, lanes, sender, senders - sender);
        }
        sn_put(sum->field + lane + v * SN_WIDTH, total[v]);
    }
}

static void sum_picked(const sn_bound_term *bound, const sn_sum *sum, const int32_t *nodes)
{
    const sn_grid *grid = bound->grid;
    if (!grid->row_start) {
        size_t lane = 0;
        /* More than 16 rows at once would push one another out of the cache. */
        for (; 4 * SN_WIDTH <= 16 && lane + 4 * SN_WIDTH <= grid->lanes; lane += 4 * SN_WIDTH) {
            picked_tile(bound, sum, nodes, lane, 4);
        }
        for (; lane + 2 * SN_WIDTH <= grid->lanes; lane += 2 * SN_WIDTH) {
            picked_tile(bound, sum, nodes, lane, 2);
        }
        if (SN_WIDTH == SN_CHUNK && lane < grid->lanes) {
            picked_tile(bound, sum, nodes, lane, 1);
        }
        return;
    }
    for (size_t lane = 0; lane < grid->lanes; lane++) {
        const uint32_t row = (uint32_t)nodes[lane] - grid->first;
        double total = sum->base[lane];
        for (size_t link = sn_grid_first_link(grid, row); link < sn_grid_first_link(grid, row + 1); link++) {
            total = __builtin_fma(bound->term->weights[link],
                                  sum->view[(size_t)grid->senders[link] * grid->lanes + lane], total);
        }
        sum->field[lane] = total;
    }
}

const sn_coupling SN_SIMD(sn_coupling_matrix) = {
    .name = "matrix",
    .size = sizeof(matrix),
    .reentrant = true,
    .plain_weights = true,
    .accepts = accepts,
    .declare = declare,
    .build = build,
    .sum_shared = sum_shared,
    .sum_links = sum_links,
    .sum_picked = sum_picked,
};
