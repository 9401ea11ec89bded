/* A free run: its measured delays, and its error beside that of trials simulated with those delays. */
#include "report/skipped.h"

static void plot_live_and_simulated(sn_report *report, const sn_saved_run *run)
{
    const double last_slot = sn_run_number(run, "slots");
    sn_plot *plot = sn_report_plot(report, "live-and-simulated", "Live and simulated");
    sn_series *band = sn_plot_series(plot, (sn_style){"simulated: median, 5% to 95%", .colour = 2, .dashed = true});
    sn_series *line = sn_plot_series(plot, (sn_style){"live", .colour = 1});
    g_autoptr(sn_table) simulated = sn_run_table(run, "simulated/curves.csv");
    g_autoptr(sn_table) live = sn_run_table(run, "curves.csv");
    g_autoptr(sn_swings) swings = sn_swings_read(run, "ranges.csv", NULL, 0);
    g_autoptr(sn_swings) simulated_swings = sn_swings_read(run, "simulated/ranges.csv", NULL, 0);
    sn_gapped_line gapped_band = sn_gapped_open(plot, band, sn_swings_of(simulated_swings, 0, 0, "error"), false);
    sn_gapped_line gapped = sn_gapped_open(plot, line, sn_swings_of(swings, 0, 0, "error"), true);
    sn_plot_swings(plot, run, (sn_style){.with = line}, gapped.stretches, 1, last_slot);
    double least = INFINITY;
    double most = 0;
    while (sn_table_next(simulated) && sn_table_named(simulated, "slot") <= last_slot) {
        sn_gapped_add(&gapped_band, sn_table_named(simulated, "slot"), sn_table_named(simulated, "p50"),
                      sn_table_named(simulated, "p05"), sn_table_named(simulated, "p95"));
    }
    while (sn_table_next(live) && sn_table_named(live, "slot") <= last_slot) {
        const double error = sn_table_named(live, "mean");
        sn_gapped_add(&gapped, sn_table_named(live, "slot"), error, NAN, NAN);
        least = error != 0 ? fmin(least, error) : least;
        most = fmax(most, error);
    }
    plot->x = (sn_plot_axis){sn_run_textf(run, "slot of %g ms", sn_run_number(run, "live.slot_ms")), .whole = true};
    plot->y = (sn_plot_axis){sn_run_text(run, "error_name"), least > 0 && most > 100 * least};
    plot->caption = sn_run_textf(
        run,
        "%.0f simulated trials miss ticks at the measured rate, and %s. All of their nodes stay, and use the "
        "scenario's rule.",
        sn_run_number(run, "live.simulated.trials.count"),
        json_is_true(sn_run_json(run, "live.simulated.measured_delays"))
            ? "draw each message's delay afresh from those measured"
            : "have only the scenario's delays");
}

static void plot_delays(sn_report *report, const sn_saved_run *run)
{
    sn_plot *plot = sn_report_shared_plot(report, "measured-delays", "Measured delays");
    plot->x = (sn_plot_axis){"from a node through the hub to a node (ms)", .log = true};
    plot->y.label = "share of messages";
    sn_series *cdf = sn_plot_series(plot, (sn_style){sn_run_label(run, "measured"), SN_CDF, run->colour});
    g_autoptr(sn_table) delays = sn_run_table(run, "delays_ms.csv");
    while (sn_table_next(delays)) {
        sn_series_sample(cdf, sn_table_number(delays, 0));
    }
    sn_plot_moment(plot, (sn_style){"one slot"}, sn_run_number(run, "live.slot_ms"));
}

static void mark_absence(sn_report *report, const sn_saved_run *run, size_t node, double from, double to)
{
    const char *label = sn_run_textf(run, "%s away, slots %.0f to %.0f", sn_run_node_label(run, node), from, to);
    const sn_style style = {sn_run_label(run, label), .colour = run->label ? run->colour : (int)node + 1,
                            .faint = true};
    const char *const names[] = {"sir", "power", "state", "error", "live-and-simulated"};
    for (size_t i = 0; i < SN_COUNT(names); i++) {
        sn_plot *plot = sn_report_find(report, names[i]);
        if (plot) {
            sn_plot_span(plot, style, from, to);
        }
    }
}

/* A node is away from slot 0 until it joins, and from when it leaves until it joins again. */
static void plot_absences(sn_report *report, const sn_saved_run *run)
{
    enum { MOST_MARKED = 12 };
    const size_t nodes = (size_t)fmax(fmin(sn_run_number(run, "nodes"), SN_MAX_NODES), 0);
    const double last_slot = sn_run_number(run, "slots");
    g_autofree double *left = g_new0(double, nodes);
    g_autoptr(sn_table) events = sn_run_table(run, "live.csv");
    const int kind = sn_table_column(events, "event");
    size_t count = 0;
    while (sn_table_next(events)) {
        const bool joins = strcmp(sn_table_text(events, kind), "join") == 0;
        const double node =
            joins || strcmp(sn_table_text(events, kind), "leave") == 0 ? sn_table_named(events, "node") : NAN;
        if (!(node >= 0 && node < (double)nodes)) {
            continue;
        }
        const double slot = fmin(sn_table_named(events, "slot"), last_slot);
        if (joins && left[(size_t)node] < slot && count++ < MOST_MARKED) {
            mark_absence(report, run, (size_t)node, left[(size_t)node], slot);
        }
        left[(size_t)node] = joins ? NAN : fmax(slot, 0);
    }
    for (size_t node = 0; kind >= 0 && node < nodes; node++) {
        if (left[node] < last_slot && count++ < MOST_MARKED) {
            mark_absence(report, run, node, left[node], last_slot);
        }
    }
    if (count) {
        sn_report_finding(report, "A node was away %zu time%s; the plots shade %s.", count, count == 1 ? "" : "s",
                          count > MOST_MARKED ? "the first twelve" : "when");
    }
}

void sn_plot_live(sn_report *report, const sn_saved_run *run)
{
    if (!sn_run_json(run, "live.ticks")) {
        return;
    }
    sn_report_fact(report, "Ticks missed", "%.0f of %.0f, and %.0f while away", sn_run_number(run, "live.ticks.missed"),
                   sn_run_number(run, "live.ticks.due"), sn_run_number(run, "live.ticks.away"));
    if (sn_run_json(run, "live.simulated")) {
        sn_report_fact(report, "Mean age, live and simulated", "%.3g and %.3g slots",
                       sn_run_number(run, "messages.mean_age"), sn_run_number(run, "live.simulated.messages.mean_age"));
        plot_live_and_simulated(report, run);
    }
    if (sn_run_number(run, "live.ticks.away") > 0) {
        plot_absences(report, run);
    }
    if (sn_run_number(run, "live.delay.count") > 0) {
        plot_delays(report, run);
    }
}
