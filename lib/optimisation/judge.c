/* Watches the energy, and checks each final answer against the original problem. */
#include "optimisation/optimiser.h"
#include "rules/descent.h"

#include <math.h>
#include <string.h>

/* E = -v'Tv/2 - bias'v, and the field is T v + bias. */
static void sum_energy(const sn_frame *frame, size_t first_lane, size_t count, double *restrict energy)
{
    const double *bias = frame->input + SN_IN_BIAS * frame->stride;
    memset(energy, 0, count * sizeof *energy);
    for (size_t row = first_lane; row < (size_t)frame->nodes * frame->lanes; row += frame->lanes) {
        for (size_t i = 0; i < count; i++) {
            energy[i] -= frame->output[row + i] * (frame->field[row + i] + bias[row + i]) / 2;
        }
    }
}

static void observe(G_GNUC_UNUSED void *self, const sn_watch *watch)
{
    const sn_optimiser *optimiser = watch->experiment->data;
    if (watch->error) {
        sum_energy(watch->frame, 0, watch->frame->lanes, watch->error);
        for (size_t lane = 0; lane < watch->frame->lanes; lane++) {
            watch->error[lane] = (watch->error[lane] - optimiser->energy_floor) * optimiser->energy_scale;
        }
    }
}

/* An adaptive neuron may be still while its multiplier grows: it rests only at a corner, with no pull on it. */
static bool adaptation_is_over(const sn_optimiser *optimiser, const sn_frame *frame, uint32_t lane)
{
    for (uint32_t node = 0; node < optimiser->binary; node++) {
        const double v = sn_frame_at(frame, frame->state, 0, node, lane);
        const double pull = sn_frame_at(frame, frame->field, 1, node, lane);
        const bool constrained = sn_frame_at(frame, frame->input, SN_IN_HALF_CURVATURE, node, lane) > 0;
        if (fabs(pull) > sn_frame_at(frame, frame->input, SN_IN_LEAST_PULL, node, lane) ||
            (constrained && v > 0 && v < 1)) {
            return false;
        }
    }
    return true;
}

/* Near the saddle, moves can be too small to see. The network has left it once some state is at a limit. */
static bool may_rest(G_GNUC_UNUSED const void *self, const sn_watch *watch, uint32_t lane)
{
    const sn_optimiser *optimiser = watch->experiment->data;
    const sn_frame *frame = watch->frame;
    if (optimiser->adaptive) {
        return adaptation_is_over(optimiser, frame, lane);
    }
    for (uint32_t node = 0; node < optimiser->binary; node++) {
        const double state = sn_frame_at(frame, frame->state, 0, node, lane);
        if (state == sn_frame_at(frame, frame->input, SN_IN_LOW, node, lane) ||
            state == sn_frame_at(frame, frame->input, SN_IN_HIGH, node, lane)) {
            return true;
        }
    }
    return false;
}

double sn_optimiser_gap(const sn_optimiser *optimiser, double cost)
{
    return cost == optimiser->optimum ? 0 : (cost - optimiser->optimum) / fabs(optimiser->optimum);
}

static double keep_answer(const sn_optimiser *optimiser, const uint32_t *answer, bool valid, double *to)
{
    for (size_t i = 0; i < optimiser->length; i++) {
        to[i] = valid ? answer[i] : 0;
    }
    return valid ? optimiser->kind->cost(optimiser, answer) : NAN;
}

/* The model_values are the answer, then the polished answer. */
static void finish(G_GNUC_UNUSED void *self, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const sn_optimiser *optimiser = watch->experiment->data;
    double *model_values = sn_result_model_values(result, watch->experiment);
    double *measures = result->measures;
    uint32_t answer[SN_MAX_ANSWER];
    const bool valid = optimiser->kind->decode(optimiser, watch->frame->output + lane, watch->frame->lanes, answer);
    measures[SN_VALID] = valid;
    measures[SN_COST] = keep_answer(optimiser, answer, valid, model_values);
    measures[SN_PROFIT] = 0 - measures[SN_COST];
    measures[SN_GAP] = sn_optimiser_gap(optimiser, measures[SN_COST]);
    measures[SN_OPTIMAL] = isnan(optimiser->optimum) ? NAN : (double)(measures[SN_GAP] <= 1e-12);
    sum_energy(watch->frame, lane, 1, &measures[SN_ENERGY]);
    measures[SN_POLISHED_COST] = NAN;
    if (optimiser->polish && valid) {
        optimiser->kind->polish(optimiser, answer);
        measures[SN_POLISHED_COST] = keep_answer(optimiser, answer, true, model_values + optimiser->length);
    }
    measures[SN_POLISHED_GAP] = sn_optimiser_gap(optimiser, measures[SN_POLISHED_COST]);
}

const sn_judge sn_optimiser_judge = {
    .seldom_reads_field = true, .observe = observe, .may_rest = may_rest, .finish = finish};

/* The bias is the signal and the others' inhibition is the interference, so the SIR is 1 at the saddle. */
void sn_optimiser_trace_row(G_GNUC_UNUSED const sn_experiment *experiment, const sn_frame *frame, uint32_t node,
                            uint32_t lane, double *values)
{
    const double bias = sn_frame_at(frame, frame->input, SN_IN_BIAS, node, lane);
    const double field = sn_frame_at(frame, frame->field, 0, node, lane);
    values[0] = bias / (bias - field);
    values[1] = frame->seen ? bias / (bias - sn_frame_at(frame, frame->seen, 0, node, lane)) : NAN;
    values[2] = sn_frame_at(frame, frame->state, 0, node, lane);
    values[3] = sn_frame_at(frame, frame->output, 0, node, lane);
    values[4] = field;
}

void sn_optimiser_trace_network(G_GNUC_UNUSED const sn_experiment *experiment, const sn_frame *frame, uint32_t lane,
                                double *values)
{
    sum_energy(frame, lane, 1, values);
}
