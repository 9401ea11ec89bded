/* sweep.csv, and the columns of it that are worth drawing. */
#pragma once

#include "report/study/grid.h"

enum { SN_MOST_COLUMNS = 24, SN_LEADING = 3, SN_EDGES = 2 };

typedef struct sn_drawn_column {
    const char *name;
    const char *suffix; /* of its column */
    const char *words, *meaning;
    const char *counted;       /* the same; but a share is in words that suit "3 of 16" */
    int column, exact, counts; /* the last says over how many trials it was taken */
    double least, most;
    bool is_share;
    bool has_theory;
} sn_drawn_column;

typedef struct sn_drawn_sweep {
    const sn_saved_run *run;
    const sn_study_grid *grid;
    const sn_by_point *table;
    sn_drawn_column quantities[SN_MOST_COLUMNS];
    size_t count;
    size_t leading; /* the first were asked for: they are not folded away, and get heat maps, pairs and CDFs too */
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
const char *sn_left_out(const sn_drawn_sweep *all, const sn_drawn_column *of);
/* Draws nothing unless the sweep varies a memory's number of random patterns. */
void sn_plot_capacity(const sn_drawn_sweep *all);
void sn_state_sweep(const sn_drawn_sweep *all);
void sn_plot_heats(const sn_drawn_sweep *all);
/* From the tables that have many rows for each point. */
void sn_plot_points(const sn_drawn_sweep *all);
