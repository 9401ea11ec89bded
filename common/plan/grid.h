/* Where a block's numbers lie in memory.
 *
 * A unit is one node in one trial, at index row * lanes + lane. A cell is one link in one trial. Kernels take units in
 * chunks of eight: eight trials of one node or, when there is one lane, eight nodes. A chunk's links are its columns,
 * and each column has eight adjacent cells. So the vector axis is never the index that is summed. */
#pragma once

#include "plan/plan.h"
#include "plan/store.h"

enum { SN_CHUNK = 8 };

typedef struct sn_grid {
    uint32_t nodes, first, count;
    uint32_t lanes; /* 1, or a multiple of SN_CHUNK */
    size_t units;   /* count * lanes, padded to whole chunks */
    size_t cells;
    size_t step;                         /* from a cell to the same unit's next */
    bool diagonal;                       /* each unit has one link, whose source is the same unit of another array */
    const uint32_t *row_start, *senders; /* the plan's; NULL if all hear all */
    size_t *chunk_start;                 /* sparse with one lane: each chunk's first cell, */
    int32_t *cell_sender;                /* and each cell's sender */
    int32_t *trial, *node;               /* of each unit; padding repeats the last node */
} sn_grid;

typedef struct sn_chunk {
    size_t cell; /* of the given unit, in column 0 */
    size_t link; /* with many lanes, that of column 0 */
    uint32_t columns;
    uint32_t lane; /* with one lane, the unit's place in its chunk */
} sn_chunk;

/* The length of an array over some nodes and their lanes. */
static inline size_t sn_units(uint32_t nodes, uint32_t lanes)
{
    return sn_round_up((size_t)nodes * lanes, SN_CHUNK);
}

/* Lays out the plan's block and its links. */
void sn_grid_declare(sn_grid *grid, const sn_plan *plan, sn_store *store);
/* Lays out nodes first .. first + count - 1, with one link each. */
void sn_grid_declare_diagonal(sn_grid *grid, uint32_t first, uint32_t count, sn_store *store);
/* Fills the tables, once the store has memory. */
void sn_grid_build(sn_grid *grid);
void sn_grid_start(sn_grid *grid, const uint32_t *trials);
/* Copies a value for each link into one for each cell, with 0 where no link is. */
void sn_grid_spread(const sn_grid *grid, const double *by_link, double *by_cell);

static inline size_t sn_grid_first_link(const sn_grid *grid, uint32_t row)
{
    if (grid->row_start) {
        return grid->row_start[row] - grid->row_start[0];
    }
    return grid->diagonal ? row : (size_t)row * grid->nodes;
}

static inline uint32_t sn_grid_degree(const sn_grid *grid, uint32_t row)
{
    return (uint32_t)(sn_grid_first_link(grid, row + 1) - sn_grid_first_link(grid, row));
}

static inline uint32_t sn_grid_sender(const sn_grid *grid, size_t first_link, uint32_t column)
{
    return grid->row_start ? grid->senders[first_link + column] : column;
}

static inline sn_chunk sn_grid_chunk(const sn_grid *grid, size_t unit)
{
    if (grid->lanes > 1) {
        const uint32_t row = (uint32_t)grid->node[unit] - grid->first;
        const uint32_t lane = (uint32_t)(unit - (size_t)row * grid->lanes);
        const size_t link = sn_grid_first_link(grid, row);
        return (sn_chunk){
            .cell = link * grid->lanes + lane, .link = link, .columns = sn_grid_degree(grid, row), .lane = lane};
    }
    const size_t chunk = unit / SN_CHUNK;
    const uint32_t lane = unit % SN_CHUNK;
    if (grid->row_start) {
        const size_t start = grid->chunk_start[chunk];
        return (sn_chunk){.cell = start + lane,
                          .link = 0,
                          .columns = (uint32_t)((grid->chunk_start[chunk + 1] - start) / SN_CHUNK),
                          .lane = lane};
    }
    const uint32_t columns = grid->diagonal ? 1 : grid->nodes;
    return (sn_chunk){.cell = chunk * SN_CHUNK * columns + lane, .link = 0, .columns = columns, .lane = lane};
}
