/* What theory says of a SIR-balancing network. The conditions are numbered as in Uykan's paper. */
#include "math/scalar.h"
#include "models/neurons/neurons.h"

#include <math.h>

/* |e| > a alpha |f1(e)| for every error but 0: no step overshoots. */
static void add_condition_14(const sn_experiment *experiment, json_t *exact)
{
    const sn_neurons *neurons = experiment->data;
    double largest_a = 0;
    for (size_t node = 0; node < experiment->plan.nodes; node++) {
        largest_a = fmax(largest_a, sn_input_of(experiment, SN_IN_OWN)[node]);
    }
    const double value = largest_a * neurons->step * neurons->gain;
    json_object_update_new(
        exact, json_pack("{sb so so so}", "condition_14", value <= 1, "step_gain", sn_json_number(value),
                         "largest_safe_step", sn_json_number(1 / (largest_a * neurons->gain)), "overshoot_below",
                         sn_json_number(sn_tanh_crossing(largest_a * neurons->step, neurons->gain))));
}

/* Each a is at least the slope of the output times the sizes of the weights out of its neuron. */
static void add_condition_15(const sn_experiment *experiment, json_t *exact)
{
    const size_t nodes = experiment->plan.nodes;
    const double *a = sn_input_of(experiment, SN_IN_OWN);
    g_autofree double *out_of = g_new(double, 2 * nodes);
    sn_weight_sizes(experiment, out_of + nodes, out_of);
    size_t worst = 0;
    for (size_t node = 0; node < nodes; node++) {
        worst = out_of[node] / a[node] > out_of[worst] / a[worst] ? node : worst;
    }
    const double needs = ((const sn_neurons *)experiment->data)->slope * out_of[worst];
    json_object_update_new(exact, json_pack("{sb sI so so}", "condition_15", a[worst] >= needs, "weakest_neuron",
                                            (json_int_t)worst, "weakest_a", sn_json_number(a[worst]),
                                            "weakest_a_needed", sn_json_number(needs)));
}

/* W has the eigenvalue N - L on the prototypes, and -L elsewhere. */
static void add_stored_states(const sn_experiment *experiment, json_t *exact)
{
    const sn_neurons *neurons = experiment->data;
    const double nodes = experiment->plan.nodes;
    const double count = (double)neurons->prototypes.count;
    const double a = *sn_input_of(experiment, SN_IN_OWN);
    const double size = sn_stored_size(experiment);
    const double output = neurons->signs ? 1 : sn_tanh(neurons->slope * size);
    const double leak = neurons->signs ? 0 : a * (size * (output - 1) + sn_log1p(output) / neurons->slope);
    const double slope = neurons->slope * (1 - output * output);
    const double along = 1 + neurons->step * neurons->gain * ((nodes - count) * slope - a);
    const double across = 1 + neurons->step * neurons->gain * (-count * slope - a);
    json_object_update_new(exact,
                           json_pack("{so so so}", "stored_size", sn_json_number(size), "stored_energy",
                                     sn_json_number(nodes * (leak - (nodes - count) * output * output / 2)),
                                     "sync_multiplier", sn_json_number(fabs(along) > fabs(across) ? along : across)));
}

/* How many prototypes give each neuron a field of its own sign, or none. */
static size_t count_fixed(const sn_patterns *prototypes)
{
    g_autofree double *field = g_new(double, prototypes->length);
    size_t fixed = 0;
    for (size_t p = 0; p < prototypes->count; p++) {
        const double *signs = sn_pattern(prototypes, p);
        for (size_t node = 0; node < prototypes->length; node++) {
            field[node] = -(double)prototypes->count * signs[node];
        }
        for (size_t q = 0; q < prototypes->count; q++) {
            const double overlap = sn_overlap(prototypes, q, signs);
            for (size_t node = 0; node < prototypes->length; node++) {
                field[node] += overlap * sn_pattern(prototypes, q)[node];
            }
        }
        bool holds = true;
        for (size_t node = 0; node < prototypes->length; node++) {
            holds &= field[node] * signs[node] >= 0;
        }
        fixed += holds;
    }
    return fixed;
}

void sn_neuron_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_neurons *neurons = experiment->data;
    json_object_set_new(exact, "symmetric", json_boolean(neurons->symmetric));
    if (sn_rule_has(experiment, SN_TRAIT_SIGMOID)) {
        add_condition_14(experiment, exact);
    }
    if (!isnan(neurons->slope)) {
        add_condition_15(experiment, exact);
    }
    if (neurons->hebb) {
        const size_t count = neurons->prototypes.count;
        const size_t fixed = neurons->orthogonal ? count : count_fixed(&neurons->prototypes);
        json_object_update_new(exact, json_pack("{sI sb sI}", "prototypes", (json_int_t)count, "orthogonal",
                                                neurons->orthogonal, "fixed_prototypes", (json_int_t)fixed));
    }
    if (neurons->orthogonal) {
        add_stored_states(experiment, exact);
    }
}
