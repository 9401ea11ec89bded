/* Interference from one view of the powers, in work that grows with the paths and not with pairs of links. */
#include "channel/gaussian.h"
#include "channel/paths.h"
#include "couplings/cells.h"

typedef enum reading { IN_A_ROW, ONE_FOR_ALL, REPEATED, SCATTERED } reading;

/* Sums each cell's mobiles forwards and then backwards, which gives each the total of those before and after it. */
SN_INLINE void sum_cells(const sn_paths *paths, const double *power_w, size_t lanes, bool weighted)
{
    const size_t units = paths->nodes * lanes;
    const double *restrict own = sn_path_gains(paths, &paths->own);
    const int32_t *restrict cell = paths->cell;
    double *restrict beside = paths->beside;
    double *restrict total = paths->cell_total;
    double *restrict rest = paths->cell_rest;
    memset(total, 0, sn_channel_cells(paths->channel) * lanes * sizeof *total);
    for (size_t row = 0; row < units; row += lanes) {
        for (size_t lane = 0, unit = row; lane < lanes; lane++, unit++) {
            double *sum = total + (size_t)cell[unit] * lanes + lane;
            beside[unit] = *sum;
            *sum += weighted ? own[unit] * power_w[unit] : power_w[unit];
        }
    }
    if (!(paths->channel->in_cell > 0)) {
        return;
    }
    memset(rest, 0, sn_channel_cells(paths->channel) * lanes * sizeof *rest);
    for (size_t end = units; end > 0; end -= lanes) {
        for (size_t lane = 0, unit = end - lanes; lane < lanes; lane++, unit++) {
            double *sum = rest + (size_t)cell[unit] * lanes + lane;
            beside[unit] += *sum;
            *sum += weighted ? own[unit] * power_w[unit] : power_w[unit];
        }
    }
}

SN_INLINE void hear_tile(const sn_paths *paths, const double *sources, size_t unit, size_t chunks, reading how,
                         bool fading)
{
    enum { MOST_CHUNKS = 4 };
    const size_t lanes = paths->lanes;
    const size_t stride = paths->cross.units;
    const double *gain = (fading ? paths->cross.mean : sn_path_gains(paths, &paths->cross)) + unit;
    const float *fades = fading ? sn_path_fades(paths, &paths->cross) + unit : NULL;
    const size_t run_stride = sn_repeated_width(paths);
    const size_t receiver = unit + (paths->receiver_per_link ? paths->first : 0);
    const double *run[MOST_CHUNKS];
    const int32_t *source = paths->source + unit;
    const double *in_lane[MOST_CHUNKS];
    sn_vec total[MOST_CHUNKS * SN_CHUNK_VECTORS] = {0};
    for (size_t c = 0; c < chunks; c++) {
        in_lane[c] = sources + (unit + c * SN_CHUNK) % lanes;
        run[c] =
            how == REPEATED ? paths->repeated + (receiver + c * SN_CHUNK) % sn_channel_resources(paths->channel) : NULL;
    }
    for (uint32_t column = 0; column < paths->cross.columns; column++, gain += stride, source += stride) {
#pragma GCC unroll 16
        for (size_t v = 0; v < chunks * SN_CHUNK_VECTORS; v++) {
            const size_t c = v / SN_CHUNK_VECTORS;
            const size_t within = v % SN_CHUNK_VECTORS * SN_WIDTH;
            sn_vec power_w = {0};
            if (how == IN_A_ROW) {
                power_w = sn_load(in_lane[c] + (size_t)source[c * SN_CHUNK] * lanes + within);
            } else if (how == ONE_FOR_ALL) {
                power_w = sn_splat(sources[source[0]]);
            } else if (how == REPEATED) {
                power_w = sn_load(run[c] + column * run_stride + within);
            } else if (lanes == 1) {
                power_w = sn_gather(sources, source + v * SN_WIDTH);
            } else {
                for (size_t i = 0; i < SN_WIDTH; i++) {
                    power_w[i] = in_lane[c][(size_t)source[v * SN_WIDTH + i] * lanes + within + i];
                }
            }
            const sn_vec mean = sn_load(gain + v * SN_WIDTH);
            total[v] = sn_fma(fading ? mean * sn_load_as_doubles(fades + column * stride + v * SN_WIDTH) : mean,
                              power_w, total[v]);
        }
    }
    for (size_t v = 0; v < chunks * SN_CHUNK_VECTORS; v++) {
        sn_put(paths->heard + unit + v * SN_WIDTH, total[v]);
    }
}

SN_INLINE void hear(const sn_paths *paths, const double *sources, size_t unit, size_t end, reading how, bool fading)
{
    for (; unit + (size_t)4 * SN_CHUNK <= end; unit += (size_t)4 * SN_CHUNK) {
        hear_tile(paths, sources, unit, 4, how, fading);
    }
    if (unit + (size_t)3 * SN_CHUNK == end) {
        hear_tile(paths, sources, unit, 3, how, fading);
        return;
    }
    for (; unit < end; unit += SN_CHUNK) {
        hear_tile(paths, sources, unit, 1, how, fading);
    }
}

/* Under even load, a column's source on resource r is number column * resources + r, be it a cell or a mobile. */
static void repeat_sources(const sn_paths *paths, const double *sources)
{
    const size_t resources = sn_channel_resources(paths->channel);
    const size_t width = sn_repeated_width(paths);
    for (size_t column = 0; column < paths->cross.columns; column++) {
        const double *from = sources + column * resources;
        const size_t left = (paths->cross.columns - column) * resources; /* to the end of the sources */
        double *to = paths->repeated + column * width;
        /* Runs are too short for memcpy. What a vector writes past its run's end, the next run writes again. */
        for (size_t place = 0; place < width; place += resources) {
            for (size_t i = 0; i < SN_MIN(resources, width - place); i += SN_WIDTH) {
                if (i + SN_WIDTH <= left) {
                    sn_put(to + place + i, sn_load(from + i));
                } else {
                    memcpy(to + place + i, from + i, (left - i) * sizeof *to);
                }
            }
        }
    }
}

SN_INLINE void hear_sources(const sn_paths *paths, const double *sources, const sn_sum *sum, bool fading)
{
    const size_t begin = paths->receiver_per_link ? sum->begin : 0;
    const size_t end = paths->receiver_per_link ? sum->end : paths->cross.units;
    if (!paths->pruned && paths->lanes > 1) {
        hear(paths, sources, begin, end, IN_A_ROW, fading);
    } else if (!paths->pruned && sn_channel_resources(paths->channel) == 1) {
        hear(paths, sources, begin, end, ONE_FOR_ALL, fading);
    } else if (sn_repeated_width(paths) &&
               end - begin >= sn_repeated_width(paths) * 3) { /* enough to pay for the copy */
        repeat_sources(paths, sources);
        hear(paths, sources, begin, end, REPEATED, fading);
    } else {
        hear(paths, sources, begin, end, SCATTERED, fading);
    }
}

static void hear_other_cells(const sn_paths *paths, const double *sources, const sn_sum *sum)
{
    if (paths->channel->fading && paths->only_sums) {
        hear_sources(paths, sources, sum, true);
    } else {
        hear_sources(paths, sources, sum, false);
    }
}

SN_INLINE void add_up(const sn_paths *paths, const sn_sum *sum, size_t lanes)
{
    const sn_channel *channel = paths->channel;
    const size_t offset = paths->first * lanes;
    const size_t end = SN_MIN(sum->end, paths->count * lanes);
    const double *own = sn_path_gains(paths, &paths->own);
    if (paths->receiver_per_link) {
        for (size_t unit = sum->begin; unit < end; unit++) {
            sum->field[unit] = sum->base[unit] + paths->heard[unit];
        }
    } else {
        for (size_t row = sum->begin; row < end; row += lanes) {
            for (size_t lane = 0, unit = row; lane < lanes; lane++, unit++) {
                sum->field[unit] = sum->base[unit] + paths->heard[(size_t)paths->cell[offset + unit] * lanes + lane];
            }
        }
    }
    const double share = channel->in_cell;
    for (size_t unit = sum->begin; share > 0 && unit < end; unit++) {
        sum->field[unit] += (channel->downlink ? share * own[unit] : share) * paths->beside[offset + unit];
    }
    for (size_t unit = end; unit < sum->end; unit++) {
        sum->field[unit] = sum->base[unit];
    }
}

SN_INLINE void sum_lanes(const sn_paths *paths, const sn_sum *sum, size_t lanes)
{
    const sn_channel *channel = paths->channel;
    const bool from_cells = channel->downlink && !channel->paired;
    if (from_cells) {
        sum_cells(paths, sum->view, lanes, false);
    } else if (!channel->downlink && channel->in_cell > 0) {
        sum_cells(paths, sum->view, lanes, true);
    }
    hear_other_cells(paths, from_cells ? paths->cell_total : sum->view, sum);
    add_up(paths, sum, lanes);
}

void SN_SIMD(sn_paths_sum)(const sn_paths *paths, const sn_sum *sum)
{
    if (paths->lanes == 1) {
        sum_lanes(paths, sum, 1);
    } else if (paths->lanes == SN_CHUNK) {
        sum_lanes(paths, sum, SN_CHUNK);
    } else {
        sum_lanes(paths, sum, paths->lanes);
    }
}
