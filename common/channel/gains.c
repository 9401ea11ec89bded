#include "channel/gains.h"

#include "channel/jakes.h"

static size_t amplitudes_of(const sn_paths *paths, const sn_path_set *set)
{
    return paths->channel->fading && !sn_channel_is_jakes(paths->channel) ? set->columns * set->units : 0;
}

static size_t samples_of(const sn_paths *paths, const sn_path_set *set)
{
    return sn_channel_is_jakes(paths->channel) ? set->columns * set->units * 2 * SN_JAKES_ORDER : 0;
}

static size_t fades_of(const sn_paths *paths, const sn_path_set *set)
{
    return paths->channel->fading ? set->columns * set->units * paths->ahead : 0;
}

void sn_gains_declare(sn_gains *gains, const sn_plan *plan, const sn_grid *grid, bool both_ways, sn_store *store)
{
    /* Many lanes of a whole, dense network can read `heard` down its columns, and so keep one copy in the cache. */
    both_ways &= grid->lanes == 1 || grid->row_start || grid->count < grid->nodes;
    *gains = (sn_gains){.plan = plan, .term = plan->terms[0], .grid = grid, .both_ways = both_ways};
    sn_store_state(store, gains->heard, plan->width * grid->cells);
    sn_store_state(store, gains->caused, both_ways ? plan->width * grid->cells : 0);
    const sn_channel *channel = gains->term->channel;
    if (!channel) {
        return;
    }
    sn_plan whole = *plan;
    whole.first = 0;
    whole.count = plan->nodes;
    sn_store_scratch(store, gains->row, plan->nodes);
    if (channel->random) {
        gains->has_singles = grid->lanes > 1 && grid->count == grid->nodes;
        sn_store_state(store, gains->singles, gains->has_singles ? plan->width * grid->cells : 0);
        return;
    }
    sn_paths_declare(&gains->paths, &whole, channel, store);
    for (size_t i = 0; i < SN_COUNT(gains->more); i++) {
        const sn_path_set *set = i ? &gains->paths.own : &gains->paths.cross;
        sn_store_state(store, gains->more[i].re, (plan->width - 1) * amplitudes_of(&gains->paths, set));
        sn_store_state(store, gains->more[i].im, (plan->width - 1) * amplitudes_of(&gains->paths, set));
        sn_store_state(store, gains->more[i].samples, (plan->width - 1) * samples_of(&gains->paths, set));
        sn_store_state(store, gains->more[i].fades, (plan->width - 1) * fades_of(&gains->paths, set));
    }
}

void sn_gains_start(sn_gains *gains)
{
    if (gains->paths.channel) {
        sn_paths_start(&gains->paths, gains->grid->trial);
    }
}

sn_paths sn_gains_carrier(const sn_gains *gains, uint32_t carrier)
{
    sn_paths paths = gains->paths;
    paths.seed += carrier * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t i = 0; carrier && i < SN_COUNT(gains->more); i++) {
        sn_path_set *set = i ? &paths.own : &paths.cross;
        set->re = gains->more[i].re + (carrier - 1) * amplitudes_of(&paths, set);
        set->im = gains->more[i].im + (carrier - 1) * amplitudes_of(&paths, set);
        set->samples = gains->more[i].samples + (carrier - 1) * samples_of(&paths, set);
        set->fades = gains->more[i].fades + (carrier - 1) * fades_of(&paths, set);
    }
    return paths;
}
