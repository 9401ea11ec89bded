#include "study/axes.h"

#include "util/text.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LABEL = 200 };

/* Whether a name in the block is an option of the study, and so no axis. */
static bool is_option(const char *name)
{
    const char *const options[] = {"criterion", "precision", "max_trials",    "compare", "find",
                                   "share",     "tolerance", "max_doublings", "show",    NULL};
    return g_strv_contains(options, name);
}

static void free_level(void *memory)
{
    sn_level *level = memory;
    g_free(level->label);
    sn_value_free(level->settings);
    g_free(level);
}

char *sn_level_label(const sn_value *value, size_t place)
{
    g_autoptr(GString) text = g_string_new(value->text);
    if (value->kind != SN_SCALAR) {
        sn_value_write(value, -1, text);
    }
    return text->len > LONGEST_LABEL ? g_strdup_printf("value %zu", place) : g_utf8_make_valid(text->str, -1);
}

sn_value *sn_labelled(const char *label, const char *name, sn_value *value)
{
    sn_value *item = sn_value_new(SN_MAP, value->where);
    sn_value *text = sn_value_new(SN_SCALAR, value->where);
    text->text = g_strdup(label);
    sn_value_put(item, "label", text);
    sn_value_put(item, name, value);
    return item;
}

static sn_level *add_level(sn_axis *axis, const sn_value *shown)
{
    sn_level *level = g_new(sn_level, 1);
    level->label = sn_level_label(shown, axis->levels->len);
    level->settings = sn_value_new(SN_MAP, shown->where);
    g_ptr_array_add(axis->levels, level);
    return level;
}

/* The least power of ten that makes both whole, so that -0.3:0.3:0.1 passes through 0 itself; 0 if there is none. */
static double decimal_scale(double from, double step)
{
    double scale = 1;
    for (int digits = 0; digits <= 22; digits++) {
        if (round(from * scale) / scale == from && round(step * scale) / scale == step) {
            return scale;
        }
        scale *= 10;
    }
    return 0;
}

/* Adds the levels of FROM:TO, FROM:TO:STEP or FROM:TO:xFACTOR. False if the text is no range. */
static bool read_range(sn_axis *axis, const sn_value *item, sn_error *err)
{
    g_auto(GStrv) parts = g_strsplit(item->text, ":", 3);
    double from;
    double to;
    if (g_strv_length(parts) < 2 || !sn_parse_number(parts[0], &from) || !sn_parse_number(parts[1], &to)) {
        return false;
    }
    const bool times = parts[2] && *parts[2] == 'x';
    double step = to < from ? -1 : 1;
    const bool parsed = !parts[2] || sn_parse_number(parts[2] + times, &step);
    const double steps = floor((times ? log(to / from) / log(step) : (to - from) / step) + 1e-9);
    if (!parsed || !isfinite(steps) || steps < 0 || !isfinite(step) || (times && step <= 0) ||
        (!parts[2] && steps != fabs(to - from))) {
        sn_fail_at(err, SN_BAD_INPUT, item->where,
                   "%s: the range '%.60s' does not lead from its start to its end; write FROM:TO:STEP, such as "
                   "0:1:0.25, or FROM:TO:xFACTOR, such as 1:64:x2",
                   axis->key, item->text);
    } else if (steps + axis->levels->len >= SN_MAX_POINTS) {
        sn_fail_at(err, SN_BAD_INPUT, item->where, "%s: '%.60s' gives more than %d values; take a longer step",
                   axis->key, item->text, SN_MAX_POINTS);
    }
    const double scale = decimal_scale(from, step);
    double product = from;
    for (int i = 0; err->status == SN_OK && i <= (int)steps; i++) {
        const double sum = scale ? (round(from * scale) + i * round(step * scale)) / scale : from + i * step;
        sn_value *value = sn_value_new(SN_SCALAR, item->where);
        value->text = g_strdup_printf("%.15g", (times ? product : sum) + 0.0);
        sn_value_put(add_level(axis, value)->settings, axis->key, value);
        product *= step;
    }
    return true;
}

/* {label: L, value: V}, {label: L, set: {KEY: V, ...}}, or a map that is the value but for its label. */
static void read_labelled(sn_axis *axis, const sn_value *item, sn_error *err)
{
    sn_value *label = sn_value_child(item, "label");
    const sn_value *value = sn_value_child(item, "value");
    const sn_value *set = sn_value_child(item, "set");
    if (label->kind != SN_SCALAR || !*label->text || strlen(label->text) > LONGEST_LABEL || sn_value_length(item) < 2 ||
        ((value || set) && sn_value_length(item) != 2) || (set && set->kind != SN_MAP)) {
        sn_fail_at(err, SN_BAD_INPUT, item->where,
                   "%s: write a labelled value as {label: NAME, value: VALUE} or {label: NAME, set: {KEY: VALUE}}, "
                   "with a name of at most %d characters",
                   axis->key, LONGEST_LABEL);
        return;
    }
    sn_level *level = add_level(axis, label);
    for (size_t i = 0; i < sn_value_length(set); i++) {
        sn_value_put(level->settings, sn_value_item(set, i)->key, sn_value_copy(sn_value_item(set, i)));
    }
    if (!set) {
        sn_value *copy = sn_value_copy(value ? value : item);
        if (!value) {
            g_ptr_array_remove(copy->items, sn_value_child(copy, "label"));
        }
        sn_value_put(level->settings, axis->key, copy);
    }
}

static void read_axis(sn_axis *axis, const sn_value *list, sn_error *err)
{
    *axis = (sn_axis){g_strdup(list->key), g_ptr_array_new_with_free_func(free_level)};
    for (size_t i = 0; i < sn_value_length(list) && err->status == SN_OK; i++) {
        const sn_value *item = sn_value_item(list, i);
        if (item->kind == SN_MAP && sn_value_child(item, "label")) {
            read_labelled(axis, item, err);
        } else if (item->kind != SN_SCALAR || !read_range(axis, item, err)) {
            sn_value_put(add_level(axis, item)->settings, axis->key, sn_value_copy(item));
        }
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < axis->levels->len; i++) {
        const sn_level *level = axis->levels->pdata[i];
        if (!g_hash_table_add(seen, level->label)) {
            sn_fail_at(err, SN_BAD_INPUT, level->settings->where, "%s has '%s' twice; keep one", axis->key,
                       level->label);
        }
    }
    if (!axis->levels->len) {
        sn_fail_at(err, SN_BAD_INPUT, list->where, "%s has no values; list some, such as 0,1,2", axis->key);
    }
}

/* Nested sections and dotted keys mean the same. */
static void flatten(sn_value *block, const sn_value *map, const char *prefix, sn_error *err)
{
    for (size_t i = 0; i < sn_value_length(map); i++) {
        const sn_value *item = sn_value_item(map, i);
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", item->key, NULL);
        if (is_option(path) && (item->kind != SN_SCALAR || !*item->text)) {
            sn_fail_at(err, SN_BAD_INPUT, item->where, "sweep.%s takes one value, as --%s does", path, path);
        } else if (item->kind == SN_MAP) {
            flatten(block, item, path, err);
        } else if (sn_value_child(block, path)) {
            sn_fail_at(err, SN_BAD_INPUT, item->where, "the sweep gives %s twice; keep one", path);
        } else if (item->kind == SN_LIST || is_option(path)) {
            sn_value_put(block, path, sn_value_copy(item));
        } else {
            sn_value *list = sn_value_new(SN_LIST, item->where);
            sn_value_put(list, "0", sn_value_copy(item));
            sn_value_put(block, path, list);
        }
    }
}

static void add_varied(sn_value *block, const char *text, GHashTable *given, sn_error *err)
{
    g_auto(GStrv) parts = g_strsplit(text, "=", 2);
    g_autofree char *origin = g_strdup_printf("--vary %.200s", text);
    g_autofree char *key = g_strv_length(parts) == 2 ? g_ascii_strdown(g_strstrip(parts[0]), -1) : g_strdup("");
    if (!*key || !g_utf8_validate(key, -1, NULL) || is_option(key)) {
        sn_fail(err, SN_BAD_INPUT, "%s: write a scenario's KEY=A,B,C or KEY=FROM:TO:STEP, such as links.delay=0,2,8",
                origin);
    } else if (!g_hash_table_add(given, g_strdup(key))) {
        sn_fail(err, SN_BAD_INPUT, "%s: %s is varied twice; give all its values in one --vary", origin, key);
    } else {
        g_autofree char *yaml = g_strconcat("[", parts[1], "]", NULL);
        g_autoptr(sn_value) list = sn_value_parse_option(yaml, origin, err);
        if (list && list->kind != SN_LIST) {
            sn_fail(err, SN_BAD_INPUT, "%s: the brackets do not match; write KEY=A,B,C", origin);
        } else if (list) {
            sn_value_put(block, key, g_steal_pointer(&list));
        }
    }
}

static void read_axes(sn_sweep *sweep, sn_error *err)
{
    double points = 1;
    for (size_t i = 0; i < sn_value_length(sweep->block) && err->status == SN_OK; i++) {
        const sn_value *list = sn_value_item(sweep->block, i);
        if (is_option(list->key)) {
            continue;
        }
        if (sweep->axis_count == SN_MAX_AXES) {
            sn_fail_at(err, SN_BAD_INPUT, list->where, "a sweep varies at most %d keys; vary fewer", SN_MAX_AXES);
            return;
        }
        read_axis(&sweep->axes[sweep->axis_count], list, err);
        points *= sweep->axes[sweep->axis_count++].levels->len;
        if (points > SN_MAX_POINTS) {
            sn_fail_at(err, SN_BAD_INPUT, list->where,
                       "with %s the grid has %.0f points, and a sweep takes at most %d; take fewer values", list->key,
                       points, SN_MAX_POINTS);
        }
    }
    sweep->points = 1;
    for (uint32_t a = sweep->axis_count; err->status == SN_OK && a-- > 0;) {
        sweep->axes[a].stride = sweep->points;
        sweep->points *= sweep->axes[a].levels->len;
    }
}

sn_sweep *sn_sweep_new(const sn_scenario *scenario, const char *const *varied, sn_error *err)
{
    g_autoptr(sn_sweep) sweep = g_new0(sn_sweep, 1);
    sweep->base = sn_scenario_copy(scenario);
    sweep->block = sn_value_new(SN_MAP, (sn_where){scenario->file, 0});
    sn_value *written = sn_value_child(sweep->base->root, "sweep");
    if (written && written->kind == SN_MAP) {
        flatten(sweep->block, written, "", err);
    } else if (written && (written->kind == SN_LIST || *written->text)) {
        sn_fail_at(err, SN_BAD_INPUT, written->where,
                   "sweep must hold keys and their values, such as sweep: {links.delay: [0, 2, 8]}");
    }
    g_ptr_array_remove(sweep->base->root->items, written);
    const sn_value *formula = sn_value_find(sweep->base->root, "rule.formula");
    const sn_value *name = sn_value_find(sweep->base->root, "rule.name");
    if (formula && formula->from_option && name && !name->from_option) {
        sn_scenario_assign(sweep->base, "rule.name=formula", err); /* once saved, it would not show which came later */
    }
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; varied && *varied && err->status == SN_OK; varied++) {
        add_varied(sweep->block, *varied, given, err);
    }
    read_axes(sweep, err);
    return err->status == SN_OK ? g_steal_pointer(&sweep) : NULL;
}

void sn_sweep_free(sn_sweep *sweep)
{
    for (uint32_t a = 0; a < sweep->axis_count; a++) {
        g_free(sweep->axes[a].key);
        g_ptr_array_unref(sweep->axes[a].levels);
    }
    sn_value_free(sweep->block);
    sn_scenario_free(sweep->base);
    g_free(sweep);
}

void sn_sweep_choose(sn_sweep *sweep, const char *name, const char *text)
{
    sn_value *value = sn_value_new(SN_SCALAR, (sn_where){0});
    value->text = g_utf8_make_valid(text, -1);
    sn_value_put(sweep->block, name, value);
}

const char *sn_sweep_option(const sn_sweep *sweep, const char *name)
{
    const sn_value *value = sn_value_child(sweep->block, name);
    return value ? value->text : NULL;
}

bool sn_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count)
{
    double number;
    const bool good =
        text && sn_parse_number(text, &number) && number == floor(number) && number >= least && number <= most;
    *count = good ? (uint32_t)number : *count;
    return good;
}

sn_status sn_sweep_reject(const sn_sweep *sweep, const char *name, sn_error *err, const char *format, ...)
{
    const sn_value *value = sn_value_child(sweep->block, name);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *option = g_strdelimit(g_strconcat("--", name, NULL), "_", '-');
    return sn_fail_at(err, SN_BAD_INPUT, value->where, "%s is '%.200s'; %s", value->where.file ? name : option,
                      value->text, message);
}

const sn_axis *sn_sweep_axis(const sn_sweep *sweep, const char *key)
{
    for (uint32_t a = 0; a < sweep->axis_count; a++) {
        if (g_ascii_strcasecmp(sweep->axes[a].key, key) == 0) {
            return &sweep->axes[a];
        }
    }
    return NULL;
}

bool sn_axis_varies(const sn_axis *axis, const char *path)
{
    g_autofree char *name = g_strconcat(path, ".name", NULL);
    for (size_t i = 0; i < axis->levels->len; i++) {
        const sn_value *settings = ((const sn_level *)axis->levels->pdata[i])->settings;
        if (sn_value_child(settings, path) || sn_value_child(settings, name)) {
            return true;
        }
    }
    return false;
}

bool sn_sweep_varies(const sn_sweep *sweep, const char *path)
{
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        if (sn_axis_varies(axis, path)) {
            return true;
        }
    }
    return false;
}

void sn_point_describe(const sn_sweep *sweep, uint32_t point, GString *text)
{
    for (uint32_t a = 0; a < sweep->axis_count; a++) {
        g_string_append_printf(text, "%s%s=%s", a ? ", " : "", sweep->axes[a].key,
                               sn_level_at(&sweep->axes[a], point)->label);
    }
}
