#include "channel/gains.h"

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
}

void sn_gains_start(sn_gains *gains)
{
    if (gains->paths.channel) {
        sn_paths_start(&gains->paths, gains->grid->trial);
    }
}
