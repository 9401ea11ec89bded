/* The gains that a block of links needs, for a batch of trials.
 *
 * A receiver is a mobile on the downlink, a cell on the uplink. Its columns are the transmitters of other cells
 * (its sources): cells on the downlink, mobiles on the uplink. What it hears of its own cell comes through the mobiles'
 * own paths, which are kept apart, so that no sum ever has a signal taken out of it again. */
#pragma once

#include "channel/site_grid.h"
#include "couplings/coupling.h"

/* Arrays are [column][unit], where a unit is a row in a lane. Those of the fading hold one carrier after another. */
typedef struct sn_path_set {
    uint32_t rows, columns;
    size_t units;
    int32_t *trial, *id; /* [unit]: the address of its draws */
    double *mean;
    float *re, *im; /* the amplitude under Gauss-Markov fading */
    float *samples; /* or under Jakes's spectrum, as in channel/jakes.h */
    size_t width;   /* the lanes, or one or two chunks of rows if there is one lane */
    float *fades;   /* [place][path]: what fading multiplies each mean by */
    double *faded;  /* that product, in the present slot */
    bool rician;
    float *steady; /* if so, the steady amplitude, where the scattered part has a power of 1 */
} sn_path_set;

typedef struct sn_paths {
    const sn_channel *channel;
    uint64_t seed;
    uint32_t nodes, first, count, lanes;
    bool receiver_per_link; /* a receiver for each link of the block, not one for each cell of the network */
    bool pruned;            /* only the strongest sources are kept, so they differ between lanes */
    bool only_sums;         /* only sn_paths_sum reads the cross paths, so they need no `faded` */
    uint32_t ahead;         /* how many slots' fades are worked out at once */
    uint32_t own_first;     /* the mobile of the first own path */
    sn_path_set cross, own;
    int32_t *source; /* of each cross path */
    int32_t *cell;   /* [mobile][lane] */
    unsigned char *drops;

    double *cell_total, *cell_rest;      /* [cell][lane] */
    double *beside;                      /* [own unit]: from the others in its cell */
    double *heard;                       /* [receiver unit]: from other cells */
    uint32_t *place;                     /* which of those is the present slot */
    double *repeated;                    /* [column][sn_repeated_width]: powers by resource, if resources repeat */
    double *candidate_gains, *strongest; /* [transmitter], [column] */
    sn_site_grid site_grid;
} sn_paths;

/* For the plan's block, or for the whole network if the plan is the coordinator's. */
void sn_paths_declare(sn_paths *paths, const sn_plan *plan, const sn_channel *channel, sn_store *store);
/* The paths as one of the plan's carriers has them: the same mean gains, with fading of its own. */
sn_paths sn_paths_carrier(const sn_paths *first, uint32_t carrier);
/* Makes each lane's drop. Faded gains hold once slot 0 has been entered. */
void sn_paths_start(const sn_paths *paths, const int32_t *trials);
/* Enters each slot in turn, from 0. Returns whether the mean gains changed. */
bool sn_paths_advance(const sn_paths *paths, int32_t slot);
/* A lane's drop. Unless mean gains change, only the last lane's is kept. */
sn_drop sn_paths_drop(const sn_paths *paths, uint32_t lane);

static inline const double *sn_path_gains(const sn_paths *paths, const sn_path_set *set)
{
    return paths->channel->fading ? set->faded : set->mean;
}

static inline const float *sn_path_fades(const sn_paths *paths, const sn_path_set *set)
{
    return set->fades + *paths->place * set->columns * set->units;
}

/* If receivers take the resources in turn, a run of them hears a run of powers. This is room for a chunk of them from
 * any resource; 0 if they do not. */
static inline size_t sn_repeated_width(const sn_paths *paths)
{
    const bool repeats = paths->lanes == 1 && !paths->pruned && paths->channel->even_load;
    return repeats ? sn_channel_resources(paths->channel) + (size_t)SN_CHUNK - 1 : 0;
}

static inline size_t sn_own_unit(const sn_paths *paths, uint32_t mobile, uint32_t lane)
{
    return (size_t)(mobile - paths->own_first) * paths->lanes + lane;
}

static inline size_t sn_receiver_unit(const sn_paths *paths, uint32_t mobile, uint32_t lane)
{
    const size_t receiver =
        paths->receiver_per_link ? mobile - paths->first : (size_t)paths->cell[(size_t)mobile * paths->lanes + lane];
    return receiver * paths->lanes + lane;
}

/* Puts the mean gain from each of a receiver's transmitters in `candidate_gains`, with 0 for its own cell's. Returns
 * how many there are. `receiver` is a mobile or a cell. */
uint32_t sn_paths_candidates(const sn_paths *paths, const sn_drop *drop, uint32_t receiver);
/* The source that is a receiver's transmitter number `place`. */
static inline int32_t sn_paths_source(const sn_paths *paths, uint32_t receiver, uint32_t place)
{
    const sn_channel *channel = paths->channel;
    const uint32_t resources = sn_channel_resources(channel);
    return (int32_t)(channel->downlink ? place * resources + channel->resource[receiver]
                                       : channel->members[channel->member_start[receiver % resources] + place]);
}

/* fading_simd.c */
SN_SIMD_DECLARE(void, sn_paths_fade, (const sn_paths *paths, int32_t slot, bool stepped));
/* sums_simd.c: the interference when all receivers have one view of the powers. */
SN_SIMD_DECLARE(void, sn_paths_sum, (const sn_paths *paths, const sn_sum *sum));
/* weights_simd.c: a link's row of the gain matrix, with 0 for itself. It writes only those on the same resource. */
SN_SIMD_DECLARE(void, sn_paths_row, (const sn_paths *paths, uint32_t mobile, uint32_t lane, double *gains));
/* The same for every cell of the block's grid. `row` is room for [node]. */
SN_SIMD_DECLARE(void, sn_paths_weights, (const sn_paths *paths, const sn_grid *grid, double *row, double *weights));
