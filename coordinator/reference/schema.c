/* A JSON Schema (draft 7) for editors. It checks names, types and ranges; what depends on other settings it cannot. */
#include "experiment/own_rule.h"
#include "reference/reference.h"

#include <string.h>

/* An object's member, made if need be. */
static json_t *member(json_t *object, const char *name, json_t *(*make)(void))
{
    if (!json_object_get(object, name)) {
        json_object_set_new(object, name, make());
    }
    return json_object_get(object, name);
}

/* `types` are separated by spaces. */
static void allow_types(json_t *schema, const char *types)
{
    g_auto(GStrv) names = g_strsplit(types, " ", -1);
    json_t *list = member(schema, "type", json_array);
    for (char **name = names; *name; name++) {
        bool known = false;
        for (size_t i = 0; i < json_array_size(list); i++) {
            known |= strcmp(json_string_value(json_array_get(list, i)), *name) == 0;
        }
        if (!known) {
            json_array_append_new(list, json_string(*name));
        }
    }
}

/* The schema at a dotted path, made if need be. */
static json_t *descend(json_t *schema, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    for (char **name = names; *name; name++) {
        if (strcmp(*name, "*") == 0) {
            allow_types(schema, "array");
            schema = member(schema, "items", json_object);
        } else {
            allow_types(schema, "object null");
            json_object_set_new(schema, "additionalProperties", json_false());
            schema = member(member(schema, "properties", json_object), *name, json_object);
        }
    }
    return schema;
}

static json_t *bound(double value)
{
    return value == (double)(json_int_t)value ? json_integer((json_int_t)value) : json_real(value);
}

static void describe(json_t *schema, const sn_key *key, bool own_unit)
{
    const char *types[] = {[SN_NUMBER] = "number",
                           [SN_FLAG] = "boolean",
                           [SN_CHOICE] = "string",
                           [SN_TEXT] = "string number",
                           [SN_PER_NODE] = "number array string",
                           [SN_NUMBERS] = "number array string",
                           [SN_FILE] = "string",
                           [SN_ANY] = "number string boolean array object"};
    const char *replaced[] = {"default", "minimum", "exclusiveMinimum", "maximum", "enum"};
    for (size_t i = 0; i < SN_COUNT(replaced); i++) {
        json_object_del(schema, replaced[i]);
    }
    json_object_set_new(schema, "description", json_string(key->help));
    allow_types(schema, key->type == SN_NUMBER && key->whole ? "integer" : types[key->type]);
    if (key->fallback && own_unit) {
        json_t *value = json_loads(key->fallback, JSON_DECODE_ANY, NULL);
        json_object_set_new(schema, "default", value ? value : json_string(key->fallback));
    }
    if (sn_key_is_numeric(key) && own_unit && key->low != SN_UNBOUNDED) {
        json_object_set_new(schema, key->above ? "exclusiveMinimum" : "minimum", bound(key->low));
    }
    if (sn_key_is_numeric(key) && own_unit && key->high != 0 && key->high < 0x1p62) {
        json_object_set_new(schema, "maximum", bound(key->high));
    }
    if (key->type == SN_CHOICE) {
        g_auto(GStrv) choices = g_strsplit(key->choices, "|", -1);
        for (char **choice = choices; *choice; choice++) {
            json_t *number = g_ascii_isdigit(**choice) ? json_loads(*choice, JSON_DECODE_ANY, NULL) : NULL;
            allow_types(schema, number ? "number" : "string");
            json_array_append_new(member(schema, "enum", json_array), number ? number : json_string(*choice));
        }
    }
}

static void add_keys(json_t *root, const sn_key *keys)
{
    for (const sn_key *key = keys; key->path; key++) {
        for (const sn_spelling *way = sn_spellings(key->unit); way->suffix; way++) {
            g_autofree char *path = g_strconcat(key->path, way->suffix, NULL);
            describe(descend(root, path), key, !way->convert);
        }
    }
}

/* Rules share the names of parameters but not their ranges, so each gets only its meanings. */
static void add_rules(json_t *root, const sn_model *model)
{
    g_autoptr(sn_scenario) memory = sn_scenario_empty();
    json_t *names = json_array();
    for (size_t r = 0; sn_rule_at(r); r++) {
        const sn_rule *rule = sn_rule_at(r);
        if (strcmp(rule->model, model->name) != 0) {
            continue;
        }
        json_array_append_new(names, json_string(rule->name));
        for (const sn_key *key = sn_rule_keys(memory, rule); key->path; key++) {
            for (const sn_spelling *way = sn_spellings(key->unit); way->suffix; way++) {
                json_t *schema = descend(root, sn_format(memory, "%s%s", key->path, way->suffix));
                const char *before = sn_json_text(schema, "description");
                json_object_set_new(schema, "description",
                                    json_sprintf("%s%s%s: %s", before, *before ? "\n" : "", rule->name, key->help));
                allow_types(schema, "number");
            }
        }
    }
    /* A plug-in brings its own name and parameters, and a formula its own parameters. */
    json_object_set_new(descend(root, "rule.name"), "examples", names);
    json_object_set_new(descend(root, "rule"), "additionalProperties", json_pack("{ss}", "type", "number"));
}

/* With no model, the keys that all share. */
static json_t *sections_of(const sn_model *model)
{
    g_autoptr(json_t) root = json_object();
    const sn_key *const shared[] = {sn_common_keys, sn_formula_keys, sn_plugin_keys, sn_function_keys, sn_link_keys};
    for (size_t i = 0; i < SN_COUNT(shared); i++) {
        add_keys(root, shared[i]);
    }
    json_object_set_new(descend(root, "$schema"), "type", json_string("string"));
    if (model) {
        add_keys(root, model->keys);
        add_rules(root, model);
    }
    json_t *sections = json_incref(json_object_get(root, "properties"));
    for (const char *const *name = sn_named_sections; *name; name++) {
        const char *dot = strchr(*name, '.');
        const char *key = dot ? dot + 1 : *name;
        json_t *parent = dot ? json_object_get(json_object_get(sections, "network"), "properties") : sections;
        json_t *section = json_object_get(parent, key);
        json_t *short_form = json_object_get(json_object_get(section, "properties"), "name");
        if (short_form) {
            json_object_set_new(parent, key, json_pack("{s[OO]}", "anyOf", short_form, section));
        }
    }
    return sections;
}

/* Puts references in place of what a model has in common with the rest, down to the keys within sections. */
static void share(json_t *properties, const json_t *common, const char *pointer)
{
    const char *name;
    json_t *schema;
    json_object_foreach(properties, name, schema)
    {
        const json_t *usual = json_object_get(common, name);
        g_autofree char *place = g_strdup_printf("%s/%s", pointer, name);
        g_autofree char *inside = g_strconcat(place, "/properties", NULL);
        if (json_equal(schema, usual)) {
            json_object_set_new(properties, name, json_pack("{ss}", "$ref", place));
        } else if (usual) {
            share(json_object_get(schema, "properties"), json_object_get(usual, "properties"), inside);
        }
    }
}

void sn_keys_as_schema(const sn_model *only, GString *text)
{
    json_t *common = sections_of(NULL);
    json_t *names = json_array();
    json_t *cases = json_array();
    for (size_t m = 0; sn_model_at(m); m++) {
        const sn_model *model = sn_model_at(m);
        if (!only || model == only) {
            json_t *sections = sections_of(model);
            share(sections, common, "#/definitions");
            json_array_append_new(names, json_string(model->name));
            json_array_append_new(cases, json_pack("{s{s{s{ss}} s[s]} s{so sb}}", "if", "properties", "model", "const",
                                                   model->name, "required", "model", "then", "properties", sections,
                                                   "additionalProperties", false));
        }
    }
    g_autoptr(json_t) schema =
        json_pack("{ss ss ss s[s] s{s{so}} so so}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                  "A sirnet scenario", "type", "object", "required", "model", "properties", "model", "enum", names,
                  "allOf", cases, "definitions", common);
    g_autofree char *dumped = json_dumps(schema, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    g_string_append_printf(text, "%s\n", dumped);
}
