/* The lines of trials.csv and curves.csv. A sweep puts its own `point` column in front of each. */
#pragma once

#include "run/columns.h"
#include "run/fold.h"

/* These two leave the line open. */
void sn_trials_header(const sn_measure *measures, GString *text);
void sn_trials_row(const sn_result *result, const sn_trial_row *row, GString *text);
void sn_curves_header(GString *text);
/* A line for each curve point, each starting with `prefix`. */
/* If there are more than `most_rows`, so many are picked evenly, with the first and the last. */
void sn_curves_rows(const sn_experiment *experiment, const sn_fold *fold, const char *prefix, uint32_t most_rows,
                    GString *text);
