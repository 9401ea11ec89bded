/* Watches whether every part of the output equals its pixel, and how far the states are from rest. */
#include "models/complex/memory.h"
#include "patterns/recall_slot.h"

static void declare(void *self, G_GNUC_UNUSED const sn_experiment *experiment, sn_store *store)
{
    sn_declare_recall_slot(self, store);
}

static void observe(void *self, const sn_watch *watch)
{
    const sn_frame *frame = watch->frame;
    const size_t lanes = frame->lanes;
    double *restrict error = watch->error;
    sn_follow_recall_slot(watch, SN_IN_EXTRA, 1, *(const sn_recall_slot *)self);
    if (!error) {
        return;
    }
    memset(error, 0, lanes * sizeof *error);
    const double *d = frame->input + SN_IN_OWN * frame->stride;
    for (size_t c = 0; c < watch->experiment->plan.width; c++) {
        const double *field = frame->field + c * frame->stride;
        const double *state = frame->state + c * frame->stride;
        for (size_t row = 0; row < frame->nodes * lanes; row += lanes) {
            for (size_t lane = 0; lane < lanes; lane++) {
                const double speed = fabs(field[row + lane] - d[row + lane] * state[row + lane]);
                error[lane] = SN_MAX(error[lane], speed);
            }
        }
    }
}

static void finish(void *self, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const sn_experiment *experiment = watch->experiment;
    const sn_patterns *pixels = &((const sn_complex_memory *)experiment->data)->pixels;
    const sn_frame *frame = watch->frame;
    const uint32_t width = experiment->plan.width;
    double wrong = 0;
    double wrong_inputs = 0;
    for (uint32_t part = 0; part < pixels->length; part++) {
        const double sign = sn_frame_at(frame, frame->input, SN_IN_EXTRA + part % width, part / width, lane);
        const double given = sn_frame_at(
            frame, frame->input, sn_input_row(&watch->experiment->plan, SN_IN_BIAS) + part % width, part / width, lane);
        wrong += sn_sign_of(sn_result_state(result)[part]) != sign;
        wrong_inputs += (given > 0) - (given < 0) != sign;
    }
    const double held_from = ((const sn_recall_slot *)self)->from[lane];
    const int32_t from = result->outcome == SN_SETTLED ? frame->slot : sn_readout_from(experiment);
    const bool recalled = held_from <= from;
    result->measures[SN_EXACT_RECALL] = recalled;
    result->measures[SN_SIGNS_RIGHT] = wrong == 0;
    result->measures[SN_EXACT_SLOT] = recalled ? held_from : NAN;
    result->measures[SN_WRONG_PIXELS] = wrong;
    result->measures[SN_WRONG_INPUTS] = wrong_inputs;
    result->measures[SN_RESIDUAL] = watch->error[lane];
    result->measures[SN_INPUT_NUMBER] = (double)(result->trial % pixels->count);
}

const sn_judge SN_SIMD(sn_complex_judge) = {.size = sizeof(sn_recall_slot),
                                            .seldom_reads_field = true,
                                            .declare = declare,
                                            .observe = observe,
                                            .finish = finish};
