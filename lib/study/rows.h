/* The columns that sweep.csv and a search's probes.csv share. Each function starts its fields with a comma. */
#pragma once

#include "study/score.h"

void sn_keys_header(const sn_sweep *sweep, GString *text);
void sn_keys_row(const sn_sweep *sweep, uint32_t point, GString *text);
/* From `trials` to `failing_trial`. */
void sn_score_header(const sn_study *study, GString *text);
void sn_score_row(const sn_study *study, const sn_score *score, GString *text);
/* A column for each key of `names`, which a row's object may lack. */
void sn_json_header(const char *prefix, json_t *names, GString *text);
void sn_json_row(json_t *names, const json_t *object, GString *text);
json_t *sn_json_texts(char *const *texts, size_t count);
void sn_interval_header(const char *name, GString *text);
void sn_interval_row(sn_interval interval, GString *text);
void sn_number_field(double value, GString *text);
void sn_text_field(const char *field, GString *text);

/* Each appends arguments, after a space, that a shell will read back as they are. */
void sn_append_path(GString *text, const char *path);
void sn_append_plugins(GString *text, const sn_study *study);
/* Whether a trial failed, and a command could run it again. */
static inline bool sn_has_rerun(const sn_study *study, const sn_score *score)
{
    return score->failing_trial >= 0 && !study->facts[score->point].by_function;
}
/* Appends the command that runs a score's failing trial alone, with a full trace. `folder` is NULL for a command that
 * is run from inside it. `settings` holds any further "KEY=VALUE", or is NULL. */
void sn_append_rerun(GString *text, const sn_study *study, const sn_score *score, const char *folder,
                     const GPtrArray *settings);
/* The same as a field, which is empty if there is no such command. */
void sn_rerun_field(const sn_study *study, const sn_score *score, const GPtrArray *settings, GString *text);
