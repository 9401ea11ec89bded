/* The order of a slot: channel, view, field, report, rule, optional scale, output. */
#include "engine/parts.h"
#include "math/scalar.h"

#include <string.h>

sn_block sn_engine_block(const sn_engine *engine, size_t begin, size_t end)
{
    return (sn_block){.count = end - begin,
                      .stride = engine->grid.units,
                      .slot = sn_slot(engine),
                      .plan = engine->plan,
                      .parameters = engine->parameters,
                      .trial = engine->grid.trial + begin,
                      .node = engine->grid.node + begin,
                      .input = engine->input + begin,
                      .field = (engine->field_in_use ? engine->field_in_use : engine->seen) + begin,
                      .state = engine->state + begin,
                      .next = engine->next + begin,
                      .output = engine->output + begin,
                      .carrier = 0, /* every field is named, or the compiler first clears the whole, slowly */
                      .report = engine->reported && engine->progress->arrived ? engine->reported + begin : NULL};
}

static void fill_field(void *context)
{
    sn_engine *engine = context;
    engine->frame.fill_field = NULL;
    SN_SIMD_PICK(sn_true_field)(engine, sn_slot(engine), sn_history_at(&engine->fields, sn_slot(engine)));
}

void sn_engine_defer_field(sn_engine *engine)
{
    engine->defers_field = !engine->reuses_field || (sn_plan_one_fires(engine->plan) && engine->delay == 0);
}

/* Whether a slot's outputs serve for its true field and nothing else. They need not then be copied, unless many rows
 * will read them: the copy is better aligned. */
static bool reads_outputs_once(const sn_engine *engine, unsigned detail)
{
    enum { FEW_ROWS = 4 };
    return detail && engine->grid.count <= FEW_ROWS && engine->reuses_field && !engine->outputs.mask &&
           engine->grid.lanes > 1 && !engine->picked && !engine->rule->rescale && !engine->plan->varying &&
           !engine->defers_field;
}

static const double *field_from(sn_engine *engine, int32_t slot, const double *outputs)
{
    double *own = engine->outputs.values;
    engine->outputs.values = (double *)outputs;
    SN_SIMD_PICK(sn_true_field)(engine, slot, engine->fields.values);
    engine->outputs.values = own;
    return engine->fields.values;
}

void sn_advance_couplings(const sn_engine *engine, int32_t slot)
{
    for (size_t i = 0; i < engine->plan->n_terms; i++) {
        if (sn_follows(engine, i)) {
            engine->couplings[i]->follow(&engine->terms[i], &engine->lead->terms[i]);
        } else if (engine->couplings[i]->advance) {
            engine->couplings[i]->advance(&engine->terms[i], slot);
        }
    }
}

const double *sn_engine_arrive(sn_engine *engine, const double *outputs)
{
    const sn_plan *plan = engine->plan;
    const int32_t slot = engine->progress->arrived++;
    const unsigned detail = sn_plan_detail(plan, slot, engine->progress->traced);
    if (plan->prices) {
        const double *measured = sn_arrive_with_prices(engine, slot, outputs);
        return detail ? measured : NULL;
    }
    if (outputs && reads_outputs_once(engine, detail)) {
        return field_from(engine, slot, outputs);
    }
    double *row = sn_history_at(&engine->outputs, slot);
    sn_take_outputs(engine, slot, outputs, 0, engine->sent_width);
    if (engine->rule->rescale && slot > 0) {
        engine->rule->rescale(row, engine->outputs.stride, plan->nodes, engine->grid.lanes);
        SN_SIMD_PICK(sn_commit_rescaled)(engine, row + sn_own_offset(engine));
    }
    sn_ready_messages(engine, slot, slot == 0);
    if (plan->varying) {
        sn_advance_couplings(engine, slot);
    }
    engine->frame.fill_field = engine->defers_field && detail == SN_JUDGED ? fill_field : NULL;
    if (!detail || engine->frame.fill_field) {
        return NULL;
    }
    double *field = sn_history_at(&engine->fields, slot);
    SN_SIMD_PICK(sn_true_field)(engine, slot, field);
    return field;
}

static void decay_step_size(sn_engine *engine)
{
    const sn_rule_plan *plan = engine->plan->rule;
    const double scale = sn_pow(1 + sn_slot(engine) / plan->decay_slots, -plan->decay_power);
    for (size_t i = 0; i < plan->n_parameters; i++) {
        if (engine->rule->parameters[i].step_size) {
            engine->parameters[i] = plan->parameters[i] * scale;
        }
    }
}

const sn_frame *sn_engine_observe(sn_engine *engine)
{
    const sn_links *links = engine->plan->links;
    const int32_t slot = sn_slot(engine);
    sn_frame *frame = &engine->frame;
    frame->slot = slot;
    frame->detail = sn_plan_detail(engine->plan, slot, engine->progress->traced);
    frame->field = sn_history_at(&engine->fields, slot);

    if (engine->plan->rule->decay_slots > 0) {
        decay_step_size(engine);
    }
    SN_SIMD_PICK(sn_schedule_slot)(engine);
    for (uint32_t i = 0; i < engine->view_count; i++) {
        SN_PICK_FOR(sn_mailbox_deliver, engine->grid.lanes)
        (&engine->views[i], slot, engine->plan->links->per_sender ? NULL : engine->pool);
    }
    const bool reports = links->report || links->report_noise_db > 0;
    if (engine->reuses_field && frame->detail && !frame->fill_field) {
        engine->field_in_use = sn_history_at(&engine->fields, slot - (int32_t)engine->delay);
    } else if (engine->views[0].field) {
        engine->field_in_use = engine->views[0].field;
    } else {
        const bool all = reports || engine->shows_all || (frame->detail & SN_TRACED);
        SN_SIMD_PICK(sn_seen_field)
        (engine, all ? 0 : engine->firing.begin, all ? engine->grid.units : engine->firing.end);
        engine->field_in_use = engine->seen;
    }
    if (reports || !engine->shared_view) {
        SN_SIMD_PICK(sn_tally_views)(engine);
    }
    if (reports) {
        SN_SIMD_PICK(sn_report_slot)(engine);
    }
    frame->seen = engine->field_in_use;
    SN_SIMD_PICK(sn_tally_frame)(engine);
    return frame;
}

static void finish_slot(sn_engine *engine)
{
    sn_project(engine, engine->firing.begin, engine->firing.end, engine->next);
    SN_PICK_FOR(sn_commit, engine->grid.lanes)(engine);
    if (!engine->counts_are_known) {
        SN_PICK_FOR(sn_tally_firing, engine->grid.lanes)(engine);
    }
    engine->progress->slot++;
    sn_send(engine, engine->firing.begin, engine->firing.end);
}

static void step_by_rule(sn_engine *engine)
{
    const sn_firing *firing = &engine->firing;
    const sn_block block = sn_engine_block(engine, firing->begin, firing->end);
    if (engine->hook) {
        engine->hook(engine->hook_context, &block, firing->mask ? firing->mask + firing->begin : NULL);
    } else {
        engine->rule->step(&block);
    }
}

void sn_engine_update(sn_engine *engine)
{
    if (engine->drawn) {
        SN_SIMD_PICK(sn_update_picked)(engine);
    } else {
        step_by_rule(engine);
        finish_slot(engine);
    }
}

void sn_engine_update_to(sn_engine *engine, const double *next, const bool *given)
{
    const size_t units = engine->grid.units;
    const size_t used = (size_t)engine->grid.count * engine->grid.lanes;
    if (given) {
        step_by_rule(engine);
    } else {
        memcpy(engine->next, engine->state, engine->states * units * sizeof *next);
    }
    for (size_t c = 0; c < engine->states; c++) {
        const double *from = c < engine->plan->width ? next + c * used : engine->state + c * units;
        for (size_t unit = 0; unit < used; unit++) {
            if (!given || given[unit]) {
                engine->next[c * units + unit] = from[unit];
            }
        }
    }
    finish_slot(engine);
}

void sn_engine_show_all(sn_engine *engine)
{
    engine->shows_all = true;
}

const double *sn_engine_outputs(const sn_engine *engine)
{
    return engine->output;
}

sn_progress sn_engine_progress(const sn_engine *engine)
{
    return *engine->progress;
}

const sn_plan *sn_engine_plan(const sn_engine *engine)
{
    return engine->plan;
}

uint32_t sn_engine_lanes(const sn_engine *engine)
{
    return engine->grid.lanes;
}

void sn_engine_set_pool(sn_engine *engine, sn_pool *pool)
{
    engine->pool = pool;
}

void sn_engine_hook_step(sn_engine *engine, sn_step_hook *step, void *context)
{
    engine->hook = step;
    engine->hook_context = context;
}

void sn_engine_choose_fates(sn_engine *engine, sn_fate_chooser chooser)
{
    engine->chooser = engine->report_box.chooser = chooser;
    for (uint32_t i = 0; i < engine->view_count; i++) {
        engine->views[i].chooser = chooser;
    }
}

bool sn_engine_fires(const sn_engine *engine, size_t unit)
{
    return sn_fires(&engine->firing, unit);
}

sn_block sn_engine_peek(sn_engine *engine)
{
    return sn_engine_block(engine, 0, engine->grid.units);
}

void sn_engine_hold(sn_engine *engine)
{
    engine->firing = (sn_firing){0};
}

const sn_frame *sn_engine_review(sn_engine *engine)
{
    SN_SIMD_PICK(sn_tally_frame)(engine);
    return &engine->frame;
}
