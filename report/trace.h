/* What one pass over the trace feeds. */
#pragma once

#include "report/drawing.h"
#include "util/statistics.h"

/* The values of one slot, over the nodes. */
typedef struct sn_slot_range {
    double least, most, sum, count;
} sn_slot_range;

static inline void sn_slot_range_add(sn_slot_range *range, double value)
{
    if (isfinite(value)) {
        range->least = range->count > 0 ? SN_MIN(range->least, value) : value;
        range->most = range->count > 0 ? SN_MAX(range->most, value) : value;
        range->sum += value;
        range->count++;
    }
}

/* Returns their mean and range, and empties them. There must be some. */
static inline sn_interval sn_slot_range_take(sn_slot_range *range)
{
    const sn_interval all = {range->sum / range->count, range->least, range->most};
    *range = (sn_slot_range){0};
    return all;
}

/* Who fired, on how old a view. */
typedef struct sn_timeline sn_timeline;

sn_timeline *sn_timeline_open(sn_report *report, size_t nodes);
/* Takes every node of each slot, in order. The age is NAN if the node did not fire. */
void sn_timeline_add(sn_timeline *timeline, double slot, size_t node, double age);
/* Draws it, and frees it. */
void sn_timeline_close(sn_timeline *timeline, sn_report *report, const sn_saved_run *run);
