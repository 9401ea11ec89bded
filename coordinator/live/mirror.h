/* A free run as a function of its events. The hub feeds it as they happen and a replay from live.csv, so the two cannot
 * differ. It keeps a station for each node, and makes the frames that are judged and traced. */
#pragma once

#include "live/events.h"
#include "realtime/station.h"
#include "run/batch.h"

typedef struct sn_mirror sn_mirror;

/* The newest outputs at one moment, and the slot for which each was sent. */
typedef struct sn_board {
    int64_t number; /* board 0 is the start */
    const double *outputs;
    const int32_t *stamps;
} sn_board;

/* For the job's first trial. Returns NULL and fills err on failure. */
sn_mirror *sn_mirror_new(const sn_job *job, sn_error *err);
void sn_mirror_free(sn_mirror *mirror);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_mirror, sn_mirror_free)

/* Why the event cannot come next; NULL if it can. */
const char *sn_mirror_objection(const sn_mirror *mirror, const sn_event *event);
/* Takes an event that can, and fills in what follows from it: its age, seen and state. The slot that ends the trial
 * delivers the result to the job. */
sn_status sn_mirror_apply(sn_mirror *mirror, sn_event *event, sn_error *err);

bool sn_mirror_ended(const sn_mirror *mirror);
/* -1 before the first. */
int32_t sn_mirror_slot(const sn_mirror *mirror);
sn_board sn_mirror_board(const sn_mirror *mirror);
/* The node's station, and the first slot in which it may yet tick. */
sn_station *sn_mirror_station(const sn_mirror *mirror, uint32_t node);
int32_t sn_mirror_next_tick(const sn_mirror *mirror, uint32_t node);
/* [node]: whether it has joined and not left. */
const bool *sn_mirror_present(const sn_mirror *mirror);
/* The summary's "ticks": those due, missed and spent away, in all and for each node. The caller owns it. */
json_t *sn_mirror_ticks(const sn_mirror *mirror);
