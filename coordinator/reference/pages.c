#include "experiment/own_rule.h"
#include "reference/reference.h"

#include <string.h>

/* A model, or the keys that all models have. */
typedef struct section {
    const char *title, *summary;
} section;

/* One key, in words. */
typedef struct row {
    section section;
    const sn_rule *rule; /* NULL unless the key is a rule's parameter */
    const sn_key *key;
    const char *name, *takes, *fallback, *help;
} row;

typedef struct listing {
    sn_scenario *memory;
    GArray *rows;
    bool brief; /* keys that take the same forms as an earlier one say so, and do not repeat them */
} listing;

static char *spelled_name(const sn_key *key)
{
    const sn_spelling *ways = sn_spellings(key->unit);
    GString *text = g_string_new(key->path);
    for (const sn_spelling *way = ways; way->suffix; way++) {
        g_string_append_printf(text, "%s%s", way == ways ? "" : ", ", way->suffix);
    }
    return g_string_free(text, false);
}

static char *accepted_values(const sn_key *key)
{
    const char *kinds[] = {
        [SN_NUMBER] = "number",   [SN_FLAG] = "true or false", [SN_TEXT] = "text", [SN_PER_NODE] = "per node",
        [SN_NUMBERS] = "numbers", [SN_FILE] = "file",          [SN_ANY] = "any"};
    if (key->type == SN_CHOICE) {
        g_auto(GStrv) choices = g_strsplit(key->choices, "|", -1);
        return g_strjoinv(", ", choices);
    }
    const bool low = sn_key_is_numeric(key) && key->unit != SN_LOSS && key->low != SN_UNBOUNDED;
    const bool high = sn_key_is_numeric(key) && key->high != 0;
    GString *text = g_string_new(kinds[key->type]);
    g_string_append(text, key->whole ? ", whole" : key->complex_ok ? ", may be complex" : "");
    if (low) {
        g_string_append_printf(text, ", %s%.16g", key->above ? "above " : high ? "" : "from ", key->low);
    }
    if (high) {
        g_string_append_printf(text, "%s to %.16g", key->above || !low ? ", up" : "", key->high);
    }
    if (key->type == SN_NUMBER && (low || high)) {
        g_string_erase(text, 0, strlen("number, "));
    }
    return g_string_free(text, false);
}

/* What follows the parent's path in the key's; NULL unless the key is under it. */
static const char *path_under(const sn_key *key, const sn_key *parent)
{
    const size_t length = strlen(parent->path);
    return key->path && strncmp(key->path, parent->path, length) == 0 && key->path[length] == '.' ? key->path + length
                                                                                                  : NULL;
}

/* How many keys follow under each of the two, if they are the same ones; otherwise 0. */
static size_t count_same_forms(const sn_key *a, const sn_key *b)
{
    size_t count = 0;
    for (; path_under(a + count + 1, a) || path_under(b + count + 1, b); count++) {
        if (g_strcmp0(path_under(a + count + 1, a), path_under(b + count + 1, b)) != 0) {
            return 0;
        }
    }
    return count;
}

static void add_rows(const listing *list, section part, const sn_rule *rule, const sn_key *keys)
{
    for (const sn_key *key = keys; key->path; key++) {
        const sn_key *like = keys;
        while (like < key && !count_same_forms(like, key)) {
            like++;
        }
        const size_t repeated = list->brief && like < key ? count_same_forms(like, key) : 0;
        const row added = {
            .section = part,
            .rule = rule,
            .key = key,
            .name = sn_keep(list->memory, spelled_name(key)),
            .takes = sn_keep(list->memory, accepted_values(key)),
            .fallback = key->fallback ? key->fallback : "",
            .help =
                repeated ? sn_format(list->memory, "%s; also the forms under %s", key->help, like->path) : key->help,
        };
        g_array_append_val(list->rows, added);
        key += repeated;
    }
}

/* The rows end with one that has no key. Their text lasts as long as `memory`. */
static row *list_rows(sn_scenario *memory, const sn_model *only, bool brief)
{
    const listing list = {memory, g_array_new(true, true, sizeof(row)), brief};
    const sn_key *const common[] = {sn_common_keys, sn_formula_keys, sn_plugin_keys, sn_function_keys};
    for (size_t i = 0; i < SN_COUNT(common); i++) {
        add_rows(&list, (section){"Every model", "the schedule, length, trials and records of a run"}, NULL, common[i]);
    }
    add_rows(&list, (section){"Links", "delay, loss and the other effects on messages, in every model"}, NULL,
             sn_link_keys);
    for (size_t m = 0; sn_model_at(m); m++) {
        const sn_model *model = sn_model_at(m);
        if (only && model != only) {
            continue;
        }
        const section part = {model->name, model->summary};
        add_rows(&list, part, NULL, model->keys);
        for (size_t r = 0; sn_rule_at(r); r++) {
            const sn_rule *rule = sn_rule_at(r);
            if (strcmp(rule->model, model->name) == 0) {
                add_rows(&list, part, rule, sn_rule_keys(memory, rule));
            }
        }
    }
    return (row *)g_array_free(list.rows, false);
}

static bool same_section(const row *a, const row *b)
{
    return g_strcmp0(a->section.title, b->section.title) == 0;
}

#define LEGEND                                                                                                         \
    "A dot nests: `links.loss` is `links: {loss: ...}`, and `*` stands for an item of a list. Where a key has\n"       \
    "several endings, give one; its range and default are in the unit of the first. A key with only a range takes\n"   \
    "one number. A key that takes \"per node\" takes one number for all, a list or a file; \"numbers\" are one\n"      \
    "number, a list, a list of rows or a file.\n"

void sn_keys_as_text(const sn_model *model, GString *text)
{
    g_autoptr(sn_scenario) memory = sn_scenario_empty();
    g_autofree row *rows = list_rows(memory, model, true);
    g_string_append(text, LEGEND);
    for (const row *at = rows; at->key; at++) {
        if (at == rows || !same_section(at - 1, at)) {
            g_string_append_printf(text, "\n%s: %s\n", at->section.title, at->section.summary);
        }
        if (at->rule && at->rule != at[-1].rule) {
            g_string_append_printf(text, "\n%s, rule %s: %s\n", at->section.title, at->rule->name, at->rule->summary);
        }
        g_string_append_printf(text, "  %s  (%s%s%s)\n      %s\n", at->name, at->takes,
                               *at->fallback ? "; default " : "", at->fallback, at->help);
    }
}

void sn_keys_as_names(const sn_model *model, GString *text)
{
    g_autoptr(sn_scenario) memory = sn_scenario_empty();
    g_autofree row *rows = list_rows(memory, model, false);
    for (const row *at = rows; at->key; at++) {
        for (const sn_spelling *way = sn_spellings(at->key->unit); way->suffix; way++) {
            g_string_append_printf(text, "%s%s\n", at->key->path, way->suffix);
        }
    }
}

/* ---- The page of the docs, which prints each description once ---- */

/* Whether the two keys have the same last name, and all that is said of them is the same. */
static bool same_description(const row *a, const row *b)
{
    return g_strcmp0(strrchr(a->name, '.'), strrchr(b->name, '.')) == 0 && strcmp(a->takes, b->takes) == 0 &&
           strcmp(a->fallback, b->fallback) == 0 && strcmp(a->help, b->help) == 0;
}

/* The first row of the section of `at` that has its description. */
static const row *first_alike(const row *rows, const row *at)
{
    while (!same_section(rows, at) || !rows->rule != !at->rule || !same_description(rows, at)) {
        rows++;
    }
    return rows;
}

/* Whether the section that starts at `other` has the same key, for a rule of the same name if it is a rule's. */
static bool section_has(const row *other, const row *at)
{
    for (const row *its = other; same_section(its, other); its++) {
        if (strcmp(its->name, at->name) == 0 && same_description(its, at) &&
            g_strcmp0(its->rule ? its->rule->name : NULL, at->rule ? at->rule->name : NULL) == 0) {
            return true;
        }
    }
    return false;
}

/* The start of an earlier section that has enough of this one's keys to be worth sending the reader there, or NULL. */
static const row *similar_section(const row *rows, const row *start)
{
    enum { ENOUGH = 5 };
    for (const row *other = rows; other < start; other++) {
        int shared = 0;
        for (const row *at = start; same_section(at, start); at++) {
            shared += section_has(other, at);
        }
        if (shared >= ENOUGH) {
            return other;
        }
    }
    return NULL;
}

/* Adds the name to a list of names in backquotes, unless it is there. */
static void list_name(GString *list, const char *name)
{
    g_autofree char *quoted = g_strdup_printf("`%s`", name);
    if (!strstr(list->str, quoted)) {
        sn_append_item(list, "%s", quoted);
    }
}

static void append_escaped(GString *text, const char *words)
{
    for (; *words; words++) {
        g_string_append(text, strchr("|*<", *words) ? "\\" : "");
        g_string_append_c(text, *words);
    }
}

/* One line of a table, for this row and the later ones that are alike. */
static void markdown_row(GString *text, const row *first)
{
    g_autoptr(GString) names = g_string_new(NULL);
    g_autoptr(GString) rules = g_string_new(NULL);
    for (const row *at = first; same_section(at, first); at++) {
        if (first_alike(first, at) == first) {
            list_name(names, at->name);
            if (at->rule) {
                list_name(rules, at->rule->name);
            }
        }
    }
    if (first->rule) {
        g_string_append_printf(text, "| %s ", rules->str);
    }
    const char *quote = *first->fallback ? "`" : "";
    g_string_append_printf(text, "| %s | %s | %s%s%s | ", names->str, first->takes, quote, first->fallback, quote);
    append_escaped(text, first->help);
    g_string_append(text, " |\n");
}

static void markdown_section(GString *text, const row *start, const row *similar)
{
    g_string_append_printf(text, "\n## %s\n\nCovers: ", start->section.title);
    append_escaped(text, start->section.summary);
    g_string_append(text, ".\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n");
    g_autoptr(GString) shared = g_string_new(NULL);
    bool in_rules = false;
    for (const row *at = start; same_section(at, start); at++) {
        if (similar && section_has(similar, at)) {
            list_name(shared, at->name);
        } else if (first_alike(start, at) == at) {
            if (at->rule && !in_rules) {
                g_string_append_printf(text,
                                       "\n### Rules of %s\n\n| Rule | Key | Takes | Default | Meaning |\n"
                                       "|---|---|---|---|---|\n",
                                       start->section.title);
                in_rules = true;
            }
            markdown_row(text, at);
        }
    }
    if (similar) {
        g_string_append_printf(text, "\nThese keys are as in [%s](#%s): %s.\n", similar->section.title,
                               similar->section.title, shared->str);
    }
}

void sn_keys_as_markdown(const sn_model *model, GString *text)
{
    g_autoptr(sn_scenario) memory = sn_scenario_empty();
    g_autofree row *rows = list_rows(memory, model, true);
    g_string_append(text, "# Scenario keys\n\n"
                          "<!-- Written by scripts/generate from the tables that drive the parser. Do not edit. -->\n\n"
                          "`sirnet keys [MODEL]` prints these keys, and [scenario.md](scenario.md) explains how to "
                          "write a scenario.\nEach model's page gives the formulas of its rules, as does "
                          "`sirnet rules`.\n\n" LEGEND);
    for (const row *at = rows; at->key; at++) {
        if (at == rows || !same_section(at - 1, at)) {
            markdown_section(text, at, similar_section(rows, at));
        }
    }
}
