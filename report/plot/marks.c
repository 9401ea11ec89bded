/* Drawing a series, and the legend. */
#include "report/plot/canvas.h"

enum { KEY_PX = 26, LEGEND_ROW_PX = 19, MOST_IN_LEGEND = 40, LONGEST_LABEL_PX = 440 };

static bool shows(const sn_canvas *canvas, double x, double y)
{
    return sn_scale_shows(&canvas->x, x) && sn_scale_shows(&canvas->y, y);
}

static double x_px(const sn_canvas *canvas, const sn_series *series, size_t index)
{
    return sn_scale_px(&canvas->x, series->points[index].x + series->shift);
}

/* Keeps a value that the axis cannot show just past its edge, or else a band's sides would be drawn upright. */
static double edge_px(const sn_canvas *canvas, double y)
{
    const double px = sn_scale_px(&canvas->y, y);
    return sn_scale_shows(&canvas->y, y) ? px : CLAMP(px, canvas->top - 20, canvas->bottom + 20);
}

static void open_stroke(GString *svg, const sn_style *style, unsigned pattern)
{
    const double width = style->size * (style->faint ? 0.9 : style->dashed ? 1.2 : 1.8);
    g_string_append_printf(svg, "<path class=\"line\" fill=\"none\" stroke=\"#%06x\" stroke-width=\"%.2g\"%s%s d=\"",
                           sn_colour_rgb(style->colour), width, sn_style_dashes(style, pattern),
                           style->faint ? " stroke-opacity=\"0.55\"" : "");
}

static void open_fill(GString *svg, const sn_series *series)
{
    static const double tones[] = {0.85, 1, 0.3, 0.6, 0.15};
    const sn_style *style = &series->style;
    const double opacity = style->mark == SN_BARS ? tones[series->pattern % SN_COUNT(tones)] : style->faint ? 0.1 : 0.2;
    g_string_append_printf(svg, "<path fill=\"#%06x\" fill-opacity=\"%g\" d=\"", sn_colour_rgb(style->colour), opacity);
}

static void close_path(GString *svg)
{
    g_string_append(svg, "\"/>\n");
}

static void box(GString *svg, double left, double top, double right, double bottom)
{
    sn_svg_place(svg, 'M', left, top);
    sn_svg_place(svg, 'L', right, top);
    sn_svg_place(svg, 'L', right, bottom);
    sn_svg_place(svg, 'L', left, bottom);
    g_string_append_c(svg, 'Z');
}

static void segment(GString *svg, double x, double y, double to_x, double to_y)
{
    sn_svg_place(svg, 'M', x, y);
    sn_svg_place(svg, 'L', to_x, to_y);
}

static void draw_symbol(GString *svg, sn_symbol symbol, double x, double y, double radius, uint32_t rgb)
{
    static const struct {
        int corners;
        double turn, outer, inner;
    } shapes[] = {[SN_SQUARE] = {4, 0.125, 1.3, 1.3},
                  [SN_TRIANGLE] = {3, 0, 1.45, 1.45},
                  [SN_DIAMOND] = {4, 0, 1.35, 1.35},
                  [SN_CROSS] = {8, 0.125, 1.8, 0.55},
                  [SN_STAR] = {10, 0, 1.8, 0.75}};
    if (symbol == SN_CIRCLE) {
        g_string_append_printf(svg, "<circle cx=\"%.3f\" cy=\"%.3f\" r=\"%.2g\" fill=\"#%06x\"/>", x, y, radius, rgb);
        return;
    }
    g_string_append_printf(svg, "<path fill=\"#%06x\" d=\"", rgb);
    sn_svg_place(svg, 'M', x, y);
    double from[2] = {0, 0};
    for (int corner = 0; corner < shapes[symbol].corners; corner++) {
        const double angle = 2 * G_PI * (shapes[symbol].turn + (double)corner / shapes[symbol].corners);
        const double reach = radius * (corner % 2 ? shapes[symbol].inner : shapes[symbol].outer);
        const double to[2] = {round(10 * reach * sin(angle)) / 10, round(-10 * reach * cos(angle)) / 10};
        sn_svg_step(svg, corner ? 'l' : 'm', to[0] - from[0], to[1] - from[1]);
        from[0] = to[0];
        from[1] = to[1];
    }
    g_string_append(svg, "Z\"/>");
}

/* A dashed series has hollow symbols. Returns their fill. */
static uint32_t open_symbols(GString *svg, const sn_style *style, double radius)
{
    const bool hollow = style->dashed && style->symbol != SN_CROSS;
    g_string_append(svg, style->faint ? "<g class=\"symbols\" opacity=\"0.5\"" : "<g class=\"symbols\"");
    if (hollow) {
        g_string_append_printf(svg, " stroke=\"#%06x\" stroke-width=\"1.2\"", sn_colour_rgb(style->colour));
    }
    g_string_append(svg, !hollow && radius > 2.5 ? " stroke=\"#ffffff\" stroke-width=\"0.7\">" : ">");
    return hollow ? 0xffffff : sn_colour_rgb(style->colour);
}

static void draw_symbols(const sn_canvas *canvas, const sn_series *series)
{
    const sn_style *style = &series->style;
    const double radius = style->size * CLAMP(60 / sqrt((double)series->count), 1.3, 3.6);
    const uint32_t rgb = open_symbols(canvas->svg, style, radius);
    for (size_t i = 0; i < series->count; i++) {
        const sn_point *at = &series->points[i];
        if (shows(canvas, at->x, at->y)) {
            draw_symbol(canvas->svg, style->symbol, x_px(canvas, series, i), sn_scale_px(&canvas->y, at->y), radius,
                        series->shaded ? sn_canvas_rgb(canvas, at->z) : rgb);
        }
    }
    g_string_append(canvas->svg, "</g>\n");
}

/* Whether a line goes up and down so often that, at full width, it would hide the others. */
static bool is_crowded(const sn_canvas *canvas, const sn_series *series)
{
    double travel_px = 0;
    for (size_t i = 1; series->style.mark != SN_PATH && i < series->count; i++) {
        const double step = edge_px(canvas, series->points[i].y) - edge_px(canvas, series->points[i - 1].y);
        travel_px += isnan(step) ? 0 : fmin(fabs(step), canvas->bottom - canvas->top);
    }
    return travel_px > 15 * (canvas->right - canvas->left);
}

static void draw_line(const sn_canvas *canvas, const sn_series *series)
{
    const bool steps = series->style.mark == SN_STEPS || series->style.mark == SN_CDF;
    sn_style style = series->style;
    style.faint |= is_crowded(canvas, series);
    open_stroke(canvas->svg, &style, series->pattern);
    size_t joined = 0;
    double y = 0;
    for (size_t i = 0; i <= series->count; i++) {
        if (i == series->count || !shows(canvas, series->points[i].x, series->points[i].y)) {
            g_string_append(canvas->svg, joined == 1 ? "h.1" : ""); /* a lone point still shows */
            joined = 0;
            continue;
        }
        const double x = x_px(canvas, series, i);
        const double next_y = sn_scale_px(&canvas->y, series->points[i].y);
        if (steps && joined && next_y != y) {
            sn_svg_place(canvas->svg, 'L', x, y);
        }
        y = next_y;
        sn_svg_place(canvas->svg, joined++ ? 'L' : 'M', x, y);
    }
    if (series->style.mark == SN_CDF && joined) {
        sn_svg_place(canvas->svg, 'L', canvas->right, y);
    }
    close_path(canvas->svg);
}

static bool has_interval(const sn_canvas *canvas, const sn_point *at)
{
    return shows(canvas, at->x, at->high) && !isnan(at->low);
}

static void draw_band(const sn_canvas *canvas, const sn_series *series)
{
    open_fill(canvas->svg, series);
    for (size_t from = 0, to; from < series->count; from = to + 1) {
        for (to = from; to < series->count && has_interval(canvas, &series->points[to]); to++) {
            sn_svg_place(canvas->svg, to == from ? 'M' : 'L', x_px(canvas, series, to),
                         edge_px(canvas, series->points[to].high));
        }
        for (size_t i = to; i-- > from;) {
            sn_svg_place(canvas->svg, 'L', x_px(canvas, series, i), edge_px(canvas, series->points[i].low));
        }
    }
    close_path(canvas->svg);
}

/* An upright stroke for each interval, in a path that is open. */
static void draw_intervals(const sn_canvas *canvas, const sn_series *series, bool capped)
{
    for (size_t i = 0; i < series->count; i++) {
        const sn_point *at = &series->points[i];
        if (has_interval(canvas, at)) {
            const double x = x_px(canvas, series, i);
            sn_svg_place(canvas->svg, 'M', x, edge_px(canvas, at->low));
            g_string_append(canvas->svg, capped ? "m-3 0h6m-3 0" : "");
            sn_svg_place(canvas->svg, 'L', x, edge_px(canvas, at->high));
            g_string_append(canvas->svg, capped ? "m-3 0h6" : "");
        }
    }
    close_path(canvas->svg);
}

/* Where a band is known only at single places, each gets a strip in its tone. */
static void draw_strips(const sn_canvas *canvas, const sn_series *series)
{
    g_string_append_printf(
        canvas->svg, "<path stroke=\"#%06x\" stroke-opacity=\"0.3\" stroke-width=\"2.5\" stroke-linecap=\"butt\" d=\"",
        sn_colour_rgb(series->style.colour));
    draw_intervals(canvas, series, false);
}

static void draw_whiskers(const sn_canvas *canvas, const sn_series *series)
{
    const int colour = series->style.mark == SN_BARS ? SN_INK : series->style.colour;
    open_stroke(canvas->svg, &(sn_style){.colour = colour > 0 ? (colour - 1) % 8 + 1 : colour, .size = 0.7}, 0);
    draw_intervals(canvas, series, true);
}

static void draw_bars(const sn_canvas *canvas, const sn_series *series)
{
    open_fill(canvas->svg, series);
    for (size_t i = 0; i < series->count; i++) {
        const sn_point *at = &series->points[i];
        if (shows(canvas, at->x, at->y)) {
            const double left = at->x + series->shift - series->bar_width / 2;
            box(canvas->svg, sn_scale_px(&canvas->x, left), edge_px(canvas, at->y),
                sn_scale_px(&canvas->x, left + series->bar_width), edge_px(canvas, 0));
        }
    }
    close_path(canvas->svg);
}

static void draw_reference(const sn_canvas *canvas, const sn_series *series)
{
    const bool across = series->style.mark == SN_LEVEL;
    if (series->count == 2) {
        open_fill(canvas->svg, series);
        const double left = x_px(canvas, series, 0);
        box(canvas->svg, left, canvas->top, SN_MAX(x_px(canvas, series, 1), left + 1.5), canvas->bottom);
    } else {
        const double at = across ? sn_scale_px(&canvas->y, series->points[0].y) : x_px(canvas, series, 0);
        open_stroke(canvas->svg, &series->style, 0);
        segment(canvas->svg, across ? canvas->left : at, across ? at : canvas->top, across ? canvas->right : at,
                across ? at : canvas->bottom);
    }
    close_path(canvas->svg);
}

static void draw_note(const sn_canvas *canvas, const sn_series *series)
{
    if (shows(canvas, series->points[0].x, series->points[0].y)) {
        const double x = x_px(canvas, series, 0);
        const double y = fmax(sn_scale_px(&canvas->y, series->points[0].y) - 6, canvas->top + SN_FONT_PX);
        const bool leftwards = x + 6 + sn_text_px(series->style.label) > canvas->right;
        g_autofree char *more = g_strdup_printf("%s dy=\"-6\" %s", sn_small_type(canvas->plot),
                                                leftwards ? "dx=\"-6\" text-anchor=\"end\"" : "dx=\"6\"");
        sn_svg_text(canvas->svg, x, y + 6, more, series->style.label, LONGEST_LABEL_PX);
    }
}

static bool has_band(const sn_series *series)
{
    return series->has_intervals && series->style.mark != SN_DOTS && series->style.mark != SN_BARS;
}

void sn_draw_bands(const sn_canvas *canvas)
{
    const GPtrArray *all = canvas->plot->series;
    double bands = 0;
    for (size_t i = 0; i < all->len; i++) {
        bands += has_band(all->pdata[i]);
    }
    for (size_t i = 0; i < all->len; i++) {
        const sn_series *series = all->pdata[i];
        if (has_band(series) ||
            (series->has_intervals && series->style.in_order)) { /* many overlapping bands must each be paler */
            g_string_append_printf(canvas->svg, "<g data-group=\"%zu\" opacity=\"%.2g\">", series->group,
                                   CLAMP(3 / bands, 0.4, 1));
            (has_band(series) ? draw_band : draw_strips)(canvas, series);
            g_string_append(canvas->svg, "</g>\n");
        }
    }
}

void sn_draw_series(const sn_canvas *canvas, const sn_series *series)
{
    const sn_mark mark = series->style.mark;
    if (!series->count) {
        return;
    }
    const char *spans = mark == SN_LEVEL ? " data-spans=\"x\"" : mark == SN_MOMENT ? " data-spans=\"y\"" : "";
    g_string_append_printf(canvas->svg, "<g data-group=\"%zu\"%s>", series->group, spans);
    if (mark == SN_NOTE) {
        draw_note(canvas, series);
    } else if (mark == SN_LEVEL || mark == SN_MOMENT) {
        draw_reference(canvas, series);
    } else if (mark == SN_BARS) {
        draw_bars(canvas, series);
    } else if (mark != SN_DOTS) {
        draw_line(canvas, series);
    }
    if (series->has_intervals && !has_band(series) && !series->style.in_order) {
        draw_whiskers(canvas, series);
    }
    if (series->style.symbol) {
        draw_symbols(canvas, series);
    }
    g_string_append(canvas->svg, "</g>\n");
}

static void draw_key(GString *svg, const sn_series *series, double left, double y)
{
    const sn_style *style = &series->style;
    const bool span = style->mark == SN_MOMENT && series->count == 2;
    const bool band = series->has_intervals && style->mark != SN_DOTS;
    const bool stroked = style->mark != SN_DOTS && style->mark != SN_BARS && !span && (!band || series->has_values);
    if (span || (band && !style->symbol) || style->mark == SN_BARS) {
        open_fill(svg, series);
        box(svg, left, y - 5, left + KEY_PX, y + 5);
        close_path(svg);
    }
    if (stroked) {
        const bool upright = style->mark == SN_MOMENT;
        open_stroke(svg, style, series->pattern);
        segment(svg, left + (upright ? KEY_PX - 4 : 0), y - upright * 7, left + KEY_PX - upright * 4, y + upright * 7);
        close_path(svg);
    }
    if (style->symbol) {
        const uint32_t rgb = open_symbols(svg, style, 0);
        draw_symbol(svg, style->symbol, left + KEY_PX / 2.0, y, 3.6, series->shaded ? sn_colour_rgb(SN_GREY) : rgb);
        g_string_append(svg, "</g>");
    }
}

double sn_draw_legend(const sn_plot *plot, double left, GString *svg)
{
    double x = left;
    double y = 14;
    size_t listed = 0;
    const double longest = plot->width_px - left - KEY_PX - 9;
    if (plot->panel) {
        if (svg) {
            sn_svg_text(svg, left, y + 4.5, "font-weight=\"bold\"", plot->panel, plot->width_px - left);
        }
        x = plot->width_px;
        listed++;
    }
    for (size_t i = 0; i < plot->series->len && listed < MOST_IN_LEGEND; i++) {
        const sn_series *series = plot->series->pdata[i];
        if (!sn_series_is_listed(series)) {
            continue;
        }
        g_autofree char *label = g_strconcat(series->style.label, series->runs_off ? " (runs off)" : "", NULL);
        const double width = KEY_PX + 5 + sn_svg_words(NULL, label, longest);
        if (listed++ && x + width > plot->width_px - 4) {
            x = left;
            y += LEGEND_ROW_PX;
        }
        if (svg) {
            g_string_append_printf(svg, "<g class=\"key\" data-key=\"%zu\" stroke-linecap=\"round\">", series->group);
            sn_svg_rect(svg, x - 2, y - 9, width + 4, 18, 0xffffff); /* something to click on */
            draw_key(svg, series, x, y);
            sn_svg_text(svg, x + KEY_PX + 5, y + 4.5, "", label, longest);
            g_string_append(svg, "</g>\n");
        }
        x += width + 12;
    }
    return listed ? y + 5 : 0;
}
