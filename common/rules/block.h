/* What rules are written with. */
#pragma once

#include "math/vec_math.h"
#include "rules/radio.h"
#include "rules/rule.h"

#include <math.h>

SN_INLINE sn_vec sn_input_at(const sn_block *block, sn_input input, size_t unit)
{
    return sn_load(block->input + input * block->stride + unit);
}

/* The power that would meet a mobile's target: p r, where r is target over reported SIR. Defined at p = 0 too. */
SN_INLINE sn_vec sn_needed_w(const sn_block *block, size_t unit)
{
    return sn_input_at(block, SN_IN_TARGET, unit) * sn_load(block->field + unit) / sn_input_at(block, SN_IN_OWN, unit);
}

/* A neuron's error e = I - a x, which is 0 where its fictitious SIR is 1. */
SN_INLINE sn_vec sn_neuron_error(const sn_block *block, size_t unit)
{
    return sn_fma(-sn_input_at(block, SN_IN_OWN, unit), sn_load(block->state + unit), sn_load(block->field + unit));
}

/* to = tanh(slope * from). */
SN_INLINE void sn_tanh_all(double *to, const double *from, double slope, size_t count)
{
    size_t u = 0;
    for (; u + 4 * SN_WIDTH <= count; u += 4 * SN_WIDTH) {
        sn_vec values[4];
        for (size_t v = 0; v < 4; v++) {
            values[v] = slope * sn_load(from + u + v * SN_WIDTH);
        }
        sn_vtanh_each(values, 4);
        for (size_t v = 0; v < 4; v++) {
            sn_put(to + u + v * SN_WIDTH, values[v]);
        }
    }
    for (; u < count; u += SN_WIDTH) {
        sn_put(to + u, sn_vtanh(slope * sn_load(from + u)));
    }
}
