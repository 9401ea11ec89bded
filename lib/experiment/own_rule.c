#include "experiment/own_rule.h"

#include "experiment/formula/formula.h"
#include "plugin/plugin.h"

#include <math.h>
#include <string.h>

const sn_key sn_formula_keys[] = {
    {"rule.formula", SN_TEXT, "the next state, such as \"p * r^beta\"; each name of your own is a key beside it"},
    {"rule.send", SN_TEXT, "power control: a formula for a price to send; `cost` is then the sum of the others'"},
    {0},
};
const sn_key sn_plugin_keys[] = {
    {"rule.plugin_sha256", SN_TEXT, "the hash that the plug-in must have; a run records it here"},
    {0},
};

void sn_name_own_rule(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_value *formula = sn_peek(scenario, "rule.formula");
    const sn_value *name = sn_peek(scenario, "rule.name");
    if (!formula) {
        return;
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
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", quantities->name);
    }
    return sn_format(scenario, "'%s' has no value; give one beside the formula, as in %s: 0.5, or use one of: %s", name,
                     name, known->str);
}

static void add_parameter(sn_scenario *scenario, const char *key, const struct sn_formula_parameter *named,
                          const sn_quantity *quantities, sn_rule *rule)
{
    const char *path = sn_format(scenario, "rule.%s", named->name);
    const char *reserved[] = {"name", "formula", "decay", "compensate", "send", NULL};
    if (g_strv_contains(reserved, named->name)) {
        reject_at(scenario, key, named->offset,
                  sn_format(scenario, "%s means something else in a scenario; choose another name", path));
    } else if (!sn_has(scenario, path)) {
        reject_at(scenario, key, named->offset, unknown_name(scenario, named->name, quantities));
    }
    rule->parameters[sn_rule_parameter_count(rule)] =
        (sn_parameter){named->name, "a number for the formula", NAN, .low = SN_UNBOUNDED};
}

/* The formula under a key. Its names that the rule lacks become further parameters. */
static sn_formula *compile(sn_experiment *experiment, const char *key, const sn_quantity *quantities, sn_rule *rule)
{
    sn_scenario *scenario = experiment->scenario;
    const char *text = sn_text(scenario, key);
    sn_formula *formula = sn_new(scenario, sn_formula, 1);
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
    experiment->random |= formula->draws;
    return formula;
}

static void read_formula(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_allow(scenario, sn_formula_keys);
    const sn_quantity *quantities = experiment->quantities;
    sn_rule *rule = sn_keep(scenario, g_memdup2(experiment->rule, sizeof *rule));
    sn_formula *formula = compile(experiment, "rule.formula", quantities, rule);
    if (experiment->plan.prices) {
        sn_formula *price = compile(experiment, "rule.send", quantities + SN_PRICE_QUANTITIES, rule);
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

void sn_describe_own_rule(const sn_experiment *experiment, json_t *summary)
{
    const sn_plugin *plugin = sn_plugin_of(experiment->rule);
    if (plugin) {
        g_autofree char *file = g_filename_display_basename(plugin->path);
        json_object_set_new(summary, "plugin", json_pack("{ss ss}", "file", file, "sha256", plugin->sha256));
    } else if (experiment->rule->is_formula) {
        json_object_set_new(summary, "formula", json_string(sn_peek(experiment->scenario, "rule.formula")->text));
    }
}
