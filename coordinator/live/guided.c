#include "live/guided.h"

#include "engine/engine.h"
#include "plan/grid.h"
#include "run/batch.h"

typedef struct turn {
    const sn_rule *rule;
    sn_event *answers;
    size_t count;
} turn;

static void step_with_answers(void *context, const sn_block *block, G_GNUC_UNUSED const int32_t *fired)
{
    const turn *now = context;
    now->rule->step(block);
    for (const sn_event *answer = now->answers; answer < now->answers + now->count; answer++) {
        for (size_t c = 0; c < sn_rule_states(now->rule); c++) {
            const size_t at = c * block->stride + (size_t)(answer->node - block->node[0]);
            block->next[at] = c < sn_rule_shown(now->rule) ? answer->state[c] : block->state[at];
        }
    }
}

static sn_status gather(sn_engine *engine, const sn_guide *guide, turn *now, sn_error *err)
{
    const sn_block block = sn_engine_peek(engine);
    now->count = 0;
    for (uint32_t node = 0; node < block.plan->nodes; node++) {
        if (guide->guests[node] && sn_engine_fires(engine, node)) {
            sn_event *answer = &now->answers[now->count++];
            *answer = sn_event_of(SN_EVENT_ANSWER, block.slot, (int32_t)node);
            answer->trial = block.trial[0];
            for (size_t c = 0; c < sn_rule_shown(now->rule); c++) {
                answer->seen[c] = block.field[c * block.stride + node];
            }
        }
    }
    return guide->answer(guide->context, &block, now->answers, now->count, err);
}

static void run_trial(const sn_job *job, uint32_t trial, sn_engine *engine, const sn_guide *guide, turn *now,
                      sn_error *err)
{
    g_autoptr(sn_batch) batch = sn_batch_new(job, trial, 1, 1, err);
    if (!batch) {
        return;
    }
    g_autofree double *inputs = sn_batch_inputs(batch);
    sn_engine_start(engine, batch->trials, inputs, sn_units(job->experiment->plan.nodes, 1), batch->traced > 0);
    sn_engine_arrive(engine, NULL);
    while (sn_batch_observe(batch, sn_engine_observe(engine), err) == SN_OK && batch->running &&
           gather(engine, guide, now, err) == SN_OK) {
        sn_engine_update(engine);
        sn_engine_arrive(engine, NULL);
    }
    if (err->status == SN_OK) {
        sn_batch_deliver(batch, err);
    }
}

sn_status sn_run_guided(const sn_job *job, const sn_guide *guide, sn_error *err)
{
    sn_engine *engine = sn_engine_new(&job->experiment->plan, 1, err);
    if (!engine) {
        return err->status;
    }
    g_autofree sn_event *answers = g_new(sn_event, job->experiment->plan.nodes);
    turn now = {job->experiment->rule, answers};
    sn_engine_hook_step(engine, step_with_answers, &now);
    for (uint32_t trial = job->first; trial < job->first + job->count && err->status == SN_OK; trial++) {
        run_trial(job, trial, engine, guide, &now, err);
    }
    sn_engine_destroy(&engine);
    return err->status;
}
