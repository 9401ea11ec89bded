/* What the command shares with the library, beyond the pipeline. */
#pragma once

#include "report/report.h"
#include "scenario/scenario.h"

enum { SN_MAX_THREADS = 1024, SN_CHECKPOINT_S = 10 };

/* Validates the scenario, and gives the exact answers and what was read from each file: as a summary that the caller
 * owns, and in words. Returns NULL and fills err on failure. */
json_t *sn_check_scenario(const sn_scenario *scenario, GString *text, sn_error *err);
