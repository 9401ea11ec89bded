/* The spread of the trials' errors at each curve slot, for curves.csv. Its size does not grow with their number. */
#pragma once

#include "run/columns.h"

#define SN_CURVES_HEADER "slot,mean,min,p05,p25,p50,p75,p95,max\n"

/* An experiment's curves have no pointers, take sn_curves_bytes, and start as zeros. */
typedef struct sn_curve_point sn_curve_point;

size_t sn_curves_bytes(const sn_experiment *experiment);
void sn_curves_add(sn_curve_point *curves, const sn_experiment *experiment, const sn_result *result, bool first);
/* A line for each curve point, each starting with `prefix`. If there are more than `most_rows`, so many are picked
 * evenly, with the first and the last. */
void sn_curves_rows(const sn_curve_point *curves, const sn_experiment *experiment, uint64_t trials, const char *prefix,
                    uint32_t most_rows, GString *text);
