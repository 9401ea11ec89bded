/* Figures and tables for a paper or a talk: the report's own plots, drawn again at a set size. */
#pragma once

#include "util/sink.h"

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
