#include "channel/paths.h"

#include "channel/jakes.h"
#include "math/random.h"

#include <math.h>

/* With one lane, many rows are padded so that their fading can use the widest vectors. */
static size_t width_of(const sn_paths *paths)
{
    const bool wide = paths->lanes == 1 && paths->channel->fading && paths->count >= 4 * SN_WIDE_LANES;
    return wide ? SN_WIDE_LANES : sn_units(1, paths->lanes);
}

static void declare_set(const sn_paths *of, sn_path_set *set, uint32_t rows, uint32_t columns, uint32_t carriers,
                        sn_store *store)
{
    const sn_channel *channel = of->channel;
    *set = (sn_path_set){.rows = rows, .columns = columns, .width = width_of(of)};
    set->units = sn_round_up((size_t)rows * store->lanes, set->width);
    const size_t paths = columns * set->units;
    const bool jakes = sn_channel_is_jakes(channel);
    const size_t fading = channel->fading ? carriers * paths : 0;
    sn_store_state(store, set->trial, set->units);
    sn_store_state(store, set->id, set->units);
    sn_store_state(store, set->mean, paths);
    sn_store_state(store, set->re, jakes ? 0 : fading);
    sn_store_state(store, set->im, jakes ? 0 : fading);
    sn_store_state(store, set->samples, jakes ? fading * 2 * SN_JAKES_ORDER : 0);
    set->rician = sn_channel_is_rician(channel);
    sn_store_state(store, set->steady, set->rician ? paths : 0);
    const uint32_t ahead = sn_jakes_ahead(channel);
    sn_store_add(store, &set->fades, ahead * fading, sizeof *set->fades, ahead == 1);
    sn_store_scratch(store, set->faded, channel->fading ? paths : 0);
}

void sn_paths_declare(sn_paths *paths, const sn_plan *plan, const sn_channel *channel, sn_store *store)
{
    const uint32_t lanes = store->lanes;
    const uint32_t cells = sn_channel_cells(channel);
    const uint32_t transmitters = sn_channel_transmitters(channel);
    /* A link that may be handed over must follow the fading at every site, to find it as the others do. */
    const bool receiver_per_link = channel->downlink || (plan->count <= cells && !sn_channel_hands_over(channel));
    const bool hears_own_paths = !channel->downlink && channel->in_cell > 0;
    const bool pruned = channel->interferers && channel->interferers < transmitters;
    *paths = (sn_paths){.channel = channel,
                        .seed = plan->seed,
                        .nodes = plan->nodes,
                        .first = plan->first,
                        .count = plan->count,
                        .lanes = lanes,
                        .receiver_per_link = receiver_per_link,
                        .pruned = pruned,
                        .ahead = sn_jakes_ahead(channel),
                        .own_first = hears_own_paths ? 0 : plan->first};
    const uint32_t columns = channel->sites == 1 ? 0 : pruned ? channel->interferers : transmitters;
    const uint32_t carriers = plan->rates ? plan->width : 1;
    declare_set(paths, &paths->cross, receiver_per_link ? plan->count : cells, columns, carriers, store);
    declare_set(paths, &paths->own, hears_own_paths ? plan->nodes : plan->count, 1, carriers, store);
    sn_store_state(store, paths->source, columns * paths->cross.units);
    sn_store_state(store, paths->cell, (size_t)plan->nodes * lanes);
    sn_store_add(store, &paths->drops, channel->step_slots ? lanes : 1, sn_drop_bytes(channel, plan->nodes),
                 !channel->step_slots);
    sn_store_scratch(store, paths->cell_total, (size_t)cells * lanes + SN_CHUNK);
    sn_store_scratch(store, paths->cell_rest, (size_t)cells * lanes);
    sn_store_scratch(store, paths->beside, sn_units(plan->nodes, lanes));
    sn_store_scratch(store, paths->heard, paths->cross.units);
    sn_store_scratch(store, paths->place, 1);
    sn_store_scratch(store, paths->repeated, columns * sn_repeated_width(paths) + SN_CHUNK);
    sn_store_scratch(store, paths->candidate_gains, transmitters);
    sn_store_scratch(store, paths->strongest, columns);
    sn_site_grid_declare(&paths->site_grid, channel, store);
}

sn_paths sn_paths_carrier(const sn_paths *first, uint32_t carrier)
{
    sn_paths paths = *first;
    paths.seed += carrier * UINT64_C(0x9E3779B97F4A7C15);
    for (int own = 0; carrier && paths.channel->fading && own < 2; own++) {
        sn_path_set *set = own ? &paths.own : &paths.cross;
        const size_t before = carrier * set->units * set->columns;
        if (sn_channel_is_jakes(paths.channel)) {
            set->samples += before * 2 * SN_JAKES_ORDER;
        } else {
            set->re += before;
            set->im += before;
        }
        set->fades += before * paths.ahead;
    }
    return paths;
}

sn_drop sn_paths_drop(const sn_paths *paths, uint32_t lane)
{
    const size_t offset = paths->channel->step_slots ? lane * sn_drop_bytes(paths->channel, paths->nodes) : 0;
    return sn_drop_view(paths->channel, paths->nodes, paths->seed, paths->drops + offset);
}

uint32_t sn_paths_candidates(const sn_paths *paths, const sn_drop *drop, uint32_t receiver)
{
    const sn_channel *channel = paths->channel;
    if (channel->downlink) {
        const double *row = sn_drop_row(drop, receiver);
        memcpy(paths->candidate_gains, row, channel->sites * sizeof *row);
        paths->candidate_gains[drop->mobiles[receiver].site] = 0;
        return channel->sites;
    }
    const uint32_t site = receiver / sn_channel_resources(channel);
    const uint32_t *start = channel->member_start + receiver % sn_channel_resources(channel);
    const double *column = sn_drop_row(drop, 0) + site;
    const size_t stride = drop->table ? drop->width : channel->sites;
    for (uint32_t place = 0; place < start[1] - start[0]; place++) {
        const uint32_t mobile = channel->members[start[0] + place];
        paths->candidate_gains[place] = drop->mobiles[mobile].site == site ? 0 : column[mobile * stride];
    }
    return start[1] - start[0];
}

/* The weakest gain that is kept; `ties` gets how many of just that strength there is room for. */
static double weakest_kept(const sn_paths *paths, uint32_t candidates, uint32_t *ties)
{
    double *strongest = paths->strongest;
    const uint32_t last = paths->cross.columns - 1;
    memset(strongest, 0, paths->cross.columns * sizeof *strongest);
    for (uint32_t place = 0; place < candidates; place++) {
        const double gain = paths->candidate_gains[place];
        if (gain > strongest[last]) {
            uint32_t i = last;
            for (; i > 0 && gain > strongest[i - 1]; i--) {
                strongest[i] = strongest[i - 1];
            }
            strongest[i] = gain;
        }
    }
    *ties = 0;
    for (uint32_t i = 0; i <= last; i++) {
        *ties += strongest[i] == strongest[last];
    }
    return strongest[last];
}

SN_INLINE void put_path(const sn_paths *paths, const sn_path_set *set, size_t path, double gain, bool in_sight)
{
    set->mean[path] = gain;
    if (set->rician) {
        set->steady[path] = in_sight ? (float)sqrt(paths->channel->rice_factor) : 0;
    }
}

static void fill_receiver(const sn_paths *paths, const sn_drop *drop, uint32_t receiver, size_t unit)
{
    const sn_path_set *cross = &paths->cross;
    const uint32_t candidates = sn_paths_candidates(paths, drop, receiver);
    uint32_t ties = 0;
    const double weakest = paths->pruned ? weakest_kept(paths, candidates, &ties) : -1;
    cross->id[unit] = (int32_t)receiver;
    for (uint32_t place = 0, column = 0; place < candidates && column < cross->columns; place++) {
        const double gain = paths->candidate_gains[place];
        if (gain > weakest || (gain == weakest && ties > 0)) {
            ties -= gain == weakest;
            const int32_t source = sn_paths_source(paths, receiver, place);
            const bool in_sight =
                cross->rician &&
                (paths->channel->downlink
                     ? sn_drop_in_sight(drop, receiver, place)
                     : sn_drop_in_sight(drop, (uint32_t)source, receiver / sn_channel_resources(paths->channel)));
            put_path(paths, cross, column * cross->units + unit, gain, in_sight);
            paths->source[column++ * cross->units + unit] = source;
        }
    }
}

/* Square by square, since neighbours search the same sites and so find them in the cache. */
static void fill_lane_from_grid(const sn_paths *paths, const sn_drop *drop, uint32_t lane)
{
    const sn_path_set *cross = &paths->cross;
    sn_site_grid_fill(&paths->site_grid, drop);
    for (uint32_t at = 0; at < paths->channel->sites; at++) {
        const uint32_t link = (uint32_t)paths->site_grid.sites[at];
        if (link - paths->first >= cross->rows) {
            continue;
        }
        const size_t unit = (size_t)(link - paths->first) * paths->lanes + lane;
        cross->trial[unit] = (int32_t)drop->time->trial;
        cross->id[unit] = (int32_t)link;
        SN_WIDE_PICK(sn_site_grid_search)(&paths->site_grid, drop, link);
        for (uint32_t column = 0; column < cross->columns; column++) {
            const sn_interferer *kept = &paths->site_grid.strongest[column];
            put_path(paths, cross, column * cross->units + unit, kept->gain, kept->in_sight);
            paths->source[column * cross->units + unit] = sn_paths_source(paths, link, kept->site);
        }
    }
}

/* Draws afresh one part, real or imaginary, of the samples that a path holds on entering a slot. */
static void redraw_samples(const sn_paths *paths, float *part, sn_address address, int32_t slot)
{
    const uint32_t end = sn_jakes_samples(paths->channel, slot - 1);
    const uint32_t first = end - SN_MIN(end, SN_JAKES_ORDER);
    for (uint32_t sample = first; sample < end; sample++, address.group += 2) {
        const double *prediction = sn_jakes_prediction(paths->channel, sample - first);
        double value = sqrt(prediction[0] / 2) * sn_draw_normal(address);
        for (uint32_t back = 1; back <= sample - first; back++) {
            value += prediction[back] * part[sn_jakes_offset(&paths->own, sample - back)];
        }
        part[sn_jakes_offset(&paths->own, sample)] = (float)value;
    }
}

/* The path to a new site owes nothing to the old one's fading. */
static void redraw_fading(const sn_paths *paths, const sn_drop *drop, uint32_t mobile, size_t unit)
{
    for (uint32_t i = 0; i < 2; i++) {
        const sn_address address = {paths->seed, SN_STREAM_MOBILITY, drop->time->trial,
                                    mobile,      drop->time->step,   1 + i};
        if (sn_channel_is_jakes(paths->channel)) {
            float *part = sn_jakes_path(&paths->own, unit) + i * paths->own.width;
            redraw_samples(paths, part, address, (int32_t)(drop->time->step * paths->channel->step_slots));
        } else {
            float *part = i ? paths->own.im : paths->own.re;
            part[unit] = (float)(sqrt(0.5) * sn_draw_normal(address));
        }
    }
}

static void fill_lane(const sn_paths *paths, const sn_drop *drop, uint32_t lane)
{
    const sn_channel *channel = paths->channel;
    for (uint32_t mobile = 0; mobile < paths->nodes; mobile++) {
        int32_t *cell = &paths->cell[(size_t)mobile * paths->lanes + lane];
        const int32_t before = *cell;
        *cell = (int32_t)(drop->mobiles[mobile].site * sn_channel_resources(channel) + channel->resource[mobile]);
        if (mobile - paths->own_first < paths->own.rows) {
            const size_t unit = sn_own_unit(paths, mobile, lane);
            paths->own.id[unit] = (int32_t)mobile;
            paths->own.trial[unit] = (int32_t)drop->time->trial;
            const double gain = sn_drop_own_gain(drop, mobile);
            put_path(paths, &paths->own, unit, gain, sn_drop_in_sight(drop, mobile, drop->mobiles[mobile].site));
            if (channel->fading && drop->time->step && *cell != before) {
                redraw_fading(paths, drop, mobile, unit);
            }
        }
    }
    if (paths->site_grid.side) {
        fill_lane_from_grid(paths, drop, lane);
        return;
    }
    for (uint32_t row = 0; paths->cross.columns && row < paths->cross.rows; row++) {
        const size_t unit = (size_t)row * paths->lanes + lane;
        const uint32_t receiver = channel->downlink ? paths->first + row
                                  : paths->receiver_per_link
                                      ? (uint32_t)paths->cell[(size_t)paths->first * paths->lanes + unit]
                                      : row;
        paths->cross.trial[unit] = (int32_t)drop->time->trial;
        fill_receiver(paths, drop, receiver, unit);
    }
}

void sn_paths_start(const sn_paths *paths, const int32_t *trials)
{
    for (uint32_t lane = 0; lane < paths->lanes; lane++) {
        const sn_drop drop = sn_paths_drop(paths, lane);
        sn_drop_begin(&drop, (uint32_t)trials[lane]);
        fill_lane(paths, &drop, lane);
    }
}

bool sn_paths_advance(const sn_paths *paths, int32_t slot)
{
    const sn_channel *channel = paths->channel;
    const bool steps = channel->step_slots && slot > 0 && (uint32_t)slot % channel->step_slots == 0;
    for (uint32_t lane = 0; steps && lane < paths->lanes; lane++) {
        const sn_drop drop = sn_paths_drop(paths, lane);
        sn_drop_step(&drop);
        fill_lane(paths, &drop, lane);
    }
    if (channel->fading) {
        SN_SIMD_PICK(sn_paths_fade)(paths, slot, steps);
    }
    return steps;
}
