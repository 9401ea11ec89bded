/* The values of one key up to which every pattern is safe, and from which one is not. */
#pragma once

#include "study/search.h"
#include "worst/worst.h"

/* Refuses a study whose patterns cannot be searched, before any trial is run. */
sn_status sn_check_worst_limits(const sn_search *search, const sn_study *study, sn_error *err);
/* What the options' `progress` counts up to. */
double sn_worst_limits_work(const sn_study *study, const sn_worst_options *options);
/* Adds "proved" to each of the summary's limits where patterns are random and theory has it, and in "proved_at" the
 * values that were checked on the way. Unless `proof_only`, adds "broken" too. */
sn_status sn_add_worst_limits(const sn_limit *limits, const sn_search *search, const sn_study *study,
                              const sn_worst_options *options, json_t *summary, sn_error *err);
/* `folder` is where the study is saved, or NULL. */
void sn_describe_worst_limits(const sn_search *search, const sn_study *study, const sn_worst_options *options,
                              const json_t *summary, const char *folder, GString *text);
