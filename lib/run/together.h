/* Runs several jobs in step, as a group (engine/group.h). Each gets the results that it would get alone. */
#pragma once

#include "engine/group.h"
#include "run/job.h"

/* Which experiments can be one group. */
typedef struct sn_grouping {
    uint64_t key[2];      /* equal for those that can */
    uint32_t least, most; /* members that it takes to gain, and that fit in memory; `most` is 0 if it runs alone */
    sn_sharing sharing;
} sn_grouping;

sn_grouping sn_grouping_of(const sn_experiment *experiment);

static inline bool sn_can_group(const sn_grouping *a, const sn_grouping *b)
{
    return a->most && b->most && a->key[0] == b->key[0] && a->key[1] == b->key[1];
}

/* As sn_run_in_process for each of at most SN_MAX_MEMBERS jobs, which is what it does if they cannot be one group. Of
 * several, none may be due to save, resume or choose fates, or wait in `deliver` for another. */
sn_status sn_run_together(const sn_job *const *jobs, uint32_t count, uint32_t threads, sn_error *err);
