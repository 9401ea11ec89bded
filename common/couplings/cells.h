/* The weighted sum over a grid's cells, for any coupling that has a weight for each link or cell. */
#pragma once

#include "couplings/coupling.h"
#include "math/vec.h"

enum { SN_CHUNK_VECTORS = SN_CHUNK / SN_WIDTH };

/* `ways` chunks with the same number of columns, side by side. */
SN_INLINE void sn_sum_chunks(const sn_grid *grid, const double *weights, const sn_sum *sum, size_t unit, size_t ways,
                             bool by_cell, bool held)
{
    sn_chunk chunks[4];
    sn_vec total[4 * SN_CHUNK_VECTORS];
    for (size_t way = 0; way < ways; way++) {
        chunks[way] = sn_grid_chunk(grid, unit + way * SN_CHUNK);
    }
    for (size_t v = 0; v < ways * SN_CHUNK_VECTORS; v++) {
        total[v] = sn_load(sum->base + unit + v * SN_WIDTH);
    }
    for (uint32_t column = 0; column < chunks[0].columns; column++) {
#pragma GCC unroll 16
        for (size_t v = 0; v < ways * SN_CHUNK_VECTORS; v++) {
            const sn_chunk *chunk = &chunks[v / SN_CHUNK_VECTORS];
            const size_t within = v % SN_CHUNK_VECTORS * SN_WIDTH;
            const size_t cell = chunk->cell + column * grid->step + within;
            sn_vec value;
            if (held) {
                value = sn_load(sum->view + cell);
            } else if (grid->lanes > 1) {
                const size_t sender = sn_grid_sender(grid, chunk->link, column);
                value = sn_load(sum->view + sender * grid->lanes + chunk->lane + within);
            } else {
                value = grid->row_start ? sn_gather(sum->view, grid->cell_sender + cell) : sn_splat(sum->view[column]);
            }
            total[v] =
                sn_fma(by_cell ? sn_load(weights + cell) : sn_splat(weights[chunk->link + column]), value, total[v]);
        }
    }
    for (size_t v = 0; v < ways * SN_CHUNK_VECTORS; v++) {
        sn_put(sum->field + unit + v * SN_WIDTH, total[v]);
    }
}

/* Pass constants for the flags, and the branches vanish.
 * by_cell: `weights` is [cell], not [link]; always so with one lane. held: the view is [cell], not [node][lane]. */
SN_INLINE void sn_sum_cells(const sn_grid *grid, const double *weights, const sn_sum *sum, bool by_cell, bool held)
{
    enum { TILE = 4 * SN_CHUNK }; /* to hide each sum's latency */
    const size_t tiles = grid->row_start ? 0 : (sum->end - sum->begin) / TILE;
    for (size_t tile = 0; tile < tiles; tile++) { /* what was delivered last is still cached, so it goes first */
        sn_sum_chunks(grid, weights, sum, sum->begin + (held ? tiles - 1 - tile : tile) * TILE, 4, by_cell, held);
    }
    for (size_t unit = sum->begin + tiles * TILE; unit < sum->end; unit += SN_CHUNK) {
        sn_sum_chunks(grid, weights, sum, unit, 1, by_cell, held);
    }
}
