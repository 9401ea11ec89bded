/* A free run: its measured delays, and its course beside the simulated study that they fed. */
#include "report/drawing.h"

static void plot_beside(sn_report *report, const sn_saved_run *run)
{
    enum { SLOT, MEAN, MIN, P05, P25, P50, P75, P95 };
    const double last_slot = sn_run_number(run, "slots");
    sn_plot *plot = sn_report_plot(report, "live-and-simulated", "Live and simulated");
    sn_series *band = sn_plot_series(plot, (sn_style){"simulated: median, 5% to 95%", .colour = 2, .dashed = true});
    sn_series *line = sn_plot_series(plot, (sn_style){"live", .colour = 1});
    g_autoptr(sn_table) simulated = sn_run_table(run, "simulated/curves.csv");
    g_autoptr(sn_table) live = sn_run_table(run, "curves.csv");
    double least = INFINITY;
    double most = 0;
    while (sn_table_next(simulated) && sn_table_number(simulated, SLOT) <= last_slot) {
        sn_series_add_interval(band, sn_table_number(simulated, SLOT), sn_table_number(simulated, P50),
                               sn_table_number(simulated, P05), sn_table_number(simulated, P95));
    }
    while (sn_table_next(live) && sn_table_number(live, SLOT) <= last_slot) {
        const double error = sn_table_number(live, MEAN);
        sn_series_add(line, sn_table_number(live, SLOT), error);
        least = error != 0 ? fmin(least, error) : least;
        most = fmax(most, error);
    }
    plot->x = (sn_plot_axis){sn_plot_textf(plot, "slot of %g ms", sn_run_number(run, "live.slot_ms")), .whole = true};
    plot->y =
        (sn_plot_axis){sn_plot_textf(plot, "%s", sn_run_text(run, "error_name")), least > 0 && most > 100 * least};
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
        plot_beside(report, run);
    }
    if (sn_run_number(run, "live.delay.count") > 0) {
        plot_delays(report, run);
    }
}
