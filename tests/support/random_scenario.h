/* Seeded scenarios that between them use every model, and nearly every rule, schedule and link effect, at awkward
 * sizes. */
#pragma once

#include <stdint.h>

const char *sn_random_scenario(uint32_t seed);
/* The same for power control whose goal is the sum rate. */
const char *sn_random_rate_scenario(uint32_t seed);
