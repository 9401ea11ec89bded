/* Looks rules and couplings up by name: the built-in ones for this processor, then the rules of plug-ins. */
#include "couplings/coupling.h"
#include "rules/rule.h"

#include <stdatomic.h>
#include <string.h>

enum { ROOM = 256 };

/* It only grows, and a rule never changes once it is here, so threads share it without a lock. */
static const sn_rule *_Atomic added_rules[ROOM + 1];

const sn_rule *sn_rule_at(size_t index)
{
    for (const sn_rule *const *rule = *SN_WIDE_PICK(sn_rules); *rule; rule++) {
        if (index-- == 0) {
            return *rule;
        }
    }
    for (size_t i = 0; added_rules[i]; i++) {
        if (!sn_added_rule_at(i)->hash && index-- == 0) {
            return added_rules[i];
        }
    }
    return NULL;
}

const sn_rule *sn_added_rule_at(size_t index)
{
    return added_rules[SN_MIN(index, ROOM)];
}

const sn_rule *sn_rule_find(const char *model, const char *name)
{
    const sn_rule *rule;
    for (size_t i = 0; (rule = sn_rule_at(i)); i++) {
        if ((strcmp(rule->name, name) == 0 || (rule->alias && strcmp(rule->alias, name) == 0)) &&
            strcmp(rule->model, model) == 0) {
            break;
        }
    }
    return rule;
}

const sn_rule *sn_rule_with_hash(const sn_rule_plan *plan)
{
    const sn_rule *rule;
    for (size_t i = 0; (rule = added_rules[i]); i++) {
        if (rule->hash && plan->n_data >= 2 && rule->hash[0] == plan->data[0] && rule->hash[1] == plan->data[1]) {
            break;
        }
    }
    return rule;
}

const sn_rule *sn_rule_for(const sn_rule_plan *plan)
{
    const sn_rule *named = sn_rule_find(plan->model, plan->name);
    return named ? named : sn_rule_with_hash(plan);
}

bool sn_rule_register(const sn_rule *rule)
{
    for (size_t i = 0; i < ROOM; i++) {
        const sn_rule *none = NULL;
        if (atomic_compare_exchange_strong(&added_rules[i], &none, rule)) {
            return true;
        }
    }
    return false;
}

size_t sn_rule_parameter_count(const sn_rule *rule)
{
    size_t count = 0;
    while (count < SN_MAX_PARAMETERS && rule->parameters[count].key) {
        count++;
    }
    return count;
}

bool sn_rule_accepts(const sn_rule *rule, const sn_rule_plan *plan)
{
    return plan->n_parameters <= SN_MAX_PARAMETERS &&
           (rule->accepts ? rule->accepts(plan) : plan->n_parameters == sn_rule_parameter_count(rule));
}

const sn_coupling *sn_coupling_find(const char *name)
{
    const sn_coupling *const *coupling = *SN_WIDE_PICK(sn_couplings);
    while (*coupling && strcmp((*coupling)->name, name) != 0) {
        coupling++;
    }
    return *coupling;
}
