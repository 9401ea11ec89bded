/* Writes one run's folder as its results come in. */
#pragma once

#include "run/checkpoint.h"
#include "run/fold.h"
#include "run/job.h"

typedef struct sn_recorder {
    sn_job job;            /* ready to run; its results come here */
    uint32_t first, count; /* the whole run's trials; a resumed job has only the rest */
    const char *folder;
    json_t *summary;
    sn_fold *fold;
    void *gathered; /* the model's */
    int32_t longest_traced;
    sn_stream_file trials, finals;
    GString *text;
    sn_result *first_result;
    double *first_rows;

    double began, earlier_s;        /* when this program began to step, and how long others had stepped before */
    double save_every_s, next_save; /* of checkpoints */
    uint64_t scenario_digest;       /* of what the folder holds */
} sn_recorder;

/* Saves the scenario and opens the tables, for trials first .. first + count - 1. It adds to `summary` as it goes.
 * Whether or not this succeeds, call sn_recorder_close. */
sn_status sn_recorder_open(sn_recorder *recorder, const sn_experiment *experiment, uint32_t first, uint32_t count,
                           const char *folder, json_t *summary, sn_error *err);
/* Instead of opening: goes on from a checkpoint, which must outlive the recorder. */
sn_status sn_recorder_resume(sn_recorder *recorder, const sn_experiment *experiment, sn_checkpoint *checkpoint,
                             const char *folder, json_t *summary, sn_error *err);
/* After either: has the job checkpoint about this often. */
sn_status sn_recorder_keep_checkpoints(sn_recorder *recorder, double every_s, sn_error *err);
/* The time spent stepping and recording, before any resumption too. */
double sn_recorder_seconds(const sn_recorder *recorder);
/* Finishes every file but summary.json, keeping what there is even if `err` holds a failure. A resumption that was
 * refused changes nothing. Returns err->status. */
sn_status sn_recorder_close(sn_recorder *recorder, sn_error *err);
