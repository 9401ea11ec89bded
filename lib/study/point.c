/* From a point of the grid to its scenario. */
#include "experiment/experiment.h"
#include "study/axes.h"

#include <string.h>

static const sn_model *model_of(const sn_scenario *scenario)
{
    const sn_value *name = sn_value_child(scenario->root, "model");
    return name && name->text ? sn_model_named(name->text) : NULL;
}

const char *sn_section_name(const sn_scenario *scenario, const char *section)
{
    const sn_value *name = sn_value_child(sn_value_child(scenario->root, section), "name");
    if (name || strcmp(section, "rule") != 0) {
        return name ? name->text : "sync";
    }
    if (sn_value_find(scenario->root, "rule.formula")) {
        return "formula";
    }
    const sn_model *model = model_of(scenario);
    return model ? model->rule : NULL;
}

/* Whether two names stand for one rule or schedule, however they are spelt. */
static bool same_name(const sn_scenario *scenario, const char *a, const char *b)
{
    g_autofree char *first = sn_plain_name(a);
    g_autofree char *second = sn_plain_name(b);
    const sn_model *model = model_of(scenario);
    const sn_rule *rule = model ? sn_rule_find(model->name, first) : NULL;
    return strcmp(first, second) == 0 || (rule && rule == sn_rule_find(model->name, second));
}

bool sn_is_shared_by_rules(const char *key)
{
    return strcmp(key, "decay") == 0 || strcmp(key, "compensate") == 0 || strcmp(key, "function") == 0;
}

/* The section that a path names or renames; NULL for any other path. */
static const char *named_section(const char *path)
{
    return !strcmp(path, "rule") || !strcmp(path, "rule.name")           ? "rule"
           : !strcmp(path, "schedule") || !strcmp(path, "schedule.name") ? "schedule"
                                                                         : NULL;
}

/* A name keeps the scenario's parameters if they are its own, and else starts from its defaults. */
static sn_status set_name(sn_scenario *scenario, const char *section, const sn_value *name, sn_error *err)
{
    const char *old_name = sn_section_name(scenario, section);
    const bool same = old_name && same_name(scenario, old_name, name->text);
    const sn_value *old = sn_value_child(scenario->root, section);
    g_autoptr(sn_value) fresh = sn_value_new(SN_MAP, name->where);
    for (size_t i = 0; old && old->kind == SN_MAP && i < sn_value_length(old); i++) {
        const sn_value *item = sn_value_item(old, i);
        if (same || sn_is_shared_by_rules(item->key)) {
            sn_value_put(fresh, item->key, sn_value_copy(item));
        }
    }
    sn_value_put(fresh, "name", sn_value_copy(name));
    return sn_scenario_set(scenario, section, fresh, err);
}

static size_t depth_of(const sn_value *setting)
{
    size_t dots = 0;
    for (const char *letter = setting->key; *letter && !named_section(setting->key); letter++) {
        dots += *letter == '.';
    }
    return dots;
}

static int shallower_first(const void *a, const void *b)
{
    return (int)depth_of(*(sn_value *const *)a) - (int)depth_of(*(sn_value *const *)b);
}

static void apply_levels(const sn_sweep *sweep, uint32_t point, sn_scenario *scenario, sn_error *err)
{
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    for (uint32_t a = 0; a < sweep->axis_count; a++) {
        g_ptr_array_extend(settings, sn_level_at(&sweep->axes[a], point)->settings->items, NULL, NULL);
    }
    g_ptr_array_sort(settings, shallower_first); /* so that `rule` does not wipe out `rule.beta` */
    for (size_t i = 0; i < settings->len && err->status == SN_OK; i++) {
        const sn_value *setting = settings->pdata[i];
        const char *section = named_section(setting->key);
        if (section && setting->kind == SN_SCALAR) {
            set_name(scenario, section, setting, err);
        } else {
            sn_scenario_set(scenario, setting->key, setting, err);
        }
        if (strcmp(setting->key, "rule.formula") == 0) {
            sn_scenario_assign(scenario, "rule.name=formula", err);
        }
        for (size_t j = 0; j < i; j++) {
            const char *earlier = ((const sn_value *)settings->pdata[j])->key;
            if (strcmp(earlier, setting->key) == 0 || (section && section == named_section(earlier)) ||
                !sn_value_find(scenario->root, earlier)) {
                sn_fail_at(err, SN_BAD_INPUT, setting->where, "%s undoes %s, which is varied too; keep one",
                           setting->key, earlier);
            }
        }
    }
}

/* Puts the value of the top-level key NAME wherever $NAME stands, and gathers the values so used. */
static void substitute(sn_value *parent, const sn_value *root, GHashTable *used)
{
    for (size_t i = 0; i < sn_value_unpacked_length(parent); i++) {
        sn_value *item = sn_value_item(parent, i);
        g_autofree char *name = item->text && *item->text == '$' ? g_ascii_strdown(item->text + 1, -1) : NULL;
        const sn_value *named = name && parent != root ? sn_value_child(root, name) : NULL;
        if (named && named->kind == SN_SCALAR) {
            g_hash_table_add(used, (void *)named);
            g_free(item->text);
            item->text = g_strdup(named->text);
            item->from_option = named->from_option;
        }
        substitute(item, root, used);
    }
}

sn_scenario *sn_point_scenario(const sn_sweep *sweep, uint32_t point, const GPtrArray *settings, sn_error *err)
{
    g_autoptr(sn_scenario) scenario = sn_scenario_copy(sweep->base);
    scenario->in_study = true;
    apply_levels(sweep, point, scenario, err);
    for (size_t i = 0; settings && i < settings->len && err->status == SN_OK; i++) {
        sn_scenario_assign(scenario, settings->pdata[i], err);
    }
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    substitute(scenario->root, scenario->root, used);
    for (guint i = scenario->root->items->len; i-- > 0;) {
        const sn_value *item = sn_value_item(scenario->root, i);
        bool is_setting = false;
        for (const sn_key *key = sn_common_keys; key->path; key++) {
            is_setting |= strcmp(key->path, item->key) == 0;
        }
        if (g_hash_table_contains(used, item) && !is_setting) {
            g_ptr_array_remove_index(scenario->root->items, i);
        }
    }
    return err->status == SN_OK ? g_steal_pointer(&scenario) : NULL;
}
