/* Power control's exact answers, in words. */
#include "math/scalar.h"
#include "models/power/cellular/cellular.h"
#include "models/power/power.h"

#include <math.h>
#include <string.h>

void sn_list_links(const sn_experiment *experiment, const json_t *links, GString *text)
{
    const size_t count = json_array_size(links);
    for (size_t i = 0; i < SN_MIN(count, SN_MOST_LISTED); i++) {
        g_autofree char *name = sn_node_name(experiment, (uint32_t)json_integer_value(json_array_get(links, i)));
        g_string_append_printf(text, "%s%s", i ? ", " : "", name);
    }
    g_string_append_printf(text, count > SN_MOST_LISTED ? " and %zu more.\n" : ".\n", count - SN_MOST_LISTED);
}

/* With enough digits to tell it from 1. */
static void append_radius(GString *text, double radius)
{
    const bool near_one = radius != 1 && fabs(radius - 1) < 1e-6;
    g_string_append_printf(text, radius >= 1e6 ? "%.6g" : near_one ? "%.14f" : "%.6f", radius);
}

static void append_sir(GString *text, double sir)
{
    g_string_append_printf(text, "%.7g", sir);
    if (sir > 0) {
        g_string_append_printf(text, " (%.2f dB)", sn_to_db(sir));
    }
}

/* An answer that is one number, or else has bounds beside it, or else has no bound. */
static void append_answer(GString *text, const json_t *exact, const char *key, void (*append)(GString *, double))
{
    g_autofree char *low_key = g_strconcat(key, "_low", NULL);
    g_autofree char *high_key = g_strconcat(key, "_high", NULL);
    const double low = sn_json_get(exact, low_key);
    const double high = sn_json_get(exact, high_key);
    if (!isnan(sn_json_get(exact, key))) {
        append(text, sn_json_get(exact, key));
    } else if (isnan(low)) {
        g_string_append(text, "unbounded");
    } else if (isnan(high)) {
        append(g_string_append(text, "at least "), low);
    } else {
        append(g_string_append(text, "between "), low);
        append(g_string_append(text, " and "), high);
    }
}

static void append_with_radius(GString *text, const char *words, const json_t *exact)
{
    g_string_append(text, words);
    if (json_object_get(exact, "spectral_radius")) {
        g_string_append(text, " (spectral radius ");
        append_answer(text, exact, "spectral_radius", append_radius);
        g_string_append_c(text, ')');
    }
}

/* NAN if none is known. */
static double radius_at_most(const json_t *exact)
{
    return fmax(sn_json_get(exact, "spectral_radius"), sn_json_get(exact, "spectral_radius_high"));
}

static bool verdict_is(const json_t *exact, const char *verdict)
{
    return strcmp(sn_json_text(exact, "verdict"), verdict) == 0;
}

static void describe_stages(const json_t *stages, GString *text)
{
    for (size_t i = 0; i < SN_MIN(json_array_size(stages), SN_MOST_LISTED); i++) {
        const json_t *stage = json_array_get(stages, i);
        g_string_append_printf(text, "From slot %.0f, %.0f links: ", sn_json_get(stage, "from_slot"),
                               sn_json_get(stage, "links"));
        append_with_radius(text, sn_json_text(stage, "verdict"), stage);
        const json_t *goal = json_object_get(stage, "goal");
        if (goal && !verdict_is(goal, sn_json_text(stage, "verdict"))) {
            g_string_append_printf(text, ", but the rule's goal is %s", sn_json_text(goal, "verdict"));
        }
        g_string_append(text, ".\n");
    }
    g_string_append(text, stages ? "After the last join or leave:\n" : "");
}

static void append_power(GString *text, double power_w)
{
    g_string_append_printf(text, "%.4g mW", 1e3 * power_w);
    if (power_w > 0) {
        g_string_append_printf(text, " (%.1f dBm)", sn_to_db(power_w) + 30);
    }
}

static void describe_noise(const sn_experiment *experiment, GString *text)
{
    const sn_power *power = experiment->data;
    const sn_extent noise_w = sn_extent_of(sn_input_of(experiment, SN_IN_BIAS), experiment->plan.nodes);
    g_string_append(text, "Noise: ");
    append_power(text, noise_w.low);
    if (noise_w.high > noise_w.low) {
        g_string_append(text, " to ");
        append_power(text, noise_w.high);
    }
    g_string_append(text, " at each receiver");
    if (power->bandwidth_hz > 0) {
        g_string_append_printf(text, ", over %g MHz", power->bandwidth_hz / 1e6);
    }
    g_string_append(text, ".\n");
    sn_describe_tpc(experiment, text);
}

static void describe_scope(const sn_experiment *experiment, const json_t *exact, GString *text)
{
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    describe_noise(experiment, text);
    if (channel) {
        sn_describe_channel(experiment, channel, text);
        g_string_append_printf(text, "Exact answers are for the mean gains of drop %.0f%s.\n",
                               sn_json_get(exact, "drop"), channel->step_slots ? " in slot 0" : "");
    }
    if (json_array_size(json_object_get(exact, "removed_links"))) {
        g_string_append(text, "Links removed so that the rest can be served: ");
        sn_list_links(experiment, json_object_get(exact, "removed_links"), text);
    }
    describe_stages(json_object_get(exact, "stages"), text);
}

static void append_total_power(GString *text, const json_t *exact)
{
    if (!isnan(sn_json_get(exact, "total_power_w"))) {
        g_string_append_printf(text, "is %.7g mW.\n", 1e3 * sn_json_get(exact, "total_power_w"));
    } else if (json_object_get(exact, "total_power_above_w")) {
        g_string_append(text, "is too large for a run to reach.\n");
    } else {
        g_string_append(text, "would take too long to work out.\n");
    }
}

static void describe_verdict(const json_t *exact, GString *text)
{
    const double radius = radius_at_most(exact);
    if (verdict_is(exact, "feasible")) {
        append_with_radius(text, "The targets are feasible", exact);
        g_string_append(text, "; the least total power ");
        append_total_power(text, exact);
    } else if (verdict_is(exact, "infeasible")) {
        append_with_radius(text, "The targets are infeasible at any power", exact);
        g_string_append_printf(text, isnan(radius) ? ".\n" : "; lower them all by more than %.3g dB.\n",
                               sn_to_db(radius));
    } else if (verdict_is(exact, "power-limited")) {
        append_with_radius(text, "The network is power-limited: more power would meet the targets", exact);
        g_string_append(text, ".\n");
    } else if (verdict_is(exact, "undecided")) {
        append_with_radius(text, "Whether the targets are feasible is undecided", exact);
        g_string_append(text, fabs(sn_json_get(exact, "spectral_radius") - 1) < 1e-8
                                  ? ": they are too near the edge to tell.\n"
                                  : ": the answer could not be narrowed further.\n");
    }
}

static void describe_goal(const sn_experiment *experiment, const json_t *exact, GString *text)
{
    const json_t *goal = json_object_get(exact, "goal");
    if (!goal || !(verdict_is(exact, "feasible") || verdict_is(exact, "power-limited"))) {
        return;
    }
    const bool capped = isfinite(sn_input_of(experiment, SN_IN_HIGH)[0]);
    g_string_append_printf(text, "But %s aims at delta = %g times the targets, which is ", experiment->rule->name,
                           sn_json_get(goal, "scale"));
    append_with_radius(text, sn_json_text(goal, "verdict"), goal);
    if (verdict_is(goal, "undecided")) {
        g_string_append(text, ".\n");
    } else if (verdict_is(goal, "infeasible") && !capped) {
        g_string_append(text, ": its powers grow without bound.\n");
    } else {
        g_string_append(text, verdict_is(goal, "feasible")
                                  ? ": the total power that it needs "
                                  : ": its powers rise until some are at their limit, where the total ");
        append_total_power(text, goal);
    }
    if (verdict_is(goal, "infeasible")) {
        g_string_append(text, "Lower rule.delta to below ");
        append_radius(text, 1 / radius_at_most(exact));
        g_string_append(text, ", which is 1 over the targets' spectral radius.\n");
    }
}

void sn_power_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *exact = json_object_get(summary, "exact");
    describe_scope(experiment, exact, text);
    if (!json_object_get(exact, "max_min_sir")) {
        g_string_append(text, "No link is left.\n");
        return;
    }
    describe_verdict(exact, text);
    describe_goal(experiment, exact, text);
    if (json_array_size(json_object_get(exact, "missing_links"))) {
        g_string_append(text, "Links that miss their target at full power, with the rest at their least: ");
        sn_list_links(experiment, json_object_get(exact, "missing_links"), text);
    }
    g_string_append(text, "The largest SIR that all links can share is ");
    append_answer(text, exact, "max_min_sir", append_sir);
    g_string_append(text, json_object_get(exact, "max_min_sir_unbounded")
                              ? ", since no link's interference comes back to it.\n"
                              : ".\n");
    if (json_object_get(exact, "budget_sir")) {
        g_string_append(text, "Within the power budget it is ");
        append_answer(text, exact, "budget_sir", append_sir);
        g_string_append(text, ".\n");
    }
    if (!isnan(sn_json_get(exact, "rayleigh_mean_outage"))) {
        g_string_append_printf(text, "If %s powers were held fixed, fading would give an outage of %.4f.\n",
                               sn_rule_has(experiment, SN_TRAIT_CONSTANT) ? "the starting" : "the least",
                               sn_json_get(exact, "rayleigh_mean_outage"));
    }
    sn_describe_delay_theory(exact, text);
}
