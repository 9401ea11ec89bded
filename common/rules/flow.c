/* Neurons that follow dx/dt = I - a x by Euler steps: Hopfield's continuous network, and the delayed memory. */
#include "rules/neuron.h"

SN_INLINE void relax(const sn_block *block, size_t component, double dt)
{
    for (size_t u = 0, at = component * block->stride; u < block->count; u += SN_WIDTH, at += SN_WIDTH) {
        const sn_vec x = sn_load(block->state + at);
        const sn_vec error = sn_fma(-sn_input_at(block, SN_IN_OWN, u), x, sn_load(block->field + at));
        sn_put(block->next + at, sn_fma(sn_splat(dt), error, x));
    }
}

static void step_hopfield(const sn_block *block)
{
    relax(block, 0, block->parameters[1]);
}

static void step_memory(const sn_block *block)
{
    for (size_t component = 0; component < block->plan->width; component++) {
        relax(block, component, block->parameters[0]);
    }
}

static void saturate(const sn_block *block)
{
    for (size_t component = 0; component < block->plan->width; component++) {
        for (size_t u = 0, at = component * block->stride; u < block->count; u += SN_WIDTH, at += SN_WIDTH) {
            sn_put(block->output + at, sn_clamp(sn_load(block->state + at), sn_splat(-1), sn_splat(1)));
        }
    }
}

const sn_rule SN_SIMD(sn_rule_continuous_hopfield) = {
    .model = "sir-network",
    .name = "continuous-hopfield",
    .traits = SN_TRAIT_EULER,
    .alias = "chopfield",
    .summary = "dx/dt = e, by Euler steps (Hopfield)",
    .parameters = {{SN_SIGMA2}, {SN_DT, .step_size = true}},
    .step = step_hopfield,
    .output = sn_sigmoid_output,
};

const sn_rule SN_SIMD(sn_rule_complex_memory) = {
    .model = "complex-memory",
    .name = "complex",
    .traits = SN_TRAIT_EULER,
    .summary = "dz/dt = -d z + A f(z(t)) + B f(z(t - tau)) + input, two pixels to a neuron (after Huang et al.)",
    .parameters = {{SN_DT}},
    .width = 2,
    .step = step_memory,
    .output = saturate,
};

const sn_rule SN_SIMD(sn_rule_real_memory) = {
    .model = "complex-memory",
    .name = "real",
    .traits = SN_TRAIT_EULER,
    .summary = "the same with real states, one pixel to a neuron",
    .parameters = {{SN_DT}},
    .step = step_memory,
    .output = saturate,
};
