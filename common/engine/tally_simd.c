/* Counts of updates and ages, and how fresh the values behind each node's last update were. */
#include "engine/parts.h"
#include "math/vec.h"

#include <math.h>

static bool per_sender(const sn_engine *engine)
{
    return engine->view_count && engine->views[0].grid->diagonal;
}

void SN_SIMD(sn_tally_views)(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const sn_mailbox *views = engine->summed ? engine->lead->views : engine->views;
    const sn_mailbox *last = &views[engine->view_count > 1]; /* the lagged view is never the fresher */
    if (engine->shared_view) {
        for (size_t unit = 0; unit < grid->units; unit++) {
            engine->oldest[unit] = SN_MAX(sn_slot(engine) - (int32_t)engine->delay, 0);
        }
    } else if (per_sender(engine)) {
        for (size_t lane = 0; lane < grid->lanes; lane++) {
            engine->oldest[lane] = INT32_MAX;
        }
        for (size_t row = 0; row < (size_t)grid->nodes * grid->lanes; row += grid->lanes) {
            for (size_t lane = 0; lane < grid->lanes; lane++) {
                engine->oldest[lane] = SN_MIN(engine->oldest[lane], last->oldest[row + lane]);
            }
        }
        for (size_t unit = grid->lanes; unit < grid->units; unit++) {
            engine->oldest[unit] = engine->oldest[unit - grid->lanes];
        }
        memcpy(engine->age, engine->views[0].age + sn_own_offset(engine),
               (size_t)grid->count * grid->lanes * sizeof *engine->age);
    } else {
        engine->oldest = last->oldest;
        engine->age = views[0].age;
    }
}

SN_INLINE void add(double *total, sn_vec amount)
{
    sn_put(total, sn_load(total) + amount);
}

SN_INLINE sn_ints oldest_reported(const sn_engine *engine, size_t unit)
{
    sn_ints oldest;
    for (int i = 0; i < SN_INTS; i++) {
        oldest[i] = (int32_t)engine->report_box.held[SN_REPORT_OLDEST * engine->grid.units + unit + i];
    }
    return oldest;
}

SN_INLINE sn_vec masked_load(const double *from, sn_ints mask, int half)
{
    return (sn_vec)(sn_widen(mask, half) & (sn_mask)sn_load(from + (size_t)half * SN_WIDTH));
}

/* With draws for each sender, the age that a node counts is that of its own broadcast. */
void SN_SIMD(sn_tally_firing)(sn_engine *engine)
{
    const sn_firing firing = engine->firing;
    const size_t step = engine->grid.step;
    const double *ages = engine->shared_view ? NULL : engine->age;
    const double *report_ages = engine->report_box.age;
    const double shared_age = engine->shared_view ? SN_MIN((uint32_t)sn_slot(engine), engine->delay) : 0;
    const sn_ints shared_oldest = sn_splat_ints(sn_slot(engine) - (int32_t)shared_age);
    for (size_t lane = 0; lane < step; lane += SN_INTS) {
        sn_ints updates = {0};
        sn_ints used = {0};
        sn_vec age[2] = {0};
        sn_vec report_age[2] = {0};
        for (size_t unit = firing.begin + lane; unit < firing.end; unit += step) {
            const sn_ints fired = firing.mask ? sn_load_ints(firing.mask + unit) : sn_splat_ints(-1);
            const sn_ints oldest = report_ages ? oldest_reported(engine, unit)
                                   : ages      ? sn_load_ints(engine->oldest + unit)
                                               : shared_oldest;
            sn_put_ints(engine->informed + unit,
                        sn_select_ints(fired, oldest + 1, sn_load_ints(engine->informed + unit)));
            updates -= fired;
            used += fired & sn_load_ints(engine->degree + unit);
            for (int half = 0; ages && half < 2; half++) {
                age[half] += masked_load(ages + unit, fired, half);
            }
            for (int half = 0; report_ages && half < 2; half++) {
                report_age[half] += masked_load(report_ages + unit, fired, half);
            }
        }
        for (int half = 0; half < 2; half++) {
            double *tally = engine->tally + lane + (size_t)half * SN_WIDTH;
            add(tally + SN_TALLY_UPDATES * step, sn_to_doubles(updates, half));
            add(tally + SN_TALLY_VALUES_USED * step, sn_to_doubles(used, half));
            add(tally + SN_TALLY_AGE * step, age[half] + shared_age * sn_to_doubles(used, half));
            add(tally + SN_TALLY_REPORT_AGE * step, report_age[half]);
        }
    }
}

SN_INLINE void fill(double *lanes, size_t count, double value)
{
    lanes[0] = value;
    for (size_t lane = 0; lane + SN_WIDTH <= count; lane += SN_WIDTH) {
        sn_put(lanes + lane, sn_splat(value));
    }
}

static void known_counts(const sn_engine *engine, double *tally)
{
    const double slots = sn_slot(engine);
    const double ramp = SN_MIN(slots, engine->delay); /* until slot d, the age is the slot */
    tally[SN_TALLY_UPDATES] = slots * engine->grid.count;
    tally[SN_TALLY_VALUES_USED] = slots * engine->links;
    tally[SN_TALLY_AGE] = (ramp * (ramp - 1) / 2 + (slots - ramp) * engine->delay) * engine->links;
    tally[SN_TALLY_INFORMED] = slots > 0 ? SN_MAX(slots - 1 - engine->delay, 0) : -1;
}

/* An absent node never fires, so a trial must not wait for its update before it can rest. */
static void mark_absent_as_informed(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    for (size_t unit = 0; unit < (size_t)grid->count * grid->lanes; unit++) {
        if (engine->output[unit] == 0 && engine->state[unit] != 0) {
            engine->informed[unit] = sn_slot(engine) + 1;
        }
    }
}

/* Of the first lane. */
static int32_t least_informed(const sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    int32_t least = INT32_MAX;
    if (grid->lanes == 1) { /* a loop of its own, which the compiler turns into vectors */
        for (size_t row = 0; row < grid->count; row++) {
            least = SN_MIN(least, engine->informed[row]);
        }
        return least;
    }
    for (size_t unit = 0; unit < grid->units; unit += grid->lanes) {
        least = SN_MIN(least, engine->informed[unit]);
    }
    return least;
}

static void gathered_counts(sn_engine *engine, double *tally, size_t lanes)
{
    const sn_grid *grid = &engine->grid;
    if (lanes > 1) {
        memcpy(tally, engine->tally, SN_TALLY_INFORMED * lanes * sizeof *tally);
    } else {
        for (size_t t = 0; t < SN_TALLY_INFORMED; t++) {
            tally[t] = 0;
            for (size_t part = 0; part < (grid->lanes == 1 ? SN_CHUNK : 1); part++) {
                tally[t] += engine->tally[t * grid->step + part];
            }
        }
    }
    if (engine->plan->absences) {
        mark_absent_as_informed(engine);
    }
    double *informed = tally + SN_TALLY_INFORMED * lanes;
    if (lanes == 1) {
        informed[0] = least_informed(engine) - 1;
        return;
    }
    for (size_t lane = 0; lane < lanes; lane += SN_INTS) {
        sn_ints least = sn_splat_ints(INT32_MAX);
        for (size_t unit = lane; unit < grid->units; unit += lanes) {
            least = sn_min_ints(least, sn_load_ints(engine->informed + unit));
        }
        sn_put(informed + lane, sn_to_doubles(least - 1, 0));
        sn_put(informed + lane + SN_WIDTH, sn_to_doubles(least - 1, 1));
    }
}

static void trace_ages(sn_engine *engine)
{
    if (engine->counts_are_known) {
        fill(engine->traced_age, engine->grid.units, SN_MIN((uint32_t)sn_slot(engine), engine->delay));
        return;
    }
    for (size_t unit = 0; unit < engine->grid.units; unit++) {
        const double age = engine->shared_view ? SN_MIN((uint32_t)sn_slot(engine), engine->delay)
                                               : engine->age[unit] / SN_MAX(engine->degree[unit], 1);
        const double report_age = engine->plan->links->report ? engine->report_box.age[unit] : 0;
        engine->traced_age[unit] = sn_fires(&engine->firing, unit) ? age + report_age : NAN;
    }
}

void SN_SIMD(sn_tally_frame)(sn_engine *engine)
{
    const size_t lanes = engine->frame.tally_lanes;
    double *tally = engine->frame_tally;
    if (engine->grid.lanes == 1) {
        sn_vec moved = sn_load(engine->moved);
        for (size_t part = SN_WIDTH; part < SN_CHUNK; part += SN_WIDTH) {
            moved = sn_max(moved, sn_load(engine->moved + part));
        }
        tally[SN_TALLIES] = SN_MAX(SN_MAX(moved[0], moved[1]), SN_MAX(moved[SN_WIDTH - 2], moved[SN_WIDTH - 1]));
    }
    if (!engine->frame.detail) {
        return;
    }
    if (engine->counts_are_known) {
        known_counts(engine, tally);
    } else {
        gathered_counts(engine, tally, lanes);
    }
    if (engine->shared_view) {
        fill(tally + SN_TALLY_SENT * lanes, lanes, SN_MAX(sn_slot(engine) - (double)engine->delay, 0) * engine->links);
    }
    if (engine->frame.detail & SN_TRACED) {
        trace_ages(engine);
    }
}
