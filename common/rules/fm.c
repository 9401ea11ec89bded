/* Move a share beta of the way to the power that would meet the target. */
#include "rules/block.h"

static void step(const sn_block *block)
{
    const double beta = block->parameters[0];
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->next + u, (1 - beta) * sn_load(block->state + u) + beta * sn_needed_w(block, u));
    }
}

const sn_rule SN_SIMD(sn_rule_fm) = {
    .model = "power-control",
    .name = "fm",
    .traits = SN_TRAIT_LINEAR | SN_TRAIT_AFFINE,
    .alias = "dcpc",
    .summary = "p (1 - beta + beta r): track a target SIR (Foschini and Miljanic)",
    .parameters = {{"beta", "share of the gap closed by one update", 1, .above = true, .step_size = true}},
    .step = step,
};
