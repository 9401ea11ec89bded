#include "live/external.h"

#include "engine/engine.h"
#include "plan/grid.h"
#include "run/batch.h"

typedef struct slot_answers {
    const sn_rule *rule;
    sn_live_event *answers;
    size_t count;
} slot_answers;

static void step_with_answers(void *context, const sn_block *block, G_GNUC_UNUSED const int32_t *fired)
{
    const slot_answers *now = context;
    now->rule->step(block);
    for (const sn_live_event *answer = now->answers; answer < now->answers + now->count; answer++) {
        for (size_t c = 0; c < sn_rule_states(now->rule); c++) {
            const size_t at = c * block->stride + (size_t)(answer->node - block->node[0]);
            block->next[at] = c < sn_rule_shown(now->rule) ? answer->state[c] : block->state[at];
        }
    }
}

static sn_status gather(sn_engine *engine, const sn_external *external, slot_answers *now, sn_error *err)
{
    const sn_block block = sn_engine_peek(engine);
    now->count = 0;
    for (uint32_t node = 0; node < block.plan->nodes; node++) {
        if (external->guests[node] && sn_engine_fires(engine, node)) {
            sn_live_event *answer = &now->answers[now->count++];
            *answer = sn_event_of(SN_EVENT_ANSWER, block.slot, (int32_t)node);
            answer->trial = block.trial[0];
            for (size_t c = 0; c < sn_rule_shown(now->rule); c++) {
                answer->seen[c] = block.field[c * block.stride + node];
            }
        }
    }
    return external->answer(external->context, &block, now->answers, now->count, err);
}

static void run_trial(const sn_job *job, uint32_t trial, sn_engine *engine, const sn_external *external,
                      slot_answers *now, sn_error *err)
{
    g_autoptr(sn_batch) batch = sn_batch_new(job, trial, 1, 1, err);
    if (!batch) {
        return;
    }
    g_autofree double *inputs = sn_batch_inputs(batch);
    sn_engine_start(engine, batch->trials, inputs, sn_units(job->experiment->plan.nodes, 1), batch->traced > 0);
    sn_engine_arrive(engine, NULL);
    while (sn_batch_observe(batch, sn_engine_observe(engine), err) == SN_OK && batch->running &&
           gather(engine, external, now, err) == SN_OK) {
        sn_engine_update(engine);
        sn_engine_arrive(engine, NULL);
    }
    if (err->status == SN_OK) {
        sn_batch_deliver(batch, err);
    }
}

sn_status sn_run_external(const sn_job *job, const sn_external *external, sn_error *err)
{
    sn_engine *engine = sn_engine_new(&job->experiment->plan, 1, err);
    if (!engine) {
        return err->status;
    }
    g_autofree sn_live_event *answers = g_new(sn_live_event, job->experiment->plan.nodes);
    slot_answers now = {job->experiment->rule, answers};
    sn_engine_hook_step(engine, step_with_answers, &now);
    for (uint32_t trial = job->first; trial < job->first + job->count && err->status == SN_OK; trial++) {
        run_trial(job, trial, engine, external, &now, err);
    }
    sn_engine_destroy(&engine);
    return err->status;
}
