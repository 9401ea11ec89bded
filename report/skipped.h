/* Lines through a table that skips slots. Where a value rose and fell between two rows, joining them would draw a
 * false shape. So there the line gives way to the band from ranges.csv, or to dots, and its own band to strips. */
#pragma once

#include "report/drawing.h"

/* The rows of ranges.csv, found by point, node and column. */
typedef GHashTable sn_swings;

/* Reads the ranges.csv of that name. Keeps only the points for which `wanted` has an item that is not NULL; it is NULL
 * for a run. */
sn_swings *sn_swings_read(const sn_saved_run *run, const char *name, sn_series *const *wanted, size_t points);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_swings, g_hash_table_unref)
/* The stretches in which a column of the trace, or "error" at node 0, swung; or NULL. The list is empty
 * if the folder does not say. */
const GArray *sn_swings_of(sn_swings *swings, size_t point, size_t node, const char *column);

typedef struct sn_gapped_line {
    sn_series *line;
    const GArray *stretches; /* may be NULL */
    sn_series *dots;         /* takes the values and intervals that the line leaves out; may be NULL */
    size_t next;
    double last_slot;
} sn_gapped_line;

/* The dots that stand for a line in its gaps. */
sn_series *sn_plot_gap_dots(sn_plot *plot, const sn_series *line);
/* `has_band` says that the stretches are the line's own, so that their band stands for it in place of dots. */
sn_gapped_line sn_gapped_open(sn_plot *plot, sn_series *line, const GArray *stretches, bool has_band);
/* Slots must ascend. A line with dots still joins two slots that follow each other. */
void sn_gapped_add(sn_gapped_line *to, double slot, double y, double low, double high);
/* Draws the stretches up to `last_slot` as a band, times `scale`, and says once in the caption what such a band is. */
void sn_plot_swings(sn_plot *plot, const sn_saved_run *run, sn_style style, const GArray *stretches, double scale,
                    double last_slot);
