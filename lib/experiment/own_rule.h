/* A scenario's rule when it is the user's own: a formula or a plug-in. */
#pragma once

#include "experiment/experiment.h"

/* In force only for such a rule. */
extern const sn_key sn_formula_keys[], sn_plugin_keys[];

bool sn_rule_takes(const sn_rule *rule, const char *parameter);
/* Before the rule is looked up: `rule.formula` names the rule "formula". */
void sn_name_own_rule(sn_experiment *experiment);
/* Once it is found: gives a formula's rule its parameters, and fills in the plan's rule data. */
void sn_read_own_rule(sn_experiment *experiment);
/* Adds "formula" or "plugin" to the summary. */
void sn_describe_own_rule(const sn_experiment *experiment, json_t *summary);
