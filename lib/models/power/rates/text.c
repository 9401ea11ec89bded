/* The goal of rate, in words. */
#include "models/power/cellular/cellular.h"
#include "models/power/rates/rates.h"

static const char *goal_words(const sn_experiment *experiment)
{
    return ((const sn_rate_goal *)experiment->data)->weighted ? "weighted sum rate" : "sum rate";
}

static void describe_water_filling(const sn_experiment *experiment, const json_t *exact, GString *text)
{
    const json_t *bounds = json_object_get(exact, "waterfilling_radius_bounds");
    const json_t *holds = json_object_get(exact, "waterfilling_condition_holds");
    g_string_append(text, "Water-filling condition: the largest ratios of cross to own gain have a spectral radius ");
    if (isnan(sn_json_get(exact, "waterfilling_radius"))) {
        g_string_append_printf(text, "between %.4g and %.4g", sn_json_item(bounds, 0), sn_json_item(bounds, 1));
    } else {
        g_string_append_printf(text, "of %.6g", sn_json_get(exact, "waterfilling_radius"));
    }
    if (experiment->plan.width == 1) {
        g_string_append(text, "; but with one carrier, water-filling is just full power.\n");
    } else if (experiment->plan.varying) {
        g_string_append(text, "; the gains change, so that proves nothing.\n");
    } else if (json_is_true(holds)) {
        g_string_append(text, ", below 1, so on these gains water-filling converges under any bounded delay.\n");
    } else {
        g_string_append_printf(text, ", %s below 1, so water-filling may or may not converge.\n",
                               json_is_false(holds) ? "not" : "perhaps not");
    }
}

void sn_rate_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_plan *plan = &experiment->plan;
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    const json_t *exact = json_object_get(summary, "exact");
    if (channel) {
        sn_describe_channel(experiment, channel, text);
    }
    g_string_append_printf(text, "Goal: the %s on %u carrier%s", goal_words(experiment), plan->width,
                           plan->width == 1 ? "" : "s");
    if (plan->rates->fair_slots > 0) {
        g_string_append_printf(text, ", made proportionally fair over about %g slots", plan->rates->fair_slots);
    }
    g_string_append(text, ".\n");
    if (!json_object_get(exact, "wmmse_sum_rate_bps_hz")) {
        return;
    }
    g_string_append_printf(text, "%s, full power gives %.7g bit/s/Hz, and %d rounds of central WMMSE give %.7g.\n",
                           plan->varying ? "On the first drop's mean gains in slot 0"
                           : channel     ? "On the first drop"
                                         : "On these gains",
                           sn_json_get(exact, "full_power_sum_rate_bps_hz"), SN_WMMSE_ROUNDS,
                           sn_json_get(exact, "wmmse_sum_rate_bps_hz"));
    if (plan->width > 1 || sn_rule_has(experiment, SN_TRAIT_WATER_FILLS)) {
        describe_water_filling(experiment, exact, text);
    }
}

static void describe_links(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *final = json_object_get(summary, "final");
    const uint32_t links = experiment->plan.nodes;
    g_string_append_printf(text, "  %-10s %16s %21s %21s\n", "link", "last power (mW)", "last rate (bit/s/Hz)",
                           "mean rate (bit/s/Hz)");
    for (uint32_t link = 0; link < SN_MIN(links, SN_MOST_LISTED); link++) {
        g_autofree char *name = sn_node_name(experiment, link);
        const double mean = sn_json_item(json_object_get(summary, "link_rates_bps_hz"), link);
        g_string_append_printf(text, "  %-10s %16.6g %21.4f", name,
                               1e3 * sn_json_item(json_object_get(final, "power_w"), link),
                               sn_json_item(json_object_get(final, "rate_bps_hz"), link));
        g_string_append_printf(text, isnan(mean) ? "                absent\n" : " %21.4f\n", mean);
    }
    if (links > SN_MOST_LISTED) {
        g_string_append_printf(text, "  and %u more in summary.json\n", links - SN_MOST_LISTED);
    }
}

/* No gains are older than those of slot 0. */
static char *late_label(const sn_experiment *experiment)
{
    const uint32_t asked = ((const sn_rate_goal *)experiment->data)->late_slots;
    const uint32_t most = SN_MIN(asked, experiment->plan.slots);
    return g_strdup_printf("wmmse, %s%u slot%s late", (uint32_t)sn_sample_slot(experiment, 0) < asked ? "up to " : "",
                           most, most == 1 ? "" : "s");
}

static void describe_baselines(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_rate_goal *goal = experiment->data;
    json_t *baselines = json_object_get(summary, "rate_baselines");
    const double drops = sn_json_get(json_object_get(baselines, "wmmse"), "drops");
    g_string_append_printf(text, "The %s beside central methods that know the gains", goal_words(experiment));
    g_string_append_printf(text, drops > 1 ? ", in the same %.0f trials" : ", in one trial", drops);
    if (experiment->plan.varying) {
        g_string_append_printf(text, " and %u slot%s from %d to %u", goal->samples, goal->samples == 1 ? "" : "s",
                               sn_sample_slot(experiment, 0), experiment->plan.slots);
    }
    g_string_append(text, experiment->plan.rates->fair_slots > 0 ? " (these do not seek fairness):\n" : ":\n");
    const char *name;
    json_t *entry;
    json_object_foreach(baselines, name, entry)
    {
        g_autofree char *label = strcmp(name, "rule") == 0 ? g_strdup_printf("%s, on the nodes", experiment->rule->name)
                                 : strcmp(name, "late-wmmse") == 0 ? late_label(experiment)
                                                                   : g_strdup(name);
        g_string_append_printf(text, "  %-28s %9.4f bit/s/Hz", label, sn_json_get(entry, "value"));
        if (sn_json_get(entry, "lo") < sn_json_get(entry, "hi")) {
            g_string_append_printf(text, " (95%%: %.4g to %.4g)", sn_json_get(entry, "lo"), sn_json_get(entry, "hi"));
        }
        if (goal->power.bandwidth_hz > 0) {
            g_string_append_printf(text, "; %.1f Mbit/s", sn_json_get(entry, "value") * goal->power.bandwidth_hz / 1e6);
        }
        g_string_append_printf(text, sn_json_get(entry, "drops") < drops ? " (in %.0f)\n" : "\n",
                               sn_json_get(entry, "drops"));
    }
}

void sn_rate_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *measures = json_object_get(summary, "measures");
    if (!isnan(sn_json_get(measures, "sum_rate_bps_hz"))) {
        describe_links(experiment, summary, text);
        const bool one_slot = experiment->measure_from == (int32_t)experiment->plan.slots;
        g_string_append_printf(text, one_slot ? "In slot %d" : "Over slots %d to %u", experiment->measure_from,
                               experiment->plan.slots);
        g_string_append_printf(text, " the sum rate was %.7g bit/s/Hz", sn_json_get(measures, "sum_rate_bps_hz"));
        const double fairness = sn_json_get(measures, "fairness");
        g_string_append_printf(text, isnan(fairness) ? " in all" : ", with a fairness (Jain's index) of %.3f",
                               fairness);
        const double share = sn_json_get(measures, "share_of_wmmse");
        if (!isnan(share)) {
            g_string_append_printf(text, "; it reached %.1f%% of central WMMSE's %s", 100 * share,
                                   goal_words(experiment));
        }
        const double messages = sn_json_get(measures, "messages_per_slot");
        g_string_append_printf(text, isnan(messages) ? ".\n" : ". It spent %.4g messages a slot.\n", messages);
    }
    if (json_object_get(json_object_get(summary, "rate_baselines"), "wmmse")) {
        describe_baselines(experiment, summary, text);
    }
}
