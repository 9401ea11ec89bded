/* From the rule's proposal to the next state. */
#include "engine/parts.h"
#include "math/vec.h"

#include <math.h>

SN_INLINE sn_vec distance(sn_vec from, sn_vec to, bool relative)
{
    const sn_vec apart = sn_abs(to - from);
    return relative ? apart / sn_max(sn_max(from, to), sn_splat(1e-300)) : apart;
}

typedef struct commit {
    double *state;
    const double *next, *low, *high;
    const int32_t *mask;
    bool relative;
} commit;

/* A unit whose proposal is not finite stays where it was; the infinite move ends its trial. */
SN_INLINE sn_vec commit_vector(commit job, size_t unit, int half, bool masked, bool clipped)
{
    const size_t u = unit + (size_t)half * SN_WIDTH;
    const sn_vec old = sn_load(job.state + u);
    sn_vec next = sn_load(job.next + u);
    if (masked) {
        next = sn_select(sn_widen(sn_load_ints(job.mask + unit), half), next, old);
    }
    const sn_vec size = sn_abs(next);
    const sn_mask finite = size < INFINITY;
    if (clipped) {
        next = sn_clamp(next, sn_load(job.low + u), sn_load(job.high + u));
    }
    next = sn_select(finite, next, old);
    sn_put(job.state + u, next);
    return sn_select(clipped ? finite & (sn_abs(next) < SN_OVERFLOW) : size < SN_OVERFLOW,
                     distance(old, next, job.relative), sn_splat(INFINITY));
}

SN_INLINE void commit_component(const sn_engine *engine, commit job, double *moved, bool masked, bool clipped)
{
    const size_t step = engine->grid.step;
    const size_t begin = engine->firing.begin;
    const size_t end = engine->firing.end;
    for (size_t lane = 0; lane < step; lane += SN_INTS) {
        sn_vec first = sn_load(moved + lane);
        sn_vec second = sn_load(moved + lane + SN_WIDTH);
        for (size_t unit = begin + lane; unit < end; unit += step) {
            first = sn_max(commit_vector(job, unit, 0, masked, clipped), first);
            second = sn_max(commit_vector(job, unit, 1, masked, clipped), second);
        }
        sn_put(moved + lane, first);
        sn_put(moved + lane + SN_WIDTH, second);
    }
}

void SN_SIMD(sn_commit)(sn_engine *engine)
{
    const size_t units = engine->grid.units;
    const bool balancing = engine->rule->rescale;
    if (balancing) {
        memcpy(engine->before, engine->state, units * sizeof *engine->state);
    }
    for (size_t lane = 0; lane < engine->grid.step; lane += SN_WIDTH) { /* an overflow is never forgotten */
        const sn_vec moved = sn_load(engine->moved + lane);
        sn_put(engine->moved + lane, sn_select(moved < INFINITY, sn_splat(0), moved));
    }
    for (size_t c = 0; c < engine->states; c++) {
        commit job = {.state = engine->state + c * units,
                      .next = engine->next + c * units,
                      .low = engine->input + SN_IN_LOW * units,
                      .high = engine->input + SN_IN_HIGH * units,
                      .mask = engine->firing.mask,
                      .relative = engine->plan->log_scale};
        /* The moves of a rule's private state go to an array that is free until the next slot. */
        double *moved = c < engine->plan->width ? engine->moved : engine->traced_age;
        const bool clipped = c < engine->plan->width && engine->plan->clipped && !balancing;
        if (job.mask) {
            commit_component(engine, job, moved, true, clipped);
        } else if (clipped || job.relative) {
            commit_component(engine, job, moved, false, clipped);
        } else {
            job.relative = false; /* known, so that this copy of the loop has no test of it */
            commit_component(engine, job, moved, false, false);
        }
    }
}

void SN_SIMD(sn_commit_rescaled)(sn_engine *engine, const double *states)
{
    const sn_grid *grid = &engine->grid;
    for (size_t unit = 0; unit < (size_t)grid->count * grid->lanes; unit++) {
        engine->output[unit] = states[unit];
        engine->next[unit] = states[unit];
    }
    memcpy(engine->state, engine->before, grid->units * sizeof *engine->state);
    /* Commit again from the old state, now with the scaled proposal; the absent keep theirs. */
    engine->firing = (sn_firing){.end = grid->units, .mask = engine->fired};
    for (size_t unit = 0; unit < grid->units; unit++) {
        engine->fired[unit] = -(unit < (size_t)grid->count * grid->lanes && states[unit] != 0);
    }
    SN_SIMD(sn_commit)(engine);
}
