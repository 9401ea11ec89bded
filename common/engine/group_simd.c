/* The fields that a group's members see, summed over ascending senders as each would sum its own. */
#include "engine/group_parts.h"
#include "math/vec.h"

/* Members `first` to `first + count - 1`, in whole chunks, hold all that still run. */
typedef struct span {
    uint32_t first, count, running;
} span;

/* The lead never reads its own arrays over units, so they stand in for those of padding and of members that ended. */
static sn_engine *member_or_lead(const sn_group *group, span members, uint32_t index)
{
    return members.running >> index & 1 ? group->members[index] : group->lead;
}

/* Turns the members' arrays over units into rows. Those of one lane follow each other, `lane_rows` after the last's. */
static void make_rows(const sn_group *group, span members, const double *const *arrays, double *rows, size_t lane_rows)
{
    const size_t lanes = group->lead->grid.lanes;
    const size_t nodes = group->lead->grid.nodes;
    const size_t row = group->row;
    const size_t next = lanes > 1 ? lane_rows * row : row; /* from an even unit's row to that of the unit after it */
    for (uint32_t member = members.first; member < members.first + members.count; member += SN_WIDTH) {
        const double *from[SN_WIDTH];
        memcpy(from, arrays + member, sizeof from);
        for (size_t lane = 0; lane < lanes; lane += 2) {
            double *to = rows + lane * lane_rows * row + member;
            for (size_t node = 0; node<nodes; node += lanes> 1 ? 1 : 2) {
                sn_vec columns[2];
                sn_load_columns(from, node * lanes + lane, columns);
                sn_put(to + node * row, columns[0]);
                if (lanes > 1 || node + 1 < nodes) {
                    sn_put(to + node * row + next, columns[1]);
                }
            }
        }
    }
}

static void take_outputs(const sn_group *group, span members, int32_t slot)
{
    const sn_grid *grid = &group->lead->grid;
    const double *arrays[SN_MAX_MEMBERS];
    if (slot == 0) {
        for (uint32_t i = 0; i < group->row; i++) {
            const sn_engine *member = member_or_lead(group, members, i);
            arrays[i] = member->input + sn_input_row(member->plan, SN_IN_BIAS) * grid->units;
        }
        make_rows(group, members, arrays, group->bias, grid->nodes);
    }
    for (uint32_t i = 0; i < group->row; i++) {
        arrays[i] = sn_history_at(&member_or_lead(group, members, i)->messages, slot);
    }
    double *newest = group->rows + (1 + (size_t)((uint32_t)slot & (group->depth - 1)) * grid->nodes) * group->row;
    make_rows(group, members, arrays, newest, (size_t)group->depth * grid->nodes);
}

/* Finds each link's row from its stamp. A row that the next slot will overwrite is copied to the link's spare. */
static __attribute__((noinline)) void find_views(const sn_group *shared, int32_t slot)
{
    const sn_group group = *shared; /* a copy, which no store can change */
    const int32_t *stamps = group.lead->views[0].stamp;
    const int32_t row = (int32_t)group.row;
    const int32_t mask = (int32_t)group.depth - 1;
    const int32_t slot_length = (int32_t)group.lead->grid.nodes * row;
    const int32_t oldest = slot - mask;
    sn_ints spare = (int32_t)sn_group_first_spare(shared) + sn_iota() * row;
    for (size_t cell = 0, cells = group.lead->grid.cells; cell < cells; cell += SN_INTS, spare += SN_INTS * row) {
        const sn_ints stamp = sn_load_ints(stamps + cell);
        const sn_ints recent = (stamp & mask) * slot_length + sn_load_ints(group.sent + cell);
        sn_put_ints(group.places + cell, (stamp != SN_NO_LINK) & sn_select_ints(stamp < oldest, spare, recent));
        for (uint32_t leaving = sn_mask_bits(stamp == oldest); leaving; leaving &= leaving - 1) {
            const size_t at = cell + (size_t)__builtin_ctz(leaving);
            memcpy(group.rows + sn_group_first_spare(shared) + at * group.row, group.rows + group.places[at],
                   group.row * sizeof *group.rows);
        }
    }
}

/* One unit's sum, for some members. */
typedef struct links {
    const int32_t *places;
    const double *weights, *rows, *bias;
    double *seen;
    size_t columns, step, weight_step;
} links;

SN_INLINE void sum_members(links at, size_t vectors)
{
    sn_vec total[SN_MAX_MEMBERS / SN_WIDTH];
#pragma GCC unroll 16
    for (size_t v = 0; v < vectors; v++) {
        total[v] = sn_load(at.bias + v * SN_WIDTH);
    }
    for (size_t column = 0; column < at.columns; column++, at.places += at.step, at.weights += at.weight_step) {
        const double *view = sn_pinned(at.rows + *at.places);
        const sn_vec weight = sn_splat(*at.weights);
#pragma GCC unroll 16
        for (size_t v = 0; v < vectors; v++) {
            total[v] = sn_fma(weight, sn_load(view + v * SN_WIDTH), total[v]);
        }
    }
#pragma GCC unroll 16
    for (size_t v = 0; v < vectors; v++) {
        sn_put(at.seen + v * SN_WIDTH, total[v]);
    }
}

/* A lane at a time, so that the history in use is one trial's. */
SN_INLINE void sum_units(const sn_group *group, span members, size_t chunks)
{
    const sn_engine *lead = group->lead;
    const sn_grid *grid = &lead->grid;
    const bool by_link = lead->couplings[0]->plain_weights;
    const double *weights =
        by_link ? lead->plan->terms[0]->weights : lead->couplings[0]->weights(&lead->terms[0], false, NULL);
    for (size_t lane = 0; lane < grid->lanes; lane++) {
        for (uint32_t node = 0; node < grid->nodes; node++) {
            const size_t unit = (size_t)node * grid->lanes + lane;
            const size_t cell = sn_grid_chunk(grid, unit).cell;
            const links at = {.places = group->places + cell,
                              .weights = weights + (by_link ? sn_grid_first_link(grid, node) : cell),
                              .rows = group->rows + members.first,
                              .bias = group->bias + (lane * grid->nodes + node) * group->row + members.first,
                              .seen = group->seen + (lane * grid->nodes + node) * group->row + members.first,
                              .columns = sn_grid_degree(grid, node),
                              .step = grid->step,
                              .weight_step = by_link ? 1 : grid->step};
            sum_members(at, chunks * SN_CHUNK / SN_WIDTH);
        }
    }
}

static __attribute__((noinline)) void sum_fields(const sn_group *group, span members)
{
    _Static_assert(SN_MAX_MEMBERS == 4 * SN_CHUNK, "there is a copy of the sum for each number of chunks");
#pragma GCC unroll 4
    for (size_t chunks = 1; chunks <= 4; chunks++) {
        if (members.count == chunks * SN_CHUNK) {
            sum_units(group, members, chunks);
        }
    }
}

static __attribute__((noinline)) void give_fields(const sn_group *group, span members)
{
    const size_t row = group->row;
    const size_t units = group->lead->grid.units;
    const uint32_t lanes = group->lead->grid.lanes;
    const size_t nodes = group->lead->grid.nodes;
    double *seen[SN_MAX_MEMBERS];
    for (uint32_t member = members.first; member < members.first + members.count; member++) {
        seen[member] = member_or_lead(group, members, member)->seen;
    }
    for (uint32_t unit = 0; unit < units; unit += SN_WIDTH) {
        const double *from[SN_WIDTH];
        for (size_t i = 0; i < SN_WIDTH; i++) {
            from[i] = group->seen + (lanes > 1 ? (unit % lanes + i) * nodes + unit / lanes : unit + i) * row;
        }
        for (uint32_t member = members.first; member < members.first + members.count; member += 2) {
            sn_vec columns[2];
            sn_load_columns(from, member, columns);
            sn_put(seen[member] + unit, columns[0]);
            sn_put(seen[member + 1] + unit, columns[1]);
        }
    }
}

void SN_SIMD(sn_group_sum)(const sn_group *group, int32_t slot, uint32_t running)
{
    const uint32_t first = (uint32_t)__builtin_ctz(running) / SN_CHUNK * SN_CHUNK;
    const uint32_t end = (uint32_t)sn_round_up(32 - (uint32_t)__builtin_clz(running), SN_CHUNK);
    const span members = {.first = first, .count = end - first, .running = running};
    take_outputs(group, members, slot);
    find_views(group, slot);
    sum_fields(group, members);
    give_fields(group, members);
}
