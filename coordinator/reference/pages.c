#include "experiment/function.h"
#include "experiment/own_rule.h"
#include "reference/reference.h"

#include <string.h>

typedef struct page {
    GString *text;
    void (*heading)(GString *text, const char *title, const char *summary);
    void (*row)(GString *text, const sn_key *key, const char *help);
    bool brief; /* keys that take the same forms as an earlier one say so, and do not repeat them */
} page;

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
    GString *text = g_string_new(kinds[key->type]);
    g_string_append(text, key->whole ? ", whole" : key->complex_ok ? ", may be complex" : "");
    if (sn_key_is_numeric(key) && key->unit != SN_LOSS && key->low != SN_UNBOUNDED) {
        g_string_append_printf(text, ", %s %.16g", key->above ? "above" : "from", key->low);
    }
    if (sn_key_is_numeric(key) && key->high != 0) {
        g_string_append_printf(text, "%s to %.16g", key->above || key->low == SN_UNBOUNDED ? ", up" : "", key->high);
    }
    return g_string_free(text, false);
}

static void text_heading(GString *text, const char *title, const char *summary)
{
    g_string_append_printf(text, "%s%s: %s\n", text->len ? "\n" : "", title, summary);
}

static void text_row(GString *text, const sn_key *key, const char *help)
{
    g_autofree char *name = spelled_name(key);
    g_autofree char *kind = accepted_values(key);
    g_string_append_printf(text, "  %s  (%s%s%s)\n      %s\n", name, kind, key->fallback ? "; default " : "",
                           key->fallback ? key->fallback : "", help);
}

static void append_cell(GString *text, const char *cell, bool code)
{
    g_string_append(text, code && *cell ? "| `" : "| ");
    for (; *cell; cell++) {
        g_string_append(text, strchr(code ? "|" : "|*<", *cell) ? "\\" : "");
        g_string_append_c(text, *cell);
    }
    g_string_append(text, code && text->str[text->len - 1] != ' ' ? "` " : " ");
}

static void markdown_heading(GString *text, const char *title, const char *summary)
{
    g_autoptr(GString) escaped = g_string_new(summary);
    g_string_replace(escaped, "*", "\\*", 0);
    g_string_append_printf(text, "\n#%s %s\n\n%s%s.\n\n| Key | Takes | Default | Meaning |\n|---|---|---|---|\n",
                           strchr(title, ',') ? "##" : "#", title,
                           strchr(title, ',') ? "Rule: " : "Covers: ", escaped->str);
}

static void markdown_row(GString *text, const sn_key *key, const char *help)
{
    g_autofree char *name = spelled_name(key);
    g_autofree char *kind = accepted_values(key);
    append_cell(text, name, true);
    append_cell(text, kind, false);
    append_cell(text, key->fallback ? key->fallback : "", true);
    append_cell(text, help, false);
    g_string_append(text, "|\n");
}

static void name_row(GString *text, const sn_key *key, G_GNUC_UNUSED const char *help)
{
    for (const sn_spelling *way = sn_spellings(key->unit); way->suffix; way++) {
        g_string_append_printf(text, "%s%s\n", key->path, way->suffix);
    }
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

static void write_table(const page *out, const char *title, const char *summary, const sn_key *keys)
{
    if (keys->path && title && out->heading) {
        out->heading(out->text, title, summary);
    }
    for (const sn_key *key = keys; key->path; key++) {
        const sn_key *like = keys;
        while (like < key && !count_same_forms(like, key)) {
            like++;
        }
        const size_t repeated = out->brief && like < key ? count_same_forms(like, key) : 0;
        g_autofree char *help = g_strconcat(key->help, repeated ? "; also the forms under " : NULL, like->path, NULL);
        out->row(out->text, key, help);
        key += repeated;
    }
}

static void write_tables(const page *out, const sn_model *only)
{
    g_autoptr(sn_scenario) memory = sn_scenario_empty();
    write_table(out, "Every model", "the schedule, length, trials and records of a run", sn_common_keys);
    write_table(out, NULL, NULL, sn_formula_keys);
    write_table(out, NULL, NULL, sn_plugin_keys);
    write_table(out, NULL, NULL, sn_function_keys);
    write_table(out, "Links", "delay, loss and the other effects on messages, in every model", sn_link_keys);
    for (size_t m = 0; sn_model_at(m); m++) {
        const sn_model *model = sn_model_at(m);
        if (only && model != only) {
            continue;
        }
        write_table(out, model->name, model->summary, model->keys);
        for (size_t r = 0; sn_rule_at(r); r++) {
            const sn_rule *rule = sn_rule_at(r);
            if (strcmp(rule->model, model->name) == 0) {
                write_table(out, sn_format(memory, "%s, rule %s", model->name, rule->name), rule->summary,
                            sn_rule_keys(memory, rule));
            }
        }
    }
}

#define LEGEND                                                                                                         \
    "A dot nests: `links.loss` is `links: {loss: ...}`, and `*` stands for an item of a list. Where a key has "        \
    "several\n"                                                                                                        \
    "endings, give one; its range and default are in the unit of the first. A key that takes \"per node\" takes one "  \
    "number\n"                                                                                                         \
    "for all, a list or a file; \"numbers\" are one number, a list, a list of rows or a file.\n"

void sn_keys_as_text(const sn_model *model, GString *text)
{
    g_string_append(text, LEGEND);
    write_tables(&(page){text, text_heading, text_row, true}, model);
}

void sn_keys_as_markdown(const sn_model *model, GString *text)
{
    g_string_append(text, "# Scenario keys\n\n"
                          "<!-- Written by scripts/generate from the tables that drive the parser. Do not edit. -->\n\n"
                          "`sirnet keys [MODEL]` prints this list, and [scenario.md](scenario.md) explains how to "
                          "write a scenario.\n\n" LEGEND);
    write_tables(&(page){text, markdown_heading, markdown_row, true}, model);
}

void sn_keys_as_names(const sn_model *model, GString *text)
{
    write_tables(&(page){text, NULL, name_row, false}, model);
}
