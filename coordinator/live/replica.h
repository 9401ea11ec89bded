/* A free run as a function of its events. The hub feeds it as they happen and a replay from live.csv, so the two cannot
 * differ. It keeps a live_node for each node, and makes the frames that are judged and traced. */
#pragma once

#include "live/events.h"
#include "realtime/live_node.h"
#include "run/batch.h"

typedef struct sn_replica sn_replica;

/* The newest outputs at one moment, and the slot for which each was sent. */
typedef struct sn_board {
    int64_t number; /* board 0 is the start */
    const double *outputs;
    const int32_t *stamps;
} sn_board;

/* For the job's first trial. Returns NULL and fills err on failure. */
sn_replica *sn_replica_new(const sn_job *job, sn_error *err);
void sn_replica_free(sn_replica *replica);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_replica, sn_replica_free)

/* Why the event cannot come next; NULL if it can. */
const char *sn_replica_why_invalid(const sn_replica *replica, const sn_live_event *event);
/* Takes an event that can, and fills in what follows from it: its age, seen and state. The slot that ends the trial
 * delivers the result to the job. */
sn_status sn_replica_apply(sn_replica *replica, sn_live_event *event, sn_error *err);

bool sn_replica_ended(const sn_replica *replica);
/* -1 before the first. */
int32_t sn_replica_slot(const sn_replica *replica);
sn_board sn_replica_board(const sn_replica *replica);
sn_live_node *sn_replica_live_node(const sn_replica *replica, uint32_t node);
/* The first slot in which the node may yet tick. */
int32_t sn_replica_next_tick(const sn_replica *replica, uint32_t node);
/* [node]: whether it has joined and not left. */
const bool *sn_replica_present(const sn_replica *replica);
/* The summary's "ticks": those due, missed and spent away, in all and for each node. The caller owns it. */
json_t *sn_replica_ticks(const sn_replica *replica);
