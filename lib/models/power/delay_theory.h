/* What theory says of delay, for a network with fixed gains. */
#pragma once

#include "experiment/experiment.h"
#include "models/power/radio.h"

/* Adds "loop_gain", "rate_per_slot" and "beta_limit" to the exact answers, each where it is known. They hold
 * only near the optimum, as "loop_theory_holds" says. */
void sn_add_delay_theory(const sn_experiment *experiment, const sn_radio *radio, json_t *exact);
void sn_describe_delay_theory(const json_t *exact, GString *text);
