/* The stored patterns, and Hebb's design from them. */
#include "math/scalar.h"
#include "models/neurons/neurons.h"

#include <math.h>

enum { MAX_PROTOTYPES = 1024, MAX_HEBB_NODES = 65536, MAX_HEBB_VALUES = 1 << 22 };

double sn_overlap(const sn_patterns *prototypes, size_t index, const double *signs)
{
    const double *prototype = sn_pattern(prototypes, index);
    double sum = 0;
    for (size_t node = 0; node < prototypes->length; node++) {
        sum += prototype[node] * signs[node];
    }
    return sum;
}

void sn_read_prototypes(sn_experiment *experiment, const char *path)
{
    sn_scenario *scenario = experiment->scenario;
    sn_neurons *neurons = experiment->data;
    sn_patterns *prototypes = &neurons->prototypes;
    if (!sn_read_patterns(experiment, path, prototypes)) {
        return;
    }
    neurons->starts.may_be_bits = sn_bits_as_signs(experiment, path, prototypes);
    if (prototypes->count > MAX_PROTOTYPES) {
        sn_reject(scenario, path, "%s holds %zu patterns; give at most %d, a row each", path, prototypes->count,
                  MAX_PROTOTYPES);
    } else if (experiment->plan.nodes && prototypes->length != experiment->plan.nodes) {
        sn_reject(scenario, path, "%s have %zu signs each, but there are %u neurons; give a sign for each", path,
                  prototypes->length, experiment->plan.nodes);
    }
    for (size_t i = 0; i < prototypes->count * prototypes->length && !sn_failed(scenario); i++) {
        if (fabs(prototypes->values[i]) != 1) {
            sn_reject(scenario, path,
                      "%s: entry %zu of prototype %zu is %g; write only +1 and -1, or 0 and 1, or 0 and 255", path,
                      i % prototypes->length, i / prototypes->length, prototypes->values[i]);
        }
    }
}

static bool check_orthogonal(sn_experiment *experiment, const sn_patterns *prototypes)
{
    for (size_t first = 0; first < prototypes->count; first++) {
        for (size_t second = first + 1; second < prototypes->count; second++) {
            const double overlap = sn_overlap(prototypes, first, sn_pattern(prototypes, second));
            if (overlap != 0) {
                sn_note(experiment,
                        "The prototypes are not orthogonal (%zu and %zu agree in %.0f of %zu signs, not half), so they "
                        "disturb each other.",
                        first, second, ((double)prototypes->length + overlap) / 2, prototypes->length);
                return false;
            }
        }
    }
    return true;
}

void sn_design_hebb(sn_experiment *experiment)
{
    const char *path = "network.hebb.prototypes";
    sn_scenario *scenario = experiment->scenario;
    sn_neurons *neurons = experiment->data;
    const sn_patterns *prototypes = &neurons->prototypes;
    sn_read_prototypes(experiment, path);
    const double a = (double)prototypes->count + sn_number(scenario, "network.hebb.rho");
    if (prototypes->length > MAX_HEBB_NODES || prototypes->count * prototypes->length > MAX_HEBB_VALUES) {
        sn_reject(scenario, path, "%s are %zu of %zu signs each; use at most %d signs each, and %d in all", path,
                  prototypes->count, prototypes->length, MAX_HEBB_NODES, MAX_HEBB_VALUES);
    } else if (!(a > 0)) {
        sn_reject(scenario, "network.hebb.rho",
                  "network.hebb.rho makes a = %g, which must be positive; raise it above -%zu", a, prototypes->count);
    }
    if (sn_failed(scenario)) {
        return;
    }
    sn_set_nodes(experiment, prototypes->length, path);
    sn_fill_input(experiment, SN_IN_OWN, a);
    neurons->hebb = neurons->symmetric = true;
    neurons->orthogonal = check_orthogonal(experiment, prototypes);
    if (sn_stored_size(experiment) == 0) {
        sn_note(experiment, "Nothing is stored: every state falls to 0. Lower network.hebb.rho, raise rule.sigma2, or "
                            "store fewer prototypes.");
    }
}

/* It solves a c = (N - L) tanh(slope c). */
double sn_stored_size(const sn_experiment *experiment)
{
    const sn_neurons *neurons = experiment->data;
    if (!neurons->orthogonal || isnan(neurons->slope)) {
        return neurons->orthogonal && neurons->signs ? 1 : NAN;
    }
    const double pull = (double)(experiment->plan.nodes - neurons->prototypes.count);
    return sn_tanh_crossing(pull / *sn_input_of(experiment, SN_IN_OWN), neurons->slope);
}

double sn_tanh_crossing(double height, double slope)
{
    double low = 0;
    double high = height * slope > 1 ? height : 0;
    for (double middle = high / 2; middle > low && middle < high;) {
        if (middle < height * sn_tanh(slope * middle)) {
            low = middle;
        } else {
            high = middle;
        }
        middle = (low + high) / 2;
    }
    return high;
}
