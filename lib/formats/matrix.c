#include "formats/readers.h"
#include "util/limits.h"

sn_matrix *sn_matrix_new(size_t layers, size_t rows, size_t columns)
{
    sn_matrix *matrix = g_new0(sn_matrix, 1);
    *matrix = (sn_matrix){.layers = layers, .rows = rows, .columns = columns, .count = layers * rows * columns};
    matrix->values = g_new0(double, matrix->count);
    return matrix;
}

sn_status sn_require_room(double values, const char *path, sn_error *err)
{
    const char *remedy = "keep the links that matter, in a sparse file";
    if (values > SN_MAX_MATRIX_VALUES) {
        return sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "it makes %.0f numbers, over the limit of %d; %s",
                          values, SN_MAX_MATRIX_VALUES, remedy);
    }
    const double copies = 4; /* as read, as converted, in the plan and in the engine */
    return sn_require_memory(values * copies * sizeof(double), (sn_where){path, 0}, "this matrix", remedy, err);
}

sn_matrix *sn_matrix_sized(size_t layers, size_t rows, size_t columns, bool is_complex, const char *path, sn_error *err)
{
    if (!layers || !rows || !columns) {
        return sn_refuse_file(path, err, "the array is empty; save it again with its numbers");
    }
    if (sn_require_room((double)layers * (double)rows * (double)columns, path, err) != SN_OK) {
        return NULL;
    }
    sn_matrix *matrix = sn_matrix_new(layers, rows, columns);
    matrix->imaginary = is_complex ? g_new0(double, matrix->count) : NULL;
    matrix->file = g_strdup(path);
    return matrix;
}

sn_matrix *sn_matrix_copy(const sn_matrix *matrix)
{
    sn_matrix *copy = g_memdup2(matrix, sizeof *matrix);
    const size_t room = matrix->count + (matrix->row_of && !matrix->count); /* an empty sparse matrix stays sparse */
    copy->values = g_memdup2(matrix->values, room * sizeof(double));
    copy->shared = NULL;
    copy->imaginary = g_memdup2(matrix->imaginary, matrix->count * sizeof(double));
    copy->row_of = g_memdup2(matrix->row_of, room * sizeof(uint32_t));
    copy->column_of = g_memdup2(matrix->column_of, room * sizeof(uint32_t));
    copy->labels = g_strdupv(matrix->labels);
    copy->column_labels = g_strdupv(matrix->column_labels);
    copy->file = g_strdup(matrix->file);
    copy->headings = g_strdupv(matrix->headings);
    copy->remark = g_strdup(matrix->remark);
    copy->lines = g_memdup2(matrix->lines, (matrix->row_of ? matrix->count : matrix->rows) * sizeof(int));
    return copy;
}

void sn_matrix_unshare(sn_matrix *matrix)
{
    if (matrix->shared) {
        matrix->values = g_memdup2(matrix->values, matrix->count * sizeof(double));
        g_clear_pointer(&matrix->shared, g_bytes_unref);
    }
}

void sn_matrix_remark(sn_matrix *matrix, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *clause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *before = matrix->remark;
    matrix->remark = before ? g_strconcat(before, "; ", clause, NULL) : g_steal_pointer(&clause);
}

void sn_matrix_free(sn_matrix *matrix)
{
    if (matrix) {
        g_free(matrix->shared ? NULL : matrix->values);
        g_bytes_unref(matrix->shared);
        g_free(matrix->imaginary);
        g_free(matrix->row_of);
        g_free(matrix->column_of);
        g_strfreev(matrix->labels);
        g_strfreev(matrix->column_labels);
        g_free(matrix->file);
        g_free(matrix->lines);
        g_strfreev(matrix->headings);
        g_free(matrix->remark);
        g_free(matrix);
    }
}

void sn_matrix_axes(const sn_matrix *matrix, size_t count, size_t *lengths, size_t *strides)
{
    const size_t stacks = SN_MAX(matrix->stacks, 1);
    const size_t nested[SN_MAX_RANK] = {stacks, matrix->layers / stacks, matrix->rows, matrix->columns};
    const size_t matlab_order[SN_MAX_RANK] = {2, 3, 1, 0};
    for (size_t i = 0; i < count; i++) {
        const size_t axis = matrix->layers_last ? matlab_order[i] : SN_MAX_RANK - count + i;
        lengths[i] = nested[axis];
        strides[i] = 1;
        for (size_t inner = axis + 1; inner < SN_MAX_RANK; inner++) {
            strides[i] *= nested[inner];
        }
    }
}

char *sn_shape_text(const size_t *lengths, size_t count)
{
    GString *text = g_string_new(count ? NULL : "1");
    for (size_t axis = 0; axis < count; axis++) {
        g_string_append_printf(text, axis ? " by %zu" : "%zu", lengths[axis]);
    }
    return g_string_free(text, false);
}

void sn_matrix_square_magnitudes(sn_matrix *matrix)
{
    for (size_t i = 0; i < matrix->count; i++) {
        const double imaginary = matrix->imaginary ? matrix->imaginary[i] : 0;
        matrix->values[i] = matrix->values[i] * matrix->values[i] + imaginary * imaginary;
    }
    g_clear_pointer(&matrix->imaginary, g_free);
}

double sn_matrix_at(const sn_matrix *matrix, size_t row, size_t column)
{
    const size_t wanted = row * matrix->columns + column;
    for (size_t low = 0, high = matrix->count; matrix->row_of && low < high;) {
        const size_t middle = low + (high - low) / 2;
        const size_t place = matrix->row_of[middle] * matrix->columns + matrix->column_of[middle];
        if (place == wanted) {
            return matrix->values[middle];
        }
        low = place < wanted ? middle + 1 : low;
        high = place < wanted ? high : middle;
    }
    return matrix->row_of ? 0 : matrix->values[wanted];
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
