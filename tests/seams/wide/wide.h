/* A test-only model in which each link shares a power budget among five carriers. It measures interference at once, and
 * hears the others' prices by message. */
#pragma once

#include "experiment/experiment.h"

extern const sn_model sn_model_wide;
extern const sn_rule sn_rule_wide_pricing;
