/* Active link protection: served links aim a margin above target, and newcomers creep up by that margin. */
#include "rules/block.h"

static void step(const sn_block *block)
{
    const double delta = block->parameters[0];
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->next + u, delta * sn_min(sn_load(block->state + u), sn_needed_w(block, u)));
    }
}

const sn_rule SN_SIMD(sn_rule_alp) = {
    .model = "power-control",
    .name = "alp",
    .traits = SN_TRAIT_RAISED_GOAL,
    .summary = "delta p min(r, 1): active link protection (Bambos)",
    .parameters = {{"delta", "margin over the target, and a newcomer's growth", 1.1, .low = 1, .above = true}},
    .step = step,
};
