/* The gain of a site's antenna (TR 38.901, table 7.3-1), towards a vector of directions. */
#pragma once

#include "channel/channel.h"
#include "math/vec_math.h"

#define SN_DEGREE (SN_PI / 180)
#define SN_MOST_ATTENUATION_DB 30.0

/* The part of the gain that a mast's sectors share. */
typedef struct sn_elevation {
    sn_vec attenuation_db; /* of one element */
    sn_vec column;         /* what the column multiplies an element's gain by */
} sn_elevation;

SN_INLINE sn_vec sn_attenuation_db(sn_vec off_deg, double beamwidth_deg)
{
    return off_deg * off_deg * (12 / (beamwidth_deg * beamwidth_deg));
}

/* `sine` is that of the angle below the horizon, and `tilt_sine` that of the tilt. */
SN_INLINE sn_elevation sn_elevation_at(const sn_antenna *antenna, sn_vec sine, double tilt_sine)
{
    const double elements = antenna->elements;
    const sn_vec half_phase = (sine - tilt_sine) * (SN_PI / 2);
    const sn_vec one = SN_SLEEF(sin, u35)(half_phase);
    const sn_vec ratio =
        sn_select(sn_abs(one) < 1e-9, sn_splat(elements), SN_SLEEF(sin, u35)(elements * half_phase) / one);
    const double deepest_null = 1e-12; /* a path with no gain at all would have an infinite loss */
    return (sn_elevation){sn_attenuation_db(SN_SLEEF(asin, u35)(sine) / SN_DEGREE, antenna->vertical_beamwidth_deg),
                          sn_max(ratio * ratio / elements, sn_splat(deepest_null))};
}

/* `off_deg` is the angle from the sector's azimuth, within 540 degrees either way. */
SN_INLINE sn_vec sn_element_dbi(const sn_antenna *antenna, sn_elevation elevation, sn_vec off_deg)
{
    const sn_vec around_deg = sn_min(sn_abs(off_deg), sn_abs(360.0 - sn_abs(off_deg)));
    return antenna->gain_dbi - sn_min(elevation.attenuation_db + sn_attenuation_db(around_deg, antenna->beamwidth_deg),
                                      sn_splat(SN_MOST_ATTENUATION_DB));
}
