/* The named arrays in a .mat or .npz file, and which of them the user means. */
#include "formats/readers.h"

#include <string.h>

void sn_arrays_add(GPtrArray *arrays, const char *name, const size_t *lengths, size_t axes, bool is_field, void *handle)
{
    g_autofree char *shape = sn_shape_text(lengths, axes);
    sn_named_array *array = g_malloc(sizeof *array + strlen(name) + 1);
    *array = (sn_named_array){.count = 1, .is_field = is_field, .handle = handle};
    g_strlcpy(array->shape, shape, sizeof array->shape);
    memcpy(array->name, name, strlen(name) + 1);
    for (size_t axis = 0; axis < axes; axis++) {
        array->count *= (double)lengths[axis];
    }
    g_ptr_array_add(arrays, array);
}

static void *refuse_choice(const GPtrArray *arrays, const char *name, const char *path, sn_error *err)
{
    enum { LONGEST_LIST = 600 };
    g_autoptr(GString) list = g_string_new(NULL);
    guint listed = 0;
    for (; listed < arrays->len && list->len < LONGEST_LIST; listed++) {
        const sn_named_array *array = arrays->pdata[listed];
        g_autofree char *shown = sn_cell_text((sn_cell){array->name, strnlen(array->name, 80)});
        g_string_append_printf(list, "%s%s (%s)", listed ? ", " : "", shown, array->shape);
    }
    g_string_append(list, listed < arrays->len ? " and more" : "");
    g_autofree char *file = g_path_get_basename(path);
    return name ? sn_refuse_file(path, err, "it has no matrix '%.60s'; name one of: %s", name, list->str)
                : sn_refuse_file(path, err, "it holds %s; name one, as %s:NAME", list->str, file);
}

const sn_named_array *sn_arrays_choose(const GPtrArray *arrays, const char *name, const char *path, sn_error *err)
{
    const sn_named_array *chosen[2] = {NULL}; /* among variables, and among fields */
    size_t matches[2] = {0};
    for (guint i = 0; i < arrays->len; i++) {
        const sn_named_array *array = arrays->pdata[i];
        if (name ? strcmp(name, array->name) == 0 : array->count > 1 || arrays->len == 1) {
            chosen[array->is_field] = array;
            matches[array->is_field]++;
        }
    }
    const bool among_fields = matches[0] == 0;
    return matches[among_fields] == 1 ? chosen[among_fields] : refuse_choice(arrays, name, path, err);
}
