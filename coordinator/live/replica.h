/* A free run as a function of its events. The hub feeds it as they happen and a replay from live.csv, so the two cannot
 * differ. It keeps a live_node for each node, and makes the frames that are judged and traced. */
#pragma once

#include "live/events.h"
#include "realtime/live_node.h"
#include "run/stepper.h"

typedef struct sn_replica_node {
    sn_live_node *live_node;
    int32_t next_tick;               /* the first slot in which it may yet tick */
    bool asked;                      /* it has observed slot next_tick - 1, but not fired */
    double age;                      /* of what it observed, */
    double seen[SN_MAX_WIDTH];       /* and the field that it saw */
    double real_age, real_age_total; /* the part of the age that the real network caused */
    double tally[SN_TALLIES];
    /* The node has acted on everyone's outputs of slot `informed` or later. Simulated delay hides when that happens, so
     * one board at a time is followed: it came in `probe_slot`, and its oldest output is of slot `probe_oldest`. */
    int32_t probe_slot, probe_oldest, informed;
    double path;       /* how far its state has moved since the last slot began */
    int64_t due, made; /* ticks */
} sn_replica_node;

typedef struct sn_replica {
    sn_job job;
    sn_plan plan; /* the experiment's, with a field in every slot, since any may be traced or watched */
    uint32_t sent_width;
    size_t stride;
    GPtrArray *arrays; /* owns the arrays below */
    sn_batch *batch;
    sn_stepper network; /* it never fires, and only turns outputs into true fields */
    sn_replica_node *nodes;
    bool *present; /* [node]: it has joined and not left */
    int32_t slot;  /* -1 before the first */
    int64_t board;
    double *outputs, *states; /* [component][node], now */
    int32_t *stamps;
    double *board_outputs; /* rings of BOARDS */
    int32_t *board_stamps;

    /* The slot under way: the network as it began, and the updates since. */
    sn_frame frame;
    double moved, tally[SN_TALLIES];
    double *frame_states, *frame_outputs, *frame_seen, *frame_age;
} sn_replica;

/* The newest outputs at one moment, and the slot for which each was sent. */
typedef struct sn_board {
    int64_t number; /* board 0 is the start */
    double *outputs;
    int32_t *stamps;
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
/* `number` must be that of a recent one. */
sn_board sn_replica_board(const sn_replica *replica, int64_t number);
/* The summary's "ticks": those due, missed and spent away, in all and for each node. The caller owns it. */
json_t *sn_replica_ticks(const sn_replica *replica);
