/* summary.json, and the same in words. */
#pragma once

#include "study/score.h"

/* What is known before running: the setting and the exact answers. The caller owns it. */
json_t *sn_summary_new(const sn_experiment *experiment);
/* The first trial run. `final` is its last trace rows, as [column][node]. */
void sn_summary_add_first(json_t *summary, const sn_experiment *experiment, const sn_result *result,
                          const double *final);
void sn_summary_add_totals(json_t *summary, const sn_experiment *experiment, const sn_score *score);
/* Writes each very long list, such as final.power_w, to nodes/final_power_w.npy, and leaves {"file": NAME}. */
void sn_move_node_arrays(json_t *summary, sn_sink *sink, sn_error *err);
/* The caller frees the text. */
char *sn_summary_text(const json_t *summary);

/* What is about to run, and what theory says of it. */
void sn_describe_setting(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text);
