/* The first trial's lowest and highest values between the slots that the curves and the trace keep. Without them a
 * plot could miss an oscillation, or show one of the wrong period. A stretch runs from one curve slot to the next,
 * and has both. */
#pragma once

#include "experiment/result.h"

typedef struct sn_extremes {
    double low, high;
    uint8_t rose, fell;
    uint8_t has_nodes; /* this and the next are kept only with the error, for its whole stretch */
    int32_t next_slot; /* 0 until the stretch has begun */
} sn_extremes;

/* The size of an experiment's ranges, which start as zeros. */
size_t sn_ranges_bytes(const sn_experiment *experiment);
/* Whether they take in this frame, which lies in the stretch that ends at curve point `point`. */
bool sn_ranges_want(const sn_experiment *experiment, const sn_frame *frame, uint32_t point);
/* Takes in the frame's first lane. Taking it again, after a restart, changes nothing. */
void sn_ranges_add(sn_extremes *ranges, const sn_experiment *experiment, const sn_frame *frame, uint32_t point,
                   double error);

#define SN_RANGES_HEADER "from_slot,slot,node,column,low,high"
/* Appends the rows of ranges.csv: one for each value that both rose and fell in a stretch. */
void sn_ranges_rows(const sn_extremes *ranges, const sn_experiment *experiment, GString *text);
