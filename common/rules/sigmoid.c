/* Our two readings of Uykan's sigmoid power control. Near the optimum both act as fm with beta = alpha sigma / 2. */
#include "rules/block.h"

static void step_relative(const sn_block *block)
{
    const double alpha = block->parameters[0];
    const double slope = block->parameters[1] / 2;
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec power_w = sn_load(block->state + u);
        const sn_vec push = sn_vtanh(slope * (sn_needed_w(block, u) / power_w - 1.0));
        sn_put(block->next + u, sn_fma(alpha * power_w, push, power_w));
    }
}

static void step_absolute(const sn_block *block)
{
    const sn_vec alpha_w = sn_splat(block->parameters[0]);
    const double slope_per_w = block->parameters[1] / 2;
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec power_w = sn_load(block->state + u);
        sn_put(block->next + u, sn_fma(alpha_w, sn_vtanh(slope_per_w * (sn_needed_w(block, u) - power_w)), power_w));
    }
}

const sn_rule SN_SIMD(sn_rule_sigmoid) = {
    .model = "power-control",
    .name = "sigmoid",
    .traits = SN_TRAIT_SIGMOID,
    .summary = "p (1 + alpha tanh(sigma (r - 1)/2)): a bounded step, free of units",
    .parameters = {{"alpha", "largest step, as a share of the power", 0.5, .above = true, .step_size = true},
                   {"sigma", "steepness of the sigmoid", 4, .above = true}},
    .step = step_relative,
};

const sn_rule SN_SIMD(sn_rule_sigmoid_abs) = {
    .model = "power-control",
    .name = "sigmoid-abs",
    .traits = SN_TRAIT_SIGMOID,
    .summary = "p + alpha tanh(sigma p (r - 1)/2): a bounded step in watts",
    .parameters = {{"alpha", "largest step", NAN, .above = true, .step_size = true, .unit = SN_WATTS},
                   {"sigma", "steepness of the sigmoid", NAN, .above = true, .unit = SN_PER_WATT}},
    .step = step_absolute,
};
