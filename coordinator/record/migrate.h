/* Reads a run folder's scenario so that it means what it meant to the release that wrote it. */
#pragma once

#include "scenario/scenario.h"

#include <jansson.h>

/* `summary` is the folder's. The caller owns the result. Returns NULL and fills err on failure. */
sn_scenario *sn_saved_scenario(const char *folder, const json_t *summary, sn_error *err);
