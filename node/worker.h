/* What a node does with the coordinator's requests. Knows no socket or clock. */
#pragma once

#include "node/display.h"
#include "wire/shared.h"

/* ticker.c: a node's part in a free run. It ticks by its own clock, on whatever board it last heard. */
typedef struct sn_ticker sn_ticker;

/* Takes a Go. The plan must outlive the ticker. Returns NULL and fills err on failure. */
sn_ticker *sn_ticker_new(const sn_plan *plan, const sn_received *go, int64_t now_ns, sn_error *err);
void sn_ticker_destroy(sn_ticker **ticker);

sn_status sn_ticker_hear(sn_ticker *ticker, const sn_received *board, int64_t now_ns, sn_error *err);
/* When the next tick is due; INT64_MAX after the last. */
int64_t sn_ticker_due_ns(const sn_ticker *ticker);
/* Whether, until then, a board should be heard as soon as it comes. */
bool sn_ticker_times_boards(const sn_ticker *ticker);
/* Call it once that time has come. Returns true if it ticked, and has initialised `frame` with the Tick to send. */
bool sn_ticker_tick(sn_ticker *ticker, int64_t now_ns, sn_display *display, zmq_msg_t *frame);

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
