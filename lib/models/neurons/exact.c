/* What theory says of a SIR-balancing network. The conditions are numbered as in Uykan's paper. */
#include "math/scalar.h"
#include "models/neurons/neurons.h"

#include <math.h>

/* |e| > a alpha |f1(e)| for every error but 0: no step overshoots. */
static void add_condition_14(const sn_neurons *neurons, json_t *exact)
{
    const double largest_a = neurons->largest_a;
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
    g_autofree double *out_of = sn_weight_sizes(experiment, true);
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

/* The chance that Hebb's weights give a neuron of a stored random pattern a field of the wrong sign. The field times
 * the sign is N - 1, plus (N - 1)(P - 1) independent terms of +1 or -1. */
static double one_step_error(int64_t nodes, int64_t patterns)
{
    const int64_t terms = (nodes - 1) * (patterns - 1);
    double wrong = 0;
    double total = 0;
    double ways = 1; /* to have so many terms of +1, as a share of the most */
    for (int64_t plus = terms / 2; plus >= 0 && ways > 1e-300; plus--) {
        wrong += nodes - 1 + 2 * plus - terms < 0 ? ways : 0;
        total += 2 * plus == terms ? ways : 2 * ways;
        ways *= (double)plus / (double)(terms - plus + 1);
    }
    return wrong / total;
}

/* The other storages that hold every prototype, and leave no neuron without a field. */
static json_t *better_storages(const sn_neurons *neurons)
{
    enum { QUICK_PRODUCTS = 1 << 28 };
    const sn_patterns *prototypes = &neurons->prototypes;
    json_t *names = json_array();
    for (sn_storage storage = SN_PROJECTION; storage < SN_STORAGES; storage++) {
        const size_t rows = storage == SN_STORKEY ? prototypes->length : prototypes->count;
        if (storage == neurons->storage || !sn_storage_fits(prototypes, storage) ||
            prototypes->count * prototypes->length * rows >
                (storage == SN_STORKEY ? QUICK_PRODUCTS / 8 : QUICK_PRODUCTS)) {
            continue;
        }
        const sn_design design = sn_design_for(prototypes, storage);
        if (sn_isolated_neuron(prototypes, &design) < 0 && sn_count_fixed(prototypes, &design) == prototypes->count) {
            json_array_append_new(names, json_string(sn_storage_names[storage]));
        }
        g_free(design.memory);
    }
    return names;
}

static void add_given_prototypes(const sn_neurons *neurons, json_t *exact)
{
    const sn_patterns *prototypes = &neurons->prototypes;
    const bool sure = neurons->orthogonal && neurons->storage == SN_HEBB;
    const size_t fixed = sure ? prototypes->count : sn_count_fixed(prototypes, &neurons->design);
    json_object_update_new(
        exact, json_pack("{sb sI}", "orthogonal", neurons->orthogonal, "fixed_prototypes", (json_int_t)fixed));
    if (fixed < prototypes->count) {
        json_object_set_new(exact, "better_storages", better_storages(neurons));
    }
    const int64_t isolated = sn_isolated_neuron(prototypes, &neurons->design);
    if (isolated >= 0) {
        json_object_set_new(exact, "isolated_neuron", json_integer(isolated));
    }
}

static void add_load(const sn_experiment *experiment, json_t *exact)
{
    const sn_neurons *neurons = experiment->data;
    const size_t count = neurons->prototypes.count;
    json_object_update_new(exact, json_pack("{sI so}", "neurons", (json_int_t)experiment->plan.nodes, "load",
                                            sn_json_number((double)count / experiment->plan.nodes)));
    if (neurons->storage == SN_HEBB) {
        json_object_set_new(exact, "one_step_error",
                            sn_json_number(one_step_error(experiment->plan.nodes, (int64_t)count)));
    }
}

void sn_neuron_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_neurons *neurons = experiment->data;
    json_object_set_new(exact, "symmetric", json_boolean(neurons->symmetric));
    if (sn_rule_has(experiment, SN_TRAIT_SIGMOID)) {
        add_condition_14(neurons, exact);
    }
    if (!isnan(neurons->slope) && !neurons->drawn) {
        add_condition_15(experiment, exact);
    }
    if (!neurons->hebb) {
        return;
    }
    json_object_set_new(exact, "prototypes", json_integer((json_int_t)neurons->prototypes.count));
    if (neurons->drawn) {
        add_load(experiment, exact);
    } else {
        add_given_prototypes(neurons, exact);
    }
    if (neurons->orthogonal && neurons->storage != SN_STORKEY) {
        add_stored_states(experiment, exact);
    }
}
