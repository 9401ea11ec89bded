/* With no placement option, a run's first trial goes to a process for each node, and all its trials run in process. The
 * two results of the first must agree. */
#pragma once

#include "cli/progress.h"
#include "live/runner.h"

/* It closes the runner once the first trial is done, and adds "agreed_trial" to the summary's `run`. The bar must have
 * been started for the whole job. */
sn_status sn_run_first_as_processes(sn_runner **runner, const sn_job *job, const sn_placement *placement,
                                    sn_progress_bar *bar, json_t *run, sn_error *err);
