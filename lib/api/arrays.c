/* The arrays and columns of results. Each is read when it is first asked for, and then kept. */
#include "api/handles.h"
#include "formats/npy.h"
#include "formats/whole_table.h"

#include <string.h>

static bool has_file(sirnet_results *results, const char *file)
{
    return g_strv_contains(sirnet_results_files(results), file);
}

/* NULL if there is no such table, and on failure. */
static sn_whole_table *table_of(sirnet_results *results, const char *file, sn_error *err)
{
    if (!g_hash_table_contains(results->tables, file) && has_file(results, file)) {
        g_autoptr(GBytes) bytes = sn_sink_require(results->sink, file, err);
        if (!bytes) {
            return NULL;
        }
        g_hash_table_insert(results->tables, g_strdup(file), sn_whole_table_new(results->sink, file, results->threads));
    }
    return g_hash_table_lookup(results->tables, file);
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
    const sn_whole_table *found = table_of(results, file, &call.err);
    if (!found) {
        sn_fail(&call.err, SN_BAD_INPUT, "the results have no %.100s; sirnet_results_files lists their files", file);
    }
    return found ? sn_whole_table_names(found) : NULL;
}

/* NULL on failure. */
static const sn_whole_column *read_column(sn_call *call, sirnet_results *results, const char *name, sn_column_form form)
{
    if (!sn_call_has(call, name, "name")) {
        return NULL;
    }
    const size_t stem = strcspn(name, ".");
    g_autofree char *named = g_strdup_printf("%.*s.csv", (int)stem, name);
    const char *const places[][2] = {
        {named, name + stem + (name[stem] == '.')}, {"limit.csv", name}, {"sweep.csv", name}, {"trials.csv", name}};
    for (size_t i = 0; i < SN_COUNT(places) && call->err.status == SN_OK; i++) {
        sn_whole_table *table = table_of(results, places[i][0], &call->err);
        if (table && g_strv_contains(sn_whole_table_names(table), places[i][1])) {
            return sn_whole_table_column(table, places[i][1], form, &call->err);
        }
    }
    sn_fail(&call->err, SN_BAD_INPUT,
            "the results have no '%.100s'; sirnet_results_files and sirnet_results_columns list what they have", name);
    return NULL;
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
    sirnet_shape unwanted;
    shape = shape ? shape : &unwanted;
    if (has_file(results, file)) {
        if (!g_hash_table_lookup(results->arrays, name)) {
            g_hash_table_insert(results->arrays, g_strdup(name), sn_sink_bytes(results->sink, file));
        }
        return view_npy(g_hash_table_lookup(results->arrays, name), file, shape, &call.err);
    }
    const sn_whole_column *column = read_column(&call, results, name, SN_AS_NUMBERS);
    if (!column) {
        return NULL;
    }
    *shape = (sirnet_shape){.axes = 1, .lengths = {column->number_rows}};
    return column->numbers;
}

bool sirnet_results_is_text(sirnet_results *results, const char *name)
{
    if (!results) {
        return false;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    const sn_whole_column *column = read_column(&call, results, name, SN_AS_EITHER);
    return column && column->is_text;
}

const char *sirnet_results_characters(sirnet_results *results, const char *name, sirnet_shape *shape)
{
    if (!results) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(results->context);
    const sn_whole_column *column = read_column(&call, results, name, SN_AS_TEXT);
    if (!column || !sn_call_has(&call, shape, "shape")) {
        return NULL;
    }
    *shape = (sirnet_shape){.axes = 2, .lengths = {column->text_rows, column->text_bytes}};
    return column->text;
}

const char *const *sirnet_results_labels(sirnet_results *results, const char *name)
{
    sirnet_shape shape;
    const char *text = sirnet_results_characters(results, name, &shape);
    if (text && !g_hash_table_contains(results->labels, name)) {
        const char **labels = g_new0(const char *, shape.lengths[0] + 1);
        for (size_t row = 0; row < shape.lengths[0]; row++) {
            labels[row] = text + row * shape.lengths[1];
        }
        g_hash_table_insert(results->labels, g_strdup(name), labels);
    }
    return text ? g_hash_table_lookup(results->labels, name) : NULL;
}
