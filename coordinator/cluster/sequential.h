/* When one node fires in a slot, every other output stays as it was. So a slot needs only the block that fires: it
 * catches up on the slots since it last fired, from the one change in each. That makes about one message a slot,
 * instead of one for each block. */
#pragma once

#include "cluster/hub.h"
#include "run/batch.h"

typedef struct sn_sequential sn_sequential;

/* How many slots to play sequentially at a time, for batches this wide; 0 if that cannot be used, or would not pay.
 * It needs a window of 1. */
uint32_t sn_sequential_stride(const sn_plan *plan, uint32_t blocks, uint32_t lanes);

/* For one batch, which may narrow afterwards. */
sn_sequential *sn_sequential_new(sn_hub *hub, const sn_plan *plan, uint32_t blocks, uint32_t stride,
                                 const sn_batch *batch);
/* Takes NULL. */
void sn_sequential_free(sn_sequential *sequential);

/* Plays `count` rounds from `first_slot`, whose broadcast is `down`. None may be the run's last. */
sn_status sn_sequential_play(sn_sequential *sequential, int32_t first_slot, uint32_t count, uint32_t lanes,
                             const double *down, sn_error *err);
/* Then: what a block would have answered to one of them, counted from 0. */
const double *sn_sequential_answer(const sn_sequential *sequential, uint32_t block, uint32_t round);
/* Whether the answers, once collected, gave the broadcast that was assumed for the round after. Call it in order. */
bool sn_sequential_confirm(sn_sequential *sequential, uint32_t round, const double *down);
