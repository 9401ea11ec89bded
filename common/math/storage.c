#include "math/storage.h"

#include "math/random.h"

void sn_draw_pattern(uint64_t seed, uint32_t trial, uint32_t index, size_t nodes, double *signs)
{
    sn_draws draws = {0};
    for (size_t node = 0; node < nodes; node++) {
        if (node % 128 == 0) {
            draws = sn_draw((sn_address){seed, SN_STREAM_INPUT, trial, .node = index, .group = (uint32_t)node / 128});
        }
        signs[node] = 1 - 2 * (int)(draws.word[node / 32 % 4] >> node % 32 & 1);
    }
}
