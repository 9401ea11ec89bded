/* For the judges of both memories: since when has each trial held its pattern? */
#pragma once

#include "math/vec.h"
#include "measures/judge.h"

#include <math.h>

/* The pattern's signs are the input `signs`, and a part is right while its state times its sign is at least `least`.
 * `held_from` is [lane], zero at first. */
SN_INLINE void sn_follow_holding(const sn_watch *watch, sn_input signs, double least, double *held_from)
{
    const sn_frame *frame = watch->frame;
    const size_t lanes = frame->lanes;
    const double next = (double)frame->slot + watch->experiment->plan.judge_every;
    for (size_t c = 0; c < sn_rule_shown(watch->experiment->rule); c++) {
        const double *state = frame->state + c * frame->stride;
        const double *sign = frame->input + (signs + c) * frame->stride;
        for (size_t node = 0; lanes == 1 && node < frame->nodes && *held_from < next; node++) {
            *held_from = state[node] * sign[node] >= least ? *held_from : next;
        }
        for (size_t lane = 0; lanes > 1 && lane < lanes; lane += SN_INTS) {
            sn_vec first = sn_splat(INFINITY);
            sn_vec second = first;
            for (size_t u = lane; u < frame->nodes * lanes; u += lanes) {
                first = sn_min(first, sn_load(state + u) * sn_load(sign + u));
                second = sn_min(second, sn_load(state + u + SN_WIDTH) * sn_load(sign + u + SN_WIDTH));
            }
            double *held = held_from + lane;
            sn_put(held, sn_select(first >= least, sn_load(held), sn_splat(next)));
            sn_put(held + SN_WIDTH, sn_select(second >= least, sn_load(held + SN_WIDTH), sn_splat(next)));
        }
    }
}

/* The judged slot from which a readout must not change. A trial at rest keeps its final one. */
SN_INLINE int32_t sn_readout_from(const sn_experiment *experiment)
{
    return experiment->measure_from - experiment->measure_from % (int32_t)experiment->plan.judge_every;
}
