/* summary.json, and the same in words. */
#pragma once

#include "run/fold.h"

/* What is known before running: the setting and the exact answers. The caller owns it. */
json_t *sn_summary_new(const sn_experiment *experiment);
/* The first trial run. `final` is its last trace rows, as [column][node]. */
void sn_summary_add_first(json_t *summary, const sn_experiment *experiment, const sn_result *result,
                          const double *final);
void sn_summary_add_totals(json_t *summary, const sn_experiment *experiment, const sn_fold *fold);
/* The caller frees the text. */
char *sn_summary_text(const json_t *summary);
sn_status sn_summary_save(const json_t *summary, const char *folder, sn_error *err);
/* Draws the report, then saves the summary, marked complete unless `err` holds a failure. It goes last, so that one
 * that says complete vouches for the whole folder. Returns err->status. */
sn_status sn_summary_close(json_t *summary, const char *folder, sn_error *err);

/* What is about to run, and what theory says of it. */
void sn_tell_setting(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_tell_results(const sn_experiment *experiment, const json_t *summary, GString *text);
