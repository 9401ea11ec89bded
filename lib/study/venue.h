/* Where a study's jobs run: in process, several at once, or one by one on a placement's runner. */
#pragma once

#include "live/runner.h"

typedef struct sn_venue {
    sn_runner *runner;
    uint32_t threads; /* 0 if the nodes are other processes */
} sn_venue;

/* Describes it in `run` and `text`, as sn_runner_describe does. Whether or not this succeeds, call sn_venue_close. */
sn_status sn_venue_open(sn_venue *venue, const sn_placement *placement, uint32_t nodes, json_t *run, GString *text,
                        sn_error *err);
/* In process, the job takes `threads` threads, and several may run at once. */
sn_status sn_venue_run(sn_venue *venue, const sn_job *job, uint32_t threads, sn_error *err);
void sn_venue_close(sn_venue *venue);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_venue, sn_venue_close)
