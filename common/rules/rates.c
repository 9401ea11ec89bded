/* The rules that seek rate. Each wants a power on each carrier that falls as its budget's multiplier mu rises, and
 * takes the least mu from 0 up at which it keeps within the budget. */
#include "rules/rates.h"

#include "rules/block.h"

typedef enum method { WMMSE, PRICING, WATER_FILLING } method;

/* One carrier of some links, as last reported, and the sum of the prices that they hold. */
typedef struct carrier {
    sn_vec weight, gain, field_w, power_w, price, cost;
} carrier;

typedef struct rows {
    const double *gain, *field_w, *power_w, *price, *cost;
} rows;

SN_INLINE rows rows_of(const sn_block *block)
{
    const size_t half = block->plan->width * block->stride;
    return (rows){.gain = sn_block_reported(block, SN_REPORTED_GAIN),
                  .field_w = sn_block_reported(block, SN_REPORTED_MEASURED_FIELD),
                  .power_w = sn_block_reported(block, SN_REPORTED_STATE),
                  .price = block->plan->prices && !block->report ? block->output + half : NULL,
                  .cost = block->plan->prices ? block->field + half : NULL};
}

SN_INLINE carrier carrier_at(const rows *from, sn_vec weight, size_t at, method how)
{
    carrier one = {.weight = weight, .gain = sn_load(from->gain + at), .field_w = sn_load(from->field_w + at)};
    if (how != WATER_FILLING) {
        one.cost = sn_load(from->cost + at);
    }
    if (how == WMMSE) {
        one.power_w = sn_load(from->power_w + at);
        one.price = from->price ? sn_load(from->price + at) : SN_PRICE(weight, one.gain * one.power_w, one.field_w);
    }
    return one;
}

SN_INLINE sn_vec wanted_w(const carrier *one, sn_vec mu, method how)
{
    if (how != WMMSE) {
        return one->weight / (one->cost + mu) - one->field_w / one->gain;
    }
    const sn_vec growth = SN_WMMSE_GROWTH(one->weight, one->gain, one->field_w, one->price, one->cost + mu);
    return sn_select(one->power_w > 0.0, one->power_w * growth * growth, sn_splat(0));
}

/* How fast the wanted power falls as mu rises. */
SN_INLINE sn_vec fall_of(const carrier *one, sn_vec mu, sn_vec power_w, method how)
{
    const sn_vec cost = one->cost + mu;
    return how == WMMSE ? 2.0 * power_w / (one->gain * one->price + cost) : one->weight / (cost * cost);
}

/* The mu at which this carrier alone would take the whole budget. */
SN_INLINE sn_vec mu_alone(const carrier *one, sn_vec budget_w, method how)
{
    if (how != WMMSE) {
        return one->weight / (budget_w + one->field_w / one->gain) - one->cost;
    }
    return one->weight * one->gain / one->field_w * sn_sqrt(one->power_w / budget_w) - one->gain * one->price -
           one->cost;
}

/* The total is convex in mu, so Newton's method rises to the answer from below and never passes it. Each lane stops by
 * itself, so its result does not depend on the others. */
SN_INLINE sn_vec find_mu(const carrier *all, uint32_t carriers, sn_vec low_w, sn_vec budget_w, method how)
{
    enum { MOST_STEPS = 100 };
    sn_vec mu = {0};
    for (uint32_t c = 0; c < carriers; c++) {
        mu = sn_max(mu_alone(&all[c], budget_w, how), mu);
    }
    for (int step = 0; step < MOST_STEPS; step++) {
        sn_vec excess_w = -budget_w;
        sn_vec fall = {0};
        for (uint32_t c = 0; c < carriers; c++) {
            const sn_vec power_w = wanted_w(&all[c], mu, how);
            excess_w += sn_max(power_w, low_w);
            fall += sn_select(power_w > low_w, fall_of(&all[c], mu, power_w, how), sn_splat(0));
        }
        const sn_vec next = mu + excess_w / fall;
        const sn_mask rises = (next > mu) & (next < INFINITY) & (excess_w > 1e-15 * budget_w);
        if (!sn_any(rises)) {
            break;
        }
        mu = sn_select(rises, next, mu);
    }
    return mu;
}

SN_INLINE sn_vec damped_w(sn_vec state_w, sn_vec wanted, sn_vec low_w, sn_vec budget_w, double step)
{
    const sn_vec next_w = (1 - step) * state_w + step * sn_clamp(wanted, low_w, budget_w);
    return sn_select(next_w <= SN_SILENT_SHARE * budget_w, low_w, next_w);
}

SN_INLINE void step_by(const sn_block *given, method how)
{
    const sn_block block = *given;
    const rows from = rows_of(&block);
    const uint32_t carriers = block.plan->width;
    const double step = block.parameters[0];
    for (size_t u = 0; u < block.count; u += SN_WIDTH) {
        const sn_vec weight = how == WATER_FILLING ? sn_splat(1) : sn_input_at(&block, SN_IN_WEIGHT, u);
        const sn_vec low_w = sn_input_at(&block, SN_IN_LOW, u);
        const sn_vec budget_w = sn_input_at(&block, SN_IN_HIGH, u);
        if (carriers == 1) { /* the budget then only clips */
            const carrier one = carrier_at(&from, weight, u, how);
            sn_put(block.next + u,
                   damped_w(sn_load(block.state + u), wanted_w(&one, sn_splat(0), how), low_w, budget_w, step));
            continue;
        }
        carrier all[SN_MAX_WIDTH];
        for (uint32_t c = 0; c < carriers; c++) {
            all[c] = carrier_at(&from, weight, c * block.stride + u, how);
        }
        const sn_vec mu = find_mu(all, carriers, low_w, budget_w, how);
        for (size_t c = 0, at = u; c < carriers; c++, at += block.stride) {
            sn_put(block.next + at,
                   damped_w(sn_load(block.state + at), wanted_w(&all[c], mu, how), low_w, budget_w, step));
        }
    }
}

static void step_wmmse(const sn_block *block)
{
    step_by(block, WMMSE);
}

static void step_pricing(const sn_block *block)
{
    step_by(block, PRICING);
}

static void step_water_filling(const sn_block *block)
{
    step_by(block, WATER_FILLING);
}

static void price(const sn_block *given)
{
    const sn_block block = *given;
    const double *gain = sn_block_reported(&block, SN_REPORTED_GAIN);
    for (size_t row = 0; row < block.plan->width * block.stride; row += block.stride) {
        for (size_t u = 0, at = row; u < block.count; u += SN_WIDTH, at += SN_WIDTH) {
            const sn_vec signal_w = sn_load(gain + at) * sn_load(block.state + at);
            sn_put(block.next + at,
                   SN_PRICE(sn_input_at(&block, SN_IN_WEIGHT, u), signal_w, sn_load(block.field + at)));
        }
    }
}

#define STEP(usual)                                                                                                    \
    .parameters = {{"step", "share of the way to the wanted power that one update goes", usual, .high = 1,             \
                    .above = true, .step_size = true}}

const sn_rule SN_SIMD(sn_rule_wmmse) = {
    .model = "power-control",
    .name = "wmmse",
    .alias = "fp",
    .summary = "climb the weighted sum rate, sending prices (Shi, Razaviyayn, Luo and He; Shen and Yu)",
    .traits = SN_TRAIT_RATE,
    STEP(1),
    .any_width = true,
    .step = step_wmmse,
    .price = price,
};

const sn_rule SN_SIMD(sn_rule_pricing) = {
    .model = "power-control",
    .name = "pricing",
    .summary = "the most own rate, less the others' prices for interference (Huang, Berry and Honig)",
    .traits = SN_TRAIT_RATE,
    STEP(0.5),
    .any_width = true,
    .step = step_pricing,
    .price = price,
};

const sn_rule SN_SIMD(sn_rule_waterfilling) = {
    .model = "power-control",
    .name = "waterfilling",
    .summary = "spread the budget over the carriers for the most own rate (Yu, Ginis and Cioffi)",
    .traits = SN_TRAIT_RATE | SN_TRAIT_WATER_FILLS,
    STEP(1),
    .any_width = true,
    .step = step_water_filling,
};
