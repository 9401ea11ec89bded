/* The rules of Uykan's SIR-balancing networks, and Hopfield's discrete one. */
#include "rules/neuron.h"
#include "rules/formula.h"

SN_INLINE void step_sigmoids(const sn_block *block, size_t unit, size_t vectors, double slope, double alpha)
{
    sn_vec steps[4];
    for (size_t v = 0; v < vectors; v++) {
        steps[v] = slope * sn_neuron_error(block, unit + v * SN_WIDTH);
    }
    sn_vtanh_each(steps, vectors);
    for (size_t v = 0, u = unit; v < vectors; v++, u += SN_WIDTH) {
        sn_put(block->next + u, sn_fma(sn_splat(alpha), steps[v], sn_load(block->state + u)));
    }
}

static void step_sigmoid(const sn_block *shared)
{
    const sn_block block = *shared; /* a copy, which no store can change */
    const double slope = block.parameters[1] / 2;
    const double alpha = block.parameters[2];
    size_t unit = 0;
    for (; unit + (size_t)4 * SN_WIDTH <= block.count; unit += (size_t)4 * SN_WIDTH) {
        step_sigmoids(&block, unit, 4, slope, alpha);
    }
    for (; unit < block.count; unit += SN_WIDTH) {
        step_sigmoids(&block, unit, 1, slope, alpha);
    }
}

static void step_onebit(const sn_block *block)
{
    const double delta = block->parameters[1];
    const double dead_band = block->parameters[2];
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec error = sn_neuron_error(block, u);
        const sn_vec x = sn_load(block->state + u);
        sn_put(block->next + u, sn_select(error > dead_band, x + delta, sn_select(error < -dead_band, x - delta, x)));
    }
}

static void step_hopfield(const sn_block *block)
{
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec field = sn_load(block->field + u);
        const sn_vec x = sn_load(block->state + u);
        sn_put(block->next + u, sn_select(field > 0.0, sn_splat(1), sn_select(field < 0.0, sn_splat(-1), x)));
    }
}

#define SIGMA1 "sigma1", "steepness of the step", 10, .above = true

const sn_rule SN_SIMD(sn_rule_neuron_sigmoid) = {
    .model = "sir-network",
    .name = "sigmoid",
    .traits = SN_TRAIT_SIGMOID,
    .alias = "dsgm",
    .summary = "x + alpha tanh(sigma1 e/2), where e = I - a x (Uykan)",
    .parameters = {{SN_SIGMA2}, {SIGMA1}, {"alpha", "largest step", 0.1, .above = true, .step_size = true}},
    .step = step_sigmoid,
    .output = sn_sigmoid_output,
};

const sn_rule SN_SIMD(sn_rule_continuous_sigmoid) = {
    .model = "sir-network",
    .name = "continuous-sigmoid",
    .traits = SN_TRAIT_SIGMOID | SN_TRAIT_EULER,
    .alias = "csgm",
    .summary = "dx/dt = tanh(sigma1 e/2), by Euler steps (Uykan)",
    .parameters = {{SN_SIGMA2}, {SIGMA1}, {SN_DT, .step_size = true}},
    .step = step_sigmoid,
    .output = sn_sigmoid_output,
};

const sn_rule SN_SIMD(sn_rule_neuron_onebit) = {
    .model = "sir-network",
    .name = "onebit",
    .alias = "fs",
    .summary = "x + delta sign(e): a fixed step (Uykan)",
    .parameters = {{SN_SIGMA2},
                   {"delta", "size of the step", 0.1, .above = true, .step_size = true},
                   {"dead_band", "hold x while |e| is no larger, so that rounding cannot pick the sign", 1e-9}},
    .step = step_onebit,
    .output = sn_sigmoid_output,
};

const sn_rule SN_SIMD(sn_rule_neuron_hopfield) = {
    .model = "sir-network",
    .name = "hopfield",
    .traits = SN_TRAIT_SIGNS,
    .summary = "sign(I), keeping x if I = 0; the output is x (Hopfield)",
    .step = step_hopfield,
};

const sn_rule SN_SIMD(sn_rule_neuron_formula) = {
    SN_FORMULA_RULE("sir-network", "\"x + alpha * tanh(5 * e)\", alpha: 0.1"),
    .parameters = {{SN_SIGMA2}},
    .output = sn_sigmoid_output,
};
