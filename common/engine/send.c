/* The sending end: a node's output, and whether it goes out in this slot. */
#include "engine/parts.h"

#include <math.h>
#include <string.h>

/* The first unit of the pause's node, if it is ours and paused in this slot; otherwise SIZE_MAX. */
static size_t paused_unit(const sn_engine *engine, const sn_pause *pause)
{
    const uint32_t slot = (uint32_t)sn_slot(engine);
    const uint32_t row = pause->node - engine->grid.first;
    return row < engine->grid.count && slot >= pause->from && slot < pause->to ? (size_t)row * engine->grid.lanes
                                                                               : SIZE_MAX;
}

static void zero_absent_outputs(const sn_engine *engine, double *output)
{
    const sn_grid *grid = &engine->grid;
    const double *present = engine->input + SN_IN_PRESENT * grid->units;
    for (size_t unit = 0; unit < grid->units; unit++) {
        output[unit] = present[unit] != 0 ? output[unit] : 0;
    }
    for (size_t i = 0; i < engine->plan->n_pauses; i++) {
        const size_t unit = paused_unit(engine, engine->plan->pauses[i]);
        if (unit != SIZE_MAX && engine->plan->pauses[i]->absent) {
            memset(output + unit, 0, grid->lanes * sizeof *output);
        }
    }
}

static bool changed_enough(const sn_engine *engine, size_t unit)
{
    const size_t units = engine->grid.units;
    const bool in_db = sn_plan_has_powers(engine->plan);
    for (size_t at = engine->view_first * units + unit; at < engine->view_width * units; at += units) {
        const double now = engine->output[at];
        const double last = engine->last_sent[at];
        if (fabs(now - last) > engine->plan->links->threshold * (in_db ? SN_MIN(now, last) : 1)) {
            return true;
        }
    }
    return false;
}

/* An absent node sends its 0 and then its return, so that the others notice. Any other paused node sends nothing. */
static void apply_pauses(const sn_engine *engine, double *sends, bool absent)
{
    const uint32_t slot = (uint32_t)sn_slot(engine);
    for (size_t i = 0; i < engine->plan->n_pauses; i++) {
        const sn_pause *pause = engine->plan->pauses[i];
        const size_t row = pause->node - engine->grid.first;
        const bool now = slot >= pause->from && (slot < pause->to || (absent && slot == pause->to));
        if (now && (bool)pause->absent == absent && row < engine->grid.count) {
            for (size_t lane = 0; lane < engine->grid.lanes; lane++) {
                sends[row * engine->grid.lanes + lane] = absent;
            }
        }
    }
}

/* Decides who sends. The last component of the output is the slot in which the node last did. */
static void gate(sn_engine *engine)
{
    const sn_links *links = engine->plan->links;
    const size_t units = engine->grid.units;
    const int32_t slot = sn_slot(engine);
    double *sent_in = engine->output + (engine->sent_width - 1) * units;
    double *sends = engine->next; /* free between slots */
    for (size_t unit = 0; unit < units; unit++) {
        const bool fired = engine->plan->prices ? engine->updated[unit] != 0 : sn_fires(&engine->firing, unit);
        sends[unit] =
            slot == 0 || ((!links->on_update || fired) && (!(links->threshold > 0) || changed_enough(engine, unit)));
    }
    if (slot > 0) {
        apply_pauses(engine, sends, true);
        apply_pauses(engine, sends, false);
    }
    for (size_t unit = 0; unit < units; unit++) {
        sent_in[unit] = sends[unit] != 0 ? slot : sent_in[unit];
    }
    if (links->threshold > 0) {
        for (size_t start = 0; start < engine->view_width * units; start += units) {
            for (size_t unit = 0, at = start; unit < units; unit++, at++) {
                engine->last_sent[at] = sends[unit] != 0 ? engine->output[at] : engine->last_sent[at];
            }
        }
    }
}

void sn_rule_output(const sn_rule *rule, const sn_block *block)
{
    if (rule->output) {
        rule->output(block);
        return;
    }
    const size_t width = block->plan->prices ? block->plan->width : block->plan->output_width;
    for (size_t at = 0; at < width * block->stride; at += block->stride) {
        memcpy(block->output + at, block->state + at, block->count * sizeof *block->output);
    }
}

/* Copies the block's components from `first` on into the history. */
static void post(const sn_engine *engine, size_t first, size_t components, size_t begin, size_t end)
{
    const sn_grid *grid = &engine->grid;
    end = SN_MIN(end, (size_t)grid->count * grid->lanes);
    double *row = sn_history_at(&engine->outputs, sn_slot(engine)) + sn_own_offset(engine);
    if (row == engine->output) {
        return;
    }
    for (size_t c = first; c < first + components; c++) {
        memcpy(row + c * engine->outputs.stride + begin, engine->output + c * grid->units + begin,
               (end - begin) * sizeof *row);
    }
}

void sn_send_prices(sn_engine *engine)
{
    const sn_plan *plan = engine->plan;
    for (size_t c = plan->width; plan->absences && c < plan->output_width; c++) {
        zero_absent_outputs(engine, engine->output + c * engine->grid.units);
    }
    if (engine->gated) {
        gate(engine);
    }
    post(engine, plan->width, engine->sent_width - plan->width, 0, engine->grid.units);
}

void sn_send(sn_engine *engine, size_t begin, size_t end)
{
    const sn_grid *grid = &engine->grid;
    const bool prices = engine->plan->prices;
    if (engine->plan->absences) {
        begin = 0;
        end = grid->units;
    }
    const sn_block block = sn_engine_block(engine, begin, end);
    sn_rule_output(engine->rule, &block);
    if (engine->plan->absences) {
        /* A balancing rule's extra outputs are its limits, which must not become 0. */
        const size_t width = engine->rule->rescale || prices ? engine->plan->width : engine->plan->output_width;
        for (size_t c = 0; c < width; c++) {
            zero_absent_outputs(engine, engine->output + c * grid->units);
        }
    }
    if (engine->gated && prices) { /* it is the prices that may be held back */
        for (size_t unit = 0; unit < grid->units; unit++) {
            engine->updated[unit] = sn_fires(&engine->firing, unit);
        }
    } else if (engine->gated) {
        gate(engine);
    }
    if (engine->gated || engine->outputs.mask) { /* otherwise the one row holds the idle nodes' outputs already */
        begin = 0;
        end = grid->units;
    }
    post(engine, 0, prices ? engine->plan->width : engine->sent_width, begin, end);
}
