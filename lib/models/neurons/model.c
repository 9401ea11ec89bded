/* SIR-balancing networks: from the scenario's weights or prototypes, and its start, to a plan. */
#include "experiment/own_rule.h"
#include "models/neurons/neurons.h"

#include <math.h>
#include <string.h>

enum { ROUNDS = 200, FLOW_TIME = 20 };

static const sn_key keys[] = {
    {"network.weights", SN_NUMBERS, "the weight into each neuron (row) from each other; or else network.hebb",
     .low = SN_UNBOUNDED, .content = SN_OF_WEIGHT},
    SN_TRANSPOSE_KEY,
    {"network.a", SN_PER_NODE, "each neuron's own coefficient", "1", .above = true},
    {"network.bias", SN_PER_NODE, "each neuron's bias", "0", .low = SN_UNBOUNDED},
    SN_PATTERN_KEYS("network.prototypes", "the patterns of +1 and -1 that your own weights should recall", false),
    SN_PATTERN_KEYS("network.hebb.prototypes", "the patterns to store: rows of +1 and -1, or pictures", false),
    {"network.hebb.random", SN_NUMBER, "instead, draw so many patterns anew for each trial", .low = 1,
     .high = SN_MAX_PROTOTYPES, .whole = true},
    {"network.hebb.neurons", SN_NUMBER, "how many signs each random pattern has", .low = 2,
     .high = SN_MAX_PATTERN_NODES, .whole = true},
    {"network.hebb.storage", SN_CHOICE, "the rule that makes the weights; projection holds patterns that are alike",
     "hebb", .choices = "hebb|projection|storkey"},
    {"network.hebb.rho", SN_NUMBER, "each neuron's a is this plus the number of prototypes", "0", .low = SN_UNBOUNDED},
    SN_START_KEYS(false),
    {"start.probes.distance", SN_NUMBERS, "a trial for each prototype with each set of so many signs flipped",
     .whole = true},
    {"start.probes.count", SN_NUMBER, "draw so many probes at each distance, instead of trying all", .low = 1,
     .high = SN_MAX_TRIALS, .whole = true},
    {0},
};

static const sn_quantity quantities[] = {
    {"x", "the neuron's state", SN_OP_STATE},
    {"y", "its output, tanh(sigma2 x/2)", SN_OP_OUTPUT},
    {"field", "its input I as it sees it, with the bias", SN_OP_FIELD},
    {"a", "its own coefficient", SN_OP_INPUT, SN_IN_OWN},
    {"bias", "its bias", SN_OP_INPUT, SN_IN_BIAS},
    {"e", "its error, I - a x", .definition = "field - a * x"},
    {"sir", "its fictitious SIR, a x / I", .definition = "a * x / field"},
    SN_COMMON_QUANTITIES,
    {0},
};

static void read_weights(sn_experiment *experiment, sn_neurons *neurons)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_matrix *weights = sn_read_network_matrix(experiment, "network.weights", "");
    if (!weights) {
        return;
    }
    for (size_t node = 0, i = 0; i < weights->count; i = weights->row_of ? i + 1 : ++node * (weights->rows + 1)) {
        if (weights->values[i] != 0 && sn_matrix_row(weights, i) == sn_matrix_column(weights, i)) {
            sn_reject_entry(scenario, "network.weights", weights, i,
                            "is %g; the diagonal must be 0, since network.a is a neuron's own part",
                            weights->values[i]);
            return;
        }
    }
    sn_add_matrix_term(experiment, weights, true, NULL);
    sn_read_input(experiment, SN_IN_OWN, "network.a");
    sn_read_input(experiment, SN_IN_BIAS, "network.bias");
    neurons->symmetric = !sn_failed(scenario) && sn_weights_symmetric(&experiment->plan);
    if (sn_has(scenario, "network.prototypes")) {
        sn_read_prototypes(experiment, "network.prototypes");
    }
}

/* NAN if the rule has none of that name. */
static double parameter(sn_experiment *experiment, const char *key)
{
    sn_scenario *scenario = experiment->scenario;
    return sn_rule_takes(experiment->rule, key) ? sn_number(scenario, sn_format(scenario, "rule.%s", key)) : NAN;
}

static void read_rule(sn_experiment *experiment, sn_neurons *neurons)
{
    const bool flows = sn_rule_has(experiment, SN_TRAIT_EULER);
    const bool sigmoid = sn_rule_has(experiment, SN_TRAIT_SIGMOID);
    neurons->signs = sn_rule_has(experiment, SN_TRAIT_SIGNS);
    neurons->slope = parameter(experiment, "sigma2") / 2;
    /* The outputs bound the field, and these rules take bounded steps towards it. */
    experiment->bounded = neurons->signs || sigmoid || !isnan(parameter(experiment, "dead_band"));
    experiment->saturation = 1 / neurons->slope;
    neurons->step = flows || sigmoid ? parameter(experiment, flows ? "dt" : "alpha") : NAN;
    neurons->gain = sigmoid ? parameter(experiment, "sigma1") / 2 : flows ? 1 : NAN;
    experiment->rounds = flows ? (uint32_t)CLAMP(ceil(FLOW_TIME / neurons->step), ROUNDS, SN_MAX_SLOTS) : ROUNDS;
}

static void name_results(sn_experiment *experiment, const sn_neurons *neurons)
{
    const sn_measure measures[] = {
        [SN_V] = {"v", .range = SN_AT_LEAST(0)},
        [SN_ENERGY] = {"energy"},
        [SN_BALANCED] = {"balanced", true},
        [SN_RECALLED] = {"recalled", true},
        [SN_OTHER] = {"other", true},
        [SN_SPURIOUS] = {"spurious", true},
        [SN_UNDECIDED] = {"undecided", true},
        [SN_FLICKERING] = {"flickering", true},
        [SN_RECALL_SLOT] = {"recall_slot", .range = SN_AT_LEAST(0)},
        [SN_WRONG_SIGNS] = {"wrong_signs", .range = SN_BETWEEN(0, experiment->plan.nodes)},
        [SN_SOURCE] = {"source", .given = true, .range = SN_AT_LEAST(0)},
        [SN_DISTANCE] = {"distance", .given = true, .range = SN_AT_LEAST(0)},
        [SN_TIED] = {"tied", true, .given = true},
        [SN_SIR_ERROR] = {"sir_error", .range = SN_AT_LEAST(0)},
        [SN_OVERLAP] = {"overlap", .range = SN_BETWEEN(-1, 1)},
        [SN_RETRIEVED] = {"retrieved", true},
    };
    const bool recalls = neurons->prototypes.count > 0;
    memcpy(experiment->measures, measures, recalls ? sizeof measures : SN_RECALLED * sizeof *measures);
    experiment->measures[sn_sir_error_place(neurons)] = measures[SN_SIR_ERROR];
    experiment->criterion = measures[recalls ? SN_RECALLED : SN_BALANCED].name;
    experiment->error_name = neurons->signs ? "neurons that differ from sign(I)" : "V, the sum of |I - a x|";
    experiment->same_inputs = ~(1U << SN_IN_START | 1U << SN_IN_SIGNS);
    experiment->judge = SN_SIMD_PICK(sn_neuron_judge);
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_neurons *neurons = experiment->data = sn_new(scenario, sn_neurons, 1);
    read_rule(experiment, neurons);
    if (sn_has(scenario, "network.hebb")) {
        sn_design_hebb(experiment);
    } else {
        read_weights(experiment, neurons);
    }
    if (sn_failed(scenario)) {
        return;
    }
    neurons->largest_a = sn_extent_of(sn_input_of(experiment, SN_IN_OWN), experiment->plan.nodes).high;
    if (sn_has(scenario, "start.probes") && !sn_has(scenario, "start.state")) {
        sn_read_probes(experiment);
    } else {
        sn_read_starts(experiment, &neurons->starts);
    }
    experiment->draws_trials |= neurons->drawn;
    name_results(experiment, neurons);
}

static void warn_of_euler(sn_experiment *experiment, const sn_neurons *neurons)
{
    const size_t nodes = experiment->plan.nodes;
    g_autofree double *into = sn_weight_sizes(experiment, false);
    double stiffness = 0;
    for (size_t node = 0; node < nodes; node++) {
        stiffness = fmax(stiffness, sn_input_of(experiment, SN_IN_OWN)[node] + neurons->slope * into[node]);
    }
    const double safe_dt = 2 / (neurons->gain * stiffness);
    if (neurons->step > safe_dt && !neurons->symmetric) { /* the bound holds for real eigenvalues only */
        sn_note(experiment, "Euler steps of %g may oscillate where the flow does not; compare a much smaller rule.dt.",
                neurons->step);
    } else if (neurons->step > safe_dt) {
        sn_note(experiment, "Euler steps of %g may oscillate where the flow does not; a rule.dt under %.3g is safe%s.",
                neurons->step, safe_dt * 0.995, neurons->drawn ? " in trial 0" : ""); /* never rounded up */
    }
}

static void tune(sn_experiment *experiment)
{
    const sn_neurons *neurons = experiment->data;
    if (neurons->hebb) {
        sn_add_design_term(experiment);
    }
    if (sn_rule_has(experiment, SN_TRAIT_EULER)) {
        warn_of_euler(experiment, neurons);
    }
}

/* A flow moves by dt times I - a x, and a sigmoid by at most its gain times that. Outputs are steepest at 0. */
static bool slopes(const sn_experiment *experiment, const double *inputs, sn_slopes *found)
{
    const sn_neurons *neurons = experiment->data;
    const double share = neurons->step * neurons->gain;
    found->saturates = sn_rule_has(experiment, SN_TRAIT_SIGMOID);
    found->goal = "balanced";
    bool holds = !isnan(share);
    for (size_t node = 0; node < experiment->plan.nodes; node++) {
        found->own[node] = 1 - share * inputs[SN_IN_OWN * experiment->plan.nodes + node];
        found->heard[node] = share * neurons->slope;
        holds &= !found->saturates || found->own[node] >= 0; /* it does not overshoot */
    }
    return holds;
}

static void trace_row(const sn_experiment *experiment, const sn_frame *frame, uint32_t node, uint32_t lane,
                      double *values)
{
    const sn_neurons *neurons = experiment->data;
    const double state = sn_frame_at(frame, frame->state, 0, node, lane);
    const double signal = neurons->signs ? NAN : sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane) * state;
    values[0] = signal / sn_frame_at(frame, frame->field, 0, node, lane);
    values[1] = frame->seen ? signal / sn_frame_at(frame, frame->seen, 0, node, lane) : NAN;
    values[2] = state;
    values[3] = sn_frame_at(frame, frame->output, 0, node, lane);
}

static void trace_network(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane, double *values)
{
    values[0] = sn_neuron_v(experiment, frame, lane);
    values[1] = sn_neuron_energy(experiment, frame, lane);
    values[2] = sn_neuron_sir_error(experiment, frame, lane);
}

const sn_model sn_model_sir_network = {
    .name = "sir-network",
    .summary = "neurons balance a x against their field I, for a fictitious SIR of 1",
    .rule = "sigmoid",
    .criterion = "recalled",
    .keys = keys,
    .quantities = quantities,
    .trace_columns = {"sir", "seen_sir", "state", "output", "v", "energy", "sir_error"},
    .network_columns = 3,
    .node_word = "neuron",
    .build = build,
    .tune = tune,
    .prepare = sn_prepare_neurons,
    .trace_row = trace_row,
    .trace_network = trace_network,
    .exact = sn_neuron_exact,
    .describe_exact = sn_neuron_describe_exact,
    .describe_results = sn_neuron_describe_results,
    .slopes = slopes,
    .accumulator = &sn_recall_accumulator,
};
