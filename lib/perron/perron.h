/* The spectral radius of a matrix with no negative entry, between bounds that are proved up to rounding. */
#pragma once

#include "perron/elimination.h"

typedef struct sn_bracket {
    double low, high;
} sn_bracket;

/* Whether it is narrow enough to be given as one number. */
static inline bool sn_is_closed(sn_bracket bracket)
{
    return bracket.low >= bracket.high * (1 - 1e-8);
}

/* What two brackets of one number say together. */
static inline sn_bracket sn_overlap_of(sn_bracket a, sn_bracket b)
{
    const double high = MIN(a.high, b.high);
    return (sn_bracket){MIN(MAX(a.low, b.low), high), high};
}

/* The bounds close to 1e-12, unless the work runs out, or `pivot` (0 for none) falls outside them first. */
sn_bracket sn_perron_root(const sn_csr *matrix, double pivot);

/* The spectral radius of any dense matrix, which it spoils, and its eigenvalues: n real parts, then n imaginary ones.
 * NAN on failure. They come from LAPACK, so their bits may differ between machines. */
double sn_eigenvalues(double *matrix, size_t n, double *values);
