#include "report/reports.h"

#include <string.h>
#include <sys/stat.h>

TestSuite(report_runs, .timeout = 120);

static void expect_small(const char *folder)
{
    struct stat page;
    cr_assert_eq(stat(sn_textf("%s/report.html", folder), &page), 0);
    cr_expect_lt(page.st_size, 5000000);
}

static double extreme(const json_t *series, const char *field, double (*pick)(double, double))
{
    double found = NAN;
    const json_t *values = json_object_get(series, field);
    for (size_t i = 0; i < json_array_size(values); i++) {
        found = pick(found, json_number_value(json_array_get(values, i)));
    }
    return found;
}

Test(report_runs, the_drawn_lines_are_the_trace_with_targets_and_optimum)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--set links.delay=1");
    sn_assert_holds(ran.out, sn_textf("The plots are in %s/report.html\n", ran.folder));
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    const struct {
        const char *plot, *column, *levels;
        double scale;
    } plots[] = {{"sir", "sir_db", "final.target_sir_db", 1}, {"power", "power_w", "exact.power_w", 1e3}};
    for (size_t p = 0; p < SN_COUNT(plots); p++) {
        const sn_csv *drawn = sn_measure_svg(ran.folder, plots[p].plot);
        const json_t *plot = sn_plotted(ran.folder, plots[p].plot);
        size_t slots[4] = {0};
        unsigned levels_found = 0;
        for (size_t row = 0; row < drawn->rows; row++) {
            const size_t node = (size_t)sn_csv_number(drawn, row, "group");
            const double y = sn_csv_number(drawn, row, "y");
            for (size_t link = 0; node == 4 && link < 4; link++) {
                const double level = sn_number_at(ran.summary, sn_textf("%s.%zu", plots[p].levels, link));
                levels_found |= (unsigned)(fabs(y - plots[p].scale * level) < 0.002) << link;
            }
            if (node < 4) {
                const size_t slot = slots[node]++;
                const double recorded = plots[p].scale * sn_csv_number(trace, 4 * slot + node, plots[p].column);
                sn_assert_near(sn_csv_number(drawn, row, "x"), (double)slot, 0.05);
                sn_assert_near(y, recorded, 0.002);
                sn_assert_near(sn_plotted_at(sn_plotted_series(plot, sn_textf("link %zu", node)), "y", (double)slot),
                               recorded, 0);
            }
        }
        cr_expect_gt(slots[3], 27, "the plot must go past the settling");
        cr_expect_eq(levels_found, 15);
    }
    sn_expect_sound_svgs(ran.folder);
}

Test(report_runs, theory_has_the_slope_of_the_measured_error_on_the_log_axis)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set links.delay=4");
    const sn_csv *drawn = sn_measure_svg(ran.folder, "error");
    const sn_csv *curves = sn_csv_read(ran.folder, "curves.csv");
    const double rate = pow(0.8346302228, 1.0 / 5);
    size_t compared = 0;
    for (size_t row = 1; row < drawn->rows; row++) {
        const double y = sn_csv_number(drawn, row, "y");
        if (sn_csv_number(drawn, row, "group") == 0 && row < 40) {
            sn_assert_near(y / sn_csv_number(curves, row, "mean"), 1, 0.02);
        } else if (sn_csv_number(drawn, row - 1, "group") == 1 && sn_csv_number(drawn, row, "group") == 1) {
            const double slots = sn_csv_number(drawn, row, "x") - sn_csv_number(drawn, row - 1, "x");
            sn_assert_near(pow(y / sn_csv_number(drawn, row - 1, "y"), 1 / slots), rate, 0.003);
            compared++;
        }
    }
    cr_expect_gt(compared, 10);
}

Test(report_runs, many_trials_give_quantile_bands_and_a_cdf_that_counts_the_unsettled)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set trials=200 --set links.loss=0.7 --set slots=64");
    const sn_csv *curves = sn_csv_read(ran.folder, "curves.csv");
    const json_t *error = sn_plotted(ran.folder, "error");
    const char *const fields[][3] = {{"median and quartiles", "y", "p50"},
                                     {"median and quartiles", "low", "p25"},
                                     {"5% to 95%", "high", "p95"},
                                     {"all trials", "low", "min"},
                                     {"mean", "y", "mean"}};
    for (size_t i = 0; i < SN_COUNT(fields); i++) {
        sn_assert_near(
            sn_plotted_at(sn_plotted_series(error, fields[i][0]), fields[i][1], sn_csv_number(curves, 20, "slot")),
            sn_csv_number(curves, 20, fields[i][2]), 0);
    }

    const sn_csv *trials = sn_csv_read(ran.folder, "trials.csv");
    const json_t *cdf = sn_plotted_series(sn_plotted(ran.folder, "cdf-settled_slot"), "");
    const json_t *slots = json_object_get(cdf, "x");
    for (size_t i = 1; i < json_array_size(slots); i++) {
        double within = 0;
        for (size_t trial = 0; trial < trials->rows; trial++) {
            within += sn_csv_number(trials, trial, "settled_slot") <= json_number_value(json_array_get(slots, i));
        }
        sn_assert_near(sn_number_at(cdf, sn_textf("y.%zu", i)), within / 200, 1e-12);
    }
    const double settled = sn_number_at(ran.summary, "trials.settled");
    cr_assert(settled > 10 && settled < 190, "%g settled", settled);
    sn_assert_near(extreme(cdf, "y", fmax), settled / 200, 1e-12);
}

Test(report_runs, the_timeline_shows_who_fired_and_the_age)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set schedule=round-robin --set links.delay=3");
    const json_t *heat = sn_at(sn_plotted(ran.folder, "timeline"), "heat");
    const size_t slots = (size_t)sn_number_at(heat, "columns");
    cr_assert_geq(slots, 50);
    for (size_t cell = 0; cell < 4 * slots; cell++) {
        const size_t slot = cell % slots;
        const double age = sn_number_at(heat, sn_textf("z.%zu", cell));
        cr_assert(slot % 4 == cell / slots ? age == (double)SN_MIN(slot, 3) : isnan(age), "cell %zu is %g", cell, age);
    }
}

Test(report_runs, a_million_slots_keep_a_lone_spike_in_a_small_page)
{
    const sn_ran ran = sn_run("{model: power-control, stop: never, slots: 20,"
                              " network: {gains: [[1]], noise_w: 1, target_sir: 2}}",
                              "--in-process");
    const sn_ran redrawn =
        sn_shell("cd %s && sed -i 's/\"slots\": 20/\"slots\": 1000000/' summary.json && awk 'BEGIN {"
                 " print \"trial,slot,node,sir_db,age\"; for (k = 0; k <= 1000000; k++)"
                 " print \"0,\" k \",0,\" (k == 654321 ? 9 : k == 7777 ? -5 : k %% 3) \",0\" }' > trace.csv &&"
                 " sirnet report .",
                 ran.folder);
    cr_assert_eq(redrawn.status, 0, "%s", redrawn.err);
    expect_small(ran.folder);
    const json_t *line = sn_plotted_series(sn_plotted(ran.folder, "sir"), "link 0");
    cr_expect_eq(sn_plotted_at(line, "y", 654321), 9);
    cr_expect_eq(sn_plotted_at(line, "y", 7777), -5);
    cr_expect_eq(sn_plotted_at(line, "y", 1000000), 1);
    cr_expect_eq(sn_plotted_at(sn_plotted_series(sn_plotted(ran.folder, "sir-start"), "link 0"), "y", 101), 2);
}

Test(report_runs, a_thousand_nodes_keep_the_extreme_ones_in_a_small_page)
{
    g_autoptr(GString) gains = g_string_new("%%MatrixMarket matrix coordinate real general\n1000 1000 2000\n");
    for (int link = 1; link <= 1000; link++) {
        g_string_append_printf(gains, "%d %d %g\n%d %d 0.1\n", link, link,
                               link == 613  ? 0.01
                               : link == 77 ? 50
                                            : 1.0,
                               link, link % 1000 + 1);
    }
    sn_write("gains.mtx", gains->str);
    const sn_ran ran = sn_run("{model: power-control, stop: never, slots: 150,"
                              " network: {gains: gains.mtx, noise_mw: 1, target_sir: 2}}",
                              "--in-process");
    expect_small(ran.folder);
    const json_t *all = sn_plotted_series(sn_plotted(ran.folder, "power"), "mean and range of all 1000");
    sn_assert_near(sn_plotted_at(all, "high", 150), 1e3 * sn_number_at(ran.summary, "exact.power_w.612"), 1e-6);
    sn_assert_near(sn_plotted_at(all, "low", 150), 1e3 * sn_number_at(ran.summary, "exact.power_w.76"), 1e-6);
    sn_expect_sound_svgs(ran.folder);
}

Test(report_runs, names_stay_text)
{
    sn_write("gains.csv", "<script>alert(1)</script>,1,0.1\n\"x\"\" onload=\"\"y\x01\",0.1,1\n");
    const sn_ran ran =
        sn_run("{model: power-control, network: {gains: gains.csv, noise_w: 1, target_sir: 2}}", "--in-process");
    const char *page = sn_read(ran.folder, "report.html");
    cr_expect_null(strstr(page, "<script>alert"));
    cr_expect_null(strstr(page, "onload=\""));
    sn_plotted_series(sn_plotted(ran.folder, "sir"), "<script>alert(1)</script>");
    sn_expect_sound_svgs(ran.folder);
}

Test(report_runs, a_diverging_run_and_a_neural_one_are_drawn_too)
{
    const sn_ran diverging = sn_run(SN_FOUR_LINKS, "--in-process --set network.target_sir=1e6");
    cr_expect_gt(extreme(sn_plotted_series(sn_plotted(diverging.folder, "power"), "link 0"), "y", fmax), 1e20);
    sn_expect_sound_svgs(diverging.folder);
    const sn_ran neural = sn_run("{model: sir-network, start: {state: [0.3, -0.2]},"
                                 " network: {a: 2, weights: [[0, 1], [1, 0]], bias: [0.5, 0.5]}}",
                                 "--in-process");
    cr_expect_eq(sn_plotted_at(sn_plotted_series(sn_plotted(neural.folder, "state"), "neuron 1"), "y", 0), -0.2);
    sn_expect_sound_svgs(neural.folder);
}

Test(report_runs, a_pole_of_the_fictitious_sir_does_not_flatten_its_plot)
{
    const sn_ran ran = sn_run("{model: sir-network, start: {state: [1, 1e-9]},"
                              " network: {a: 2, weights: [[0, 1], [1, 0]], bias: [0, 0.5]}}",
                              "--in-process");
    const json_t *plot = sn_plotted(ran.folder, "sir");
    cr_expect_gt(sn_plotted_at(sn_plotted_series(plot, "neuron 0"), "y", 0), 8);
    cr_expect_lt(sn_number_at(plot, "y.range.1"), 9);
    sn_assert_holds(sn_read(ran.folder, "report.html"), "Some values run off the plot.");
}
