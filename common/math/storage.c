#include "math/storage.h"

#include "math/random.h"

void sn_draw_pattern_bits(uint64_t seed, uint32_t trial, uint32_t index, size_t nodes, uint32_t *bits)
{
    sn_draws draws = {0};
    for (size_t word = 0; word < sn_pattern_words(nodes); word++) {
        if (word % 4 == 0) {
            draws = sn_draw((sn_address){seed, SN_STREAM_INPUT, trial, .node = index, .group = (uint32_t)word / 4});
        }
        const size_t used = SN_MIN(nodes - SN_MIN(nodes, 32 * word), 32);
        bits[word] = draws.word[word % 4] & (uint32_t)((UINT64_C(1) << used) - 1);
    }
}

void sn_draw_pattern(uint64_t seed, uint32_t trial, uint32_t index, size_t nodes, double *signs)
{
    uint32_t bits[SN_MAX_PATTERN_NODES / 32];
    sn_draw_pattern_bits(seed, trial, index, nodes, bits);
    for (size_t node = 0; node < nodes; node++) {
        signs[node] = 1 - 2 * (int)(bits[node / 32] >> node % 32 & 1);
    }
}
