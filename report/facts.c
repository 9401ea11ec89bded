/* What came of a run, in a few lines. */
#include "report/drawing.h"

static void state_first_trial(sn_report *report, const sn_saved_run *run, bool many)
{
    const char *outcome = sn_run_text(run, "outcome");
    const double settled_slot = sn_run_number(run, "settled_slot");
    const double period = sn_run_number(run, "period");
    const char *name = report->count > 1 ? "first trial"
                       : many            ? sn_run_textf(run, "trial %.0f", sn_run_number(run, "trial"))
                                         : "outcome";
    if (!isnan(settled_slot)) {
        sn_report_fact(report, name, "%s in slot %.0f", outcome, settled_slot);
    } else if (!isnan(period)) {
        const double swing = sn_run_number(run, "swing");
        sn_report_fact(report, name, isnan(swing) ? "%s, with period %.0f" : "%s, with period %.0f and swing %.4g",
                       outcome, period, swing);
    } else if (*outcome) {
        sn_report_fact(report, name, "%s at slot %.0f", outcome, sn_run_number(run, "slots"));
    }
}

static void state_outcomes(sn_report *report, const sn_saved_run *run, const json_t *trials)
{
    const sn_wording glosses[] = {{"settled", "settled"},
                                  {"not-settled", "had not settled by the last slot"},
                                  {"diverging", "diverged"},
                                  {"fluctuating", "kept fluctuating within bounds"},
                                  {"oscillating", "kept repeating a cycle"}};
    const double all = sn_json_get(trials, "count");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < SN_COUNT(glosses); i++) {
        const double count = sn_json_get(trials, glosses[i].name);
        if (count > 0 && all > 1) {
            g_string_append_printf(text, text->len ? "; %.0f" : "%.0f of %.0f trials", count, all);
        }
        g_string_append_printf(text, count > 0 ? " %s" : "", glosses[i].words);
    }
    if (all > 1) {
        sn_report_fact(report, "trials", "%s", text->str);
    }
    const double slot = sn_json_get(json_object_get(trials, "settled_slot"), "mean");
    const double period = sn_run_number(run, "period");
    if (!text->len || sn_run_json(run, "limit") || (run->is_study && !(sn_json_get(trials, "diverging") > 0))) {
        return;
    }
    if (all > 1) {
        sn_report_finding(report, isnan(slot) ? "%s." : "%s. Settling took %.1f slots on average.", text->str, slot);
    } else if (!isnan(slot)) {
        sn_report_finding(report, "The run settled in slot %.0f.", slot);
    } else {
        sn_report_finding(report, isnan(period) ? "The run%s." : "The run%s of %.0f slots.", text->str, period);
    }
}

static void state_measure(sn_report *report, const char *name, const json_t *moments, double trials)
{
    const double count = sn_json_get(moments, "count");
    const double mean = sn_json_get(moments, "mean");
    g_autofree char *least = g_strdup_printf("%.4g", sn_json_get(moments, "min"));
    g_autofree char *most = g_strdup_printf("%.4g", sn_json_get(moments, "max"));
    g_autofree char *among = count < trials ? g_strdup_printf(" (in %.0f trials)", count) : g_strdup("");
    if (sn_is_yes_no(moments) && trials == 1) {
        sn_report_fact(report, name, mean == 1 ? "yes" : "no");
    } else if (sn_is_yes_no(moments)) {
        sn_report_fact(report, name, "%.0f of %.0f", mean * count, count);
    } else if (g_str_equal(least, most)) {
        sn_report_fact(report, name, "%.6g%s", mean, among);
    } else {
        sn_report_fact(report, name, "mean %.5g, from %s to %s%s", mean, least, most, among);
    }
}

static void state_messages(sn_report *report, const json_t *messages)
{
    if (sn_json_get(messages, "sent") > 0) {
        sn_report_fact(report, "messages", "%.0f sent, %.0f lost, %.0f overtaken", sn_json_get(messages, "sent"),
                       sn_json_get(messages, "lost"), sn_json_get(messages, "overtaken"));
    }
    const char *const keys[] = {"mean_age", "mean_report_age"};
    for (size_t i = 0; i < SN_COUNT(keys); i++) {
        if (sn_json_get(messages, keys[i]) > 0) {
            sn_report_fact(report, keys[i], "%.3g", sn_json_get(messages, keys[i]));
        }
    }
}

static void state_study(sn_report *report, const sn_saved_run *run)
{
    const double points = sn_run_number(run, "sweep.points");
    const double done = sn_run_number(run, "sweep.points_done");
    if (done < points) {
        sn_report_fact(report, "points", "%.0f of %.0f", done, points);
    } else if (points > 1) {
        sn_report_fact(report, "points", "%.0f", points);
    }
    sn_report_fact(report, "criterion", "%s", sn_run_text(run, "sweep.criterion"));
    if (sn_run_number(run, "trials.successes") >= 0) {
        sn_report_fact(report, "successes", "%.0f of %.0f", sn_run_number(run, "trials.successes"),
                       sn_run_number(run, "trials.count"));
    }
}

void sn_state_outcome(sn_report *report, const sn_saved_run *run)
{
    json_t *trials = (json_t *)sn_run_json(run, "trials");
    const double count = sn_json_get(trials, "count");
    if (run->is_study) {
        state_study(report, run);
    }
    state_outcomes(report, run, trials);
    state_first_trial(report, run, count > 1);
    const char *key;
    json_t *moments;
    json_object_foreach(trials, key, moments)
    {
        if (!isnan(sn_json_get(moments, "mean") + sn_json_get(moments, "min") + sn_json_get(moments, "max")) &&
            !g_str_equal(key, "source") && /* it numbers a pattern, so its mean says nothing */
            (count > 1 || !g_str_equal(key, "settled_slot"))) {
            state_measure(report, key, moments, count);
        }
    }
    state_messages(report, sn_run_json(run, "messages"));
}
