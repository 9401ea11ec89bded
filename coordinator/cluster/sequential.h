/* When one node fires in a slot, every other output stays as it was. So a slot needs only the block that fires: it
 * catches up on the slots since it last fired, from the one change in each. That makes about one message a slot,
 * instead of one for each block. */
#pragma once

#include "cluster/hub.h"
#include "engine/window.h"
#include "run/batch.h"

typedef struct sn_sequential {
    sn_hub *hub;
    const sn_plan *plan; /* with a window of 1 */
    uint32_t blocks;
    uint32_t stride;   /* the most slots to play at a time */
    uint32_t *order;   /* [node]: the trial's shuffle, */
    uint32_t shuffled; /* as it stands after this many slots; set it to 0 for a new batch */
    /* Called as each round has been collected. Returns false to leave out the rest. */
    bool (*collected)(void *context, sn_round round, sn_error *err);
    void *context;
} sn_sequential;

/* The stride for batches this wide; 0 if they cannot be played sequentially, or that would not pay. */
uint32_t sn_sequential_stride(const sn_plan *plan, uint32_t blocks, uint32_t lanes);

/* Plays up to `stride` rounds, from the one that the collector awaits, which must not be the run's last. `down` holds
 * that round's broadcast, and is left holding the next one's. */
sn_status sn_sequential_play(sn_sequential *sequential, const sn_batch *batch, sn_collector *collector, double *down,
                             sn_error *err);
