/* sweep.csv, and the columns of it that are worth drawing. */
#pragma once

#include "report/study/grid.h"

enum { SN_MOST_COLUMNS = 24, SN_LEADING = 3, SN_EDGES = 2 };

typedef struct sn_drawn_column {
    const char *name;
    const char *suffix; /* of its column */
    char *words;
    char *counted; /* a share in words that suit "3 of 16" */
    double least, most;
    bool is_share;
    bool has_theory;
    bool leads; /* it was asked for, so it is not folded away, and gets heat maps, paired differences and CDFs too */
} sn_drawn_column;

typedef struct sn_drawn_sweep {
    const sn_study_grid *grid;
    const sn_by_point *table;
    sn_drawn_column quantities[SN_MOST_COLUMNS];
    size_t count; /* those that lead come first */
    bool many_trials;
    bool has_intervals; /* false with one trial a point, or if nothing is random */
} sn_drawn_sweep;

/* Where theory expects the outcome to change: one exact answer passes another, or else 1. */
typedef struct sn_edge {
    const char *column, *limit_column, *label, *caption;
} sn_edge;

extern const sn_edge sn_edges[SN_EDGES];

/* How far along x the edge is first crossed, counting points from 0, on the line through `point`; or NAN. */
double sn_find_edge(const sn_drawn_sweep *all, const sn_edge *edge, size_t point);
/* For a caption: how many trials the means leave out, after a space; or "". */
const char *sn_left_out(sn_plot *plot, const sn_drawn_sweep *all, const sn_drawn_column *of);
/* Draws nothing unless the sweep varies a memory's number of random patterns. */
void sn_plot_capacity(const sn_drawn_sweep *all);
void sn_state_sweep(const sn_drawn_sweep *all);
void sn_plot_heats(const sn_drawn_sweep *all);
/* From the tables that have many rows for each point. */
void sn_plot_points(const sn_drawn_sweep *all);
