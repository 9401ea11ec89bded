/* Streaming readers for a run folder's own CSV and .npy files, in constant memory.
 *
 *     g_autoptr(sn_table) trials = sn_table_from_stream(sn_sink_read(sink, "trials.csv"));
 *     const int length = sn_table_column(trials, "tour_length");
 *     while (sn_table_next(trials)) {
 *         sn_series_sample(cdf, sn_table_number(trials, length));
 *     }
 *
 * An incomplete run may lack any file, so one that is absent reads as having no rows, and an absent column as empty.
 * A stream, which may be NULL, belongs to the reader from then on. */
#pragma once

#include "base/basics.h"

#include <glib.h>
#include <jansson.h>
#include <stdio.h>

typedef struct sn_table sn_table;

sn_table *sn_table_from_stream(FILE *stream);
/* An array of rows of numbers, whose columns have these names. NULL if there is no such array. */
sn_table *sn_table_from_array(FILE *stream, const json_t *names);
void sn_table_close(sn_table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_table, sn_table_close)

/* -1 if there is none of that name. */
int sn_table_column(const sn_table *table, const char *name);
/* NULL past the last. */
const char *sn_table_name(const sn_table *table, int column);
/* Moves to the next row; false after the last. A last line that was cut short is not a row. */
bool sn_table_next(sn_table *table);
/* Makes the row that starts at this byte of a CSV file the next one. */
void sn_table_seek(sn_table *table, uint64_t offset);
/* How many fields the current row of a CSV file has. Until sn_table_next, that row is the header. */
size_t sn_table_width(const sn_table *table);
/* NAN for a field that is empty or no number. */
double sn_table_number(const sn_table *table, int column);
/* The same by the column's name, where speed does not matter. */
#define sn_table_named(table, name) sn_table_number(table, sn_table_column(table, name))
/* Valid until the next row. */
const char *sn_table_text(const sn_table *table, int column);

/* An array of doubles, or of complex pairs of them, as formats/npy.h writes it. */
typedef struct sn_array {
    size_t axes;
    size_t shape[3]; /* 1 along axes that it lacks; all 0 if there is no such array */
    bool is_complex;
    size_t row_length; /* doubles under each index of the first axis */

    FILE *stream;
    size_t header_length;
    double *block; /* `block_rows` rows, from the row `block_start` */
    size_t block_start, block_rows;
} sn_array;

sn_array *sn_array_from_stream(FILE *stream);
void sn_array_close(sn_array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_array, sn_array_close)

/* The doubles at one index of the first axis, valid until the next call. NULL if the file does not hold them. */
const double *sn_array_row(sn_array *array, size_t index);
