/* Runs jobs where a placement says: in process, in lockstep or live. */
#pragma once

#include "cluster/placement.h"

/* It takes any number of jobs, one after another. */
typedef struct sn_runner sn_runner;

/* Starts whatever the placement needs for a network of this size; jobs may be larger or smaller.
 * Returns NULL and fills err on failure. Local nodes die with the calling thread. */
sn_runner *sn_runner_open(const sn_placement *placement, uint32_t nodes, sn_error *err);
sn_status sn_runner_run(sn_runner *runner, const sn_job *job, sn_error *err);
/* Whether the experiment would run free, or with guests. */
bool sn_runner_is_live(const sn_runner *runner, const sn_experiment *experiment);
/* Says in one line where the nodes are, and sets "processes" and "hosts" in the summary's "run" if there are any. */
void sn_runner_describe(sn_runner *runner, json_t *run, GString *text);
/* Ends every process that it started. That "run" then gets "restarts": how many lost ones were replaced. */
void sn_runner_close(sn_runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_runner, sn_runner_close)
