/* A node's part in a free run: it ticks by its own clock, on whatever board it last heard. Knows no socket or clock. */
#pragma once

#include "node/display.h"
#include "wire/message.h"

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
