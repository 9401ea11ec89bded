#include "formats/arrays.h"

#include "formats/rows.h"

#include <string.h>

static void clear_array(void *item)
{
    g_free(((sn_named_array *)item)->name);
    g_free(((sn_named_array *)item)->shape);
}

GArray *sn_arrays_new(void)
{
    GArray *arrays = g_array_new(false, false, sizeof(sn_named_array));
    g_array_set_clear_func(arrays, clear_array);
    return arrays;
}

void sn_arrays_add(GArray *arrays, const char *name, const size_t *lengths, size_t axes, bool is_field, void *handle)
{
    sn_named_array array = {.name = g_strdup(name),
                            .shape = sn_shape_text(lengths, axes),
                            .count = 1,
                            .is_field = is_field,
                            .handle = handle};
    for (size_t axis = 0; axis < axes; axis++) {
        array.count *= (double)lengths[axis];
    }
    g_array_append_val(arrays, array);
}

static void refuse_choice(const GArray *arrays, const char *name, const char *path, sn_error *err)
{
    enum { LONGEST_LIST = 600 };
    g_autoptr(GString) list = g_string_new(NULL);
    guint listed = 0;
    for (; listed < arrays->len && list->len < LONGEST_LIST; listed++) {
        const sn_named_array *array = &g_array_index(arrays, sn_named_array, listed);
        g_autofree char *shown = sn_cell_text((sn_cell){array->name, strnlen(array->name, 80)});
        g_string_append_printf(list, "%s%s (%.60s)", listed ? ", " : "", shown, array->shape);
    }
    g_string_append(list, listed < arrays->len ? " and more" : "");
    const sn_where where = {path, 0};
    if (name) {
        sn_fail_at(err, SN_BAD_INPUT, where, "it has no matrix '%.60s'; name one of: %s", name, list->str);
    } else {
        g_autofree char *file = g_path_get_basename(path);
        sn_fail_at(err, SN_BAD_INPUT, where, "it holds %s; name one, as %s:NAME", list->str, file);
    }
}

const sn_named_array *sn_arrays_choose(const GArray *arrays, const char *name, const char *path, sn_error *err)
{
    const sn_named_array *chosen[2] = {NULL}; /* among variables, and among fields */
    size_t matches[2] = {0};
    for (guint i = 0; i < arrays->len; i++) {
        const sn_named_array *array = &g_array_index(arrays, sn_named_array, i);
        if (name ? strcmp(name, array->name) == 0 : array->count > 1 || arrays->len == 1) {
            chosen[array->is_field] = array;
            matches[array->is_field]++;
        }
    }
    const bool among_fields = matches[0] == 0;
    if (matches[among_fields] != 1) {
        refuse_choice(arrays, name, path, err);
        return NULL;
    }
    return chosen[among_fields];
}
