/* A run in virtual time in which some nodes' next states come from outside. */
#include "live/live.h"
#include "run/stepper.h"

/* Starts an answer for each guest's node that fires, and returns how many there are. */
static size_t list_questions(sn_engine *engine, const sn_block *block, const bool *guests, sn_live_event *answers)
{
    size_t count = 0;
    for (uint32_t node = 0; node < block->plan->nodes; node++) {
        if (guests[node] && sn_engine_fires(engine, node)) {
            sn_live_event *answer = &answers[count++];
            *answer = sn_event_of(SN_EVENT_ANSWER, block->slot, (int32_t)node);
            answer->trial = block->trial[0];
            for (size_t c = 0; c < block->plan->width; c++) {
                answer->seen[c] = block->field[c * block->stride + node];
            }
        }
    }
    return count;
}

sn_status sn_run_external(const sn_job *job, const bool *guests, sn_answerer *answer, void *context, sn_error *err)
{
    const size_t nodes = job->experiment->plan.nodes;
    const size_t width = job->experiment->plan.width;
    g_autofree sn_live_event *answers = g_new(sn_live_event, nodes);
    g_autofree double *next = g_new0(double, nodes *width);
    g_auto(sn_stepper) stepper = {.driven = true};
    for (uint32_t trial = job->first; trial < job->first + job->count; trial++) {
        g_autoptr(sn_batch) batch = sn_batch_new(job, trial, 1, 1, err);
        if (!batch || sn_stepper_start(&stepper, batch, err) != SN_OK) {
            return err->status;
        }
        while (sn_stepper_observe(&stepper, err) == SN_OK && batch->running) {
            const sn_block block = sn_engine_peek(stepper.engine);
            const size_t count = list_questions(stepper.engine, &block, guests, answers);
            if (answer(context, &block, answers, count, err) != SN_OK) {
                return err->status;
            }
            for (const sn_live_event *given = answers; given < answers + count; given++) {
                for (size_t c = 0; c < width; c++) {
                    next[c * nodes + (size_t)given->node] = given->state[c];
                }
            }
            sn_engine_update_to(stepper.engine, next, guests);
        }
        if (err->status != SN_OK || sn_batch_deliver(batch, err) != SN_OK) {
            return err->status;
        }
    }
    return SN_OK;
}
