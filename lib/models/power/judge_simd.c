/* Watches the true SIRs: when they settle, and the measures of each link. */
#include "math/vec_math.h"
#include "models/power/measures.h"
#include "plan/grid.h"
#include "rules/tpc.h"

#include <math.h>

#define EXACT 1e-8 /* as near as a rest comes */

/* Sums over the measured slots in which the link is present. */
enum { SLOTS, SHORT, SQUARED_ERROR_DB, IN_OUTAGE, POWER_W, RATE_NATS, AT_MAX, SUMS };

typedef struct judge {
    double *sums;         /* [sum][unit] */
    double *on_goal_from; /* [lane] */
    size_t units;
    sn_histograms *histograms; /* [lane] */
    double *served;            /* [unit]: 1 once the link has met its target since it joined */
    double *dip, *admitted;    /* [lane] */
} judge;

typedef struct links {
    sn_vec signal_w, field_w, power_w, target, goal;
    sn_mask present, at_max, at_min;
} links;

/* What one pass over some units leaves for the next. */
enum { STRETCH = 128 };
typedef struct stretch {
    _Alignas(64) double sir[STRETCH];
    double over_goal[STRETCH];
    double weight[STRETCH]; /* 0 for a link that is absent */
} stretch;

static void declare(void *own, const sn_experiment *experiment, sn_store *store)
{
    judge *self = own;
    const sn_power *power = experiment->data;
    self->units = sn_units(experiment->plan.nodes, store->lanes);
    sn_store_state(store, self->sums, SUMS * self->units);
    sn_store_state(store, self->on_goal_from, store->lanes);
    sn_store_state(store, self->histograms, power->distributions ? store->lanes : 0);
    sn_store_state(store, self->served, power->event_count ? self->units : 0);
    sn_store_state(store, self->dip, store->lanes);
    sn_store_state(store, self->admitted, store->lanes);
}

SN_INLINE links links_at(const sn_power *power, const sn_frame *frame, size_t unit)
{
    const double *input = frame->input + unit;
    const sn_vec state_w = sn_load(frame->state + unit);
    links at = {.field_w = sn_load(frame->field + unit),
                .power_w = sn_load(frame->output + unit),
                .target = sn_load(input + SN_IN_TARGET * frame->stride),
                .at_max = state_w >= sn_load(input + SN_IN_HIGH * frame->stride),
                .at_min = state_w <= sn_load(input + SN_IN_LOW * frame->stride)};
    at.signal_w = sn_load(input + SN_IN_OWN * frame->stride) * at.power_w;
    at.goal = power->balances ? sn_load(input + SN_IN_GOAL * frame->stride) : power->goal_scale * at.target;
    at.present = (at.power_w > 0.0) | (state_w == 0.0);
    return at;
}

/* How far each SIR is from its goal, as a ratio of 1 or more; 1 for a link that a power limit pins.
 * A balancing rule keeps one link at its maximum by design, so that one is not excused. */
SN_INLINE sn_vec miss(const sn_power *power, const links *at)
{
    const sn_vec wanted_w = at->goal * at->field_w;
    const sn_mask is_short = at->signal_w < wanted_w;
    const sn_mask pinned = (is_short & at->at_max & -!power->balances) | (~is_short & at->at_min);
    const sn_vec ratio = sn_max(at->signal_w, wanted_w) / sn_min(at->signal_w, wanted_w);
    return sn_select(at->present & ~pinned, sn_min(ratio, sn_splat(INFINITY)), sn_splat(1));
}

/* Each lane's largest miss. The search may stop at any that is above `enough`. */
static void find_worst(const sn_power *power, const sn_frame *frame, double enough, double *worst)
{
    const size_t used = (size_t)frame->nodes * frame->lanes;
    const size_t step = SN_MAX(frame->lanes, SN_WIDTH);
    for (size_t lane = 0; lane < step; lane += SN_WIDTH) {
        sn_vec most = sn_splat(1);
        for (size_t unit = lane; unit < used; unit += step) {
            const links at = links_at(power, frame, unit);
            sn_vec ratio = miss(power, &at);
            if (unit + SN_WIDTH > used) {
                ratio = sn_select(sn_to_doubles(sn_iota(), 0) < (double)(used - unit), ratio, sn_splat(1));
            }
            most = sn_max(most, ratio);
            if (frame->lanes > 1 ? !sn_any(most <= enough) : sn_any(most > enough)) {
                break;
            }
        }
        sn_put(worst + lane, most);
    }
    for (size_t part = 1; frame->lanes == 1 && part < SN_WIDTH; part++) {
        worst[0] = SN_MAX(worst[0], worst[part]);
    }
}

SN_INLINE void add(double *sum, sn_mask counts, sn_vec amount)
{
    sn_put(sum, sn_load(sum) + (sn_vec)(counts & (sn_mask)amount));
}

/* sn_level_of, before it is rounded down. */
SN_INLINE sn_vec level_of(sn_vec db)
{
    return sn_min(sn_max(db * (double)SN_LEVELS_PER_DB + SN_LEVELS / 2.0, sn_splat(0)), sn_splat(SN_LEVELS - 1));
}

/* Histograms seldom fit in the cache, and a short loop lets the processor wait for many of their lines at once.
 * Weights are whole numbers, so the order of these sums does not matter. */
static void count_levels(const judge *self, const sn_frame *frame, size_t first, size_t count, const stretch *units)
{
    int32_t levels[SN_CDF_KINDS][STRETCH];
    for (size_t i = 0; i < count; i += SN_WIDTH) {
        sn_ints both = {0};
        if (sn_any(sn_load(units->weight + i) > 0.0)) {
            const sn_vec sir_db = sn_vto_db(sn_load(units->sir + i));
            const sn_vec power_dbm = sn_vto_db(sn_load(frame->output + first + i)) + 30;
            both = sn_to_ints(level_of(sir_db), level_of(power_dbm));
        }
        memcpy(levels[SN_OF_SIR] + i, &both, sizeof both / 2);
        memcpy(levels[SN_OF_POWER] + i, (const int32_t *)&both + SN_WIDTH, sizeof both / 2);
    }
    count = SN_MIN(count, (size_t)frame->nodes * frame->lanes - first);
    for (size_t i = 0, lane = first % frame->lanes; i < count; i++, lane = lane + 1 < frame->lanes ? lane + 1 : 0) {
        self->histograms[lane].count[SN_OF_SIR][levels[SN_OF_SIR][i]] += units->weight[i];
        self->histograms[lane].count[SN_OF_POWER][levels[SN_OF_POWER][i]] += units->weight[i];
    }
}

/* Adds to the sums that need no logarithm, and fills `units` for the others. */
static void add_plain_sums(const judge *self, const sn_watch *watch, size_t first, size_t count, stretch *units)
{
    const sn_power power = *(const sn_power *)watch->experiment->data; /* copies that the stores cannot alias */
    const sn_frame frame = *watch->frame;
    const size_t stride = self->units;
    for (size_t i = 0, lane = first % frame.lanes; i < count; i += SN_WIDTH) {
        const links at = links_at(&power, &frame, first + i);
        const sn_vec weight = frame.lanes > 1 ? sn_load(watch->weight + lane) : sn_splat(watch->weight[0]);
        const sn_mask counts = at.present & (weight > 0.0);
        const sn_vec sir = at.signal_w / at.field_w;
        double *sums = self->sums + first + i;
        add(sums + SLOTS * stride, counts, weight);
        add(sums + SHORT * stride, counts & ~(sir * power.band >= at.target), weight);
        add(sums + IN_OUTAGE * stride, counts & ~(sir * power.outage_margin >= at.target), weight);
        add(sums + POWER_W * stride, counts, weight * at.power_w);
        add(sums + AT_MAX * stride, counts & at.at_max, weight);
        sn_put(units->sir + i, sir);
        sn_put(units->over_goal + i, sir / at.goal);
        sn_put(units->weight + i, (sn_vec)(counts & (sn_mask)weight));
        lane = lane + SN_WIDTH < frame.lanes ? lane + SN_WIDTH : 0;
    }
}

static void measure(const judge *self, const sn_watch *watch)
{
    const size_t end = sn_round_up((size_t)watch->frame->nodes * watch->frame->lanes, SN_WIDTH);
    for (size_t first = 0; first < end; first += STRETCH) {
        const size_t count = SN_MIN(end - first, STRETCH);
        stretch units;
        add_plain_sums(self, watch, first, count, &units);
        for (size_t i = 0; i < count; i += SN_WIDTH) {
            const sn_vec weight = sn_load(units.weight + i);
            if (sn_any(weight > 0.0)) {
                const sn_vec error_db = sn_vto_db(sn_load(units.over_goal + i));
                const sn_vec rate_nats = sn_vlog(1.0 + sn_load(units.sir + i));
                add(self->sums + SQUARED_ERROR_DB * self->units + first + i, weight > 0.0,
                    weight * error_db * error_db);
                add(self->sums + RATE_NATS * self->units + first + i, weight > 0.0, weight * rate_nats);
            }
        }
        if (((const sn_power *)watch->experiment->data)->distributions) {
            count_levels(self, watch->frame, first, count, &units);
        }
    }
}

static void follow_admission(judge *self, const sn_power *power, const sn_frame *frame)
{
    for (size_t unit = 0; unit < (size_t)frame->nodes * frame->lanes; unit++) {
        const size_t lane = unit % frame->lanes;
        const double *input = frame->input + unit;
        const bool present = frame->output[unit] > 0;
        const double shortfall = input[SN_IN_TARGET * frame->stride] * frame->field[unit] /
                                 (input[SN_IN_OWN * frame->stride] * frame->output[unit]);
        if (present && self->served[unit] == 0) {
            const int32_t earliest = SN_MAX(frame->slot + !(shortfall <= power->band), power->events[0].slot);
            self->admitted[lane] = SN_MAX(self->admitted[lane], earliest);
        }
        self->served[unit] = present && (self->served[unit] > 0 || shortfall <= power->band);
        if (self->served[unit] > 0) {
            self->dip[lane] = SN_MAX(self->dip[lane], shortfall);
        }
    }
}

static void observe(void *own, const sn_watch *watch)
{
    judge *self = own;
    const sn_frame *frame = watch->frame;
    const sn_power *power = watch->experiment->data;
    double worst[SN_MAX_LANES];
    find_worst(power, frame, watch->error ? INFINITY : power->band, worst);
    const double next_judged = (double)frame->slot + watch->experiment->plan.judge_every;
    for (size_t lane = 0; lane < frame->lanes; lane++) {
        self->on_goal_from[lane] = worst[lane] > power->band ? next_judged : self->on_goal_from[lane];
    }
    for (size_t lane = 0; watch->error && lane < frame->lanes; lane += SN_WIDTH) {
        sn_put(watch->error + lane, sn_vto_db(sn_load(worst + lane))); /* a store's arrays end on a whole line */
    }
    if (power->event_count && frame->slot + (int32_t)watch->experiment->plan.judge_every >= power->events[0].slot) {
        follow_admission(self, power, frame);
    }
    if (watch->weight) {
        measure(self, watch);
    }
}

/* A mobile held at a limit stays still while TPC commands work its correction back into range. */
static bool may_rest(G_GNUC_UNUSED const void *self, const sn_watch *watch, uint32_t lane)
{
    const sn_power *power = watch->experiment->data;
    const sn_frame *frame = watch->frame;
    const double dead_zone = power->has_integrator ? sn_from_db(SN_TPC_DEAD_ZONE_DB) : 0;
    for (uint32_t node = 0; power->has_integrator && node < frame->nodes; node++) {
        const double power_w = sn_frame_at(frame, frame->output, 0, node, lane);
        const double needed_w = sn_frame_at(frame, frame->input, SN_IN_TARGET, node, lane) *
                                sn_frame_at(frame, frame->field, 0, node, lane) /
                                sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane);
        const double *handset = watch->experiment->plan.rule->data;
        const double aim_w =
            CLAMP(needed_w, SN_MAX(sn_frame_at(frame, frame->input, SN_IN_LOW, node, lane), handset[SN_TPC_LOW_W]),
                  SN_MIN(sn_frame_at(frame, frame->input, SN_IN_HIGH, node, lane), handset[SN_TPC_HIGH_W]));
        if (power_w > 0 && (aim_w > power_w * dead_zone || aim_w * dead_zone < power_w)) {
            return false;
        }
    }
    return !power->restless && !(watch->experiment->plan.links->report_noise_db > 0);
}

static int32_t on_goal_from(const void *self, uint32_t lane)
{
    return (int32_t)((const judge *)self)->on_goal_from[lane];
}

/* The tolerance is for SIRs that are arriving at their targets. It does not excuse a link that is still short because
 * its power has far to climb, or has come to rest at its limit. */
static bool stays_short(const judge *self, const sn_watch *watch, uint32_t lane, const sn_result *result)
{
    const sn_power *power = watch->experiment->data;
    const sn_frame *frame = watch->frame;
    const bool climbs = result->outcome == SN_NOT_SETTLED && on_goal_from(self, lane) <= frame->slot;
    const bool rests = frame->moved[lane] < EXACT && !watch->experiment->plan.varying;
    for (uint32_t node = 0; !power->balances && node < frame->nodes; node++) {
        const double power_w = sn_frame_at(frame, frame->output, 0, node, lane);
        const bool pinned = rests && power_w >= sn_frame_at(frame, frame->input, SN_IN_HIGH, node, lane);
        if (power_w > 0 && (climbs || pinned) &&
            sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane) * power_w * (1 + EXACT) <
                sn_frame_at(frame, frame->input, SN_IN_TARGET, node, lane) *
                    sn_frame_at(frame, frame->field, 0, node, lane)) {
            return true;
        }
    }
    return false;
}

static void finish(void *own, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const judge *self = own;
    const sn_experiment *experiment = watch->experiment;
    double total[SUMS] = {0};
    for (uint32_t node = 0; node < watch->frame->nodes; node++) {
        for (uint32_t sum = 0; sum < SUMS; sum++) {
            total[sum] += sn_frame_at(watch->frame, self->sums, sum, node, lane);
        }
    }
    const double slots = (int32_t)experiment->plan.slots + 1 - experiment->measure_from;
    result->measures[SN_TARGETS_MET] = total[SHORT] == 0 && total[SLOTS] > 0 && !stays_short(self, watch, lane, result);
    result->measures[SN_RMS_ERROR_DB] = sqrt(total[SQUARED_ERROR_DB] / total[SLOTS]);
    result->measures[SN_OUTAGE] = total[IN_OUTAGE] / total[SLOTS];
    result->measures[SN_TOTAL_POWER_W] = total[POWER_W] / slots;
    result->measures[SN_SUM_RATE] = total[RATE_NATS] / slots / G_LN2;
    result->measures[SN_SHARE_AT_MAX] = total[AT_MAX] / total[SLOTS];

    const sn_power *power = experiment->data;
    sn_put_measure(power, result, SN_LARGEST_DIP_DB, self->dip[lane] > 1 ? sn_to_db(self->dip[lane]) : 0);
    sn_put_measure(power, result, SN_ADMITTED_SLOT,
                   self->admitted[lane] <= watch->frame->slot ? self->admitted[lane] : NAN);
    const bool diverged = result->outcome == SN_DIVERGING;
    if (diverged && power->distributions) { /* with no counts, it is left out of the distributions */
        self->histograms[lane] = (sn_histograms){0};
    }
    for (uint32_t node = 0; power->distributions && node < watch->frame->nodes; node++) {
        sn_power_values_of(experiment, result).outage[node] =
            diverged ? NAN
                     : sn_frame_at(watch->frame, self->sums, IN_OUTAGE, node, lane) /
                           sn_frame_at(watch->frame, self->sums, SLOTS, node, lane);
    }
    sn_finish_power_measures(watch, lane, power->distributions ? self->histograms + lane : NULL, result);
}

const sn_judge SN_SIMD(sn_power_judge) = {
    .size = sizeof(judge),
    .declare = declare,
    .observe = observe,
    .may_rest = may_rest,
    .on_goal_from = on_goal_from,
    .finish = finish,
};
