/* Exact answers for links with fixed gains. They come by iteration on the matrix as the plan holds it, dense or sparse.
 */
#pragma once

#include "base/basics.h"

typedef struct sn_radio {
    size_t links;
    const uint32_t *row_start, *senders; /* NULL if dense */
    const double *cross;                 /* gains from the others; a dense diagonal is 0 */
    const double *own, *noise_w, *target, *low_w, *high_w;
} sn_radio;

typedef struct sn_bracket {
    double low, high;
} sn_bracket;

/* Noise plus what the others put in. */
double sn_radio_interference_w(const sn_radio *radio, size_t link, const double *power_w);

/* Bounds on the spectral radius of F, the cross gains scaled by target over own gain. They close to 1e-13 unless the
 * work runs out, or `pivot` (0 for none) falls outside them first. The same bits on every machine. */
sn_bracket sn_radio_radius_bounds(const sn_radio *radio, double pivot);
/* The radius itself, for reporting: LAPACK takes over where iteration is slow. */
double sn_radio_radius(const sn_radio *radio);
/* F's eigenvalues, from LAPACK; false if the network is too large for that. */
bool sn_radio_eigenvalues(const sn_radio *radio, double *real, double *imaginary);

/* Solves p = clip(F p + u). False if there is no finite answer, or it was not reached. */
bool sn_radio_least_power(const sn_radio *radio, double *power_w);
/* The largest SIR that all links can share, and its powers: within each link's maximum or, if `budget_w` is not 0,
 * within that total. With neither, noise cannot matter, and the largest power is 1 W. The same bits on every machine.
 */
double sn_radio_common_sir(const sn_radio *radio, double budget_w, double *power_w);
