/* Dense linear algebra whose results feed a run, so that their bits must not depend on a library's. */
#pragma once

#include "base/basics.h"

static inline double sn_dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}

/* Replaces x by the solution of a x = x, by Gaussian elimination with row pivoting, which spoils `a`. Returns false if
 * a pivot is lost in rounding: beside the largest entry or, given zeroed `sizes` ([n][n]), beside what went into it. */
bool sn_eliminate(double *a, double *x, size_t n, double *sizes);
