/* No control at all, to compare with. */
#include "rules/block.h"

static void step(const sn_block *block)
{
    memcpy(block->next, block->state, block->count * sizeof *block->next);
}

const sn_rule SN_SIMD(sn_rule_fixed) = {
    .model = "power-control",
    .name = "fixed",
    .traits = SN_TRAIT_CONSTANT,
    .summary = "p: every link keeps its starting power",
    .step = step,
};
