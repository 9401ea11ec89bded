/* Steps one batch in this process, a slot at a time:
 *
 *     sn_stepper_start(&stepper, batch, err);
 *     while (sn_stepper_observe(&stepper, err) == SN_OK && batch->running) {
 *         sn_stepper_advance(&stepper, err);
 *     }
 *
 * A batch has at most SN_MAX_LANES trials; for more in step, keep several steppers. */
#pragma once

#include "engine/engine.h"
#include "run/batch.h"

/* Names the form of a stepper's checkpoints, for sn_batch_saved_count. */
#define SN_STEPPER_LAYOUT "in process"

/* Zero it, and set any of the first three fields. One stepper can take batch after batch of the same experiment. */
typedef struct sn_stepper {
    sn_pool *pool;       /* threads to share a large network between, or NULL */
    bool driven;         /* the caller peeks at the engine, or updates it itself; each trial then keeps its lane */
    const sn_plan *plan; /* if not NULL, the engine runs this in place of the experiment's */
    sn_batch *batch;
    sn_engine *engine;
    const sn_frame *frame; /* of the slot last observed, until it is advanced */
} sn_stepper;

/* Frees the engine. The batch and the pool stay the caller's. */
void sn_stepper_clear(sn_stepper *stepper);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_stepper, sn_stepper_clear)

/* Begins a new batch at slot 0. */
sn_status sn_stepper_start(sn_stepper *stepper, sn_batch *batch, sn_error *err);
/* Goes on with the batch that sn_batch_restore gave. */
sn_status sn_stepper_resume(sn_stepper *stepper, sn_batch *batch, sn_error *err);
/* Before observing: checkpoints the job. */
sn_status sn_stepper_save(const sn_stepper *stepper, sn_error *err);

/* Sets `frame`, and has the batch judge and trace it. Advance only while batch->running is not 0. */
sn_status sn_stepper_observe(sn_stepper *stepper, sn_error *err);
/* Fires the slot by the rule. */
sn_status sn_stepper_advance(sn_stepper *stepper, sn_error *err);

/* In place of those two, for a driven stepper whose nodes have engines of their own, as in a free run. Goes to the next
 * slot with none firing, and sets `frame` from their outputs ([component][node]). The caller adds the nodes' own
 * columns to a copy of it, and gives that to the batch. */
void sn_stepper_follow(sn_stepper *stepper, const double *outputs);

/* pool.c: up to `threads` in all, the caller's included. NULL if the network is too small to gain by it. */
sn_pool *sn_pool_new(const sn_plan *plan, uint32_t lanes, uint32_t threads);
/* Takes NULL. */
void sn_pool_free(sn_pool *pool);
