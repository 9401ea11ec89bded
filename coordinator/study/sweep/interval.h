/* Estimates with 95% confidence intervals. What is undefined is NAN. */
#pragma once

#include "study/fold.h"

typedef struct sn_interval {
    double value, lo, hi;
} sn_interval;

/* Wilson's score interval, which holds up at shares near 0 and 1. */
sn_interval sn_share_interval(double successes, double trials);
/* Student's interval; it needs two values. */
sn_interval sn_mean_interval(const sn_moments *moments);
/* For the difference of two shares on the same trials, from how many only the one or only the other won. It is Bonett
 * and Price's, which keeps some width when the two always agree. */
sn_interval sn_share_difference_interval(double gained, double lost, double trials);
