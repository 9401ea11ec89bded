/* A study's grid as it is drawn: one key runs along x, and each combination of the others is a line. */
#pragma once

#include "report/drawing.h"
#include "util/statistics.h"

enum { SN_MOST_KEYS = 16, SN_MOST_LINES = 12 };

typedef struct sn_grid_key {
    const char *name;
    const json_t *labels;
    size_t count, stride; /* a point's level is point / stride % count */
    double *numbers;      /* [level]; NULL unless every label is a number */
    size_t *order;        /* the levels, by ascending number or else as given */
} sn_grid_key;

typedef struct sn_study_grid {
    sn_report *report;
    const sn_saved_run *run;
    sn_grid_key keys[SN_MOST_KEYS];
    size_t key_count, points;
    const sn_grid_key *x, *y; /* y is a heat map's; either is NULL if too few keys vary */
    size_t lines;
} sn_study_grid;

/* The numbers of a table that has at most a row for each point. */
typedef struct sn_by_point {
    sn_table *reader; /* for its columns' names */
    size_t columns, points;
    int trials;     /* the column that counts each point's trials */
    double *values; /* [point][column] */
} sn_by_point;

void sn_study_grid_open(sn_study_grid *grid, sn_report *report, const sn_saved_run *run);
void sn_study_grid_clear(sn_study_grid *grid);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_study_grid, sn_study_grid_clear)

static inline size_t sn_key_level(const sn_grid_key *key, size_t point)
{
    return point / key->stride % key->count;
}

const char *sn_key_label(const sn_grid_key *key, size_t level);
/* The point that is `place`th along x on a line. */
size_t sn_grid_point(const sn_study_grid *grid, size_t line, size_t place);
/* The `index`th of at most `most` that are picked evenly from `count`; `count` after the last. */
size_t sn_pick_evenly(size_t index, size_t most, size_t count);
/* The point's values of the keys that vary, but for up to two. NULL if that leaves none. */
const char *sn_point_label(const sn_study_grid *grid, size_t point, const sn_grid_key *but, const sn_grid_key *nor);
/* A plot against the x key, shared with the other runs if they all have that key along x. */
sn_plot *sn_grid_plot(const sn_study_grid *grid, const char *name, const char *title, const char *y_label);
double sn_grid_x(sn_plot *plot, const sn_study_grid *grid, size_t point);
/* A style for a line's measurements; its label is its keys' values, unless `own_label` is given. */
sn_style sn_grid_style(sn_plot *plot, const sn_study_grid *grid, size_t line, const char *own_label);
/* A series in that style but of dots alone, for where theory has the line. */
sn_series *sn_plot_measured(sn_plot *plot, const sn_study_grid *grid, size_t line);
/* A style for theory's line beside a measured one. */
sn_style sn_theory_style(const sn_study_grid *grid, const sn_series *measured);

/* With `compared`, only the rows whose `baseline_point` has that level of it. */
sn_by_point *sn_by_point_read(const sn_study_grid *grid, const char *name, const sn_grid_key *compared,
                              size_t baseline);
void sn_by_point_free(sn_by_point *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_by_point, sn_by_point_free)
/* The column named STEM + SUFFIX, or -1. */
int sn_by_point_column(const sn_by_point *table, const char *stem, const char *suffix);
/* NAN if there is none. */
double sn_by_point_at(const sn_by_point *table, size_t point, int column);
#define sn_by_point_named(table, point, name) sn_by_point_at(table, point, sn_table_column((table)->reader, name))
/* With the _lo and _hi that follow the column, if `bounded`. */
sn_interval sn_by_point_estimate(const sn_by_point *table, size_t point, int column, bool bounded);

void sn_plot_sweep(const sn_study_grid *grid);
void sn_plot_limit(const sn_study_grid *grid);
