/* The linear model's rules. */
#include "rules/block.h"
#include "rules/formula.h"

static void step(const sn_block *block)
{
    const double share = block->parameters[0];
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->next + u, (1 - share) * sn_load(block->state + u) + share * sn_load(block->field + u));
    }
}

const sn_rule SN_SIMD(sn_rule_relax) = {
    .model = "linear",
    .name = "relax",
    .traits = SN_TRAIT_AFFINE,
    .summary = "(1 - step) x + step (B x + c): relaxation, as in Jacobi's method",
    .parameters = {{"step", "share of the gap closed by one update", 1, .above = true, .step_size = true}},
    .step = step,
};

const sn_rule SN_SIMD(sn_rule_linear_formula) = {SN_FORMULA_RULE("linear", "\"x + gain * (field - x)\", gain: 0.5")};
