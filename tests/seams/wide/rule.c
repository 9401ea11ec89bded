#include "seams/wide/wide.h"

static void step(const sn_block *block)
{
    const size_t half = block->plan->width * block->stride;
    const double beta = block->parameters[0];
    for (size_t row = 0; row < half; row += block->stride) {
        for (size_t at = row; at < row + block->count; at++) {
            const double interference = block->field[at];
            const double cost = block->field[half + at];
            block->next[at] = (1 - beta) * block->state[at] + beta / (interference + cost);
        }
    }
}

/* Scales a link's powers down until they add up to no more than 1. */
static void project(const sn_block *block)
{
    const size_t end = block->plan->width * block->stride;
    for (size_t unit = 0; unit < block->count; unit++) {
        double total = 0;
        for (size_t at = unit; at < end; at += block->stride) {
            total += block->next[at];
        }
        for (size_t at = unit; at < end; at += block->stride) {
            block->next[at] /= SN_MAX(total, 1);
        }
    }
}

/* The powers, and then a price for each. */
static void output(const sn_block *block)
{
    const size_t half = block->plan->width * block->stride;
    for (size_t row = 0; row < half; row += block->stride) {
        for (size_t at = row; at < row + block->count; at++) {
            block->output[at] = block->state[at];
            block->output[half + at] = 1 / (1 + block->state[at]);
        }
    }
}

const sn_rule sn_rule_wide_pricing = {
    .model = "wide",
    .name = "pricing",
    .summary = "p moves towards 1 / (interference + cost), within the budget",
    .parameters = {{"beta", "share of the way", 0.5, .high = 1}},
    .any_width = true,
    .extra_outputs = 1,
    .extra_fields = 1,
    .step = step,
    .project = project,
    .output = output,
};
