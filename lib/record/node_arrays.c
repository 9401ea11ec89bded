/* A summary stays small however large the network: its long lists of numbers go into files. */
#include "formats/npy.h"
#include "record/summary.h"

static bool is_long_list_of_numbers(const json_t *value)
{
    enum { MOST_IN_SUMMARY = 50000 };
    bool numbers = json_array_size(value) > MOST_IN_SUMMARY;
    for (size_t i = 0; numbers && i < json_array_size(value); i++) {
        numbers = json_is_number(json_array_get(value, i)) || json_is_null(json_array_get(value, i));
    }
    return numbers;
}

static json_t *moved(const json_t *list, const char *stem, sn_sink *sink, sn_error *err)
{
    const size_t count = json_array_size(list);
    const size_t header = SN_NPY_HEADER / sizeof(double);
    g_autofree double *file = g_new(double, header + count);
    sn_npy_header((char *)file, &count, 1, false);
    for (size_t i = 0; i < count; i++) {
        file[header + i] = sn_json_double(json_array_get(list, i));
    }
    g_autofree char *name = g_strconcat(stem, ".npy", NULL);
    sn_sink_put(sink, name, file, (header + count) * sizeof *file, err);
    return json_pack("{ss}", "file", name);
}

/* Returns what should stand in the value's place, or NULL if it stays. */
static json_t *move_within(json_t *value, const char *stem, sn_sink *sink, sn_error *err)
{
    if (is_long_list_of_numbers(value)) {
        return moved(value, stem, sink, err);
    }
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
        g_autofree char *inner =
            g_strconcat(stem, g_str_has_suffix(stem, "/") ? "" : "_", json_object_iter_key(at), NULL);
        json_t *pointer = move_within(json_object_iter_value(at), inner, sink, err);
        if (pointer) {
            json_object_iter_set_new(value, at, pointer);
        }
    }
    for (size_t i = 0; json_is_object(json_array_get(value, i)); i++) {
        g_autofree char *inner = g_strdup_printf("%s_%zu", stem, i);
        move_within(json_array_get(value, i), inner, sink, err);
    }
    return NULL;
}

void sn_move_node_arrays(json_t *summary, sn_sink *sink, sn_error *err)
{
    move_within(summary, "nodes/", sink, err);
}
