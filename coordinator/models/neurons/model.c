/* SIR-balancing networks: from the scenario's weights and start to a plan. */
#include "math/random.h"
#include "models/build.h"
#include "models/neurons/neurons.h"

#include <math.h>
#include <string.h>

static const sn_key keys[] = {
    {"network.weights", SN_NUMBERS, "the weight into each neuron (row) from each other", .low = SN_UNBOUNDED},
    SN_TRANSPOSE_KEY,
    {"network.a", SN_PER_NODE, "each neuron's own coefficient", "1", .above = true},
    {"network.bias", SN_PER_NODE, "each neuron's bias", "0", .low = SN_UNBOUNDED},
    {"start.state", SN_NUMBERS, "the state in slot 0: a vector, or a row for each trial", .low = SN_UNBOUNDED},
    {"start.uniform", SN_NUMBERS, "draw each state from [low, high]", "[-1, 1]", .low = SN_UNBOUNDED},
    {0},
};

static void read_start(sn_experiment *experiment, sn_neurons *neurons)
{
    sn_scenario *scenario = experiment->scenario;
    if (!sn_has(scenario, "start.state")) {
        neurons->uniform = true;
        sn_range(scenario, "start.uniform", &neurons->low, &neurons->high);
        return;
    }
    const sn_matrix *states = sn_numbers(scenario, "start.state");
    if (!states || states->rows == 1 || states->columns != experiment->plan.nodes) {
        sn_read_input(experiment, SN_IN_START, "start.state");
        return;
    }
    neurons->starts = states;
    sn_default(scenario, "trials", "%zu", states->rows);
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_matrix *weights = sn_read_network_matrix(experiment, "network.weights");
    if (!weights) {
        return;
    }
    for (size_t i = 0; i < weights->count; i++) {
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
    read_start(experiment, experiment->data = sn_new(scenario, sn_neurons, 1));
    const char *columns[] = {"sir", "seen_sir", "state", "output"};
    memcpy(experiment->trace_columns, columns, sizeof columns);
    experiment->measures[0] = (sn_measure){"v"};
    experiment->error_name = "V, the sum of |I - a x|";
    experiment->judge = SN_SIMD_PICK(sn_neuron_judge);
    experiment->rounds = 200;
}

static void prepare(const sn_experiment *experiment, uint32_t trial, double *inputs)
{
    const sn_neurons *neurons = experiment->data;
    const uint32_t nodes = experiment->plan.nodes;
    if (neurons->starts) {
        memcpy(inputs, neurons->starts->values + trial % neurons->starts->rows * nodes, nodes * sizeof *inputs);
    }
    for (uint32_t node = 0; neurons->uniform && node < nodes; node++) {
        const double share = sn_draw_uniform((sn_address){experiment->plan.seed, SN_STREAM_START, trial, node});
        inputs[node] = neurons->low + share * (neurons->high - neurons->low);
    }
}

static void trace_row(G_GNUC_UNUSED const sn_experiment *experiment, const sn_frame *frame, uint32_t node,
                      uint32_t lane, double *values)
{
    const double state = sn_frame_at(frame, frame->state, 0, node, lane);
    const double signal = sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane) * state;
    values[0] = signal / sn_frame_at(frame, frame->field, 0, node, lane);
    values[1] = frame->seen ? signal / sn_frame_at(frame, frame->seen, 0, node, lane) : NAN;
    values[2] = state;
    values[3] = sn_frame_at(frame, frame->output, 0, node, lane);
}

static void exact(G_GNUC_UNUSED const sn_experiment *experiment, G_GNUC_UNUSED json_t *answers)
{
}

static void tell_exact(G_GNUC_UNUSED const sn_experiment *experiment, G_GNUC_UNUSED const json_t *summary,
                       G_GNUC_UNUSED GString *text)
{
}

static void tell_results(G_GNUC_UNUSED const sn_experiment *experiment, const json_t *summary, GString *text)
{
    g_string_append_printf(text, "V ended at %.6g.\n", sn_json_get(json_object_get(summary, "measures"), "v"));
}

const sn_model sn_model_sir_network = {
    .name = "sir-network",
    .summary = "neurons balance a x against their field I, for a fictitious SIR of 1",
    .rule = "sigmoid",
    .criterion = "recalled",
    .keys = keys,
    .build = build,
    .prepare = prepare,
    .trace_row = trace_row,
    .exact = exact,
    .tell_exact = tell_exact,
    .tell_results = tell_results,
};
