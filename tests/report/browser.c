#include "report/reports.h"
#include "util/file.h"

#include <string.h>
#include <unistd.h>

TestSuite(report_browser, .timeout = 180);

static const char *const names[] = {"</script><b>", "a&amp;b", "=<i>'x'</i>", "M\u00fcller \u57fa"};

/* Returns the page as it ends up, with the console on standard error. No name resolves, so there is no network. */
static sn_ran open_page(const char *path)
{
    const sn_ran ran = sn_shell("HOME=$PWD chromium --headless %s --disable-gpu --disable-background-networking "
                                "--disable-component-update --no-first-run --host-resolver-rules='MAP * ~NOTFOUND' "
                                "--user-data-dir=$PWD/profile --enable-logging=stderr --window-size=1400,900 "
                                "--dump-dom \"file://$PWD/%s\"",
                                geteuid() == 0 ? "--no-sandbox" : "", path);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    return ran;
}

static void need_chromium(void)
{
    g_autofree char *chromium = g_find_program_in_path("chromium");
    if (!chromium) {
        fputs("Skipped the browser test: there is no chromium; 'scripts/setup browser' installs it.\n", stderr);
        cr_skip_test("there is no chromium");
    }
}

/* The page is copied away from its folder, as if it had been sent alone. `steps` is a function of use_page.js. */
static json_t *use_page(const char *folder, const char *steps)
{
    const char *script = sn_textf("%s\ntell(%s());", sn_read(SN_SOURCE_DIR "/tests/report", "use_page.js"), steps);
    sn_write("used.html",
             sn_textf("%s<script>%s\nconsole.error('the end');</script>", sn_read(folder, "report.html"), script));
    const sn_ran ran = open_page("used.html");
    const char *first_message = strstr(ran.err, ":CONSOLE");
    cr_assert(first_message, "the console is not being read:\n%s", ran.err);
    cr_assert(!strstr(first_message + 1, ":CONSOLE") && strstr(first_message, "\"the end\""), "%s", first_message);
    const char *seen = strstr(ran.out, "<body>SEEN");
    cr_assert(seen, "%s", ran.err);
    seen += strlen("<body>SEEN");
    g_autofree char *base64 = g_strndup(seen, strcspn(seen, "."));
    gsize length;
    const guchar *text = g_base64_decode_inplace(base64, &length);
    return json_loadb((const char *)text, length, 0, NULL);
}

static void expect_shown(const json_t *seen, const char *when, bool first, bool second)
{
    g_autoptr(json_t) wanted = json_pack("[bb]", first, second);
    cr_expect(json_equal(sn_at(seen, when), wanted), "%s", when);
}

/* The saved CSV has a row for each of the trace's. */
static void expect_csv_of_trace(const json_t *seen, const sn_csv *trace)
{
    cr_expect_str_eq(sn_text_at(seen, "csv.name"), "sir.csv");
    sn_write("sir.csv", sn_text_at(seen, "csv.text"));
    const sn_csv *saved = sn_csv_read(".", "sir.csv");
    size_t compared = 0;
    for (size_t row = 0; row < saved->rows; row++) {
        for (size_t link = 0; link < SN_COUNT(names); link++) {
            const char *as_text = sn_textf("%s%s", *names[link] == '=' ? "'" : "", names[link]);
            if (strcmp(sn_csv_text(saved, row, "series"), as_text) == 0) {
                const size_t slot = (size_t)sn_csv_number(saved, row, "slot");
                cr_assert_eq(sn_csv_number(saved, row, "SIR (dB)"), sn_csv_number(trace, 4 * slot + link, "sir_db"));
                compared++;
            }
        }
    }
    cr_expect_geq(compared, 4 * 100);
    cr_expect(strstr(sn_text_at(seen, "csv.text"), "\n'=<i>"), "a spreadsheet would run it");
}

/* Measured against its own ticks, the saved view shows one link's values, and little else fits in. */
static void expect_view_of_trace(const json_t *seen, const char *view, const sn_csv *trace, size_t link, double from,
                                 double to)
{
    const char *svg = sn_text_at(seen, sn_textf("%s.text", view));
    cr_assert_eq(sn_file_put(view, "plots/sir.svg", svg, strlen(svg), &(sn_error){0}), SN_OK);
    sn_expect_sound_svgs(view);
    const sn_csv *drawn = sn_measure_svg(view, "sir");
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t row = 0; row < drawn->rows; row++) {
        const double slot = round(sn_csv_number(drawn, row, "x"));
        cr_assert_eq(sn_csv_number(drawn, row, "group"), (double)link);
        if (slot >= from && slot <= to) {
            const double sir_db = sn_csv_number(trace, 4 * (size_t)slot + link, "sir_db");
            sn_assert_near(sn_csv_number(drawn, row, "y"), sir_db, 0.003);
            least = fmin(least, sir_db);
            most = fmax(most, sir_db);
        }
    }
    const double heights =
        sn_number_at(seen, sn_textf("%s.ticks.y.1", view)) - sn_number_at(seen, sn_textf("%s.ticks.y.0", view));
    cr_expect(heights > 0.4 * (most - least) && heights < 1.1 * (most - least), "%s: %g for %g to %g", view, heights,
              least, most);
    cr_expect_geq(sn_number_at(seen, sn_textf("%s.ticks.x.0", view)), from);
    cr_expect_leq(sn_number_at(seen, sn_textf("%s.ticks.x.1", view)), to);
}

Test(report_browser, hovers_hides_zooms_and_saves_offline_and_keeps_names_as_text)
{
    need_chromium();
    sn_write("gains.csv", sn_textf("%s,1,0.1,0.2,0.3\n%s,0.2,1,0.1,0.1\n%s,0.2,0.1,1,0.1\n%s,0.1,0.1,0.1,1\n", names[0],
                                   names[1], names[2], names[3]));
    const sn_ran ran = sn_run("{model: power-control, links: {delay: 2}, start: {power_mw: 1},"
                              " network: {gains: gains.csv, noise_mw: 0.1, target_sir: [2, 2.5, 1.5, 2]}}",
                              "--in-process");
    g_autoptr(json_t) seen = use_page(ran.folder, "useRun");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    const char *hover = "slot: 3; SIR (dB)";
    const size_t nearest_first[] = {1, 0, 2, 3};
    for (size_t i = 0; i < SN_COUNT(names); i++) {
        const size_t link = nearest_first[i];
        hover = sn_textf("%s\n%s: %.6g", hover, names[link], sn_csv_number(trace, 12 + link, "sir_db"));
    }
    cr_expect_str_eq(sn_text_at(seen, "hover"), hover);
    expect_csv_of_trace(seen, trace);
    expect_view_of_trace(seen, "alone", trace, 1, 0, 1000);
    expect_view_of_trace(seen, "zoomed", trace, 1, 5, 21);
    cr_expect_str_eq(sn_text_at(seen, "hoverZoomed"),
                     sn_textf("slot: 9; SIR (dB)\n%s: %.6g", names[1], sn_csv_number(trace, 37, "sir_db")));
    cr_expect(json_is_true(sn_at(seen, "resetRestores")) && json_is_true(sn_at(seen, "keepsFocus")));
    expect_shown(seen, "afterEnter", true, false);
    cr_expect_str_eq(sn_text_at(seen, "cell"), sn_textf("slot: 5\n%s\nage (slots): 2", names[0]));
    cr_expect_null(strstr(sn_text_at(seen, "hoverWhileHidden"), names[1]));
    cr_expect_str_eq(sn_text_at(seen, "afterLeaving"), "");
    expect_shown(seen, "afterClick", true, false);
    expect_shown(seen, "afterSecondClick", true, true);
    expect_shown(seen, "afterDoubleClick", false, true);
    for (size_t i = 0; i < SN_COUNT(names); i++) {
        cr_expect_str_eq(sn_text_at(seen, sn_textf("legend.%zu", i)), names[i]);
    }
    cr_expect_eq(sn_number_at(seen, "strangeElements"), 0);
    cr_expect_eq(sn_number_at(seen, "fetched"), 0);
}

Test(report_browser, a_map_names_its_mobiles_and_sites)
{
    need_chromium();
    const sn_ran ran = sn_run(SN_SEVEN_CELLS, "--in-process");
    g_autoptr(json_t) seen = use_page(ran.folder, "useMap");
    const sn_csv *layout = sn_csv_read(ran.folder, "layout.csv");
    const char *mobile = sn_textf("mobile 5, served by site %.0f \u2013 SIR (dB): %.6g, x (m): %.6g",
                                  sn_csv_number(layout, 7 + 5, "serving"), sn_number_at(ran.summary, "final.sir_db.5"),
                                  sn_csv_number(layout, 7 + 5, "x_m"));
    sn_assert_holds(sn_text_at(seen, "mobile"), mobile);
    sn_assert_holds(sn_text_at(seen, "mobileZoomed"), mobile);
    sn_assert_holds(sn_text_at(seen, "site"), "site 1 \u2013 x (m): 500, y (m): 0");
    cr_expect_gt(sn_number_at(seen, "magnification.0"), 3);
    sn_assert_near(sn_number_at(seen, "magnification.0"), sn_number_at(seen, "magnification.1"), 0.02);
}
