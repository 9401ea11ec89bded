/* Readers of single values. */
#include "scenario/lookup.h"
#include "util/text.h"

#include <string.h>

void sn_reject(sn_scenario *scenario, const char *path, const char *format, ...)
{
    const sn_value *value = sn_entry_find(scenario, path).value;
    g_autofree char *section = g_strdup(path);
    for (char *dot; !(value && value->where.file) && (dot = strrchr(section, '.'));) {
        *dot = '\0';
        value = sn_value_find(scenario->root, section);
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sn_reject_at(scenario, value && value->where.file ? value->where : (sn_where){scenario->file, 0}, "%s", message);
}

void sn_default(sn_scenario *scenario, const char *path, const char *format, ...)
{
    if (sn_failed(scenario) || sn_has(scenario, path)) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    sn_value *value = sn_value_parse_option(text, NULL, &scenario->error);
    if (value) {
        sn_tree_put(scenario->root, path, value, &scenario->error);
    }
}

sn_value *sn_peek(sn_scenario *scenario, const char *path)
{
    const gint kept = (gint)scenario->memory->len;
    sn_value *value = sn_entry_find(scenario, path).value;
    g_ptr_array_set_size(scenario->memory, kept); /* the entry's names are not needed */
    return value;
}

bool sn_has(sn_scenario *scenario, const char *path)
{
    return sn_peek(scenario, path) != NULL;
}

const char *sn_spelt(sn_scenario *scenario, const char *path)
{
    return sn_entry_find(scenario, path).name;
}

sn_value *sn_raw(sn_scenario *scenario, const char *path)
{
    sn_value *value = sn_peek(scenario, path);
    if (value) {
        value->used = true;
    }
    return value;
}

static sn_entry read_scalar(sn_scenario *scenario, const char *path)
{
    sn_entry entry = sn_entry_read(scenario, path);
    if (entry.value && (entry.value->kind != SN_SCALAR || !*entry.value->text)) {
        sn_reject(scenario, path, "%s %s; give %s", entry.name,
                  entry.value->kind == SN_SCALAR ? "is empty" : "takes one value, not several", entry.key->help);
        entry.value = NULL;
    }
    return entry;
}

double sn_number(sn_scenario *scenario, const char *path)
{
    const sn_entry entry = read_scalar(scenario, path);
    double written = 0;
    const bool parsed = entry.value && sn_parse_number(entry.value->text, &written);
    double number = written;
    if (entry.value && !(parsed && sn_entry_admits(&entry, &number))) {
        sn_reject(scenario, path, "%s is '%.60s'; %s", entry.name, entry.value->text,
                  sn_entry_remedy(scenario, &entry, parsed ? written : 0));
    }
    return sn_failed(scenario) ? 0 : number;
}

static int choose(sn_scenario *scenario, const char *path, const sn_entry *entry, const char *choices)
{
    if (!entry->value) {
        return -1;
    }
    g_auto(GStrv) names = g_strsplit(choices, "|", -1);
    g_autofree char *written = g_strdelimit(g_strdup(entry->value->text), "_ ", '-');
    for (int i = 0; names[i]; i++) {
        if (g_ascii_strcasecmp(written, names[i]) == 0 || g_ascii_strcasecmp(entry->value->text, names[i]) == 0) {
            return i;
        }
    }
    g_autofree char *list = g_strjoinv(", ", names);
    sn_reject(scenario, path, "%s is '%.60s'; write one of: %s", entry->name, entry->value->text, list);
    return -1;
}

int sn_choice(sn_scenario *scenario, const char *path)
{
    const sn_entry entry = read_scalar(scenario, path);
    const int choice = choose(scenario, path, &entry, entry.key->choices);
    return SN_MAX(choice, 0);
}

bool sn_flag(sn_scenario *scenario, const char *path)
{
    const sn_entry entry = read_scalar(scenario, path);
    return choose(scenario, path, &entry, "true|false|yes|no|on|off") % 2 == 0;
}

const char *sn_text(sn_scenario *scenario, const char *path)
{
    const sn_entry entry = read_scalar(scenario, path);
    return entry.value ? entry.value->text : "";
}

const char *sn_file(sn_scenario *scenario, const char *path)
{
    const sn_entry entry = read_scalar(scenario, path);
    if (entry.value && entry.value->array) {
        sn_reject(scenario, path, "%s takes no array; give it the name of a file", entry.name);
        return NULL;
    }
    const char *file = entry.value ? sn_entry_file(scenario, &entry) : NULL;
    if (file && !g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        sn_reject(scenario, path, "%s: there is no file '%s'; paths are relative to the scenario", entry.name, file);
        return NULL;
    }
    return file;
}

const char *sn_file_if_any(sn_scenario *scenario, const char *path)
{
    const sn_entry entry = sn_entry_find(scenario, path);
    if (!entry.value || entry.value->kind != SN_SCALAR || entry.value->array ||
        sn_parse_number(entry.value->text, &(double){0})) {
        return NULL;
    }
    g_autofree char *file = sn_matrix_file(sn_entry_file(scenario, &entry));
    if (!g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        g_clear_pointer(&entry.value->file, g_free);
    }
    return entry.value->file;
}
