#include "report/reports.h"

#include <string.h>

#define READ_SVG "/usr/bin/python3 '" SN_SOURCE_DIR "/tests/report/read_svg.py'"

const json_t *sn_plotted(const char *folder, const char *plot)
{
    static json_t *kept;
    const char *figure = strstr(sn_read(folder, "report.html"), sn_textf("<figure id=\"%s\">", plot));
    cr_assert(figure, "%s has no plot '%s'", folder, plot);
    const char *start = strstr(figure, "application/json\">");
    cr_assert(start);
    json_error_t fault;
    json_t *values = json_loads(strchr(start, '>') + 1, JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL, &fault);
    cr_assert(values, "%s: %s", plot, fault.text);
    kept = kept ? kept : json_array();
    json_array_append_new(kept, values);
    return values;
}

const json_t *sn_plotted_series(const json_t *plot, const char *label)
{
    const json_t *all = json_object_get(plot, "series");
    const char *seen = "";
    for (size_t i = 0; i < json_array_size(all); i++) {
        if (strcmp(sn_json_text(json_array_get(all, i), "label"), label) == 0) {
            return json_array_get(all, i);
        }
        seen = sn_textf("%s '%s'", seen, sn_json_text(json_array_get(all, i), "label"));
    }
    cr_assert_fail("no series '%s' among%s", label, seen);
    return NULL;
}

double sn_plotted_at(const json_t *series, const char *field, double x)
{
    const json_t *xs = json_object_get(series, "x");
    for (size_t i = 0; i < json_array_size(xs); i++) {
        if (json_number_value(json_array_get(xs, i)) == x) {
            const json_t *value = json_array_get(json_object_get(series, field), i);
            return json_is_number(value) ? json_number_value(value) : NAN;
        }
    }
    cr_assert_fail("'%s' has no point at %g", sn_json_text(series, "label"), x);
    return NAN;
}

const sn_csv *sn_measure_svg(const char *folder, const char *plot)
{
    const sn_ran ran = sn_shell(READ_SVG " measure %s/plots/%s.svg > measured.csv", folder, plot);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    return sn_csv_read(".", "measured.csv");
}

void sn_expect_sound_svgs(const char *folder)
{
    const sn_ran ran = sn_shell(READ_SVG " check %s/plots/*.svg", folder);
    cr_assert_eq(ran.status, 0, "%s", ran.err);
}
