/* Readers of lists and matrices, written inline or kept in files. */
#include "formats/npy.h"
#include "formats/readers.h"
#include "scenario/lookup.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <string.h>

void sn_reject_entry(sn_scenario *scenario, const char *path, const sn_matrix *matrix, size_t index, const char *format,
                     ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const char *place =
        matrix->rows > 1 && matrix->columns > 1
            ? sn_format(scenario, "[%zu][%zu]", sn_matrix_row(matrix, index), sn_matrix_column(matrix, index))
        : matrix->count > 1 ? sn_format(scenario, "[%zu]", index)
                            : "";
    sn_reject_at(scenario, sn_matrix_where(matrix, index), "%s%s %s", sn_spelt(scenario, path), place, message);
}

static bool read_item(const char *text, sn_matrix *matrix, size_t at)
{
    double imaginary = 0;
    const bool good = sn_parse_number(text, &matrix->values[at]) ||
                      (!strchr(text, ',') && sn_cell_number(sn_cell_of(text), &matrix->values[at], &imaginary));
    if (good && imaginary != 0) {
        matrix->imaginary = matrix->imaginary ? matrix->imaginary : g_new0(double, matrix->count);
        matrix->imaginary[at] = imaginary;
    }
    return good;
}

static void read_row(sn_scenario *scenario, const char *path, const sn_value *row, sn_matrix *matrix, size_t index)
{
    matrix->lines[index % matrix->rows] = row->where.line;
    if (row->kind != SN_LIST || sn_value_length(row) != matrix->columns) {
        sn_reject_at(scenario, row->where,
                     "%s: row %zu has %zu numbers but row 0 has %zu; write each row as [a, b, ...], all of one length",
                     path, index, sn_value_length(row), matrix->columns);
    }
    const char *packed = row->packed ? row->packed->texts : NULL;
    for (size_t i = 0; i < matrix->columns && !sn_failed(scenario); i++) {
        const char *text = packed ? packed : sn_value_item(row, i)->text;
        const size_t at = index * matrix->columns + i;
        if (!text || !read_item(text, matrix, at)) {
            sn_reject_entry(scenario, path, matrix, at, "is '%.60s'; write numbers, with commas between them",
                            text ? text : "a list");
        }
        packed = packed ? packed + strlen(packed) + 1 : NULL;
    }
}

static sn_matrix *read_inline(sn_scenario *scenario, const char *path, const sn_value *value)
{
    size_t shape[SN_MAX_RANK] = {1, 1, 1, 1};
    size_t axes = 0;
    const sn_value number = {.kind = SN_SCALAR};
    for (const sn_value *list = value; axes < SN_MAX_RANK && shape[SN_MAX_RANK - 1] && list->kind == SN_LIST; axes++) {
        memmove(shape, shape + 1, (SN_MAX_RANK - 1) * sizeof *shape);
        shape[SN_MAX_RANK - 1] = sn_value_length(list);
        list = list->packed ? &number : sn_value_length(list) ? sn_value_item(list, 0) : list;
    }
    if (!shape[3] || (double)shape[0] * (double)shape[1] * (double)shape[2] * (double)shape[3] > 2e7) {
        sn_reject(scenario, path, "%s: its rows must hold numbers, and all be of one length", path);
        return NULL;
    }
    const bool rows = axes > 1;
    sn_matrix *matrix = sn_matrix_new(shape[0] * shape[1], shape[2], shape[3]);
    matrix->stacks = shape[0];
    matrix->file = g_strdup(value->where.file);
    matrix->lines = g_new0(int, matrix->rows);
    for (size_t l = 0; l < matrix->layers; l++) {
        const sn_value *stack = axes == SN_MAX_RANK ? sn_value_item(value, l / shape[1]) : value;
        if (axes == SN_MAX_RANK && sn_value_length(stack) != shape[1]) {
            sn_reject(scenario, path, "%s: stack %zu is not the size of the first; make them alike", path,
                      l / shape[1]);
            break;
        }
        const sn_value *layer = axes > 2 ? sn_value_item(stack, l % shape[1]) : value;
        if (rows && sn_value_length(layer) != matrix->rows) {
            sn_reject(scenario, path, "%s: matrix %zu is not the size of the first; make them alike", path, l);
        }
        for (size_t r = 0; r < matrix->rows && !sn_failed(scenario); r++) {
            read_row(scenario, path, rows ? sn_value_item(layer, r) : value, matrix, l * matrix->rows + r);
        }
    }
    return matrix;
}

/* What a file gives depends on what is wanted of it. */
static const char *cache_key(sn_scenario *scenario, const char *file, const sn_entry *entry, const sn_wanted *wanted)
{
    uint64_t names = 0;
    for (char **name = wanted->names; name && *name; name++) {
        names = names * 1000003 + g_str_hash(*name);
    }
    return sn_format(scenario, "%s%s %d %zu %" PRIx64 " %s", entry->key->path, entry->spelling->suffix, wanted->form,
                     wanted->rows, names, file);
}

static sn_matrix *read_file_once(sn_scenario *scenario, const char *path, const sn_entry *entry,
                                 const sn_wanted *wanted)
{
    const char *file = sn_entry_file(scenario, entry);
    const char *known_as = cache_key(scenario, file, entry, wanted);
    if (!g_hash_table_contains(scenario->files, known_as)) {
        g_autofree char *stem = sn_matrix_file(file);
        if (!g_file_test(stem, G_FILE_TEST_IS_REGULAR)) {
            sn_reject(scenario, path, "%s is '%.200s', which is neither a number nor a file beside the scenario; %s",
                      entry->name, entry->value->text, sn_entry_remedy(scenario, entry, 0));
            return NULL;
        }
        sn_matrix *matrix = sn_matrix_read(file, wanted, &scenario->error);
        if (!matrix) {
            return NULL;
        }
        g_hash_table_insert(scenario->files, g_strdup(known_as), matrix);
    }
    return sn_matrix_copy(g_hash_table_lookup(scenario->files, known_as));
}

static sn_matrix *read_scalar(sn_scenario *scenario, const char *path, const sn_entry *entry, const sn_wanted *wanted)
{
    const sn_value *value = entry->value;
    if (value->array) {
        /* These forms are the large ones, and sn_heed_file leaves their values alone. */
        const bool shares = wanted->form == SN_FORM_SQUARE || wanted->form == SN_FORM_GRID;
        sn_matrix *shared = shares ? sn_share_npy(value->array, value->where.file) : NULL;
        if (shared) {
            sn_require_room((double)shared->count, value->where.file, &scenario->error);
            return shared;
        }
        return sn_read_npy(g_bytes_get_data(value->array, NULL), g_bytes_get_size(value->array), value->where.file,
                           &scenario->error);
    }
    double number;
    if (sn_parse_number(value->text, &number)) {
        sn_matrix *matrix = sn_matrix_new(1, 1, 1);
        matrix->values[0] = number;
        matrix->file = g_strdup(value->where.file);
        matrix->lines = g_memdup2(&value->where.line, sizeof(int));
        return matrix;
    }
    /* Copies of a scenario share their files, and may be built on different threads. */
    static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&reading);
    sn_matrix *matrix = read_file_once(scenario, path, entry, wanted);
    pthread_mutex_unlock(&reading);
    return matrix;
}

static void convert(sn_scenario *scenario, const char *path, const sn_entry *entry, const sn_wanted *wanted,
                    sn_matrix *matrix)
{
    if (entry->key->squared) {
        sn_matrix_unshare(matrix);
        sn_matrix_square_magnitudes(matrix);
    }
    if (matrix->imaginary && !entry->key->complex_ok) {
        sn_reject(scenario, path, "%s holds complex numbers; %s", entry->name,
                  strcmp(path, "network.gains") == 0 ? "for channel coefficients, name the key network.coefficients"
                                                     : "give real ones");
    }
    if (matrix->unweighted && entry->spelling->convert) {
        sn_reject(scenario, path, "%s: the file lists links but no values; add a column of them", entry->name);
    }
    for (size_t i = 0; !sn_failed(scenario) && i < matrix->count; i++) {
        const double written = matrix->values[i];
        double value = written;
        if (matrix->imaginary && !isfinite(matrix->imaginary[i])) {
            sn_reject_entry(scenario, path, matrix, i, "has an imaginary part of %g; write a finite number",
                            matrix->imaginary[i]);
        } else if (sn_entry_admits(entry, &value)) {
            if (value != written || signbit(value) != signbit(written)) {
                sn_matrix_unshare(matrix);
                matrix->values[i] = value;
            }
        } else if (isnan(written)) {
            sn_reject_entry(scenario, path, matrix, i, "has no value; %s",
                            wanted->missing ? wanted->missing : "write a number");
        } else {
            sn_reject_entry(scenario, path, matrix, i, "is %.15g; %s", written,
                            wanted->form == SN_FORM_SERIES ? "write 0 or more, or -1 for a lost message"
                                                           : sn_entry_remedy(scenario, entry, written));
        }
    }
    /* An absent entry is 0 in the key's own unit: no coupling, and not 0 dB. */
    const sn_entry unconverted = {entry->key, .spelling = sn_spellings(SN_NO_UNIT)};
    if (matrix->count < (matrix->edge_list ? SN_MAX(matrix->rows, scenario->nodes) : matrix->rows) * matrix->columns &&
        !sn_entry_admits(&unconverted, &(double){0})) {
        sn_reject(scenario, path, "%s: the sparse file leaves entries out, but none may be 0; give them all",
                  entry->name);
    }
}

sn_matrix *sn_shared_numbers(sn_scenario *scenario, const char *path, sn_form form, size_t rows)
{
    sn_entry entry = sn_entry_read(scenario, path);
    const sn_value *value = entry.value;
    if (value && value->kind == SN_MAP && sn_value_length(value) && g_ascii_isdigit(*sn_value_item(value, 0)->key)) {
        sn_reject(scenario, path, "%s is no list that is written out, so one item cannot be set; give all its numbers",
                  entry.name);
    } else if (value && (value->kind == SN_SCALAR ? !*value->text : value->kind == SN_MAP || !sn_value_length(value))) {
        sn_reject(scenario, path, "%s holds no numbers; give %s", entry.name, entry.key->help);
    }
    if (!value || sn_failed(scenario)) {
        return NULL;
    }
    const sn_wanted wanted = sn_wanted_by(scenario, &entry, form, rows);
    sn_matrix *matrix =
        value->kind == SN_LIST ? read_inline(scenario, path, value) : read_scalar(scenario, path, &entry, &wanted);
    g_ptr_array_add(scenario->matrices, matrix);
    if (!matrix || sn_failed(scenario)) {
        return NULL;
    }
    sn_heed_file(scenario, &wanted, &entry, matrix);
    if (form == SN_FORM_SQUARE) {
        sn_matrix_drop_numbering(matrix);
    }
    convert(scenario, path, &entry, &wanted, matrix);
    sn_matrix_align(matrix, scenario->labels, scenario->nodes, &scenario->error);
    const bool links = form == SN_FORM_SQUARE || form == SN_FORM_LINKS;
    if (links && matrix->rows_are == SN_TRANSMITTERS && matrix->rows == matrix->columns) {
        sn_matrix_transpose(matrix);
    }
    if (value->file) {
        sn_record_reading(scenario, path, &wanted, matrix);
    }
    const bool may_be_sparse = (links || form == SN_FORM_ANY) && matrix->rows > 1 && matrix->columns > 1;
    if (!may_be_sparse) {
        sn_matrix_make_dense(matrix, &scenario->error);
    }
    return sn_failed(scenario) ? NULL : matrix;
}

sn_matrix *sn_numbers_as(sn_scenario *scenario, const char *path, sn_form form, size_t rows)
{
    sn_matrix *matrix = sn_shared_numbers(scenario, path, form, rows);
    if (matrix) {
        sn_matrix_unshare(matrix);
    }
    return matrix;
}

const sn_matrix *sn_numbers(sn_scenario *scenario, const char *path)
{
    sn_matrix *matrix = sn_numbers_as(scenario, path, SN_FORM_ANY, 0);
    return matrix && sn_matrix_make_dense(matrix, &scenario->error) == SN_OK ? matrix : NULL;
}

const char *sn_shape_hint(const sn_matrix *matrix)
{
    const bool text = !matrix->row_of && matrix->lines && matrix->rows > 1;
    return !text                                      ? ""
           : matrix->columns == 3 && matrix->rows > 3 ? "; an edge list needs the header from,to,value"
           : matrix->columns == 2 || matrix->columns == 2 * matrix->rows
               ? "; if the commas are decimal ones, use points, or make a file's first line sep=;"
               : "";
}

double *sn_per_node(sn_scenario *scenario, const char *path, size_t count)
{
    const sn_matrix *matrix = sn_numbers_as(scenario, path, SN_FORM_VECTOR, count);
    double *values = sn_new(scenario, double, count);
    if (!matrix) {
        return values;
    }
    /* One number that bears a node's name is that node's alone. */
    const bool for_all =
        matrix->count == 1 && !(matrix->labels && scenario->labels &&
                                g_strv_contains((const char *const *)scenario->labels, *matrix->labels));
    if (!for_all && (matrix->count != count || SN_MAX(matrix->rows, matrix->columns) != count)) {
        const char *hint = matrix->headings && matrix->rows > 1 && matrix->columns > 1
                               ? sn_format(scenario, "; in a wider table, head its column '%s'",
                                           strrchr(sn_spelt(scenario, path), '.') + 1)
                           : matrix->columns == 2 ? sn_shape_hint(matrix)
                                                  : "";
        sn_reject(scenario, path,
                  "%s has %zu numbers (%zu by %zu), but there are %zu nodes; give one for all, or one for each%s",
                  sn_spelt(scenario, path), matrix->count, matrix->rows, matrix->columns, count, hint);
        return values;
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = matrix->values[for_all ? 0 : i];
    }
    return values;
}

sn_extent sn_range(sn_scenario *scenario, const char *path)
{
    const sn_matrix *matrix = sn_numbers(scenario, path);
    if (!matrix || matrix->count != 2 || matrix->values[0] > matrix->values[1]) {
        sn_reject(scenario, path, "%s must be two numbers, the lower first, such as [0, 8]", path);
        return (sn_extent){0};
    }
    return (sn_extent){matrix->values[0], matrix->values[1]};
}
