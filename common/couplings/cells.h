/* The weighted sum over a grid's cells, for any coupling that has a weight for each link or cell. */
#pragma once

#include "couplings/coupling.h"
#include "math/vec.h"

enum { SN_CHUNK_VECTORS = SN_CHUNK / SN_WIDTH };

/* Pass constants for the flags, and the branches vanish.
 * by_cell: `weights` is [cell], not [link]; always so with one lane. held: the view is [cell], not [node][lane]. */
SN_INLINE void sn_sum_cells(const sn_grid *grid, const double *weights, const sn_sum *sum, bool by_cell, bool held)
{
    for (size_t unit = sum->begin; unit < sum->end; unit += SN_CHUNK) {
        const sn_chunk chunk = sn_grid_chunk(grid, unit);
        sn_vec total[SN_CHUNK_VECTORS];
        for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
            total[v] = sn_load(sum->base + unit + v * SN_WIDTH);
        }
        for (uint32_t column = 0; column < chunk.columns; column++) {
            for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
                const size_t cell = chunk.cell + column * grid->step + v * SN_WIDTH;
                sn_vec value;
                if (held) {
                    value = sn_load(sum->view + cell);
                } else if (grid->lanes > 1) {
                    const size_t sender = sn_grid_sender(grid, chunk.link, column);
                    value = sn_load(sum->view + sender * grid->lanes + chunk.lane + v * SN_WIDTH);
                } else {
                    value =
                        grid->row_start ? sn_gather(sum->view, grid->cell_sender + cell) : sn_splat(sum->view[column]);
                }
                total[v] =
                    sn_fma(by_cell ? sn_load(weights + cell) : sn_splat(weights[chunk.link + column]), value, total[v]);
            }
        }
        for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
            sn_put(sum->field + unit + v * SN_WIDTH, total[v]);
        }
    }
}
