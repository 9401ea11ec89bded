/* Looks rules and couplings up by name: the built-in ones for this processor, then any that were added. */
#include "couplings/coupling.h"
#include "rules/rule.h"

#include <assert.h>
#include <string.h>

enum { ROOM = 32 };

static const sn_rule *added_rules[ROOM + 1];
static const sn_coupling *added_couplings[ROOM + 1];

const sn_rule *sn_rule_at(size_t index)
{
    for (const sn_rule *const *rule = *SN_SIMD_PICK(sn_rules); *rule; rule++) {
        if (index-- == 0) {
            return *rule;
        }
    }
    return added_rules[SN_MIN(index, ROOM)];
}

static const sn_rule *find_rule_in(const sn_rule *const *list, const char *model, const char *name)
{
    for (const sn_rule *rule; (rule = *list); list++) {
        if ((strcmp(rule->name, name) == 0 || (rule->alias && strcmp(rule->alias, name) == 0)) &&
            strcmp(rule->model, model) == 0) {
            break;
        }
    }
    return *list;
}

const sn_rule *sn_rule_find(const char *model, const char *name)
{
    const sn_rule *built_in = find_rule_in(*SN_SIMD_PICK(sn_rules), model, name);
    return built_in ? built_in : find_rule_in(added_rules, model, name);
}

bool sn_rule_register(const sn_rule *rule)
{
    for (size_t i = 0; i < ROOM; i++) {
        if (!added_rules[i]) {
            added_rules[i] = rule;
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

static const sn_coupling *find_in(const sn_coupling *const *list, const char *name)
{
    while (*list && strcmp((*list)->name, name) != 0) {
        list++;
    }
    return *list;
}

const sn_coupling *sn_coupling_find(const char *name)
{
    const sn_coupling *built_in = find_in(*SN_SIMD_PICK(sn_couplings), name);
    return built_in ? built_in : find_in(added_couplings, name);
}

void sn_coupling_register(const sn_coupling *coupling)
{
    size_t used = 0;
    while (added_couplings[used]) {
        used++;
    }
    assert(used < ROOM);
    added_couplings[used] = coupling;
}
