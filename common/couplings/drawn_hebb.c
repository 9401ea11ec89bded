/* Hebb's weights for random patterns that each trial draws, kept as the patterns' bits. Each pattern's overlap with the
 * view is summed over ascending senders, and each field over ascending bytes of patterns. Trials share no weight, so
 * vectors run across patterns, and a trial whose view has not changed keeps its sums. */
#include "couplings/drawn.h"
#include "math/vec.h"

enum { BYTE = SN_DRAWN_AT_ONCE, BYTE_VALUES = 256, BYTE_VECTORS = BYTE / SN_WIDTH };
enum { TILE = 32, TILE_BYTES = TILE / BYTE }; /* patterns that are taken at once */

typedef struct drawn_hebb {
    size_t count; /* of patterns */
    size_t row;   /* the nodes, padded to whole words */
    size_t lane_bytes;
    uint8_t *bits;   /* [lane][pattern / 8][row], padded to whole tiles */
    double *view;    /* [node of the network][lane]: the last one, */
    double *sums;    /* [unit]: and the weights times it, with their diagonal */
    uint32_t *drawn; /* [word][8] */
    double *signs;   /* [byte][bit] */
} drawn_hebb;

static bool accepts(const sn_plan *plan, const sn_term *term)
{
    return sn_drawn_accepts(plan, term) && term->data[SN_DRAWN_STORAGE] == SN_HEBB;
}

static void declare(const sn_bound_term *bound, sn_store *store)
{
    drawn_hebb *self = bound->self;
    self->count = (size_t)bound->term->data[SN_DRAWN_PATTERNS];
    const sn_grid *grid = bound->grid;
    self->row = 32 * sn_pattern_words(grid->nodes);
    self->lane_bytes = sn_round_up(self->count, TILE) / BYTE * self->row;
    sn_store_add(store, &self->bits, grid->lanes, self->lane_bytes, false);
    sn_store_state(store, self->view, sn_units(grid->nodes, grid->lanes));
    sn_store_state(store, self->sums, grid->units);
    sn_store_scratch(store, self->drawn, BYTE * self->row / 32);
    sn_store_scratch(store, self->signs, (size_t)BYTE_VALUES * BYTE);
}

static void build(const sn_bound_term *bound)
{
    for (int i = 0; i < BYTE_VALUES * BYTE; i++) {
        ((const drawn_hebb *)bound->self)->signs[i] = 1 - 2 * (i / BYTE >> i % BYTE & 1);
    }
}

/* Bit i becomes the lowest bit of byte i. */
SN_INLINE uint64_t spread_bits(uint8_t byte)
{
    const uint64_t ones = UINT64_MAX / 255;
    return ((byte * ones & UINT64_C(0x8040201008040201)) + 127 * ones) >> 7 & ones;
}

static void start(const sn_bound_term *bound)
{
    const drawn_hebb self = *(const drawn_hebb *)bound->self;
    const sn_grid *grid = bound->grid;
    for (size_t lane = 0; lane < grid->lanes; lane++) {
        for (uint32_t first = 0; first < self.count; first += BYTE) {
            SN_SIMD(sn_draw_pattern_bits)
            (bound->plan->seed, (uint32_t)grid->trial[lane], first, grid->nodes, self.drawn);
            uint8_t *bits = self.bits + lane * self.lane_bytes + first / BYTE * self.row;
            for (size_t node = 0; node < grid->nodes; node += BYTE) { /* turns eight by eight bits over */
                uint64_t square = 0;
                for (size_t i = 0; i < BYTE; i++) {
                    square |= spread_bits((uint8_t)(self.drawn[node / 32 * BYTE + i] >> node % 32)) << i;
                }
                memcpy(bits + node, &square, sizeof square);
            }
        }
    }
}

/* Of one tile of patterns with one lane's view. */
static void find_overlaps(const sn_bound_term *bound, const uint8_t *bits, const double *view, double *overlaps)
{
    const drawn_hebb self = *(const drawn_hebb *)bound->self;
    const size_t lanes = bound->grid->lanes;
    sn_vec total[TILE / SN_WIDTH] = {0};
    for (const uint8_t *end = bits + bound->grid->nodes; bits < end; bits++, view += lanes) {
#pragma GCC unroll 4
        for (size_t byte = 0; byte < TILE_BYTES; byte++) {
            const double *signs = sn_pinned(self.signs + (size_t)bits[byte * self.row] * BYTE);
#pragma GCC unroll 4
            for (size_t v = 0; v < BYTE_VECTORS; v++) {
                sn_vec *to = &total[byte * BYTE_VECTORS + v];
                *to = sn_fma(sn_load(signs + v * SN_WIDTH), sn_splat(*view), *to);
            }
        }
    }
#pragma GCC unroll 16
    for (size_t v = 0; v < TILE / SN_WIDTH; v++) {
        sn_put(overlaps + v * SN_WIDTH, total[v]);
    }
}

/* Each of `count` low values plus each of as many high ones. */
SN_INLINE void add_all_pairs(const double *low, const double *high, size_t count, double *sums)
{
    for (size_t h = 0; h < count; h++) {
#pragma GCC unroll 8
        for (size_t l = 0; l < count; l += SN_WIDTH) {
            sn_put(sums + h * count + l, sn_load(low + l) + high[h]);
        }
    }
}

/* The sum of eight overlaps under each byte of signs. */
static void tabulate(const double *overlaps, double *table)
{
    double of_two[4][4];
    double of_four[2][16];
    for (size_t i = 0; i < 4; i++) {
        const double a = overlaps[2 * i];
        const double b = overlaps[2 * i + 1];
        memcpy(of_two[i], (const double[]){a + b, b - a, a - b, -a - b}, sizeof of_two[i]);
    }
    add_all_pairs(of_two[0], of_two[1], 4, of_four[0]);
    add_all_pairs(of_two[2], of_two[3], 4, of_four[1]);
    add_all_pairs(of_four[0], of_four[1], 16, table);
}

static void sum_lane(const sn_bound_term *bound, const double *view, size_t lane)
{
    const drawn_hebb self = *(const drawn_hebb *)bound->self;
    const size_t lanes = bound->grid->lanes;
    for (size_t first = 0; first < self.count; first += TILE) {
        const uint8_t *bits = self.bits + lane * self.lane_bytes + first / BYTE * self.row;
        double overlaps[TILE];
        double tables[TILE_BYTES][BYTE_VALUES];
        find_overlaps(bound, bits, view + lane, overlaps);
        for (size_t unused = self.count - first; unused < TILE; unused++) {
            overlaps[unused] = 0;
        }
        for (size_t byte = 0; byte < TILE_BYTES; byte++) {
            tabulate(overlaps + byte * BYTE, tables[byte]);
        }
        double *sum = self.sums + lane;
        bits += bound->grid->first;
        for (const uint8_t *end = bits + bound->grid->count; bits < end; bits++, sum += lanes) {
            const double part = (tables[0][bits[0]] + tables[1][bits[self.row]]) +
                                (tables[2][bits[2 * self.row]] + tables[3][bits[3 * self.row]]);
            *sum = first ? *sum + part : part;
        }
    }
}

/* Keeps a chunk of lanes of the view, and marks those that differ from the last. One lane fills the chunk. */
static bool keep_view(const sn_bound_term *bound, const double *view, size_t lane, uint64_t changed[SN_CHUNK])
{
    double *kept = ((const drawn_hebb *)bound->self)->view;
    const size_t end = (size_t)bound->grid->nodes * bound->grid->lanes;
    const size_t step = bound->grid->step;
    sn_bits differing[SN_CHUNK / SN_WIDTH] = {0};
    for (size_t at = lane; at < end; at += step) {
#pragma GCC unroll 4
        for (size_t v = 0; v < SN_COUNT(differing); v++) {
            differing[v] |= (sn_bits)sn_load(kept + at + v * SN_WIDTH) ^ (sn_bits)sn_load(view + at + v * SN_WIDTH);
        }
    }
    bool any = false;
    for (size_t v = 0; v < SN_COUNT(differing); v++) {
        memcpy(changed + v * SN_WIDTH, &differing[v], sizeof *differing);
        any |= sn_any(differing[v] != 0);
    }
    if (any) {
        for (size_t at = lane; at < end; at += step) {
            memcpy(kept + at, view + at, SN_CHUNK * sizeof *kept);
        }
    }
    return any;
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *sum)
{
    const drawn_hebb self = *(const drawn_hebb *)bound->self;
    const size_t lanes = bound->grid->lanes;
    for (size_t lane = 0; lane < lanes; lane += SN_CHUNK) {
        uint64_t changed[SN_CHUNK];
        const bool any = keep_view(bound, sum->view, lane, changed);
        for (size_t i = 0; i < SN_MIN(lanes, SN_CHUNK); i++) {
            if (lanes > 1 ? changed[i] != 0 : any) {
                sum_lane(bound, sum->view, lane + i);
            }
        }
    }
    const sn_sum at = *sum;
    const double *own = at.view + bound->grid->first * lanes;
    const size_t end = SN_MIN(at.end, bound->grid->count * lanes);
    const double diagonal = -(double)self.count;
    size_t u = at.begin;
    for (; u + SN_WIDTH <= end; u += SN_WIDTH) {
        sn_put(at.field + u,
               sn_load(at.base + u) + sn_fma(sn_splat(diagonal), sn_load(own + u), sn_load(self.sums + u)));
    }
    for (; u < end; u++) {
        at.field[u] = at.base[u] + __builtin_fma(diagonal, own[u], self.sums[u]);
    }
}

const sn_coupling SN_SIMD(sn_coupling_drawn_hebb) = {
    .name = "drawn-hebb",
    .size = sizeof(drawn_hebb),
    .accepts = accepts,
    .declare = declare,
    .build = build,
    .start = start,
    .sum_shared = sum_shared,
};
