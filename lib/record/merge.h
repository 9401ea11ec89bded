/* What the two ways of merging share: merge.c copies whole points, and saved_trials.c reads back ranges of trials. */
#pragma once

#include "record/recording.h"

typedef struct sn_shard_set {
    sn_origin origin; /* of the first that was given */
    uint32_t count;
    char **folders;  /* by index */
    sn_study *study; /* NULL for a run */
    uint32_t next_point;
} sn_shard_set;

/* Appends a block, which is a result or a run's first rows, with its checksum. */
void sn_saved_block(GString *to, const void *block, size_t length);
/* An executor's `run`, whose context is a set of finished shards. */
sn_status sn_run_saved_trials(void *context, sn_job *job, sn_error *err);
