/* The stored patterns: given, or drawn for each trial. */
#include "math/dense.h"
#include "math/scalar.h"
#include "models/neurons/neurons.h"

#include <math.h>

enum { MAX_HEBB_VALUES = 1 << 22 };

const double *sn_prototype_of(const sn_experiment *experiment, uint32_t trial, uint32_t index, double *room)
{
    const sn_neurons *neurons = experiment->data;
    if (!neurons->drawn) {
        return sn_pattern(&neurons->prototypes, index);
    }
    sn_draw_pattern(experiment->plan.seed, trial, index, experiment->plan.nodes, room);
    return room;
}

static void drawn_overlaps(const sn_experiment *experiment, uint32_t trial, const double *signs, double *overlaps)
{
    const size_t nodes = experiment->plan.nodes;
    const size_t words = sn_pattern_words(nodes);
    g_autofree uint32_t *negative = g_new0(uint32_t, (2 + SN_DRAWN_AT_ONCE) * words);
    uint32_t *decided = negative + words;
    uint32_t *bits = decided + words;
    int count = 0;
    for (size_t word = 0; 32 * word < nodes; word++) {
        uint32_t minus = 0;
        uint32_t plus = 0;
        for (size_t node = SN_MIN(32 * word + 32, nodes); node-- > 32 * word;) {
            minus = 2 * minus + (signs[node] < 0);
            plus = 2 * plus + (signs[node] > 0);
        }
        negative[word] = minus;
        decided[word] = minus | plus;
        count += __builtin_popcount(decided[word]);
    }
    for (uint32_t p = 0; p < ((const sn_neurons *)experiment->data)->prototypes.count; p++) {
        if (p % SN_DRAWN_AT_ONCE == 0) {
            SN_SIMD_PICK(sn_draw_pattern_bits)(experiment->plan.seed, trial, p, nodes, bits);
        }
        const uint32_t *own = bits + p % SN_DRAWN_AT_ONCE;
        int differing = 0;
        for (size_t word = 0; word < words; word += 2) {
            const uint64_t low = (own[word * SN_DRAWN_AT_ONCE] ^ negative[word]) & decided[word];
            const uint64_t high = (own[(word + 1) * SN_DRAWN_AT_ONCE] ^ negative[word + 1]) & decided[word + 1];
            differing += __builtin_popcountll(high << 32 | low);
        }
        overlaps[p] = count - 2 * differing;
    }
}

void sn_overlaps(const sn_experiment *experiment, uint32_t trial, const double *signs, double *overlaps)
{
    const sn_neurons *neurons = experiment->data;
    if (neurons->drawn) {
        drawn_overlaps(experiment, trial, signs, overlaps);
        return;
    }
    for (size_t p = 0; p < neurons->prototypes.count; p++) {
        overlaps[p] = sn_dot(sn_pattern(&neurons->prototypes, p), signs, neurons->prototypes.length);
    }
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
    if (prototypes->count > SN_MAX_PROTOTYPES) {
        sn_reject(scenario, path, "%s holds %zu patterns; give at most %d, a row each", path, prototypes->count,
                  SN_MAX_PROTOTYPES);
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
            const double overlap =
                sn_dot(sn_pattern(prototypes, first), sn_pattern(prototypes, second), prototypes->length);
            if (overlap != 0 && ((const sn_neurons *)experiment->data)->storage != SN_PROJECTION) {
                sn_note(experiment,
                        "The prototypes are not orthogonal (%zu and %zu agree in %.0f of %zu signs, not half), so they "
                        "disturb each other.",
                        first, second, ((double)prototypes->length + overlap) / 2, prototypes->length);
            }
            if (overlap != 0) {
                return false;
            }
        }
    }
    return true;
}

void sn_design_hebb(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_neurons *neurons = experiment->data;
    sn_patterns *prototypes = &neurons->prototypes;
    neurons->drawn = sn_has(scenario, "network.hebb.random");
    neurons->storage = (sn_storage)sn_choice(scenario, "network.hebb.storage");
    const char *path = neurons->drawn ? "network.hebb.random" : "network.hebb.prototypes";
    if (neurons->drawn) {
        prototypes->count = (size_t)sn_number(scenario, path);
        prototypes->length = (size_t)sn_number(scenario, "network.hebb.neurons");
    } else {
        sn_read_prototypes(experiment, path);
    }
    const double a = (double)prototypes->count + sn_number(scenario, "network.hebb.rho");
    if (prototypes->length > SN_MAX_PATTERN_NODES || prototypes->count * prototypes->length > MAX_HEBB_VALUES) {
        sn_reject(scenario, path, "%s are %zu of %zu signs each; use at most %d signs each, and %d in all",
                  neurons->drawn ? "the random patterns" : path, prototypes->count, prototypes->length,
                  SN_MAX_PATTERN_NODES, MAX_HEBB_VALUES);
    } else if (!sn_storage_fits(prototypes, neurons->storage)) {
        sn_reject(scenario, "network.hebb.storage",
                  "%zu patterns of %zu signs are too many for storage %s; keep the neurons to 16384 and the patterns "
                  "times their square to 2^32, or use storage hebb",
                  prototypes->count, prototypes->length, sn_storage_names[neurons->storage]);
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
    if (neurons->drawn) {
        prototypes->values = sn_new(scenario, double, prototypes->count * prototypes->length);
        for (uint32_t p = 0; p < prototypes->count; p++) {
            sn_prototype_of(experiment, 0, p, prototypes->values + p * prototypes->length);
        }
        if (neurons->storage == SN_PROJECTION && prototypes->count >= prototypes->length) {
            sn_note(experiment, "At a load of 1 or more, projection leaves most networks no weights at all: a start on "
                                "a pattern may count as recalled, but no flipped sign is corrected.");
        }
        return;
    }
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
    const bool known = neurons->orthogonal && neurons->storage != SN_STORKEY;
    if (!known || isnan(neurons->slope)) {
        return known && neurons->signs ? 1 : NAN;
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
