/* Under `shuffle` each trial fires a different node, so a mask over all nodes would waste all but one of them. Instead
 * the drawn nodes are gathered into `picked`, an engine of one row, which goes through the usual stages. */
#include "engine/parts.h"
#include "math/vec.h"

SN_INLINE void gather(double *to, const double *from, const int32_t *units, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane += SN_WIDTH) {
        sn_put(to + lane, sn_gather(from, units + lane));
    }
}

SN_INLINE void scatter(double *to, const double *from, const int32_t *units, size_t lanes)
{
    for (size_t lane = 0; lane < lanes; lane++) {
        to[units[lane]] = from[lane];
    }
}

/* If another process owns the firing node, use row 0 as a placeholder, and mask it so that it stays unchanged. */
static void pick(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    sn_engine *picked = engine->picked;
    const size_t lanes = grid->lanes;
    int32_t *units = engine->picked_units;
    for (size_t lane = 0; lane < lanes; lane += SN_INTS) {
        const sn_ints row = sn_load_ints(engine->drawn + lane) - (int32_t)grid->first;
        const sn_ints ours = (sn_words)row < grid->count;
        sn_put_ints(picked->fired + lane, ours);
        sn_put_ints(picked->grid.node + lane, (row & ours) + (int32_t)grid->first);
        sn_put_ints(units + lane, (row & ours) * (int32_t)lanes + (int32_t)lane + sn_iota());
        sn_put_ints(picked->degree + lane, sn_load_ints(engine->degree));
        sn_put_ints(picked->informed + lane, (sn_ints){0});
    }
    if (grid->row_start) {
        for (size_t lane = 0; lane < lanes; lane++) {
            picked->degree[lane] = engine->degree[units[lane]];
        }
    }
    for (uint32_t uneven = *engine->uneven_inputs; uneven; uneven &= uneven - 1) {
        const size_t input = (size_t)__builtin_ctz(uneven);
        gather(picked->input + input * lanes, engine->input + input * grid->units, units, lanes);
    }
    for (size_t c = 0; c < engine->states; c++) {
        gather(picked->state + c * lanes, engine->state + c * grid->units, units, lanes);
    }
    gather(picked->output, engine->output, units, lanes);
    picked->firing = (sn_firing){.end = lanes, .mask = grid->count < grid->nodes ? picked->fired : NULL};
    picked->grid.trial = grid->trial;
    picked->progress = engine->progress;
    picked->moved = engine->moved;
    picked->tally = engine->tally;
    picked->traced_age = engine->traced_age;
}

static void put_back(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const sn_engine *picked = engine->picked;
    const size_t lanes = grid->lanes;
    const int32_t *units = engine->picked_units;
    for (size_t c = 0; c < engine->states; c++) {
        scatter(engine->state + c * grid->units, picked->state + c * lanes, units, lanes);
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        engine->informed[units[lane]] = SN_MAX(engine->informed[units[lane]], picked->informed[lane]);
    }
    double *row = sn_history_at(&engine->outputs, sn_slot(engine)) + sn_own_offset(engine);
    for (size_t c = 0; c < engine->sent_width; c++, row += engine->outputs.stride) {
        scatter(engine->output + c * grid->units, picked->output + c * lanes, units, lanes);
        if (engine->outputs.mask) {
            memcpy(row, engine->output + c * grid->units, grid->units * sizeof *row);
        } else if (engine->output != engine->outputs.values) {
            scatter(row, picked->output + c * lanes, units, lanes);
        }
    }
}

void SN_SIMD(sn_update_picked)(sn_engine *engine)
{
    sn_engine *picked = engine->picked;
    const size_t lanes = engine->grid.lanes;
    pick(engine);
    const sn_sum sum = {.view = sn_history_at(&engine->outputs, sn_slot(engine) - (int32_t)engine->delay),
                        .own = picked->output,
                        .base = picked->input + SN_IN_BIAS * lanes,
                        .field = picked->seen};
    engine->couplings[0]->sum_picked(&engine->terms[0], &sum, picked->grid.node);
    sn_block block = sn_engine_block(picked, 0, lanes);
    block.parameters = engine->parameters;
    engine->rule->step(&block);
    if (engine->rule->project) {
        engine->rule->project(&block);
    }
    SN_PICK_FOR(sn_commit, lanes)(picked);
    SN_PICK_FOR(sn_tally_firing, lanes)(picked);
    block.slot = ++engine->progress->slot;
    sn_rule_output(engine->rule, &block);
    put_back(engine);
}
