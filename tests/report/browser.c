#include "report/reports.h"

#include <string.h>
#include <unistd.h>

TestSuite(report_browser, .timeout = 180);

static const char *const names[] = {"</script><b>", "a&amp;b", "<i>'x'</i>", "M\u00fcller \u57fa"};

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

static json_t *use_page(const char *folder)
{
    const char *script = sn_read(SN_SOURCE_DIR "/tests/report", "use_page.js");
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

Test(report_browser, works_offline_with_hover_and_hiding_and_keeps_names_as_text)
{
    g_autofree char *chromium = g_find_program_in_path("chromium");
    if (!chromium) {
        fputs("Skipped the browser test: there is no chromium; 'scripts/setup browser' installs it.\n", stderr);
        cr_skip_test("there is no chromium");
    }
    sn_write("gains.csv", sn_textf("%s,1,0.1,0.2,0.3\n%s,0.2,1,0.1,0.1\n%s,0.2,0.1,1,0.1\n%s,0.1,0.1,0.1,1\n", names[0],
                                   names[1], names[2], names[3]));
    const sn_ran ran = sn_run("{model: power-control, links: {delay: 2}, start: {power_mw: 1},"
                              " network: {gains: gains.csv, noise_mw: 0.1, target_sir: [2, 2.5, 1.5, 2]}}",
                              "--in-process");
    g_autoptr(json_t) seen = use_page(ran.folder);
    const double sir_db = sn_csv_number(sn_csv_read(ran.folder, "trace.csv"), 3 * 4 + 1, "sir_db");
    cr_expect_str_eq(sn_text_at(seen, "hover"), sn_textf("%s\nslot: 3\nSIR (dB): %.6g", names[1], sir_db));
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
