/* What a guest is asked, and the check of its answer. */
#include "live/live.h"
#include "rules/radio.h"

#include <math.h>

typedef struct situation {
    Sirnet__Situation body;
    double state[SN_MAX_WIDTH], field[SN_MAX_WIDTH], bias[SN_MAX_WIDTH];
} situation;

static double input_of(const sn_asked *node, size_t input)
{
    return node->block.input[input * node->block.stride + node->unit];
}

static double reported(const sn_asked *node, sn_reported part)
{
    return sn_block_reported(&node->block, part)[node->unit];
}

static void describe(const sn_asked *node, size_t width, situation *to)
{
    const sn_block *block = &node->block;
    for (size_t c = 0; c < width; c++) {
        to->state[c] = block->state[c * block->stride + node->unit];
        to->field[c] = sn_block_reported(block, SN_REPORTED_FIELD)[c * block->stride + node->unit];
        to->bias[c] = input_of(node, sn_input_row(block->plan, SN_IN_BIAS) + c);
    }
    Sirnet__Situation *body = &to->body;
    sirnet__situation__init(body);
    body->node = (uint32_t)block->node[node->unit];
    body->n_state = body->n_field = body->n_bias = width;
    body->state = to->state;
    body->field = to->field;
    body->bias = to->bias;
    body->own = reported(node, SN_REPORTED_GAIN);
    body->target = input_of(node, SN_IN_TARGET);
    body->low = input_of(node, SN_IN_LOW);
    body->high = input_of(node, SN_IN_HIGH);
    if (sn_plan_has_powers(block->plan)) {
        body->reported_gain = body->own;
        body->reported_interference = reported(node, SN_REPORTED_MEASURED_FIELD);
        body->reported_power = reported(node, SN_REPORTED_STATE);
    }
}

/* Fills values[node][quantity][carrier] for one quantity. Nodes that share a block share the work. */
static void evaluate(const sn_experiment *experiment, const char *name, const sn_asked *nodes, size_t count,
                     double *values, size_t quantities)
{
    enum { CACHE_LINE = 64 };
    const size_t width = sn_quantity_width(&experiment->plan);
    for (size_t i = 0; i < count;) {
        sn_block block = nodes[i].block;
        block.next = g_aligned_alloc(width * block.stride, sizeof(double), CACHE_LINE);
        const double *all = sn_quantity_values(experiment, name, block);
        for (; i < count && nodes[i].block.state == block.state; i++) {
            for (size_t c = 0; c < width; c++) {
                values[i * quantities * width + c] = all[c * block.stride + nodes[i].unit];
            }
        }
        g_aligned_free(block.next);
    }
}

void sn_ask_guest(sn_hub *hub, uint32_t place, const sn_experiment *experiment, const sn_asked *nodes, size_t count)
{
    Sirnet__Question question = SIRNET__QUESTION__INIT;
    question.trial = (uint32_t)nodes->block.trial[nodes->unit];
    question.slot = (uint32_t)nodes->block.slot;

    Sirnet__Question__ParametersEntry entries[SN_MAX_PARAMETERS];
    Sirnet__Question__ParametersEntry *parameters[SN_MAX_PARAMETERS];
    question.parameters = parameters;
    question.n_parameters = sn_rule_parameter_count(experiment->rule);
    for (size_t i = 0; i < question.n_parameters; i++) {
        sirnet__question__parameters_entry__init(parameters[i] = &entries[i]);
        entries[i].key = (char *)experiment->rule->parameters[i].key;
        entries[i].value = nodes->block.parameters[i];
    }

    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const sn_quantity *quantity = experiment->quantities; quantity->name; quantity++) {
        g_ptr_array_add(names, (char *)quantity->name);
    }
    question.quantities = (char **)names->pdata;
    question.n_quantities = names->len;
    question.network_nodes = experiment->plan.nodes;
    question.is_complex = experiment->is_complex;
    const size_t width = sn_quantity_width(&experiment->plan);
    g_autofree double *values = g_new(double, names->len *width *count);
    for (size_t q = 0; q < names->len; q++) {
        evaluate(experiment, names->pdata[q], nodes, count, values + q * width, names->len);
    }

    g_autofree situation *situations = g_new(situation, count);
    g_autofree Sirnet__Situation **bodies = question.nodes = g_new(Sirnet__Situation *, count);
    question.n_nodes = count;
    for (size_t i = 0; i < count; i++) {
        describe(&nodes[i], experiment->plan.width, &situations[i]);
        bodies[i] = &situations[i].body;
        bodies[i]->quantities = values + i * names->len * width;
        bodies[i]->n_quantities = names->len * width;
    }
    sn_hub_ask(hub, place, 1, &SN_MESSAGE(QUESTION, question, &question), NULL, 0);
}

const double *sn_take_answer(sn_hub *hub, uint32_t place, const sn_experiment *experiment, const sn_asked *nodes,
                             size_t count, const sn_message *message)
{
    const Sirnet__Answer *answer = message->answer;
    const size_t width = experiment->plan.width;
    if (answer->n_state != count * width) {
        sn_members_lose(sn_hub_members(hub), place, "answered slot %d with %zu numbers; a guest must give %zu",
                        nodes->block.slot, answer->n_state, count * width);
        return NULL;
    }
    for (size_t i = 0; i < answer->n_state; i++) {
        /* A least power that the scenario gave takes the place of a negative one, as for any rule. */
        const bool negative = sn_plan_has_powers(&experiment->plan) && answer->state[i] < 0 &&
                              input_of(&nodes[i / width], SN_IN_LOW) == 0;
        if (!isfinite(answer->state[i]) || negative) {
            sn_members_lose(sn_hub_members(hub), place, "answered slot %d with %g; a guest must give %s",
                            nodes->block.slot, answer->state[i],
                            negative ? "a power of 0 W or more" : "a finite number");
            return NULL;
        }
    }
    return answer->state;
}
