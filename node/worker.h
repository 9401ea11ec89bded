/* What a node does with the coordinator's requests. Knows no socket or clock. */
#pragma once

#include "engine/engine.h"
#include "node/ticker.h"
#include "wire/shared.h"

/* Starts zeroed. */
typedef struct sn_worker {
    sn_message *planned; /* the request that holds the plan */
    sn_engine *engine;
    sn_message *started; /* the request that began the batch */
    double *heard;       /* everyone's outputs, when a round does not carry them all */
    sn_ticker *ticker;   /* in a free run, once it has had a Go */
} sn_worker;

void sn_worker_clear(sn_worker *worker);
/* Carries out a request, and on success initialises `answer`. Anything out of turn or of the wrong size is refused.
 * It may take over request->message, leaving NULL. A long payload goes into `area`, which may be empty. */
sn_status sn_worker_answer(sn_worker *worker, sn_received *request, sn_area area, zmq_msg_t *answer, sn_error *err);
