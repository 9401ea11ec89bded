/* Numbers from the user's files: a vector, a matrix or a stack of matrices. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

typedef struct sn_matrix {
    size_t layers, rows, columns; /* a vector is one row or one column; only a stack has more than one layer */
    size_t count;                 /* of values */
    double *values;               /* [layer][row][column], unless sparse */
    double *imaginary;            /* likewise; NULL if all are real */
    uint32_t *row_of, *column_of; /* sparse: each value's place, sorted by row then column, none twice. Else NULL */
    char **labels;                /* a name for each row, ending in NULL; or NULL */
    char *file;                   /* where it came from, */
    int *lines;                   /* and each value's line if sparse, or else each row's; NULL for a binary file */
} sn_matrix;

/* Reads a file of any supported format. The caller owns the result. Returns NULL and fills err on failure. */
sn_matrix *sn_matrix_read(const char *path, sn_error *err);
/* Dense, and all zero. */
sn_matrix *sn_matrix_new(size_t layers, size_t rows, size_t columns);
sn_matrix *sn_matrix_copy(const sn_matrix *matrix);
void sn_matrix_free(sn_matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_matrix, sn_matrix_free)

/* The place of values[index]. */
size_t sn_matrix_row(const sn_matrix *matrix, size_t index);
size_t sn_matrix_column(const sn_matrix *matrix, size_t index);
sn_where sn_matrix_where(const sn_matrix *matrix, size_t index);
