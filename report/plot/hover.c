/* The values behind a plot, as JSON for the page's script. Jansson would take longer over the numbers than the run. */
#include "report/plot/canvas.h"
#include "util/text.h"

enum { MOST_CELLS = 40000, MOST_EXACT = 2500 };

/* With no '<', so that it cannot end the script element that holds it. */
static void write_text(GString *json, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_string_append_printf(json, "%s\"", key);
    for (const char *at = valid; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '"' || *at == '\\' || *at == '<') {
            g_string_append_printf(json, "\\u%04x", *at);
        } else {
            g_string_append_c(json, *at);
        }
    }
    g_string_append_c(json, '"');
}

/* Among very many values, each is cut to 7 digits. */
static void write_numbers(GString *json, const char *key, const double *values, size_t count, size_t stride)
{
    g_string_append_printf(json, ",\"%s\":[", key);
    for (size_t i = 0; i < count; i++) {
        double value = values[i * stride];
        if (count > MOST_EXACT && fabs(value) > 1e-15 && fabs(value) < 1e6) {
            const double scale = pow(10, 6 - floor(log10(fabs(value))));
            value = round(value * scale) / scale;
        }
        if (isfinite(value)) {
            sn_append_double(json, value);
        } else {
            g_string_append(json, "null");
        }
        g_string_append_c(json, i + 1 < count ? ',' : ']');
    }
    g_string_append(json, count ? "" : "]");
}

static void write_scale(GString *json, const char *key, const sn_scale *scale)
{
    write_text(json, key, scale->axis->label);
    g_string_append_printf(json, ",\"log\":%d,\"whole\":%d", scale->axis->log, scale->axis->whole);
    g_string_append_printf(json, ",\"zero\":%d,\"reach\":%g", scale->axis->from_zero, scale->axis->reach);
    write_numbers(json, "range", (double[]){scale->low, scale->high}, 2, 1);
    write_numbers(json, "px", (double[]){scale->from_px, scale->to_px}, 2, 1);
    const GPtrArray *names = scale->axis->names;
    for (size_t i = 0; names && i < names->len; i++) {
        write_text(json, i ? "," : ",\"names\":[", names->pdata[i]);
    }
    g_string_append(json, names ? "]}" : "}");
}

static void write_series(GString *json, const sn_series *series)
{
    const size_t stride = sizeof(sn_point) / sizeof(double);
    const sn_style *style = &series->style;
    write_text(json, "{\"label\":", style->label || !style->with ? style->label : style->with->style.label);
    g_string_append_printf(json, ",\"group\":%zu,\"colour\":\"#%06x\",\"shift\":%g", series->group,
                           sn_colour_rgb(style->colour), series->shift);
    g_string_append_printf(json, ",\"line\":%d,\"fits\":%d,\"far\":%d", sn_series_ascends(series),
                           !style->outside_range, series->runs_off);
    write_numbers(json, "x", &series->points->x, series->count, stride);
    write_numbers(json, "y", &series->points->y, series->count, stride);
    if (series->has_intervals) {
        write_numbers(json, "low", &series->points->low, series->count, stride);
        write_numbers(json, "high", &series->points->high, series->count, stride);
    }
    if (series->shaded) {
        write_numbers(json, "z", &series->points->z, series->count, stride);
    }
    for (size_t i = 0; series->named && i < series->count; i++) {
        write_text(json, i ? "," : ",\"names\":[", series->points[i].name);
    }
    g_string_append(json, series->named ? "]}" : "}");
}

void sn_write_hover(const sn_canvas *canvas, GString *json)
{
    write_scale(json, "{\"x\":{\"label\":", &canvas->x);
    write_scale(json, ",\"y\":{\"label\":", &canvas->y);
    write_scale(json, ",\"z\":{\"label\":", &canvas->z);
    const sn_heat *heat = canvas->plot->heat;
    g_string_append_printf(json, ",\"map\":%d,\"cells\":%d", canvas->plot->equal_aspect, heat != NULL);
    if (heat && heat->columns * heat->rows <= MOST_CELLS) {
        g_string_append_printf(json, ",\"heat\":{\"columns\":%zu,\"rows\":%zu", heat->columns, heat->rows);
        write_numbers(json, "x", (double[]){heat->x_from, heat->x_to}, 2, 1);
        write_numbers(json, "y", (double[]){heat->y_from, heat->y_to}, 2, 1);
        write_numbers(json, "z", heat->values, heat->columns * heat->rows, 1);
        g_string_append_c(json, '}');
    }
    g_string_append(json, ",\"series\":[");
    const char *separator = "";
    for (size_t i = 0; i < canvas->plot->series->len; i++) {
        const sn_series *series = canvas->plot->series->pdata[i];
        if (series->count && series->style.mark != SN_NOTE) {
            g_string_append(json, separator);
            write_series(json, series);
            separator = ",";
        }
    }
    g_string_append(json, "]}");
}
