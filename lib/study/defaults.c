#include "study/defaults.h"

#include "run/job.h"

#include <math.h>
#include <string.h>

/* Of each, the value that the most demanding point needs does the others no harm. */
static const struct shared_key {
    const char *path;
    bool least;
    bool of_weights; /* it also suits the weights, and what suits one network can stall another */
} shared_keys[] = {{"slots"},
                   {"tolerance_db"},
                   {"start.noise", .of_weights = true},
                   {"rule.eta", .least = true},
                   {"rule.dt", .least = true, .of_weights = true},
                   {"rule.anneal_slots"}};

enum { SLOTS, SHARED_KEYS = SN_COUNT(shared_keys) };

/* What a group of points chose for one key. */
typedef struct choice {
    double value;
    bool taken;   /* some point takes the default */
    bool differs; /* between those that do */
    bool barred;  /* some point could not take the key */
} choice;

struct sn_defaults {
    choice whole[SHARED_KEYS];
    const sn_axis *rules;           /* the axis that varies the rule, or NULL */
    choice (*by_rule)[SHARED_KEYS]; /* [its level]: a rule's parameters are shared by that rule's points only */
    uint32_t most_slots;            /* that every point's data reach */
    GHashTable *first;              /* each default's first value, as text */
    GPtrArray *differing;           /* interned paths */
};

static const sn_axis *axis_of_rules(const sn_sweep *sweep)
{
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        const bool listed =
            sn_value_length(sn_value_child(sweep->block, axis->key)) == axis->levels->len; /* no range */
        if (listed && sn_axis_varies(axis, "rule")) {
            return axis;
        }
    }
    return NULL;
}

static bool sets_weights(const char *path)
{
    return path && (g_str_has_prefix(path, "network") || g_str_has_prefix(path, "penalty"));
}

static bool weights_vary(const sn_sweep *sweep)
{
    bool vary = sets_weights(sn_sweep_option(sweep, "find"));
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        for (size_t level = 0; level < axis->levels->len; level++) {
            const sn_value *settings = ((const sn_level *)axis->levels->pdata[level])->settings;
            for (size_t i = 0; i < sn_value_length(settings); i++) {
                vary |= sets_weights(sn_value_item(settings, i)->key);
            }
        }
    }
    return vary;
}

sn_defaults *sn_defaults_new(const sn_sweep *sweep)
{
    sn_defaults *defaults = g_new(sn_defaults, 1);
    *defaults = (sn_defaults){.rules = axis_of_rules(sweep),
                              .most_slots = SN_MAX_SLOTS,
                              .first = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                              .differing = g_ptr_array_new()};
    const size_t rules = defaults->rules ? defaults->rules->levels->len : 0;
    defaults->by_rule = g_malloc0_n(rules, sizeof *defaults->by_rule);
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        const char *path = shared_keys[i].path;
        g_autofree char *section = g_strndup(path, strcspn(path, "."));
        const bool own = shared_keys[i].of_weights && weights_vary(sweep);
        defaults->whole[i].barred = own || (strchr(path, '.') && sn_sweep_varies(sweep, section));
        const bool barred = own || strcmp(section, "rule") != 0 || sn_sweep_varies(sweep, path);
        for (size_t rule = 0; rule < rules; rule++) {
            defaults->by_rule[rule][i].barred = barred;
        }
    }
    return defaults;
}

void sn_defaults_free(sn_defaults *defaults)
{
    g_hash_table_unref(defaults->first);
    g_ptr_array_unref(defaults->differing);
    g_free(defaults->by_rule);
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
        } else if (strcmp(first, text->str) != 0 && !g_ptr_array_find(defaults->differing, sn_intern(path), NULL)) {
            g_ptr_array_add(defaults->differing, (void *)sn_intern(path));
        }
    }
}

static void choose(choice *choices, const sn_value *root)
{
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        const sn_value *value = sn_value_find(root, shared_keys[i].path);
        choice *of = &choices[i];
        double number;
        of->barred |= !value;
        if (value && !value->where.file && sn_parse_number(value->text, &number)) {
            of->differs |= of->taken && number != of->value;
            of->value = of->taken ? (shared_keys[i].least ? fmin : fmax)(of->value, number) : number;
            of->taken = true;
        }
    }
}

void sn_defaults_add(sn_defaults *defaults, uint32_t point, const sn_experiment *experiment)
{
    const sn_value *root = experiment->scenario->root;
    choose(defaults->whole, root);
    if (defaults->rules) {
        choose(defaults->by_rule[sn_level_index(defaults->rules, point)], root);
    }
    defaults->most_slots = SN_MIN(defaults->most_slots, experiment->most_slots);
    defaults->whole[SLOTS].value = fmin(defaults->whole[SLOTS].value, defaults->most_slots);
    find_differing(defaults, root, "", experiment->rule->name);
}

static bool is_shared(const choice *of)
{
    return of->taken && !of->barred;
}

static sn_value *value_of(const choice *of, sn_where where)
{
    sn_value *value = sn_value_new(SN_SCALAR, where);
    value->text = g_malloc0(SN_NUMBER_ROOM + 1);
    sn_write_double(value->text, of->value);
    return value;
}

/* The values join the level's own settings, in the block too, which is what is saved. */
static void share_by_rule(const sn_defaults *defaults, sn_sweep *sweep, size_t rule)
{
    const sn_level *level = defaults->rules->levels->pdata[rule];
    const size_t own = sn_value_length(level->settings);
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        const choice *of = &defaults->by_rule[rule][i];
        if (is_shared(of) && of->differs) {
            sn_value_put(level->settings, shared_keys[i].path, value_of(of, level->settings->where));
        }
    }
    if (sn_value_length(level->settings) > own) {
        GPtrArray *list = sn_value_child(sweep->block, defaults->rules->key)->items;
        sn_value_free(list->pdata[rule]);
        list->pdata[rule] = sn_labelled(level->label, "set", sn_value_copy(level->settings));
    }
}

void sn_defaults_share(const sn_defaults *defaults, sn_sweep *sweep)
{
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        if (is_shared(&defaults->whole[i])) { /* every point has had this key, so setting it cannot fail */
            g_autoptr(sn_value) value = value_of(&defaults->whole[i], (sn_where){0});
            sn_scenario_set(sweep->base, shared_keys[i].path, value, &(sn_error){0});
        }
    }
    for (size_t rule = 0; defaults->rules && rule < defaults->rules->levels->len; rule++) {
        share_by_rule(defaults, sweep, rule);
    }
}

uint32_t sn_defaults_slots(const sn_defaults *defaults)
{
    return is_shared(&defaults->whole[SLOTS]) ? (uint32_t)defaults->whole[SLOTS].value : 0;
}

/* Over all the points, or over those of some rule. */
static bool shares_key(const sn_defaults *defaults, size_t key)
{
    bool shared = is_shared(&defaults->whole[key]);
    for (size_t rule = 0; defaults->rules && rule < defaults->rules->levels->len; rule++) {
        shared |= is_shared(&defaults->by_rule[rule][key]);
    }
    return shared;
}

void sn_defaults_list(const sn_defaults *defaults, GString *shared, GString *unshared)
{
    for (size_t d = 0; d < defaults->differing->len; d++) {
        const char *path = defaults->differing->pdata[d];
        bool found = false;
        for (size_t i = 0; i < SHARED_KEYS; i++) {
            found |= strcmp(path, shared_keys[i].path) == 0 && shares_key(defaults, i);
        }
        const bool printed = strcmp(path, "trials") == 0 || (found && strcmp(path, "slots") == 0);
        if (!printed) {
            sn_append_item(found ? shared : unshared, "%s", path);
        }
    }
}

/* A point that cannot be built has no say: its faults are its own. */
static void add_point(sn_defaults *defaults, const sn_sweep *sweep, uint32_t point, const GPtrArray *settings)
{
    g_autoptr(sn_scenario) scenario = sn_point_scenario(sweep, point, settings, &(sn_error){0});
    g_autoptr(sn_experiment) experiment = scenario ? sn_experiment_new(scenario, &(sn_error){0}) : NULL;
    if (experiment) {
        sn_defaults_add(defaults, point, experiment);
    }
}

sn_scenario *sn_point_scenario_as_swept(sn_sweep *sweep, uint32_t point, const GPtrArray *settings, sn_error *err)
{
    g_autoptr(sn_defaults) defaults = sn_defaults_new(sweep);
    add_point(defaults, sweep, point, settings);
    bool takes_any = false; /* if it takes none, it needs no other point */
    for (size_t i = 0; i < SHARED_KEYS; i++) {
        takes_any |= shares_key(defaults, i);
    }
    for (uint32_t other = 0; takes_any && other < sweep->points; other++) {
        if (sn_check_cancelled(sweep->base->context, err) != SN_OK) {
            return NULL;
        }
        add_point(defaults, sweep, other, settings);
    }
    sn_defaults_share(defaults, sweep);
    return sn_point_scenario(sweep, point, settings, err);
}
