/* The gain between each two links, for when every link has its own view of the powers. */
#include "channel/paths.h"
#include "math/vec.h"

void SN_SIMD(sn_paths_row)(const sn_paths *paths, uint32_t mobile, uint32_t lane, double *gains)
{
    const sn_channel *channel = paths->channel;
    const uint32_t *first = channel->members + channel->member_start[channel->resource[mobile]];
    const uint32_t *end = channel->members + channel->member_start[channel->resource[mobile] + 1];
    const int32_t *cell = paths->cell + lane;
    const double *own = sn_path_gains(paths, &paths->own);
    const double *cross = sn_path_gains(paths, &paths->cross);
    double *by_source = channel->downlink ? paths->cell_rest : gains;
    for (const uint32_t *other = first; other < end; other++) {
        by_source[channel->downlink ? (uint32_t)cell[(size_t)*other * paths->lanes] : *other] = 0;
    }
    for (size_t column = 0, at = sn_receiver_unit(paths, mobile, lane); column < paths->cross.columns; column++) {
        by_source[paths->source[at]] += cross[at];
        at += paths->cross.units;
    }
    for (const uint32_t *other = first; other < end; other++) {
        const int32_t its_cell = cell[(size_t)*other * paths->lanes];
        if (its_cell == cell[(size_t)mobile * paths->lanes] && channel->in_cell > 0) {
            gains[*other] = channel->in_cell * own[sn_own_unit(paths, channel->downlink ? mobile : *other, lane)];
        } else if (channel->downlink) {
            gains[*other] = by_source[its_cell];
        }
    }
    gains[mobile] = 0;
}

/* The same numbers a vector of trials at a time, when columns mean the same in every lane. */
static void row_of_lanes(const sn_paths *paths, const sn_grid *grid, uint32_t mobile, uint32_t lane, double *weights)
{
    const sn_channel *channel = paths->channel;
    const uint32_t *start = channel->member_start + channel->resource[mobile];
    const size_t stride = paths->cross.units;
    const double *own = sn_path_gains(paths, &paths->own);
    const double *cross = sn_path_gains(paths, &paths->cross);
    const sn_ints cell = sn_load_ints(paths->cell + (size_t)mobile * paths->lanes + lane);
    const float per_resource = 1.0F / (float)sn_channel_resources(channel);
    int32_t index[SN_INTS];
    sn_put_ints(index, (paths->receiver_per_link ? sn_splat_ints((int32_t)(mobile - paths->first)) : cell) *
                               (int32_t)paths->lanes +
                           (int32_t)lane + sn_iota());
    const sn_ints receiver = sn_load_ints(index);
    for (uint32_t place = 0; place < start[1] - start[0]; place++) {
        const uint32_t other = channel->members[start[0] + place];
        if (other == mobile) {
            weights += grid->row_start ? 0 : grid->step;
            continue;
        }
        const sn_ints its_cell = sn_load_ints(paths->cell + (size_t)other * paths->lanes + lane);
        if (channel->downlink && !channel->paired) {
            const sn_floats site = (__builtin_convertvector(its_cell, sn_floats) + 0.5F) * per_resource;
            sn_put_ints(index, receiver + __builtin_convertvector(site, sn_ints) * (int32_t)stride);
        }
        const double *column = channel->downlink && !channel->paired ? cross : cross + place * stride;
        for (int half = 0; half < 2; half++) {
            const uint32_t part = (uint32_t)half * SN_WIDTH;
            sn_vec gain = channel->paired ? sn_load(column + index[part]) : sn_gather(column, index + part);
            if (channel->in_cell > 0) {
                const sn_vec near = sn_load(own + sn_own_unit(paths, channel->downlink ? mobile : other, lane + part));
                gain = sn_select(sn_widen(its_cell == cell, half), channel->in_cell * near, gain);
            }
            sn_put(weights + part, gain);
        }
        weights += grid->step;
    }
}

/* On a downlink where all hear all, a transmitter's site is the same for every receiver, so it is looked up once. */
static void column_of_lanes(const sn_paths *paths, const sn_grid *grid, uint32_t other, uint32_t lane, double *weights)
{
    const size_t lanes = paths->lanes;
    const size_t row_step = grid->nodes * lanes;
    const double in_cell = paths->channel->in_cell;
    const double *own = sn_path_gains(paths, &paths->own) + sn_own_unit(paths, grid->first, lane);
    const double *cross = sn_path_gains(paths, &paths->cross) + (grid->first - paths->first) * lanes + lane;
    const int32_t *cell = paths->cell + grid->first * lanes + lane;
    const sn_ints site = sn_load_ints(paths->cell + other * lanes + lane);
    int32_t index[SN_INTS];
    sn_put_ints(index, site * (int32_t)paths->cross.units + sn_iota());
    double *column = weights + other * lanes + lane;
    double *to = column;
    for (size_t at = 0, end = grid->count * lanes; at < end; at += lanes, to += row_step) {
        const sn_ints near = (sn_load_ints(cell + at) == site) & -(in_cell > 0);
        for (int half = 0; half < 2; half++) {
            const size_t part = (size_t)half * SN_WIDTH;
            sn_put(to + part, sn_select(sn_widen(near, half), in_cell * sn_load(own + at + part),
                                        sn_gather(cross + at, index + part)));
        }
    }
    if (other - grid->first < grid->count) {
        memset(column + (other - grid->first) * row_step, 0, SN_INTS * sizeof *column);
    }
}

void SN_SIMD(sn_paths_weights)(const sn_paths *paths, const sn_grid *grid, double *row, double *weights)
{
    const bool in_vectors = paths->lanes > 1 && !paths->pruned && paths->cross.columns &&
                            paths->cross.columns * paths->cross.units <= INT32_MAX;
    if (in_vectors && paths->channel->downlink && !paths->channel->paired && !grid->row_start &&
        sn_channel_resources(paths->channel) == 1) {
        for (uint32_t other = 0; other < grid->nodes; other++) {
            for (uint32_t lane = 0; lane < paths->lanes; lane += SN_INTS) {
                column_of_lanes(paths, grid, other, lane, weights);
            }
        }
        return;
    }
    for (uint32_t r = 0; r < grid->count; r++) {
        const size_t link = sn_grid_first_link(grid, r);
        const uint32_t degree = sn_grid_degree(grid, r);
        for (uint32_t lane = 0; lane < paths->lanes; lane += in_vectors ? SN_INTS : 1) {
            double *to = weights + sn_grid_chunk(grid, (size_t)r * paths->lanes + lane).cell;
            if (in_vectors) {
                row_of_lanes(paths, grid, grid->first + r, lane, to);
                continue;
            }
            SN_SIMD(sn_paths_row)(paths, grid->first + r, lane, row);
            for (uint32_t column = 0; column < degree; column++) {
                to[column * grid->step] = row[sn_grid_sender(grid, link, column)];
            }
        }
    }
}
