/* The whole columns of a run folder's own CSV file. Each is read when it is first asked for, and then kept.
 * Whoever asks for a second column is likely to want the rest, so those are then read in the same pass. */
#pragma once

#include "util/sink.h"

typedef struct sn_whole_table sn_whole_table;

/* SN_AS_EITHER reads enough to know `is_text`. */
typedef enum sn_column_form { SN_AS_NUMBERS, SN_AS_TEXT, SN_AS_EITHER } sn_column_form;

/* Each form has its own count of rows, since a run may still be adding to the file. */
typedef struct sn_whole_column {
    bool is_text;    /* it holds more than numbers and empty fields */
    double *numbers; /* NAN for a field that is no number */
    char *text;      /* [row][text_bytes], padded with at least one NUL */
    size_t number_rows, text_rows, text_bytes;
} sn_whole_column;

/* The sink must outlive the table. `threads` is 0 for all cores. */
sn_whole_table *sn_whole_table_new(const sn_sink *sink, const char *file, uint32_t threads);
void sn_whole_table_free(sn_whole_table *table);
/* Ends with NULL. */
const char *const *sn_whole_table_names(const sn_whole_table *table);
/* `name` must be one of those. Returns NULL and fills err on failure. */
const sn_whole_column *sn_whole_table_column(sn_whole_table *table, const char *name, sn_column_form form,
                                             sn_error *err);
