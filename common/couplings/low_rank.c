/* Weights w[i][j] = sum over r of left[r][i] right[r][j], less the diagonal. The term's data is left, then right.
 * Each overlap, right[r] times the view, is summed over ascending senders; then each field over ascending r. */
#include "couplings/coupling.h"
#include "math/vec.h"

enum { GROUP = 4 }; /* overlaps summed at once, to hide the latency of each */

typedef struct low_rank {
    size_t rank;
    const double *left, *right;
    double *diagonal; /* [node of the block], negated */
    double *overlaps; /* [r][lane] */
} low_rank;

static bool accepts(const sn_plan *plan, const sn_term *term)
{
    return !plan->n_row_start && term->n_data && term->n_data % (2 * (size_t)plan->nodes) == 0;
}

static void declare(const sn_bound_term *bound, sn_store *store)
{
    low_rank *self = bound->self;
    self->rank = bound->term->n_data / 2 / bound->grid->nodes;
    self->left = bound->term->data;
    self->right = self->left + bound->term->n_data / 2;
    sn_store_scratch(store, self->diagonal, bound->grid->count);
    sn_store_scratch(store, self->overlaps, sn_round_up(self->rank, GROUP) * bound->grid->lanes);
}

static void build(const sn_bound_term *bound)
{
    const low_rank *self = bound->self;
    const sn_grid *grid = bound->grid;
    for (size_t r = 0; r < self->rank; r++) {
        for (size_t row = 0, at = r * grid->nodes + grid->first; row < grid->count; row++, at++) {
            self->diagonal[row] -= self->left[at] * self->right[at];
        }
    }
}

/* A group that runs past the rank repeats the last row. */
SN_INLINE const double *right_row(const sn_bound_term *bound, size_t r)
{
    const low_rank *self = bound->self;
    return self->right + SN_MIN(r, self->rank - 1) * bound->grid->nodes;
}

static void sum_one_lane(const sn_bound_term *bound, const sn_sum *sum)
{
    const low_rank *self = bound->self;
    const sn_grid *grid = bound->grid;
    for (size_t r = 0; r < self->rank; r += GROUP) {
        double total[GROUP] = {0};
        for (size_t sender = 0; sender < grid->nodes; sender++) {
            for (size_t g = 0; g < GROUP; g++) {
                total[g] = __builtin_fma(right_row(bound, r + g)[sender], sum->view[sender], total[g]);
            }
        }
        memcpy(self->overlaps + r, total, sizeof total);
    }
    const size_t end = SN_MIN(sum->end, grid->count);
    for (size_t row = sum->begin; row < end; row++) {
        sum->field[row] = __builtin_fma(self->diagonal[row], sum->view[grid->first + row], sum->base[row]);
    }
    for (size_t r = 0; r < self->rank; r++) {
        const double *left = self->left + r * grid->nodes + grid->first;
        const double overlap = self->overlaps[r];
        for (size_t row = sum->begin; row < end; row++) {
            sum->field[row] = __builtin_fma(left[row], overlap, sum->field[row]);
        }
    }
}

SN_INLINE void find_overlaps(const sn_bound_term *bound, const double *view, size_t r, size_t lane, size_t vectors)
{
    const size_t lanes = bound->grid->lanes;
    sn_vec total[GROUP][2] = {0};
    for (size_t sender = 0; sender < bound->grid->nodes; sender++) {
        for (size_t g = 0; g < GROUP; g++) {
            const sn_vec weight = sn_splat(right_row(bound, r + g)[sender]);
            for (size_t v = 0; v < vectors; v++) {
                total[g][v] = sn_fma(weight, sn_load(view + sender * lanes + lane + v * SN_WIDTH), total[g][v]);
            }
        }
    }
    for (size_t g = 0; g < GROUP; g++) {
        memcpy(((const low_rank *)bound->self)->overlaps + (r + g) * lanes + lane, total[g], vectors * sizeof(sn_vec));
    }
}

/* For one or two vectors of lanes. */
SN_INLINE void sum_lanes(const sn_bound_term *bound, sn_sum sum, size_t lane, size_t vectors)
{
    const low_rank self = *(const low_rank *)bound->self;
    const sn_grid grid = *bound->grid;
    for (size_t r = 0; r < self.rank; r += GROUP) {
        find_overlaps(bound, sum.view, r, lane, vectors);
    }
    for (size_t row = sum.begin / grid.lanes, end = sum.end / grid.lanes; row < end; row++) {
        const size_t node = grid.first + row;
        sn_vec total[2];
        for (size_t v = 0, at = lane; v < vectors; v++, at += SN_WIDTH) {
            total[v] = sn_fma(sn_splat(self.diagonal[row]), sn_load(sum.view + node * grid.lanes + at),
                              sn_load(sum.base + row * grid.lanes + at));
        }
        for (size_t r = 0; r < self.rank; r++) {
            const sn_vec weight = sn_splat(self.left[r * grid.nodes + node]);
            for (size_t v = 0; v < vectors; v++) {
                total[v] = sn_fma(weight, sn_load(self.overlaps + r * grid.lanes + lane + v * SN_WIDTH), total[v]);
            }
        }
        for (size_t v = 0; v < vectors; v++) {
            sn_put(sum.field + row * grid.lanes + lane + v * SN_WIDTH, total[v]);
        }
    }
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *sum)
{
    const size_t lanes = bound->grid->lanes;
    size_t lane = 0;
    for (; lane + SN_INTS <= lanes; lane += SN_INTS) {
        sum_lanes(bound, *sum, lane, 2);
    }
    if (lanes == 1) {
        sum_one_lane(bound, sum);
    } else if (SN_WIDTH == SN_CHUNK && lane < lanes) {
        sum_lanes(bound, *sum, lane, 1);
    }
}

const sn_coupling SN_SIMD(sn_coupling_low_rank) = {
    .name = "low-rank",
    .size = sizeof(low_rank),
    .accepts = accepts,
    .declare = declare,
    .build = build,
    .sum_shared = sum_shared,
};
