/* A run's summary in words. */
#include "experiment/own_rule.h"
#include "record/summary.h"

#include <math.h>
#include <string.h>

static void describe_function(const sn_experiment *experiment, const json_t *summary, GString *text,
                              GString *parameters)
{
    g_auto(GStrv) keys = sn_function_parameters(experiment);
    g_string_append_printf(text, "function %s", sn_json_text(summary, "function"));
    for (char **key = keys; *key; key++) {
        g_autofree char *path = g_strconcat("rule.", *key, NULL);
        sn_append_item(parameters, "%s %g", *key, sn_number(experiment->scenario, path));
    }
}

static void describe_rule(const sn_experiment *experiment, const json_t *summary, GString *text, GString *parameters)
{
    g_string_append(text, experiment->rule->name);
    if (json_object_get(summary, "formula")) {
        g_string_append_printf(text, " %s", sn_json_text(summary, "formula"));
    }
    const char *name;
    const json_t *state;
    json_object_foreach(json_object_get(summary, "formula_state"), name, state)
    {
        g_string_append_printf(text, ", next %s = %s", name, sn_json_text(state, "next"));
    }
    for (size_t i = 0; i < sn_rule_parameter_count(experiment->rule); i++) {
        sn_append_item(parameters, "%s %g", experiment->rule->parameters[i].key, experiment->plan.rule->parameters[i]);
    }
}

void sn_describe_setting(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_plan *plan = &experiment->plan;
    g_string_append_printf(text, "%s: %u %s%s, rule ", experiment->model->name, plan->nodes,
                           experiment->model->node_word, plan->nodes == 1 ? "" : "s");
    g_autoptr(GString) parameters = g_string_new(NULL);
    if (sn_function_of(experiment)) {
        describe_function(experiment, summary, text, parameters);
    } else {
        describe_rule(experiment, summary, text, parameters);
    }
    g_string_append_printf(text, parameters->len ? " (%s)" : "", parameters->str);
    g_string_append_printf(text, ", schedule %s, %s%u slots.\n", sn_peek(experiment->scenario, "schedule.name")->text,
                           experiment->stops && !plan->varying ? "up to " : "", plan->slots);
    g_string_append_printf(text, "%s\n", experiment->links_in_words);
    experiment->model->describe_exact(experiment, summary, text);
    for (size_t i = 0; i < experiment->notes->len; i++) {
        g_string_append_printf(text, "Note: %s\n", (const char *)experiment->notes->pdata[i]);
    }
}

static void describe_unsettled(const sn_model *model, const json_t *summary, GString *text)
{
    const char *course = json_string_value(json_object_get(summary, "course"));
    const bool diverging = strcmp(sn_json_text(summary, "outcome"), sn_outcome_names[SN_DIVERGING]) == 0;
    const double slots = sn_json_get(summary, "slots");
    const double growth = sn_json_get(summary, "growth_per_slot");
    if (g_strcmp0(course, "overflowed") == 0) {
        g_string_append_printf(text, "Diverging: a state overflowed or stopped being a number in slot %.0f", slots);
    } else if (diverging) {
        g_string_append_printf(text, "Diverging: still growing at slot %.0f", slots);
    } else {
        g_string_append_printf(text, "Not settled by slot %.0f", slots);
    }
    if (g_strcmp0(course, "stalled") == 0) {
        g_string_append_printf(text,
                               ": the states are still, but no rest can be shown, as %swhen a link delivers nothing.\n",
                               model->starts_at_saddle ? "on a saddle point, or " : "");
        return;
    }
    if (!isnan(growth)) {
        const int digits = (int)CLAMP(3 - log10(fabs(growth - 1)), 4, 12);
        g_string_append_printf(text, "; the moves %s by a factor of %.*g a slot", growth < 1 ? "shrink" : "grow",
                               digits, growth);
    } else if (!diverging && g_strcmp0(course, "growing") == 0) {
        g_string_append(text, "; the moves are growing");
    }
    g_string_append(text, g_strcmp0(course, "on-its-way") == 0 ? "; raise 'slots' to see if it settles.\n" : ".\n");
}

static void describe_outcome(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const char *outcome = sn_json_text(summary, "outcome");
    const double slots = sn_json_get(summary, "slots");
    if (experiment->trials > 1 || sn_json_get(summary, "trial") > 0) {
        g_string_append_printf(text, "Trial %.0f: ", sn_json_get(summary, "trial"));
    }
    if (strcmp(outcome, sn_outcome_names[SN_SETTLED]) == 0) {
        g_string_append_printf(text, "The %s settled in slot %.0f; the run ended in slot %.0f.\n",
                               experiment->model->settling_word ? experiment->model->settling_word : "states",
                               sn_json_get(summary, "settled_slot"), slots);
    } else if (strcmp(outcome, sn_outcome_names[SN_OSCILLATING]) == 0) {
        const double swing = sn_json_get(summary, "swing");
        g_string_append_printf(text, "Oscillating, with a period of %.0f slots", sn_json_get(summary, "period"));
        g_string_append_printf(text, isnan(swing) ? "; some power falls to 0 in each.\n" : " and a swing of %.5g%s.\n",
                               swing, experiment->plan.log_scale ? " dB" : "");
    } else if (strcmp(outcome, sn_outcome_names[SN_FLUCTUATING]) == 0) {
        g_string_append_printf(text, "Fluctuating: bounded, and no longer improving at slot %.0f.\n", slots);
    } else {
        describe_unsettled(experiment->model, summary, text);
    }
}

static void describe_trials(const sn_experiment *experiment, const json_t *trials, GString *text)
{
    const double count = sn_json_get(trials, "count");
    g_autoptr(GString) outcomes = g_string_new(NULL);
    for (const char *const *name = sn_outcome_names; name < sn_outcome_names + SN_OUTCOMES; name++) {
        if (sn_json_get(trials, *name) > 0) {
            sn_append_item(outcomes, "%.0f %s", sn_json_get(trials, *name), *name);
        }
    }
    g_string_append_printf(text, "%.0f trials: %s", count, outcomes->str);
    const double settled_slot = sn_json_get(json_object_get(trials, "settled_slot"), "mean");
    g_string_append_printf(text, isnan(settled_slot) ? ".\n" : "; those that settled took %.1f slots on average.\n",
                           settled_slot);
    int width = 22;
    for (const sn_measure *measure = experiment->measures; measure->name; measure++) {
        width = measure->given ? width : SN_MAX(width, (int)strlen(measure->name));
    }
    for (const sn_measure *measure = experiment->measures; measure->name; measure++) {
        const json_t *moments = json_object_get(trials, measure->name);
        const double defined = measure->given ? 0 : sn_json_get(moments, "count");
        if (!(defined > 0)) {
            continue;
        }
        const double mean = sn_json_get(moments, "mean");
        g_string_append_printf(text, "  %-*s ", width, measure->name);
        if (measure->yes_no) {
            g_string_append_printf(text, "%.0f of %.0f", mean * defined, defined);
        } else {
            g_string_append_printf(text, "mean %.6g, from %.6g to %.6g", mean, sn_json_get(moments, "min"),
                                   sn_json_get(moments, "max"));
        }
        g_string_append_printf(text, defined < count ? " (in %.0f trials; %.0f left out)\n" : "\n", defined,
                               count - defined);
    }
}

static void describe_messages(const json_t *messages, GString *text)
{
    if (sn_json_get(messages, "mean_age") > 0 || sn_json_get(messages, "lost") > 0) {
        const double age = sn_json_get(messages, "mean_age");
        g_string_append_printf(text, "Messages: %.0f sent, %.0f lost, %.0f overtaken; ", sn_json_get(messages, "sent"),
                               sn_json_get(messages, "lost"), sn_json_get(messages, "overtaken"));
        g_string_append_printf(
            text, isnan(age) ? "no update used any.\n" : "the values used had a mean age of %.3g slots.\n", age);
    }
    if (sn_json_get(messages, "capped") > 0) {
        g_string_append_printf(text, "The cap shortened %.0f delays.\n", sn_json_get(messages, "capped"));
    }
    if (sn_json_get(messages, "mean_report_age") > 0) {
        g_string_append_printf(text, "The SIR reports used had a mean age of %.3g slots.\n",
                               sn_json_get(messages, "mean_report_age"));
    }
}

void sn_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    describe_outcome(experiment, summary, text);
    const json_t *trials = json_object_get(summary, "trials");
    const double count = sn_json_get(trials, "count");
    const double diverged = sn_json_get(trials, sn_outcome_names[SN_DIVERGING]);
    if (diverged > 0 && count > 1) {
        g_string_append_printf(
            text, "%.0f of %.0f trials diverged: they count as failures, and every mean leaves them out.\n", diverged,
            count);
    }
    experiment->model->describe_results(experiment, summary, text);
    if (count > 1) {
        describe_trials(experiment, trials, text);
    }
    describe_messages(json_object_get(summary, "messages"), text);
    const double thinned = sn_json_get(json_object_get(summary, "trace"), "thinned_from_slot");
    if (!isnan(thinned)) {
        g_string_append_printf(text, "The trace thins out from slot %.0f; 'record: {every: 1}' keeps every slot.\n",
                               thinned);
    }
}
