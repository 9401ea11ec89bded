/* Finds each receiver's strongest interferers among many pairs without working out every path. Transmitters are sorted
 * into a grid of squares and searched outwards. A far one counts only if its shadowing draw is rare enough to make up
 * for the distance, and the search ends where no draw could. So it finds just what a search of all would. */
#pragma once

#include "channel/drop.h"
#include "plan/store.h"

typedef struct sn_interferer {
    double gain;
    uint32_t site;
    bool in_sight;
} sn_interferer;

typedef struct sn_site_grid {
    uint32_t side;            /* in squares; 0 if the channel has no use for a grid */
    uint32_t *start;          /* [square, by rows]: where its sites begin */
    int32_t *sites;           /* by square */
    sn_interferer *strongest; /* [channel->interferers] */
} sn_site_grid;

void sn_site_grid_declare(sn_site_grid *grid, const sn_channel *channel, sn_store *store);
void sn_site_grid_fill(const sn_site_grid *grid, const sn_drop *drop);
/* The row or column of a coordinate; the nearest, for one outside. */
int32_t sn_site_grid_square(const sn_site_grid *grid, const sn_channel *channel, double metres);

/* site_search_simd.c: fills `strongest`, in the order of the sites. Of equal gains, the lower site's is kept. */
SN_SIMD_DECLARE(void, sn_site_grid_search, (const sn_site_grid *grid, const sn_drop *drop, uint32_t receiver));
