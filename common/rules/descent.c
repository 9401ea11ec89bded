/* The continuous Hopfield network's two ways down its energy, for outputs in [0, 1]. The engine clips the state. */
#include "rules/descent.h"

#include "rules/block.h"
#include "rules/formula.h"

enum { STEP, ANNEAL, ANNEAL_SLOTS, WIDTH };

/* Annealing pulls each output towards 1/2, ever more weakly. */
static sn_vec annealing(const sn_block *block)
{
    const double left = 1 - block->slot / block->parameters[ANNEAL_SLOTS];
    return sn_splat(left > 0 ? -block->parameters[ANNEAL] * left : 0);
}

static void step_clip(const sn_block *block)
{
    const sn_block b = *block; /* a copy that the stores cannot alias */
    const sn_vec pull = annealing(block);
    const double eta = b.parameters[STEP];
    for (size_t u = 0; u < b.count; u += SN_WIDTH) {
        const sn_vec v = sn_load(b.state + u);
        const sn_vec field = sn_fma(pull, v - 0.5, sn_load(b.field + u));
        sn_put(b.next + u, sn_fma(eta * sn_input_at(&b, SN_IN_STEP_SCALE, u), field, v));
    }
}

/* The start is given as outputs. */
static void init_tanh(const sn_block *block)
{
    for (size_t u = 0; u < block->count; u++) {
        const double state = block->parameters[WIDTH] * sn_atanh(2 * block->state[u] - 1);
        const double low = block->input[SN_IN_LOW * block->stride + u];
        block->next[u] = SN_MIN(SN_MAX(state, low), block->input[SN_IN_HIGH * block->stride + u]);
    }
}

static void step_tanh(const sn_block *block)
{
    const sn_block b = *block;
    const sn_vec pull = annealing(block);
    const sn_vec dt = sn_splat(b.parameters[STEP]);
    for (size_t u = 0; u < b.count; u += SN_WIDTH) {
        const sn_vec field = sn_fma(pull, sn_load(b.output + u) - 0.5, sn_load(b.field + u));
        sn_put(b.next + u, sn_fma(dt, field, sn_load(b.state + u)));
    }
}

static void output_tanh(const sn_block *block)
{
    sn_tanh_all(block->output, block->state, 1 / block->parameters[WIDTH], block->count);
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->output + u, (1.0 + sn_load(block->output + u)) * 0.5);
    }
}

/* clang-format off */
#define ANNEALING \
    {"anneal", "at first, take this times (v - 1/2) from the field; 7 suits tours", 0}, \
    {"anneal_slots", "annealing fades to nothing by this slot; by default 3000, more with delay", NAN, \
     .low = 1, .high = SN_MAX_SLOTS}

#define CLIP(model_name) { \
    .model = (model_name), \
    .name = "clip", \
    .traits = SN_TRAIT_GRADIENT, \
    .summary = "v + eta g / (sum of |weights|), held within [0, 1]", \
    .parameters = {{"eta", "the step; by default 1 / (longest delay + 1)", NAN, .above = true, .step_size = true}, \
                   ANNEALING}, \
    .step = step_clip}

#define TANH(model_name) { \
    .model = (model_name), \
    .name = "tanh", \
    .traits = SN_TRAIT_POTENTIAL, \
    .summary = "u + dt g, held within 10 widths of 0; the output is (1 + tanh(u / width)) / 2", \
    .parameters = {{"dt", "the step; by default it follows the weights and the longest delay", NAN, .above = true, \
                    .step_size = true}, \
                   ANNEALING, \
                   {"width", "of the sigmoid", 0.3, .low = 1e-9, .high = 1e9}}, \
    .init = init_tanh, \
    .step = step_tanh, \
    .output = output_tanh}
/* clang-format on */

const sn_rule SN_SIMD(sn_rule_gqkp_clip) = CLIP("gqkp");
const sn_rule SN_SIMD(sn_rule_gqkp_tanh) = TANH("gqkp");
const sn_rule SN_SIMD(sn_rule_tsp_clip) = CLIP("tsp");
const sn_rule SN_SIMD(sn_rule_tsp_tanh) = TANH("tsp");
const sn_rule SN_SIMD(sn_rule_gqkp_formula) = {SN_FORMULA_RULE("gqkp", "\"v + eta * scale * g\", eta: 1")};
const sn_rule SN_SIMD(sn_rule_tsp_formula) = {SN_FORMULA_RULE("tsp", "\"v + eta * scale * g\", eta: 1")};
