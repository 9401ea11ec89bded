/* The exchange between blocks and their hub, as arrays of doubles: the same in memory and over a socket.
 *
 * After sn_engine_start a block sends its outputs of slot 0. From then on, each round the hub sends everyone's outputs
 * of the slots that it last received, and each block steps plan->window slots and answers with: the true fields of the
 * slots just heard, the frames of the slots just stepped, and their outputs. So frames complete one window late.
 *
 * A price follows from everyone's outputs of its slot. It travels with the outputs of the next, unless some node may
 * use it in the very slot. Then a round of its own comes first, in which the blocks answer only with their outputs
 * again. */
#pragma once

#include "engine/engine.h"

/* The slots of one round. Both ends derive it, and with it the length of each message. */
typedef struct sn_round {
    int32_t heard_first, heard_count; /* whose outputs the hub sends; none in the opening round */
    int32_t first, count;             /* which the blocks step through; they send the outputs of the slots after */
    int32_t pricing;                  /* not 0 in a round that only makes prices */
} sn_round;

/* The round that follows when `arrived` slots' outputs have reached the blocks. */
sn_round sn_round_after(const sn_plan *plan, int32_t arrived);
sn_round sn_round_next(const sn_plan *plan, sn_round round);
/* The round that an engine is to play next. */
sn_round sn_window_round(const sn_engine *engine);
/* Doubles from the hub to every block, and from a block of `count` nodes to the hub. */
size_t sn_round_down_length(const sn_plan *plan, uint32_t lanes, sn_round round);
size_t sn_round_up_length(const sn_plan *plan, uint32_t count, uint32_t lanes, bool traced, sn_round round);

/* Writes a started engine's opening message. */
void sn_window_open(const sn_engine *engine, double *up);
/* Plays the engine's next round, and returns the end of its answer. */
double *sn_window_play(sn_engine *engine, const double *down, double *up);
/* Replaces one node's outputs, given as [component][lane], in a broadcast of one slot. */
void sn_window_change(const sn_plan *plan, uint32_t lanes, uint32_t node, const double *outputs, size_t components,
                      double *down);

/* The hub's end: joins the blocks' messages into the next broadcast and into whole frames. */
typedef struct sn_collector sn_collector;

/* `plan` is the whole network's. `inputs` is the batch's, as [sn_input][sn_units(nodes, lanes)]; it is copied. */
sn_collector *sn_collector_new(const sn_plan *plan, uint32_t lanes, const double *inputs, bool traced, sn_error *err);
void sn_collector_destroy(sn_collector **collector);
/* The round whose answers are awaited. */
sn_round sn_collector_round(const sn_collector *collector);
/* Takes one block's answer, in any order, and puts its outputs in `down`: the next round's broadcast. */
void sn_collector_take(sn_collector *collector, uint32_t first, uint32_t count, const double *up, double *down);
/* Once every block has answered, moves to the next round. Returns the one that ended: its heard slots now have
 * whole frames, valid until the next take. */
sn_round sn_collector_close(sn_collector *collector);
const sn_frame *sn_collector_frame(sn_collector *collector, int32_t slot);

/* Between rounds, as for an engine. */
unsigned char *sn_collector_snapshot(sn_collector *collector, size_t *bytes);
sn_status sn_collector_compact(sn_collector **collector, const uint32_t *keep, uint32_t lanes, sn_error *err);
