#include "run/cycles.h"

#include "math/random.h"
#include "math/scalar.h"
#include "plan/grid.h"

#define REPEAT_TOLERANCE 1e-9 /* of the states' scale, */
#define SWING_TOLERANCE 1e-6  /* and of the swing, or a small oscillation that dies slowly would pass */
#define LEAST_SWING 1e-6
enum { LEAST_GAP = 12 };

static bool by_chance(const sn_experiment *experiment)
{
    return experiment->random || experiment->plan.varying;
}

/* Where the signature of that age is kept; -1 if it is not. */
static int32_t row_of(const sn_cycles *cycles, int32_t age)
{
    if (age < 3 * cycles->look) {
        return age;
    }
    const int32_t within = age % cycles->gap;
    return within < cycles->window ? 3 * cycles->look + age / cycles->gap * cycles->window + within : -1;
}

/* The first level whose extremes cover so many of the last frames. It then covers under three times as many. */
static size_t level_of(const sn_cycles *cycles, int32_t frames)
{
    size_t level = 0;
    for (int32_t covered = SN_MAX(cycles->look, 1); covered < frames; covered *= 3) {
        level++;
    }
    return level;
}

void sn_cycles_declare(sn_cycles *cycles, const sn_experiment *experiment, sn_store *store)
{
    const sn_plan *plan = &experiment->plan;
    const double delay = sn_plan_most_delay(plan) + sn_plan_most_lag(plan) + sn_plan_most_report_delay(plan);
    const int32_t frames = (int32_t)(plan->slots / plan->judge_every) + 1;
    /* States that agree for longer than the network remembers will agree for ever. */
    const double memory = (delay + 1) * ceil((double)experiment->round_slots / plan->judge_every) +
                          ceil((double)sn_plan_script_period(plan) / plan->judge_every);
    *cycles =
        (sn_cycles){.experiment = experiment, .frames = frames, .window = (int32_t)SN_MIN(2 * memory + 2, frames)};
    cycles->gap = SN_MAX(SN_MAX((int32_t)sqrt((double)frames * cycles->window / 3), LEAST_GAP), cycles->window);
    cycles->look = SN_MIN(cycles->gap + cycles->window, frames / 3);
    /* Under chance a few windows can agree by luck, so a cycle must be short and hold through the last half. */
    cycles->longest = by_chance(experiment) ? cycles->look : frames / 3;
    cycles->oldest = SN_MAX(3 * cycles->look, by_chance(experiment) ? frames / 2 : 2 * cycles->longest + cycles->look);
    cycles->oldest = SN_MIN(cycles->oldest, frames) - 1;
    const size_t rows = (size_t)3 * cycles->look + (size_t)(cycles->oldest / cycles->gap + 1) * cycles->window;
    const size_t shown = experiment->plan.width;
    const size_t extremes = (level_of(cycles, cycles->longest) + 1) * shown * sn_units(plan->nodes, store->lanes);
    sn_store_state(store, cycles->next_slot, store->lanes);
    sn_store_state(store, cycles->signatures, rows * store->lanes);
    sn_store_state(store, cycles->least, extremes);
    sn_store_state(store, cycles->most, extremes);
    sn_store_scratch(store, cycles->weights, shown * plan->nodes);
}

/* Weights in [1, 2) so that unlike states do not sum alike. They are drawn, the same for every seed: any arithmetic
 * progression, even modulo 1, cancels against a striped pattern of signs. */
void sn_cycles_sign(sn_cycles *cycles, const sn_frame *frame, double *signature)
{
    if (cycles->weights[0] == 0) { /* most batches end before they need any */
        for (uint32_t i = 0; i < sn_state_length(cycles->experiment); i++) {
            cycles->weights[i] = 1 + sn_draw_uniform((sn_address){.node = i});
        }
    }
    SN_SIMD_PICK(sn_sign_states)(cycles, frame, signature);
}

static void follow_extremes(sn_cycles *cycles, const sn_frame *frame, int32_t age)
{
    const size_t level = level_of(cycles, age + 1);
    const bool first = age + 1 == cycles->longest || level_of(cycles, age + 2) != level;
    const size_t shown = cycles->experiment->plan.width;
    for (size_t c = 0; c < shown; c++) {
        const size_t at = (level * shown + c) * frame->stride;
        SN_SIMD_PICK(sn_widen_extremes)
        (frame->state + c * frame->stride, (size_t)frame->nodes * frame->lanes, first, cycles->least + at,
         cycles->most + at);
    }
}

void sn_cycles_follow(sn_cycles *cycles, const sn_frame *frame)
{
    const int32_t every = (int32_t)cycles->experiment->plan.judge_every;
    if (frame->slot % every) { /* the last slot, off the grid */
        return;
    }
    const int32_t age = cycles->frames - 1 - frame->slot / every;
    const int32_t row = age > cycles->oldest ? -1 : row_of(cycles, age);
    if (row >= 0) {
        sn_cycles_sign(cycles, frame, cycles->signatures + (size_t)row * frame->lanes);
    }
    if (age < cycles->longest) {
        follow_extremes(cycles, frame, age);
    }
    if (row < 0) {
        const int32_t next_window = age - age % cycles->gap + cycles->window - 1;
        const int32_t next = SN_MAX(SN_MIN(next_window, cycles->oldest), SN_MAX(3 * cycles->look, cycles->longest) - 1);
        *cycles->next_slot = (cycles->frames - 1 - next) * every;
    }
}

typedef struct search {
    const sn_cycles *cycles;
    const sn_frame *frame;
    uint32_t lane;
} search;

static double signature_at(const search *in, int32_t row)
{
    return in->cycles->signatures[(size_t)row * in->frame->lanes + in->lane];
}

/* Whether `count` of the last frames, from that age back, equal those kept from that row on. */
static bool rows_agree(const search *in, int32_t age, int32_t row, int32_t count, double tolerance)
{
    for (int32_t i = 0; i < count; i++) {
        if (!(fabs(signature_at(in, age + i) - signature_at(in, row + i)) <= tolerance)) {
            return false;
        }
    }
    return true;
}

/* Whether the window that begins at age `start` equals the frames that are `shift` younger. */
static bool window_agrees(const search *in, int32_t start, int32_t shift, double tolerance)
{
    const sn_cycles *cycles = in->cycles;
    for (int32_t age = start; age < start + cycles->window && age <= cycles->oldest; age++) {
        if (!rows_agree(in, age - shift, row_of(cycles, age), 1, tolerance)) {
            return false;
        }
    }
    return true;
}

static bool repeats(const search *in, int32_t period, double tolerance)
{
    const sn_cycles *cycles = in->cycles;
    const int32_t gap = cycles->gap;
    if (!rows_agree(in, 0, period, SN_MIN(SN_MAX(2 * period, cycles->look), 3 * cycles->look - period), tolerance)) {
        return false;
    }
    for (int32_t shift = period; period > cycles->look && shift <= 2 * period; shift += period) {
        if (!window_agrees(in, (shift + gap - 1) / gap * gap, shift, tolerance)) {
            return false;
        }
    }
    for (int32_t start = gap; by_chance(cycles->experiment) && start + cycles->window <= cycles->frames / 2;
         start += gap) {
        if (!window_agrees(in, start, start - start % period, tolerance)) {
            return false;
        }
    }
    return true;
}

/* The largest peak to peak of a state; for powers, as a share of the least. */
static double find_swing(const search *in, int32_t period)
{
    const sn_cycles *cycles = in->cycles;
    const bool powers = cycles->experiment->plan.log_scale;
    const uint32_t shown = cycles->experiment->plan.width;
    const uint32_t rows = (uint32_t)(level_of(cycles, period) + 1) * shown;
    double swing = powers;
    for (uint32_t c = 0; c < shown; c++) {
        for (uint32_t node = 0; node < in->frame->nodes; node++) {
            double least = INFINITY;
            double most = -INFINITY;
            for (uint32_t row = c; row < rows; row += shown) {
                least = SN_MIN(least, sn_frame_at(in->frame, cycles->least, row, node, in->lane));
                most = SN_MAX(most, sn_frame_at(in->frame, cycles->most, row, node, in->lane));
            }
            swing = fmax(swing, powers ? most / least : most - least);
        }
    }
    return powers ? swing - 1 : swing;
}

sn_cycle sn_cycles_find(const sn_cycles *cycles, const sn_frame *frame, uint32_t lane, double scale)
{
    const search in = {cycles, frame, lane};
    const sn_plan *plan = &cycles->experiment->plan;
    const double spread = sqrt(frame->nodes);
    const double tolerance = REPEAT_TOLERANCE * scale * spread;
    int32_t start = 0; /* the first window that is at least a period old */
    int32_t row = 0;
    for (int32_t period = 1; period <= cycles->longest; period++) {
        if (period > start) {
            start += cycles->gap;
            row = row_of(cycles, start);
        }
        const bool likely = period <= cycles->look || rows_agree(&in, start - period, row, 1, tolerance);
        if (!likely || !repeats(&in, period, tolerance)) {
            continue;
        }
        const double swing = period > 1 ? find_swing(&in, period) : 0;
        if (!(swing > LEAST_SWING * scale) || !repeats(&in, period, SWING_TOLERANCE * swing * spread)) {
            break;
        }
        return (sn_cycle){period * (int32_t)plan->judge_every, plan->log_scale ? sn_to_db(1 + swing) : swing};
    }
    return (sn_cycle){0, NAN};
}
