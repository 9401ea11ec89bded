/* A pattern as scripts, as a scenario and in words. */
#pragma once

#include "worst/pattern.h"

/* How many rows its scripts have. */
size_t sn_witness_rows(const sn_space *space, const sn_pattern *pattern);
/* The space's scenario, with the pattern in place of its laws. The caller owns it. Returns NULL and fills err on
 * failure. */
sn_experiment *sn_witness_experiment(const sn_space *space, const sn_pattern *pattern, uint32_t slots, sn_error *err);
/* Whether the trials of the space's scenario differ by more than their patterns. */
bool sn_trials_differ(const sn_space *space);
/* Whether one fixed delay serves all positive weights and another all negative ones, and if so, which. */
bool sn_splits_by_sign(const sn_space *space, const sn_pattern *pattern, int32_t delays[2]);
/* Appends a sentence or two. */
void sn_describe_pattern(const sn_space *space, const sn_pattern *pattern, GString *text);
/* The first slots of the first links, for the report: a CSV table with a column for each link, report and firing. */
void sn_witness_timeline(const sn_space *space, const sn_pattern *pattern, GString *csv);

/* shrink.c: makes the pattern shorter and plainer for as long as `keeps` accepts that. */
typedef bool sn_pattern_test(void *context, const sn_pattern *pattern);
void sn_shrink(const sn_space *space, sn_pattern **pattern, sn_pattern_test *keeps, void *context, sn_budget *budget);
