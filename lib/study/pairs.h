/* Paired differences between the values of one varied key. */
#pragma once

#include "study/score.h"
#include "util/sink.h"

/* Writes pairs.csv from trials.csv, whose rows begin at byte `start`, and describes the first differences. `scores`
 * has every point's. */
sn_status sn_write_pairs(const sn_study *study, const GArray *scores, sn_sink *sink, uint64_t start, GString *text,
                         sn_error *err);
