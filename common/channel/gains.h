/* The gain between each two links on each carrier, both ways: to a link's receiver, and from its transmitter. The
 * second needs every receiver's paths, so a block works out the whole network's, and keeps its own rows and columns. */
#pragma once

#include "channel/paths.h"

typedef struct sn_gains {
    const sn_plan *plan;
    const sn_term *term; /* with a channel, or else a fixed weight on each link of a whole plan */
    const sn_grid *grid; /* of the block */
    bool both_ways;
    double *heard;  /* [carrier][cell]: from the cell's sender to its unit's receiver */
    double *caused; /* [carrier][cell]: from its unit's transmitter to the sender's receiver */

    bool has_singles;
    float *singles; /* `heard` again, for many lanes of a whole random channel, whose gains have single precision */
    double *row;    /* [node] */
    sn_paths paths;
} sn_gains;

/* The plan and the grid must outlive it. */
void sn_gains_declare(sn_gains *gains, const sn_plan *plan, const sn_grid *grid, bool both_ways, sn_store *store);
/* Makes the drops of the grid's trials. */
void sn_gains_start(sn_gains *gains);
/* Enters each slot in turn, from 0. If `own` ([carrier][unit]) is not NULL, it brings that and the other gains up to
 * date; `fresh` says that they are so for the slot before. */
SN_SIMD_DECLARE(void, sn_gains_enter, (const sn_gains *gains, int32_t slot, double *own, bool fresh));

/* carriers_simd.c: sums one view over one carrier's `heard` or `caused`. */
SN_SIMD_DECLARE(void, sn_sum_gains, (const sn_grid *grid, const double *weights, const sn_sum *sum));

/* Puts a random channel's gains to one receiver in the drop's row. */
SN_SIMD_DECLARE(void, sn_draw_gain_row, (const sn_drop *drop, uint32_t mobile));
