/* Records one point's trials as their results come in. A run is the only point of its recording, and a
 * search's probe keeps only a score. Of points that run side by side, the earliest writes straight to the files; the
 * others hold their rows, and wait if those grow large. */
#pragma once

#include "record/session.h"
#include "util/threads.h"

/* What is kept of the trials beside their score. A block that is not needed is NULL. */
enum { SN_BLOCK_CURVES, SN_BLOCK_MODEL, SN_BLOCK_RANGES, SN_BLOCK_FIRST_RESULT, SN_BLOCK_FIRST_ROWS, SN_BLOCKS };

typedef struct sn_recorder {
    sn_session *session;
    sn_ordered *pool; /* of the points; NULL for a run */
    uint32_t turn;
    bool holds_all;  /* it shares its turn with other points, so it neither writes nor waits until it is drained */
    char prefix[16]; /* of each row */
    sn_trial_range trials;
    sn_job job;
    GString *held[SN_PARTS];
    double next_save;
    uint64_t saved_trials;

    /* A checkpoint holds all below. */
    sn_score score;
    void *blocks[SN_BLOCKS];
    struct {
        int64_t longest_traced;
        uint64_t partial_trace; /* bytes in the file of a trial that has not ended */
        double seconds;
    } reached;
} sn_recorder;

/* For the point at this place in the recording's share, which is written in this turn of the pool. `probe` is the
 * `settings` of a search's score, or 0. It goes on from the recording's checkpoint if that is of this point and probe.
 * The caller owns the result, even after a failure. */
sn_recorder *sn_recorder_new(sn_session *session, const sn_experiment *experiment, uint32_t place, uint64_t probe,
                             sn_ordered *pool, uint32_t turn, sn_error *err);
/* Runs the trials that are left. Up to SN_MAX_MEMBERS new points, each set to hold all, may run at once in process. */
sn_status sn_recorders_run(sn_recorder *const *recorders, uint32_t count, uint32_t threads, sn_error *err);
/* Adds the curves, even if `err` holds a failure; if it does not, the model adds to the summary and hands over its
 * tables. After this the experiment is not needed. */
sn_status sn_recorder_finish(sn_recorder *recorder, json_t *summary, const sn_tables *tables, sn_error *err);
/* Writes what it holds. Its turn must have come. */
sn_status sn_recorder_drain(sn_recorder *recorder, sn_error *err);
/* Takes NULL. */
void sn_recorder_free(sn_recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_recorder, sn_recorder_free)
