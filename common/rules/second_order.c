/* Over-relax from the power before last, by a weight that falls to 1 as the node's own updates add up. */
#include "rules/block.h"

enum { POWER, BEFORE, EXCESS, STATES };

static void init(const sn_block *block)
{
    for (size_t u = 0; u < block->count; u++) {
        block->next[BEFORE * block->stride + u] = block->next[u];
        block->next[EXCESS * block->stride + u] = 1 / 1.5;
    }
}

static void step(const sn_block *block)
{
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec excess = sn_load(block->state + EXCESS * block->stride + u);
        const sn_vec before_w = sn_load(block->state + BEFORE * block->stride + u);
        sn_put(block->next + u, (1.0 + excess) * sn_needed_w(block, u) - excess * before_w);
        sn_put(block->next + BEFORE * block->stride + u, sn_load(block->state + u));
        /* It ends at 0, not among the subnormal numbers, which are slow. */
        sn_put(block->next + EXCESS * block->stride + u, sn_select(excess > 1e-30, excess / 1.5, sn_splat(0)));
    }
}

const sn_rule SN_SIMD(sn_rule_second_order) = {
    .model = "power-control",
    .name = "second-order",
    .traits = SN_TRAIT_OVERSHOOTS,
    .summary = "w r p(k) + (1 - w) p(k-1), w = 1 + 1.5^-(k+1) (Jantti and Kim)",
    .own_states = STATES - 1,
    .init = init,
    .step = step,
};
