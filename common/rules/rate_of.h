/* A link's rate, on vectors. */
#pragma once

#include "math/vec_math.h"
#include "plan/plan.h"

/* What a rate is the logarithm of. */
SN_INLINE sn_vec sn_rate_factor(const Sirnet__Rates *rates, sn_vec signal_w, sn_vec field_w)
{
    return 1.0 + sn_min(sn_splat(rates->most_sir), signal_w / field_w) * (1 / rates->gap);
}

SN_INLINE sn_vec sn_bits_of(sn_vec factor)
{
    return sn_vlog(factor) * 1.4426950408889634;
}
