/* The page says what was found, and no plot misleads. */
#include "report/plot/plot.h"
#include "report/reports.h"

#include <string.h>

TestSuite(report_answers, .timeout = 120);

/* The lowest and highest that the series of this name show from a slot on, as lines or bands. */
static void shown_range(const json_t *plot, const char *label, double from_slot, double range[2])
{
    range[0] = range[1] = NAN;
    for (size_t s = 0; s < json_array_size(sn_at(plot, "series")); s++) {
        const json_t *series = json_array_get(sn_at(plot, "series"), s);
        const json_t *slots = strcmp(sn_json_text(series, "label"), label) == 0 ? sn_at(series, "x") : NULL;
        for (size_t i = 0; i < json_array_size(slots); i++) {
            const double y = sn_json_item(sn_at(series, "y"), i);
            if (sn_json_item(slots, i) >= from_slot) {
                range[0] = fmin(range[0], fmin(y, sn_json_item(json_object_get(series, "low"), i)));
                range[1] = fmax(range[1], fmax(y, sn_json_item(json_object_get(series, "high"), i)));
            }
        }
    }
}

Test(report_answers, a_one_bit_run_shows_its_full_swing_to_the_end)
{
    const char *options = "--in-process --set rule=onebit --set slots=20000 --set stop=never";
    const sn_ran skipping = sn_run(SN_FOUR_LINKS, sn_textf("%s --set record.every=64", options));
    const sn_ran whole = sn_run(SN_FOUR_LINKS, "--in-process --set rule=onebit --set slots=101 --set stop=never");
    const sn_csv *trace = sn_csv_read(whole.folder, "trace.csv");
    double errors[2] = {0, 0}; /* the cycle has two slots */
    for (size_t row = 400; row < 408; row++) {
        const double error = fabs(sn_csv_number(trace, row, "sir_db") - sn_csv_number(trace, row, "target_sir_db"));
        errors[row / 4 % 2] = fmax(errors[row / 4 % 2], error);
    }
    double range[2];
    shown_range(sn_plotted(skipping.folder, "error"), "measured", 19900, range);
    cr_assert_gt(range[1] - range[0], 1);
    sn_assert_near(range[0], fmin(errors[0], errors[1]), 1e-6);
    sn_assert_near(range[1], fmax(errors[0], errors[1]), 1e-6);
    shown_range(sn_plotted(skipping.folder, "power"), "link 1", 19900, range);
    sn_assert_near(10 * log10(range[1] / range[0]), 1, 1e-6); /* one step */
    const sn_ran longer = sn_run(SN_FOUR_LINKS, "--in-process --set rule=onebit --set slots=400 --set stop=never");
    const sn_ran among =
        sn_run(SN_FOUR_LINKS, "--processes 2 --set rule=onebit --set slots=400 --set stop=never --set trials=9");
    cr_expect_str_eq(sn_read(among.folder, "ranges.csv"), sn_read(longer.folder, "ranges.csv"));
}

Test(report_answers, a_sweep_has_the_swing_too_and_a_steady_fall_stays_a_line)
{
    const sn_ran ran = sn_try("sweep", SN_FOUR_LINKS, "--vary rule=fm,onebit --set slots=2000 --set stop=never");
    const json_t *plot = sn_plotted(ran.folder, "sweep-error");
    double range[2];
    shown_range(plot, "onebit", 1990, range);
    cr_expect_gt(range[1] - range[0], 1);
    cr_expect_gt(sn_plotted_at(sn_plotted_series(plot, "fm"), "y", 30), 0);
}

Test(report_answers, what_is_asked_to_be_shown_leads_in_every_panel)
{
    const sn_ran ran =
        sn_try("sweep", SN_FOUR_LINKS,
               "--vary network.target_sir_db=-3:3:1 --vary rule.beta=0.4:0.9:0.1 --vary links.delay=0:4:1 "
               "--show total_power_w --set slots=40");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    const char *page = sn_read(ran.folder, "report.html");
    const char *fold = strstr(page, "<summary>More plots");
    const char *last = strstr(page, "id=\"heat-total_power_w_mean-5\"");
    cr_assert(last && last < fold && strstr(page, "id=\"sweep-success_share\"") > fold);
    sn_assert_holds(sn_read(ran.folder, "plots/heat-total_power_w_mean-5.svg"), ">delay 4</text>");
}

Test(report_answers, a_run_leads_with_its_name_its_findings_and_the_optimum)
{
    sn_write("pair.yaml", "{model: power-control, network: {gains: [[1, 0.1], [0.1, 1]], noise_mw: 1, target_sir: 2}}");
    cr_assert_eq(sn_shell("sirnet run pair.yaml --in-process --set trials=20 --set links.loss=0.2 --out a").status, 0);
    const char *page = sn_read("a", "report.html");
    const char *top = sn_textf("%.*s", (int)(strstr(page, "<figure") - page), page);
    sn_assert_holds(top, "<h1>pair: rule fm on 2 links, trials 20, loss 0.2</h1>");
    sn_assert_holds(top, "20 of 20 trials settled.");
    sn_assert_holds(top, "<td>link 1</td><td>2.5</td><td>2.5</td>"); /* p = 2 (0.1 p + 1) */
    sn_assert_holds(page, "in every measured slot</small></th><td colspan=\"1\">20 of 20</td>");
}

Test(report_answers, every_mobile_is_joined_to_its_site_and_one_drop_is_called_so)
{
    const sn_ran ran = sn_run(SN_SEVEN_CELLS, "--in-process --set trials=2");
    sn_assert_holds(sn_read(ran.folder, "report.html"), "feasible (drop 0 only)");
    const json_t *links = sn_at(sn_plotted(ran.folder, "map"), "series.1");
    cr_assert_eq(json_array_size(sn_at(links, "x")), 3 * 42);
    for (size_t i = 0; i < 3 * 42; i += 3) { /* no point of a wrapped world of 7 cells is further from a site */
        cr_expect_leq(hypot(sn_json_item(sn_at(links, "x"), i) - sn_json_item(sn_at(links, "x"), i + 1),
                            sn_json_item(sn_at(links, "y"), i) - sn_json_item(sn_at(links, "y"), i + 1)),
                      500 * sqrt(7.0 / 3));
    }
}

Test(report_answers, errors_of_different_kinds_are_not_plotted_together)
{
    const sn_ran ran = sn_try("sweep",
                              "{model: sir-network, start: {state: [0.3, -0.2]},"
                              " network: {weights: [[0, 1], [1, 0]], bias: [0.5, 0.5]}}",
                              "--vary rule=sigmoid,hopfield");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    const json_t *signs = sn_plotted(ran.folder, "sweep-error-2");
    cr_expect_str_eq(sn_text_at(signs, "y.label"), "neurons that differ from sign(I)");
    cr_expect_eq(sn_plotted_at(sn_plotted_series(signs, "hopfield"), "y", 0),
                 2); /* signs + and - have fields -0.5 and 1.5 */
}

Test(report_answers, far_values_do_not_take_the_scale)
{
    double low = 1;
    double high = 1e30;
    sn_usual_range((double[]){1, 2, 3, 4, NAN, 5, 7, 1e12, 1e30}, 9, true, &low, &high);
    cr_expect(low == 1 && fabs(high - 7) < 1e-9);
    for (int far = 0; far < 2; far++) {
        g_autoptr(sn_plot) plot = sn_plot_new("p", "p");
        plot->y.log_if_wide = true;
        const double ends[] = {0.5, 0.8, far ? 1e-10 : 0.01};
        for (size_t i = 0; i < SN_COUNT(ends); i++) {
            sn_series *line = sn_plot_series(plot, (sn_style){"a"});
            sn_series_add(line, 0, 3);
            sn_series_add(line, 1, ends[i]);
        }
        g_autoptr(GString) svg = g_string_new(NULL);
        g_autoptr(GString) hover = g_string_new(NULL);
        sn_plot_draw(plot, svg, hover, svg);
        g_autoptr(json_t) values = json_loads(hover->str, 0, NULL);
        cr_expect_gt(sn_number_at(values, "y.range.0"), -2.2);
        cr_expect_eq(strstr(svg->str, "a (runs off)") != NULL, far);
    }
}

Test(report_answers, a_bracket_is_wide_enough_to_see)
{
    const sn_ran ran =
        sn_try("limit", SN_FOUR_LINKS, "--find rule.beta=0.1:2 --set links.report_delay=1 --tolerance 0.002");
    const json_t *range = sn_at(sn_plotted(ran.folder, "bracket"), "x.range");
    const double low = sn_number_at(ran.summary, "limit.lo");
    const double high = sn_number_at(ran.summary, "limit.hi");
    cr_expect(sn_json_item(range, 0) < low && high < sn_json_item(range, 1));
    cr_expect_gt((high - low) / (sn_json_item(range, 1) - sn_json_item(range, 0)), 0.03);
}

Test(report_answers, a_tour_is_told_by_its_cities_names)
{
    sn_write("towns.csv", "name,x,y\nAyr,0,0\nBath,0,1\nCork,1,1\nDover,1.2,0\n");
    const sn_ran ran = sn_run("{model: tsp, network: {cities: towns.csv}}", "--in-process");
    const char *round = "(Ayr|Bath|Cork|Dover)(, (Ayr|Bath|Cork|Dover)){3}";
    cr_expect(g_regex_match_simple(sn_textf("tour: %s", round), ran.out, 0, 0), "%s", ran.out);
    cr_expect(g_regex_match_simple(sn_textf("The best tour is %s", round), sn_read(ran.folder, "report.html"), 0, 0));
}

Test(report_answers, a_live_node_is_shaded_while_it_is_away)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process");
    const sn_ran redrawn =
        sn_shell("cd %s && sed -i '1a \"live\": {\"ticks\": {\"away\": 12}},' summary.json &&"
                 " printf 'event,slot,node\\njoin,0,0\\njoin,0,1\\njoin,0,2\\njoin,0,3\\nleave,8,2\\njoin,20,2\\n' > "
                 "live.csv && sirnet report .",
                 ran.folder);
    cr_assert_eq(redrawn.status, 0, "%s", redrawn.err);
    const json_t *span = sn_plotted_series(sn_plotted(ran.folder, "sir"), "link 2 away, slots 8 to 20");
    cr_expect(sn_number_at(span, "x.0") == 8 && sn_number_at(span, "x.1") == 20);
    sn_assert_holds(sn_read(ran.folder, "report.html"), "A node was away 1 time;");
}
