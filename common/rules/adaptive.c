/* A knapsack neuron that cannot rest on a broken constraint, from nothing but its own field.
 *
 * It first follows the method of multipliers: it integrates the constraints' pull, which gives its own share of the
 * Lagrange multipliers, while the objective fades. If it is still pulled once that has faded, it searches among the
 * corners, now and then taking the better value or a random one, until the pull is gone. */
#include "math/random.h"
#include "rules/block.h"
#include "rules/descent.h"

enum { ETA, PACE };
enum { OUTPUT, MULTIPLIER, WEIGHT, SWEEPS, STATES };

/* Time runs in sweeps of `pace` full steps. */
#define MULTIPLIER_GAIN 0.5
#define FADE 0.1
#define SEARCH_FROM 80.0
#define CHANCE_FROM 86.0 /* plain descent comes first, since it keeps most of a good answer */

static void init(const sn_block *block)
{
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_put(block->next + WEIGHT * block->stride + u, sn_splat(1));
    }
}

static double search(const sn_block *block, size_t u, double sweeps)
{
    const double v = block->state[u];
    const double pull = block->field[block->stride + u];
    const double curvature = 2 * block->input[SN_IN_HALF_CURVATURE * block->stride + u];
    const double least_pull = block->input[SN_IN_LEAST_PULL * block->stride + u];
    if (least_pull == 0) {
        return v + pull / curvature; /* a slack neuron takes up all that it can */
    }
    const bool on = v > 0.5;
    if (fabs(pull) <= least_pull) {
        return on;
    }
    const sn_draws draws = sn_draw((sn_address){block->plan->seed, SN_STREAM_RULE, (uint32_t)block->trial[u],
                                                (uint32_t)block->node[u], (uint32_t)block->slot});
    if (sn_word_uniform(draws.word[0]) * block->parameters[PACE] >= block->parameters[ETA]) {
        return on;
    }
    /* Chance cools and warms again: few constraints need much of it, and many need little. */
    const double cycle = 2 * block->parameters[PACE];
    const double cooled = (sweeps - CHANCE_FROM) - floor((sweeps - CHANCE_FROM) / cycle) * cycle;
    const double field = pull + curvature * (v - 0.5);
    if (sweeps >= CHANCE_FROM && sn_word_uniform(draws.word[1]) * (2 + cooled) < 1) {
        return !on;
    }
    return field == 0 ? on : field > 0;
}

static void step(const sn_block *block)
{
    const sn_block b = *block; /* a copy that the stores cannot alias */
    const double eta = b.parameters[ETA];
    const double tick = SN_MIN(eta / b.parameters[PACE], 1);
    sn_vec latest = {0};
    for (size_t u = 0; u < b.count; u += SN_WIDTH) {
        const sn_vec v = sn_load(b.state + u);
        const sn_vec multiplier = sn_load(b.state + MULTIPLIER * b.stride + u);
        const sn_vec weight = sn_load(b.state + WEIGHT * b.stride + u);
        const sn_vec sweeps = sn_load(b.state + SWEEPS * b.stride + u);
        const sn_vec pull = sn_load(b.field + b.stride + u);
        const sn_vec cornering = sn_input_at(&b, SN_IN_HALF_CURVATURE, u) * (2.0 * v - 1.0);
        const sn_vec penalty = pull + sn_select(sn_input_at(&b, SN_IN_LEAST_PULL, u) > 0.0, cornering, sn_splat(0));
        const sn_vec field = sn_fma(weight, sn_load(b.field + u) - penalty, penalty + multiplier);
        const sn_vec size =
            sn_fma(weight, sn_input_at(&b, SN_IN_OBJECTIVE_SIZE, u), sn_input_at(&b, SN_IN_PULL_SIZE, u));
        sn_put(b.next + u, v + eta * field / sn_select(size > 0.0, size, sn_splat(1)));

        /* The multiplier fades with the objective, so a corner that is stable stays so. */
        const sn_mask fading = sweeps < SEARCH_FROM;
        const sn_vec kept = sn_splat(1 - FADE * tick);
        sn_put(b.next + MULTIPLIER * b.stride + u,
               sn_select(fading, sn_fma(kept, multiplier, MULTIPLIER_GAIN * tick * pull), sn_splat(0)));
        sn_put(b.next + WEIGHT * b.stride + u, sn_select(fading, kept * weight, weight));
        sn_put(b.next + SWEEPS * b.stride + u, sweeps + tick);
        latest = sn_max(latest, sweeps);
    }
    bool searching = false;
    for (size_t i = 0; i < SN_WIDTH; i++) {
        searching |= latest[i] >= SEARCH_FROM;
    }
    for (size_t u = 0; searching && u < b.count; u++) {
        const double sweeps = b.state[SWEEPS * b.stride + u];
        if (sweeps >= SEARCH_FROM && b.input[SN_IN_HALF_CURVATURE * b.stride + u] > 0) {
            b.next[u] = search(block, u, sweeps);
        }
    }
}

const sn_rule SN_SIMD(sn_rule_gqkp_adaptive) = {
    .model = "gqkp",
    .name = "adaptive",
    .traits = SN_TRAIT_ADAPTIVE,
    .summary = "clip, with multipliers that each neuron adapts until the constraints hold",
    .parameters = {{"eta", "the step; by default 1 / (longest delay + 1)", NAN, .above = true, .step_size = true},
                   {"pace", "steps in which the objective fades by a tenth; by default the number of items, or 10", NAN,
                    .low = 1, .high = 1e6}},
    .own_states = STATES - 1,
    .extra_fields = 1,
    .init = init,
    .step = step,
};
