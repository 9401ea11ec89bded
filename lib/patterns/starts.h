/* Where the neurons of each trial start: `start.state` or `start.uniform`. */
#pragma once

#include "patterns/patterns.h"

typedef struct sn_starts {
    sn_patterns states; /* taken in turn; if there are none, each part is drawn */
    double low, high;   /* they bound the states too */
    bool may_be_bits;   /* the prototypes were, so here too 0 may stand for -1 */
} sn_starts;

#define SN_START_KEYS(is_complex)                                                                                      \
    SN_PATTERN_KEYS("start.state", "the state in slot 0: one number, a vector or a picture; or one for each trial",    \
                    is_complex),                                                                                       \
    {                                                                                                                  \
        "start.uniform", SN_NUMBERS, "draw each state from [low, high]", "[-1, 1]", .low = SN_UNBOUNDED                \
    }

void sn_read_starts(sn_experiment *experiment, sn_starts *starts);
/* Writes SN_IN_START among a trial's inputs. */
void sn_write_start(const sn_experiment *experiment, const sn_starts *starts, uint32_t trial, double *inputs);

/* Where part k of a pattern lies in the rows of an input: complex neuron p holds parts 2p and 2p + 1. */
static inline size_t sn_part_place(const sn_experiment *experiment, sn_input input, size_t part)
{
    const size_t pairs = experiment->is_complex;
    return (sn_input_row(&experiment->plan, input) + (part & pairs)) * experiment->plan.nodes + (part >> pairs);
}
