#include "experiment/own_rule.h"

#include "experiment/formula/formula.h"
#include "plugin/plugin.h"

#include <math.h>
#include <string.h>

const sn_key sn_formula_keys[] = {
    {"rule.formula", SN_TEXT, "the next state, such as \"p * r^beta\"; each name of your own is a key beside it"},
    {"rule.state", SN_ANY, "numbers that each node keeps between updates, as in {sum: {start: 0, next: sum + log(r)}}"},
    {"rule.send", SN_TEXT, "power control: a formula for a price to send; `cost` is then the sum of the others'"},
    {0},
};
const sn_key sn_plugin_keys[] = {
    {"rule.plugin_sha256", SN_TEXT, "the hash that the plug-in must have; a run records it here"},
    {0},
};

/* A value under rule.send changes the names that a formula knows, so a parameter of that name must be caught first. */
static void refuse_parameter_named_send(sn_scenario *scenario)
{
    g_autoptr(GString) formulas = g_string_new(NULL);
    sn_value_write(sn_peek(scenario, "rule.formula"), -1, formulas);
    const sn_value *states = sn_value_find(scenario->root, "rule.state");
    if (states) {
        sn_value_write(states, -1, g_string_append_c(formulas, ' '));
    }
    /* As YAML, a line end or tab before the name is written with a backslash. */
    if (g_regex_match_simple("(\\b|\\\\[nrt])send\\b", formulas->str, G_REGEX_CASELESS, 0)) {
        sn_reject(scenario, "rule.send",
                  "rule.send is the price that a link sends, so no parameter or state can be called send; rename "
                  "yours, here and in the formula");
    }
}

void sn_name_own_rule(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_value *formula = sn_peek(scenario, "rule.formula");
    const sn_value *name = sn_peek(scenario, "rule.name");
    if (!formula) {
        return;
    }
    if (sn_has(scenario, "rule.send")) {
        refuse_parameter_named_send(scenario);
    }
    if (!sn_rule_find(experiment->model->name, "formula")) {
        sn_reject(scenario, "rule.formula",
                  "%s takes no formula, since a formula gives one real number; write a plug-in",
                  experiment->model->name);
    } else if (!name || (formula->from_option && !name->from_option)) {
        sn_scenario_assign(scenario, "rule.name=formula", &scenario->error);
    } else if (name->kind == SN_SCALAR && g_ascii_strcasecmp(name->text, "formula") != 0) {
        sn_reject(scenario, "rule.formula", "the rule has both a name, '%.60s', and a formula; keep one", name->text);
    }
}

/* Shows the formula, or the part of it near the fault, with a mark under the column. */
static void reject_at(sn_scenario *scenario, const char *key, size_t offset, const char *fault)
{
    enum { AROUND = 60 };
    const char *text = sn_peek(scenario, key)->text;
    const size_t from = offset > AROUND ? offset - AROUND : 0;
    g_autofree char *part = g_strdelimit(g_strndup(text + from, (size_t)2 * AROUND), "\t\r\n", ' ');
    g_autofree char *shown = g_utf8_make_valid(part, -1);
    sn_reject(scenario, key, "%s, column %zu: %s\n    %s\n    %*s", key, offset + 1, fault, shown,
              (int)(offset - from + 1), "^");
}

static const char *unknown_name(sn_scenario *scenario, const char *name, const sn_quantity *quantities)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (; quantities->name; quantities++) {
        sn_append_item(known, "%s", quantities->name);
    }
    return sn_format(scenario, "'%s' has no value; give one beside the formula, as in %s: 0.5, or use one of%s: %s",
                     name, name, sn_has(scenario, "rule.send") ? " the names of a rule with rule.send" : "",
                     known->str);
}

static bool needs_prices(sn_scenario *scenario, const char *name)
{
    return (strcmp(name, "cost") == 0 || strcmp(name, "price") == 0) && !sn_has(scenario, "rule.send") &&
           g_ascii_strcasecmp(sn_text(scenario, "model"), "power-control") == 0;
}

static void add_parameter(sn_scenario *scenario, const char *key, const struct sn_formula_parameter *named,
                          const sn_quantity *quantities, sn_rule *rule)
{
    const char *path = sn_format(scenario, "rule.%s", named->name);
    const char *reserved[] = {"name", "formula", "decay", "compensate", "send", NULL};
    if (g_strv_contains(reserved, named->name)) {
        reject_at(scenario, key, named->offset,
                  sn_format(scenario, "%s means something else in a scenario; choose another name", path));
    } else if (sn_peek(scenario, sn_format(scenario, "rule.state.%s", named->name))) {
        reject_at(scenario, key, named->offset, "a start cannot use a state; write that state's own start here");
    } else if (!sn_has(scenario, path) && needs_prices(scenario, named->name)) {
        reject_at(scenario, key, named->offset,
                  sn_format(scenario, "'%s' needs prices; give rule.send, a formula for the price", named->name));
    } else if (!sn_has(scenario, path)) {
        reject_at(scenario, key, named->offset, unknown_name(scenario, named->name, quantities));
    }
    rule->parameters[sn_rule_parameter_count(rule)] =
        (sn_parameter){named->name, "a number for the formula", NAN, .low = SN_UNBOUNDED};
}

/* The formula under a key. Its names that the rule lacks become further parameters. */
static void compile(sn_experiment *experiment, const char *key, const sn_quantity *quantities, sn_rule *rule,
                    sn_formula *formula)
{
    sn_scenario *scenario = experiment->scenario;
    const char *text = sn_text(scenario, key);
    const size_t built_in = formula->parameter_count = sn_rule_parameter_count(rule);
    for (size_t i = 0; i < built_in; i++) {
        g_strlcpy(formula->parameters[i].name, rule->parameters[i].key, sizeof formula->parameters[i].name);
    }
    if (!sn_failed(scenario) && !sn_formula_compile(text, quantities, formula)) {
        reject_at(scenario, key, formula->fault_offset, formula->fault);
    }
    for (size_t i = built_in; i < formula->parameter_count; i++) {
        add_parameter(scenario, key, &formula->parameters[i], quantities, rule);
    }
    experiment->random |= formula->draws > 0;
}

bool sn_rule_takes(const sn_rule *rule, const char *parameter)
{
    for (size_t i = 0; i < sn_rule_parameter_count(rule); i++) {
        if (strcmp(rule->parameters[i].key, parameter) == 0) {
            return true;
        }
    }
    return false;
}

/* A name is free if a formula would take it for a new parameter. */
static bool is_free_name(const sn_experiment *experiment, const char *name)
{
    g_autofree sn_formula *alone = g_new0(sn_formula, 1);
    return !sn_rule_takes(experiment->rule, name) && sn_formula_compile(name, experiment->quantities, alone) &&
           strcmp(alone->parameters[0].name, name) == 0;
}

/* Puts each state's keys in force, and returns the model's quantities with the states after them. */
static const sn_quantity *declare_states(sn_experiment *experiment, const sn_value *states)
{
    sn_scenario *scenario = experiment->scenario;
    GArray *quantities = g_array_new(true, true, sizeof(sn_quantity));
    for (const sn_quantity *quantity = experiment->quantities; quantity->name; quantity++) {
        g_array_append_vals(quantities, quantity, 1);
    }
    for (size_t i = 0; states && i < sn_value_length(states) && !sn_failed(scenario); i++) {
        const char *name = sn_value_item(states, i)->key;
        const char *path = sn_format(scenario, "rule.state.%s", name);
        if (i == SN_FORMULA_STATES) {
            sn_reject(scenario, path, "a formula may have %d states; write this rule as a plug-in", SN_FORMULA_STATES);
        } else if (!is_free_name(experiment, name)) {
            sn_reject(
                scenario, path,
                "'%.60s' cannot name a state; use up to %d letters, digits and _ that formulas do not know already",
                name, SN_FORMULA_NAME);
        }
        sn_key *keys = sn_new(scenario, sn_key, 3);
        keys[0] = (sn_key){sn_format(scenario, "%s.start", path), SN_TEXT, "its value at the node's first update", "0"};
        keys[1] = (sn_key){sn_format(scenario, "%s.next", path), SN_TEXT, "a formula for its value at the next update"};
        sn_allow(scenario, keys);
        g_array_append_vals(quantities, &(sn_quantity){name, "one of its states", SN_OP_OWN_STATE, (int)i}, 1);
    }
    return sn_keep(scenario, g_array_free(quantities, false));
}

/* NULL if there are none. A number there is a parameter called `state`. */
static const sn_value *states_of(sn_scenario *scenario)
{
    const sn_value *states = sn_value_find(scenario->root, "rule.state");
    return states && states->kind == SN_MAP ? states : NULL;
}

static void read_formula(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_allow(scenario, sn_formula_keys);
    const sn_value *states = states_of(scenario);
    const sn_quantity *quantities = declare_states(experiment, states);
    const size_t priced = experiment->plan.prices ? SN_PRICE_QUANTITIES : 0;
    sn_rule *rule = sn_keep(scenario, g_memdup2(experiment->rule, sizeof *rule));
    sn_formula *formula = sn_new(scenario, sn_formula, 1);
    compile(experiment, "rule.formula", quantities, rule, formula);
    for (size_t i = 0; states && i < sn_value_length(states) && !sn_failed(scenario); i++) {
        const char *path = sn_format(scenario, "rule.state.%s", sn_value_item(states, i)->key);
        /* The price may read a state's start, so a start cannot read the price. */
        compile(experiment, sn_format(scenario, "%s.start", path), experiment->quantities + priced, rule, formula);
        compile(experiment, sn_format(scenario, "%s.next", path), quantities, rule, formula);
        sn_default(scenario, "stop", "never"); /* the network may be still while these states move */
    }
    if (priced) {
        sn_formula *price = sn_new(scenario, sn_formula, 1);
        price->draws = formula->draws;
        compile(experiment, "rule.send", quantities + priced, rule, price);
        experiment->plan.rule->price_program = price->program;
        experiment->plan.rule->n_price_program = price->length;
    }
    for (const sn_quantity *quantity = quantities; quantity->name; quantity++) {
        const char *path = sn_format(scenario, "rule.%s", quantity->name);
        if (sn_has(scenario, path)) {
            sn_reject(scenario, path, "in a formula, %s is %s; give your parameter another name", quantity->name,
                      quantity->help);
        }
    }
    experiment->rule = rule;
    experiment->plan.rule->data = formula->program;
    experiment->plan.rule->n_data = formula->length;
}

static void read_plugin(sn_experiment *experiment, const sn_plugin *plugin)
{
    sn_scenario *scenario = experiment->scenario;
    sn_allow(scenario, sn_plugin_keys);
    sn_default(scenario, "rule.plugin_sha256", "%s", plugin->sha256);
    const char *wanted = sn_text(scenario, "rule.plugin_sha256");
    if (g_ascii_strcasecmp(wanted, plugin->sha256) != 0) {
        sn_reject(scenario, "rule.plugin_sha256",
                  "this scenario is for the plug-in with SHA-256 %.64s, but %s has %s; load that one, or remove this "
                  "line to use the new one",
                  wanted, plugin->path, plugin->sha256);
    }
    experiment->plan.rule->data = (double *)plugin->words;
    experiment->plan.rule->n_data = SN_HASH_WORDS;
}

void sn_read_own_rule(sn_experiment *experiment)
{
    const sn_plugin *plugin = sn_plugin_of(experiment->rule);
    if (plugin) {
        read_plugin(experiment, plugin);
    } else if (experiment->rule->is_formula) {
        read_formula(experiment);
    }
    experiment->plan.links->whole_reports =
        plugin || experiment->rule->is_formula || sn_rule_has(experiment, SN_TRAIT_RATE);
}

static json_t *json_states(const sn_value *states)
{
    json_t *described = json_object();
    for (size_t i = 0; i < sn_value_length(states); i++) {
        const sn_value *state = sn_value_item(states, i);
        json_object_set_new(described, state->key,
                            json_pack("{ss ss}", "start", sn_value_child(state, "start")->text, "next",
                                      sn_value_child(state, "next")->text));
    }
    return described;
}

void sn_describe_own_rule(const sn_experiment *experiment, json_t *summary)
{
    const sn_plugin *plugin = sn_plugin_of(experiment->rule);
    if (plugin) {
        g_autofree char *file = g_filename_display_basename(plugin->path);
        json_object_set_new(summary, "plugin", json_pack("{ss ss}", "file", file, "sha256", plugin->sha256));
    } else if (experiment->rule->is_formula) {
        json_object_set_new(summary, "formula", json_string(sn_peek(experiment->scenario, "rule.formula")->text));
        const sn_value *states = states_of(experiment->scenario);
        if (states) {
            json_object_set_new(summary, "formula_state", json_states(states));
        }
    }
}
