/* Recomputes a saved run in this process. */
#pragma once

#include "run/job.h"

/* Runs the job as the folder's run went: from its record if it was free or had guests, and otherwise from the scenario
 * alone. `saved` is its summary. Fails at the first row of the record or of trials.csv that departs. `rows` gets how
 * many rows of the record agreed. The record of a run that did not finish ends in SN_INTERRUPTED.
 * Under earlier numerics, each trial runs to its recorded last slot, and only its states are compared. */
sn_status sn_replay(const sn_job *job, const char *folder, const json_t *saved, uint64_t *rows, sn_error *err);
