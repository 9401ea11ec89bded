/* The sum over many lanes when each row lists its senders. */
#pragma once

#include "couplings/coupling.h"
#include "math/vec.h"

/* Row r has the links from start[r] - start[0] up to the next row's. */
typedef struct sn_listed {
    const uint32_t *start, *senders;
    const double *weights;
} sn_listed;

SN_INLINE void sn_listed_tile(sn_listed links, size_t row, const sn_sum *sum, size_t lanes, size_t lane, size_t vectors)
{
    sn_vec total[8];
    for (size_t v = 0; v < vectors; v++) {
        total[v] = sn_load(sum->base + row * lanes + lane + v * SN_WIDTH);
    }
    const double *view = sum->view + lane;
    for (size_t link = links.start[row] - links.start[0], end = links.start[row + 1] - links.start[0]; link < end;
         link++) {
        const sn_vec weight = sn_splat(links.weights[link]);
        const double *values = sn_pinned(view + links.senders[link] * lanes);
#pragma GCC unroll 8
        for (size_t v = 0; v < vectors; v++) {
            total[v] = sn_fma(weight, sn_load(values + v * SN_WIDTH), total[v]);
        }
    }
    for (size_t v = 0; v < vectors; v++) {
        sn_put(sum->field + row * lanes + lane + v * SN_WIDTH, total[v]);
    }
}

static inline void sn_sum_listed(sn_listed links, sn_sum sum, uint32_t lanes)
{
    for (size_t row = (uint32_t)sum.begin / lanes, end = (uint32_t)sum.end / lanes; row < end; row++) {
        size_t lane = 0;
        for (; lane + 8 * SN_WIDTH <= lanes; lane += 8 * SN_WIDTH) {
            sn_listed_tile(links, row, &sum, lanes, lane, 8);
        }
        for (; lane + 4 * SN_WIDTH <= lanes; lane += 4 * SN_WIDTH) {
            sn_listed_tile(links, row, &sum, lanes, lane, 4);
        }
        for (; lane + 2 * SN_WIDTH <= lanes; lane += 2 * SN_WIDTH) {
            sn_listed_tile(links, row, &sum, lanes, lane, 2);
        }
        if (SN_WIDTH == SN_CHUNK && lane < lanes) {
            sn_listed_tile(links, row, &sum, lanes, lane, 1);
        }
    }
}
