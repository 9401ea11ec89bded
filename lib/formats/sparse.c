/* Making and rearranging sparse matrices. */
#include "formats/readers.h"

/* A stable counting sort of `order` (NULL: as they stand) by key. */
static uint32_t *sorted_by(const uint32_t *keys, size_t key_count, const uint32_t *order, size_t count)
{
    g_autofree uint32_t *next = g_new0(uint32_t, key_count + 1);
    for (size_t i = 0; i < count; i++) {
        next[keys[i] + 1]++;
    }
    for (size_t key = 0; key < key_count; key++) {
        next[key + 1] += next[key];
    }
    uint32_t *sorted = g_new0(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t entry = order ? order[i] : i;
        sorted[next[keys[entry]]++] = entry;
    }
    return sorted;
}

#define GATHER(type, array, order, count)                                                                              \
    if (array) {                                                                                                       \
        g_autofree void *before = array;                                                                               \
        (array) = g_new(type, count);                                                                                  \
        for (size_t i = 0; i < (count); i++) {                                                                         \
            (array)[i] = ((const type *)before)[(order)[i]];                                                           \
        }                                                                                                              \
    }

static bool is_sorted(const sn_matrix *matrix)
{
    for (size_t i = 1; i < matrix->count; i++) {
        if (matrix->row_of[i - 1] != matrix->row_of[i] ? matrix->row_of[i - 1] > matrix->row_of[i]
                                                       : matrix->column_of[i - 1] > matrix->column_of[i]) {
            return false;
        }
    }
    return true;
}

void sn_matrix_sort(sn_matrix *matrix)
{
    if (is_sorted(matrix)) {
        return;
    }
    const size_t count = matrix->count;
    g_autofree uint32_t *by_column = sorted_by(matrix->column_of, matrix->columns, NULL, count);
    g_autofree uint32_t *order = sorted_by(matrix->row_of, matrix->rows, by_column, count);
    GATHER(double, matrix->values, order, count)
    GATHER(double, matrix->imaginary, order, count)
    GATHER(uint32_t, matrix->row_of, order, count)
    GATHER(uint32_t, matrix->column_of, order, count)
    GATHER(int, matrix->lines, order, count)
}

sn_matrix *sn_matrix_from_triplets(size_t rows, size_t columns, const GArray *triplets, const char *path, sn_error *err)
{
    if (!rows || !columns || rows > SN_MAX_NODES || columns > SN_MAX_NODES) {
        return sn_refuse_file(path, err, "it is %zu by %zu; use from 1 to %d rows and columns", rows, columns,
                              SN_MAX_NODES);
    }
    const size_t count = triplets->len;
    g_autoptr(sn_matrix) matrix = sn_matrix_new(1, 1, count + 1); /* never NULL, even with no entries */
    *matrix = (sn_matrix){1, rows, columns, count, matrix->values, .file = g_strdup(path)};
    matrix->row_of = g_new0(uint32_t, count + 1);
    matrix->column_of = g_new0(uint32_t, count + 1);
    matrix->lines = g_new0(int, count + 1);
    for (size_t i = 0; i < count; i++) {
        const sn_triplet *triplet = &g_array_index(triplets, sn_triplet, i);
        matrix->row_of[i] = triplet->row;
        matrix->column_of[i] = triplet->column;
        matrix->lines[i] = triplet->line;
        matrix->values[i] = triplet->value;
        if (triplet->imaginary != 0) {
            matrix->imaginary = matrix->imaginary ? matrix->imaginary : g_new0(double, count);
            matrix->imaginary[i] = triplet->imaginary;
        }
    }
    sn_matrix_sort(matrix);
    for (size_t i = 1; i < count; i++) {
        if (matrix->row_of[i - 1] == matrix->row_of[i] && matrix->column_of[i - 1] == matrix->column_of[i]) {
            sn_fail_at(err, SN_BAD_INPUT, sn_matrix_where(matrix, i),
                       "this link is given twice, first on line %d; keep one", matrix->lines[i - 1]);
            return NULL;
        }
    }
    return g_steal_pointer(&matrix);
}

sn_status sn_matrix_make_dense(sn_matrix *matrix, sn_error *err)
{
    if (!matrix->row_of) {
        return SN_OK;
    }
    g_autoptr(sn_matrix) dense =
        sn_matrix_sized(1, matrix->rows, matrix->columns, matrix->imaginary, matrix->file, err);
    if (!dense) {
        return err->status;
    }
    for (size_t i = 0; i < matrix->count; i++) {
        const size_t at = matrix->row_of[i] * matrix->columns + matrix->column_of[i];
        dense->values[at] = matrix->values[i];
        if (matrix->imaginary) {
            dense->imaginary[at] = matrix->imaginary[i];
        }
    }
    g_free(matrix->values);
    g_free(matrix->imaginary);
    g_clear_pointer(&matrix->row_of, g_free);
    g_clear_pointer(&matrix->column_of, g_free);
    g_clear_pointer(&matrix->lines, g_free);
    matrix->values = g_steal_pointer(&dense->values);
    matrix->imaginary = g_steal_pointer(&dense->imaginary);
    matrix->count = dense->count;
    matrix->edge_list = matrix->unweighted = false;
    return SN_OK;
}

static double *transposed(double *values, size_t rows, size_t columns)
{
    double *result = values ? g_new(double, rows *columns) : NULL;
    for (size_t row = 0; values && row < rows; row++) {
        for (size_t column = 0; column < columns; column++) {
            result[column * rows + row] = values[row * columns + column];
        }
    }
    g_free(values);
    return result;
}

void sn_matrix_transpose(sn_matrix *matrix)
{
    sn_matrix_unshare(matrix);
    const sn_matrix before = *matrix;
    matrix->rows = before.columns;
    matrix->columns = before.rows;
    matrix->row_of = before.column_of;
    matrix->column_of = before.row_of;
    matrix->labels = before.column_labels;
    matrix->column_labels = before.labels;
    if (matrix->row_of) {
        sn_matrix_sort(matrix);
        return;
    }
    matrix->values = transposed(before.values, before.rows, before.columns);
    matrix->imaginary = transposed(before.imaginary, before.rows, before.columns);
    g_clear_pointer(&matrix->lines, g_free);
}
