/* The complex memory's answers and results, in words. */
#include "models/complex/memory.h"

#include <math.h>

static void append_part(GString *text, double value, bool imaginary)
{
    g_string_append(text, imaginary && !(value < 0) ? "+" : "");
    if (isnan(value)) {
        g_string_append(text, "(too large to hold)");
    } else {
        g_string_append_printf(text, fabs(value) < 1e9 ? "%.6f" : "%.6g", value);
    }
    g_string_append(text, imaginary ? "i" : "");
}

static void describe_equilibrium(const sn_experiment *experiment, const json_t *equilibrium, GString *text)
{
    enum { MOST_LISTED = 3 };
    const sn_complex_memory *memory = experiment->data;
    g_string_append_printf(text, "The one equilibrium%s%s is ", memory->pixels.count > 1 ? " of input 0" : "",
                           memory->noise > 0 ? ", before noise," : "");
    for (size_t p = 0; p < SN_MIN(experiment->plan.nodes, MOST_LISTED); p++) {
        g_string_append(text, p ? ", " : "");
        append_part(text, sn_json_item(json_object_get(equilibrium, "state"), p), false);
        if (experiment->is_complex) {
            append_part(text, sn_json_item(json_object_get(equilibrium, "state_im"), p), true);
        }
    }
    g_string_append(text, experiment->plan.nodes > MOST_LISTED ? ", ... (--json has all).\n" : ".\n");
}

void sn_complex_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_complex_memory *memory = experiment->data;
    const json_t *exact = json_object_get(summary, "exact");
    const double threshold = sn_json_get(exact, "threshold");
    const double margin = sn_json_get(exact, "margin");
    if (memory->tau > 0) {
        g_string_append_printf(text, "The neurons' own delay, tau, is %s%g (%.0f steps).\n",
                               memory->taus ? "up to " : "", memory->tau, sn_json_get(exact, "tau_steps"));
    }
    if (margin > 0) {
        const double slot = sn_json_get(exact, "settling_slot");
        g_string_append_printf(text,
                               "The input condition holds (threshold %.6g, margin %.6g): under any delay or loss, the "
                               "output is the input's signs ",
                               threshold, margin);
        if (isnan(sn_json_get(exact, "settling_time"))) {
            g_string_append(text, "in the end.\n");
        } else {
            g_string_append_printf(text, "by time %.7g", sn_json_get(exact, "settling_time"));
            g_string_append_printf(text, isnan(slot) ? " of each neuron's own steps.\n" : ", slot %.15g.\n", slot);
        }
        describe_equilibrium(experiment, json_array_get(json_object_get(exact, "equilibria"), 0), text);
    } else {
        g_string_append(text, "Warning: the input condition fails (");
        if (isnan(threshold)) {
            g_string_append(text, "the threshold is too large to hold");
        } else {
            g_string_append_printf(text, "threshold %.6g, ", threshold);
            g_string_append_printf(text, isnan(margin) ? "unbounded noise" : "margin %.6g", margin);
        }
        g_string_append(text, "), so exact recall is not sure. The condition is sufficient, not necessary.\n");
    }
    if (!isnan(sn_json_get(exact, "rate"))) {
        g_string_append_printf(text, "For any input, without message delay, errors shrink at least as exp(-%.6g t).\n",
                               sn_json_get(exact, "rate"));
    }
}

void sn_complex_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *measures = json_object_get(summary, "measures");
    const size_t pixels = ((const sn_complex_memory *)experiment->data)->pixels.length;
    if (sn_json_get(measures, "recalled") == 1) {
        g_string_append_printf(text, "Recall is exact from slot %.0f on.\n", sn_json_get(measures, "recall_slot"));
    } else if (sn_json_get(measures, "signs_right") == 1) {
        g_string_append(text, "Every sign is right, but recall is not exact: some outputs were short of +1 or -1.\n");
    } else if (!isnan(sn_json_get(measures, "wrong_signs") + sn_json_get(measures, "wrong_input_signs"))) {
        g_string_append_printf(text, "Of %zu pixels, %.0f are wrong in the output, and %.0f were in the input.\n",
                               pixels, sn_json_get(measures, "wrong_signs"),
                               sn_json_get(measures, "wrong_input_signs"));
    }
}
