/* One plot as it goes into print: with the user's series, limits and labels, and told apart without colour. */
#include "report/paper/paper.h"
#include "report/plot/canvas.h"

static sn_series *series_at(const sn_plot *plot, size_t index)
{
    return plot->series->pdata[index];
}

/* The copies share the points of the originals, so that a plot can be in several panels. */
static GPtrArray *copy_series(const sn_plot *plot)
{
    GPtrArray *copies = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < plot->series->len; i++) {
        sn_series_finish(series_at(plot, i));
        sn_series *copy = g_memdup2(series_at(plot, i), sizeof *copy);
        copy->style.with = copy->style.with ? copies->pdata[copy->group] : NULL;
        g_ptr_array_add(copies, copy);
    }
    return copies;
}

/* What follows the label in LABEL=NEW, or the label if the choice is just that; else NULL. */
static const char *chosen_label(const char *choice, const char *label)
{
    const char *rest = g_str_has_prefix(choice, label) ? choice + strlen(label) : "?";
    return *rest == '=' ? rest + 1 : *rest ? NULL : label;
}

static void refuse_series(const sn_plot *plot, const char *choice, sn_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < plot->series->len; i++) {
        if (sn_series_is_listed(series_at(plot, i))) {
            g_string_append_printf(known, "%s'%s'", known->len ? ", " : "choose from ",
                                   series_at(plot, i)->style.label);
        }
    }
    sn_fail(err, SN_BAD_INPUT, "the plot %s has no series '%s'; %s", plot->name, choice,
            known->len ? known->str : "it has no legend, so leave out --series");
}

static void choose_series(sn_plot *view, const sn_plot *plot, const char *const *choices, sn_error *err)
{
    g_autofree bool *chosen = g_new0(bool, plot->series->len);
    for (const char *const *choice = choices; *choice; choice++) {
        bool found = false;
        for (size_t i = 0; i < plot->series->len; i++) {
            const sn_series *series = series_at(plot, i);
            const char *label = sn_series_is_listed(series) ? chosen_label(*choice, series->style.label) : NULL;
            if (label) {
                series_at(view, i)->style.label = *label ? label : NULL;
                chosen[i] = found = true;
            }
        }
        if (!found) {
            refuse_series(plot, *choice, err);
        }
    }
    for (size_t i = 0; *choices && i < plot->series->len; i++) {
        sn_series *series = series_at(view, i);
        if (sn_series_is_listed(series_at(plot, series->group)) && !chosen[series->group]) {
            series->count = 0;
            series->has_intervals = false;
        }
    }
}

/* Each entry of the legend gets its own dashes, symbol or tone. Dashed theory and reference lines stay as they are. */
static void tell_apart(sn_plot *view)
{
    unsigned lines = 0;
    unsigned others = 0;
    for (size_t i = 0; i < view->series->len; i++) {
        sn_series *series = series_at(view, i);
        sn_style *style = &series->style;
        const bool is_theory = style->dashed && (style->with || style->colour < 0);
        if (!series->count || style->mark >= SN_LEVEL || is_theory || series->shaded) {
            continue;
        }
        if (style->with) {
            series->pattern = style->with->pattern;
        } else if (style->mark == SN_DOTS || style->mark == SN_BARS) {
            const bool plain = style->symbol == SN_CIRCLE && style->mark == SN_DOTS;
            style->symbol = plain ? (sn_symbol)(SN_CIRCLE + others % SN_STAR) : style->symbol;
            series->pattern = ++others;
        } else if (style->label && series->has_values) {
            series->pattern = ++lines;
            style->size = style->dashed ? fmax(style->size, 1.2) : style->size; /* or it would be too thin to print */
        }
    }
}

static void set_axis(sn_plot_axis *axis, const char *label, const double limits[2], const char *side, const char *plot,
                     sn_error *err)
{
    axis->label = label ? label : axis->label;
    if (limits[0] == limits[1]) {
        return;
    }
    if (axis->names) {
        sn_fail(err, SN_BAD_INPUT, "the %s axis of %s lists its values by name, so it takes no limits; leave them out",
                side, plot);
    } else if (axis->log && limits[0] <= 0) {
        sn_fail(err, SN_BAD_INPUT, "the %s axis of %s is logarithmic; give limits above 0", side, plot);
    }
    axis->log_if_wide &= limits[0] > 0 && limits[1] > 20 * limits[0];
    axis->low = limits[0];
    axis->high = limits[1];
    axis->reach = 0;
}

double sn_draw_panel(const sn_plot *plot, const sn_panel *panel, char letter, double width_px, GString *svg,
                     sn_error *err)
{
    g_autoptr(GPtrArray) series = copy_series(plot);
    sn_plot view = *plot;
    view.series = series;
    view.for_print = true;
    view.width_px = width_px;
    view.height_px = round(CLAMP(0.48 * width_px, 130, 240));
    view.panel = panel->title ? panel->title : plot->panel;
    g_autofree char *name = g_strdup_printf("%s-%c", plot->name, letter);
    g_autofree char *heading = g_strdup_printf("(%c) %s", letter, view.panel ? view.panel : "");
    if (letter) {
        view.name = name;
        view.panel = heading;
    }
    set_axis(&view.x, panel->x_label, panel->x_limits, "x", plot->name, err);
    set_axis(&view.y, panel->y_label, panel->y_limits, "y", plot->name, err);
    choose_series(&view, plot, panel->series, err);
    tell_apart(&view);
    g_autoptr(GString) unused = g_string_new(NULL);
    return err->status == SN_OK ? sn_plot_draw(&view, svg, unused, unused) : 0;
}
