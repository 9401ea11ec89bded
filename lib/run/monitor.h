/* Watches a batch slot by slot, says when each trial ends, and classes it. */
#pragma once

#include "run/cycles.h"
#include "run/trend.h"

/* What tells whether each lane is at rest. The arrays are [lane], padded to whole vectors. */
typedef struct sn_motion {
    double *running; /* 1 while the lane has a place */
    double *path;    /* how far any state can have gone since slot `anchor` */
    double *anchor, *last_move;
    double *rested; /* 1 once at rest, unless it has moved since */
    double lag;     /* the model's own */
    double stops;   /* 1 if a rest ends a trial */
} sn_motion;

typedef struct sn_monitor {
    const sn_experiment *experiment;
    sn_store store;
    void *judge;
    int32_t *place; /* [lane]: its trial's place in the batch; -1 once ended, or for padding */
    int32_t *point; /* the first of [lane]: the next curve point */
    sn_motion motion;
    sn_spans spans;
    sn_cycles cycles;
    double *weight, *error;
    int32_t *ending;
    bool wants_error; /* in the next frame, even if the curves do not */
} sn_monitor;

/* `count` of the lanes hold trials. */
sn_monitor *sn_monitor_new(const sn_experiment *experiment, uint32_t lanes, uint32_t count, sn_error *err);
void sn_monitor_free(sn_monitor *monitor);
/* Replaces the monitor by one whose lane l is the old lane keep[l]. */
sn_status sn_monitor_compact(sn_monitor **monitor, const uint32_t *keep, uint32_t lanes, sn_error *err);

/* Takes each slot's frame in turn. `results` holds a record for each place, and `last_slots`, unless it is NULL, a slot
 * in which its trial must end. Returns how many trials end in this frame: `ending` marks their lanes and their records
 * are whole; the caller must then release them. */
uint32_t sn_monitor_observe(sn_monitor *monitor, const sn_frame *frame, const int32_t *last_slots,
                            unsigned char *results);

static inline void sn_monitor_release(sn_monitor *monitor, uint32_t lane)
{
    monitor->place[lane] = -1;
    monitor->motion.running[lane] = 0;
}

/* Its parts. motion_simd.c: follows the moves, and returns whether any lane may have ended. */
SN_SIMD_DECLARE(bool, sn_follow_moves, (sn_monitor * monitor, const sn_frame *frame));
/* outcome.c */
void sn_class_trial(const sn_monitor *monitor, const sn_frame *frame, uint32_t lane, sn_result *result);
