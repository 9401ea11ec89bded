#include "engine/script.h"

#include "engine/odds.h"

#include <string.h>

static uint32_t phase_of(const sn_script *script, int32_t slot)
{
    const uint32_t since = (uint32_t)SN_MAX(slot, 0);
    return script->period ? since % script->period : since;
}

static void set_links(const sn_grid *grid, uint32_t row, int32_t from, int32_t delay, int32_t *delays)
{
    uint32_t begin = 0;
    uint32_t end = sn_grid_degree(grid, row);
    if (from != SN_ALL_NODES && grid->row_start) {
        const uint32_t *senders = end ? grid->senders + sn_grid_first_link(grid, row) : NULL;
        begin = sn_count_below(senders, end, (uint32_t)from);
        end = begin + (begin < end && senders[begin] == (uint32_t)from);
    } else if (from != SN_ALL_NODES) {
        begin = (uint32_t)from;
        end = begin + 1;
    }
    int32_t *cells = delays + sn_grid_chunk(grid, (size_t)row * grid->lanes).cell;
    for (size_t column = begin; column < end; column++) {
        for (size_t lane = 0; lane < grid->lanes; lane++) {
            cells[column * grid->step + lane] = delay;
        }
    }
}

static void apply_row(const sn_script *script, size_t index, const sn_grid *grid, int32_t *delays)
{
    /* Where each node has one link, that link is its sender's. */
    const int32_t owner = grid->diagonal ? script->from[index] : script->to[index];
    const int32_t from = grid->diagonal ? SN_ALL_NODES : script->from[index];
    if (owner == SN_ALL_NODES) {
        for (uint32_t row = 0; row < grid->count; row++) {
            set_links(grid, row, from, script->delays[index], delays);
        }
    } else if ((uint32_t)owner - grid->first < grid->count) {
        set_links(grid, (uint32_t)owner - grid->first, from, script->delays[index], delays);
    }
}

void sn_script_delays(const sn_script *script, const sn_grid *grid, int32_t slot, bool first, int32_t *delays)
{
    if (!first && (slot <= 0 || script->period == 1)) {
        return;
    }
    const uint32_t phase = phase_of(script, slot);
    const bool starts = first || phase == 0;
    if (starts) {
        for (size_t cell = 0; cell < grid->cells; cell++) {
            delays[cell] = SN_UNSCRIPTED;
        }
        for (uint32_t row = 0; script->n_usual && row < grid->count; row++) {
            set_links(grid, row, SN_ALL_NODES, (int32_t)script->usual[grid->first + row], delays);
        }
    }
    for (size_t i = starts ? 0 : sn_count_below(script->slots, script->n_slots, phase);
         i < script->n_slots && script->slots[i] <= phase; i++) {
        apply_row(script, i, grid, delays);
    }
}

void sn_script_firing(const sn_script *script, const sn_grid *grid, int32_t slot, int32_t *fired)
{
    const uint32_t phase = phase_of(script, slot);
    memset(fired, 0, grid->units * sizeof *fired);
    for (size_t i = sn_count_below(script->slots, script->n_slots, phase);
         i < script->n_slots && script->slots[i] == phase; i++) {
        const size_t row = (uint32_t)script->from[i] - grid->first;
        if (script->from[i] == SN_ALL_NODES) {
            memset(fired, 0xFF, grid->units * sizeof *fired);
        } else if (row < grid->count) {
            memset(fired + row * grid->lanes, 0xFF, grid->lanes * sizeof *fired);
        }
    }
}

static bool names_nodes(const int32_t *names, size_t count, uint32_t nodes)
{
    for (size_t i = 0; i < count; i++) {
        if (names[i] != SN_ALL_NODES && (uint32_t)names[i] >= nodes) {
            return false;
        }
    }
    return true;
}

static bool is_in_range(const sn_script *script, uint32_t delay)
{
    return delay >= script->least && delay <= script->most;
}

bool sn_script_holds(const sn_script *script, uint32_t nodes, bool has_delays)
{
    if (!script) {
        return true;
    }
    bool holds = true;
    for (size_t i = 0; i < script->n_delays; i++) {
        holds &= script->delays[i] == SN_LOST || is_in_range(script, (uint32_t)script->delays[i]);
    }
    for (size_t i = 0; i < script->n_usual; i++) {
        holds &= is_in_range(script, script->usual[i]);
    }
    const size_t rows = script->n_slots;
    return holds && script->n_from == rows && (!has_delays || (script->n_to == rows && script->n_delays == rows)) &&
           (!script->n_usual || script->n_usual == nodes) && script->least <= script->most &&
           script->most <= SN_MAX_DELAY && script->period <= SN_MAX_SLOTS && names_nodes(script->from, rows, nodes) &&
           names_nodes(script->to, script->n_to, nodes);
}
