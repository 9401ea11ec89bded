#include "study/sweep/defaults.h"

#include "study/job.h"

#include <math.h>
#include <string.h>

/* Of each, the value that the most demanding point needs does the others no harm. */
static const struct shared_key {
    const char *path;
    bool least;
} shared_keys[] = {{"slots"}, {"tolerance_db"}, {"rule.eta", .least = true}, {"rule.anneal_slots"}};

enum { SLOTS, SHARED_KEYS = SN_COUNT(shared_keys) };

struct sn_defaults {
    bool rules_vary;
    double values[SHARED_KEYS]; /* NAN until a point takes the default */
    bool barred[SHARED_KEYS];   /* some point could not take the key */
    uint32_t most_slots;        /* that every point's data reach */
    GHashTable *first;          /* each default's first value, as text */
    GPtrArray *differing;       /* interned paths */
};

sn_defaults *sn_defaults_new(const sn_sweep *sweep)
{
    sn_defaults *defaults = g_new(sn_defaults, 1);
    *defaults = (sn_defaults){.rules_vary = sn_sweep_varies(sweep, "rule"),
                              .most_slots = SN_MAX_SLOTS,
                              .first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              .differing = g_ptr_array_new()};
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        defaults->values[i] = NAN;
        defaults->barred[i] = defaults->rules_vary && g_str_has_prefix(shared_keys[i].path, "rule.");
    }
    return defaults;
}

void sn_defaults_free(sn_defaults *defaults)
{
    g_hash_table_unref(defaults->first);
    g_ptr_array_unref(defaults->differing);
    g_free(defaults);
}

/* A rule's parameters are compared only with the same rule's. */
static void find_differing(sn_defaults *defaults, const sn_value *map, const char *prefix, const char *rule)
{
    for (size_t i = 0; i < sn_value_length(map); i++) {
        const sn_value *item = sn_value_item(map, i);
        if (item->kind != SN_MAP && item->where.file) {
            continue;
        }
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", item->key, NULL);
        if (item->kind == SN_MAP) {
            find_differing(defaults, item, path, rule);
            continue;
        }
        g_autofree char *key = g_strconcat(path, " ", g_str_has_prefix(path, "rule.") ? rule : "", NULL);
        g_autoptr(GString) text = g_string_new(item->text);
        if (item->kind == SN_LIST) {
            sn_value_write(item, -1, text);
        }
        const char *first = g_hash_table_lookup(defaults->first, key);
        if (!first) {
            g_hash_table_insert(defaults->first, g_steal_pointer(&key), g_strdup(text->str));
        } else if (strcmp(first, text->str) != 0 &&
                   !g_ptr_array_find(defaults->differing, g_intern_string(path), NULL)) {
            g_ptr_array_add(defaults->differing, (void *)g_intern_string(path));
        }
    }
}

void sn_defaults_add(sn_defaults *defaults, const sn_experiment *experiment)
{
    const sn_value *root = experiment->scenario->root;
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        const sn_value *value = sn_value_find(root, shared_keys[i].path);
        double number;
        defaults->barred[i] |= !value;
        if (value && !value->where.file && sn_parse_number(value->text, &number)) {
            defaults->values[i] = (shared_keys[i].least ? fmin : fmax)(defaults->values[i], number);
        }
    }
    defaults->most_slots = SN_MIN(defaults->most_slots, experiment->most_slots);
    if (defaults->values[SLOTS] > defaults->most_slots) {
        defaults->values[SLOTS] = defaults->most_slots;
    }
    find_differing(defaults, root, "", experiment->rule->name);
}

static bool is_shared(const sn_defaults *defaults, size_t key)
{
    return !defaults->barred[key] && !isnan(defaults->values[key]);
}

void sn_defaults_share(const sn_defaults *defaults, sn_scenario *base)
{
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        if (is_shared(defaults, i)) {
            g_autoptr(sn_value) value = sn_value_new(SN_SCALAR, (sn_where){0});
            value->text = g_malloc0(SN_NUMBER_ROOM + 1);
            sn_write_double(value->text, defaults->values[i]);
            sn_scenario_set(base, shared_keys[i].path, value, &(sn_error){0}); /* every point has had this key */
        }
    }
}

uint32_t sn_defaults_slots(const sn_defaults *defaults)
{
    return is_shared(defaults, SLOTS) ? (uint32_t)defaults->values[SLOTS] : 0;
}

void sn_defaults_list_unshared(const sn_defaults *defaults, GString *text)
{
    for (size_t d = 0; d < defaults->differing->len; d++) {
        const char *path = defaults->differing->pdata[d];
        bool unshared = strcmp(path, "trials") != 0; /* each point's are in the table */
        for (size_t i = 0; i < SHARED_KEYS; i++) {
            unshared &= !is_shared(defaults, i) || strcmp(path, shared_keys[i].path) != 0;
        }
        if (unshared) {
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", path);
        }
    }
}

/* A point that cannot be built has no say: its faults are its own. */
static void add_point(sn_defaults *defaults, const sn_sweep *sweep, uint32_t point, const GPtrArray *settings)
{
    g_autoptr(sn_scenario) scenario = sn_point_scenario(sweep, point, settings, &(sn_error){0});
    g_autoptr(sn_experiment) experiment = scenario ? sn_experiment_new(scenario, &(sn_error){0}) : NULL;
    if (experiment) {
        sn_defaults_add(defaults, experiment);
    }
}

sn_scenario *sn_point_scenario_as_swept(sn_sweep *sweep, uint32_t point, const GPtrArray *settings, sn_error *err)
{
    g_autoptr(sn_defaults) defaults = sn_defaults_new(sweep);
    add_point(defaults, sweep, point, settings);
    bool takes_any = false; /* a scenario that a sweep has saved takes none, so it needs no other point */
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        takes_any |= is_shared(defaults, i);
    }
    for (uint32_t other = 0; takes_any && other < sweep->points; other++) {
        if (sn_interrupted) {
            sn_fail(err, SN_INTERRUPTED, "interrupted");
            return NULL;
        }
        add_point(defaults, sweep, other, settings);
    }
    sn_defaults_share(defaults, sweep->base);
    return sn_point_scenario(sweep, point, settings, err);
}
