/* A scenario's rule when it is the user's own: a formula, a plug-in, or a function of the calling program. */
#pragma once

#include "experiment/experiment.h"

/* In force only for such a rule. */
extern const sn_key sn_formula_keys[], sn_plugin_keys[], sn_function_keys[];

bool sn_rule_takes(const sn_rule *rule, const char *parameter);
/* Before the rule is looked up: `rule.formula` names the rule "formula". */
void sn_name_own_rule(sn_experiment *experiment);
/* Once it is found: gives a formula's rule its parameters, and fills in the plan's rule data. */
void sn_read_own_rule(sn_experiment *experiment);
/* Adds "formula" or "plugin" to the summary. */
void sn_describe_own_rule(const sn_experiment *experiment, json_t *summary);

/* The text of `rule.function`, which holds a function's name and parameters, as in "pi(kp=0.3, ki)"; or NULL. */
const char *sn_function_of(const sn_experiment *experiment);
/* The keys of its parameters, without "rule.". The caller frees the list, which is empty if there is no function. */
char **sn_function_parameters(const sn_experiment *experiment);

/* Steps in making an experiment. The first follows finding the rule; the second comes last, and keeps theory from
 * saying of the function what holds for the scenario's rule. */
void sn_read_function(sn_experiment *experiment);
void sn_finish_function(sn_experiment *experiment);
