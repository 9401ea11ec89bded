/* Who fires in a slot. */
#include "engine/parts.h"
#include "math/vec_random.h"

int32_t *SN_SIMD(sn_firing_mask)(sn_engine *engine)
{
    sn_firing *firing = &engine->firing;
    if (!firing->mask) {
        firing->mask = engine->fired;
        memset(firing->mask + firing->begin, 0xFF, (firing->end - firing->begin) * sizeof *firing->mask);
    }
    return firing->mask;
}

static void fire_one(sn_engine *engine, uint32_t node)
{
    const sn_grid *grid = &engine->grid;
    const size_t row = node - grid->first;
    if (row >= grid->count) {
        engine->firing = (sn_firing){0};
    } else if (grid->lanes > 1) {
        engine->firing = (sn_firing){.begin = row * grid->lanes, .end = (row + 1) * grid->lanes};
    } else {
        const size_t begin = row / SN_CHUNK * SN_CHUNK;
        engine->firing = (sn_firing){.begin = begin, .end = begin + SN_CHUNK, .mask = engine->fired};
        for (size_t unit = begin; unit < begin + SN_CHUNK; unit++) {
            engine->fired[unit] = -(unit == row);
        }
    }
}

/* One step of Fisher and Yates' shuffle for every lane. Returns the nodes drawn, as [lane]. */
static const int32_t *shuffle(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const uint32_t slot = (uint32_t)sn_slot(engine);
    const uint32_t place = slot % grid->nodes;
    if (slot == 0) {
        for (size_t at = 0; at < (size_t)grid->nodes * grid->lanes; at++) {
            engine->order[at] = (int32_t)(at / grid->lanes);
        }
    }
    const sn_vkey key = sn_vkey_of(engine->plan->seed);
    int32_t *drawn = engine->order + (size_t)place * grid->lanes;
    const size_t lanes = grid->lanes;
    int32_t others[SN_MAX_LANES];
    for (size_t first = 0; first < lanes; first += SN_INTS) {
        const sn_vdraws draws =
            sn_vdraw(&key, SN_STREAM_SCHEDULE, sn_load_ints(grid->trial + first), (sn_ints){0}, slot, 0);
        const sn_ints ahead = sn_vbelow(draws.word[0], grid->nodes - place);
        sn_put_ints(others + first, ahead * (int32_t)lanes + (int32_t)first + sn_iota());
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        int32_t *other = drawn + others[lane];
        const int32_t node = *other;
        *other = drawn[lane];
        drawn[lane] = node;
    }
    return drawn;
}

static void fire_shuffled(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const int32_t *drawn = shuffle(engine);
    if (grid->lanes == 1) {
        fire_one(engine, (uint32_t)drawn[0]);
        return;
    }
    if (engine->picked && !engine->hook && !engine->shows_all && !(engine->frame.detail & SN_TRACED)) {
        engine->drawn = drawn;
        engine->firing = (sn_firing){0};
        return;
    }
    for (size_t row = 0; row < grid->units; row += grid->lanes) {
        for (size_t lane = 0; lane < grid->lanes; lane += SN_INTS) {
            sn_put_ints(engine->fired + row + lane, sn_load_ints(drawn + lane) == grid->node[row]);
        }
    }
}

static void fire_at_random(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const sn_vkey key = sn_vkey_of(engine->plan->seed);
    const uint32_t slot = (uint32_t)sn_slot(engine);
    for (size_t u = 0; u < grid->units; u += SN_INTS) {
        const sn_vdraws draws =
            sn_vdraw(&key, SN_STREAM_SCHEDULE, sn_load_ints(grid->trial + u), sn_load_ints(grid->node + u), slot, 0);
        sn_put_ints(engine->fired + u, draws.word[0] <= (sn_words)sn_load_ints(engine->last_word + u));
    }
}

static void fire_periodically(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const sn_schedule *schedule = engine->plan->schedule;
    for (size_t row = 0; row < grid->count; row++) {
        const bool fires =
            (uint32_t)sn_slot(engine) % schedule->period[grid->first + row] == schedule->phase[grid->first + row];
        for (size_t lane = 0; lane < grid->lanes; lane++) {
            engine->fired[row * grid->lanes + lane] = -fires;
        }
    }
}

static void fire_by_script(sn_engine *engine)
{
    if (!engine->chooser.choose) {
        sn_script_firing(engine->plan->schedule->script, &engine->grid, sn_slot(engine), engine->fired);
        return;
    }
    engine->chooser.choose(engine->chooser.context, SN_FIRING_FATES, sn_slot(engine), engine->fired);
    for (size_t u = 0; u < engine->grid.units; u += SN_INTS) {
        sn_put_ints(engine->fired + u, sn_load_ints(engine->fired + u) != SN_LOST);
    }
}

static void mask_idle_units(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const sn_plan *plan = engine->plan;
    const uint32_t slot = (uint32_t)sn_slot(engine);
    int32_t *mask = SN_SIMD(sn_firing_mask)(engine);
    for (size_t unit = (size_t)grid->count * grid->lanes; unit < grid->units; unit++) {
        mask[unit] = 0;
    }
    if (plan->absences) {
        for (size_t unit = 0; unit < grid->units; unit++) {
            mask[unit] &= -(engine->input[SN_IN_PRESENT * grid->units + unit] != 0);
        }
    }
    for (size_t i = 0; i < plan->n_pauses; i++) {
        const sn_pause *pause = plan->pauses[i];
        const size_t row = pause->node - grid->first;
        if (row < grid->count && slot >= pause->from && slot < pause->to) {
            memset(mask + row * grid->lanes, 0, grid->lanes * sizeof *mask);
        }
    }
}

void SN_SIMD(sn_schedule_slot)(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    engine->firing = (sn_firing){.end = grid->units, .mask = engine->fired};
    engine->drawn = NULL;
    switch (engine->plan->schedule->kind) {
    case SN_ROUND_ROBIN:
        fire_one(engine, (uint32_t)sn_slot(engine) % grid->nodes);
        break;
    case SN_SHUFFLE:
        fire_shuffled(engine);
        break;
    case SN_RANDOM:
        fire_at_random(engine);
        break;
    case SN_PERIODIC:
        fire_periodically(engine);
        break;
    case SN_SCRIPTED:
        fire_by_script(engine);
        break;
    default:
        engine->firing.mask = NULL;
    }
    if (engine->plan->n_pauses || engine->plan->absences || grid->units != (size_t)grid->count * grid->lanes) {
        mask_idle_units(engine);
    }
}
