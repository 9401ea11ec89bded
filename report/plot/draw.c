/* Laying a plot out, and drawing its axes. */
#include "report/plot/canvas.h"

enum { AREA_PX = 300, TALLEST_MAP_PX = 470, X_GAP_PX = 80, Y_GAP_PX = 48, TICK_PX = 4 };

/* Bars, and dots over categories, stand side by side. */
static bool is_side_by_side(const sn_plot *plot, const sn_series *series)
{
    const sn_style *style = &series->style;
    return !style->with && series->count &&
           (style->mark == SN_BARS || (style->mark == SN_DOTS && plot->x.names && !plot->heat));
}

static void place_side_by_side(sn_plot *plot)
{
    double count = 0;
    double gap = INFINITY;
    for (size_t i = 0; i < plot->series->len; i++) {
        const sn_series *series = plot->series->pdata[i];
        count += is_side_by_side(plot, series);
        for (size_t p = 1; is_side_by_side(plot, series) && p < series->count; p++) {
            const double step = fabs(series->points[p].x - series->points[p - 1].x);
            gap = step > 0 ? fmin(gap, step) : gap;
        }
    }
    gap = plot->x.names || isinf(gap) ? 1 : gap;
    double place = -(count - 1) / 2;
    for (size_t i = 0; i < plot->series->len; i++) {
        sn_series *series = plot->series->pdata[i];
        if (is_side_by_side(plot, series)) {
            series->bar_width = gap * (series->style.mark == SN_BARS ? 0.8 / count : fmin(0.7 / count, 0.14));
            series->shift = place++ * series->bar_width;
        } else if (series->style.with) {
            series->shift = series->style.with->shift;
        }
    }
}

static void include_series(sn_canvas *canvas, const sn_series *series)
{
    const sn_plot_axis *x = &canvas->plot->x;
    const double half = series->style.mark == SN_BARS ? series->bar_width / 2 : 0;
    for (size_t i = 0; !series->style.outside_range && i < series->count; i++) {
        const sn_point *at = &series->points[i];
        if (x->low < x->high && (at->x < x->low || at->x > x->high)) {
            continue;
        }
        sn_scale_include(&canvas->x, at->x + series->shift - half);
        sn_scale_include(&canvas->x, at->x + series->shift + half);
        sn_scale_include(&canvas->y, at->y);
        sn_scale_include(&canvas->y, at->low);
        sn_scale_include(&canvas->y, at->high);
        sn_scale_include(&canvas->z, at->z);
    }
}

/* A line that reaches exactly 0 may still get a log axis. A CDF or symbol at 0 prevents one, since it would vanish. */
static void choose_log(const sn_plot *plot, sn_plot_axis *axis, bool is_x)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; axis->log_if_wide && i < plot->series->len; i++) {
        const sn_series *series = plot->series->pdata[i];
        for (size_t p = 0; !series->style.outside_range && p < series->count; p++) {
            const double value = is_x ? series->points[p].x : series->points[p].y;
            const bool is_cdf = series->style.mark == SN_CDF;
            const bool counts = value > 0 ? !is_cdf || series->points[p].y >= 0.05 /* ignores the lowest 5% */
                                          : value < 0 || is_cdf || series->style.symbol;
            least = counts && value < least ? value : least;
            most = value > most ? value : most;
        }
    }
    axis->log |= least > 0 && most > 200 * least;
}

/* Returns whether the plot has a colour scale. */
static bool fit(sn_canvas *canvas)
{
    sn_plot *plot = canvas->plot;
    const sn_heat *heat = plot->heat;
    bool shaded = heat;
    bool tight = !plot->equal_aspect; /* lines may run from edge to edge */
    for (size_t i = 0; i < plot->series->len; i++) {
        const sn_series *series = plot->series->pdata[i];
        const sn_mark mark = series->style.mark;
        include_series(canvas, series);
        shaded |= series->shaded;
        tight &= !series->style.symbol && mark != SN_PATH && mark != SN_CDF && mark != SN_BARS;
        plot->y.from_zero |= (mark == SN_BARS || mark == SN_CDF) && !plot->y.log;
        if (mark == SN_CDF) {
            sn_scale_include(&canvas->y, 1);
        }
    }
    if (heat) {
        sn_scale_include(&canvas->x, heat->x_from);
        sn_scale_include(&canvas->x, heat->x_to);
        sn_scale_include(&canvas->y, heat->y_from);
        sn_scale_include(&canvas->y, heat->y_to);
        for (size_t i = 0; i < heat->columns * heat->rows; i++) {
            sn_scale_include(&canvas->z, heat->values[i]);
        }
    }
    if (!heat && !plot->equal_aspect && !plot->y.names && plot->y.low == plot->y.high) {
        sn_leave_out_far_series(plot, &canvas->y);
    }
    sn_scale_fit(&canvas->x, heat || tight ? 0 : 0.04);
    sn_scale_fit(&canvas->y, heat ? 0 : 0.04);
    sn_scale_fit(&canvas->z, 0);
    return shaded;
}

static void widen(sn_scale *scale, double span)
{
    const double extra = fmax(span - (scale->high - scale->low), 0) / 2;
    scale->low -= extra;
    scale->high += extra;
}

static void place(sn_canvas *canvas, bool shaded)
{
    const sn_plot *plot = canvas->plot;
    double height = plot->height_px > 0 ? plot->height_px : AREA_PX;
    sn_scale_place(&canvas->y, height, 0, Y_GAP_PX);
    sn_scale_place(&canvas->z, height, 0, Y_GAP_PX);
    canvas->left = round(fmax(sn_scale_widest_label(&canvas->y), plot->y.hidden ? 0 : 26) + (plot->y.label ? 36 : 14));
    sn_scale_place(&canvas->x, canvas->left, plot->width_px, X_GAP_PX);
    const double overhang = plot->x.names ? 0 : sn_scale_widest_label(&canvas->x) / 2 + 2;
    canvas->right = round(plot->width_px -
                          (shaded ? 56 + sn_scale_widest_label(&canvas->z) : fmax(overhang, plot->for_print ? 6 : 24)));
    canvas->top = sn_draw_legend(plot, canvas->left, NULL) + 12;
    if (plot->equal_aspect && !plot->x.log && !plot->y.log) {
        const double width = canvas->right - canvas->left;
        const double x_span = canvas->x.high - canvas->x.low;
        const double y_span = canvas->y.high - canvas->y.low;
        const double per_px = fmax(x_span / width, y_span / fmin(TALLEST_MAP_PX, plot->width_px));
        height = round(fmax(y_span / per_px, AREA_PX / 2.0));
        canvas->right = canvas->left + round(fmax(x_span / per_px, AREA_PX / 2.0));
        widen(&canvas->x, per_px * (canvas->right - canvas->left));
        widen(&canvas->y, per_px * height);
    }
    canvas->bottom = canvas->top + height;
    sn_scale_place(&canvas->y, canvas->bottom, canvas->top, fmin(Y_GAP_PX, height / 4));
    sn_scale_place(&canvas->z, canvas->bottom, canvas->top, fmin(Y_GAP_PX, height / 4));
    sn_scale_place(&canvas->x, canvas->left, canvas->right, X_GAP_PX);
    double widest = sn_scale_widest_label(&canvas->x);
    if (widest > 0.55 * X_GAP_PX) {
        sn_scale_place(&canvas->x, canvas->left, canvas->right, 1.25 * widest + 30);
        widest = sn_scale_widest_label(&canvas->x);
    }
    canvas->slanted = plot->x.names && (widest + 6) * (double)canvas->x.ticks > canvas->right - canvas->left;
    canvas->x_labels_px = canvas->slanted ? 18 + 0.65 * widest : canvas->x.ticks ? 20 : 0;
}

static void draw_ticks(const sn_canvas *canvas, bool grid)
{
    GString *svg = canvas->svg;
    g_string_append_printf(svg, "<path class=\"%s\" fill=\"none\" stroke=\"%s\" stroke-width=\"%s\" d=\"",
                           grid ? "grid" : "ticks", grid ? "#e6e8eb" : "#444444", grid ? "0.8" : "0.9");
    for (size_t tick = 0; tick < canvas->x.ticks && !(grid && canvas->plot->x.names); tick++) {
        sn_svg_step(svg, 'M', sn_scale_px(&canvas->x, canvas->x.tick[tick]), canvas->bottom);
        sn_svg_step(svg, 'l', 0, grid ? canvas->top - canvas->bottom : TICK_PX);
    }
    for (size_t tick = 0; tick < canvas->y.ticks; tick++) {
        sn_svg_step(svg, 'M', canvas->left, sn_scale_px(&canvas->y, canvas->y.tick[tick]));
        sn_svg_step(svg, 'l', grid ? canvas->right - canvas->left : -TICK_PX, 0);
    }
    if (!grid) {
        g_string_append_printf(svg, "M%g %gH%gV%gH%gZ", canvas->left, canvas->top, canvas->right, canvas->bottom,
                               canvas->left);
    }
    g_string_append(svg, "\"/>\n");
}

static void draw_labels(const sn_canvas *canvas)
{
    GString *svg = canvas->svg;
    const bool slanted = canvas->slanted;
    for (size_t tick = 0; tick < canvas->x.ticks; tick++) {
        const double x = sn_scale_px(&canvas->x, canvas->x.tick[tick]);
        g_autofree char *slant =
            g_strdup_printf("class=\"x\" text-anchor=\"end\" transform=\"rotate(-40 %.1f %.1f)\"", x, canvas->bottom);
        sn_svg_tick_label(svg, slanted ? x - 8 : x, canvas->bottom + (slanted ? 14 : 19),
                          slanted ? slant : "class=\"x\" text-anchor=\"middle\"", &canvas->x, tick);
    }
    for (size_t tick = 0; tick < canvas->y.ticks; tick++) {
        const double y = sn_scale_px(&canvas->y, canvas->y.tick[tick]);
        sn_svg_tick_label(svg, canvas->left - 8, y + 4.5, "class=\"y\" text-anchor=\"end\"", &canvas->y, tick);
    }
    sn_svg_text(svg, (canvas->left + canvas->right) / 2, canvas->bottom + canvas->x_labels_px + 20,
                "text-anchor=\"middle\"", canvas->plot->x.label, canvas->plot->width_px);
    sn_svg_text(svg, -(canvas->top + canvas->bottom) / 2, 17, "transform=\"rotate(-90)\" text-anchor=\"middle\"",
                canvas->plot->y.label, 1.15 * (canvas->bottom + canvas->top));
}

static void note_omissions(const sn_canvas *canvas, GString *remarks)
{
    bool thinned = false;
    bool sampled = false;
    bool unshown = false;
    bool far = false;
    for (size_t i = 0; i < canvas->plot->series->len; i++) {
        const sn_series *series = canvas->plot->series->pdata[i];
        thinned |= series->style.mark != SN_CDF && series->added > series->count;
        far |= series->runs_off;
        sampled |= series->halvings > 0;
        for (size_t p = 0; series->style.mark != SN_CDF && p < series->count; p++) {
            unshown |= (canvas->plot->y.log && series->points[p].y <= 0);
            unshown |= (canvas->plot->x.log && series->points[p].x <= 0);
        }
    }
    g_string_append(remarks, thinned ? " Thinned for drawing; the extremes are kept." : "");
    g_string_append(remarks, sampled ? " Drawn from a sample of about 16,000 values or more, and the two ends." : "");
    g_string_append(remarks, canvas->x.overrun || canvas->y.overrun ? " Some values run off the plot." : "");
    g_string_append(remarks, far ? " A series far from the rest runs off; view it alone to follow it." : "");
    g_string_append(remarks, unshown ? " The log axis leaves out values of 0 or less." : "");
}

double sn_plot_draw(sn_plot *plot, GString *svg, GString *hover, GString *remarks)
{
    if (plot->pictures->len) {
        g_string_append(hover, "null");
        return sn_draw_pictures(plot, svg);
    }
    for (size_t i = 0; i < plot->series->len; i++) {
        sn_series_finish(plot->series->pdata[i]);
    }
    place_side_by_side(plot);
    choose_log(plot, &plot->x, true);
    choose_log(plot, &plot->y, false);
    sn_canvas canvas = {
        plot, svg, {&plot->x, INFINITY, -INFINITY}, {&plot->y, INFINITY, -INFINITY}, {&plot->z, INFINITY, -INFINITY}};
    const bool shaded = fit(&canvas);
    place(&canvas, shaded);

    const double height = round(canvas.bottom + canvas.x_labels_px + (plot->x.label ? 30 : 10));
    sn_svg_open(svg, plot, plot->width_px, height);
    sn_draw_legend(plot, canvas.left, svg);
    if (!plot->heat) {
        draw_ticks(&canvas, true);
    }
    g_string_append_printf(
        svg,
        "<clipPath id=\"%s-area\"><rect x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\"/></clipPath>\n"
        "<g class=\"area\" clip-path=\"url(#%s-area)\" stroke-linejoin=\"round\" stroke-linecap=\"round\">\n",
        plot->name, canvas.left, canvas.top, canvas.right - canvas.left, canvas.bottom - canvas.top, plot->name);
    if (plot->heat) {
        sn_draw_heat(&canvas);
    }
    sn_draw_bands(&canvas);
    for (size_t i = 0; i < plot->series->len; i++) {
        sn_draw_series(&canvas, plot->series->pdata[i]);
    }
    g_string_append(svg, "</g>\n");
    draw_ticks(&canvas, false);
    draw_labels(&canvas);
    if (shaded) {
        sn_draw_colour_bar(&canvas);
    }
    g_string_append(svg, "</svg>\n");
    sn_write_hover(&canvas, hover);
    note_omissions(&canvas, remarks);
    return height;
}
