/* Close a share beta of the gap in dB. */
#include "rules/block.h"

static void step(const sn_block *block)
{
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->next + u, sn_needed_w(block, u) / sn_load(block->state + u));
    }
    sn_pow_all(block->next, block->next, block->parameters[0], block->count);
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->next + u, sn_load(block->state + u) * sn_load(block->next + u));
    }
}

const sn_rule SN_SIMD(sn_rule_log) = {
    .model = "power-control",
    .name = "log",
    .traits = SN_TRAIT_LINEAR,
    .summary = "p r^beta: an integrator in dB",
    .parameters = {{"beta", "share of the gap in dB closed by one update", 0.5, .above = true, .step_size = true}},
    .step = step,
};
