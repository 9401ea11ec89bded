/* Whether an experiment's trials are a sample, and so whether their mean has an interval. */
#pragma once

#include "experiment/experiment.h"

typedef enum sn_sampling {
    SN_REPEATED, /* every trial is the same */
    SN_LISTED,   /* they differ, but not by chance, as with every probe or the rows of start.state */
    SN_DRAWN,
} sn_sampling;

sn_sampling sn_sampling_of(const sn_experiment *experiment);
