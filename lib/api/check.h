/* Checking a scenario, for the command and the library alike. */
#pragma once

#include "scenario/scenario.h"

#include <jansson.h>

/* Validates the scenario, and gives the exact answers and what was read from each file: as a summary that the caller
 * owns, and in words. Returns NULL and fills err on failure. */
json_t *sn_check_scenario(const sn_scenario *scenario, GString *text, sn_error *err);
