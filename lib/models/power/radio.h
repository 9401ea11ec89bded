/* Exact answers for links with fixed gains. They come by iteration on the gains as the plan holds them (a dense or
 * sparse matrix, or a channel's paths), and by elimination where that is slow. All but the eigenvalues have the same
 * bits on every machine. */
#pragma once

#include "channel/paths.h"
#include "perron/perron.h"

typedef struct sn_radio {
    size_t links;
    const uint32_t *row_start, *senders; /* NULL if dense */
    const double *cross;                 /* gains from the others; a dense diagonal is 0 */
    const sn_paths *paths;               /* or these, of the whole network in one lane */
    const double *own, *noise_w, *target, *low_w, *high_w;
    const double *present; /* 0 for a link that is left out; its power is 0 */
    bool rough;            /* settle for 1e-9 */
} sn_radio;

/* An array over links with the padding that the functions below need, zeroed. The caller frees it. */
double *sn_radio_array(const sn_radio *radio);
/* What the others put in at each receiver, without noise. */
void sn_radio_cross(const sn_radio *radio, const double *power_w, double *heard_w);
/* The transpose: for each transmitter, its gains to the other receivers times their weights. */
void sn_radio_cross_back(const sn_radio *radio, const double *weights, double *caused);
void sn_radio_sirs(const sn_radio *radio, const double *power_w, double *sir);
/* One link's row of cross gains, as [link]. */
void sn_radio_row(const sn_radio *radio, size_t link, double *gains);
/* The work of one sn_radio_cross, roughly in multiplications. */
size_t sn_radio_work(const sn_radio *radio);

/* Bounds on the spectral radius of F, the cross gains scaled by target over own gain. They close unless the work runs
 * out, or `pivot` (0 for none) falls outside them first. */
sn_bracket sn_radio_radius_bounds(const sn_radio *radio, double pivot);

/* Solves p = clip(F p + u), starting from the powers given; from 0 they only rise. False if the answer was not reached,
 * or if some power passes SN_HUGE_POWER_W, as one of those returned then does. */
bool sn_radio_least_power(const sn_radio *radio, double *power_w);
#define SN_HUGE_POWER_W 1e100
/* The largest SIR that all links can share, and its powers: within each link's limits or, if `budget_w` is not 0,
 * within that total. With neither, noise cannot matter, and the largest power is 1 W. Both ends are infinite if there
 * is no largest. */
sn_bracket sn_radio_common_sir(const sn_radio *radio, double budget_w, double *power_w);
/* The same within each link's limits, but links on other resources than the worst one get as much as they can share.
 */
sn_bracket sn_radio_max_min(const sn_radio *radio, double *power_w);
/* Removes links one at a time, by clearing `present` (the radio's own), until all the rest can meet their targets. */
void sn_radio_remove(const sn_radio *radio, double *present);

/* wmmse.c: climbs from full power towards a local maximum of the sum rate, for at most `rounds`. */
void sn_radio_wmmse(const sn_radio *radio, size_t rounds, double *power_w);
/* In bit/s/Hz. */
double sn_sum_rate(const double *sir, size_t links);
