/* One trial's places, serving sites and mean gains: everything about a channel but its fast fading. */
#pragma once

#include "base/isa.h"
#include "channel/channel.h"

typedef struct sn_xy {
    double x, y;
} sn_xy;

typedef struct sn_mobile {
    sn_xy at, heading;
    uint32_t site;
    uint32_t shift, turn; /* its draws for mast m are those of mast m - shift, times `turn` unless that is 0 */
    bool indoor;
    double height_m;
    double depth_m, wall_db; /* indoors: how far in it is, and all that the building takes */
} sn_mobile;

/* A view of memory that holds no pointers, and so may be saved and moved. */
typedef struct sn_drop {
    const sn_channel *channel;
    uint64_t seed;
    uint32_t count; /* of mobiles */
    size_t width;   /* the sites, padded to whole vectors */
    struct sn_drop_time {
        uint32_t trial, step;
    } * time;
    sn_mobile *mobiles;
    double *site_x, *site_y;
    double *row;   /* [site] */
    double *table; /* [mobile][site]; NULL if rows are worked out when asked for */
    float *shadow; /* [mobile][mast], with unit variance; NULL unless mobiles move */
    bool *sight;   /* [mobile][site], or the last row if there is no table; NULL unless the fading needs it */
} sn_drop;

size_t sn_drop_bytes(const sn_channel *channel, uint32_t mobiles);
sn_drop sn_drop_view(const sn_channel *channel, uint32_t mobiles, uint64_t seed, void *memory);

void sn_drop_begin(const sn_drop *drop, uint32_t trial);
/* Moves on by the channel's step_slots. */
void sn_drop_step(const sn_drop *drop);

/* A mobile's mean gain to each site, valid until the next call. */
const double *sn_drop_row(const sn_drop *drop, uint32_t mobile);
double sn_drop_own_gain(const sn_drop *drop, uint32_t mobile);

/* Whether nothing stands in the path, whose gain must be the last that was asked for. So it is with given gains. */
static inline bool sn_drop_in_sight(const sn_drop *drop, uint32_t mobile, uint32_t site)
{
    return !drop->sight || drop->sight[(drop->table ? mobile * drop->width : 0) + site];
}

/* The shifts that leave a wrapped world the same: none, then the six shortest. Returns 7, or 1 if it is not wrapped. */
size_t sn_wrap_images(const sn_channel *channel, sn_xy images[7]);

/* propagation_simd.c: gain[site] in the current step, from site `begin` (a multiple of the vectors' width) to at least
 * `end`. With antennas, ask for the whole row. If mobiles move, each path must be asked for exactly once a step. */
SN_SIMD_DECLARE(void, sn_propagate, (const sn_drop *drop, uint32_t mobile, size_t begin, size_t end, double *gain));
