/* For the judges of both memories: since when has each trial held its pattern? */
#pragma once

#include "experiment/judge.h"
#include "math/vec.h"

#include <math.h>

/* Each is [lane], zero at first. */
typedef struct sn_recall_slot {
    double *from;
    double *slack; /* how far the states may yet move before the answer can change */
} sn_recall_slot;

SN_INLINE void sn_declare_recall_slot(sn_recall_slot *recall, sn_store *store)
{
    sn_store_state(store, recall->from, store->lanes);
    sn_store_state(store, recall->slack, store->lanes);
}

/* The least of state times sign, for SN_INTS lanes. */
SN_INLINE void sn_least_agreement(const sn_watch *watch, sn_input signs, size_t lane, sn_vec least[2])
{
    const sn_frame *frame = watch->frame;
    least[0] = least[1] = sn_splat(INFINITY);
    for (size_t c = 0; c < watch->experiment->plan.width; c++) {
        const double *state = frame->state + c * frame->stride;
        const double *sign = frame->input + (signs + c) * frame->stride;
        for (size_t u = lane; u < (size_t)frame->nodes * frame->lanes; u += frame->lanes) {
            least[0] = sn_min(least[0], sn_load(state + u) * sn_load(sign + u));
            least[1] = sn_min(least[1], sn_load(state + u + SN_WIDTH) * sn_load(sign + u + SN_WIDTH));
        }
    }
}

/* The input `signs` has the pattern's. A part is right while its state times its sign is at least `enough`. */
SN_INLINE void sn_follow_recall_slot(const sn_watch *watch, sn_input signs, double enough, sn_recall_slot recall)
{
    const sn_frame *frame = watch->frame;
    const size_t lanes = frame->lanes;
    const uint32_t every = watch->experiment->plan.judge_every;
    const double next = (double)frame->slot + every;
    for (size_t c = 0; lanes == 1 && c < watch->experiment->plan.width; c++) {
        const double *state = frame->state + c * frame->stride;
        const double *sign = frame->input + (signs + c) * frame->stride;
        for (size_t node = 0; node < frame->nodes && *recall.from < next; node++) {
            *recall.from = state[node] * sign[node] >= enough ? *recall.from : next;
        }
    }
    const double trust = every == 1 ? 0.99 : 0; /* a frame has only its own slot's move, and that is rounded */
    for (size_t lane = 0; lanes > 1 && lane < lanes; lane += SN_INTS) {
        sn_vec slack[2];
        sn_mask right[2];
        for (size_t half = 0, at = lane; half < 2; half++, at += SN_WIDTH) {
            slack[half] = sn_load(recall.slack + at) - sn_load(frame->moved + at);
            right[half] = sn_load(recall.from + at) < (double)frame->slot;
        }
        if (sn_any(~((slack[0] > 0.0) & (slack[1] > 0.0)))) {
            sn_vec least[2];
            sn_least_agreement(watch, signs, lane, least);
            for (size_t half = 0; half < 2; half++) {
                right[half] = least[half] >= enough;
                slack[half] = trust * sn_abs(least[half] - enough);
            }
        }
        for (size_t half = 0, at = lane; half < 2; half++, at += SN_WIDTH) {
            sn_put(recall.from + at, sn_select(right[half], sn_load(recall.from + at), sn_splat(next)));
            sn_put(recall.slack + at, slack[half]);
        }
    }
}

/* The judged slot from which a readout must not change. A trial at rest keeps its final one. */
SN_INLINE int32_t sn_readout_from(const sn_experiment *experiment)
{
    return experiment->measure_from - experiment->measure_from % (int32_t)experiment->plan.judge_every;
}
