#include "report/report.h"

#include "report/drawing.h"

/* A name that is safe for a file and as an HTML id. */
static const char *file_name(const sn_report *report, const char *name, bool shared)
{
    char *own =
        sn_run_textf(report->runs, shared || report->count == 1 ? "%s" : "%s-run%zu", name, report->current + 1);
    return g_strcanon(own, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
}

static const char *own_title(const sn_report *report, const char *title)
{
    const sn_saved_run *run = &report->runs[report->current];
    return run->label ? sn_run_textf(run, "%s (%s)", title, run->label) : title;
}

static sn_plot *find(const sn_report *report, const char *name, bool shared)
{
    const char *wanted = file_name(report, name, shared);
    for (size_t i = 0; i < report->plots->len; i++) {
        sn_plot *plot = report->plots->pdata[i];
        if (strcmp(plot->name, wanted) == 0) {
            return plot;
        }
    }
    return NULL;
}

static sn_plot *add(sn_report *report, const char *name, const char *title, bool shared)
{
    sn_plot *plot = sn_plot_new(file_name(report, name, shared), title);
    plot->section = report->section;
    plot->folded = report->section >= SN_OF_MESSAGES;
    g_ptr_array_add(report->plots, plot);
    return plot;
}

sn_plot *sn_report_plot(sn_report *report, const char *name, const char *title)
{
    g_ptr_array_remove(report->plots, find(report, name, false));
    return add(report, name, own_title(report, title), false);
}

sn_plot *sn_report_shared_plot(sn_report *report, const char *name, const char *title)
{
    sn_plot *plot = find(report, name, true);
    return plot ? plot : add(report, name, title, true);
}

sn_plot *sn_report_find(sn_report *report, const char *name)
{
    sn_plot *plot = find(report, name, false);
    return plot ? plot : find(report, name, true);
}

void sn_report_drop(sn_report *report, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++) {
        g_ptr_array_remove(report->plots, sn_report_find(report, *name));
    }
}

void sn_report_fact(sn_report *report, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_object_set_new_nocheck(json_array_get(report->facts, report->current), name, json_string_nocheck(text));
}

void sn_report_finding(sn_report *report, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(json_array_get(report->findings, report->current), json_string_nocheck(text));
}

json_t *sn_report_table(sn_report *report, const char *name, const char *title, const char *caption,
                        const char *headings)
{
    json_t *table =
        json_pack("{ss so so s[[]]}", "name", file_name(report, name, false), "title",
                  json_string_nocheck(own_title(report, title)), "caption", json_string_nocheck(caption), "rows");
    json_array_append_new(report->tables, table);
    g_auto(GStrv) names = g_strsplit(headings, "|", -1);
    for (char **heading = names; *heading; heading++) {
        sn_add_cell(table, "%s", *heading);
    }
    return table;
}

void sn_add_row(json_t *table, const char *first)
{
    json_array_append_new(json_object_get(table, "rows"), json_pack("[o*]", first ? json_string_nocheck(first) : NULL));
}

void sn_add_cell(json_t *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const json_t *rows = json_object_get(table, "rows");
    json_array_append_new(json_array_get(rows, json_array_size(rows) - 1), json_string_nocheck(text));
}

void sn_add_number(json_t *table, double value, int digits)
{
    sn_add_cell(table, isfinite(value) ? "%.*g" : "\u2013", digits, value);
}

void sn_add_estimate(json_t *table, const json_t *estimate)
{
    const double low = sn_json_get(estimate, "lo");
    const double high = sn_json_get(estimate, "hi");
    if (low < high) {
        sn_add_cell(table, "%.4g (%.4g to %.4g)", sn_json_get(estimate, "value"), low, high);
    } else {
        sn_add_number(table, sn_json_get(estimate, "value"), 4);
    }
}

static void draw_run(sn_report *report, const sn_saved_run *run)
{
    json_array_append_new(report->facts, json_object());
    json_array_append_new(report->findings, json_array());
    sn_state_calibration(report, run);
    sn_state_sum_rate(report, run);
    sn_state_outcome(report, run);
    if (run->is_study) {
        report->section = SN_OF_STUDY;
        sn_plot_study(report, run);
    } else {
        report->section = SN_OF_TRIAL;
        sn_plot_trace(report, run);
        sn_plot_trials(report, run);
        report->section = SN_OF_MODEL;
        sn_state_power_control(report, run);
        sn_plot_power_control(report, run);
    }
    report->section = SN_OF_MODEL;
    sn_plot_sum_rate(report, run);
    sn_plot_memory(report, run);
    sn_plot_optimisation(report, run);
    sn_plot_live(report, run);
    sn_plot_worst(report, run);
}

sn_status sn_report_open(sn_report *report, const sn_sink *const *sinks, size_t count, const json_t *summary,
                         sn_error *err)
{
    *report = (sn_report){g_new0(sn_saved_run, count),
                          count,
                          .plots = g_ptr_array_new_with_free_func((GDestroyNotify)sn_plot_free),
                          .facts = json_array(),
                          .findings = json_array(),
                          .tables = json_array()};
    for (size_t i = 0; i < count && err->status == SN_OK; i++) {
        sn_saved_run_open(&report->runs[i], sinks[i], summary, err);
    }
    if (err->status == SN_OK && count > 1) {
        sn_label_runs(report->runs, count);
    }
    for (; err->status == SN_OK && report->current < count; report->current++) {
        draw_run(report, &report->runs[report->current]);
    }
    for (guint i = report->plots->len; i-- > 0;) {
        if (sn_plot_is_empty(report->plots->pdata[i])) {
            g_ptr_array_remove_index(report->plots, i);
        }
    }
    return err->status;
}

void sn_report_clear(sn_report *report)
{
    g_ptr_array_unref(report->plots);
    json_decref(report->facts);
    json_decref(report->findings);
    json_decref(report->tables);
    for (size_t i = 0; i < report->count; i++) {
        sn_saved_run_clear(&report->runs[i]);
    }
    g_free(report->runs);
}

static sn_status draw(const sn_sink *const *sinks, size_t count, const json_t *summary, sn_sink *out, sn_error *err)
{
    g_auto(sn_report) report;
    return sn_report_open(&report, sinks, count, summary, err) == SN_OK ? sn_page_write(&report, out, err)
                                                                        : err->status;
}

GPtrArray *sn_folder_sinks(char *const *folders, size_t count)
{
    GPtrArray *sinks = g_ptr_array_new_with_free_func((GDestroyNotify)sn_sink_free);
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(sinks, sn_sink_folder(folders[i]));
    }
    return sinks;
}

sn_status sn_report_write(sn_sink *run, const json_t *summary, sn_error *err)
{
    sn_error own = {0}; /* `err` may hold the reason why the run is incomplete */
    if (draw((const sn_sink *[]){run}, 1, summary, run, &own) != SN_OK) {
        sn_fail(err, SN_FAILED, "%s", own.message);
    }
    return err->status;
}

sn_status sn_report_redraw(char *const *folders, size_t count, const char *out, sn_error *err)
{
    g_autoptr(GPtrArray) runs = sn_folder_sinks(folders, count);
    g_autoptr(sn_sink) sink = sn_sink_folder(out);
    return draw((const sn_sink **)runs->pdata, count, NULL, sink, err);
}

char *sn_report_page(const sn_sink *run, sn_error *err)
{
    g_autoptr(sn_sink) out = sn_sink_memory();
    g_autoptr(GBytes) page = draw(&run, 1, NULL, out, err) == SN_OK ? sn_sink_bytes(out, "report.html") : NULL;
    return page ? g_strndup(g_bytes_get_data(page, NULL), g_bytes_get_size(page)) : NULL;
}

void sn_append_report_path(const char *folder, GString *text)
{
    g_autofree char *page = g_build_filename(folder, "report.html", NULL);
    g_string_append_printf(text, "The plots are in %s\n", page);
}
