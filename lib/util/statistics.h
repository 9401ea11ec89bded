/* Running moments, and estimates with 95% confidence intervals. What is undefined is NAN. */
#pragma once

#include <math.h>
#include <stddef.h>

typedef struct sn_extent {
    double low, high;
} sn_extent;

/* The least and the largest; of no values, infinity and minus infinity. */
sn_extent sn_extent_of(const double *values, size_t count);

/* Welford's running mean; undefined values are left out, and `count` shows how many were not. */
typedef struct sn_moments {
    double count, mean, squares, least, most;
} sn_moments;

void sn_moments_add(sn_moments *moments, double value);
/* Of one value; NAN with fewer than two. */
double sn_moments_deviation(const sn_moments *moments);

typedef struct sn_interval {
    double value, lo, hi;
} sn_interval;

/* Values so far, and the range that they can take. It has no pointers. */
typedef struct sn_sample {
    sn_moments moments;
    double cubes;     /* of the distances from the mean */
    double low, high; /* either may be infinite */
} sn_sample;

/* Leaves out a value that is undefined. */
void sn_sample_add(sn_sample *sample, double value);

/* A value that is no estimate. */
static inline sn_interval sn_no_interval(double value)
{
    return (sn_interval){value, NAN, NAN};
}

/* Wilson's score interval, widened where it would cover too seldom: at one to three successes, or failures. */
sn_interval sn_share_interval(double successes, double trials);
/* Student's interval, widened on the side of any long tail. It needs two values that differ, and ignores the range. */
sn_interval sn_skewed_interval(const sn_sample *sample);
/* The same, kept within the range. It needs two values, and where they are all the same, a range with two ends. */
sn_interval sn_mean_interval(const sn_sample *sample);
/* For the difference of two shares on the same trials, from how many only the one or only the other won. It is Bonett
 * and Price's, which keeps some width when the two always agree. */
sn_interval sn_share_difference_interval(double gained, double lost, double trials);
