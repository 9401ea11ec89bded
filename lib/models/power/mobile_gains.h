/* What each mobile hears in a trial's drop. The points of a sweep ask for the same drops in turn, when their trials
 * start and when they end, so each thread remembers the last few. */
#pragma once

#include "models/power/power.h"

typedef struct sn_mobile_gains {
    double own;    /* the mean gain to its serving site */
    double others; /* the sum of those to the other sites; 0 for a pair, whose other paths are not worked out */
} sn_mobile_gains;

/* [mobile], in slot 0. Valid until this thread's next call. */
const sn_mobile_gains *sn_mobile_gains_of(const sn_experiment *experiment, uint32_t trial);
