#include "live/external.h"

#include "run/stepper.h"

/* `events` and `next` have room for every node's answer and state. */
static sn_status advance_with_answers(sn_stepper *stepper, const sn_external *external, sn_live_event *events,
                                      double *next, sn_error *err)
{
    const sn_block block = sn_engine_peek(stepper->engine);
    const size_t width = stepper->batch->job->experiment->plan.width;
    sn_live_event *end = events;
    for (uint32_t node = 0; node < block.plan->nodes; node++) {
        if (external->guests[node] && sn_engine_fires(stepper->engine, node)) {
            sn_live_event *answer = end++;
            *answer = sn_event_of(SN_EVENT_ANSWER, block.slot, (int32_t)node);
            answer->trial = block.trial[0];
            for (size_t c = 0; c < width; c++) {
                answer->seen[c] = block.field[c * block.stride + node];
            }
        }
    }
    if (external->answer(external->context, &block, events, (size_t)(end - events), err) != SN_OK) {
        return err->status;
    }
    for (const sn_live_event *answer = events; answer < end; answer++) {
        for (size_t c = 0; c < width; c++) {
            next[c * block.plan->nodes + (size_t)answer->node] = answer->state[c];
        }
    }
    sn_engine_update_to(stepper->engine, next, external->guests);
    return SN_OK;
}

sn_status sn_run_external(const sn_job *job, const sn_external *external, sn_error *err)
{
    const size_t nodes = job->experiment->plan.nodes;
    g_autofree sn_live_event *events = g_new(sn_live_event, nodes);
    g_autofree double *next = g_new0(double, job->experiment->plan.width *nodes);
    g_auto(sn_stepper) stepper = {.driven = true};
    for (uint32_t trial = job->first; trial < job->first + job->count; trial++) {
        g_autoptr(sn_batch) batch = sn_batch_new(job, trial, 1, 1, err);
        if (!batch || sn_stepper_start(&stepper, batch, err) != SN_OK) {
            return err->status;
        }
        while (err->status == SN_OK && sn_stepper_observe(&stepper, err) == SN_OK && batch->running) {
            advance_with_answers(&stepper, external, events, next, err);
        }
        if (err->status != SN_OK || sn_batch_deliver(batch, err) != SN_OK) {
            return err->status;
        }
    }
    return SN_OK;
}
