/* Lays panels out in figures of a true size, and has them converted. */
#include "report/paper/paper.h"

#include "report/drawing.h"
#include "report/plot/canvas.h"
#include "util/file.h"

enum { NARROWEST_PANEL_PX = 190 };

/* IEEE's columns are 3.5 and 7.16 inches wide. */
static const sn_paper_style styles[] = {{"ieee", 252, 8, 1}, {"ieee-wide", 515.52, 8, 2}, {"slides", 864, 18, 2}};

const sn_paper_style *sn_paper_style_named(const char *name)
{
    for (size_t i = 0; i < SN_COUNT(styles); i++) {
        if (strcmp(styles[i].name, name) == 0) {
            return &styles[i];
        }
    }
    return NULL;
}

static const sn_plot *find_plot(const sn_report *report, const char *name, sn_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < report->plots->len; i++) {
        const sn_plot *plot = report->plots->pdata[i];
        if (strcmp(plot->name, name) == 0) {
            return plot;
        }
        sn_append_item(known, "%s", plot->name);
    }
    sn_fail(err, SN_BAD_INPUT, "the report has no plot '%s'; choose from: %s", name, known->str);
    return NULL;
}

/* Adds the figure's SVG to `files`, under its name. */
static void draw_figure(const sn_report *report, const sn_paper *paper, const char *name, const sn_panel *panels,
                        size_t count, json_t *files, sn_error *err)
{
    const double pt_a_px = paper->style->type_pt / SN_FONT_PX;
    const double width = paper->style->width_pt / pt_a_px;
    const size_t columns = SN_MIN(paper->columns ? paper->columns : paper->style->columns, count);
    const double pitch = width / (double)columns;
    if (pitch < NARROWEST_PANEL_PX) {
        sn_fail(err, SN_BAD_INPUT, "%zu panels do not fit side by side in style %s; give --columns %.0f or less",
                columns, paper->style->name, floor(width / NARROWEST_PANEL_PX));
    }
    if (json_object_get(files, name)) {
        sn_fail(err, SN_BAD_INPUT, "--plot %s is given twice; add --figure NAME to make them panels of one figure",
                name);
    }
    g_autoptr(GString) body = g_string_new(NULL);
    double top = 0;
    double bottom = 0;
    for (size_t i = 0; i < count && err->status == SN_OK; i++) {
        const sn_plot *plot = find_plot(report, panels[i].plot, err);
        top = i % columns ? top : bottom;
        g_string_append_printf(body, "<g transform=\"translate(%.1f %.1f)\">\n", pitch * (double)(i % columns), top);
        if (plot) {
            const char letter = (char)(count > 1 ? 'a' + i : 0);
            bottom = fmax(bottom, top + sn_draw_panel(plot, &panels[i], letter, floor(pitch), body, err));
        }
        g_string_append(body, "</g>\n");
    }
    g_autofree char *svg = g_strdup_printf(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%gpt\" height=\"%.2fpt\" viewBox=\"0 0 %.3f %.3f\">\n"
        "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n%s</svg>\n",
        paper->style->width_pt, bottom * pt_a_px, width, bottom, body->str);
    json_object_set_new(files, name, json_string_nocheck(svg));
}

static void draw_figures(const sn_report *report, const sn_paper *paper, json_t *files, sn_error *err)
{
    if (paper->figure) {
        draw_figure(report, paper, paper->figure, paper->panels, paper->count, files, err);
        return;
    }
    for (size_t i = 0; i < paper->count; i++) {
        draw_figure(report, paper, paper->panels[i].plot, &paper->panels[i], 1, files, err);
    }
    for (size_t i = 0; !paper->count && i < report->plots->len; i++) {
        const sn_plot *plot = report->plots->pdata[i];
        draw_figure(report, paper, plot->name, &(sn_panel){plot->name}, 1, files, err);
    }
}

static void convert(const char *from, const char *to, sn_error *err)
{
    g_autofree char *program = sn_installed_path("libexec/sirnet/sirnet-convert-svg");
    const char *arguments[] = {program, from, to, NULL};
    g_autoptr(GError) failure = NULL;
    g_autofree char *complaint = NULL;
    int status;
    if (!g_spawn_sync(NULL, (char **)arguments, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, &complaint, &status,
                      &failure)) {
        sn_fail(err, SN_FAILED, "%s; install sirnet again", failure->message);
    } else if (status != 0) {
        sn_fail(err, SN_FAILED, "cannot write %s: %s", to, complaint);
    }
}

/* Writes figures/STEM.KIND, converts it if `format` is another, and lists the result. */
static void save(const char *out, const char *stem, const char *kind, const char *format, const char *bytes,
                 GString *text, sn_error *err)
{
    g_autofree char *name = g_strdup_printf("figures/%s.%s", stem, kind);
    g_autofree char *written = g_build_filename(out, name, NULL);
    g_autofree char *wanted = g_strdup_printf("%.*s%s", (int)(strlen(written) - strlen(kind)), written, format);
    if (err->status == SN_OK && sn_file_put(out, name, bytes, strlen(bytes), err) == SN_OK &&
        strcmp(kind, format) != 0) {
        convert(written, wanted, err);
    }
    g_string_append_printf(text, "%s\n", wanted);
}

sn_status sn_paper_write(char *const *folders, size_t count, const sn_paper *paper, const char *out, GString *text,
                         sn_error *err)
{
    g_autoptr(GPtrArray) sinks = sn_folder_sinks(folders, count);
    g_auto(sn_report) report;
    g_autoptr(json_t) files = json_object();
    if (sn_report_open(&report, (const sn_sink **)sinks->pdata, count, NULL, err) == SN_OK) {
        draw_figures(&report, paper, files, err);
    }
    const char *name;
    json_t *svg;
    json_object_foreach(files, name, svg)
    {
        save(out, name, "svg", paper->format, json_string_value(svg), text, err);
    }
    for (size_t i = 0; !paper->count && i < json_array_size(report.tables); i++) {
        const json_t *table = json_array_get(report.tables, i);
        g_autoptr(GString) latex = g_string_new(NULL);
        sn_append_latex_table(latex, table);
        save(out, sn_json_text(table, "name"), "tex", "tex", latex->str, text, err);
    }
    return err->status;
}
