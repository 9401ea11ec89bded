/* Writes one run's folder as its results come in. */
#pragma once

#include "record/file.h"
#include "study/fold.h"
#include "study/job.h"

typedef struct sn_recorder {
    sn_job job; /* ready to run; its results come here */
    const char *folder;
    json_t *summary;
    sn_fold *fold;
    void *gathered; /* the model's */
    int32_t longest_traced;
    sn_stream_file trials, finals;
    GString *text;
} sn_recorder;

/* Saves the scenario and opens the tables, for trials first .. first + count - 1. It adds to `summary` as it goes.
 * Whether or not this succeeds, call sn_recorder_close. */
sn_status sn_recorder_open(sn_recorder *recorder, const sn_experiment *experiment, uint32_t first, uint32_t count,
                           const char *folder, json_t *summary, sn_error *err);
/* Finishes every file but summary.json, keeping what there is even if `err` holds a failure. Returns err->status. */
sn_status sn_recorder_close(sn_recorder *recorder, sn_error *err);
