/* A study in words, and in tables for a terminal. */
#pragma once

#include "study/score.h"

enum { SN_MOST_RERUNS_SHOWN = 3 };

/* What is about to run. */
void sn_describe_study(const sn_study *study, GString *text);
/* A line for each point, and the first commands that rerun failing trials. */
void sn_describe_points(const sn_study *study, const GArray *scores, const char *folder, GString *text);
/* pairs.c: writes pairs.csv from trials.csv, whose rows begin at byte `start`, and describes the first differences.
 * `scores` has every point's. */
sn_status sn_write_pairs(const sn_study *study, const GArray *scores, sn_sink *sink, uint64_t start, GString *text,
                         sn_error *err);

/* Cells of text, row by row, laid out in columns. */
typedef struct sn_columns {
    GPtrArray *cells;
    size_t width;
} sn_columns;

__attribute__((format(printf, 2, 3))) void sn_cell(sn_columns *table, const char *format, ...);
/* "0.95 (0.93 to 0.97)"; the value alone if there is no interval to speak of. If it covers only `count` of the trials,
 * "[3 of 20]" follows. */
void sn_interval_cell(sn_columns *table, sn_interval interval, double count, double trials);
/* The same for one of a score's quantities. */
void sn_estimate_cell(sn_columns *table, const sn_score *score, const sn_study *study, size_t quantity);
/* A point's number and keys, or their headings if `point` is NULL. Nothing, if no key is varied. */
void sn_key_cells(sn_columns *table, const sn_sweep *sweep, const uint32_t *point);
/* Ends the first row, which fixes the number of columns. */
void sn_end_heading(sn_columns *table);
/* Appends the table, and frees its cells. */
void sn_lay_out(sn_columns *table, GString *text);
