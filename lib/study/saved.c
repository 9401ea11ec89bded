#include "study/saved.h"

#include "formats/run_folder.h"
#include "plugin/plugin.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

struct sn_shared_settings {
    sn_value *shared;     /* what every point so far has alike */
    GHashTable *files[2]; /* from a name to its path, as written in the scenario and in an option */
};

sn_shared_settings *sn_shared_settings_new(void)
{
    sn_shared_settings *common = g_new0(sn_shared_settings, 1);
    for (size_t i = 0; i < SN_COUNT(common->files); i++) {
        common->files[i] = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    }
    return common;
}

void sn_shared_settings_free(sn_shared_settings *common)
{
    sn_value_free(common->shared);
    g_hash_table_unref(common->files[0]);
    g_hash_table_unref(common->files[1]);
    g_free(common);
}

/* Drops from a map what `other` does not have too, and says whether anything of the value is left. */
static bool keep_shared(sn_value *value, const sn_value *other)
{
    const bool users_own = value->kind != SN_MAP && value->where.file; /* and so no default */
    if (users_own || !other || other->kind != value->kind) {
        return false;
    }
    if (value->kind != SN_MAP) {
        g_autoptr(GString) ours = g_string_new(NULL);
        g_autoptr(GString) theirs = g_string_new(NULL);
        sn_value_write(value, -1, ours);
        sn_value_write(other, -1, theirs);
        return g_string_equal(ours, theirs);
    }
    for (guint i = value->items->len; i-- > 0;) {
        if (!keep_shared(sn_value_item(value, i), sn_value_child(other, sn_value_item(value, i)->key))) {
            g_ptr_array_remove_index(value->items, i);
        }
    }
    return value->items->len > 0;
}

static void gather_files(sn_shared_settings *common, const sn_value *value)
{
    if (value->file) {
        g_hash_table_insert(common->files[value->from_option], g_strdup(value->text), g_strdup(value->file));
    }
    for (size_t i = 0; i < sn_value_unpacked_length(value); i++) {
        gather_files(common, sn_value_item(value, i));
    }
}

void sn_shared_settings_add(sn_shared_settings *common, const sn_scenario *built)
{
    common->shared = common->shared ? common->shared : sn_value_copy(built->root);
    keep_shared(common->shared, built->root);
    gather_files(common, built->root);
}

/* Says whether it found any. */
static bool mark_files(const sn_shared_settings *common, sn_value *value)
{
    if (value->kind == SN_SCALAR && g_strcmp0(value->key, "label") != 0) {
        g_free(value->file);
        value->file = g_strdup(g_hash_table_lookup(common->files[value->from_option], value->text));
    }
    bool found = value->file != NULL;
    for (size_t i = 0; i < sn_value_unpacked_length(value); i++) {
        found |= mark_files(common, sn_value_item(value, i));
    }
    return found;
}

/* A saved file gets a new name, so its value keeps the old one as a label. */
static void label_files(const sn_shared_settings *common, sn_value *list)
{
    for (size_t i = 0; i < sn_value_length(list); i++) {
        sn_value *item = sn_value_item(list, i);
        if (!mark_files(common, item) || (item->kind == SN_MAP && sn_value_child(item, "label"))) {
            continue;
        }
        g_autofree char *label = sn_level_label(item, i);
        list->items->pdata[i] = sn_labelled(label, "value", item);
    }
}

static void fill_defaults(const sn_sweep *sweep, sn_value *map, const sn_value *shared, const char *prefix)
{
    for (size_t i = 0; i < sn_value_length(shared); i++) {
        const sn_value *item = sn_value_item(shared, i);
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", item->key, NULL);
        sn_value *own = sn_value_child(map, item->key);
        if (sn_sweep_varies(sweep, path)) {
            continue;
        }
        if (!own) {
            own = item->kind == SN_MAP ? sn_value_new(SN_MAP, item->where) : sn_value_copy(item);
            sn_value_put(map, item->key, own);
        }
        if (own->kind == SN_MAP && item->kind == SN_MAP) {
            fill_defaults(sweep, own, item, path);
            if (!sn_value_length(own)) {
                g_ptr_array_remove(map->items, own);
            }
        }
    }
}

void sn_shared_settings_apply(const sn_shared_settings *common, sn_sweep *sweep, sn_scenario *saved)
{
    fill_defaults(sweep, saved->root, common->shared, "");
    mark_files(common, saved->root);
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        label_files(common, sn_value_child(sweep->block, axis->key));
    }
}

static void name_files_by_content(const sn_value *value, GHashTable *texts, sn_error *err)
{
    for (size_t i = 0; i < sn_value_unpacked_length(value); i++) {
        name_files_by_content(sn_value_item(value, i), texts, err);
    }
    if (!value->file) {
        return;
    }
    g_autofree char *source = sn_matrix_file(value->file);
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) file = value->array ? NULL : g_mapped_file_new(source, false, &failure);
    if (failure) {
        sn_fail(err, SN_FAILED, "%s", failure->message);
        return;
    }
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : g_bytes_ref(value->array);
    const uint64_t digest = XXH3_64bits(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
    g_hash_table_insert(texts, (void *)value, g_strdup_printf("%" PRIx64 "%s", digest, value->file + strlen(source)));
}

char *sn_scenario_identity(const sn_scenario *scenario, const GPtrArray *plugins, sn_error *err)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    name_files_by_content(scenario->root, texts, err);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s %d %d ", SN_VERSION, SN_FORMAT, SN_NUMERICS);
    sn_value_write_as(scenario->root, -1, texts, text);
    for (size_t i = 0; plugins && i < plugins->len; i++) {
        g_string_append(text, ((const sn_plugin *)plugins->pdata[i])->sha256);
    }
    return g_strdup_printf("%016" PRIx64, (uint64_t)XXH3_64bits(text->str, text->len));
}
