/* Seeded scenarios that between them use every model, and nearly every rule, schedule and link effect, at awkward
 * sizes. */
#pragma once

#include <stdint.h>

const char *sn_random_scenario(uint32_t seed);
