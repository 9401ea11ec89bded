/* What `sirnet run --resume` adds to a run: finding the folder, and making sure that it is this run's. */
#pragma once

#include "cli/options.h"
#include "experiment/experiment.h"

/* Accepts `--resume RUN` as well as `SCENARIO --out RUN --resume`, and leaves the options in the second form.
 * Returns what they now point to, for the caller to free; if that is not NULL, the scenario is the folder's own. */
char *sn_resume_options(sn_options *options, sn_error *err);
/* Whether anything has been written to the folder. */
bool sn_folder_is_used(const char *folder);
/* Its summary, if the run there is complete; else NULL. The caller owns it. */
json_t *sn_complete_summary(const char *folder);
/* Refuses an experiment other than the one saved in the folder. */
sn_status sn_resume_compare(const sn_experiment *experiment, const char *folder, sn_error *err);
/* Keeps other runs out of the folder until the descriptor is closed. */
int sn_folder_lock(const char *folder, sn_error *err);
