#include "data/matrix.h"

sn_matrix *sn_matrix_new(size_t layers, size_t rows, size_t columns)
{
    sn_matrix *matrix = g_new0(sn_matrix, 1);
    *matrix = (sn_matrix){.layers = layers, .rows = rows, .columns = columns, .count = layers * rows * columns};
    matrix->values = g_new0(double, matrix->count);
    return matrix;
}

sn_matrix *sn_matrix_copy(const sn_matrix *matrix)
{
    sn_matrix *copy = g_memdup2(matrix, sizeof *matrix);
    copy->values = g_memdup2(matrix->values, matrix->count * sizeof(double));
    copy->imaginary = g_memdup2(matrix->imaginary, matrix->count * sizeof(double));
    copy->row_of = g_memdup2(matrix->row_of, matrix->count * sizeof(uint32_t));
    copy->column_of = g_memdup2(matrix->column_of, matrix->count * sizeof(uint32_t));
    copy->labels = g_strdupv(matrix->labels);
    copy->file = g_strdup(matrix->file);
    copy->lines = g_memdup2(matrix->lines, (matrix->row_of ? matrix->count : matrix->rows) * sizeof(int));
    return copy;
}

void sn_matrix_free(sn_matrix *matrix)
{
    if (matrix) {
        g_free(matrix->values);
        g_free(matrix->imaginary);
        g_free(matrix->row_of);
        g_free(matrix->column_of);
        g_strfreev(matrix->labels);
        g_free(matrix->file);
        g_free(matrix->lines);
        g_free(matrix);
    }
}

size_t sn_matrix_row(const sn_matrix *matrix, size_t index)
{
    return matrix->row_of ? matrix->row_of[index] : index / matrix->columns % matrix->rows;
}

size_t sn_matrix_column(const sn_matrix *matrix, size_t index)
{
    return matrix->column_of ? matrix->column_of[index] : index % matrix->columns;
}

sn_where sn_matrix_where(const sn_matrix *matrix, size_t index)
{
    return (sn_where){matrix->file,
                      matrix->lines ? matrix->lines[matrix->row_of ? index : sn_matrix_row(matrix, index)] : 0};
}
