#include "channel/site_grid.h"

#include <math.h>
#include <string.h>

enum { FEWEST_PAIRS = 512, SITES_IN_A_SQUARE = 4, PAIRS_FOR_EACH_KEPT = 16 };

static bool suits(const sn_channel *channel)
{
    return channel->layout == SN_PAIRS && !channel->step_slots && channel->size_m > 0 &&
           channel->sites >= FEWEST_PAIRS && channel->interferers &&
           channel->interferers <= channel->sites / PAIRS_FOR_EACH_KEPT;
}

void sn_site_grid_declare(sn_site_grid *grid, const sn_channel *channel, sn_store *store)
{
    if (suits(channel)) {
        grid->side = (uint32_t)sqrt((double)channel->sites / SITES_IN_A_SQUARE);
        sn_store_scratch(store, grid->start, (size_t)grid->side * grid->side + 2);
        sn_store_scratch(store, grid->sites, channel->sites + SN_WIDE_LANES); /* a vector may be read from the last */
        sn_store_scratch(store, grid->strongest, channel->interferers);
    }
}

int32_t sn_site_grid_square(const sn_site_grid *grid, const sn_channel *channel, double metres)
{
    return (int32_t)fmin(fmax(metres / channel->size_m * grid->side, 0), grid->side - 1);
}

static size_t square_of(const sn_site_grid *grid, const sn_drop *drop, uint32_t site)
{
    return (size_t)sn_site_grid_square(grid, drop->channel, drop->site_y[site]) * grid->side +
           (size_t)sn_site_grid_square(grid, drop->channel, drop->site_x[site]);
}

void sn_site_grid_fill(const sn_site_grid *grid, const sn_drop *drop)
{
    const size_t squares = (size_t)grid->side * grid->side;
    memset(grid->start, 0, (squares + 2) * sizeof *grid->start);
    uint32_t *next = grid->start + 1; /* each ends up at the start of the square after it */
    for (uint32_t site = 0; site < drop->channel->sites; site++) {
        next[square_of(grid, drop, site) + 1]++;
    }
    for (size_t square = 0; square < squares; square++) {
        next[square + 1] += next[square];
    }
    for (uint32_t site = 0; site < drop->channel->sites; site++) {
        grid->sites[next[square_of(grid, drop, site)]++] = (int32_t)site;
    }
}
