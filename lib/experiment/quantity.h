/* The model's named quantities, for rules outside the engine. */
#pragma once

#include "experiment/experiment.h"

/* Its value for each unit of the block, by the machine that runs formulas, so that both give the same bits. The result
 * lies in the block, perhaps in `next`, which must have room for sn_quantity_width components. */
const double *sn_quantity_values(const sn_experiment *experiment, const char *name, sn_block block);

/* A quantity has a value for each carrier. */
static inline uint32_t sn_quantity_width(const sn_plan *plan)
{
    return plan->rates ? plan->width : 1;
}
