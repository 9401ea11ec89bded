/* A shard that is a range of trials keeps each one's whole result. Merging gives these to the pipeline in trial order,
 * in place of running the trials, so every sum and file comes out as if one process had run them all. */
#pragma once

#include "record/recording.h"

/* Appends a block, which is a result or a run's first rows, with its checksum. */
void sn_saved_block(GString *to, const void *block, size_t length);

typedef struct sn_saved_trials {
    char **folders;        /* by shard, each finished */
    uint32_t count;        /* of shards */
    const char *identity;  /* that they began with */
    const sn_study *study; /* NULL for a run */
    uint32_t next_point;
} sn_saved_trials;

/* It lasts as long as `saved`. */
sn_executor sn_saved_trials_executor(sn_saved_trials *saved);
/* Fails unless the shards' scenario still has the identity that they began with. */
sn_status sn_check_shard_identity(const char *began_with, const char *now, const char *scenario_path, sn_error *err);
