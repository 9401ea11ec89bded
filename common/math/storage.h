/* Patterns of +1 and -1, and the weights that store them. Patterns and factors are [pattern][node]. Sums have a fixed
 * order, so the weights have the same bits on every machine. */
#pragma once

#include "base/basics.h"
#include "base/isa.h"

typedef enum sn_storage { SN_HEBB, SN_PROJECTION, SN_STORKEY, SN_STORAGES } sn_storage;

enum { SN_MAX_PROTOTYPES = 1024, SN_MAX_PATTERN_NODES = 65536 };

/* The length of a pattern that is kept as bits. */
static inline size_t sn_pattern_words(size_t nodes)
{
    return sn_round_up(nodes, 128) / 32;
}

/* Eight of a trial's random patterns from `first` on, as [word][pattern]. Bit i % 32 of word i / 32 is set if sign i is
 * -1; those past the end are clear. */
enum { SN_DRAWN_AT_ONCE = 8 };
SN_SIMD_DECLARE(void, sn_draw_pattern_bits,
                (uint64_t seed, uint32_t trial, uint32_t first, size_t nodes, uint32_t *bits));
/* One of them as numbers. */
void sn_draw_pattern(uint64_t seed, uint32_t trial, uint32_t index, size_t nodes, double *signs);

/* Factors whose product is N times the projector onto the patterns' span. `right` holds the patterns at first. Returns
 * the rank. A node whose diagonal entry of the projector is 1 has no other weight, and gets factors of exactly 0. */
SN_SIMD_DECLARE(size_t, sn_projection_factors, (size_t count, size_t nodes, double *left, double *right));
/* Rows first .. first + rows - 1 of w[i][j] = sum over r of left[r][i] right[r][j], with a diagonal of 0. */
SN_SIMD_DECLARE(void, sn_multiply_factors,
                (size_t rank, size_t nodes, const double *left, const double *right, size_t first, size_t rows,
                 double *weights));
/* N times Storkey's weights, for the patterns in their order. `field` is room for [node]. */
SN_SIMD_DECLARE(void, sn_storkey_weights,
                (size_t count, size_t nodes, const double *patterns, double *field, double *weights));
