/* Watches the true rates. */
#include "experiment/build.h"
#include "models/power/rates/rates.h"
#include "plan/grid.h"
#include "rules/rate_of.h"

/* Sums over the measured slots. */
enum { SLOTS_PRESENT, RATE, POWER_W, SUMS };

typedef struct judge {
    size_t units;
    double *sums;             /* [sum][unit] */
    double *sampled, *taken;  /* [lane]: the goal summed over the baselines' slots so far, and their count */
    double *last_w, *rose_in; /* [carrier][unit], where a trial can rest: its power, and when that last grew */
    double *factor;           /* [carrier][unit] */
    double *total;            /* [lane] */
} judge;

static bool can_rest(const sn_plan *plan)
{
    return !plan->varying && !(plan->rates->fair_slots > 0) && !(plan->links->report_noise_db > 0);
}

static void declare(void *own, const sn_experiment *experiment, sn_store *store)
{
    judge *self = own;
    const sn_plan *plan = &experiment->plan;
    self->units = sn_units(plan->nodes, store->lanes);
    const size_t length = plan->width * self->units;
    sn_store_state(store, self->sums, SUMS * self->units);
    sn_store_state(store, self->sampled, store->lanes);
    sn_store_state(store, self->taken, store->lanes);
    sn_store_state(store, self->last_w, can_rest(plan) ? length : 0);
    sn_store_state(store, self->rose_in, can_rest(plan) ? length : 0);
    sn_store_scratch(store, self->factor, length + SN_CHUNK);
    sn_store_scratch(store, self->total, sn_units(1, store->lanes));
}

static void find_factors(const judge *self, const sn_plan *plan, const sn_frame *frame)
{
    const Sirnet__Rates rates = *plan->rates;
    const double *gain = frame->input + sn_own_row(plan) * frame->stride;
    const double *power_w = frame->output;
    const double *field_w = frame->field;
    double *factor = self->factor;
    for (size_t at = 0, end = plan->width * self->units; at < end; at += SN_WIDTH) {
        sn_put(factor + at, sn_rate_factor(&rates, sn_load(gain + at) * sn_load(power_w + at), sn_load(field_w + at)));
    }
}

/* The weighted sum rate of each lane. Without weights, several factors share one logarithm. */
static void find_totals(const judge *self, const sn_experiment *experiment, const sn_frame *frame)
{
    const bool weighted = ((const sn_rate_goal *)experiment->data)->weighted;
    const double *weight = sn_input_of(experiment, SN_IN_GIVEN_WEIGHT);
    const uint32_t together = weighted ? 1 : 16;
    const size_t lanes = frame->lanes;
    for (size_t lane = 0; lane < lanes; lane += SN_WIDTH) {
        sn_vec total = {0};
        for (uint32_t c = 0; c < experiment->plan.width; c++) {
            const double *factor = self->factor + c * self->units + lane;
            for (uint32_t first = 0; first < frame->nodes; first += together) {
                const uint32_t end = SN_MIN(first + together, frame->nodes);
                sn_vec product = sn_splat(1);
                for (size_t node = first; node < end; node++) {
                    product *= sn_load(factor + node * lanes);
                }
                sn_vec bits = sn_bits_of(product);
                const sn_mask overflows = product == INFINITY;
                for (size_t node = first; sn_any(overflows) && node < end; node++) {
                    const sn_vec before = node == first ? sn_splat(0) : bits;
                    bits = sn_select(overflows, before + sn_bits_of(sn_load(factor + node * lanes)), bits);
                }
                total += weight[first] * bits;
            }
        }
        sn_put(self->total + lane, total);
    }
}

SN_INLINE void add(double *sum, sn_mask counts, sn_vec amount)
{
    sn_put(sum, sn_load(sum) + (sn_vec)(counts & (sn_mask)amount));
}

static void measure(const judge *self, const sn_plan *plan, const sn_frame *frame, const double *weights)
{
    const size_t step = SN_MAX(frame->lanes, SN_WIDTH);
    for (size_t lane = 0; lane < step; lane += SN_WIDTH) {
        const sn_vec weight = frame->lanes > 1 ? sn_load(weights + lane) : sn_splat(weights[0]);
        const sn_mask counts = weight > 0.0;
        for (size_t unit = lane; sn_any(counts) && unit < (size_t)frame->nodes * frame->lanes; unit += step) {
            sn_vec rate = {0};
            sn_vec power_w = {0};
            sn_vec state_w = {0};
            for (size_t at = unit; at < plan->width * self->units; at += self->units) {
                rate += sn_bits_of(sn_load(self->factor + at));
                power_w += sn_load(frame->output + at);
                state_w += sn_load(frame->state + at);
            }
            add(self->sums + SLOTS_PRESENT * self->units + unit, counts & ((power_w > 0.0) | (state_w == 0.0)), weight);
            add(self->sums + RATE * self->units + unit, counts, weight * rate);
            add(self->sums + POWER_W * self->units + unit, counts, weight * power_w);
        }
    }
}

static void follow_growth(const judge *self, const sn_plan *plan, const sn_frame *frame)
{
    const double *state_w = frame->state;
    double *last_w = self->last_w;
    double *rose_in = self->rose_in;
    const sn_vec slot = sn_splat(frame->slot);
    for (size_t at = 0, end = plan->width * self->units; at < end; at += SN_WIDTH) {
        const sn_vec now_w = sn_load(state_w + at);
        sn_put(rose_in + at, sn_select(now_w > (1 + 1e-6) * sn_load(last_w + at), slot, sn_load(rose_in + at)));
        sn_put(last_w + at, now_w);
    }
}

/* How many of the baselines' samples fall on this slot. */
static uint32_t samples_due(const judge *self, const sn_watch *watch)
{
    const uint32_t samples = ((const sn_rate_goal *)watch->experiment->data)->samples;
    uint32_t end = (uint32_t)self->taken[0];
    while (end < samples && sn_sample_slot(watch->experiment, end) == watch->frame->slot) {
        end++;
    }
    return end - (uint32_t)self->taken[0];
}

static void observe(void *own, const sn_watch *watch)
{
    judge *self = own;
    const sn_frame *frame = watch->frame;
    const sn_plan *plan = &watch->experiment->plan;
    const uint32_t due = samples_due(self, watch);
    if (can_rest(plan)) {
        follow_growth(self, plan, frame);
    }
    if (watch->error || watch->weight || due) {
        find_factors(self, plan, frame);
    }
    if (watch->error || due) {
        find_totals(self, watch->experiment, frame);
    }
    if (watch->error) {
        memcpy(watch->error, self->total, frame->lanes * sizeof *watch->error);
    }
    for (size_t lane = 0; due && lane < frame->lanes; lane++) {
        self->sampled[lane] += due * self->total[lane];
        self->taken[lane] += due;
    }
    if (watch->weight) {
        measure(self, plan, frame, watch->weight);
    }
}

/* A link that is all but silent may be on its way back, by moves too small to show beside the others' powers. */
static bool may_rest(const void *own, const sn_watch *watch, uint32_t lane)
{
    const judge *self = own;
    const sn_frame *frame = watch->frame;
    const sn_plan *plan = &watch->experiment->plan;
    if (!can_rest(plan)) {
        return plan->varying;
    }
    const double since = frame->slot - 2 * SN_MAX(watch->experiment->stretch, plan->judge_every);
    for (uint32_t c = 0; c < plan->width; c++) {
        for (uint32_t node = 0; node < frame->nodes; node++) {
            if (sn_frame_at(frame, self->rose_in, c, node, lane) > SN_MAX(since, 0)) {
                return false;
            }
        }
    }
    return true;
}

static void finish(void *own, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const judge *self = own;
    const sn_experiment *experiment = watch->experiment;
    const sn_frame *frame = watch->frame;
    const double slots = (int32_t)experiment->plan.slots + 1 - experiment->measure_from;
    double *rate = sn_result_model_values(result, experiment);
    double power_w = 0;
    for (uint32_t node = 0; node < frame->nodes; node++) {
        const bool seen = sn_frame_at(frame, self->sums, SLOTS_PRESENT, node, lane) > 0;
        rate[node] = seen ? sn_frame_at(frame, self->sums, RATE, node, lane) / slots : NAN;
        power_w += sn_frame_at(frame, self->sums, POWER_W, node, lane);
    }
    const double samples = ((const sn_rate_goal *)experiment->data)->samples;
    sn_finish_rate_measures(experiment, power_w / slots,
                            self->taken[lane] == samples ? self->sampled[lane] / samples : NAN, result);
}

const sn_judge SN_SIMD(sn_rate_judge) = {
    .size = sizeof(judge),
    .declare = declare,
    .observe = observe,
    .may_rest = may_rest,
    .finish = finish,
};
