/* What the neurons' rules share. */
#pragma once

#include "rules/block.h"

#define SN_SIGMA2 "sigma2", "steepness of the output y = tanh(sigma2 x/2)", 2, .above = true
#define SN_DT "dt", "the time that one update covers", 0.01, .above = true

/* Every rule with a sigmoid output has sigma2 first. */
static inline void sn_sigmoid_output(const sn_block *block)
{
    const double slope = block->parameters[0] / 2;
    if (slope == 1) { /* the default, which needs no product */
        sn_tanh_all(block->output, block->state, 1, block->count);
    } else {
        sn_tanh_all(block->output, block->state, slope, block->count);
    }
}
