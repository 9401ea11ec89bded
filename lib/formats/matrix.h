/* Numbers from the user's files: a vector, a matrix or a stack of matrices. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

enum { SN_MAX_RANK = 4 };

typedef enum sn_role { SN_UNSTATED, SN_RECEIVERS, SN_TRANSMITTERS, SN_MOBILES, SN_SITES } sn_role;

typedef enum sn_form {
    SN_FORM_ANY,
    SN_FORM_SQUARE, /* a row for each receiver, and a column for each transmitter */
    SN_FORM_LINKS,  /* the same with a diagonal that is not looked at, or else a value for each sender */
    SN_FORM_GRID,   /* the scenario names the axes */
    SN_FORM_VECTOR, /* a value for each node */
    SN_FORM_SERIES, /* measurements in order, of which a missing one is a lost message */
    SN_FORM_PLACES, /* a row of two coordinates for each */
} sn_form;

/* What a key expects of a file; all zero for any table of numbers. Lists of headings are as for sn_cell_is, or NULL. */
typedef struct sn_wanted {
    sn_form form;
    bool format_1;        /* the file is from a format-1 run folder, and is read as it was then */
    bool booleans;        /* true is 1, and false is -1 */
    size_t rows;          /* the nodes or places, if their count is known */
    char **names;         /* the nodes' names, or NULL */
    const char *key;      /* as it is spelt */
    const char *unit;     /* the key's; NULL if it has none */
    const char *headings; /* of the column that the key means, the usual one first; */
    const char *foreign;  /* and of columns that it cannot mean */
    const char *missing;  /* what to write in place of a missing value */
} sn_wanted;

typedef struct sn_matrix {
    size_t layers, rows, columns; /* a vector is one row or one column; only a stack has more than one layer */
    size_t count;                 /* of values */
    double *values;               /* [layer][row][column], unless sparse */
    GBytes *shared;               /* if not NULL, `values` lie in these bytes, and must not be changed */
    double *imaginary;            /* likewise; NULL if all are real */
    uint32_t *row_of, *column_of; /* sparse: each value's place, sorted by row then column, none twice. Else NULL */
    char **labels;                /* a name for each row, ending in NULL; or NULL */
    char **column_labels;         /* likewise for each column; a square matrix has the same names as for its rows */
    bool edge_list;               /* so its size is only that of the nodes that it names */
    bool unweighted;              /* the file gave only places, and each value is 1 */
    char *file;                   /* where it came from, */
    int *lines;                   /* and each value's line if sparse, or else each row's; NULL for a binary file */
    size_t stacks;                /* with a fourth axis, its length: the layers are so many equal stacks. Else 0 or 1 */
    bool layers_last;             /* as in MATLAB, the file's order of axes is row, column, layer, stack */

    /* What the file says about itself. */
    char **headings;                  /* of the columns that were read, as written; or NULL */
    const struct sn_table_unit *unit; /* NULL if it names none */
    sn_role rows_are;                 /* in the file, by its labels */
    bool may_be_header;               /* the first row is 0,1,... and has no header above it */
    bool round_trips;
    char *remark; /* for `check`: which part of the file was read, such as "variable G"; or NULL */
} sn_matrix;

/* Reads a file of any supported format. The caller owns the result. Returns NULL and fills err on failure. */
sn_matrix *sn_matrix_read(const char *path, const sn_wanted *wanted, sn_error *err);
/* The same from a file's bytes, which it may change; a NUL must follow them. Not for .mat or .npz. */
sn_matrix *sn_matrix_parse(char *bytes, size_t length, const char *path, const sn_wanted *wanted, sn_error *err);
/* Faults a whole file. It gives NULL, for a reader to return. */
#define sn_refuse_file(path, err, ...) sn_no_result(sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, __VA_ARGS__))
static inline void *sn_no_result(G_GNUC_UNUSED sn_status status)
{
    return NULL;
}
/* The first bytes of a file, and a NUL, to recognise its format by. Returns how many; 0 if it cannot be read. */
size_t sn_read_start(const char *path, char *start, size_t room);
/* Whether a path such as cell.mat:G is in a binary MAT-file. */
bool sn_is_mat_path(const char *path);
/* The file in a path such as cell.mat:G. The caller frees it. */
char *sn_matrix_file(const char *path);
/* Dense, and all zero. */
sn_matrix *sn_matrix_new(size_t layers, size_t rows, size_t columns);
sn_matrix *sn_matrix_copy(const sn_matrix *matrix);
/* Gives it values that it may change, if it shares them. */
void sn_matrix_unshare(sn_matrix *matrix);
/* Adds a clause to the matrix's remark. */
__attribute__((format(printf, 2, 3))) void sn_matrix_remark(sn_matrix *matrix, const char *format, ...);
void sn_matrix_free(sn_matrix *matrix);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_matrix, sn_matrix_free)

/* The lengths of `count` axes (2 to 4) in the file's own order, and each one's stride among a dense matrix's values.
 * They cover it only if `count` is at least sn_matrix_rank; any more have length 1. */
void sn_matrix_axes(const sn_matrix *matrix, size_t count, size_t *lengths, size_t *strides);
static inline size_t sn_matrix_rank(const sn_matrix *matrix)
{
    return matrix->stacks > 1 ? 4 : matrix->layers > 1 ? 3 : 2;
}
/* As in "6 by 3 by 20". The caller frees it. */
char *sn_shape_text(const size_t *lengths, size_t count);

/* The first layer's value there, dense or sparse. */
double sn_matrix_at(const sn_matrix *matrix, size_t row, size_t column);
/* The place of values[index]. */
size_t sn_matrix_row(const sn_matrix *matrix, size_t index);
size_t sn_matrix_column(const sn_matrix *matrix, size_t index);
sn_where sn_matrix_where(const sn_matrix *matrix, size_t index);

/* Writes out a sparse matrix's absent entries as 0. Fails if that is too large. */
sn_status sn_matrix_make_dense(sn_matrix *matrix, sn_error *err);
/* Puts |h|^2 in the place of each value h. */
void sn_matrix_square_magnitudes(sn_matrix *matrix);
/* Swaps the rows and columns of one layer. */
void sn_matrix_transpose(sn_matrix *matrix);
/* Takes off the first row of a dense table, which was its header. */
void sn_matrix_drop_header(sn_matrix *matrix);
/* Takes off a first row or column that only numbers the others, if that makes the matrix square. */
void sn_matrix_drop_numbering(sn_matrix *matrix);
/* Puts labelled rows, and labelled columns, into the nodes' order if there are as many as there are nodes. `names` is
 * NULL if the nodes have only numbers. Labels that have nothing in common with the names leave the order as it is;
 * labels that match in part are an error. An edge list that names fewer nodes grows to hold them all. */
sn_status sn_matrix_align(sn_matrix *matrix, char **names, size_t nodes, sn_error *err);
