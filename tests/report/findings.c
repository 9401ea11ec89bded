/* Each kind of folder leads with its own answer, and claims no more than it knows. */
#include "lib/study/sweeps.h"
#include "report/plot/plot.h"
#include "report/reports.h"

#include <math.h>
#include <string.h>

TestSuite(report_findings, .timeout = 120);

static const char *top_of(const char *folder)
{
    const char *body = strstr(sn_read(folder, "report.html"), "<h1>");
    return sn_textf("%.*s", (int)(strstr(body, "<figure") - body), body);
}

Test(report_findings, a_sum_rate_run_leads_with_its_rate_and_the_baselines)
{
    const sn_ran ran = sn_run("{model: power-control, rule: wmmse, slots: 20, trials: 4,"
                              " network: {random: gaussian, links: 3, noise_w: 1, max_power_w: 1}}",
                              "--in-process");
    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    double mean = 0;
    for (size_t row = 0; row < 4; row++) {
        mean += sn_csv_number(trials, row, "sum_rate_bps_hz") / 4;
    }
    sn_assert_holds(top_of(ran.folder), sn_textf("The sum rate was %.4g bit/s/Hz, as a mean over 4 trials.", mean));
    sn_assert_holds(top_of(ran.folder), "<td>full-power</td><td>4</td>");
    const char *page = sn_read(ran.folder, "report.html");
    sn_assert_holds(page, sn_textf("%.6g (drop 0 only)", sn_number_at(ran.summary, "exact.wmmse_sum_rate_bps_hz")));
    for (const char *row = page; (row = strstr(row + 1, "<tr><th>baseline "));) {
        cr_expect(strstr(row, "<small>") < strstr(row, "</th>"), "%.40s is not explained", row);
    }
    sn_assert_holds(page, "<th>fairness<small>");
}

Test(report_findings, a_calibration_leads_with_its_gaps_and_their_plots)
{
    const sn_ran ran = sn_shell("sirnet example calibration-uma > c.yaml && sirnet run c.yaml --in-process --out c"
                                " --set trials=1 --set network.layout.users_per_cell=1 --json");
    g_autoptr(json_t) summary = json_loads(ran.out, 0, NULL);
    sn_assert_holds(top_of("c"), sn_textf("coupling loss %.1f dB, geometry ",
                                          sn_number_at(summary, "calibration.coupling_loss_db.largest_gap_db")));
    cr_expect(g_str_has_prefix(strstr(sn_read("c", "report.html"), "<figure"), "<figure id=\"distribution-coupling"));
    sn_assert_holds(sn_read("c", "report.html"), "mobile 56, served by sector 56"); /* of 19 sites */
}

Test(report_findings, a_worst_case_is_not_taken_for_a_usual_run)
{
    cr_assert_eq(sn_shell("sirnet example three-nodes > t.yaml && sirnet worst t.yaml --budget 1e6 --out w").status, 0);
    sn_assert_holds(top_of("w"), "\"findings\"> This is a search for the worst case with delays of 0 to 1 slots.");
    cr_expect_null(strstr(sn_read("w", "report.html"), "scaled by the targets"));
    sn_assert_holds(sn_read("w", "report.html"), "<th>abs spectral radius<small>");
}

Test(report_findings, a_sweep_says_when_its_extreme_is_no_clear_winner)
{
    const char *options = "--set trials=20 --set links.loss=0.3 --show settled_slot --vary";
    const sn_ran alike = sn_must("sweep", SN_FOUR_LINKS, sn_textf("%s seed=1:6", options));
    sn_assert_holds(top_of(alike.folder), "within its 95% interval.");
    const sn_ran apart = sn_must("sweep", SN_FOUR_LINKS, sn_textf("%s links.delay=0,8", options));
    cr_expect_null(strstr(top_of(apart.folder), "within its"));
}

Test(report_findings, a_mean_over_some_trials_says_how_many_in_the_table)
{
    const sn_ran ran =
        sn_must("sweep", SN_FOUR_LINKS, "--set trials=40 --set links.loss=0.5 --show settled_slot --vary slots=36,400");
    const double settled = sn_csv_number(sn_csv_read(ran.folder, "sweep.csv"), 0, "settled");
    cr_assert(settled > 0 && settled < 40, "%g", settled);
    sn_assert_holds(top_of(ran.folder), sn_textf(" in %.0f of 40 trials</td>", settled));
}

Test(report_findings, equal_powers_get_no_interval_that_reaches_for_the_limit)
{
    const char *fixed = "{model: power-control, rule: fixed, trials: 4, links: {loss: 0.5}, start: {power_mw: 0.01},"
                        " network: {gains: [[1, 0.1], [0.1, 1]], noise_mw: 1, target_sir: 2, max_power_w: 50}}";
    const sn_ran ran = sn_must("sweep", fixed, "--vary seed=1,2");
    const sn_csv *table = sn_csv_read(ran.folder, "sweep.csv");
    sn_assert_near(sn_csv_number(table, 0, "total_power_w_mean"), 2e-5, 1e-15);
    cr_expect(isnan(sn_csv_number(table, 0, "total_power_w_mean_hi")));
    sn_assert_near(sn_csv_number(table, 0, "outage_mean_lo"), 4 / (4 + 1.959964 * 1.959964), 1e-6); /* on its bound */

    const char *shown = sn_must("sweep", fixed, "--vary seed=1,2 --show total_power_w").folder;
    cr_assert_eq(sn_shell("sirnet report %s --format svg", shown).status, 0);
    sn_assert_holds(sn_read(shown, "figures/points.tex"), "2$\\times10^{-5}$");
}

Test(report_findings, a_folder_without_ranges_has_dots_where_it_skips_slots)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set rule=onebit --set slots=2000 --set stop=never"
                                             " --set record.every=8");
    cr_assert_eq(sn_shell("cd %s && rm ranges.csv && sed -i 's/\"format\": 2/\"format\": 1/' summary.json &&"
                          " sirnet report .",
                          ran.folder)
                     .status,
                 0);
    const char *const lines[][2] = {{"error", "measured"}, {"power", "link 0"}};
    for (size_t i = 0; i < SN_COUNT(lines); i++) {
        const json_t *plot = sn_plotted(ran.folder, lines[i][0]);
        const json_t *line = sn_plotted_series(plot, lines[i][1]);
        for (size_t at = 0; at < json_array_size(sn_at(line, "x")); at++) { /* curves.csv skips from slot 20 */
            cr_assert(sn_json_item(sn_at(line, "x"), at) <= 20 || isnan(sn_json_item(sn_at(line, "y"), at)));
        }
        const json_t *dots = json_array_get(sn_at(plot, "series"), i ? 4 : 1);
        cr_expect_gt(sn_plotted_at(dots, "y", 2000), 0);
    }
}

/* The dots that go with a line, which must have neither a value nor a band after that slot. */
static const json_t *dots_after(const json_t *plot, const char *label, double slot)
{
    const json_t *line = sn_plotted_series(plot, label);
    for (size_t at = 0; at + 1 < json_array_size(sn_at(line, "x")); at++) { /* it may start again at the last */
        const double joined = fmax(sn_json_item(sn_at(line, "y"), at), sn_json_item(json_object_get(line, "high"), at));
        cr_assert(sn_json_item(sn_at(line, "x"), at) <= slot || isnan(joined), "%s, point %zu", label, at);
    }
    for (size_t i = 0; i < json_array_size(sn_at(plot, "series")); i++) {
        const json_t *dots = json_array_get(sn_at(plot, "series"), i);
        if (sn_number_at(dots, "group") == sn_number_at(line, "group") && sn_number_at(dots, "line") == 0) {
            return dots;
        }
    }
    cr_assert_fail("%s has no dots", label);
    return NULL;
}

Test(report_findings, bands_over_trials_stop_where_the_error_swings_between_recorded_slots)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set rule=onebit --set slots=2000 --set stop=never"
                                             " --set trials=20 --set links.loss=0.2");
    const sn_csv *curves = sn_csv_read(ran.folder, "curves.csv");
    const size_t row = curves->rows - 2;
    const double slot = sn_csv_number(curves, row, "slot");
    const char *const bands[][3] = {
        {"median and quartiles", "p25", "p75"}, {"5% to 95%", "p05", "p95"}, {"all trials", "min", "max"}};
    for (size_t i = 0; i < SN_COUNT(bands); i++) {
        const json_t *dots = dots_after(sn_plotted(ran.folder, "error"), bands[i][0], 500);
        cr_expect_eq(sn_plotted_at(dots, "low", slot), sn_csv_number(curves, row, bands[i][1]));
        cr_expect_eq(sn_plotted_at(dots, "high", slot), sn_csv_number(curves, row, bands[i][2]));
    }
}

Test(report_findings, means_over_many_nodes_stop_where_the_trace_skips_slots)
{
    enum { NODES = 7 * 22, EVERY = 50, SLOT = 900 };
    const sn_ran ran =
        sn_run(SN_SEVEN_CELLS, "--in-process --set network.layout.users_per_cell=22 --set rule=onebit"
                               " --set slots=1000 --set stop=never --set record.every=50 --set links.loss=0.2");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    double sum = 0;
    double most = -INFINITY;
    for (size_t node = 0; node < NODES; node++) {
        const double sir_db = sn_csv_number(trace, (size_t)SLOT / EVERY * NODES + node, "sir_db");
        sum += sir_db;
        most = fmax(most, sir_db);
    }
    const json_t *dots = dots_after(sn_plotted(ran.folder, "sir"), "mean and range of all 154", 500);
    sn_assert_near(sn_plotted_at(dots, "y", SLOT), sum / NODES, 1e-12);
    cr_expect_eq(sn_plotted_at(dots, "high", SLOT), most);
    dots_after(sn_plotted(ran.folder, "age"), "mean and range over the nodes that updated", 0);
}

Test(report_findings, dots_in_order_are_thinned_evenly)
{
    g_autoptr(sn_plot) plot = sn_plot_new("p", "p");
    plot->most_points = 200;
    sn_series *dots = sn_plot_series(plot, (sn_style){NULL, SN_DOTS, .in_order = true});
    for (int slot = 0; slot < 100000; slot++) {
        sn_series_add(dots, slot, slot % 2);
    }
    g_autoptr(GString) svg = g_string_new(NULL);
    g_autoptr(GString) hover = g_string_new(NULL);
    sn_plot_draw(plot, svg, hover, svg);
    g_autoptr(json_t) values = json_loads(hover->str, 0, NULL);
    const json_t *slots = sn_at(values, "series.0.x");
    cr_assert(json_array_size(slots) > 50 && json_array_size(slots) <= 400);
    for (size_t i = 1; i < json_array_size(slots); i++) {
        cr_assert_lt(sn_json_item(slots, i) - sn_json_item(slots, i - 1), 2500);
    }
}

Test(report_findings, the_band_of_an_sir_has_the_extremes_of_a_full_trace)
{
    const char *options = "--in-process --set rule=onebit --set links.loss=0.4 --set slots=900 --set stop=never";
    const sn_csv *trace = sn_csv_read(sn_run(SN_FOUR_LINKS, options).folder, "trace.csv");
    const sn_csv *ranges =
        sn_csv_read(sn_run(SN_FOUR_LINKS, sn_textf("%s --set record.every=50", options)).folder, "ranges.csv");
    size_t checked = 0;
    for (size_t row = 0; row < ranges->rows; row++) {
        const double node = sn_csv_number(ranges, row, "node");
        const char *column = sn_csv_text(ranges, row, "column");
        if (isnan(node)) {
            continue;
        }
        double low = INFINITY;
        double high = -INFINITY;
        const size_t last = (size_t)sn_csv_number(ranges, row, "slot");
        for (size_t slot = (size_t)sn_csv_number(ranges, row, "from_slot"); slot <= last; slot++) {
            low = fmin(low, sn_csv_number(trace, 4 * slot + (size_t)node, column));
            high = fmax(high, sn_csv_number(trace, 4 * slot + (size_t)node, column));
        }
        sn_assert_near(sn_csv_number(ranges, row, "low"), low, 1e-12);
        sn_assert_near(sn_csv_number(ranges, row, "high"), high, 1e-12);
        checked += strcmp(column, "sir_db") == 0;
    }
    cr_assert_gt(checked, 100);
}
