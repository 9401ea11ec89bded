#include "scenario/lookup.h"

#include "util/text.h"

#include <assert.h>
#include <math.h>
#include <string.h>

void sn_allow(sn_scenario *scenario, const sn_key *keys)
{
    for (; keys && keys->path; keys++) {
        g_ptr_array_add(scenario->keys, (void *)keys);
    }
}

/* What is left of the pattern or of the path once the other has run out; NULL for both if they part before. */
static inline void match(const char **pattern, const char **path)
{
    const char *wanted = *pattern;
    const char *given = *path;
    for (; *wanted && *given; wanted++, given++) {
        if (*wanted == *given) {
            continue;
        }
        if (*wanted != '*' || !g_ascii_isdigit(*given)) {
            *pattern = *path = NULL;
            return;
        }
        given += strspn(given, G_CSET_DIGITS) - 1;
    }
    *pattern = wanted;
    *path = given;
}

static const sn_key *find_key(const sn_scenario *scenario, const char *path, bool spelt)
{
    for (size_t i = scenario->keys->len; i-- > 0;) {
        const sn_key *key = scenario->keys->pdata[i];
        const char *pattern = key->path;
        const char *rest = path;
        match(&pattern, &rest);
        for (const sn_spelling *way = sn_spellings(spelt ? key->unit : SN_NO_UNIT); pattern && !*pattern && way->suffix;
             way++) {
            if (strcmp(rest, way->suffix) == 0) {
                return key;
            }
        }
    }
    return NULL;
}

const sn_key *sn_key_for(const sn_scenario *scenario, const char *path)
{
    return find_key(scenario, path, false);
}

/* What follows "path." in the first key under it; NULL if there is none. */
static const char *key_under(const sn_scenario *scenario, const char *path)
{
    for (size_t i = 0; i < scenario->keys->len; i++) {
        const char *pattern = ((const sn_key *)scenario->keys->pdata[i])->path;
        const char *rest = path;
        match(&pattern, &rest);
        if (pattern && !*rest && *pattern == '.') {
            return pattern + 1;
        }
    }
    return NULL;
}

static const char *last_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? dot + 1 : path;
}

/* The spelling, or section, nearest to the path; one in the wrong section counts as near. */
static const char *nearest_key(sn_scenario *scenario, const char *path)
{
    const char *best = NULL;
    size_t least = SN_MAX(strlen(last_name(path)) / 2, 2) + 1;
    for (size_t i = 0; i < scenario->keys->len; i++) {
        const sn_key *key = scenario->keys->pdata[i];
        for (const sn_spelling *way = sn_spellings(key->unit); way->suffix; way++) {
            g_autofree char *name = g_strconcat(key->path, way->suffix, NULL);
            for (char *end = name + strlen(name); end; end = strrchr(name, '.')) {
                *end = '\0';
                const size_t moved = sn_edit_distance(last_name(path), last_name(name)) + 2;
                const size_t distance = g_str_has_prefix(name, path) ? 1 : SN_MIN(sn_edit_distance(path, name), moved);
                if (distance < least) {
                    least = distance;
                    best = sn_format(scenario, "%s", name);
                }
            }
        }
    }
    return best;
}

static char *child_path(const char *path, const sn_value *parent, size_t index)
{
    const char *dot = *path ? "." : "";
    return parent->kind == SN_MAP ? g_strconcat(path, dot, sn_value_item(parent, index)->key, NULL)
                                  : g_strdup_printf("%s%s%zu", path, dot, index);
}

static void check_known(sn_scenario *scenario, sn_value *value, const char *path)
{
    const sn_key *key = find_key(scenario, path, true);
    const char *under = *path ? key_under(scenario, path) : "model";
    const bool opens = under && value->kind == (*under == '*' ? SN_LIST : SN_MAP);
    if (opens) {
        for (size_t i = 0; i < sn_value_length(value) && !sn_failed(scenario); i++) {
            g_autofree char *inner = child_path(path, value, i);
            if (value->kind == SN_MAP && strchr(sn_value_item(value, i)->key, '.')) {
                sn_reject_at(scenario, sn_value_item(value, i)->where,
                             "'%s' has a dot; in a file, nest the keys, as in links: {delay: 4}", inner);
            }
            check_known(scenario, sn_value_item(value, i), inner);
        }
    } else if (!key && under && value->kind == SN_SCALAR && !*value->text) {
        value->used = true; /* a section whose lines are all commented out */
    } else if (!key && under) {
        sn_reject_at(scenario, value->where, "%s must hold %s, such as %s{%.*s: ...}%s", path,
                     *under == '*' ? "a list" : "keys", *under == '*' ? "[" : "",
                     (int)strcspn(under + (*under == '*' ? 2 : 0), "."), under + (*under == '*' ? 2 : 0),
                     *under == '*' ? "]" : "");
    } else if (!key && !last_name(path)[strspn(last_name(path), G_CSET_DIGITS)]) {
        sn_reject_at(scenario, value->where,
                     "'%s' stands alone among keys; if a comma before it is a decimal one, write a point",
                     last_name(path));
    } else if (!key) {
        const char *nearest = nearest_key(scenario, path);
        sn_reject_at(scenario, value->where, "unknown key '%s'; %s", path,
                     nearest ? sn_format(scenario, "did you mean '%s'?", nearest)
                             : "see 'sirnet rules' and 'sirnet keys' for those of this model and rule");
    }
}

void sn_refuse_unknown(sn_scenario *scenario)
{
    check_known(scenario, scenario->root, "");
}

static void check_used(sn_scenario *scenario, const sn_value *value, const char *path)
{
    if (!value->used && value->kind == SN_SCALAR) {
        sn_reject_at(scenario, value->where, "%s has no effect with the other settings; remove it, or change them",
                     path);
    }
    for (size_t i = 0; !value->used && i < sn_value_length(value) && !sn_failed(scenario); i++) {
        g_autofree char *inner = child_path(path, value, i);
        check_used(scenario, sn_value_item(value, i), inner);
    }
}

void sn_refuse_unused(sn_scenario *scenario)
{
    check_used(scenario, scenario->root, "");
}

sn_entry sn_entry_find(sn_scenario *scenario, const char *path)
{
    const sn_key *key = sn_key_for(scenario, path);
    const sn_spelling *ways = sn_spellings(key ? key->unit : SN_NO_UNIT);
    sn_entry entry = {key, NULL, ways, sn_keep(scenario, g_strconcat(path, ways->suffix, NULL))};
    for (const sn_spelling *way = ways; way->suffix; way++) {
        const char *name = way == ways ? entry.name : sn_keep(scenario, g_strconcat(path, way->suffix, NULL));
        sn_value *value = sn_value_find(scenario->root, name);
        if (value && entry.value) {
            sn_reject_at(scenario, value->where, "%s and %s say the same thing; keep one", entry.name, name);
        } else if (value) {
            entry = (sn_entry){key, value, way, name};
        }
    }
    return entry;
}

sn_entry sn_entry_read(sn_scenario *scenario, const char *path)
{
    sn_entry entry = sn_entry_find(scenario, path);
    assert(entry.key);
    if (!entry.value && entry.key->fallback) {
        sn_default(scenario, entry.name, "%s", entry.key->fallback);
        entry = sn_entry_find(scenario, path);
    }
    if (!entry.value) {
        const char *units = entry.key->unit == SN_POWER   ? " (or _mw, or _dbm)"
                            : entry.key->unit == SN_RATIO ? " (or _db)"
                                                          : "";
        sn_reject(scenario, path, "%s%s is missing; give %s", entry.name, units, entry.key->help);
    }
    if (sn_failed(scenario)) {
        entry.value = NULL;
    } else if (entry.value) {
        entry.value->used = true;
    }
    return entry;
}

bool sn_entry_admits(const sn_entry *entry, double *number)
{
    const sn_key *key = entry->key;
    const double value = *number = (entry->spelling->convert ? entry->spelling->convert(*number) : *number) + 0.0;
    return isfinite(value) && (key->above ? value > key->low : value >= key->low) &&
           (key->high == 0 || value <= key->high) && (!key->whole || value == floor(value));
}

const char *sn_entry_remedy(sn_scenario *scenario, const sn_entry *entry, double written)
{
    const sn_key *key = entry->key;
    const char *kind = key->whole ? "a whole number" : "a number";
    if (entry->value->text && g_regex_match_simple("^[-+]?\\d+,\\d", entry->value->text, 0, 0)) {
        return "write a decimal point, as in 0.5, or a list in brackets, as in [1, 2]";
    }
    if (written < 0 && !strstr(entry->spelling->suffix, "_db") && (key->unit == SN_POWER || key->unit == SN_RATIO)) {
        return sn_format(scenario, "it cannot be negative; if the numbers are in decibels, name the key %s%s",
                         key->path, key->unit == SN_POWER ? "_dbm" : "_db");
    }
    if (key->low == SN_UNBOUNDED || strstr(entry->spelling->suffix, "_db")) {
        return key->high == 0 ? "write a finite number" : sn_format(scenario, "write %s up to %.16g", kind, key->high);
    }
    if (key->high == 0) {
        return sn_format(scenario, key->above ? "write %s above %.16g" : "write %s, %.16g or more", kind, key->low);
    }
    return sn_format(scenario, key->above ? "write %s above %.16g, up to %.16g%s" : "write %s from %.16g to %.16g%s",
                     kind, key->low, key->high, key->high == 1 ? ", such as 0.05 for 5%" : "");
}

const char *sn_entry_file(const sn_scenario *scenario, const sn_entry *entry)
{
    sn_value *value = entry->value;
    g_autofree char *folder = g_path_get_dirname(scenario->file);
    g_free(value->file);
    value->file = g_path_is_absolute(value->text) || value->from_option || strcmp(folder, ".") == 0
                      ? g_strdup(value->text)
                      : g_build_filename(folder, value->text, NULL);
    return value->file;
}
