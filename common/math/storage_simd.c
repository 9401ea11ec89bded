#include "math/dense.h"
#include "math/storage.h"

#include "math/vec_random.h"

#define NEGLIGIBLE 1e-12 /* of a squared length: far above rounding, and far below one differing sign */

void SN_SIMD(sn_draw_pattern_bits)(uint64_t seed, uint32_t trial, uint32_t first, size_t nodes, uint32_t *bits)
{
    const sn_vkey key = sn_vkey_of(seed);
    for (size_t p = 0; p < SN_DRAWN_AT_ONCE; p += SN_INTS) {
        for (size_t word = 0; word < sn_pattern_words(nodes); word += 4) {
            const sn_vdraws draws = sn_vdraw(&key, SN_STREAM_INPUT, sn_splat_ints((int32_t)trial),
                                             sn_iota() + (int32_t)(first + p), 0, (uint32_t)word / 4);
            for (size_t i = 0; i < 4; i++) {
                const size_t used = SN_MIN(nodes - SN_MIN(nodes, 32 * (word + i)), 32);
                const sn_words kept = draws.word[i] & (uint32_t)((UINT64_C(1) << used) - 1);
                memcpy(bits + (word + i) * SN_DRAWN_AT_ONCE + p, &kept, sizeof kept);
            }
        }
    }
}

static void add_multiple(double *restrict to, double factor, const double *restrict from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        to[i] += factor * from[i];
    }
}

/* Gram and Schmidt's method, without normalising, so that orthogonal patterns give Hebb's weights exactly. */
size_t SN_SIMD(sn_projection_factors)(size_t count, size_t nodes, double *left, double *right)
{
    const double n = (double)nodes;
    size_t rank = 0;
    for (size_t p = 0; p < count && rank < nodes; p++) {
        double *rest = memmove(right + rank * nodes, right + p * nodes, nodes * sizeof *right);
        for (int pass = 0; pass < 2; pass++) { /* the second takes out what rounding left */
            for (size_t r = 0; r < rank; r++) {
                add_multiple(rest, -sn_dot(left + r * nodes, rest, nodes) / n, right + r * nodes, nodes);
            }
        }
        const double square = sn_dot(rest, rest, nodes);
        if (square > NEGLIGIBLE * n) {
            for (size_t i = 0; i < nodes; i++) {
                left[rank * nodes + i] = rest[i] * (n / square);
            }
            rank++;
        }
    }
    for (size_t i = 0; i < nodes; i++) {
        double diagonal = 0;
        for (size_t r = 0; r < rank; r++) {
            diagonal += left[r * nodes + i] * right[r * nodes + i];
        }
        if (diagonal > (1 - NEGLIGIBLE) * n) { /* or rounding would give its field a sign */
            for (size_t r = 0; r < rank; r++) {
                left[r * nodes + i] = right[r * nodes + i] = 0;
            }
        }
    }
    return rank;
}

void SN_SIMD(sn_multiply_factors)(size_t rank, size_t nodes, const double *left, const double *right, size_t first,
                                  size_t rows, double *weights)
{
    for (size_t i = first; i < first + rows; i++) {
        double *row = memset(weights + (i - first) * nodes, 0, nodes * sizeof *weights);
        for (size_t r = 0; r < rank; r++) {
            add_multiple(row, left[r * nodes + i], right + r * nodes, nodes);
        }
        row[i] = 0;
    }
}

/* Each pattern s adds s_i s_j - (s_i h_ji + h_ij s_j)/N, where h_ij is the field of i without the part from j. */
void SN_SIMD(sn_storkey_weights)(size_t count, size_t nodes, const double *patterns, double *field, double *weights)
{
    const double share = 1 / (double)nodes;
    memset(weights, 0, nodes * nodes * sizeof *weights);
    for (size_t p = 0; p < count; p++) {
        const double *s = patterns + p * nodes;
        memset(field, 0, nodes * sizeof *field);
        for (size_t j = 0; j < nodes; j++) {
            add_multiple(field, s[j], weights + j * nodes, nodes); /* a row is also a column */
        }
        for (size_t i = 0; i < nodes; i++) {
            double *restrict row = weights + i * nodes;
            for (size_t j = 0; j < nodes; j++) {
                row[j] += s[i] * s[j] - (s[i] * field[j] + s[j] * field[i] - 2 * row[j]) * share;
            }
            row[i] = 0;
        }
    }
}
