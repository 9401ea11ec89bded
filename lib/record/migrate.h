/* Reads a run folder's scenario so that it means what it meant to the release that wrote it. */
#pragma once

#include "experiment/experiment.h"

/* `summary` is the folder's. The caller owns the result. Returns NULL and fills err on failure. */
sn_scenario *sn_saved_scenario(const sn_context *context, const char *folder, const json_t *summary, sn_error *err);
/* Whether the folder's verdicts and last slots are not those that its scenario gives today. */
bool sn_has_earlier_numerics(const json_t *summary);
/* A sentence on the fault of numerics 1 whose mending may change this experiment's states; NULL if there is none. */
const char *sn_mended_fault(const sn_experiment *experiment);
