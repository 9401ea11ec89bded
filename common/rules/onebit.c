/* Go up one step if the SIR is short, and otherwise down. */
#include "rules/block.h"

static void step(const sn_block *block)
{
    const double factor = sn_from_db(block->parameters[0]);
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec power_w = sn_load(block->state + u);
        sn_put(block->next + u, sn_select(sn_needed_w(block, u) > power_w, power_w * factor, power_w / factor));
    }
}

const sn_rule SN_SIMD(sn_rule_onebit) = {
    .model = "power-control",
    .name = "onebit",
    .summary = "one step up if r > 1, otherwise one down (Herdtner and Chong)",
    .traits = SN_TRAIT_FIXED_STEP,
    .parameters = {{"step_db", "size of the step", 1, .above = true, .step_size = true}},
    .step = step,
};
