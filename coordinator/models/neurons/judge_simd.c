/* Watches V, the sum of the neurons' errors. */
#include "models/neurons/neurons.h"

#include <math.h>

static void observe(G_GNUC_UNUSED void *self, const sn_watch *watch)
{
    const sn_frame *frame = watch->frame;
    double *restrict v = watch->error;
    if (!v) {
        return;
    }
    const double *a = frame->input + SN_IN_OWN * frame->stride;
    const size_t lanes = frame->lanes;
    for (size_t lane = 0; lane < lanes; lane++) {
        v[lane] = 0;
    }
    for (size_t row = 0; row < frame->nodes * lanes; row += lanes) {
#pragma GCC ivdep
        for (size_t lane = 0; lane < lanes; lane++) {
            v[lane] += fabs(frame->field[row + lane] - a[row + lane] * frame->state[row + lane]);
        }
    }
}

static void finish(G_GNUC_UNUSED void *self, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    result->measures[0] = watch->error[lane];
}

const sn_judge SN_SIMD(sn_neuron_judge) = {.observe = observe, .finish = finish};
