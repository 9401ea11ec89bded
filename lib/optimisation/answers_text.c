/* The optimisation models' answers and results, in words. */
#include "optimisation/optimiser.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 60 };

static void describe_cost(const sn_optimiser *optimiser, double cost, GString *text)
{
    const double gap = sn_optimiser_gap(optimiser, cost);
    g_string_append_printf(text, "%s %.10g", optimiser->profits ? "profit" : optimiser->kind->cost_words,
                           optimiser->profits ? 0 - cost : cost);
    if (fabs(gap) <= 1e-12) {
        g_string_append(text, " (optimal)");
    } else if (isfinite(gap)) {
        g_string_append_printf(text, " (%.3g%% %s)", 100 * fabs(gap),
                               gap > 0 ? "worse than the optimum" : "better than the given optimum, so that is wrong");
    }
}

static double cost_in(const sn_optimiser *optimiser, const json_t *answer)
{
    return sn_json_get(answer, optimiser->kind->cost_name);
}

void sn_optimiser_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_optimiser *optimiser = experiment->data;
    const json_t *exact = json_object_get(summary, "exact");
    g_string_append_printf(text, "%s. ", optimiser->size_words);
    if (optimiser->infeasible) {
        g_string_append(text, "No choice of items meets the constraints: all were tried.\n");
    } else if (optimiser->optimum_from) {
        g_string_append_printf(text, "The optimum is %.10g (%s%s).\n",
                               optimiser->profits ? 0 - optimiser->optimum : optimiser->optimum,
                               strcmp(optimiser->optimum_from, "given") == 0 ? "as " : "by ", optimiser->optimum_from);
    } else {
        g_string_append(text, "The optimum is unknown; give network.optimum to see the gap.\n");
    }
    if (optimiser->grid && json_is_array(json_object_get(exact, "saddle"))) {
        const json_t *saddle = json_object_get(exact, "saddle");
        g_string_append_printf(text, "The saddle point is (%.6g, %.6g): there every neuron's input is 0.\n",
                               sn_json_item(saddle, 0), sn_json_item(saddle, 1));
    }
    if (!isnan(sn_json_get(exact, "optimal"))) {
        g_string_append_printf(text, "Without delay, the optimum's basin is %.6g of the square.\n",
                               sn_json_get(exact, "optimal"));
    }
    const double baseline = cost_in(optimiser, json_object_get(exact, "baseline"));
    g_string_append_printf(text, "Baseline, %s: ", optimiser->kind->baseline_words);
    if (isnan(baseline)) {
        g_string_append(text, "no valid answer");
    } else {
        describe_cost(optimiser, baseline, text);
    }
    g_string_append(text, ".\n");
}

static void list_answer(const sn_optimiser *optimiser, const json_t *best, const json_t *names, GString *text)
{
    const json_t *entries = json_object_get(best, optimiser->kind->answer_name);
    g_string_append_printf(text, "  %s:", optimiser->kind->answer_name);
    for (size_t i = 0; i < SN_MIN(optimiser->length, MOST_LISTED); i++) {
        const int entry = (int)json_integer_value(json_array_get(entries, i));
        const char *name = json_string_value(json_array_get(names, (size_t)entry - 1));
        if (name) {
            g_string_append_printf(text, "%s %s", i ? "," : "", name);
        } else {
            g_string_append_printf(text, " %d", entry);
        }
    }
    g_string_append(text, optimiser->length > MOST_LISTED ? " ... (the rest is in summary.json)\n" : "\n");
}

static void describe_spread(const sn_optimiser *optimiser, const json_t *summary, const json_t *answers, GString *text)
{
    const bool many = sn_json_get(json_object_get(summary, "trials"), "count") > 1;
    const json_t *best = json_object_get(answers, "best");
    describe_cost(optimiser, cost_in(optimiser, best), text);
    if (many) {
        g_string_append_printf(text, " at best, in trial %.0f;\n  on average, ", sn_json_get(best, "trial"));
        describe_cost(optimiser, sn_json_get(answers, "mean"), text);
    }
    g_string_append(text, ".\n");
    list_answer(optimiser, best, json_object_get(json_object_get(summary, "exact"), "city_names"), text);
}

void sn_optimiser_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_optimiser *optimiser = experiment->data;
    const json_t *answers = json_object_get(summary, "answers");
    const double trials = sn_json_get(json_object_get(summary, "trials"), "count");
    const double best = cost_in(optimiser, json_object_get(answers, "best"));
    if (isnan(best)) {
        g_string_append_printf(text, "%s: the outputs %s.\n",
                               trials > 1 ? "Every answer is invalid" : "The answer is invalid",
                               optimiser->kind->invalid_words);
        return;
    }
    if (trials > 1) {
        g_string_append_printf(text, "%.0f of %.0f answers are valid: ", trials * sn_json_get(answers, "valid_share"),
                               trials);
    } else {
        g_string_append(text, "The answer is valid: ");
    }
    describe_spread(optimiser, summary, answers, text);
    const double baseline = cost_in(optimiser, json_object_get(json_object_get(summary, "exact"), "baseline"));
    if (!isnan(baseline)) {
        g_string_append_printf(text, "The baseline %s.\n",
                               baseline < best   ? "does better than the network"
                               : baseline > best ? "does worse than the network's best"
                                                 : "does as well as the network's best");
    }
    if (optimiser->polish) {
        g_string_append_printf(text,
                               "Polished by %s, which is not the network's work: ", optimiser->kind->polish_words);
        describe_spread(optimiser, summary, json_object_get(answers, "polished"), text);
    }
}
