/* Loading, changing and saving a scenario. */
#include "formats/npy.h"
#include "scenario/lookup.h"
#include "util/limits.h"
#include "util/text.h"

#include <string.h>

static const char SAVED_HEADING[] = "# Every setting of this run, defaults included.\n";

static sn_scenario *wrap(sn_value *root, const char *file, GHashTable *files)
{
    sn_scenario *scenario = g_new0(sn_scenario, 1);
    scenario->root = root;
    scenario->file = sn_intern(file);
    scenario->keys = g_ptr_array_new();
    scenario->files = files;
    scenario->readings = g_ptr_array_new();
    scenario->memory = g_ptr_array_new_with_free_func(g_free);
    scenario->matrices = g_ptr_array_new_with_free_func((GDestroyNotify)sn_matrix_free);
    return scenario;
}

static void expand_names(sn_value *root)
{
    for (const char *const *named = sn_named_sections; *named; named++) {
        const sn_value *name = sn_value_find(root, *named);
        const char *dot = strchr(*named, '.');
        if (name && name->kind == SN_SCALAR) {
            sn_value *section = sn_value_new(SN_MAP, name->where);
            sn_value_put(section, "name", sn_value_copy(name));
            sn_value_put(dot ? sn_value_child(root, "network") : root, dot ? dot + 1 : *named, section);
        }
    }
}

sn_scenario *sn_scenario_empty(void)
{
    return sn_scenario_parse("{}", 2, "", &(sn_error){0});
}

sn_scenario *sn_scenario_parse(const char *text, size_t length, const char *path, sn_error *err)
{
    g_autoptr(sn_value) root = sn_value_parse(text, length, path, err);
    if (!root || root->kind != SN_MAP) {
        sn_fail_at(err, SN_BAD_INPUT, root ? root->where : (sn_where){0},
                   "a scenario is a set of 'key: value' lines, such as 'model: power-control'; see 'sirnet example'");
        return NULL;
    }
    g_ptr_array_remove(root->items, sn_value_child(root, "$schema")); /* it is for the editor */
    expand_names(root);
    return wrap(g_steal_pointer(&root), path,
                g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)sn_matrix_free));
}

/* A saved copy has the defaults and wider spacing, so it may be longer than the scenario that was accepted. */
static int most_megabytes(const char *path)
{
    char start[sizeof SAVED_HEADING];
    const bool is_saved = g_file_test(path, G_FILE_TEST_IS_REGULAR) && sn_read_start(path, start, sizeof start) &&
                          strcmp(start, SAVED_HEADING) == 0;
    return is_saved ? 4 * SN_MAX_SCENARIO_MB : SN_MAX_SCENARIO_MB;
}

sn_scenario *sn_scenario_load(const sn_context *context, const char *path, sn_error *err)
{
    g_autofree char *text = sn_read_text(path, most_megabytes(path), "put large matrices in files", err);
    if (!text) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "it is not text; give a scenario, in YAML or JSON");
    }
    sn_scenario *scenario = text ? sn_scenario_parse(text, strlen(text), path, err) : NULL;
    if (scenario) {
        scenario->context = context;
    }
    return scenario;
}

sn_scenario *sn_scenario_copy(const sn_scenario *scenario)
{
    sn_scenario *copy = wrap(sn_value_copy(scenario->root), scenario->file, g_hash_table_ref(scenario->files));
    copy->context = scenario->context;
    copy->format = scenario->format;
    copy->in_study = scenario->in_study;
    return copy;
}

void sn_scenario_free(sn_scenario *scenario)
{
    if (scenario) {
        sn_value_free(scenario->root);
        g_ptr_array_unref(scenario->keys);
        g_ptr_array_unref(scenario->readings);
        g_clear_pointer(&scenario->node_of_label, g_hash_table_unref);
        g_hash_table_unref(scenario->files);
        g_ptr_array_unref(scenario->memory);
        g_ptr_array_unref(scenario->matrices);
        g_free(scenario);
    }
}

void *sn_keep(sn_scenario *scenario, void *memory)
{
    g_ptr_array_add(scenario->memory, memory);
    return memory;
}

static size_t length_without_unit(const char *name)
{
    const char *units[] = {"_per_w", "_per_mw", "_w", "_mw", "_dbm", "_db", "_ms"};
    for (size_t i = 0; i < SN_COUNT(units); i++) {
        if (g_str_has_suffix(name, units[i])) {
            return strlen(name) - strlen(units[i]);
        }
    }
    return strlen(name);
}

static void drop_other_units(sn_value *map, const char *name)
{
    const size_t stem = length_without_unit(name);
    for (size_t i = sn_value_length(map); map->kind == SN_MAP && i-- > 0;) {
        const char *other = sn_value_item(map, i)->key;
        if (strcmp(other, name) != 0 && length_without_unit(other) == stem && strncmp(other, name, stem) == 0) {
            g_ptr_array_remove_index(map->items, (guint)i);
        }
    }
}

sn_status sn_tree_put(sn_value *root, const char *path, sn_value *value, sn_error *err)
{
    g_auto(GStrv) names = g_strsplit(path, ".", 32);
    g_autoptr(sn_value) owned = value;
    sn_value *parent = root;
    for (char **name = names; *name; name++) {
        sn_value *child = sn_value_child(parent, *name);
        if (parent->kind == SN_LIST && !child) {
            return sn_fail_at(err, SN_BAD_INPUT, value->where,
                              "%s: the list has %zu items, counted from 0, and no '%s'", path, sn_value_length(parent),
                              *name);
        }
        if (!name[1]) {
            drop_other_units(parent, *name);
            sn_value_put(parent, *name, g_steal_pointer(&owned));
            return SN_OK;
        }
        if (!child || child->kind == SN_SCALAR) {
            child = sn_value_new(SN_MAP, value->where);
            drop_other_units(parent, *name);
            sn_value_put(parent, *name, child);
        }
        parent = child;
    }
    return sn_fail_at(err, SN_BAD_INPUT, value->where, "the key is empty; write KEY=VALUE, such as links.delay=4");
}

sn_status sn_scenario_set(sn_scenario *scenario, const char *path, const sn_value *value, sn_error *err)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    const sn_status status = sn_tree_put(scenario->root, lower, sn_value_copy(value), err);
    expand_names(scenario->root);
    return status;
}

sn_status sn_scenario_assign(sn_scenario *scenario, const char *assignment, sn_error *err)
{
    g_auto(GStrv) parts = g_strsplit(assignment, "=", 2);
    g_autofree char *origin = g_strdup_printf("--set %.200s", assignment);
    if (g_strv_length(parts) != 2 || !*parts[1]) {
        return sn_fail(err, SN_BAD_INPUT, "%s: write KEY=VALUE, such as links.delay=4", origin);
    }
    g_autoptr(sn_value) value = sn_value_parse_option(parts[1], origin, err);
    return value ? sn_scenario_set(scenario, g_strstrip(parts[0]), value, err) : err->status;
}

sn_status sn_scenario_set_array(sn_scenario *scenario, const char *path, const double *values, size_t axes,
                                const size_t *shape, bool is_complex, sn_error *err)
{
    g_autofree char *origin = g_strdup_printf("the array for %.200s", path);
    const sn_where where = {sn_intern(origin), 0};
    double count = 1;
    for (size_t axis = 0; axis < axes && axes <= SN_MAX_RANK; axis++) {
        count *= (double)shape[axis];
    }
    if (axes > SN_MAX_RANK || count == 0 || count > SN_MAX_MATRIX_VALUES) {
        return sn_fail_at(err, SN_BAD_INPUT, where, "give it at most %d axes, and from 1 to %d numbers", SN_MAX_RANK,
                          SN_MAX_MATRIX_VALUES);
    }
    const size_t length = (size_t)count * (is_complex ? 2 : 1) * sizeof *values;
    char *bytes = g_try_malloc(SN_NPY_HEADER + length);
    if (!bytes) {
        return sn_fail_at(err, SN_BAD_INPUT, where, "there is no memory for its %.1f GB; use a smaller one",
                          (double)length / 1e9);
    }
    sn_npy_header(bytes, shape, axes, is_complex);
    memcpy(bytes + SN_NPY_HEADER, values, length);
    g_autoptr(sn_value) value = sn_value_new(SN_SCALAR, where);
    value->array = g_bytes_new_take(bytes, SN_NPY_HEADER + length);
    value->text = g_strcanon(g_strdup_printf("%.200s.npy", path), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '_');
    value->file = g_strdup(value->text);
    return sn_scenario_set(scenario, path, value, err);
}

/* Copies each named file into data/, once, and gives the value a text that points there. `saved` maps a path to its new
 * name. */
static void save_files(const sn_value *value, sn_sink *sink, GHashTable *saved, GHashTable *texts, sn_error *err)
{
    for (size_t i = 0; i < sn_value_unpacked_length(value); i++) {
        save_files(sn_value_item(value, i), sink, saved, texts, err);
    }
    if (!value->file) {
        return;
    }
    g_autofree char *source = sn_matrix_file(value->file);
    if (!g_hash_table_contains(saved, source)) {
        g_autofree char *base = g_path_get_basename(source);
        g_autofree char *number = g_strdup_printf("%u-", g_hash_table_size(saved));
        /* A file that was saved before keeps its name. */
        char *name = g_strconcat("data/", g_str_has_prefix(base, number) ? "" : number, base, NULL);
        g_hash_table_insert(saved, g_strdup(source), name);
        if (value->array) {
            sn_sink_share(sink, name, value->array, err);
        } else {
            sn_sink_copy(sink, source, name, err);
        }
    }
    g_hash_table_insert(texts, (void *)value,
                        g_strconcat(g_hash_table_lookup(saved, source), value->file + strlen(source), NULL));
}

sn_status sn_scenario_save(const sn_scenario *scenario, sn_sink *sink, sn_error *err)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GHashTable) saved = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    save_files(scenario->root, sink, saved, texts, err);
    g_autoptr(GString) yaml = g_string_new(SAVED_HEADING);
    sn_value_write_as(scenario->root, 0, texts, yaml);
    return err->status != SN_OK ? err->status : sn_sink_put(sink, "scenario.yaml", yaml->str, yaml->len, err);
}
