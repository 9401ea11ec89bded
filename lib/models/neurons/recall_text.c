/* A SIR-balancing network's answers and results, in words. */
#include "models/neurons/neurons.h"

#include <math.h>
#include <string.h>

static void describe_load(const json_t *exact, GString *text)
{
    g_string_append_printf(text, "Each trial stores %.0f random pattern%s of its own: a load of %.4g.\n",
                           sn_json_get(exact, "prototypes"), sn_json_get(exact, "prototypes") == 1 ? "" : "s",
                           sn_json_get(exact, "load"));
    if (!isnan(sn_json_get(exact, "one_step_error"))) {
        g_string_append_printf(text,
                               "At a stored pattern, a neuron's field has the wrong sign with a chance of %.4g.\n",
                               sn_json_get(exact, "one_step_error"));
    }
}

static void describe_remedies(const json_t *exact, GString *text)
{
    const json_t *better = json_object_get(exact, "better_storages");
    for (size_t i = 0; i < json_array_size(better); i++) {
        g_string_append_printf(text, "%s%s", i ? " or " : "All of them would with network.hebb.storage set to ",
                               json_string_value(json_array_get(better, i)));
    }
    if (better) {
        g_string_append(text,
                        json_array_size(better)
                            ? ".\n"
                            : "Storage projection gives no field a wrong sign, but may leave some neurons without "
                              "one; check it with --set network.hebb.storage=projection.\n");
    }
    if (json_object_get(exact, "isolated_neuron")) {
        g_string_append_printf(
            text,
            "Warning: the projector's diagonal is 1 at neuron %.0f, so it has no weights, and nothing "
            "holds or corrects its sign. Store fewer prototypes, or ones that differ in more signs.\n",
            sn_json_get(exact, "isolated_neuron"));
    }
}

static void describe_storage(const sn_experiment *experiment, const json_t *exact, GString *text)
{
    const double count = sn_json_get(exact, "prototypes");
    const double size = sn_json_get(exact, "stored_size");
    const double multiplier = sn_json_get(exact, "sync_multiplier");
    if (json_object_get(exact, "load")) {
        describe_load(exact, text);
    } else if (size > 0) {
        g_string_append_printf(text,
                               "Each of the %.0f orthogonal prototypes s is stored as %.9g s, with energy %.9g.\n",
                               count, size, sn_json_get(exact, "stored_energy"));
    } else if (isnan(size) && count > 0) {
        g_string_append_printf(text, "%.0f of the %.0f prototypes agree with their own field in every sign.\n",
                               sn_json_get(exact, "fixed_prototypes"), count);
    }
    if (size > 0 && multiplier < -1 && experiment->plan.schedule->kind == SN_SYNC) {
        g_string_append_printf(text,
                               "Near a stored state the step overshoots (multiplier %.5g without delay), so some small "
                               "errors there grow into a swing.\n",
                               multiplier);
    }
}

/* JSON holds a number that overflowed as null. */
static void append_size(GString *text, const json_t *exact, const char *key)
{
    const double size = sn_json_get(exact, key);
    g_string_append_printf(text, isnan(size) ? "more than 1e308" : "%.6g", size);
}

static void describe_conditions(const sn_experiment *experiment, const json_t *exact, GString *text)
{
    const json_t *first = json_object_get(exact, "condition_14");
    const json_t *second = json_object_get(exact, "condition_15");
    if (first || second) {
        g_string_append(
            text, "V is the imbalance: the sum over neurons of |I - a x|, for input field I, state x and leak a.\n"
                  "Uykan's paper on SIR-balancing networks has two conditions for V to fall at every step. "
                  "Recall needs neither.\n");
    }
    if (first) {
        const char *step = sn_rule_has(experiment, SN_TRAIT_EULER) ? "dt" : "alpha";
        g_string_append_printf(text, "  A small step (his 14: a %s sigma1/2 <= 1) is %s: the largest is ", step,
                               json_is_true(first) ? "met" : "not met");
        append_size(text, exact, "step_gain");
        const double below = sn_json_get(exact, "overshoot_below");
        g_string_append_printf(text, below > 0 ? ", so a step overshoots any error below %.4g.\n" : ".\n", below);
    }
    if (second) {
        g_autofree char *name = sn_node_name(experiment, (uint32_t)sn_json_get(exact, "weakest_neuron"));
        g_string_append_printf(
            text,
            "  A strong leak (his 15: a >= sigma2/2 times a column's sum of |w|) is %s: neuron %s has %.6g and "
            "needs ",
            json_is_true(second) ? "met" : "not met", name, sn_json_get(exact, "weakest_a"));
        append_size(text, exact, "weakest_a_needed");
        g_string_append(text, ".\n");
        g_string_append(
            text,
            json_is_true(second)
                ? "So with exact outputs just one state has a x = I, and a rule that seeks it cannot be a memory.\n"
                : "  No memory has so strong a leak.\n");
    }
}

void sn_neuron_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *exact = json_object_get(summary, "exact");
    if (!json_is_true(json_object_get(exact, "symmetric"))) {
        g_string_append(text, "The weights are not symmetric, so the network has no energy.\n");
    }
    describe_storage(experiment, exact, text);
    describe_remedies(exact, text);
    describe_conditions(experiment, exact, text);
}

static void describe_readout(const json_t *measures, GString *text)
{
    const double source = sn_json_get(measures, "source");
    if (sn_json_get(measures, "recalled") == 1) {
        g_string_append_printf(text, "It recalled prototype %.0f, from slot %.0f on.\n", source,
                               sn_json_get(measures, "recall_slot"));
    } else if (!isnan(source) && !isnan(sn_json_get(measures, "wrong_signs"))) {
        g_string_append_printf(text, "It did not recall prototype %.0f: %s.\n", source,
                               sn_json_get(measures, "other") == 1       ? "it found another, or a negation"
                               : sn_json_get(measures, "undecided") == 1 ? "some neurons ended at 0"
                               : sn_json_get(measures, "spurious") == 1  ? "it ended on a pattern that was never stored"
                                                                         : "its signs were still changing");
    }
}

static void describe_recall(const json_t *rows, GString *text)
{
    enum { MOST_LISTED = 16 };
    const char *columns[] = {"distance", "probes", "recalled", "other", "spurious", "undecided", "flickering"};
    for (size_t c = 0; c < SN_COUNT(columns); c++) {
        g_string_append_printf(text, " %10s", columns[c]);
    }
    g_string_append(text, "   recalled of untied\n");
    for (size_t i = 0; i < SN_MIN(json_array_size(rows), MOST_LISTED); i++) {
        const json_t *row = json_array_get(rows, i);
        for (size_t c = 0; c < SN_COUNT(columns); c++) {
            g_string_append_printf(text, " %10.0f", sn_json_get(row, columns[c]));
        }
        g_string_append_printf(text, " %10.0f of %.0f\n", sn_json_get(row, "untied_recalled"),
                               sn_json_get(row, "untied"));
    }
    if (json_array_size(rows) > MOST_LISTED) {
        g_string_append_printf(text, "  and %zu more distances in recall.csv\n", json_array_size(rows) - MOST_LISTED);
    }
}

void sn_neuron_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_neurons *neurons = experiment->data;
    /* The field is bounded, since the outputs are, and a step with a gain under 2 brings a large state nearer to it. */
    if (strcmp(sn_json_text(summary, "course"), "growing") == 0 &&
        neurons->largest_a * neurons->step * neurons->gain < 2) {
        g_string_append(text,
                        "This rule keeps the states bounded, so the growth must end; raise 'slots' to see where.\n");
    }
    const json_t *measures = json_object_get(summary, "measures");
    const double v = sn_json_get(measures, "v");
    const double energy = sn_json_get(measures, "energy");
    if (!isnan(v)) {
        g_string_append_printf(text, "V ended at %.6g", v);
        g_string_append_printf(text, isnan(energy) ? ".\n" : ", and the energy at %.9g.\n", energy);
    } else if (!isnan(energy)) {
        g_string_append_printf(text, "The energy ended at %.9g.\n", energy);
    }
    describe_readout(measures, text);
    const json_t *rows = json_object_get(summary, "recall");
    if (rows && sn_json_get(json_object_get(summary, "trials"), "count") > 1) {
        describe_recall(rows, text);
    }
}
