/* Power control's results, distributions and baselines, in words. */
#include "math/scalar.h"
#include "models/power/cellular/geometry.h"
#include "models/power/trial_network.h"

#include <math.h>

static double item(const json_t *object, const char *key, size_t index)
{
    return sn_json_item(json_object_get(object, key), index);
}

static void append_interval(GString *text, const char *format, double scale, const json_t *interval, int width)
{
    g_autoptr(GString) cell = g_string_new(NULL);
    const double value = sn_json_get(interval, "value");
    const char *side = json_object_get(interval, "below") ? "below" : "above";
    if (json_object_get(interval, side)) {
        g_string_printf(cell, "%s %.3g", side, sn_json_get(interval, side));
    } else {
        g_string_printf(cell, isnan(value) ? "-" : format, scale * value);
    }
    if (sn_json_get(interval, "lo") < sn_json_get(interval, "hi") - 1e-6 * fabs(value)) {
        g_autofree char *bounds = g_strdup_printf(" (%s to %s)", format, format);
        g_string_append_printf(cell, bounds, scale * sn_json_get(interval, "lo"), scale * sn_json_get(interval, "hi"));
    }
    g_string_append_printf(text, " %*s", width, cell->str);
}

/* `row` is a quantity's name, its words and its format. */
static void append_percentiles(GString *text, const json_t *distributions, const char *const row[3])
{
    const char *percents[] = {"p5", "p50", "p95"};
    g_string_append_printf(text, "  %-15s", row[1]);
    for (size_t i = 0; i < SN_COUNT(percents); i++) {
        append_interval(text, row[2], 1, json_object_get(json_object_get(distributions, row[0]), percents[i]), 24);
    }
    g_string_append_c(text, '\n');
}

static void describe_geometry(const sn_experiment *experiment, const json_t *network, GString *text)
{
    const double power_w = ((const sn_power *)experiment->data)->site_power_w;
    g_string_append(text, "The network itself, in dB; geometry is the downlink SIR with every cell at ");
    g_string_append_printf(text, power_w > 0 ? "%.1f dBm:\n" : "a link's most power:\n", sn_to_db(power_w) + 30);
    for (size_t kind = 0; kind < SN_GEOMETRY_KINDS; kind++) {
        append_percentiles(text, network, (const char *[]){sn_geometry_names[kind], sn_geometry_words[kind], "%.1f"});
    }
}

static void describe_percentiles(const json_t *rule, double trials, GString *text)
{
    const char *rows[][3] = {{"sir_db", "SIR (dB)", "%.1f"},
                             {"power_dbm", "power (dBm)", "%.1f"},
                             {"rate_bps_hz", "rate (bit/s/Hz)", "%.2f"}};
    bool has_intervals = false;
    for (size_t row = 0; row < SN_COUNT(rows); row++) {
        has_intervals |= !isnan(sn_json_get(json_object_get(json_object_get(rule, rows[row][0]), "p50"), "lo"));
    }
    g_string_append(text, "Over all links and measured slots");
    if (sn_json_get(rule, "drops") < trials) {
        g_string_append_printf(text, " of the %.0f of %.0f trials that have measures", sn_json_get(rule, "drops"),
                               trials);
    }
    g_string_append_printf(text, "%s:\n  %-15s %24s %24s %24s\n",
                           has_intervals ? ", with 95% intervals over drops" : "", "", "5th percentile", "median",
                           "95th percentile");
    for (size_t row = 0; row < SN_COUNT(rows); row++) {
        append_percentiles(text, rule, rows[row]);
    }
}

static void describe_baselines(const sn_experiment *experiment, json_t *baselines, GString *text)
{
    const char *name;
    json_t *entry;
    double drops = 0;
    json_object_foreach(baselines, name, entry)
    {
        drops = fmax(drops, sn_json_get(entry, "drops"));
    }
    g_string_append_printf(text,
                           "Beside baselines that know the gains%s, on the same %.0f drop%s:\n  %-15s %24s %24s %24s\n",
                           experiment->plan.varying ? " of slot 0" : "", drops, drops == 1 ? "" : "s", "",
                           "sum rate (bit/s/Hz)", "total power (mW)", "outage");
    json_object_foreach(baselines, name, entry)
    {
        g_string_append_printf(text, "  %-15s", strcmp(name, "rule") == 0 ? experiment->rule->name : name);
        append_interval(text, "%.4g", 1, json_object_get(entry, "sum_rate_bps_hz"), 24);
        const json_t *power_w = json_object_get(entry, "total_power_w");
        append_interval(text,
                        sn_json_get(power_w, "value") >= 1 && sn_json_get(power_w, "value") < 1e6 ? "%.0f" : "%.4g",
                        1e3, power_w, 24);
        append_interval(text, "%.3f", 1, json_object_get(entry, "outage"), 24);
        g_string_append_printf(text, sn_json_get(entry, "drops") < drops ? " (in %.0f)\n" : "\n",
                               sn_json_get(entry, "drops"));
    }
}

static void describe_totals(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *measures = json_object_get(summary, "measures");
    if (!isnan(sn_json_get(measures, "largest_dip_db"))) {
        const double slot = sn_json_get(measures, "admitted_slot");
        g_string_append_printf(
            text, isnan(slot) ? "Some link never met its target" : "Every link had met its target by slot %.0f", slot);
        g_string_append_printf(text, "; the largest fall below it, once met, was %.2f dB.\n",
                               sn_json_get(measures, "largest_dip_db"));
    }
    const json_t *trials = json_object_get(summary, "trials");
    if (!isnan(sn_json_get(json_object_get(trials, "left_out_db"), "max"))) {
        const double bound_db = sn_json_get(json_object_get(trials, "left_out_bound_db"), "max");
        g_string_append_printf(text,
                               "The interferers left out would lower a mean SIR by up to %.3g dB at the last powers",
                               sn_json_get(json_object_get(trials, "left_out_db"), "max"));
        const uint32_t measured =
            sn_left_out_links(((const sn_power *)experiment->data)->channel, experiment->plan.nodes);
        if (measured < experiment->plan.nodes) {
            g_string_append_printf(text, ", among the first %u links", measured);
        }
        g_string_append_printf(text, isnan(bound_db) ? ".\n" : ", and by at most %.3g dB at any.\n", bound_db);
    }
    const json_t *rule = json_object_get(json_object_get(summary, "distributions"), "rule");
    if (rule) {
        describe_percentiles(rule, sn_json_get(trials, "count"), text);
    }
    const json_t *network = json_object_get(json_object_get(summary, "distributions"), "network");
    if (rule && network) {
        describe_geometry(experiment, network, text);
    }
    if (json_object_get(summary, "calibration")) {
        sn_describe_calibration(json_object_get(summary, "calibration"), text);
    }
    if (json_object_size(json_object_get(summary, "baselines")) > 1) {
        describe_baselines(experiment, json_object_get(summary, "baselines"), text);
    }
}

static void append_cell(GString *text, const char *format, double value)
{
    g_autofree char *cell = !isfinite(value) ? g_strdup("-") : g_strdup_printf(format, value);
    g_string_append_printf(text, " %13s", cell);
}

void sn_power_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const json_t *final = json_object_get(summary, "final");
    const uint32_t links = experiment->plan.nodes;
    const double tolerance_db = sn_to_db(((const sn_power *)experiment->data)->band);
    g_autoptr(json_t) missing = json_array();
    g_string_append_printf(text, "  %-10s %13s %13s %13s %13s\n", "link", "power (mW)", "optimum (mW)", "SIR (dB)",
                           "target (dB)");
    for (uint32_t link = 0; link < links; link++) {
        const bool silent = item(final, "state", link) == 0; /* a link that is away keeps its state */
        if (silent || item(final, "sir_db", link) < item(final, "target_sir_db", link) - tolerance_db) {
            json_array_append_new(missing, json_integer(link));
        }
        if (link < SN_MOST_LISTED) {
            g_autofree char *name = sn_node_name(experiment, link);
            g_string_append_printf(text, "  %-10s", name);
            append_cell(text, "%#.7g", 1e3 * item(final, "power_w", link));
            append_cell(text, "%#.7g", 1e3 * item(json_object_get(summary, "exact"), "power_w", link));
            append_cell(text, silent ? "no signal" : "%.3f", silent ? 0 : item(final, "sir_db", link));
            append_cell(text, "%.3f", item(final, "target_sir_db", link));
            g_string_append_c(text, '\n');
        }
    }
    if (links > SN_MOST_LISTED) {
        g_string_append_printf(text, "  and %u more in summary.json\n", links - SN_MOST_LISTED);
    }
    if (json_array_size(missing)) {
        g_string_append(text, "Links below their target in the last slot: ");
        sn_list_links(experiment, missing, text);
    }
    describe_totals(experiment, summary, text);
}
