/* What rules are written with. */
#pragma once

#include "math/vec_random.h"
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

/* Draws for SN_INTS units from `unit` on, of which the block may hold only the first half. */
SN_INLINE sn_vdraws sn_rule_draws(const sn_block *block, const sn_vkey *key, size_t unit, uint32_t group)
{
    sn_ints trial = {0};
    sn_ints node = {0};
    const size_t bytes = SN_INTS > 8 && unit + SN_INTS > block->count ? sizeof trial / 2 : sizeof trial;
    memcpy(&trial, block->trial + unit, bytes);
    memcpy(&node, block->node + unit, bytes);
    return sn_vdraw(key, SN_STREAM_RULE, trial, node, (uint32_t)block->slot, group);
}

/* to = sn_vpow(from, exponent). The processor overlaps the turns of two short loops better than those of one long. */
SN_INLINE void sn_pow_all(double *to, const double *from, double exponent, size_t count)
{
    for (size_t u = 0; u < count; u += SN_WIDTH) {
        sn_put(to + u, exponent * sn_vlog(sn_load(from + u)));
    }
    for (size_t u = 0; u < count; u += SN_WIDTH) {
        sn_put(to + u, sn_vexp(sn_load(to + u)));
    }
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
