/* Filling a plot in. */
#include "report/plot/canvas.h"

enum { MOST_ON_A_LINE = 2000, MOST_SCATTERED = 10000, MOST_CELLS_A_SIDE = 512 };

static void free_series(void *own)
{
    sn_series *series = own;
    g_clear_pointer(&series->sample, g_array_unref);
    g_free(series->points);
    g_free(series);
}

sn_plot *sn_plot_new(const char *name, const char *title)
{
    sn_plot *plot = g_new(sn_plot, 1);
    *plot = (sn_plot){name, title, .width_px = SN_PLOT_PX};
    plot->series = g_ptr_array_new_with_free_func(free_series);
    plot->pictures = g_ptr_array_new_with_free_func(g_free);
    plot->picture_captions = g_ptr_array_new();
    return plot;
}

void sn_plot_free(sn_plot *plot)
{
    g_clear_pointer(&plot->x.names, g_ptr_array_unref);
    g_clear_pointer(&plot->y.names, g_ptr_array_unref);
    g_clear_pointer(&plot->z.names, g_ptr_array_unref);
    g_ptr_array_unref(plot->series);
    g_ptr_array_unref(plot->pictures);
    g_ptr_array_unref(plot->picture_captions);
    g_free(plot->heat);
    g_free(plot);
}

double sn_axis_category(sn_plot_axis *axis, const char *name)
{
    if (!axis->names) {
        axis->names = g_ptr_array_new_with_free_func(g_free);
    }
    guint place = axis->names->len;
    if (!g_ptr_array_find_with_equal_func(axis->names, name, g_str_equal, &place)) {
        g_ptr_array_add(axis->names, g_strdup(name));
    }
    return place;
}

sn_series *sn_plot_series(sn_plot *plot, sn_style style)
{
    sn_series *series = g_new0(sn_series, 1);
    if (!style.colour) {
        style.colour = style.with ? style.with->style.colour : ++plot->colours_used;
    }
    if (style.mark == SN_DOTS && !style.symbol) {
        style.symbol = SN_CIRCLE;
    }
    style.size = style.size > 0 ? style.size : 1;
    series->style = style;
    series->group = style.with ? style.with->group : plot->series->len;
    const size_t usual = sn_series_ascends(series) ? MOST_ON_A_LINE : MOST_SCATTERED;
    series->most = plot->most_points ? SN_MAX(plot->most_points, 64) : usual;
    g_ptr_array_add(plot->series, series);
    return series;
}

static sn_series *reference_line(sn_plot *plot, sn_style style, sn_mark mark, double x, double y)
{
    style.mark = mark;
    style.dashed = true;
    style.colour = style.colour || style.with ? style.colour : SN_INK;
    sn_series *line = sn_plot_series(plot, style);
    sn_series_add(line, x, y);
    return line;
}

const sn_series *sn_plot_level(sn_plot *plot, sn_style style, double y)
{
    return isfinite(y) ? reference_line(plot, style, SN_LEVEL, NAN, y) : NULL;
}

const sn_series *sn_plot_moment(sn_plot *plot, sn_style style, double x)
{
    return isfinite(x) ? reference_line(plot, style, SN_MOMENT, x, NAN) : NULL;
}

void sn_plot_span(sn_plot *plot, sn_style style, double from_x, double to_x)
{
    if (isfinite(from_x) && isfinite(to_x)) {
        sn_series_add(reference_line(plot, style, SN_MOMENT, from_x, NAN), to_x, NAN);
    }
}

void sn_plot_note(sn_plot *plot, double x, double y, const char *text)
{
    sn_series_add(sn_plot_series(plot, (sn_style){text, SN_NOTE, SN_INK}), x, y);
}

void sn_plot_heat(sn_plot *plot, const double *values, size_t columns, size_t rows, double x_from, double x_to,
                  double y_from, double y_to)
{
    if (!columns || !rows) {
        return;
    }
    const size_t wide = SN_MIN(columns, MOST_CELLS_A_SIDE);
    const size_t tall = SN_MIN(rows, MOST_CELLS_A_SIDE);
    sn_heat *heat = plot->heat = g_realloc(plot->heat, sizeof *heat + wide * tall * sizeof(double));
    *heat = (sn_heat){wide, tall, x_from, x_to, y_from, y_to};
    for (size_t i = 0; i < wide * tall; i++) {
        heat->values[i] = NAN;
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            double *cell = &heat->values[row * tall / rows * wide + column * wide / columns];
            *cell = fmax(*cell, values[row * columns + column]);
        }
    }
}

void sn_plot_picture(sn_plot *plot, const char *caption, sn_picture *picture)
{
    g_ptr_array_add(plot->pictures, picture);
    g_ptr_array_add(plot->picture_captions, (char *)caption);
}

bool sn_plot_is_empty(const sn_plot *plot)
{
    bool filled = plot->heat || plot->pictures->len;
    for (size_t i = 0; i < plot->series->len; i++) {
        const sn_series *series = plot->series->pdata[i];
        filled |= series->defined || (series->style.mark < SN_LEVEL && series->has_values);
        for (size_t p = 0; !filled && p < series->count; p++) {
            filled = isfinite(series->points[p].high);
        }
    }
    return !filled;
}
