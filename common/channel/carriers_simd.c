/* A channel on each carrier. A plan's first term sums the powers over its gains, and a second the prices over the same
 * gains, transposed. */
#include "channel/gains.h"
#include "couplings/cells.h"

extern const sn_coupling SN_SIMD(sn_coupling_channel);

static bool accepts(const sn_plan *plan, const sn_term *term)
{
    const sn_term *first = plan->terms[0];
    if (!plan->rates || term->more_components != plan->width - 1) {
        return false;
    }
    if (term != first) {
        return plan->prices && strcmp(first->coupling, term->coupling) == 0;
    }
    return SN_SIMD(sn_coupling_channel).accepts(plan, term) &&
           (!term->channel->n_shares || term->channel->n_shares == plan->width * term->channel->n_gains) &&
           !(term->channel->random && sn_channel_varies(term->channel));
}

static void declare(const sn_bound_term *bound, sn_store *store)
{
    if (bound == bound->first) {
        sn_gains_declare(bound->self, bound->plan, bound->grid, bound->plan->prices, store);
    }
}

static double *own_gains(const sn_bound_term *bound)
{
    return bound->input + sn_own_row(bound->plan) * bound->grid->units;
}

static void start(const sn_bound_term *bound)
{
    if (bound == bound->first) {
        sn_gains_start(bound->self);
    }
    if (bound == bound->first && !bound->plan->varying) {
        SN_SIMD(sn_gains_enter)(bound->self, 0, own_gains(bound), false);
    }
}

static void advance(const sn_bound_term *bound, int32_t slot)
{
    if (bound == bound->first) {
        SN_SIMD(sn_gains_enter)(bound->self, slot, own_gains(bound), slot > 0);
    }
}

static void follow(const sn_bound_term *bound, const sn_bound_term *lead)
{
    if (bound == bound->first) {
        sn_copy_inputs(bound, lead, sn_own_row(bound->plan), bound->plan->width);
    }
}

/* Whether this term sums prices, and has no `caused` for them. */
static bool reads_columns(const sn_bound_term *bound)
{
    return bound != bound->first && !((const sn_gains *)bound->first->self)->both_ways;
}

static const double *weights_of(const sn_bound_term *bound, const sn_sum *sum)
{
    const sn_gains *gains = bound->first->self;
    return (bound != bound->first && gains->both_ways ? gains->caused : gains->heard) +
           sum->component * bound->grid->cells;
}

#ifdef __AVX2__
/* The same sums in AVX-512, from gains of single precision. One copy serves both ways, so it stays in the cache. */
typedef struct singles {
    const float *gains;
    size_t nodes, lanes, row_step, column_step;
} singles;

__attribute__((target("avx512f"))) SN_INLINE size_t sum_single_rows(singles of, sn_sum sum, size_t row, size_t rows)
{
    enum { MOST_ROWS = 10 };
    for (; (row + rows) * of.lanes <= sum.end; row += rows) {
        for (size_t lane = 0; lane < of.lanes; lane += SN_CHUNK) {
            __m512d total[MOST_ROWS];
#pragma GCC unroll 10
            for (size_t r = 0; r < rows; r++) {
                total[r] = _mm512_loadu_pd(sum.base + (row + r) * of.lanes + lane);
            }
            const float *gain = of.gains + row * of.row_step + lane;
            for (size_t column = 0; column < of.nodes; column++, gain += of.column_step) {
                const __m512d value = _mm512_loadu_pd(sum.view + column * of.lanes + lane);
#pragma GCC unroll 10
                for (size_t r = 0; r < rows; r++) {
                    total[r] =
                        _mm512_fmadd_pd(_mm512_cvtps_pd(_mm256_loadu_ps(gain + r * of.row_step)), value, total[r]);
                }
            }
#pragma GCC unroll 10
            for (size_t r = 0; r < rows; r++) {
                _mm512_storeu_pd(sum.field + (row + r) * of.lanes + lane, total[r]);
            }
        }
    }
    return row;
}

__attribute__((target("avx512f"))) static void sum_singles(const sn_bound_term *bound, const sn_sum *sum)
{
    const sn_grid *grid = bound->grid;
    const bool transposed = bound != bound->first;
    const singles of = {.gains = ((const sn_gains *)bound->first->self)->singles + sum->component * grid->cells,
                        .nodes = grid->nodes,
                        .lanes = grid->lanes,
                        .row_step = transposed ? grid->lanes : grid->units,
                        .column_step = transposed ? grid->units : grid->lanes};
    const size_t row = sum_single_rows(of, *sum, sum->begin / of.lanes, 10);
    sum_single_rows(of, *sum, sum_single_rows(of, *sum, row, 4), 1);
}
#endif

/* Dense gains of many lanes. With `held`, the view is [cell], not [node][lane]. */
typedef struct dense {
    const double *gains;
    size_t nodes, lanes, row_step, column_step;
    bool held;
} dense;

/* `rows` nodes by eight trials, all in registers. */
SN_INLINE void sum_tile(dense of, const sn_sum *sum, size_t first, size_t lane, size_t rows)
{
    enum { MOST_ROWS = 5 };
    sn_vec total[MOST_ROWS][SN_CHUNK_VECTORS];
    const double *row[MOST_ROWS];
    const double *view[MOST_ROWS];
    for (size_t r = 0; r < rows; r++) {
        row[r] = sn_pinned(of.gains + (first + r) * of.row_step + lane);
        view[r] = sum->view + (of.held ? (first + r) * of.nodes * of.lanes : 0) + lane;
        for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
            total[r][v] = sn_load(sum->base + (first + r) * of.lanes + lane + v * SN_WIDTH);
        }
    }
    for (size_t at = 0, cell = 0; at < of.nodes * of.lanes; at += of.lanes, cell += of.column_step) {
#pragma GCC unroll 5
        for (size_t r = 0; r < rows; r++) {
#pragma GCC unroll 4
            for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
                total[r][v] =
                    sn_fma(sn_load(row[r] + cell + v * SN_WIDTH), sn_load(view[r] + at + v * SN_WIDTH), total[r][v]);
            }
        }
    }
    for (size_t r = 0; r < rows; r++) {
        for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
            sn_put(sum->field + (first + r) * of.lanes + lane + v * SN_WIDTH, total[r][v]);
        }
    }
}

/* Takes `rows` at a time while there are as many, and returns the first row left. */
SN_INLINE size_t sum_rows(dense of, const sn_sum *sum, size_t row, size_t rows)
{
    for (; (row + rows) * of.lanes <= sum->end; row += rows) {
        for (size_t lane = 0; lane < of.lanes; lane += SN_CHUNK) {
            sum_tile(of, sum, row, lane, rows);
        }
    }
    return row;
}

SN_INLINE void sum_dense(const sn_grid *grid, const double *weights, sn_sum sum, bool transposed, bool held)
{
    const size_t across = (size_t)grid->nodes * grid->lanes;
    const dense of = {.gains = weights,
                      .nodes = grid->nodes,
                      .lanes = grid->lanes,
                      .row_step = transposed ? grid->lanes : across,
                      .column_step = transposed ? across : grid->lanes,
                      .held = held};
    sum_rows(of, &sum, sum_rows(of, &sum, sum_rows(of, &sum, sum.begin / of.lanes, 5), 2), 1);
}

void SN_SIMD(sn_sum_gains)(const sn_grid *grid, const double *weights, const sn_sum *sum)
{
    if (grid->row_start || grid->lanes == 1) {
        sn_sum_cells(grid, weights, sum, true, false);
    } else {
        sum_dense(grid, weights, *sum, false, false);
    }
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *sum)
{
#ifdef __AVX2__
    if (((const sn_gains *)bound->first->self)->has_singles && sn_use_avx512) {
        sum_singles(bound, sum);
        return;
    }
#endif
    if (reads_columns(bound)) {
        sum_dense(bound->grid, weights_of(bound, sum), *sum, true, false);
    } else {
        SN_SIMD(sn_sum_gains)(bound->grid, weights_of(bound, sum), sum);
    }
}

static void sum_links(const sn_bound_term *bound, const sn_sum *sum)
{
    if (reads_columns(bound)) {
        sum_dense(bound->grid, weights_of(bound, sum), *sum, true, true);
    } else {
        sn_sum_cells(bound->grid, weights_of(bound, sum), sum, true, true);
    }
}

static const double *link_gains(const sn_bound_term *bound, bool mean, double *room)
{
    const sn_gains *gains = bound->self;
    const size_t cells = bound->grid->cells;
    if (!mean) {
        return gains->heard;
    }
    if (bound->plan->varying) {
        sn_channel still = *gains->paths.channel;
        still.fading = false;
        sn_paths paths = gains->paths;
        paths.channel = &still;
        SN_SIMD(sn_paths_weights)(&paths, bound->grid, gains->row, room);
        return room;
    }
    for (size_t cell = 0; cell < cells; cell++) {
        room[cell] = 0;
        for (size_t carrier = 0; carrier < bound->plan->width; carrier++) {
            room[cell] += gains->heard[carrier * cells + cell] / bound->plan->width;
        }
    }
    return room;
}

const sn_coupling SN_SIMD(sn_coupling_carriers) = {
    .name = "carriers",
    .size = sizeof(sn_gains),
    .reentrant = true,
    .accepts = accepts,
    .declare = declare,
    .start = start,
    .advance = advance,
    .follow = follow,
    .sum_shared = sum_shared,
    .sum_links = sum_links,
    .weights = link_gains,
};
