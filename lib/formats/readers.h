/* The reader of each format, and what they share; for the files of this folder. Each returns NULL and fills err on
 * failure. */
#pragma once

#include "formats/picture.h"
#include "formats/rows.h"

enum { SN_HEADER_WITHIN_ROWS = 50 };

sn_matrix *sn_read_npy(const char *bytes, size_t length, const char *path, sn_error *err);
/* `variable` may be NULL. */
sn_matrix *sn_read_npz(const char *path, const char *variable, sn_error *err);
sn_matrix *sn_read_mat(const char *path, const char *variable, sn_error *err);
sn_matrix *sn_read_market(sn_rows *rows);
sn_matrix *sn_read_table(sn_rows *rows);
/* NULL without an error if the text is no edge list. */
sn_matrix *sn_read_edges(sn_rows *rows);
/* NULL without an error if no header names the columns that the key means. */
sn_matrix *sn_read_columns(sn_rows *rows);

/* Where a table's numbers were found. */
typedef struct sn_found_columns {
    const size_t *at;
    size_t count, width; /* of those read, and of all */
    int first_line;
    int named;     /* the line of the header that they were picked by, or 0 */
    bool labelled; /* the rows have labels, in the column before the first */
    size_t cells;  /* in the first row of an unnamed table, with any empty ones at its end */
} sn_found_columns;

/* Notes in the matrix what the rows above the numbers say. False and an error if that is in doubt. */
bool sn_read_preamble(sn_rows *rows, const sn_found_columns *columns, sn_matrix *matrix);
/* The same for the one heading of all its values. */
void sn_apply_heading(sn_rows *rows, sn_cell heading, sn_matrix *matrix);
/* The column of a header that holds the key's values, apart from two that are taken; -1 if there is none. */
ptrdiff_t sn_pick_value(sn_rows *rows, ptrdiff_t taken, ptrdiff_t also_taken, const char *table);
/* The next row, without its remarks and with its label first. */
bool sn_next_table_row(sn_rows *rows);
/* Makes room for the current row, and adds its line and any label (a column, or -1), but not its values. */
bool sn_begin_row(sn_rows *rows, sn_matrix *matrix, size_t *room, ptrdiff_t label);

/* Refuses a count of values that is over the limit or would not fit in memory. */
sn_status sn_require_room(double values, const char *path, sn_error *err);
/* sn_matrix_new for a size that a file claims. */
sn_matrix *sn_matrix_sized(size_t layers, size_t rows, size_t columns, bool is_complex, const char *path,
                           sn_error *err);
/* Labels the nodes of an edge list that counts from 0, if the network has those numbers as its names. */
void sn_matrix_label_numbers(sn_matrix *matrix, char **names);
/* The place of a label that is empty or comes twice, or else -1. */
ptrdiff_t sn_first_bad_label(char **labels);
/* Checks a table's labels. If it is square, puts its columns in the order of its rows. */
sn_status sn_matrix_check_labels(sn_matrix *matrix, sn_form form, sn_error *err);

typedef struct sn_triplet {
    uint32_t row, column;
    int line;
    double value, imaginary;
} sn_triplet;

/* A sparse matrix of sn_triplet in any order, each within the size. One given twice is an error. */
sn_matrix *sn_matrix_from_triplets(size_t rows, size_t columns, const GArray *triplets, const char *path,
                                   sn_error *err);
/* Sorts a sparse matrix's entries by row, then column. */
void sn_matrix_sort(sn_matrix *matrix);

#define SN_TOO_MANY_AXES "it has more than 4 axes; save a vector, a matrix or a stack of matrices"

/* One of the arrays in a .mat or .npz file. */
typedef struct sn_named_array {
    double count;   /* of values */
    bool is_field;  /* of a struct */
    void *handle;   /* the reader's own */
    char shape[61]; /* cut short if it is longer */
    char name[];
} sn_named_array;

/* Adds an sn_named_array to a list that frees its items with g_free. */
void sn_arrays_add(GPtrArray *arrays, const char *name, const size_t *lengths, size_t axes, bool is_field,
                   void *handle);
/* The array of that name. With no name, the one that is more than a scalar, or else the only one; a field only if no
 * variable serves. Otherwise NULL, and err lists them. There must be at least one. */
const sn_named_array *sn_arrays_choose(const GPtrArray *arrays, const char *name, const char *path, sn_error *err);

/* Refuses a picture's size that is empty or too large. */
bool sn_picture_fits(uint64_t width, uint64_t height, const char *name, sn_error *err);
/* A PBM, PGM or PPM file in its raw form, if it has just the pixels that it declares. The caller owns it. */
GString *sn_netpbm_checked(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
/* As sn_picture_parse, but colour and transparency become the greys that they were in a format-1 run folder. */
sn_picture *sn_png_parse_format_1(const uint8_t *bytes, size_t length, const char *name, sn_error *err);
