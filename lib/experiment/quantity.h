/* The model's named quantities, for rules outside the engine. */
#pragma once

#include "experiment/experiment.h"

/* Its value for each unit of the block, by the machine that runs formulas, so that both give the same bits. The result
 * lies in the block, perhaps in `next`, which must have room for one component. */
const double *sn_quantity_values(const sn_experiment *experiment, const char *name, sn_block block);
