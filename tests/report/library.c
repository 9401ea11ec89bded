/* Seeded properties of the plotting library and the readers. */
#include "formats/npy.h"
#include "formats/table_reader.h"
#include "report/plot/canvas.h"
#include "report/reports.h"

#include <string.h>

TestSuite(report_library, .timeout = 120);

Test(report_library, a_thinned_line_is_bounded_in_order_and_keeps_the_extremes_of_every_stretch)
{
    enum { STRETCHES = 10 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 30; round++) {
        g_autoptr(sn_plot) plot = sn_plot_new("p", "p");
        plot->most_points = (size_t)g_rand_int_range(random, 200, 900);
        sn_series *line = sn_plot_series(plot, (sn_style){0});
        const int length = g_rand_int_range(random, 100, 9000);
        for (int i = 0; i < STRETCHES * length; i++) {
            const double y = i % length == length / 3 ? 2 : i % length == length / 2 ? -2 : g_rand_double(random);
            sn_series_add_interval(line, 0.37 * i, i % 97 == 0 && fabs(y) < 2 ? NAN : y, i == length ? -9 : -3, 3);
            cr_assert(line->count <= 2 * plot->most_points);
        }
        sn_series_finish(line);
        cr_assert_leq(line->count, plot->most_points);
        int spikes = 0;
        double lowest = 0;
        for (size_t i = 0; i < line->count; i++) {
            cr_assert(i == 0 || line->points[i].x > line->points[i - 1].x);
            spikes += fabs(line->points[i].y) == 2;
            lowest = fmin(lowest, line->points[i].low);
        }
        cr_assert_eq(spikes, 2 * STRETCHES);
        cr_assert_eq(lowest, -9);
        cr_assert_eq(line->points[line->count - 1].x, 0.37 * (STRETCHES * length - 1));
    }
}

Test(report_library, a_sampled_cdf_is_close_and_has_exact_ends)
{
    enum { COUNT = 1 << 20 };
    g_autoptr(sn_plot) plot = sn_plot_new("p", "p");
    sn_series *cdf = sn_plot_series(plot, (sn_style){.mark = SN_CDF});
    for (int i = 0; i < COUNT; i++) { /* half of the values rise evenly, in a pattern that a stride would miss */
        sn_series_sample(cdf, i % 4 == 3 ? NAN : i % 2 ? -1 : (double)i / COUNT);
    }
    cr_assert_leq(cdf->sample->len, 1 << 15);
    sn_series_finish(cdf);
    for (size_t i = 1; i < cdf->count; i++) {
        sn_assert_near(cdf->points[i].y, 0.25 + 0.5 * fmax(cdf->points[i].x, 0), 0.01);
    }
    cr_expect_eq(cdf->points[cdf->count - 1].x, (COUNT - 2.0) / COUNT);
    cr_expect_eq(cdf->points[cdf->count - 1].y, 0.75);
}

static double odd_value(GRand *random, double size)
{
    const double odd[] = {0, NAN, INFINITY, -INFINITY, 1.7e308, -1.7e308, 5e-324, size, size * (1 + 1e-15)};
    return g_rand_int_range(random, 0, 8) ? size * g_rand_double_range(random, -0.2, 1)
                                          : odd[g_rand_int_range(random, 0, SN_COUNT(odd))];
}

static void fill_at_random(sn_plot *plot, GRand *random)
{
    const double size = pow(10, g_rand_int_range(random, -12, 12));
    plot->x = (sn_plot_axis){"<x>", g_rand_boolean(random), g_rand_boolean(random)};
    plot->y = (sn_plot_axis){"\xff&", g_rand_boolean(random), .reversed = g_rand_boolean(random)};
    plot->equal_aspect = !g_rand_int_range(random, 0, 4);
    for (int s = g_rand_int_range(random, 0, 4); s > 0; s--) {
        const sn_mark mark = (sn_mark)g_rand_int_range(random, SN_LINE, SN_CDF + 1);
        sn_series *series =
            sn_plot_series(plot, (sn_style){"a\"\x02", mark, 0, (sn_symbol)g_rand_int_range(random, 0, SN_STAR + 1)});
        for (int i = g_rand_int_range(random, 0, 5); i > 0; i--) {
            const double at[] = {odd_value(random, size), odd_value(random, size), odd_value(random, size)};
            if (mark == SN_CDF) {
                sn_series_sample(series, at[0]);
            } else if (i % 2) {
                sn_series_add_interval(series, at[0], at[1], at[2], at[1]);
            } else {
                sn_series_add_shaded(series, at[0], at[1], at[2]);
            }
        }
    }
    sn_plot_level(plot, (sn_style){"level"}, odd_value(random, size));
    sn_plot_span(plot, (sn_style){"span"}, odd_value(random, size), size);
    sn_plot_note(plot, size, odd_value(random, size), "]]>");
    double cells[32 * 32];
    for (size_t i = 0; i < SN_COUNT(cells); i++) {
        cells[i] = odd_value(random, size);
    }
    const int kind = g_rand_int_range(random, 0, 12);
    if (kind < 2) {
        sn_plot_heat(plot, cells, 32, kind ? 32 : 1, 1, 2, 1, 3);
    } else if (kind == 2) {
        sn_plot_picture(plot, "<p>", sn_picture_new(32, 7));
    }
}

Test(report_library, any_values_give_sound_svg_and_json)
{
    sn_scratch();
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 400; round++) {
        g_autoptr(sn_plot) plot = sn_plot_new("p", "\"title\"");
        fill_at_random(plot, random);
        g_autoptr(GString) svg = g_string_new(NULL);
        g_autoptr(GString) hover = g_string_new(NULL);
        g_autoptr(GString) remarks = g_string_new(NULL);
        sn_plot_draw(plot, svg, hover, remarks);
        g_autoptr(json_t) values = json_loads(hover->str, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
        cr_assert(values && !strchr(hover->str, '<'), "round %d: %s", round, hover->str);
        cr_assert_eq(sn_file_put(".", sn_textf("plots/%d.svg", round), svg->str, svg->len, &(sn_error){0}), SN_OK);
    }
    sn_expect_sound_svgs(".");
}

Test(report_library, a_table_reads_back_what_was_written_across_its_buffers)
{
    enum { ROWS = 9000 };
    g_autofree char *long_text = g_strnfill(200000, ',');
    const char *const texts[] = {"", "plain", "a,b", "say \"hi\"", "two\nlines", "=1+1", "'quoted,", "-3"};
    g_autoptr(GString) text = g_string_new("name,value\n");
    for (int row = 0; row < ROWS; row++) {
        sn_append_csv_text(text, row == 100 ? long_text : texts[row % SN_COUNT(texts)]);
        sn_append_double(g_string_append_c(text, ','), row % 7 ? exp(row % 1200 - 600) : NAN);
        g_string_append(text, row % 5 ? "\n" : "\r\n");
    }
    g_string_append(text, "cut,1.5");
    g_autoptr(sn_table) table = sn_table_from_stream(fmemopen(text->str, text->len, "r"));
    for (int row = 0; row < ROWS; row++) {
        cr_assert(sn_table_next(table));
        cr_assert_str_eq(sn_table_text(table, 0), row == 100 ? long_text : texts[row % SN_COUNT(texts)]);
        const double value = sn_table_number(table, sn_table_column(table, "value"));
        cr_assert(row % 7 ? value == exp(row % 1200 - 600) : isnan(value), "row %d", row);
        cr_assert(isnan(sn_table_number(table, sn_table_column(table, "absent"))));
    }
    cr_expect_not(sn_table_next(table));
    sn_table_seek(table, strlen("name,value\n,\r\n"));
    cr_assert(sn_table_next(table) && sn_table_width(table) == 2);
    cr_expect_str_eq(sn_table_text(table, 0), "plain");
}

Test(report_library, an_array_gives_the_rows_of_final_npy)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--in-process --set trials=3");
    g_autoptr(sn_array) finals = sn_array_from_stream(fopen(sn_textf("%s/final.npy", ran.folder), "re"));
    cr_assert(finals->shape[0] == 3 && finals->shape[1] == 4 && !finals->is_complex);
    sn_assert_near(sn_array_row(finals, 2)[3], sn_number_at(ran.summary, "exact.power_w.3"), 1e-12);
    cr_expect_null(sn_array_row(finals, 3));
    g_autoptr(sn_array) none = sn_array_from_stream(fopen(sn_textf("%s/trace.csv", ran.folder), "re"));
    cr_expect_null(sn_array_row(none, 0));
}
