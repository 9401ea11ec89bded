/* How a plot is drawn: its series, its scales, and the SVG canvas. Inside the axes, a path's absolute steps are places
 * in the data and its relative steps are sizes on the page. So the page can zoom by moving the first kind alone. */
#pragma once

#include "report/plot/plot.h"

#include <math.h>

typedef struct sn_point {
    double x, y, low, high, z;
    const char *name;
} sn_point;

struct sn_series {
    sn_style style;
    size_t group; /* series that hide together share it */
    sn_point *points;
    size_t count, room, most;
    uint64_t added;
    bool shaded, has_values, has_intervals, named;
    bool runs_off;           /* it is so far from the others that the y axis does not follow it */
    unsigned pattern;        /* in print, from 1: the dashes or tone that tell it from the others without colour */
    double shift, bar_width; /* along x, to stand beside the others */

    /* A CDF's values: all of them, or a sample of one in 2^halvings. */
    GArray *sample;
    unsigned halvings;
    uint64_t defined;
    double least, greatest;
};

typedef struct sn_heat {
    size_t columns, rows;
    double x_from, x_to, y_from, y_to;
    double values[];
} sn_heat;

/* Whether its points come in order of x. */
bool sn_series_ascends(const sn_series *series);
/* Whether it has an entry in the legend. */
bool sn_series_is_listed(const sn_series *series);
/* Leaves the points that will be drawn. */
void sn_series_finish(sn_series *series);

enum { SN_MOST_TICKS = 64 };

/* An axis fitted to the data and to the page. */
typedef struct sn_scale {
    const sn_plot_axis *axis;
    double low, high; /* exponents of ten, on a log axis */
    double from_px, to_px;
    size_t ticks;
    double tick[SN_MOST_TICKS], step;
    bool overrun; /* some value lies beyond the axis's reach */
} sn_scale;

bool sn_scale_shows(const sn_scale *scale, double value);
void sn_scale_include(sn_scale *scale, double value);
/* Narrows a canvas's y range to leave out series that are far from all the rest, and marks them. */
void sn_leave_out_far_series(const sn_plot *plot, sn_scale *y);
/* Settles the range, with `margin` of it spare at each end. */
void sn_scale_fit(sn_scale *scale, double margin);
/* Lays it on the page, with ticks about `gap_px` apart. */
void sn_scale_place(sn_scale *scale, double from_px, double to_px, double gap_px);
/* From 0 at the low end to 1 at the high; minus infinity for what a log axis cannot show. */
double sn_scale_share(const sn_scale *scale, double value);
double sn_scale_px(const sn_scale *scale, double value);
/* Appends a tick's label as a text element at a place; `more` is further attributes. */
void sn_svg_tick_label(GString *svg, double x, double y, const char *more, const sn_scale *scale, size_t tick);
double sn_scale_widest_label(const sn_scale *scale);

typedef struct sn_canvas {
    sn_plot *plot;
    GString *svg;
    sn_scale x, y, z;
    double left, top, right, bottom; /* of the area inside the axes */
    double x_labels_px;              /* how far below it the ticks' labels reach */
    bool slanted;                    /* those are names that would run together */
} sn_canvas;

enum { SN_FONT_PX = 13, SN_PLOT_PX = 600 };

/* A guess, since the reader's fonts are unknown. */
double sn_text_px(const char *text);
/* Appends markup for at most `most_px` of the text, and returns the width. `svg` may be NULL. */
double sn_svg_words(GString *svg, const char *text, double most_px);
/* Opens a text element at a place; `more` is further attributes. */
void sn_svg_text_at(GString *svg, double x, double y, const char *more);
void sn_svg_text(GString *svg, double x, double y, const char *more, const char *text, double most_px);
/* A path's command and its two numbers. */
void sn_svg_step(GString *svg, char command, double x, double y);
/* The same for a place in the data, with digits to spare for zooming. */
void sn_svg_place(GString *svg, char command, double x, double y);
void sn_svg_rect(GString *svg, double x, double y, double width, double height, uint32_t rgb);
void sn_svg_open(GString *svg, const sn_plot *plot, double width, double height);

uint32_t sn_colour_rgb(int colour);
/* For a stroke: "" or a dash pattern, which tells apart series whose colours repeat. */
const char *sn_style_dashes(const sn_style *style, unsigned pattern);
/* The attribute for type that is smaller on a screen. */
const char *sn_small_type(const sn_plot *plot);
uint32_t sn_shade_rgb(sn_shades shades, double share);
/* The colour of a value on the canvas's z axis. */
uint32_t sn_canvas_rgb(const sn_canvas *canvas, double z);

/* Every band, to lie under every line. */
void sn_draw_bands(const sn_canvas *canvas);
void sn_draw_series(const sn_canvas *canvas, const sn_series *series);
/* Draws the legend from the top of the page, if `svg` is not NULL, and returns its height. */
double sn_draw_legend(const sn_plot *plot, double left, GString *svg);
void sn_draw_heat(const sn_canvas *canvas);
void sn_draw_colour_bar(const sn_canvas *canvas);
double sn_draw_pictures(const sn_plot *plot, GString *svg);
void sn_write_hover(const sn_canvas *canvas, GString *json);
