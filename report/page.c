/* report.html: one file that needs no network. */
#include "report/drawing.h"

enum { LONGEST_REPEATED = 16 };

static const char page_css[] =
#include "page.css.inc"
    ;
static const char page_js[] =
#include "page.js.inc"
    ;

static void element(GString *page, const char *open, const char *text, const char *close)
{
    g_string_append(page, open);
    sn_append_markup(page, text);
    g_string_append(page, close);
}

static json_t *exact_answers(const sn_saved_run *run)
{
    json_t *answers = json_object();
    const char *key;
    json_t *value;
    const bool of_one_point = !(sn_run_number(run, "sweep.points") > 1);
    json_object_foreach(of_one_point ? (json_t *)sn_run_json(run, "exact") : NULL, key, value)
    {
        g_autofree char *name = sn_column_words(key);
        g_autoptr(GString) text = g_string_new(NULL);
        sn_describe(text, value);
        if (text->len) {
            json_object_set_new(answers, name, json_string(text->str));
        }
    }
    return answers;
}

/* `columns` holds an object of texts for each run. A long one on which they agree is written once. */
static void write_card(GString *page, const sn_report *report, const char *title, const json_t *columns)
{
    g_autoptr(json_t) names = json_object();
    for (size_t run = 0; run < report->count; run++) {
        json_object_update_missing(names, json_array_get(columns, run));
    }
    if (!json_object_size(names)) {
        return;
    }
    element(page, "<section class=\"card\"><h2>", title, "</h2><table>\n");
    for (size_t run = 0; report->count > 1 && run < report->count; run++) {
        element(page, run ? "<th>" : "<tr class=\"runs\"><td></td><th>", report->runs[run].label, "</th>");
    }
    const char *name;
    json_t *first;
    json_object_foreach(names, name, first)
    {
        bool same = json_string_length(first) > LONGEST_REPEATED;
        for (size_t run = 0; run < report->count; run++) {
            same &= json_equal(first, json_object_get(json_array_get(columns, run), name));
        }
        element(page, "<tr><th>", name, "</th>");
        for (size_t run = 0; run < (same ? 1 : report->count); run++) {
            g_string_append_printf(page, "<td colspan=\"%zu\">", same ? report->count : 1);
            element(page, "", sn_json_text(json_array_get(columns, run), name), "</td>");
        }
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</table></section>\n");
}

static void write_notes(GString *page, const sn_saved_run *run)
{
    const char *label = run->label ? run->label : "";
    if (json_is_false(sn_run_json(run, "complete"))) {
        g_autofree char *text =
            g_strdup_printf("%s%sThis run is incomplete: %s", label, *label ? ": " : "", sn_run_text(run, "error"));
        element(page, "<p class=\"warning\">", text, "</p>\n");
    }
    const json_t *notes = sn_run_json(run, "notes");
    for (size_t i = 0; json_is_string(json_array_get(notes, i)); i++) {
        element(page, "<p class=\"note\">", label, *label ? ": " : "");
        element(page, "", json_string_value(json_array_get(notes, i)), "</p>\n");
    }
}

static void write_head(GString *page, const sn_report *report)
{
    const sn_saved_run *run = &report->runs[0];
    const char *kind = sn_run_json(run, "limit") ? "limit" : run->is_study ? "sweep" : "run";
    g_autofree char *title = report->count > 1 ? g_strdup_printf("%zu runs compared", report->count)
                                               : g_strdup_printf("A %s of %s", kind, sn_run_text(run, "model"));
    g_string_append(page, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                          "<link rel=\"icon\" href=\"data:,\">\n");
    element(page, "<title>", title, " \u00b7 sirnet</title>\n");
    g_string_append_printf(page, "<style>%s</style></head>\n<body>\n", page_css);
    element(page, "<h1>", title, "</h1>\n");
    for (; run < report->runs + report->count; run++) {
        const char *fingerprint = sn_run_text(run, "fingerprint");
        element(page, "<p class=\"origin\">", run->label ? run->label : "", run->label ? ": " : "");
        element(page, "sirnet ", sn_run_text(run, "version"), *fingerprint ? ", fingerprint " : "");
        element(page, "", fingerprint, "</p>\n");
    }
}

static sn_status write_figure(GString *page, sn_plot *plot, sn_sink *out, sn_error *err)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    g_autoptr(GString) hover = g_string_new(NULL);
    g_autoptr(GString) caption = g_string_new(plot->caption);
    sn_plot_draw(plot, svg, hover, caption);
    g_string_append_printf(page, "<figure id=\"%s\"><header>", plot->name);
    element(page, "<h2>", plot->title, "</h2>");
    g_string_append_printf(page, "<a href=\"plots/%s.svg\">SVG</a></header>\n", plot->name);
    g_string_append_len(page, svg->str, (gssize)svg->len);
    element(page, "<figcaption>", caption->str, "</figcaption>\n<script type=\"application/json\">");
    g_string_append_len(page, hover->str, (gssize)hover->len);
    g_string_append(page, "</script></figure>\n");
    g_autofree char *name = g_strdup_printf("plots/%s.svg", plot->name);
    return sn_sink_put(out, name, svg->str, svg->len, err);
}

sn_status sn_page_write(const sn_report *report, sn_sink *out, sn_error *err)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(json_t) answers = json_array();
    g_autoptr(json_t) settings = json_array();
    write_head(page, report);
    for (const sn_saved_run *run = report->runs; run < report->runs + report->count; run++) {
        write_notes(page, run);
        json_array_append_new(answers, exact_answers(run));
        json_array_append_new(settings, sn_run_settings(run));
    }
    g_string_append_printf(page, "<div class=\"%s\">\n", report->count > 1 ? "cards wide" : "cards");
    write_card(page, report, "Outcome", report->facts);
    write_card(page, report, "Exact answers", answers);
    write_card(page, report, "Setting", settings);
    g_string_append(page, "</div>\n<p class=\"origin\">Point at a plot for its values. Click a legend's entry to hide "
                          "it; double-click to see it alone.</p>\n<main>\n");
    for (unsigned section = 0; section < SN_SECTIONS; section++) {
        for (size_t i = 0; i < report->plots->len; i++) {
            sn_plot *plot = report->plots->pdata[i];
            if (plot->section == section && !sn_plot_is_empty(plot) && write_figure(page, plot, out, err) != SN_OK) {
                return err->status;
            }
        }
    }
    g_string_append_printf(page, "</main>\n<div id=\"tip\" hidden></div>\n<script>%s</script>\n</body></html>\n",
                           page_js);
    return sn_sink_put(out, "report.html", page->str, page->len, err);
}
