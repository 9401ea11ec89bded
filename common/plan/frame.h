/* One slot of a batch, as the coordinator sees it. */
#pragma once

#include "plan/plan.h"

/* Running totals for each trial. They are whole numbers, so blocks can be added in any order. */
typedef enum sn_tally {
    SN_TALLY_UPDATES,
    SN_TALLY_VALUES_USED,
    SN_TALLY_AGE,        /* summed over the values used */
    SN_TALLY_REPORT_AGE, /* summed over the updates */
    SN_TALLY_SENT,
    SN_TALLY_LOST,
    SN_TALLY_OVERTAKEN,
    SN_TALLY_CAPPED,
    SN_TALLY_INFORMED, /* not a sum but a least value: every node has fired on values sent in this slot or later */
    SN_TALLIES,
} sn_tally;

/* Arrays over nodes are [component][node][lane], with `stride` from one component to the next. Their padding is
 * readable and means nothing. */
typedef struct sn_frame {
    int32_t slot;
    uint32_t nodes, lanes;
    size_t stride;
    unsigned detail;
    const double *moved; /* [lane]: the largest move into this slot; infinite if a state overflowed */

    /* With any detail: */
    const double *tally;  /* [sn_tally][tally_lanes] */
    uint32_t tally_lanes; /* 1 if every trial counts alike */
    const double *state, *output;
    const double *field; /* the true one, from everyone's current outputs */
    const double *input; /* [sn_input] */

    /* If not NULL, `field` holds nothing until this is called. */
    void (*fill_field)(void *engine);
    void *engine;

    /* With SN_TRACED: */
    const double *seen; /* the field as the node believed it */
    const double *age;  /* of the node's view, as the mean over its links; NaN if it did not fire in this slot */
} sn_frame;

static inline void sn_frame_need_field(const sn_frame *frame)
{
    if (frame->fill_field) {
        frame->fill_field(frame->engine);
    }
}

static inline double sn_frame_at(const sn_frame *frame, const double *array, uint32_t component, uint32_t node,
                                 uint32_t lane)
{
    return array[component * frame->stride + (size_t)node * frame->lanes + lane];
}

static inline double sn_frame_tally(const sn_frame *frame, sn_tally tally, uint32_t lane)
{
    return frame->tally[tally * frame->tally_lanes + (frame->tally_lanes > 1 ? lane : 0)];
}
