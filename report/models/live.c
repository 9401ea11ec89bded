/* A free run: its measured delays, and its error beside that of trials simulated with those delays. */
#include "report/drawing.h"

static void plot_live_and_simulated(sn_report *report, const sn_saved_run *run)
{
    const double last_slot = sn_run_number(run, "slots");
    sn_plot *plot = sn_report_plot(report, "live-and-simulated", "Live and simulated");
    sn_series *band = sn_plot_series(plot, (sn_style){"simulated: median, 5% to 95%", .colour = 2, .dashed = true});
    sn_series *line = sn_plot_series(plot, (sn_style){"live", .colour = 1});
    g_autoptr(sn_table) simulated = sn_run_table(run, "simulated/curves.csv");
    g_autoptr(sn_table) live = sn_run_table(run, "curves.csv");
    double least = INFINITY;
    double most = 0;
    while (sn_table_next(simulated) && sn_table_named(simulated, "slot") <= last_slot) {
        sn_series_add_interval(band, sn_table_named(simulated, "slot"), sn_table_named(simulated, "p50"),
                               sn_table_named(simulated, "p05"), sn_table_named(simulated, "p95"));
    }
    while (sn_table_next(live) && sn_table_named(live, "slot") <= last_slot) {
        const double error = sn_table_named(live, "mean");
        sn_series_add(line, sn_table_named(live, "slot"), error);
        least = error != 0 ? fmin(least, error) : least;
        most = fmax(most, error);
    }
    plot->x = (sn_plot_axis){sn_plot_textf(plot, "slot of %g ms", sn_run_number(run, "live.slot_ms")), .whole = true};
    plot->y = (sn_plot_axis){sn_run_text(run, "error_name"), least > 0 && most > 100 * least};
    plot->caption = sn_plot_textf(
        plot,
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
    sn_series *cdf = sn_plot_series(plot, (sn_style){sn_run_label(plot, run, "measured"), SN_CDF, run->colour});
    g_autoptr(sn_table) delays = sn_run_table(run, "delays_ms.csv");
    while (sn_table_next(delays)) {
        sn_series_sample(cdf, sn_table_number(delays, 0));
    }
    sn_plot_moment(plot, (sn_style){"one slot"}, sn_run_number(run, "live.slot_ms"));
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
    if (sn_run_number(run, "live.delay.count") > 0) {
        plot_delays(report, run);
    }
}
