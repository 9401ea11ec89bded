/* The names of rows and columns, and putting rows and columns in order by them. */
#include "formats/readers.h"

#include <string.h>

static size_t shared_prefix(char **names)
{
    size_t length = strlen(names[0]);
    for (char **name = names + 1; *name; name++) {
        while (strncmp(*name, names[0], length) != 0) {
            length--;
        }
    }
    return length;
}

static char *folded(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    return g_utf8_casefold(valid, -1);
}

typedef enum likeness { EXACT, ANY_CASE, AFTER_PREFIX, LIKENESSES } likeness;

/* Finds each label's place among the names, and counts those found. With AFTER_PREFIX, Tx2 matches Rx2. */
static size_t find_places(char **labels, char **names, likeness how, uint32_t *places, const char **unknown)
{
    g_autoptr(GHashTable) open = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const size_t name_skip = how == AFTER_PREFIX ? shared_prefix(names) : 0;
    const size_t label_skip = how == AFTER_PREFIX ? shared_prefix(labels) : 0;
    for (size_t i = 0; names[i]; i++) {
        g_hash_table_insert(open, how == EXACT ? g_strdup(names[i]) : folded(names[i] + name_skip),
                            GSIZE_TO_POINTER(i + 1));
    }
    size_t found = 0;
    for (size_t i = 0; labels[i]; i++) {
        g_autofree char *key = how == EXACT ? g_strdup(labels[i]) : folded(labels[i] + label_skip);
        places[i] = GPOINTER_TO_UINT(g_hash_table_lookup(open, key)) - 1;
        if (g_hash_table_remove(open, key)) {
            found++;
        } else {
            *unknown = labels[i];
        }
    }
    return found;
}

/* Whether the labels are the numbers from `first`, in any order. */
static bool count_from(char **labels, size_t count, size_t first, uint32_t *places)
{
    g_autofree bool *taken = g_new0(bool, count);
    for (size_t i = 0; i < count; i++) {
        guint64 number;
        if (!g_ascii_string_to_unsigned(labels[i], 10, first, first + count - 1, &number, NULL) ||
            taken[number - first]) {
            return false;
        }
        places[i] = (uint32_t)(number - first);
        taken[places[i]] = true;
    }
    return true;
}

/* Where each label belongs; NULL if the labels do not say. */
static uint32_t *places_of(char **labels, char **names, const char *whose, const char *file, sn_error *err)
{
    const size_t count = g_strv_length(labels);
    g_autofree uint32_t *places = g_new(uint32_t, count);
    const char *misfit = NULL;
    for (likeness how = EXACT; names && how < LIKENESSES; how++) {
        const char *unknown = NULL;
        const size_t found = find_places(labels, names, how, places, &unknown);
        if (found == count) {
            return g_steal_pointer(&places);
        }
        misfit = found && how != AFTER_PREFIX ? unknown : misfit;
    }
    if (misfit) {
        return sn_refuse_file(file, err,
                              "the name '%.60s' is not among those of the %s, though others are; make the names agree",
                              misfit, whose);
    }
    const bool numbered = count_from(labels, count, 0, places) || count_from(labels, count, 1, places);
    return numbered ? g_steal_pointer(&places) : NULL;
}

/* Moves item i of each run of `count` items to places[i]. */
static void scatter(void *items, size_t runs, size_t count, size_t size, const uint32_t *places)
{
    for (size_t run = 0; items && run < runs; run++) {
        char *start = (char *)items + run * count * size;
        g_autofree char *before = g_memdup2(start, count * size);
        for (size_t i = 0; i < count; i++) {
            memcpy(start + places[i] * size, before + i * size, size);
        }
    }
}

static void move(sn_matrix *matrix, bool rows, const uint32_t *places)
{
    const size_t count = rows ? matrix->rows : matrix->columns;
    size_t unmoved = 0;
    while (places && unmoved < count && places[unmoved] == unmoved) {
        unmoved++;
    }
    if (!places || unmoved == count) {
        return;
    }
    scatter(rows ? matrix->labels : matrix->column_labels, 1, count, sizeof(char *), places);
    if (matrix->row_of) {
        uint32_t *indices = rows ? matrix->row_of : matrix->column_of;
        for (size_t i = 0; i < matrix->count; i++) {
            indices[i] = places[indices[i]];
        }
        sn_matrix_sort(matrix);
        return;
    }
    const size_t size = sizeof(double) * (rows ? matrix->columns : 1);
    scatter(matrix->values, rows ? 1 : matrix->rows, count, size, places);
    scatter(matrix->imaginary, rows ? 1 : matrix->rows, count, size, places);
    scatter(rows ? matrix->lines : NULL, 1, count, sizeof(int), places);
}

static void widen(sn_matrix *matrix, char **names, size_t nodes, sn_error *err)
{
    g_autofree uint32_t *places = g_new(uint32_t, matrix->rows);
    const char *unknown = NULL;
    if (matrix->labels && names) {
        find_places(matrix->labels, names, EXACT, places, &unknown);
    }
    if (unknown) {
        sn_refuse_file(matrix->file, err, "the network has no node '%.60s'; make the names agree", unknown);
    } else if (!matrix->labels != !names) {
        sn_refuse_file(matrix->file, err, "it names only some nodes, so which they are is in doubt; %s",
                       names ? "name them as the network does" : "number them from 0, and add the row 0,0,0");
    } else {
        for (size_t i = 0; names && i < matrix->count; i++) {
            matrix->row_of[i] = places[matrix->row_of[i]];
            matrix->column_of[i] = places[matrix->column_of[i]];
        }
        g_clear_pointer(&matrix->labels, g_strfreev);
        g_clear_pointer(&matrix->column_labels, g_strfreev);
        matrix->rows = matrix->columns = nodes;
        sn_matrix_sort(matrix);
    }
}

void sn_matrix_label_numbers(sn_matrix *matrix, char **names)
{
    const size_t nodes = names ? g_strv_length(names) : 0;
    g_autofree uint32_t *places = g_new(uint32_t, nodes);
    if (matrix->edge_list && !matrix->labels && matrix->rows <= nodes && count_from(names, nodes, 0, places)) {
        matrix->labels = g_new0(char *, matrix->rows + 1);
        for (size_t i = 0; i < matrix->rows; i++) {
            matrix->labels[i] = g_strdup_printf("%zu", i);
        }
        matrix->column_labels = g_strdupv(matrix->labels);
    }
}

sn_status sn_matrix_align(sn_matrix *matrix, char **names, size_t nodes, sn_error *err)
{
    if (matrix->edge_list && matrix->row_of && matrix->rows < nodes) {
        widen(matrix, names, nodes, err);
    }
    for (int rows = 0; rows < 2; rows++) {
        char **labels = rows ? matrix->labels : matrix->column_labels;
        if (labels && (rows ? matrix->rows : matrix->columns) == nodes) {
            g_autofree uint32_t *places = places_of(labels, names, "network's nodes", matrix->file, err);
            move(matrix, rows, places);
        }
    }
    return err->status;
}

ptrdiff_t sn_first_bad_label(char **labels)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (ptrdiff_t i = 0; labels && labels[i]; i++) {
        if (!*labels[i] || !g_hash_table_add(seen, labels[i])) {
            return i;
        }
    }
    return -1;
}

sn_status sn_matrix_check_labels(sn_matrix *matrix, sn_form form, sn_error *err)
{
    if (form == SN_FORM_SERIES) { /* times or hosts, which name no node */
        g_clear_pointer(&matrix->labels, g_strfreev);
        g_clear_pointer(&matrix->column_labels, g_strfreev);
        return err->status;
    }
    const bool square =
        (form != SN_FORM_PLACES || matrix->rows > 2) && matrix->rows == matrix->columns && matrix->rows > 1;
    const ptrdiff_t unfit = sn_first_bad_label(matrix->labels);
    if (unfit >= 0 && (square || matrix->columns == 1)) {
        return sn_fail_at(err, SN_BAD_INPUT, sn_matrix_where(matrix, (size_t)unfit * matrix->columns),
                          "the row name '%.60s' is empty or given twice; give each row its own, in UTF-8",
                          matrix->labels[unfit]);
    }
    if (unfit >= 0 && form == SN_FORM_PLACES) { /* repeated labels are kinds of place, not names */
        g_clear_pointer(&matrix->labels, g_strfreev);
    }
    if (sn_first_bad_label(matrix->column_labels) >= 0) { /* repeated labels are units or groups, not names */
        g_clear_pointer(&matrix->column_labels, g_strfreev);
    }
    if (matrix->column_labels && (square ? matrix->labels != NULL : form == SN_FORM_GRID)) {
        g_autofree uint32_t *places =
            places_of(matrix->column_labels, square ? matrix->labels : NULL, "rows", matrix->file, err);
        move(matrix, false, places);
    }
    if (square && !matrix->labels) {
        matrix->labels = g_strdupv(matrix->column_labels);
    } else if (square) {
        g_strfreev(matrix->column_labels);
        matrix->column_labels = g_strdupv(matrix->labels);
    }
    return err->status;
}

static bool first_row_counts(const sn_matrix *matrix)
{
    const double first = matrix->values[0];
    for (size_t i = 0; i < matrix->columns; i++) {
        if (matrix->values[i] != first + (double)i) {
            return false;
        }
    }
    return first == 0 || first == 1;
}

void sn_matrix_drop_header(sn_matrix *matrix)
{
    matrix->rows--;
    matrix->count -= matrix->columns;
    memmove(matrix->values, matrix->values + matrix->columns, matrix->count * sizeof(double));
    if (matrix->imaginary) {
        memmove(matrix->imaginary, matrix->imaginary + matrix->columns, matrix->count * sizeof(double));
    }
    if (matrix->lines) {
        memmove(matrix->lines, matrix->lines + 1, matrix->rows * sizeof(int));
    }
    g_auto(GStrv) labels = matrix->labels;
    matrix->labels = labels ? g_strdupv(labels + 1) : NULL;
}

void sn_matrix_drop_numbering(sn_matrix *matrix)
{
    if (matrix->row_of || matrix->imaginary || !matrix->lines || matrix->layers > 1 || matrix->count < 6) {
        return;
    }
    /* A column of numbers is believed only under a header; without one it may be data. */
    const bool column = matrix->columns == matrix->rows + 1 && matrix->column_labels && !matrix->labels;
    if (column) {
        sn_matrix_transpose(matrix);
    }
    if (matrix->rows == matrix->columns + 1 && !matrix->column_labels && first_row_counts(matrix)) {
        sn_matrix_drop_header(matrix);
        sn_matrix_remark(matrix, "the first %s only numbers the others", column ? "column" : "row");
        matrix->column_labels = g_strdupv(matrix->labels);
    }
    if (column) {
        sn_matrix_transpose(matrix);
    }
}
