/* A run in virtual time in which guests, or the record of their answers, give some nodes' next states. */
#pragma once

#include "live/events.h"
#include "run/job.h"

typedef struct sn_external {
    const bool *guests; /* [node] */
    /* Fills in the `state` of each answer, whose trial, slot and node are set. A node's unit in the block is its
     * number. */
    sn_status (*answer)(void *context, const sn_block *block, sn_live_event *answers, size_t count, sn_error *err);
    void *context;
} sn_external;

/* Runs the job's trials one by one, in this process. */
sn_status sn_run_external(const sn_job *job, const sn_external *external, sn_error *err);
