/* Records one point's trials as their results come in. A run is the only point of its recording. Of points that run
 * side by side, the earliest writes straight to the files; the others hold their rows, and wait if those grow large. */
#pragma once

#include "record/session.h"
#include "run/fold.h"
#include "util/threads.h"

typedef struct sn_recorder {
    sn_session *session;
    sn_ordered *pool; /* of the points; NULL for a run */
    uint32_t turn;
    char prefix[16]; /* of each row */
    sn_trial_range trials;
    sn_job job;
    GString *held[SN_PARTS];
    double next_save;
    uint64_t saved_trials;

    /* A checkpoint holds all below. */
    sn_score score; /* of which a run uses only `bytes` and the count of trials */
    sn_fold *fold;
    void *gathered; /* the model's */
    sn_result *first_result;
    double *first_rows;
    struct sn_extremes *ranges;
    struct {
        int64_t longest_traced;
        uint64_t partial_trace; /* bytes in the file of a trial that has not ended */
        double seconds;
    } reached;
} sn_recorder;

/* For the point whose turn this is. It goes on from the recording's checkpoint if that is of this point. The caller
 * owns the result, even after a failure. */
sn_recorder *sn_recorder_new(sn_session *session, const sn_experiment *experiment, sn_ordered *pool, uint32_t turn,
                             sn_error *err);
/* Runs the trials that are left. */
sn_status sn_recorder_run(sn_recorder *recorder, uint32_t threads, sn_error *err);
/* Adds the curves, even if `err` holds a failure; if it does not, the model adds to the summary and hands over its
 * tables. After this the experiment is not needed. */
sn_status sn_recorder_finish(sn_recorder *recorder, json_t *summary, const sn_tables *tables, sn_error *err);
/* Writes what it holds. Its turn must have come. */
sn_status sn_recorder_drain(sn_recorder *recorder, sn_error *err);
void sn_recorder_free(sn_recorder *recorder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_recorder, sn_recorder_free)
