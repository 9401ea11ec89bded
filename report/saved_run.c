/* A run folder, read back. */
#include "formats/run_folder.h"
#include "report/drawing.h"
#include "report/report.h"

enum { LONGEST_SETTING = 20000, LONGEST_LABEL = 60 };

/* An empty file has no data at all. */
static const char *text_of(GBytes *bytes)
{
    return g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "";
}

json_t *sn_saved_summary(const sn_sink *files, sn_error *err)
{
    const char *folder = sn_sink_path(files) ? sn_sink_path(files) : "memory";
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_autoptr(GBytes) text = sn_sink_bytes(files, "summary.json");
    if (!text) {
        sn_fail(err, SN_BAD_INPUT, "%s has no summary.json; name a folder that a run, sweep or limit wrote", folder);
        return NULL;
    }
    json_error_t fault;
    g_autoptr(json_t) summary = json_loadb(text_of(text), g_bytes_get_size(text), 0, &fault);
    const double format = sn_json_get(summary, "format");
    if (!summary) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, SN_MAX(fault.line, 0)}, "%s; run the scenario again",
                   fault.text);
    } else if (format > SN_FORMAT) {
        sn_fail(err, SN_BAD_INPUT, "%s is in format %g, and sirnet %s reads formats up to %d; use a newer sirnet",
                folder, format, SN_VERSION, SN_FORMAT);
    } else if (!(format >= 1)) {
        sn_fail(err, SN_BAD_INPUT, "%s names no format, so sirnet did not write it; name a run folder", path);
    }
    return err->status == SN_OK ? g_steal_pointer(&summary) : NULL;
}

static json_t *read_list(const sn_sink *files, const char *name)
{
    g_autoptr(sn_array) array = sn_array_from_stream(sn_sink_read(files, name));
    json_t *list = json_array();
    for (const double *number; (number = sn_array_row(array, json_array_size(list)));) {
        json_array_append_new(list, sn_json_number(*number));
    }
    return list;
}

/* A copy in which the long lists under nodes/ are back in their places. It shares all else with `value`. */
static json_t *with_node_lists(const json_t *value, const sn_sink *files)
{
    const char *file = json_string_value(json_object_get(value, "file"));
    if (file && g_regex_match_simple("^nodes/\\w+\\.npy$", file, 0, 0)) {
        return read_list(files, file);
    }
    if (!json_is_object(value)) {
        return json_incref((json_t *)value);
    }
    json_t *copy = json_object();
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)value, key, member)
    {
        json_object_set_new_nocheck(copy, key, with_node_lists(member, files));
    }
    return copy;
}

static void flatten(const sn_value *map, const char *prefix, json_t *settings)
{
    for (size_t i = 0; map->kind == SN_MAP && i < sn_value_length(map); i++) {
        const sn_value *item = sn_value_item(map, i);
        const bool is_name = *prefix && strcmp(item->key, "name") == 0;
        g_autofree char *key = is_name ? g_strdup(prefix) : g_strconcat(prefix, *prefix ? "." : "", item->key, NULL);
        if (item->kind == SN_MAP && !*prefix) {
            flatten(item, key, settings);
            continue;
        }
        g_autoptr(GString) text = g_string_new(item->kind == SN_SCALAR ? item->text : NULL);
        if (item->kind != SN_SCALAR) {
            sn_value_write(item, -1, text);
        }
        if (text->len > LONGEST_SETTING) { /* the hash still tells two such values apart */
            const guint hash = g_str_hash(text->str);
            g_string_append_printf(g_string_truncate(text, LONGEST_SETTING),
                                   "\u2026 (the rest is in scenario.yaml; checksum %08x)", hash);
        }
        json_object_set_new_nocheck(settings, key, json_string_nocheck(text->str));
    }
}

/* There may be thousands of outages or overrides, and the report needs only their line in the settings. */
static void drop_lists(sn_value *links)
{
    for (size_t i = links && links->kind == SN_MAP ? sn_value_length(links) : 0; i-- > 0;) {
        if (sn_value_item(links, i)->kind == SN_LIST) {
            g_ptr_array_remove_index(links->items, (guint)i);
        }
    }
}

/* A varied key comes first and shows its values, as the scenario's own value may be none of them. The network is long,
 * so it goes last. */
static void list_settings(const sn_saved_run *run)
{
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)sn_run_json(run, "sweep.values"), key, value)
    {
        g_autoptr(GString) text = g_string_new(NULL);
        for (size_t i = 0; json_is_string(json_array_get(value, i)) && text->len < LONGEST_SETTING; i++) {
            g_string_append_printf(text, "%s%s", i ? ", " : "", json_string_value(json_array_get(value, i)));
        }
        json_object_set_new(run->settings, key, json_string(text->str));
    }
    if (sn_run_json(run, "limit")) {
        json_object_set_new(run->settings, sn_run_text(run, "limit.key"), json_string("searched"));
    }
    g_autoptr(json_t) written = json_object();
    flatten(run->scenario, "", written);
    json_object_foreach(written, key, value)
    {
        if (!g_str_has_prefix(key, "network.") && !json_object_get(run->settings, key)) {
            json_object_set_nocheck(run->settings, key, value);
        }
    }
    json_object_update_missing(run->settings, written);
}

sn_status sn_saved_run_open(sn_saved_run *run, const sn_sink *files, const json_t *summary, sn_error *err)
{
    const char *folder = sn_sink_path(files) ? sn_sink_path(files) : "memory";
    *run = (sn_saved_run){files, .settings = json_object(), .texts = g_string_chunk_new(4096)};
    g_autoptr(json_t) saved = summary ? json_incref((json_t *)summary) : sn_saved_summary(files, err);
    g_autofree char *path = g_build_filename(folder, "scenario.yaml", NULL);
    g_autoptr(GBytes) text = sn_sink_bytes(files, "scenario.yaml");
    run->scenario =
        text ? sn_value_parse(text_of(text), g_bytes_get_size(text), path, err) : sn_value_new(SN_MAP, (sn_where){0});
    run->summary = with_node_lists(saved, files);
    run->is_study = sn_run_json(run, "sweep") || sn_run_json(run, "limit");
    if (run->scenario) {
        list_settings(run);
        drop_lists(sn_value_child(run->scenario, "links"));
    }
    return err->status;
}

void sn_saved_run_clear(sn_saved_run *run)
{
    json_decref(run->summary);
    json_decref(run->settings);
    g_clear_pointer(&run->scenario, sn_value_free);
    g_clear_pointer(&run->texts, g_string_chunk_free);
}

char *sn_run_textf(const sn_saved_run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(run->texts, text);
}

const json_t *sn_run_json(const sn_saved_run *run, const char *path)
{
    const json_t *value = run->summary;
    g_auto(GStrv) parts = g_strsplit(path, ".", -1);
    for (char **part = parts; *part; part++) {
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(*part, NULL, 10))
                                     : json_object_get(value, *part);
    }
    return value;
}

double sn_run_number(const sn_saved_run *run, const char *path)
{
    return sn_json_double(sn_run_json(run, path));
}

const char *sn_run_text(const sn_saved_run *run, const char *path)
{
    const char *text = json_string_value(sn_run_json(run, path));
    return text ? text : "";
}

static bool lists(const json_t *list, const char *name)
{
    bool found = false;
    for (size_t i = 0; i < json_array_size(list); i++) {
        found |= g_strcmp0(json_string_value(json_array_get(list, i)), name) == 0;
    }
    return found;
}

bool sn_run_measures(const sn_saved_run *run, const char *name)
{
    return json_object_get(sn_run_json(run, "trials"), name) || lists(sn_run_json(run, "sweep.measures"), name);
}

sn_table *sn_run_table(const sn_saved_run *run, const char *name)
{
    return sn_table_from_stream(sn_sink_read(run->files, name));
}

sn_table *sn_run_trace(const sn_saved_run *run)
{
    sn_table *trace = sn_table_from_array(sn_sink_read(run->files, "trace.npy"), sn_run_json(run, "trace.columns"));
    return trace ? trace : sn_run_table(run, "trace.csv");
}

const char *sn_run_label(const sn_saved_run *run, const char *label)
{
    return run->label && label ? sn_run_textf(run, "%s: %s", run->label, label) : label ? label : run->label;
}

const char *sn_run_node_word(const sn_saved_run *run)
{
    /* A summary in format 1 has no node_word. */
    const char *in_format_1 = lists(sn_run_json(run, "trace.columns"), "power_w") ? "link" : "neuron";
    return sn_run_json(run, "node_word") ? sn_run_text(run, "node_word") : in_format_1;
}

const char *sn_run_node_label(const sn_saved_run *run, size_t node)
{
    const char *name = json_string_value(json_array_get(json_object_get(run->summary, "names"), node));
    return name ? name : sn_run_textf(run, "%s %zu", sn_run_node_word(run), node);
}

/* These follow from other settings or matter little, so they name runs only if the others do not tell them apart. */
static bool is_secondary(const char *key)
{
    return g_regex_match_simple("^(slots$|trials$|rule\\.|record\\.|measure\\.from_slot$)", key, 0, 0);
}

static const char *differences(const sn_saved_run *runs, size_t count, const sn_saved_run *run, bool with_secondary)
{
    g_autoptr(GString) label = g_string_new(NULL);
    const char *key;
    json_t *value;
    json_object_foreach(run->settings, key, value)
    {
        bool differs = false;
        for (size_t other = 0; other < count; other++) {
            const json_t *theirs = json_object_get(runs[other].settings, key);
            differs |= (theirs || with_secondary) && !json_equal(value, theirs);
        }
        if (differs && (with_secondary || !is_secondary(key))) {
            const char *dot = strrchr(key, '.');
            sn_append_item(label, "%s %s", dot ? dot + 1 : key, json_string_value(value));
        }
    }
    return sn_run_textf(run, "%s", label->str);
}

static bool labels_are_usable(const sn_saved_run *runs, size_t count)
{
    bool usable = true;
    for (size_t i = 0; usable && i < count; i++) {
        usable = runs[i].label && *runs[i].label && strlen(runs[i].label) <= LONGEST_LABEL;
        for (size_t other = 0; usable && other < i; other++) {
            usable &= strcmp(runs[i].label, runs[other].label) != 0;
        }
    }
    return usable;
}

void sn_label_runs(sn_saved_run *runs, size_t count)
{
    enum { BY_MAIN_SETTINGS, BY_ALL_SETTINGS, BY_FOLDER, BY_PATH };
    for (int way = BY_MAIN_SETTINGS; way <= BY_PATH && !labels_are_usable(runs, count); way++) {
        for (sn_saved_run *run = runs; run < runs + count; run++) {
            g_autofree char *folder = g_path_get_basename(sn_sink_path(run->files));
            run->colour = (int)(run - runs) + 1;
            run->label = way == BY_PATH     ? sn_sink_path(run->files)
                         : way == BY_FOLDER ? sn_run_textf(run, "%s", folder)
                                            : differences(runs, count, run, way == BY_ALL_SETTINGS);
        }
    }
}
