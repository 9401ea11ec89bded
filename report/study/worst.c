/* A search for the worst case: its witness as a timeline, and its error between random trials and the bound. */
#include "report/skipped.h"

enum { NAMED_ROWS = 24 };

static const char *row_name(const sn_saved_run *run, const sn_table *table)
{
    const char *kind = sn_table_text(table, sn_table_column(table, "kind"));
    const double from = sn_table_named(table, "from");
    const double to = sn_table_named(table, "to");
    const char *sender = from >= 0 && from < SN_MAX_NODES ? sn_run_node_label(run, (size_t)from) : "";
    if (to >= 0 && to < SN_MAX_NODES) {
        return sn_run_textf(run, "%s to %s", sender, sn_run_node_label(run, (size_t)to));
    }
    return sn_run_textf(run, "%s, %ss", sender, kind);
}

static void plot_timeline(sn_report *report, const sn_saved_run *run)
{
    sn_plot *plot = sn_report_plot(report, "witness", "The witness: each message's delay");
    plot->x = (sn_plot_axis){"slot of sending", .whole = true};
    plot->y = (sn_plot_axis){.whole = true, .reversed = true};
    plot->z = (sn_plot_axis){"delay (slots)", .whole = true, .from_zero = true};
    plot->shades = SN_PALE_TO_DARK;
    g_autoptr(sn_table) table = sn_run_table(run, "witness_timeline.csv");
    g_autoptr(GArray) cells = g_array_new(false, false, sizeof(double));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    sn_series *lost = sn_plot_series(plot, (sn_style){"lost, or idle", SN_DOTS, SN_INK, SN_CROSS});
    while (sn_table_next(table)) {
        const double slot = sn_table_named(table, "slot");
        double delay = sn_table_named(table, "delay");
        if (slot == 0) {
            g_ptr_array_add(names, (void *)row_name(run, table));
        }
        if (delay < 0) {
            sn_series_add(lost, slot, names->len - 1.0);
            delay = NAN;
        }
        g_array_append_val(cells, delay);
    }
    const size_t rows = names->len;
    for (size_t row = 0; rows <= NAMED_ROWS && row < rows; row++) {
        sn_axis_category(&plot->y, names->pdata[row]);
    }
    plot->y.label = rows <= NAMED_ROWS ? NULL : "link, in order of receiver";
    plot->height_px = CLAMP(22.0 * (double)rows, 140, 420);
    plot->caption = sn_run_textf(run, "%s Up to 64 links and 256 slots are shown.", sn_run_text(run, "worst.pattern"));
    const size_t slots = cells->len / SN_MAX(rows, 1);
    sn_plot_heat(plot, (const double *)cells->data, slots, rows, -0.5, (double)slots - 0.5, -0.5, (double)rows - 0.5);
}

/* A small budget affords one random trial, and a band of no width cannot be seen. */
static bool random_trials_differ(const sn_saved_run *run)
{
    g_autoptr(sn_table) table = sn_run_table(run, "witness_curves.csv");
    while (sn_table_next(table)) {
        if (sn_table_named(table, "least") < sn_table_named(table, "most")) { /* true of no other curve */
            return true;
        }
    }
    return false;
}

/* The range takes in all of them, up to a millionfold change from the start: one that diverges would squash the rest.
 */
static void draw_curves(sn_plot *plot, const sn_saved_run *run)
{
    const bool has_band = random_trials_differ(run);
    plot->caption =
        has_band ? "The band runs from the least to the largest error of up to 100 trials with random delays."
                 : "The trials with random delays make one line: the budget allowed only one, or all were alike.";
    sn_series *random = sn_plot_series(plot, (sn_style){"random trials", .colour = 1});
    sn_series *witness = sn_plot_series(plot, (sn_style){"witness", .colour = 2});
    sn_series *bound = sn_plot_series(plot, (sn_style){"bound for every pattern", .colour = SN_INK, .dashed = true});
    g_autoptr(sn_swings) swings = sn_swings_read(run, "ranges.csv", NULL, 0); /* the run is the witness's */
    sn_gapped_line band = sn_gapped_open(plot, random, sn_swings_of(swings, 0, 0, "error"), false);
    sn_gapped_line line = sn_gapped_open(plot, witness, band.stretches, false);
    g_autoptr(sn_table) table = sn_run_table(run, "witness_curves.csv");
    double first = NAN;
    double low = INFINITY;
    double high = 0;
    double last_slot = 0;
    while (sn_table_next(table)) {
        const char *curve = sn_table_text(table, sn_table_column(table, "curve"));
        const double slot = sn_table_named(table, "slot");
        const double error = sn_table_named(table, "most");
        if (strcmp(curve, "random") == 0 && has_band) {
            sn_gapped_add(&band, slot, NAN, sn_table_named(table, "least"), error);
        } else if (strcmp(curve, "random") == 0) {
            sn_gapped_add(&band, slot, error, NAN, NAN);
        } else if (strcmp(curve, "witness") == 0) {
            sn_gapped_add(&line, slot, error, NAN, NAN);
        } else {
            sn_series_add(bound, slot, error);
        }
        first = first > 0 ? first : error;
        if (error > 0 && error >= first / 1e6 && error <= first * 1e6) {
            low = fmin(low, error);
            high = fmax(high, error);
            last_slot = fmax(last_slot, slot);
        }
    }
    if (high > 100 * low) {
        plot->y = (sn_plot_axis){plot->y.label, .log = true, .low = low, .high = 2 * high};
        plot->x.high = last_slot;
    }
}

void sn_plot_worst(sn_report *report, const sn_saved_run *run)
{
    if (!sn_run_json(run, "worst")) {
        return;
    }
    json_array_clear(json_array_get(report->findings, report->current)); /* they would pass for a usual run's */
    sn_report_finding(report, "This is a search for the worst case with %s. %s", sn_run_text(run, "worst.bounds"),
                      sn_run_text(run, "worst.conclusion"));
    sn_report_finding(report, "The page shows one trial under the witness, which is the worst pattern found. %s",
                      sn_run_text(run, "worst.pattern"));
    report->section = SN_OF_STUDY;
    plot_timeline(report, run);
    sn_plot *plot = sn_report_plot(report, "worst", "The witness against random trials");
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){sn_run_text(run, "worst.error_name")};
    draw_curves(plot, run);
}
