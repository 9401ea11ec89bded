/* All of a run's trials: the error against slot, and the spread of each measure. */
#include "report/skipped.h"

enum { MOST_CDFS = 20, LONG_RUN = 50000 };

void sn_plot_mark_settling(sn_plot *plot, const sn_saved_run *run)
{
    const double slot = sn_run_number(run, "settled_slot");
    sn_plot_moment(plot, (sn_style){sn_run_textf(run, "settled in slot %.0f", slot), .colour = SN_GREY}, slot);
}

bool sn_is_yes_no(const json_t *moments)
{
    const double count = sn_json_get(moments, "count");
    const double mean = sn_json_get(moments, "mean");
    const double variance = pow(sn_json_get(moments, "sd"), 2) * (count - 1) / count;
    /* The summaries of 0.1.0 do not say. */
    return json_is_true(json_object_get(moments, "yes_no")) ||
           (sn_json_get(moments, "min") == 0 && sn_json_get(moments, "max") == 1 &&
            fabs(variance - mean * (1 - mean)) < 1e-9);
}

bool sn_varies(const char *name, double least, double most)
{
    return most - least > fmax(1e-6 * fabs(most), g_str_has_suffix(name, "_db") ? 1e-6 : 0);
}

sn_plot *sn_open_cdf(sn_report *report, const sn_saved_run *run, const char *name, size_t panel)
{
    sn_plot *plot =
        sn_report_shared_plot(report, sn_run_textf(run, panel ? "cdf-%s-%zu" : "cdf-%s", name, panel + 1), "");
    plot->x = (sn_plot_axis){sn_column_words(run, name), .whole = g_str_has_suffix(name, "_slot"), .log_if_wide = true};
    plot->y = (sn_plot_axis){"share of trials at or below"};
    plot->title = sn_run_textf(run, "Spread over trials: %s", plot->x.label);
    plot->meaning = sn_explanation(run, name);
    return plot;
}

/* Returns the last slot of the longest trial. */
static double plot_cdfs(sn_report *report, const sn_saved_run *run)
{
    g_autoptr(sn_table) trials = sn_run_table(run, "trials.csv");
    sn_series *cdfs[MOST_CDFS];
    int columns[MOST_CDFS];
    size_t count = 0;
    for (int column = 0; sn_table_name(trials, column) && count < MOST_CDFS; column++) {
        const char *name = sn_table_name(trials, column);
        const json_t *moments = json_object_get(sn_run_json(run, "trials"), name);
        bool wanted = false;
        for (size_t i = 0; moments && i < report->count; i++) {
            const json_t *theirs = json_object_get(sn_run_json(&report->runs[i], "trials"), name);
            wanted |= sn_varies(name, sn_json_get(theirs, "min"), sn_json_get(theirs, "max")) && !sn_is_yes_no(theirs);
        }
        if (wanted) {
            columns[count] = column;
            sn_plot *plot = sn_open_cdf(report, run, name, 0);
            plot->caption =
                sn_json_get(moments, "count") < sn_run_number(run, "trials.count") ? SN_CDF_CAPTION : plot->caption;
            cdfs[count++] = sn_plot_series(plot, (sn_style){run->label, SN_CDF, run->colour});
        }
    }
    const int slots = sn_table_column(trials, "slots");
    double last_slot = 0;
    while (sn_table_next(trials)) {
        last_slot = fmax(last_slot, sn_table_number(trials, slots));
        for (size_t i = 0; i < count; i++) {
            sn_series_sample(cdfs[i], sn_table_number(trials, columns[i]));
        }
    }
    return last_slot;
}

/* Theory gives only the slope, so the line is put through a measured point. */
static void draw_rate(sn_plot *plot, const sn_saved_run *run, const sn_series *measured, double slot, double error,
                      double last_slot)
{
    enum { PIECES = 64 };
    const double rate = sn_run_number(run, "exact.rate_per_slot");
    if (!(rate > 0 && rate != 1 && error > 0)) {
        return;
    }
    const char *label = sn_run_textf(run, "theory: \u00d7%.5g a slot", rate);
    sn_series *line = sn_plot_series(plot, (sn_style){label, SN_LINE, SN_INK, .dashed = true, .outside_range = true,
                                                      .with = run->label ? measured : NULL});
    for (int i = 0; i <= PIECES; i++) {
        const double x = round(last_slot > LONG_RUN ? pow(last_slot, (double)i / PIECES) : last_slot * i / PIECES);
        sn_series_add(line, x, error * pow(rate, x - slot));
    }
    plot->caption = "Theory gives the slope of the dashes, near the optimum; their height is fitted at one slot.";
}

static void plot_error(sn_report *report, const sn_saved_run *run, double last_slot)
{
    enum { SLOT, MEAN, MIN, P05, P25, P50, P75, P95, MAX, COLUMNS };
    const char *name = sn_run_text(run, "error_name");
    const bool alike = strcmp(name, sn_json_text(report->runs[0].summary, "error_name")) == 0;
    sn_plot *plot = (alike ? sn_report_shared_plot : sn_report_plot)(report, "error", "Error against slot");
    const bool many = sn_run_number(run, "trials.count") > 1;
    const bool alone = report->count == 1;
    const int colour = alone ? 1 : run->colour;
    const bool banded = many && alone;
    sn_series *outer = banded ? sn_plot_series(plot, (sn_style){"all trials", .colour = SN_GREY}) : NULL;
    sn_series *wide = banded ? sn_plot_series(plot, (sn_style){"5% to 95%", .colour = colour}) : NULL;
    const char *label = banded ? "median and quartiles" : alone ? "measured" : run->label;
    sn_series *middle = sn_plot_series(plot, (sn_style){label, .colour = colour});
    sn_series *mean = banded ? sn_plot_series(plot, (sn_style){"mean", .colour = 2, .size = 0.6}) : NULL;

    g_autoptr(sn_swings) swings = sn_swings_read(run, "ranges.csv", NULL, 0);
    const GArray *swung = sn_swings_of(swings, 0, 0, "error");
    sn_gapped_line outers = sn_gapped_open(plot, outer, swung, false);
    sn_gapped_line wides = sn_gapped_open(plot, wide, swung, false);
    sn_gapped_line middles = sn_gapped_open(plot, middle, swung, !many);
    sn_gapped_line means = sn_gapped_open(plot, mean, swung, false);

    g_autoptr(sn_table) curves = sn_run_table(run, "curves.csv");
    double at[COLUMNS] = {-1};
    double anchor[2] = {NAN, NAN};
    double most = 0;
    while (at[SLOT] < last_slot && sn_table_next(curves)) {
        for (int column = 0; column < COLUMNS; column++) {
            at[column] = sn_table_number(curves, column);
        }
        at[SLOT] = fmin(at[SLOT], last_slot); /* a stopped trial keeps its last value */
        sn_gapped_add(&middles, at[SLOT], at[many ? P50 : MEAN], many ? at[P25] : NAN, many ? at[P75] : NAN);
        if (banded) {
            sn_gapped_add(&outers, at[SLOT], NAN, at[MIN], at[MAX]);
            sn_gapped_add(&wides, at[SLOT], NAN, at[P05], at[P95]);
            sn_gapped_add(&means, at[SLOT], at[MEAN], NAN, NAN);
        }
        most = fmax(most, at[MAX]);
        if (at[SLOT] <= last_slot / 3 && at[P50] > 1e-9 * most) {
            memcpy(anchor, (double[]){at[SLOT], at[P50]}, sizeof anchor);
        }
    }
    plot->x = (sn_plot_axis){"slot", plot->x.log || last_slot > LONG_RUN, .whole = true};
    plot->y = (sn_plot_axis){name, .log_if_wide = true};
    plot->title = banded ? "Error against slot, over all trials" : plot->title;
    draw_rate(plot, run, middle, anchor[0], anchor[1], last_slot);
    const sn_style band = banded ? (sn_style){"first trial's range", .colour = 3} : (sn_style){.with = middle};
    sn_plot_swings(plot, run, band, swung, 1, last_slot);
    plot->meaning = sn_explanation(run, g_str_has_prefix(name, "V,")       ? "v"
                                        : g_str_has_prefix(name, "energy") ? "energy"
                                                                           : name);
    if (!many && alone) {
        sn_plot_mark_settling(plot, run);
    }
}

void sn_plot_trials(sn_report *report, const sn_saved_run *run)
{
    report->section = SN_OF_SPREAD;
    const double last_slot = plot_cdfs(report, run);
    report->section = report->count > 1 ? SN_OF_STUDY : SN_OF_TRIAL;
    plot_error(report, run, last_slot);
}
