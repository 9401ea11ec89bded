/* A run in virtual time with guests. A guest has no engine, so the coordinator runs the whole network's beside the
 * other processes, which play their usual rounds and must agree with it. */
#include "engine/window.h"
#include "live/live.h"

typedef struct guest_run {
    sn_hub *hub;
    sn_members *members;
    const sn_job *job;
    uint32_t width;
    sn_asked *asked; /* the question for each of the slot's answers */
    sn_live_event *answers;
    size_t *begin;   /* [place + 1]: where each place's answers begin */
    double *claimed; /* [component][node]: the outputs that the other processes last sent */
    double *outputs; /* [component][node]: the coordinator's own, for the next round */
} guest_run;

static bool take(void *context, uint32_t place, const sn_received *received)
{
    const guest_run *self = context;
    const sn_experiment *experiment = self->job->experiment;
    if (self->members->places[place].member.guest) {
        const size_t first = self->begin[place];
        const size_t count = self->begin[place + 1] - first;
        const size_t width = experiment->plan.width;
        const double *states =
            sn_take_answer(self->hub, place, experiment, self->asked + first, count, received->message);
        for (size_t i = 0; states && i < count; i++) {
            memcpy(self->answers[first + i].state, states + i * width, width * sizeof *states);
        }
        return states;
    }
    const sn_span span = sn_place_span(self->members, place);
    const size_t row_bytes = span.count * sizeof(double);
    if (received->payload_bytes < self->width * row_bytes) {
        return false;
    }
    const char *outputs = (const char *)received->payload + received->payload_bytes - self->width * row_bytes;
    for (size_t c = 0; c < self->width; c++) { /* they come last in an answer */
        memcpy(self->claimed + c * experiment->plan.nodes + span.first, outputs + c * row_bytes, row_bytes);
    }
    return true;
}

static sn_status start_trial(guest_run *self, uint32_t trial, sn_error *err)
{
    const size_t nodes = self->job->experiment->plan.nodes;
    g_autofree double *inputs = g_new(double, sn_plan_inputs(&self->job->experiment->plan) * nodes);
    sn_experiment_inputs(self->job->experiment, trial, inputs);
    Sirnet__Start start = SIRNET__START__INIT;
    start.n_trials = 1;
    start.trials = &trial;
    for (uint32_t place = 0; place < self->members->count; place++) {
        if (!self->members->places[place].member.guest) {
            sn_send_start(self->hub, place, &self->job->experiment->plan, &start, inputs, nodes);
        }
    }
    return sn_hub_gather(self->hub, take, self, err);
}

static void take_outputs(const guest_run *self, const sn_block *block, size_t first, size_t end)
{
    const size_t nodes = block->plan->nodes;
    for (size_t c = first; c < end; c++) {
        memcpy(self->outputs + c * nodes, block->output + c * block->stride, nodes * sizeof *self->outputs);
    }
}

/* The place must have sent the same for the first `agreed` components. */
static void send_round(const guest_run *self, uint32_t place, const sn_block *block, size_t agreed)
{
    const size_t nodes = block->plan->nodes;
    const sn_span span = sn_place_span(self->members, place);
    double *outputs = sn_payload_copy(self->outputs, self->width * nodes * sizeof *outputs);
    for (size_t c = 0; c < agreed; c++) {
        const size_t own = c * nodes + span.first;
        if (memcmp(outputs + own, self->claimed + own, span.count * sizeof *outputs) != 0) {
            sn_members_lose(self->members, place, SN_DISAGREED, block->slot - 1);
        }
    }
    Sirnet__Round round = SIRNET__ROUND__INIT;
    round.first_slot = (uint32_t)block->slot;
    round.slots = 1;
    sn_hub_ask(self->hub, place, 1, &SN_MESSAGE(ROUND, round, &round), outputs, self->width * nodes * sizeof *outputs);
}

/* Prices travel with the next slot's outputs, unless they have a round of their own first. */
static sn_status prepare_outputs(guest_run *self, const sn_block *block, sn_error *err)
{
    const sn_plan *plan = block->plan;
    take_outputs(self, block, 0, plan->prices ? plan->width : self->width);
    if (!sn_round_after(plan, block->slot).pricing) {
        return SN_OK;
    }
    take_outputs(self, block, plan->width, self->width);
    for (uint32_t place = 0; place < self->members->count; place++) {
        if (!self->members->places[place].member.guest) {
            send_round(self, place, block, plan->width);
        }
    }
    return sn_hub_gather(self->hub, take, self, err);
}

static sn_status exchange(void *context, const sn_block *block, sn_live_event *answers, size_t count, sn_error *err)
{
    guest_run *self = context;
    if ((block->slot == 0 && start_trial(self, (uint32_t)block->trial[0], err) != SN_OK) ||
        prepare_outputs(self, block, err) != SN_OK) {
        return err->status;
    }
    self->answers = answers;
    size_t end = 0;
    for (uint32_t place = 0; place < self->members->count; place++) {
        const sn_span span = sn_place_span(self->members, place);
        for (; end < count && (uint32_t)answers[end].node < span.first + span.count; end++) {
            self->asked[end] = (sn_asked){*block, (size_t)answers[end].node};
        }
        const size_t first = self->begin[place];
        self->begin[place + 1] = end;
        if (!self->members->places[place].member.guest) {
            send_round(self, place, block, self->width);
        } else if (end > first) {
            sn_ask_guest(self->hub, place, self->job->experiment, self->asked + first, end - first);
        }
    }
    take_outputs(self, block, block->plan->width, self->width);
    sn_hub_gather(self->hub, take, self, err);
    for (size_t i = 0; i < count && err->status == SN_OK; i++) {
        sn_events_write(&self->job->live->events, &answers[i], err);
    }
    return err->status;
}

sn_status sn_run_with_guests(sn_hub *hub, const sn_job *job, bool *guests, sn_error *err)
{
    const sn_plan *plan = &job->experiment->plan;
    if (job->experiment->rule->rescale) {
        return sn_fail(err, SN_BAD_INPUT,
                       "%s rescales every power at once, so it can have no guests; choose another rule",
                       job->experiment->rule->name);
    }
    guest_run self = {hub, sn_hub_members(hub), job, sn_engine_sent_width(plan)};
    g_autofree sn_asked *asked = self.asked = g_new(sn_asked, plan->nodes);
    g_autofree size_t *begin = self.begin = g_new0(size_t, self.members->count + 1);
    g_autofree double *outputs = self.outputs = g_new(double, (size_t)self.width * plan->nodes);
    g_autofree double *claimed = self.claimed = g_new(double, (size_t)self.width * plan->nodes);
    for (uint32_t place = 0; place < self.members->count; place++) {
        const sn_span span = sn_place_span(self.members, place);
        if (self.members->places[place].member.guest) {
            memset(guests + span.first, true, span.count);
        } else {
            sn_send_plan(hub, place, plan, 1, err);
        }
    }
    return sn_hub_gather(hub, NULL, NULL, err) == SN_OK ? sn_run_external(job, guests, exchange, &self, err)
                                                        : err->status;
}
