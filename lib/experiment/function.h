/* A rule that is a function of the calling program. `rule.function` holds its name and parameters, as in
 * "pi(kp=0.3, ki)". It gives the next states; the scenario's rule still says what nodes send. */
#pragma once

#include "experiment/experiment.h"

extern const sn_key sn_function_keys[];

/* The text of `rule.function`; NULL if there is none. */
const char *sn_function_of(const sn_experiment *experiment);
/* The keys of its parameters, without "rule.". The caller frees the list, which is empty if there is no function. */
char **sn_function_parameters(const sn_experiment *experiment);

/* Steps in making an experiment. The first follows finding the rule; the second comes last, and keeps theory from
 * saying of the function what holds for the scenario's rule. */
void sn_read_function(sn_experiment *experiment);
void sn_finish_function(sn_experiment *experiment);
