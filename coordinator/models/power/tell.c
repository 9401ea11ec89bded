/* Power control's answers and results, in words. */
#include "math/scalar.h"
#include "models/cellular/cellular.h"
#include "models/power/power.h"
#include "models/power/theory.h"

#include <math.h>
#include <string.h>

enum { MOST_LISTED = 16 };

static double item(const json_t *object, const char *key, size_t index)
{
    const json_t *value = json_array_get(json_object_get(object, key), index);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static void list_links(const sn_experiment *experiment, const json_t *links, GString *text)
{
    const size_t count = json_array_size(links);
    for (size_t i = 0; i < SN_MIN(count, MOST_LISTED); i++) {
        g_autofree char *name = sn_node_name(experiment, (uint32_t)json_integer_value(json_array_get(links, i)));
        g_string_append_printf(text, "%s%s", i ? ", " : "", name);
    }
    g_string_append_printf(text, count > MOST_LISTED ? " and %zu more.\n" : ".\n", count - MOST_LISTED);
}

static void tell_stages(const json_t *stages, GString *text)
{
    for (size_t i = 0; i < SN_MIN(json_array_size(stages), MOST_LISTED); i++) {
        const json_t *stage = json_array_get(stages, i);
        g_string_append_printf(text, "From slot %.0f, %.0f links: %s", sn_json_get(stage, "from_slot"),
                               sn_json_get(stage, "links"), sn_json_text(stage, "verdict"));
        const double radius = sn_json_get(stage, "spectral_radius");
        g_string_append_printf(text, isnan(radius) ? ".\n" : " (spectral radius %.6f).\n", radius);
    }
    g_string_append(text, stages ? "After the last join or leave:\n" : "");
}

static void tell_scope(const sn_experiment *experiment, const json_t *exact, GString *text)
{
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    sn_tell_noise(experiment, text);
    if (channel) {
        sn_tell_channel(experiment, channel, text);
        g_string_append_printf(text, "Exact answers are for the mean gains of drop %.0f%s.\n",
                               sn_json_get(exact, "drop"), channel->step_slots ? " in slot 0" : "");
    }
    if (json_array_size(json_object_get(exact, "removed_links"))) {
        g_string_append(text, "Links removed so that the rest can be served: ");
        list_links(experiment, json_object_get(exact, "removed_links"), text);
    }
    tell_stages(json_object_get(exact, "stages"), text);
}

void sn_power_tell_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *exact = json_object_get(summary, "exact");
    const char *verdict = sn_json_text(exact, "verdict");
    const double radius = sn_json_get(exact, "spectral_radius");
    tell_scope(experiment, exact, text);
    if (strcmp(verdict, "feasible") == 0) {
        g_string_append_printf(text,
                               "The targets are feasible (spectral radius %.6f); the least total power is %.7g mW.\n",
                               radius, 1e3 * sn_json_get(exact, "total_power_w"));
    } else if (strcmp(verdict, "infeasible") == 0) {
        g_string_append_printf(
            text,
            "The targets are infeasible at any power (spectral radius %.6f); lower them all by more than %.3g dB.\n",
            radius, sn_to_db(radius));
    } else if (strcmp(verdict, "power-limited") == 0) {
        g_string_append_printf(
            text, "The network is power-limited: more power would meet the targets (spectral radius %.6f).\n", radius);
    }
    if (json_array_size(json_object_get(exact, "missing_links"))) {
        g_string_append(text, "Links that miss their target at full power: ");
        list_links(experiment, json_object_get(exact, "missing_links"), text);
    }
    const double common = sn_json_get(exact, "max_min_sir");
    if (!isnan(common)) {
        g_string_append_printf(text, "The largest SIR that all links can share is %.7g (%.2f dB).\n", common,
                               sn_to_db(common));
    }
    if (json_object_get(exact, "budget_sir")) {
        g_string_append_printf(text, "Within the power budget it is %.7g.\n", sn_json_get(exact, "budget_sir"));
    }
    if (json_object_get(exact, "rayleigh_outage")) {
        g_string_append_printf(text, "If %s powers were held fixed, fading would give an outage of %.4f.\n",
                               sn_rule_is(experiment, "fixed") ? "the starting" : "the least",
                               sn_json_get(exact, "rayleigh_mean_outage"));
    }
    sn_tell_delay_theory(exact, text);
}

static void append_cell(GString *text, const char *format, double value)
{
    g_autofree char *cell = !isfinite(value) ? g_strdup("-") : g_strdup_printf(format, value);
    g_string_append_printf(text, " %13s", cell);
}

void sn_power_tell_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *final = json_object_get(summary, "final");
    const uint32_t links = experiment->plan.nodes;
    const double tolerance_db = sn_to_db(((const sn_power *)experiment->data)->band);
    g_autoptr(json_t) missing = json_array();
    g_string_append_printf(text, "  %-10s %13s %13s %13s %13s\n", "link", "power (mW)", "optimum (mW)", "SIR (dB)",
                           "target (dB)");
    for (uint32_t link = 0; link < links; link++) {
        if (item(final, "sir_db", link) < item(final, "target_sir_db", link) - tolerance_db) {
            json_array_append_new(missing, json_integer(link));
        }
        if (link < MOST_LISTED) {
            g_autofree char *name = sn_node_name(experiment, link);
            g_string_append_printf(text, "  %-10s", name);
            append_cell(text, "%#.7g", 1e3 * item(final, "power_w", link));
            append_cell(text, "%#.7g", 1e3 * item(json_object_get(summary, "exact"), "power_w", link));
            append_cell(text, "%.3f", item(final, "sir_db", link));
            append_cell(text, "%.3f", item(final, "target_sir_db", link));
            g_string_append_c(text, '\n');
        }
    }
    if (links > MOST_LISTED) {
        g_string_append_printf(text, "  and %u more in summary.json\n", links - MOST_LISTED);
    }
    if (json_array_size(missing)) {
        g_string_append(text, "Links below their target in the last slot: ");
        list_links(experiment, missing, text);
    }
    sn_tell_gathered(experiment, summary, text);
}
