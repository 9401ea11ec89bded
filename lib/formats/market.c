/* Matrix Market: coordinate or array; real, integer, complex or pattern; with any symmetry. */
#include "formats/readers.h"

#include <math.h>

typedef struct banner {
    bool coordinate, is_complex, pattern;
    bool triangular;                  /* only the lower triangle is written */
    double real_sign, imaginary_sign; /* of the entry across the diagonal */
    size_t rows, columns, entries;
} banner;

static bool read_whole(sn_rows *rows, size_t column, size_t least, size_t most, size_t *whole)
{
    double number;
    double imaginary;
    if (!sn_rows_number(rows, column, &number, &imaginary)) {
        return false;
    }
    if (number != floor(number) || number < (double)least || number > (double)most) {
        return sn_rows_fail(rows, "column %zu is %.15g; write a whole number from %zu to %zu", column + 1, number,
                            least, most);
    }
    *whole = (size_t)number;
    return true;
}

static bool read_banner(sn_rows *rows, banner *kind)
{
    rows->keep_comments = true;
    sn_rows_next(rows);
    rows->keep_comments = false;
    const sn_cell format = sn_rows_cell(rows, 2);
    const sn_cell field = sn_rows_cell(rows, 3);
    const sn_cell symmetry = sn_rows_cell(rows, 4);
    *kind = (banner){sn_cell_is(format, "coordinate"),
                     sn_cell_is(field, "complex"),
                     sn_cell_is(field, "pattern"),
                     !sn_cell_is(symmetry, "general"),
                     sn_cell_is(symmetry, "skew-symmetric") ? -1 : 1,
                     sn_cell_is(symmetry, "symmetric") ? 1 : -1};
    if (!sn_cell_is(sn_rows_cell(rows, 1), "matrix") || !sn_cell_is(format, "coordinate|array") ||
        !sn_cell_is(field, "real|double|integer|unsigned-integer|complex|pattern") ||
        !sn_cell_is(symmetry, "general|symmetric|skew-symmetric|hermitian") || (kind->pattern && !kind->coordinate)) {
        return sn_rows_fail(rows, "this banner is not one of Matrix Market's; write one such as "
                                  "'%%%%MatrixMarket matrix coordinate real general'");
    }
    if (!sn_rows_next(rows) || rows->count != 2U + kind->coordinate) {
        return sn_rows_fail(rows, "the banner must be followed by the numbers of rows%s; add that line",
                            kind->coordinate ? ", columns and entries" : " and columns");
    }
    if (!read_whole(rows, 0, 1, SN_MAX_NODES, &kind->rows) || !read_whole(rows, 1, 1, SN_MAX_NODES, &kind->columns)) {
        return false;
    }
    if (kind->triangular && kind->rows != kind->columns) {
        return sn_rows_fail(rows, "only a square matrix can be symmetric; write 'general' in the banner");
    }
    kind->entries = kind->triangular ? kind->rows * (kind->real_sign < 0 ? kind->rows - 1 : kind->rows + 1) / 2
                                     : kind->rows * kind->columns;
    return (!kind->coordinate || read_whole(rows, 2, 0, kind->rows * kind->columns, &kind->entries)) &&
           sn_require_room(2.0 * (double)kind->entries, rows->path, rows->err) == SN_OK;
}

/* `entry` comes with the next place of an array. */
static bool read_entry(sn_rows *rows, const banner *kind, sn_triplet *entry)
{
    const size_t first = kind->coordinate ? 2 : 0;
    const size_t width = first + !kind->pattern + kind->is_complex;
    size_t row = entry->row + 1;
    size_t column = entry->column + 1;
    double value = 1;
    double imaginary = 0;
    double unused;
    if (rows->count != width) {
        return sn_rows_fail(rows, "this row has %zu numbers, but the banner calls for %zu; correct one", rows->count,
                            width);
    }
    const bool good =
        (!first || (read_whole(rows, 0, 1, kind->rows, &row) && read_whole(rows, 1, 1, kind->columns, &column))) &&
        (kind->pattern || sn_rows_number(rows, first, &value, &imaginary)) &&
        (!kind->is_complex || sn_rows_number(rows, first + 1, &imaginary, &unused));
    *entry = (sn_triplet){(uint32_t)row - 1, (uint32_t)column - 1, rows->line, value, imaginary};
    return good;
}

sn_matrix *sn_read_market(sn_rows *rows)
{
    banner kind;
    if (!read_banner(rows, &kind)) {
        return NULL;
    }
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(sn_triplet));
    const uint32_t below_diagonal = kind.real_sign < 0;
    sn_triplet entry = {.row = below_diagonal};
    size_t count = 0;
    while (sn_rows_next(rows) && count++ < kind.entries && read_entry(rows, &kind, &entry)) {
        g_array_append_val(entries, entry);
        if (kind.triangular && entry.row != entry.column) {
            const sn_triplet image = {entry.column, entry.row, entry.line, kind.real_sign * entry.value,
                                      kind.imaginary_sign * entry.imaginary};
            g_array_append_val(entries, image);
        }
        if (++entry.row == kind.rows) { /* an array runs down each column in turn */
            entry.column++;
            entry.row = kind.triangular ? entry.column + below_diagonal : 0;
        }
    }
    if (count != kind.entries) {
        sn_rows_fail(rows, "it has %s entries than the %zu that its size calls for; save it again",
                     count < kind.entries ? "fewer" : "more", kind.entries);
    }
    g_autoptr(sn_matrix) matrix = sn_rows_check_marks(rows)
                                      ? sn_matrix_from_triplets(kind.rows, kind.columns, entries, rows->path, rows->err)
                                      : NULL;
    if (matrix) {
        matrix->unweighted = kind.pattern;
    }
    const bool good = matrix && (kind.coordinate || sn_matrix_make_dense(matrix, rows->err) == SN_OK);
    return good ? g_steal_pointer(&matrix) : NULL;
}
