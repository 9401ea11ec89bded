/* Figures and tables for a paper or a talk: the report's own plots, drawn again at a set size. */
#pragma once

#include "report/plot/plot.h"
#include "util/text.h"

typedef struct sn_paper_style {
    const char *name;
    double width_pt, type_pt;
    unsigned columns; /* of panels, unless the user says */
} sn_paper_style;

/* NULL if there is none of that name. */
const sn_paper_style *sn_paper_style_named(const char *name);
#define SN_PAPER_STYLES "ieee, ieee-wide or slides"

enum { SN_MOST_PANELS = 12, SN_MOST_CHOSEN_SERIES = 40 };

/* One plot, and what the user changed in it. Any text may be NULL. */
typedef struct sn_panel {
    const char *plot;
    const char *title, *x_label, *y_label;
    double x_limits[2], y_limits[2];               /* equal if the axis fits the data */
    const char *series[SN_MOST_CHOSEN_SERIES + 1]; /* each is LABEL or LABEL=NEW; with none, all are drawn */
} sn_panel;

typedef struct sn_paper {
    const sn_paper_style *style;
    const char *format; /* svg, pdf or png */
    const char *figure; /* the name of the one figure that holds all the panels; NULL gives each its own */
    unsigned columns;
    sn_panel panels[SN_MOST_PANELS];
    size_t count; /* 0 for every plot and table */
} sn_paper;

/* Writes figures/ into the folder `out`, from saved folders laid over each other. Adds each file's path to `text`. */
sn_status sn_paper_write(char *const *folders, size_t count, const sn_paper *paper, const char *out, GString *text,
                         sn_error *err);

/* For the files of this folder. */

/* Appends the plot as the panel asks, `width_px` wide, and returns its height. `letter` may be 0. */
double sn_draw_panel(const sn_plot *plot, const sn_panel *panel, char letter, double width_px, GString *svg,
                     sn_error *err);
/* Appends one of the report's tables as a LaTeX `table`. */
void sn_append_latex_table(GString *text, const json_t *table);
