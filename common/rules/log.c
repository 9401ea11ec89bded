/* Close a share beta of the gap in dB. */
#include "rules/block.h"

static void step(const sn_block *block)
{
    const sn_vec beta = sn_splat(block->parameters[0]);
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec power_w = sn_load(block->state + u);
        sn_put(block->next + u, power_w * sn_vpow(sn_needed_w(block, u) / power_w, beta));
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
