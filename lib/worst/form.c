#include "worst/form.h"

#include "couplings/coupling.h"
#include "engine/engine.h"
#include "experiment/own_rule.h"
#include "rules/formula.h"

#include <string.h>

enum { MOST_PROBED_NODES = 1024, CACHE_LINE = 64 };

const char *sn_form_obstacle(const sn_space *space)
{
    const sn_plan *plan = &space->experiment->plan;
    const sn_links *links = plan->links;
    bool outages = plan->n_pauses || plan->absences;
    for (size_t i = 0; i < links->n_laws; i++) {
        outages |= links->laws[i]->n_outages > 0;
    }
    const struct {
        bool applies;
        const char *words;
    } obstacles[] = {
        {plan->varying, "the gains change"},
        {links->report || links->report_noise_db > 0, "reports are late, lost or noisy"},
        {links->threshold > 0, "small changes are not sent"},
        {links->quantise_bits > 0, "messages are quantised"},
        {links->on_update && space->loses[SN_MESSAGE_FATES], "a lost message is not sent again"},
        {space->has_dead_links, "some links deliver nothing"},
        {outages, "nodes or links go away"},
        {plan->rule->decay_slots > 0, "the step decays"},
        {links->script || plan->schedule->kind == SN_SCRIPTED, "the scenario has a script"},
        {plan->schedule->kind == SN_FREE, "the nodes run free"},
    };
    for (size_t i = 0; i < SN_COUNT(obstacles); i++) {
        if (obstacles[i].applies) {
            return obstacles[i].words;
        }
    }
    return NULL;
}

static bool has_plain_weights(const sn_plan *plan)
{
    return sn_coupling_find(plan->terms[0]->coupling)->plain_weights;
}

/* One number for each node, and one fixed matrix between them. */
static bool has_form(const sn_experiment *experiment)
{
    const sn_plan *plan = &experiment->plan;
    const sn_rule *rule = experiment->rule;
    return !plan->rates && plan->n_terms == 1 && plan->output_width == 1 && plan->field_width == 1 &&
           !plan->terms[0]->lag && !plan->terms[0]->instant && !plan->varying && !sn_own_states(rule, plan) &&
           !rule->rescale && !rule->project && !rule->draws && !sn_function_of(experiment) &&
           (has_plain_weights(plan) || plan->nodes <= MOST_PROBED_NODES);
}

/* Trial 0 on an engine of its own, which shows the true field in every slot. */
typedef struct probe {
    sn_plan plan;
    sn_engine *engine;
    double *inputs; /* [sn_input][node], as the engine has them */
} probe;

static void probe_clear(probe *self)
{
    sn_engine_destroy(&self->engine);
    g_free(self->inputs);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(probe, probe_clear)

/* Starts from `state`; or if that is NULL, with no bias, so that the field is the weights alone. */
static bool probe_start(probe *self, const sn_experiment *experiment, const double *state)
{
    const size_t nodes = experiment->plan.nodes;
    self->plan = experiment->plan;
    self->plan.judge_every = 1;
    self->inputs = g_new(double, sn_plan_inputs(&self->plan) * nodes);
    sn_experiment_inputs(experiment, 0, self->inputs);
    if (state) {
        memcpy(self->inputs + SN_IN_START * nodes, state, nodes * sizeof *state);
    } else {
        memset(self->inputs + SN_IN_BIAS * nodes, 0, nodes * sizeof *state);
    }
    self->engine = sn_engine_new(&self->plan, 1, &(sn_error){0});
    if (self->engine) {
        sn_engine_start(self->engine, (uint32_t[]){0}, self->inputs, nodes, false);
        sn_engine_arrive(self->engine, NULL);
        const sn_block block = sn_engine_peek(self->engine);
        memcpy(self->inputs + SN_IN_OWN * nodes, block.input + SN_IN_OWN * block.stride, nodes * sizeof *state);
    }
    return self->engine;
}

/* Every field is linear in the view, so one node at a time sending 1 shows the weights, as [link]. NULL if a node
 * hears itself. */
static double *probe_weights(probe *self)
{
    const sn_plan *plan = &self->plan;
    const size_t nodes = plan->nodes;
    g_autofree double *dense = g_new(double, nodes *nodes);
    g_autofree double *outputs = g_new0(double, sn_engine_sent_width(plan) * nodes);
    for (size_t sender = 0; sender < nodes; sender++) {
        outputs[sender] = 1;
        const double *field = sn_engine_arrive(self->engine, outputs);
        for (size_t row = 0; row < nodes; row++) {
            dense[row * nodes + sender] = field[row];
        }
        outputs[sender] = 0;
    }
    g_autofree double *weights = g_new0(double, sn_plan_links(plan) + 1);
    for (uint32_t row = 0; row < nodes; row++) {
        double linked = 0;
        double all = 0;
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            const size_t sender = sn_plan_sender(plan, row, link);
            weights[link] = sender == row ? 0 : dense[row * nodes + sender];
            linked += fabs(weights[link]);
        }
        for (size_t sender = 0; sender < nodes; sender++) {
            all += fabs(dense[row * nodes + sender]);
        }
        if (!(all <= linked * (1 + 1e-13))) {
            return NULL;
        }
    }
    return g_steal_pointer(&weights);
}

/* From each node's slopes against its state and field, and that of its output (NULL for 1). */
static sn_linear_form *assemble(const sn_space *space, probe *unbiased, const sn_slopes *slopes, const double *output)
{
    const sn_plan *plan = &space->experiment->plan;
    const sn_term *term = plan->terms[0];
    g_autofree double *probed = has_plain_weights(plan) ? NULL : probe_weights(unbiased);
    const double *weights = has_plain_weights(plan) ? term->weights : probed;
    if (!weights) {
        return NULL;
    }
    const size_t most = sn_plan_links(plan) + 1;
    g_autoptr(sn_linear_form) form = g_new(sn_linear_form, 1);
    *form = (sn_linear_form){.space = space,
                             .nodes = plan->nodes,
                             .own = g_new(double, plan->nodes),
                             .start = g_new0(size_t, plan->nodes + 1),
                             .sender = g_new(uint32_t, most),
                             .fate = g_new(size_t, most),
                             .weight = g_new(double, most),
                             .slopes = {.saturates = slopes->saturates, .exact = slopes->exact, .goal = slopes->goal}};
    double size = 0;
    for (uint32_t row = 0; row < plan->nodes; row++) {
        const double self = term->n_self && !probed ? term->self[row] * (output ? output[row] : 1) : 0;
        form->own[row] = slopes->own[row] + slopes->heard[row] * self;
        size += fabs(form->own[row]);
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            const uint32_t sender = sn_plan_sender(plan, row, link);
            form->sender[form->links] = sender;
            form->fate[form->links] = plan->links->per_sender ? sender : link;
            form->weight[form->links] = slopes->heard[row] * weights[link] * (output ? output[sender] : 1);
            size += fabs(form->weight[form->links]);
            form->links += form->weight[form->links] != 0;
        }
        form->start[row + 1] = form->links;
    }
    return size < 1e100 ? g_steal_pointer(&form) : NULL;
}

static bool trials_share_a_network(const sn_experiment *experiment)
{
    const uint32_t fixed = 1U << SN_IN_OWN | 1U << SN_IN_BIAS;
    return experiment->trials == 1 || (has_plain_weights(&experiment->plan) &&
                                       (!experiment->model->prepare || (experiment->same_inputs & fixed) == fixed));
}

sn_linear_form *sn_global_form(const sn_space *space, const char **obstacle)
{
    const sn_experiment *experiment = space->experiment;
    const size_t nodes = experiment->plan.nodes;
    *obstacle = sn_form_obstacle(space);
    if (*obstacle) {
        return NULL;
    }
    g_auto(probe) unbiased = {0};
    g_autofree double *room = g_new(double, 2 * nodes);
    sn_slopes slopes = {.own = room, .heard = room + nodes};
    sn_linear_form *form = NULL;
    if (experiment->model->slopes && has_form(experiment) && probe_start(&unbiased, experiment, NULL) &&
        experiment->model->slopes(experiment, unbiased.inputs, &slopes) &&
        (slopes.exact ||
         !experiment->plan.terms[0]->n_self)) { /* a slope that is only a bound could not cancel `own` */
        form = assemble(space, &unbiased, &slopes, NULL);
    }
    *obstacle = form ? NULL : "none is known for this rule and network";
    if (form && !trials_share_a_network(experiment)) {
        *obstacle = "the trials may have different networks; try trials: 1";
        g_clear_pointer(&form, sn_form_free);
    }
    return form;
}

/* The slope of the next state, or of the output, against the block's state or field. */
static void differentiate(const sn_rule *rule, sn_block block, bool of_output, bool by_field, double *slopes)
{
    const size_t nodes = block.plan->nodes;
    const double *values = by_field ? block.field : block.state;
    double *room = g_aligned_alloc0(3 * block.stride, sizeof *room, CACHE_LINE);
    double largest = 0;
    for (size_t node = 0; node < nodes; node++) {
        largest = fmax(largest, fabs(values[node]));
    }
    *(by_field ? &block.field : &block.state) = room;
    for (size_t side = 0; side < 2; side++) {
        for (size_t unit = 0; unit < block.stride; unit++) {
            const double step = 1e-6 * (block.plan->log_scale ? values[unit] : fmax(largest, 1e-3));
            room[unit] = values[unit] + (side ? step : -step);
            slopes[SN_MIN(unit, nodes)] = 2 * step;
        }
        block.next = block.output = room + (1 + side) * block.stride;
        (of_output ? rule->output : rule->step)(&block);
    }
    for (size_t node = 0; node < nodes; node++) {
        slopes[node] = (room[2 * block.stride + node] - room[block.stride + node]) / slopes[node];
    }
    g_aligned_free(room);
}

sn_linear_form *sn_local_form(const sn_space *space, const double *state)
{
    const sn_experiment *experiment = space->experiment;
    const size_t nodes = experiment->plan.nodes;
    g_auto(probe) resting = {0};
    g_auto(probe) unbiased = {0};
    if (!has_form(experiment) || sn_rule_has(experiment, SN_TRAIT_SIGNS) || !probe_start(&resting, experiment, state) ||
        !probe_start(&unbiased, experiment, NULL)) {
        return NULL;
    }
    const double *field = sn_engine_observe(resting.engine)->field;
    sn_block block = sn_engine_peek(resting.engine);
    block.field = field;
    block.report = NULL;
    g_autofree double *room = g_new(double, 2 * (nodes + 1)); /* each has a last place for the padding */
    const sn_slopes slopes = {.own = room, .heard = room + nodes + 1};
    g_autofree double *output = experiment->rule->output ? g_new(double, nodes + 1) : NULL;
    differentiate(experiment->rule, block, false, false, slopes.own);
    differentiate(experiment->rule, block, false, true, slopes.heard);
    if (output) {
        differentiate(experiment->rule, block, true, false, output);
    }
    for (size_t node = 0; experiment->plan.clipped && node < nodes; node++) {
        if (state[node] <= resting.inputs[SN_IN_LOW * nodes + node] ||
            state[node] >= resting.inputs[SN_IN_HIGH * nodes + node]) {
            slopes.own[node] = slopes.heard[node] = 0;
        }
    }
    return assemble(space, &unbiased, &slopes, output);
}

void sn_form_free(sn_linear_form *form)
{
    if (form) {
        g_free(form->own);
        g_free(form->start);
        g_free(form->sender);
        g_free(form->fate);
        g_free(form->weight);
        g_free(form);
    }
}
