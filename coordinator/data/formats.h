/* The reader of each format, and what they share; for the files of this folder. Each returns NULL and fills err on
 * failure. */
#pragma once

#include "data/matrix.h"
#include "data/rows.h"

sn_matrix *sn_read_npy(const char *bytes, size_t length, const char *path, sn_error *err);
/* `variable` may be NULL. */
sn_matrix *sn_read_npz(const char *path, const char *variable, sn_error *err);
sn_matrix *sn_read_mat(const char *path, const char *variable, sn_error *err);
sn_matrix *sn_read_market(sn_rows *rows);
sn_matrix *sn_read_table(sn_rows *rows);
/* NULL without an error if the text is no edge list. */
sn_matrix *sn_read_edges(sn_rows *rows);

/* Refuses a count of values that is over the limit or would not fit in memory. */
sn_status sn_require_room(double values, const char *path, sn_error *err);
/* sn_matrix_new for a size that a file claims. */
sn_matrix *sn_matrix_sized(size_t layers, size_t rows, size_t columns, bool is_complex, const char *path,
                           sn_error *err);
/* Checks a table's labels. If it is square, puts its columns in the order of its rows. */
sn_status sn_matrix_settle_labels(sn_matrix *matrix, sn_error *err);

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
