/* What one trial's state amounts to: V, the energy, and the pattern that its signs spell. */
#include "math/scalar.h"
#include "models/neurons/neurons.h"

#include <math.h>

#define RETRIEVAL_OVERLAP 0.9

double sn_neuron_v(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane)
{
    const double *a = frame->input + SN_IN_OWN * frame->stride;
    double v = ((const sn_neurons *)experiment->data)->signs ? NAN : 0;
    for (size_t u = lane; u < (size_t)frame->nodes * frame->lanes; u += frame->lanes) {
        v += fabs(frame->field[u] - a[u] * frame->state[u]);
    }
    return v;
}

double sn_neuron_sir_error(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane)
{
    if (((const sn_neurons *)experiment->data)->signs) {
        return NAN;
    }
    const double *a = frame->input + SN_IN_OWN * frame->stride;
    double sum = 0;
    size_t count = 0;
    for (size_t u = lane; u < (size_t)frame->nodes * frame->lanes; u += frame->lanes) {
        if (frame->field[u] != 0) {
            sum += fabs(1 - a[u] * frame->state[u] / frame->field[u]);
            count++;
        }
    }
    return count && isfinite(sum) ? sum / (double)count : NAN;
}

/* The field is b + W y, so the quadratic form needs no pass over the weights. And ln cosh u = |u| - ln(1 + tanh |u|),
 * so one logarithm serves a run of neurons that have the same a. An absent neuron has no output, and adds nothing. */
double sn_neuron_energy(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane)
{
    const sn_neurons *neurons = experiment->data;
    if (!neurons->symmetric) {
        return NAN;
    }
    const double *a = frame->input + SN_IN_OWN * frame->stride;
    const double *bias = frame->input + SN_IN_BIAS * frame->stride;
    const size_t units = (size_t)frame->nodes * frame->lanes;
    double energy = 0;
    double product = 1;
    for (size_t u = lane; u < units; u += frame->lanes) {
        const double x = frame->state[u];
        const double y = frame->output[u];
        energy -= y * (frame->field[u] + bias[u]) / 2;
        if (neurons->signs) {
            continue;
        }
        energy += y == 0 ? 0 : a[u] * (x * y - fabs(x));
        product *= 1 + fabs(y);
        if (u + frame->lanes >= units || a[u + frame->lanes] != a[u] || product > 1e100) {
            energy += a[u] * sn_log(product) / neurons->slope;
            product = 1;
        }
    }
    return energy;
}

/* The largest overlap of the signs with any prototype or negated prototype, apart from the source itself. */
static double other_overlap(const sn_experiment *experiment, uint32_t trial, uint32_t source, const double *signs)
{
    double overlaps[SN_MAX_PROTOTYPES];
    sn_overlaps(experiment, trial, signs, overlaps);
    double most = -overlaps[source];
    for (size_t i = 0; i < ((const sn_neurons *)experiment->data)->prototypes.count; i++) {
        most = i == source ? most : SN_MAX(most, fabs(overlaps[i]));
    }
    return most;
}

void sn_read_out(const sn_watch *watch, uint32_t lane, bool flickers, double held_from, double *room, sn_result *result)
{
    const sn_experiment *experiment = watch->experiment;
    const sn_frame *frame = watch->frame;
    double *start = room;
    double *end = room + frame->nodes;
    for (uint32_t node = 0; node < frame->nodes; node++) {
        start[node] = sn_frame_at(frame, frame->input, SN_IN_START, node, lane);
    }
    const uint32_t source = sn_source_of(experiment, result->trial, start, end);
    double start_overlap = 0;
    size_t distance = 0;
    size_t wrong = 0;
    size_t undecided = 0;
    for (uint32_t node = 0; node < frame->nodes; node++) {
        const double right = sn_frame_at(frame, frame->input, SN_IN_SIGNS, node, lane);
        start[node] = sn_sign_of(start[node]);
        end[node] = sn_sign_of(sn_result_state(result)[node]);
        start_overlap += start[node] * right;
        distance += start[node] != right;
        wrong += end[node] != right;
        undecided += end[node] == 0;
    }
    result->measures[SN_SOURCE] = source;
    result->measures[SN_DISTANCE] = (double)distance;
    /* A start is tied if it is as near to another prototype, or to any negated one, as to its source. */
    result->measures[SN_TIED] = other_overlap(experiment, result->trial, source, start) >= start_overlap;
    result->measures[SN_OVERLAP] = ((double)(frame->nodes + undecided) - 2 * (double)wrong) / frame->nodes;
    result->measures[SN_RETRIEVED] = result->measures[SN_OVERLAP] > RETRIEVAL_OVERLAP;
    const int readout = flickers                                                                ? SN_FLICKERING
                        : undecided                                                             ? SN_UNDECIDED
                        : !wrong                                                                ? SN_RECALLED
                        : other_overlap(experiment, result->trial, source, end) == frame->nodes ? SN_OTHER
                                                                                                : SN_SPURIOUS;
    for (int m = SN_RECALLED; m < SN_RECALLED + SN_READOUTS; m++) {
        result->measures[m] = m == readout;
    }
    result->measures[SN_RECALL_SLOT] = readout == SN_RECALLED ? SN_MIN(held_from, frame->slot) : NAN;
    result->measures[SN_WRONG_SIGNS] = (double)wrong;
}
