/* Power control whose goal is rate: the sum rate beside the baselines, and each link's rate. */
#include "report/drawing.h"

enum { MOST_BARS = 64 };

/* The curve that other models fill with an error holds the sum rate. */
static void relabel_curve(sn_report *report, const sn_saved_run *run)
{
    sn_plot *plot = sn_report_find(report, run->is_study ? "sweep-error" : "error");
    if (!plot) {
        return;
    }
    const bool many = sn_run_number(run, "trials.count") > 1 && report->count == 1;
    plot->title = run->is_study ? "Median sum rate against slot"
                  : many        ? "Sum rate against slot, over all trials"
                                : "Sum rate against slot";
    plot->y.log_if_wide = false;
    plot->y.from_zero = true;
    if (run->is_study || report->count > 1) {
        return;
    }
    plot->section = SN_OF_STUDY;
    sn_plot_level(plot, (sn_style){"central WMMSE"}, sn_run_number(run, "rate_baselines.wmmse.value"));
    sn_plot_level(plot, (sn_style){"full power", .colour = SN_GREY},
                  sn_run_number(run, "rate_baselines.full-power.value"));
    const double drops = sn_run_number(run, "rate_baselines.wmmse.drops");
    if (drops > 1) {
        plot->caption = sn_run_textf(
            run, "The dashes are means over the first %.0f trials, so compare them with the mean, not the median.",
            drops);
    }
}

static void plot_baselines(sn_report *report, const sn_saved_run *run)
{
    json_t *baselines = (json_t *)sn_run_json(run, "rate_baselines");
    if (json_object_size(baselines) < 2) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, "baselines", "The rule beside central methods");
    const double drops = sn_run_number(run, "rate_baselines.wmmse.drops");
    const size_t slots = json_array_size(sn_run_json(run, "baseline_slots"));
    plot->caption = drops > 1
                        ? sn_run_textf(run, "Means over the same %.0f trials; whiskers are 95%% intervals.", drops)
                        : "On the same gains.";
    if (slots) {
        plot->caption =
            sn_run_textf(run, "%s All are taken in the same %zu of the measured slots.", plot->caption, slots);
    }
    plot->y = (sn_plot_axis){sn_run_text(run, "error_name"), .from_zero = true};
    sn_plot_policies(plot, baselines, NULL, "on the nodes");
}

static void plot_links(sn_report *report, const sn_saved_run *run)
{
    const json_t *rates = sn_run_json(run, "link_rates_bps_hz");
    const size_t links = json_array_size(rates);
    if (!links || links > MOST_BARS) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, "link-rates", "Each link's rate");
    plot->caption = sn_run_textf(run, "The mean over the measured slots of trial %.0f.", sn_run_number(run, "trial"));
    plot->x = (sn_plot_axis){"link", .whole = true};
    plot->y = (sn_plot_axis){"rate (bit/s/Hz)", .from_zero = true};
    sn_series *bars = sn_plot_series(plot, (sn_style){NULL, SN_BARS});
    for (size_t link = 0; link < links; link++) {
        sn_series_add(bars, (double)link, sn_json_item(rates, link));
    }
}

static void plot_spread(sn_report *report, const sn_saved_run *run)
{
    if (sn_run_number(run, "trials.count") < 2 && sn_run_number(run, "nodes") <= MOST_BARS) {
        return;
    }
    sn_plot *plot = sn_report_shared_plot(report, "distribution-link-rates", "Distribution of the links' rates");
    plot->caption = "Each link's mean over the measured slots, in every trial, rounded up to 0.05.";
    plot->x = (sn_plot_axis){"rate (bit/s/Hz)", .from_zero = true};
    plot->y = (sn_plot_axis){"share of links at or below", .low = 0, .high = 1};
    sn_series *steps = sn_plot_series(plot, (sn_style){run->label, SN_STEPS, run->colour});
    g_autoptr(sn_table) table = sn_run_table(run, "link-rates.csv");
    while (sn_table_next(table)) {
        sn_series_add(steps, sn_table_named(table, "rate_bps_hz"), sn_table_named(table, "share"));
    }
}

static bool seeks_rate(const sn_saved_run *run)
{
    return g_str_has_suffix(sn_run_text(run, "error_name"), "sum rate (bit/s/Hz)");
}

static void tabulate_baselines(sn_report *report, const sn_saved_run *run)
{
    const char *headings = sn_run_textf(run, "method|trials|%s", sn_run_text(run, "error_name"));
    json_t *table = sn_report_table(report, "baselines", "The rule beside central methods", "", headings);
    const bool many = sn_run_number(run, "rate_baselines.wmmse.drops") > 1;
    g_autoptr(GString) caption =
        g_string_new(many ? "Means on the same gains, with 95% intervals." : "On the same gains.");
    const char *policy;
    json_t *entry;
    json_object_foreach((json_t *)sn_run_json(run, "rate_baselines"), policy, entry)
    {
        const bool is_rule = strcmp(policy, "rule") == 0;
        sn_add_row(table, is_rule ? sn_run_textf(run, "%s, on the nodes", sn_run_text(run, "rule")) : policy);
        sn_add_number(table, sn_json_get(entry, "drops"), 9);
        sn_add_estimate(table, entry);
        const char *measure = g_strdelimit(sn_run_textf(run, "baseline_%s_bps_hz", policy), "-", '_');
        if (sn_meaning(measure)) {
            g_string_append_printf(caption, " %s: %s.", policy, sn_meaning(measure));
        }
    }
    json_object_set_new(table, "caption", json_string(caption->str));
}

void sn_state_sum_rate(sn_report *report, const sn_saved_run *run)
{
    const double count = sn_run_number(run, "trials.sum_rate_bps_hz.count");
    if (!seeks_rate(run) || run->is_study || !(count > 0)) {
        return;
    }
    sn_report_finding(report,
                      count > 1 ? "The sum rate was %.4g bit/s/Hz, as a mean over %.0f trials."
                                : "The sum rate was %.4g bit/s/Hz.",
                      sn_run_number(run, "trials.sum_rate_bps_hz.mean"), count);
    if (json_object_size(sn_run_json(run, "rate_baselines")) > 1) {
        tabulate_baselines(report, run);
    }
}

void sn_plot_sum_rate(sn_report *report, const sn_saved_run *run)
{
    if (!seeks_rate(run)) {
        return;
    }
    relabel_curve(report, run);
    if (run->is_study) {
        sn_report_drop(report, "sweep-rate");
        return;
    }
    sn_report_drop(report, "sir cdf-sampled_rate_bps_hz cdf-baseline_wmmse_bps_hz cdf-baseline_late_wmmse_bps_hz "
                           "cdf-baseline_fplinq_bps_hz cdf-baseline_greedy_bps_hz cdf-baseline_random_bps_hz "
                           "cdf-baseline_full_power_bps_hz cdf-baseline_best_on_off_bps_hz");
    plot_baselines(report, run);
    plot_links(report, run);
    plot_spread(report, run);
}
