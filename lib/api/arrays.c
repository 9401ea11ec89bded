/* The arrays and columns of results. Each is read when it is first asked for, and then kept. */
#include "api/handles.h"
#include "formats/npy.h"
#include "formats/table_reader.h"
#include "util/limits.h"

#include <string.h>

static bool has_file(sirnet_results *results, const char *file)
{
    return g_strv_contains(sirnet_results_files(results), file);
}

/* NULL if there is no such table. */
static char **columns_of(sirnet_results *results, const char *file)
{
    if (!g_hash_table_contains(results->columns, file) && has_file(results, file)) {
        g_autoptr(sn_table) table = sn_table_from_stream(sn_sink_read(results->sink, file));
        g_autoptr(GStrvBuilder) names = g_strv_builder_new();
        for (int column = 0; sn_table_name(table, column); column++) {
            g_strv_builder_add(names, sn_table_name(table, column));
        }
        g_hash_table_insert(results->columns, g_strdup(file), g_strv_builder_end(names));
    }
    return g_hash_table_lookup(results->columns, file);
}

const char *const *sirnet_results_columns(sirnet_results *results, const char *table)
{
    if (!results) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    if (!sn_call_has(&call, table, "table")) {
        return NULL;
    }
    g_autofree char *file = g_strconcat(table, ".csv", NULL);
    char **columns = columns_of(results, file);
    if (!columns) {
        sn_fail(&call.err, SN_BAD_INPUT, "the results have no %.100s; sirnet_results_files lists their files", file);
    }
    return (const char *const *)columns;
}

static size_t count_lines(GBytes *bytes)
{
    size_t length;
    const char *text = g_bytes_get_data(bytes, &length);
    size_t lines = 0;
    for (size_t i = 0; i < length; i++) {
        lines += text[i] == '\n';
    }
    return lines;
}

typedef struct column {
    sn_table *table;
    int index;
    size_t most_rows;
} column;

/* Its table is NULL on failure. `row_bytes` is the memory that the caller will take for each row. */
static column open_column(sirnet_results *results, const char *name, size_t row_bytes, sn_error *err)
{
    const size_t stem = strcspn(name, ".");
    g_autofree char *named = g_strdup_printf("%.*s.csv", (int)stem, name);
    const char *const places[][2] = {
        {named, name + stem + (name[stem] == '.')}, {"limit.csv", name}, {"sweep.csv", name}, {"trials.csv", name}};
    for (size_t i = 0; i < SN_COUNT(places); i++) {
        const char *file = places[i][0];
        char **columns = columns_of(results, file);
        if (!columns || !g_strv_contains((const char *const *)columns, places[i][1])) {
            continue;
        }
        g_autoptr(GBytes) bytes = sn_sink_bytes(results->sink, file);
        const size_t rows = bytes ? count_lines(bytes) : 0;
        if (!bytes) {
            sn_fail(err, SN_FAILED, "cannot read %s from the results; check that their folder is still there", file);
        }
        sn_require_memory((double)rows * (double)row_bytes, (sn_where){file, 0}, "one column",
                          "save the results, and read the file in parts", err);
        if (err->status != SN_OK) {
            return (column){0};
        }
        sn_table *table = sn_table_from_stream(sn_sink_read(results->sink, file));
        return (column){.table = table, .index = sn_table_column(table, places[i][1]), .most_rows = rows};
    }
    sn_fail(err, SN_BAD_INPUT,
            "the results have no '%.100s'; sirnet_results_files and sirnet_results_columns list what they have", name);
    return (column){0};
}

static GBytes *read_numbers(sirnet_results *results, const char *name, sn_error *err)
{
    const column from = open_column(results, name, sizeof(double), err);
    if (!from.table) {
        return NULL;
    }
    double *values = g_new(double, from.most_rows + 1);
    size_t rows = 0;
    while (rows < from.most_rows && sn_table_next(from.table)) {
        values[rows++] = sn_table_number(from.table, from.index);
    }
    sn_table_close(from.table);
    return g_bytes_new_take(values, rows * sizeof *values);
}

/* The numbers, where they lie in the file's bytes. */
static const double *view_npy(GBytes *bytes, const char *file, sirnet_shape *shape, sn_error *err)
{
    size_t length = 0;
    const char *start = bytes ? g_bytes_get_data(bytes, &length) : NULL;
    sn_npy_layout layout;
    bool sound = start && !sn_npy_parse_header(start, length, &layout) && layout.is_native;
    if (sound) {
        *shape = (sirnet_shape){.axes = layout.axes, .is_complex = layout.kind == 'c'};
        double promised = (shape->is_complex ? 2.0 : 1.0) * sizeof(double);
        for (size_t axis = 0; axis < layout.axes; axis++) {
            shape->lengths[axis] = layout.shape[SN_MAX_RANK - layout.axes + axis];
            promised *= (double)shape->lengths[axis];
        }
        sound = promised <= (double)(length - layout.length);
    }
    if (!sound) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){file, 0}, "it is missing, cut short or changed; run it again");
        return NULL;
    }
    return (const double *)(start + layout.length);
}

const double *sirnet_results_array(sirnet_results *results, const char *name, sirnet_shape *shape)
{
    if (!results) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    if (!sn_call_has(&call, name, "name")) {
        return NULL;
    }
    g_autofree char *file = g_strconcat(name, ".npy", NULL);
    const bool is_npy = has_file(results, file);
    GBytes *bytes = g_hash_table_lookup(results->arrays, name);
    if (!bytes) {
        bytes = is_npy ? sn_sink_bytes(results->sink, file) : read_numbers(results, name, &call.err);
        g_hash_table_insert(results->arrays, g_strdup(name), bytes);
    }
    sirnet_shape unwanted;
    shape = shape ? shape : &unwanted;
    if (is_npy) {
        return view_npy(bytes, file, shape, &call.err);
    }
    if (!bytes) {
        return NULL;
    }
    *shape = (sirnet_shape){.axes = 1, .lengths = {g_bytes_get_size(bytes) / sizeof(double)}};
    return g_bytes_get_data(bytes, NULL);
}

bool sirnet_results_is_text(sirnet_results *results, const char *name)
{
    if (!results) {
        return false;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    const column from = sn_call_has(&call, name, "name") ? open_column(results, name, 0, &call.err) : (column){0};
    const char *const digests[] = {"digest", "fingerprint", NULL}; /* their digits may happen to spell a number */
    bool is_text = from.table && g_strv_contains(digests, sn_table_name(from.table, from.index));
    while (from.table && !is_text && sn_table_next(from.table)) {
        is_text = *sn_table_text(from.table, from.index) && isnan(sn_table_number(from.table, from.index));
    }
    sn_table_close(from.table);
    return is_text;
}

const char *const *sirnet_results_labels(sirnet_results *results, const char *name)
{
    enum { LABEL_BYTES = 64 }; /* a short text, its pointer and the allocator's own */
    if (!results) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    if (!sn_call_has(&call, name, "name")) {
        return NULL;
    }
    if (!g_hash_table_contains(results->labels, name)) {
        const column from = open_column(results, name, LABEL_BYTES, &call.err);
        if (!from.table) {
            return NULL;
        }
        g_autoptr(GStrvBuilder) labels = g_strv_builder_new();
        while (sn_table_next(from.table)) {
            g_strv_builder_add(labels, sn_table_text(from.table, from.index));
        }
        sn_table_close(from.table);
        g_hash_table_insert(results->labels, g_strdup(name), g_strv_builder_end(labels));
    }
    return g_hash_table_lookup(results->labels, name);
}
