/* A run's summary in words. */
#include "record/summary.h"

#include <math.h>
#include <string.h>

void sn_tell_setting(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_plan *plan = &experiment->plan;
    g_string_append_printf(text, "%s: %u %s%s, rule %s", experiment->model->name, plan->nodes,
                           plan->powers ? "link" : "neuron", plan->nodes == 1 ? "" : "s", experiment->rule->name);
    if (json_object_get(summary, "formula")) {
        g_string_append_printf(text, " %s", sn_json_text(summary, "formula"));
    }
    const size_t parameters = sn_rule_parameter_count(experiment->rule);
    for (size_t i = 0; i < parameters; i++) {
        g_string_append_printf(text, "%s%s %g%s", i ? ", " : " (", experiment->rule->parameters[i].key,
                               plan->rule->parameters[i], i + 1 == parameters ? ")" : "");
    }
    g_string_append_printf(text, ", schedule %s, %s%u slots.\n", sn_peek(experiment->scenario, "schedule.name")->text,
                           experiment->stops && !plan->varying ? "up to " : "", plan->slots);
    g_string_append_printf(text, "%s\n", experiment->links_in_words);
    experiment->model->tell_exact(experiment, summary, text);
    for (size_t i = 0; i < experiment->notes->len; i++) {
        g_string_append_printf(text, "Note: %s\n", (const char *)experiment->notes->pdata[i]);
    }
}

static void tell_outcome(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const char *outcome = sn_json_text(summary, "outcome");
    const double slots = sn_json_get(summary, "slots");
    if (experiment->trials > 1 || sn_json_get(summary, "trial") > 0) {
        g_string_append_printf(text, "Trial %.0f: ", sn_json_get(summary, "trial"));
    }
    if (strcmp(outcome, sn_outcome_names[SN_SETTLED]) == 0) {
        g_string_append_printf(text, "%s settled in slot %.0f; the run ended in slot %.0f.\n",
                               experiment->plan.powers ? "The SIRs" : "The states",
                               sn_json_get(summary, "settled_slot"), slots);
    } else if (strcmp(outcome, sn_outcome_names[SN_OSCILLATING]) == 0) {
        g_string_append_printf(text, "Oscillating, with a period of %.0f slots and a swing of %.5g%s.\n",
                               sn_json_get(summary, "period"), sn_json_get(summary, "swing"),
                               experiment->plan.powers ? " dB" : "");
    } else if (strcmp(outcome, sn_outcome_names[SN_FLUCTUATING]) == 0) {
        g_string_append_printf(text, "Fluctuating: bounded, and no longer improving at slot %.0f.\n", slots);
    } else if (strcmp(outcome, sn_outcome_names[SN_DIVERGING]) == 0) {
        g_string_append_printf(text, "Diverging: growing without bound; the run ended in slot %.0f.\n", slots);
    } else {
        g_string_append_printf(text, "Not settled by slot %.0f; raise 'slots' to see if it does.\n", slots);
    }
}

static void tell_trials(const sn_experiment *experiment, const json_t *trials, GString *text)
{
    const double count = sn_json_get(trials, "count");
    g_string_append_printf(text, "%.0f trials:", count);
    const char *separator = " ";
    for (size_t outcome = 0; outcome < SN_OUTCOMES; outcome++) {
        if (sn_json_get(trials, sn_outcome_names[outcome]) > 0) {
            g_string_append_printf(text, "%s%.0f %s", separator, sn_json_get(trials, sn_outcome_names[outcome]),
                                   sn_outcome_names[outcome]);
            separator = ", ";
        }
    }
    const double settled_slot = sn_json_get(json_object_get(trials, "settled_slot"), "mean");
    g_string_append_printf(text, isnan(settled_slot) ? ".\n" : "; those that settled took %.1f slots on average.\n",
                           settled_slot);
    for (const sn_measure *measure = experiment->measures; measure->name; measure++) {
        const json_t *moments = json_object_get(trials, measure->name);
        const double defined = measure->given ? 0 : sn_json_get(moments, "count");
        if (defined > 0 && measure->yes_no) {
            g_string_append_printf(text, "  %-22s %.0f of %.0f\n", measure->name,
                                   sn_json_get(moments, "mean") * defined, defined);
        } else if (defined > 0) {
            g_string_append_printf(text, "  %-22s mean %.6g, from %.6g to %.6g", measure->name,
                                   sn_json_get(moments, "mean"), sn_json_get(moments, "min"),
                                   sn_json_get(moments, "max"));
            g_string_append_printf(text, defined < count ? " (in %.0f trials)\n" : "\n", defined);
        }
    }
}

static void tell_messages(const json_t *messages, GString *text)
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

void sn_tell_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    tell_outcome(experiment, summary, text);
    experiment->model->tell_results(experiment, summary, text);
    if (sn_json_get(json_object_get(summary, "trials"), "count") > 1) {
        tell_trials(experiment, json_object_get(summary, "trials"), text);
    }
    tell_messages(json_object_get(summary, "messages"), text);
    const double thinned = sn_json_get(json_object_get(summary, "trace"), "thinned_from_slot");
    if (!isnan(thinned)) {
        g_string_append_printf(text, "The trace thins out from slot %.0f; 'record: {every: 1}' keeps every slot.\n",
                               thinned);
    }
}
