/* Rules that seek the largest common SIR. Each slot they share one network-wide factor, so they are not fully
 * distributed. */
#include "rules/block.h"

enum { POWER, CEILING, FLOOR, OUTPUTS };

/* next = share * p + p / sir */
SN_INLINE void step(const sn_block *block, double share)
{
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec per_sir_w = sn_load(block->field + u) / sn_input_at(block, SN_IN_OWN, u);
        sn_put(block->next + u, share * sn_load(block->state + u) + per_sir_w);
    }
}

static void step_zander(const sn_block *block)
{
    step(block, 1);
}

static void step_inverse(const sn_block *block)
{
    step(block, 0);
}

/* The limits travel with the power, so that every process can rescale every node. With no limit, the largest is 1 W. */
static void output(const sn_block *block)
{
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec high_w = sn_input_at(block, SN_IN_HIGH, u);
        sn_put(block->output + u, sn_load(block->state + u));
        sn_put(block->output + CEILING * block->stride + u, sn_select(high_w < INFINITY, high_w, sn_splat(1)));
        sn_put(block->output + FLOOR * block->stride + u, sn_input_at(block, SN_IN_LOW, u));
    }
}

static void rescale(double *outputs, size_t stride, uint32_t nodes, uint32_t lanes)
{
    const double *ceiling_w = outputs + CEILING * stride;
    const double *floor_w = outputs + FLOOR * stride;
    double tightest[SN_MAX_LANES];
    for (uint32_t lane = 0; lane < lanes; lane++) {
        tightest[lane] = 1e-300;
    }
    for (size_t row = 0; row < (size_t)nodes * lanes; row += lanes) {
        for (uint32_t lane = 0; lane < lanes; lane++) {
            tightest[lane] = SN_MAX(tightest[lane], outputs[row + lane] / ceiling_w[row + lane]);
        }
    }
    for (size_t row = 0; row < (size_t)nodes * lanes; row += lanes) {
        for (size_t u = row; u < row + lanes; u++) {
            const double share = outputs[u] / ceiling_w[u] / tightest[u - row]; /* exactly 1 for the tightest */
            outputs[u] = share > 0 ? SN_MAX(floor_w[u], share * ceiling_w[u]) : 0;
        }
    }
}

#define BALANCING .model = "power-control", .extra_outputs = OUTPUTS - 1, .output = output, .rescale = rescale

const sn_rule SN_SIMD(sn_rule_zander) = {
    BALANCING,
    .name = "zander",
    .summary = "p (1 + 1/sir), then all divided by the largest: the largest common SIR (Zander)",
    .step = step_zander,
};

const sn_rule SN_SIMD(sn_rule_grandhi) = {
    BALANCING,
    .name = "grandhi",
    .summary = "p / sir, then all divided by the largest: the largest common SIR (Grandhi)",
    .step = step_inverse,
};

const sn_rule SN_SIMD(sn_rule_maxmin) = {
    BALANCING,
    .name = "maxmin",
    .summary = "p / sir, then all scaled until one is at its maximum: the largest common SIR",
    .step = step_inverse,
};
