/* Where the nodes run. It is never part of the scenario, and never changes a result. */
#pragma once

#include "study/job.h"

#include <argp.h>

typedef struct sn_placement {
    bool in_process;
    uint32_t threads; /* 0: one for each core */
} sn_placement;

/* Fills the sn_placement that is its input. */
extern const struct argp sn_placement_argp;

/* Runs any number of jobs, one after another. */
typedef struct sn_runner sn_runner;

/* Starts whatever the placement needs for a network of this size. With no placement given, a `study` runs in process.
 * Returns NULL and fills err on failure. */
sn_runner *sn_runner_open(const sn_placement *placement, uint32_t nodes, bool study, sn_error *err);
sn_status sn_runner_run(sn_runner *runner, const sn_job *job, sn_error *err);
/* Adds "processes" and "hosts" to the summary's "run", and says in one line where the nodes are. */
void sn_runner_describe(const sn_runner *runner, json_t *run, GString *text);
/* Ends every process that it started. Takes NULL. */
void sn_runner_close(sn_runner *runner);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_runner, sn_runner_close)
