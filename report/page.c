/* report.html: one file that needs no network. */
#include "report/drawing.h"

enum { LONGEST_REPEATED = 16, LONGEST_OPEN_TEXT = 120, MOST_OPEN_ROWS = 14, LONGEST_IN_TITLE = 40, MOST_IN_TITLE = 4 };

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
    const double drop = sn_run_number(run, "exact.drop");
    const char *of_one_drop = isnan(drop) ? "" : sn_run_textf(run, " (drop %.0f only)", drop);
    const bool of_one_point = !(sn_run_number(run, "sweep.points") > 1);
    json_object_foreach(of_one_point ? (json_t *)sn_run_json(run, "exact") : NULL, key, value)
    {
        const char *text = sn_describe(run, value);
        if (*text) {
            json_object_set_new(answers, key, json_sprintf("%s%s", text, strcmp(key, "drop") != 0 ? of_one_drop : ""));
        }
    }
    return answers;
}

static void write_value(GString *page, const char *text)
{
    if (strlen(text) <= LONGEST_OPEN_TEXT) {
        element(page, "", text, "</td>");
        return;
    }
    g_autofree char *start = g_strndup(text, LONGEST_OPEN_TEXT / 3);
    element(page, "<details><summary>", start, "\u2026</summary>");
    element(page, "", text, "</details></td>");
}

/* `columns` holds an object of texts for each run. A long one on which they agree is written once. */
static void write_card(GString *page, const sn_report *report, const char *title, const json_t *columns, bool in_words)
{
    g_autoptr(json_t) names = json_object();
    for (size_t run = 0; run < report->count; run++) {
        json_object_update_missing(names, json_array_get(columns, run));
    }
    if (!json_object_size(names)) {
        return;
    }
    element(page, "<section class=\"card\"><h2>", title, "</h2><table class=\"facts\">\n");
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
        element(page, "<tr><th>", in_words && !strchr(name, ' ') ? sn_column_words(report->runs, name) : name, "");
        if (in_words && sn_meaning(name)) {
            element(page, "<small>", sn_meaning(name), "</small>");
        }
        g_string_append(page, "</th>");
        for (size_t run = 0; run < (same ? 1 : report->count); run++) {
            g_string_append_printf(page, "<td colspan=\"%zu\">", same ? report->count : 1);
            write_value(page, sn_json_text(json_array_get(columns, run), name));
        }
        g_string_append(page, "</tr>\n");
    }
    g_string_append(page, "</table></section>\n");
}

static void write_notes(GString *page, const sn_saved_run *run)
{
    if (json_is_false(sn_run_json(run, "complete"))) {
        const char *text = sn_run_textf(run, "This run is incomplete: %s", sn_run_text(run, "error"));
        element(page, "<p class=\"warning\">", sn_run_label(run, text), "</p>\n");
    }
    if (sn_run_number(run, "format") == 1) {
        const char *text = "sirnet 0.1.0 kept nothing of the slots that it skipped, so there the plots have dots, "
                           "which may miss a swing.";
        element(page, "<p class=\"note\">", sn_run_label(run, text), "</p>\n");
    }
    const json_t *notes = sn_run_json(run, "notes");
    for (size_t i = 0; json_is_string(json_array_get(notes, i)); i++) {
        element(page, "<p class=\"note\">", sn_run_label(run, json_string_value(json_array_get(notes, i))), "</p>\n");
    }
}

/* The scenario's name, what was varied, and the settings that most often tell two runs of it apart. */
static void append_title(GString *title, const sn_saved_run *run)
{
    const char *file = sn_run_text(run, "run.scenario");
    const char *ending = strrchr(file, '.');
    g_string_append_len(title, file, ending ? ending - file : -1);
    g_string_append(title, title->len ? "" : sn_run_text(run, "model"));
    if (sn_run_json(run, "limit")) {
        g_string_append_printf(title, ": the limit of %s", sn_run_text(run, "limit.key"));
    } else if (!run->is_study) {
        const double nodes = sn_run_number(run, "nodes");
        g_string_append_printf(title, ": rule %s on %.0f %s%s", sn_run_text(run, "rule"), fmax(nodes, 0),
                               sn_run_node_word(run), nodes == 1 ? "" : "s");
    }
    const json_t *keys = sn_run_json(run, "sweep.keys");
    for (size_t i = 0; json_is_string(json_array_get(keys, i)); i++) {
        g_string_append(title, i                           ? (i + 1 < json_array_size(keys) ? ", " : " and ")
                               : sn_run_json(run, "limit") ? " against "
                                                           : ": a sweep of ");
        g_string_append(title, json_string_value(json_array_get(keys, i)));
    }
    const char *key;
    json_t *value;
    size_t listed = 0;
    json_object_foreach(run->is_study ? NULL : run->settings, key, value)
    {
        const char *text = json_string_value(value);
        if (g_regex_match_simple("^(links\\.(report_)?(delay|delay_ms|loss)|schedule|trials)$", key, 0, 0) &&
            strcmp(text, *key == 't'   ? "1"
                         : *key == 's' ? "sync"
                                       : "0") != 0 &&
            strlen(text) < LONGEST_IN_TITLE && listed++ < MOST_IN_TITLE) {
            g_string_append_printf(title, ", %s %s", sn_bare_words(run, key), text);
        }
    }
}

static void write_head(GString *page, const sn_report *report)
{
    const sn_saved_run *run = &report->runs[0];
    g_autoptr(GString) title = g_string_new(NULL);
    if (report->count == 1) {
        append_title(title, run);
    }
    for (size_t i = 0; report->count > 1 && i < SN_MIN(report->count, MOST_IN_TITLE); i++) {
        g_string_append_printf(title, "%s%s", i ? " against " : "", report->runs[i].label);
    }
    if (report->count > MOST_IN_TITLE) {
        g_string_append_printf(title, " and %zu more", report->count - MOST_IN_TITLE);
    }
    g_string_append(page, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
                          "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src data:; "
                          "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                          "<link rel=\"icon\" href=\"data:,\">\n");
    element(page, "<title>", title->str, " \u00b7 ");
    element(page, "sirnet ", sn_run_textf(run, "%.6s", sn_run_text(run, "fingerprint")), "</title>\n");
    g_string_append_printf(page, "<style>%s</style></head>\n<body>\n", page_css);
    element(page, "<h1>", title->str, "</h1>\n");
    for (size_t i = 0; i < report->count; i++) {
        const json_t *sentences = json_array_get(report->findings, i);
        element(page, "<p class=\"findings\">", run[i].label ? run[i].label : "", run[i].label ? ":" : "");
        for (size_t s = 0; s < json_array_size(sentences); s++) {
            element(page, s && run[i].is_study ? "<br>" : " ", json_string_value(json_array_get(sentences, s)), "");
        }
        g_string_append(page, "</p>\n");
        write_notes(page, &run[i]);
    }
}

static void write_origins(GString *page, const sn_report *report)
{
    for (const sn_saved_run *run = report->runs; run < report->runs + report->count; run++) {
        const char *fingerprint = sn_run_text(run, "fingerprint");
        const char *text = sn_run_textf(run, *fingerprint ? "sirnet %s, fingerprint %s" : "sirnet %s",
                                        sn_run_text(run, "version"), fingerprint);
        element(page, "<p class=\"origin\">", sn_run_label(run, text), "</p>\n");
    }
}

static void write_figure(GString *page, sn_plot *plot, sn_sink *out, sn_error *err)
{
    g_autoptr(GString) svg = g_string_new(NULL);
    g_autoptr(GString) hover = g_string_new(NULL);
    g_autoptr(GString) caption = g_string_new(plot->meaning);
    g_string_append_printf(caption, "%s%s", plot->meaning ? " " : "", plot->caption ? plot->caption : "");
    sn_plot_draw(plot, svg, hover, caption);
    g_string_append_printf(page, "<figure id=\"%s\"><header>", plot->name);
    element(page, "<h2>", plot->title, "</h2></header>\n");
    g_string_append_len(page, svg->str, (gssize)svg->len);
    element(page, "<figcaption>", caption->str, "</figcaption>\n<script type=\"application/json\">");
    g_string_append(g_string_append(page, hover->str), "</script></figure>\n");
    g_autofree char *name = g_strdup_printf("plots/%s.svg", plot->name);
    sn_sink_put(out, name, svg->str, svg->len, err);
}

/* Returns how many there are. */
static size_t write_figures(GString *page, const sn_report *report, bool folded, sn_sink *out, sn_error *err)
{
    size_t count = 0;
    g_string_append(page, "<div class=\"plots\">\n");
    for (unsigned section = 0; section < SN_SECTIONS; section++) {
        for (size_t i = 0; i < report->plots->len && err->status == SN_OK; i++) {
            sn_plot *plot = report->plots->pdata[i];
            if (plot->section == section && plot->folded == folded) {
                write_figure(page, plot, out, err);
                count++;
            }
        }
    }
    g_string_append(page, "</div>\n");
    return count;
}

static void write_table(GString *page, const json_t *table)
{
    const json_t *rows = json_object_get(table, "rows");
    element(page, "<section class=\"card\" id=\"table-", sn_json_text(table, "name"), "\">");
    element(page, "<h2>", sn_json_text(table, "title"), "</h2><table>\n");
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const json_t *cells = json_array_get(rows, row);
        g_string_append(page, "<tr>");
        for (size_t i = 0; i < json_array_size(cells); i++) {
            element(page, row ? "<td>" : "<th>", json_string_value(json_array_get(cells, i)), row ? "</td>" : "</th>");
        }
        g_string_append(page, "</tr>\n");
    }
    element(page, "</table><small>", sn_json_text(table, "caption"), "</small></section>\n");
}

/* Short tables lead, unless there are many runs. Returns how many it wrote. */
static size_t write_tables(GString *page, const sn_report *report, bool leading)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(report->tables); i++) {
        const json_t *table = json_array_get(report->tables, i);
        if (leading == (report->count <= 2 && json_array_size(json_object_get(table, "rows")) <= MOST_OPEN_ROWS)) {
            write_table(page, table);
            count++;
        }
    }
    return count;
}

sn_status sn_page_write(const sn_report *report, sn_sink *out, sn_error *err)
{
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(json_t) answers = json_array();
    g_autoptr(json_t) settings = json_array();
    for (const sn_saved_run *run = report->runs; run < report->runs + report->count; run++) {
        json_array_append_new(answers, exact_answers(run));
        json_array_append(settings, run->settings);
    }
    write_head(page, report);
    g_string_append(page, "<div class=\"cards\">\n");
    const bool facts_lead = !write_tables(page, report, true) && !report->runs->is_study;
    if (facts_lead) {
        write_card(page, report, "Results", report->facts, true);
    }
    g_string_append(
        page, "</div>\n<p class=\"origin\">Point at a plot for its values, and drag to zoom. Click a legend's entry "
              "(or Tab to it and press Enter) to hide it; double-click (or Shift+Enter) to see it alone.</p>\n");
    write_figures(page, report, false, out, err);
    g_autoptr(GString) folded = g_string_new(NULL);
    if (write_figures(folded, report, true, out, err)) {
        g_string_append_printf(page, "<details><summary>More plots</summary>\n%s</details>\n", folded->str);
    }
    g_string_append(page, "<details><summary>All results, and the exact answers</summary><div class=\"cards\">\n");
    write_tables(page, report, false);
    if (!facts_lead) {
        write_card(page, report, "Results", report->facts, true);
    }
    write_card(page, report, "Exact answers", answers, true);
    g_string_append(page, "</div></details>\n<details><summary>Settings</summary><div class=\"cards\">\n");
    write_card(page, report, "Scenario", settings, false);
    g_string_append(page, "</div></details>\n");
    write_origins(page, report);
    g_string_append_printf(page, "<div id=\"tip\" hidden></div>\n<script>%s</script>\n</body></html>\n", page_js);
    return err->status == SN_OK ? sn_sink_put(out, "report.html", page->str, page->len, err) : err->status;
}
