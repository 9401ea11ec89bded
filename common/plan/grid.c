#include "plan/grid.h"

#include <string.h>

static uint32_t widest_row(const sn_grid *grid, size_t chunk)
{
    uint32_t widest = 0;
    for (size_t row = chunk * SN_CHUNK; row < SN_MIN((chunk + 1) * SN_CHUNK, grid->count); row++) {
        widest = SN_MAX(widest, sn_grid_degree(grid, (uint32_t)row));
    }
    return widest;
}

static bool has_tables(const sn_grid *grid)
{
    return grid->lanes == 1 && grid->row_start;
}

static void lay_out(sn_grid *grid, sn_store *store)
{
    grid->lanes = store->lanes;
    grid->units = sn_units(grid->count, grid->lanes);
    grid->step = SN_MAX(grid->lanes, SN_CHUNK);
    if (has_tables(grid)) {
        for (size_t chunk = 0; chunk < grid->units / SN_CHUNK; chunk++) {
            grid->cells += (size_t)widest_row(grid, chunk) * SN_CHUNK;
        }
        sn_store_scratch(store, grid->chunk_start, grid->units / SN_CHUNK + 1);
        sn_store_scratch(store, grid->cell_sender, grid->cells);
    } else {
        grid->cells = sn_grid_first_link(grid, (uint32_t)(grid->units / grid->lanes)) * grid->lanes;
    }
    sn_store_state(store, grid->trial, grid->units);
    sn_store_scratch(store, grid->node, grid->units);
}

void sn_grid_declare(sn_grid *grid, const sn_plan *plan, sn_store *store)
{
    *grid = (sn_grid){.nodes = plan->nodes, .first = plan->first, .count = plan->count};
    if (plan->n_row_start) {
        grid->row_start = plan->row_start;
        grid->senders = plan->senders;
    }
    lay_out(grid, store);
}

void sn_grid_declare_diagonal(sn_grid *grid, uint32_t first, uint32_t count, sn_store *store)
{
    *grid = (sn_grid){.nodes = count, .first = first, .count = count, .diagonal = true};
    lay_out(grid, store);
}

void sn_grid_build(sn_grid *grid)
{
    for (size_t unit = 0, row = 0; unit < grid->units; row++) {
        for (uint32_t lane = 0; lane < grid->lanes; lane++) {
            grid->node[unit++] = (int32_t)(grid->first + SN_MIN(row, grid->count - 1));
        }
    }
    if (!has_tables(grid)) {
        return;
    }
    for (size_t chunk = 0; chunk < grid->units / SN_CHUNK; chunk++) {
        grid->chunk_start[chunk + 1] = grid->chunk_start[chunk] + (size_t)widest_row(grid, chunk) * SN_CHUNK;
    }
    for (uint32_t row = 0; row < grid->count; row++) {
        const size_t cell = sn_grid_chunk(grid, row).cell;
        const size_t link = sn_grid_first_link(grid, row);
        for (uint32_t column = 0; column < sn_grid_degree(grid, row); column++) {
            grid->cell_sender[cell + column * grid->step] = (int32_t)grid->senders[link + column];
        }
    }
}

void sn_grid_start(sn_grid *grid, const uint32_t *trials)
{
    for (size_t unit = 0; grid->lanes == 1 && unit < grid->units; unit++) {
        grid->trial[unit] = (int32_t)*trials;
    }
    for (size_t unit = 0; grid->lanes > 1 && unit < grid->units; unit += grid->lanes) {
        memcpy(grid->trial + unit, trials, grid->lanes * sizeof *trials);
    }
}

void sn_grid_spread(const sn_grid *grid, const double *by_link, double *by_cell)
{
    for (uint32_t row = 0; row < grid->count; row++) {
        const size_t cell = sn_grid_chunk(grid, (size_t)row * grid->lanes).cell;
        const size_t link = sn_grid_first_link(grid, row);
        const uint32_t degree = sn_grid_degree(grid, row);
        for (uint32_t column = 0; column < degree; column++) {
            for (uint32_t lane = 0; lane < grid->lanes; lane++) {
                by_cell[cell + column * grid->step + lane] = by_link[link + column];
            }
        }
    }
}
