/* Plots, drawn as standalone SVG. A report makes and frees them (report/drawing.h); fill one in like this:
 *
 *     sn_plot *plot = sn_report_plot(report, "energy", "Energy against slot");
 *     plot->x = (sn_plot_axis){.label = "slot", .whole = true};
 *     plot->y = (sn_plot_axis){.label = "energy (J)", .log = true};
 *     sn_series *line = sn_plot_series(plot, (sn_style){"best trial", SN_LINE});
 *     sn_series_add(line, slot, energy);
 *     sn_plot_level(plot, (sn_style){"optimum"}, optimum);
 *
 * Add any number of points: a series thins itself as it grows, and keeps its extremes. NAN leaves a gap. All text is
 * plain, and is escaped when drawn. It must outlive the plot, as a literal, a text in the run's summary or the result
 * of sn_run_textf does. */
#pragma once

#include "formats/picture.h"

typedef struct sn_plot_axis {
    const char *label; /* with its unit: "power (mW)" */
    bool log;
    bool whole;       /* ticks at whole numbers only */
    bool from_zero;   /* the range takes in 0 */
    bool reversed;    /* runs leftwards or downwards */
    bool hidden;      /* no ticks, as for a map without units */
    bool log_if_wide; /* becomes `log` if no value is negative, and they span over two decades */
    double low, high; /* a fixed range; if they are equal it fits the data */
    double reach;     /* values larger than this in size run off the plot; 0 for no limit */
    GPtrArray *names; /* of categories, which lie at 0, 1, 2...; filled by sn_axis_category */
} sn_plot_axis;

typedef enum sn_mark {
    SN_LINE,  /* x ascends. Intervals are a band around it; with a y of NAN there is only the band */
    SN_STEPS, /* the same, and each y holds until the next x */
    SN_PATH,  /* points joined in any order: a tour, or a path in the plane */
    SN_DOTS,  /* intervals are whiskers */
    SN_BARS,  /* likewise; side by side, where a plot has several such series */
    SN_CDF,   /* takes sn_series_sample, and sets the y axis's range */
    /* Made by the functions further down. */
    SN_LEVEL,
    SN_MOMENT,
    SN_NOTE,
} sn_mark;

typedef enum sn_symbol { SN_NO_SYMBOL, SN_CIRCLE, SN_SQUARE, SN_TRIANGLE, SN_DIAMOND, SN_CROSS, SN_STAR } sn_symbol;

/* Colours 1, 2, 3... are those of a palette that colour-blind readers can tell apart. 0 takes the next unused one. */
enum { SN_INK = -1, SN_GREY = -2 };

typedef struct sn_series sn_series;

typedef struct sn_style {
    const char *label; /* in the legend; or NULL */
    sn_mark mark;
    int colour;
    sn_symbol symbol; /* on each point; dots are circles by default */
    bool dashed;
    bool faint;            /* thin and pale: one of many */
    bool outside_range;    /* does not stretch the axes, as for a theory line */
    double size;           /* scales the line's width or the symbol; 0 is 1 */
    const sn_series *with; /* takes that series's colour, hides with it, and stays out of the legend */
    bool in_order; /* dots that stand for a line: they are thinned as one, and intervals are strips of its band */
} sn_style;

typedef enum sn_shades { SN_VIRIDIS, SN_PALE_TO_DARK } sn_shades;

typedef struct sn_plot {
    const char *name, *title;
    const char *caption; /* a sentence or two under it in the page; or NULL */
    const char *meaning; /* likewise, what its quantity means; from sn_explanation */
    unsigned section;    /* of the page */
    sn_plot_axis x, y;
    sn_plot_axis z; /* the colour scale of a heat map or of shaded dots. With categories, each has a palette colour */
    sn_shades shades;
    bool equal_aspect;       /* a map */
    double height_px;        /* of the area inside the axes, unless it is a map; 0 for 300 */
    size_t pictures_per_row; /* 0 for up to 6 */
    size_t most_points;      /* that a line added from now on keeps; 0 for 2,000 */
    const char *panel;       /* says, inside the SVG, which of several like plots this is; or NULL */
    bool folded;             /* the page shows it only on request */

    /* The library's own. */
    GPtrArray *series, *pictures, *picture_captions;
    struct sn_heat *heat;
    int colours_used;
    double width_px;
    bool for_print; /* all type has one size */
} sn_plot;

sn_plot *sn_plot_new(const char *name, const char *title);
void sn_plot_free(sn_plot *plot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_plot, sn_plot_free)

/* Where the category lies on the axis; a new name is copied, and goes last. Set the axis's other fields first. */
double sn_axis_category(sn_plot_axis *axis, const char *name);

/* Later series are drawn over earlier ones. The plot owns the result. */
sn_series *sn_plot_series(sn_plot *plot, sn_style style);
void sn_series_add(sn_series *series, double x, double y);
void sn_series_add_interval(sn_series *series, double x, double y, double low, double high);
/* A dot coloured by z, on the plot's colour scale. */
void sn_series_add_shaded(sn_series *series, double x, double y, double z);
/* Names the point added last, as in "mobile 3", for its tooltip. */
void sn_series_name_point(sn_series *series, const char *name);
/* One value of a CDF. NAN counts as beyond every number, so the curve stops short of 1. */
void sn_series_sample(sn_series *series, double value);

/* Reference lines, dashed and in ink unless the style has a colour: across at y, and upright at x. A line at NAN is
 * left out, and gives NULL. */
const sn_series *sn_plot_level(sn_plot *plot, sn_style style, double y);
const sn_series *sn_plot_moment(sn_plot *plot, sn_style style, double x);
/* Shades the plot from one x to another. */
void sn_plot_span(sn_plot *plot, sn_style style, double from_x, double to_x);
/* A few words beside a point. */
void sn_plot_note(sn_plot *plot, double x, double y, const char *text);

/* Cells under the series, as [row][column] with row 0 at y_from; NAN is left blank. The bounds are the outer edges, so
 * n categories run from -0.5 to n - 0.5. Past 512 cells a side, each block of cells shows its largest. */
void sn_plot_heat(sn_plot *plot, const double *values, size_t columns, size_t rows, double x_from, double x_to,
                  double y_from, double y_to);

/* Makes the plot rows of small pictures, without axes. It takes the picture; NULL leaves an empty place. */
void sn_plot_picture(sn_plot *plot, const char *caption, sn_picture *picture);

/* For qsort. */
int sn_compare_doubles(const void *a, const void *b);
/* Narrows `low` and `high` to the range of the values that are not far from all the rest, as diverged ones are. */
void sn_usual_range(const double *values, size_t count, bool log, double *low, double *high);

/* Whether there is nothing to draw. A report leaves such a plot out. */
bool sn_plot_is_empty(const sn_plot *plot);
/* Appends the SVG element; the JSON that the page's hover reads; and a sentence on each thing that was left out.
 * Returns the height. */
double sn_plot_draw(sn_plot *plot, GString *svg, GString *hover, GString *remarks);
/* Appends text that stays text in HTML and SVG, in an element or a quoted attribute. */
void sn_append_markup(GString *markup, const char *text);
