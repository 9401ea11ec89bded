/* What holds for every rule where the goal is rate: the budget, and weights that follow the rates. */
#include "rules/block.h"
#include "rules/rate_of.h"
#include "rules/rates.h"

void SN_SIMD(sn_keep_budget)(const sn_block *block)
{
    const uint32_t carriers = block->plan->width;
    const double margin = 1 - 4 * carriers * 0x1p-53; /* so that the sum is within it however it is rounded */
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        const sn_vec low_w = sn_input_at(block, SN_IN_LOW, u);
        const sn_vec budget_w = sn_input_at(block, SN_IN_HIGH, u);
        const sn_vec spare_w = sn_max(margin * budget_w - (double)carriers * low_w, sn_splat(0));
        sn_vec wanted_w = {0};
        for (uint32_t c = 0; c < carriers; c++) {
            wanted_w += sn_max(low_w, sn_load(block->next + c * block->stride + u)) - low_w;
        }
        const sn_mask over = wanted_w > spare_w;
        const sn_vec share = spare_w / wanted_w;
        for (uint32_t c = 0; sn_any(over) && c < carriers; c++) {
            double *next = block->next + c * block->stride + u;
            sn_put(next, sn_select(over, low_w + share * (sn_max(low_w, sn_load(next)) - low_w), sn_load(next)));
        }
    }
}

void SN_SIMD(sn_follow_rates)(const sn_block *block, double *weight)
{
    const double least_rate = 1e-9; /* keeps a silent link's weight finite */
    const Sirnet__Rates *rates = block->plan->rates;
    const double *gain = block->input + sn_own_row(block->plan) * block->stride;
    for (size_t u = 0; u < block->count; u += SN_WIDTH) {
        sn_vec rate = {0};
        for (size_t at = u; at < block->plan->width * block->stride; at += block->stride) {
            const sn_vec signal_w = sn_load(gain + at) * sn_load(block->output + at);
            rate += sn_bits_of(sn_rate_factor(rates, signal_w, sn_load(block->field + at)));
        }
        const sn_vec given = sn_input_at(block, SN_IN_GIVEN_WEIGHT, u);
        const sn_vec before = block->slot ? given / sn_load(weight + u) : rate;
        sn_put(weight + u, given / sn_max(before + (rate - before) / rates->fair_slots, sn_splat(least_rate)));
    }
}
