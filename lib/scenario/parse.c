/* YAML text to a tree. It works from the parser's events, so that depth and aliases are bounded as it goes. */
#include "scenario/lookup.h"
#include "util/limits.h"
#include "util/text.h"

#include <libfyaml.h>
#include <string.h>

typedef struct reader {
    struct fy_parser *parser;
    const char *origin;
    bool option;
    sn_error *err;
    GHashTable *anchors; /* name to a copy of its value */
    size_t aliased;
    const char *text;
    size_t length;
    sn_number_lists *numbers; /* NULL for a short text, whose numbers keep their own lines */
} reader;

static sn_where where_of(const reader *in, struct fy_event *event)
{
    const struct fy_mark *mark = fy_event_start_mark(event);
    return (sn_where){in->origin, mark && !in->option ? mark->line + 1 : 0};
}

static void refuse_depth(const reader *in, sn_where where)
{
    sn_fail_at(in->err, SN_BAD_INPUT, where, "lists and maps nest more than %d deep; flatten them", SN_MAX_NESTING);
}

/* A deep value weighs as too many, so that aliases cannot get round the limit on depth. */
static size_t weigh(const sn_value *value, int depth)
{
    size_t weight = depth > SN_MAX_NESTING ? SN_MAX_ALIASED_VALUES : 1 + (value->text ? strlen(value->text) / 64 : 0);
    weight += value->packed ? value->packed->count : 0;
    for (size_t i = 0; i < sn_value_unpacked_length(value); i++) {
        weight += weigh(sn_value_item(value, i), depth + 1);
    }
    return weight;
}

static sn_value *repeat(reader *in, const sn_value *value, int depth, sn_where where)
{
    in->aliased += weigh(value, depth);
    if (in->aliased > SN_MAX_ALIASED_VALUES) {
        sn_fail_at(in->err, SN_BAD_INPUT, where,
                   "anchors and aliases repeat more than %d values, or nest too deep; put large data in a file",
                   SN_MAX_ALIASED_VALUES);
        return NULL;
    }
    return sn_value_copy(value);
}

static sn_value *read_value(reader *in, struct fy_event *event, int depth);

static sn_value *read_next(reader *in, int depth)
{
    return read_value(in, fy_parser_parse(in->parser), depth);
}

static void merge(sn_value *map, const sn_value *source)
{
    for (size_t i = 0; i < sn_value_length(source); i++) {
        const sn_value *item = sn_value_item(source, i);
        if (source->kind == SN_LIST) {
            merge(map, item);
        } else if (!sn_value_child(map, item->key)) {
            sn_value_put(map, item->key, sn_value_copy(item));
        }
    }
}

static void read_pairs(reader *in, sn_value *map, int depth)
{
    sn_value *key;
    while ((key = read_next(in, depth))) {
        g_autofree char *name = g_ascii_strdown(key->text ? key->text : "", -1);
        const sn_where where = key->where;
        sn_value_free(key);
        sn_value *item = read_next(in, depth);
        const sn_value *earlier = sn_value_child(map, name);
        if (!*name) {
            sn_fail_at(in->err, SN_BAD_INPUT, where, "a key must be a word; write 'key: value'");
        } else if (earlier) {
            sn_fail_at(in->err, SN_BAD_INPUT, where, "'%s' is given twice, first on line %d; keep one", name,
                       SN_MAX(earlier->where.line, 1));
        } else if (sn_value_length(map) == SN_MAX_SECTION_KEYS) {
            sn_fail_at(in->err, SN_BAD_INPUT, where, "more than %d keys in one section; is this a scenario?",
                       SN_MAX_SECTION_KEYS);
        }
        if (!item || in->err->status != SN_OK) {
            sn_value_free(item);
            return;
        }
        item->where = where;
        sn_value_put(map, name, item);
    }
    guint index;
    if (g_ptr_array_find(map->items, sn_value_child(map, "<<"), &index)) {
        g_autoptr(sn_value) merged = g_ptr_array_steal_index(map->items, index);
        merge(map, merged);
    }
}

static sn_value *read_scalar(struct fy_event *event, sn_where where)
{
    sn_value *value = sn_value_new(SN_SCALAR, where);
    /* By pieces, since fy_token_get_text leaks when there are many. */
    g_autoptr(GString) text = g_string_new(NULL);
    struct fy_token_iter *pieces = fy_token_iter_create(event->scalar.value);
    int failed;
    for (const struct fy_iter_chunk *piece = NULL; (piece = fy_token_iter_chunk_next(pieces, piece, &failed));) {
        g_string_append_len(text, piece->str, (gssize)piece->len);
    }
    fy_token_iter_destroy(pieces);
    value->text = g_strdup(g_strstrip(text->str));
    if (fy_token_scalar_style(event->scalar.value) == FYSS_PLAIN &&
        (strcmp(value->text, "~") == 0 || g_ascii_strcasecmp(value->text, "null") == 0)) {
        value->text[0] = '\0';
    }
    return value;
}

/* In [0,5, 1,5] some commas stand between two digits, others before a space, and no number has two or a point. */
static void refuse_decimal_commas(reader *in, size_t start, sn_where where)
{
    size_t tight = 0;
    size_t spaced = 0;
    size_t in_number = 0;
    size_t at = start + 1;
    for (; at + 1 < in->length && in->text[at] && strchr("0123456789+-eE, ", in->text[at]); at++) {
        if (in->text[at] == ',' && in->text[at + 1] == ' ') {
            spaced++;
            in_number = 0;
        } else if (in->text[at] == ',' && (!g_ascii_isdigit(in->text[at + 1]) || ++in_number > 1)) {
            return;
        } else if (in->text[at] == ',') {
            tight++;
        }
    }
    if (tight && spaced && in->text[start] == '[' && in->text[at] == ']') {
        sn_fail_at(in->err, SN_BAD_INPUT, where,
                   "in %.*s some commas look like decimal ones; write 0.5 with a point, and a space after each comma",
                   (int)SN_MIN(at + 1 - start, 60), in->text + start);
    }
}

/* For a list of numbers that has a line for each. */
static void pack_items(sn_value *list)
{
    g_autoptr(GString) texts = g_string_new(NULL);
    for (size_t i = 0; i < sn_value_length(list); i++) {
        const char *text = sn_value_item(list, i)->text;
        double number;
        if (!text || !sn_parse_number(text, &number)) {
            return;
        }
        g_string_append_c(g_string_append(texts, text), '\0');
    }
    if (texts->len) {
        sn_value_pack(list, sn_packed_new(texts, sn_value_length(list)));
    }
}

static void read_items(reader *in, sn_value *list, size_t position, int depth)
{
    refuse_decimal_commas(in, position, list->where);
    for (sn_value *item; in->err->status == SN_OK && (item = read_next(in, depth));) {
        g_ptr_array_add(list->items, item);
    }
    if (!in->numbers) {
        return;
    }
    sn_packed *numbers = sn_value_length(list) ? NULL : sn_number_lists_take(in->numbers, position);
    if (numbers) {
        sn_value_pack(list, numbers);
    } else {
        pack_items(list);
    }
}

/* Frees the event. NULL at the end of a list or map, or on failure. */
static sn_value *read_value(reader *in, struct fy_event *event, int depth)
{
    if (!event) {
        return NULL;
    }
    const sn_where where = where_of(in, event);
    struct fy_token *anchor = NULL;
    sn_value *value = NULL;
    if (depth > SN_MAX_NESTING) {
        refuse_depth(in, where);
    } else if (event->type == FYET_SCALAR) {
        anchor = event->scalar.anchor;
        value = read_scalar(event, where);
    } else if (event->type == FYET_ALIAS) {
        const char *name = fy_token_get_text0(event->alias.anchor);
        const sn_value *named = g_hash_table_lookup(in->anchors, name);
        if (!named) {
            sn_fail_at(in->err, SN_BAD_INPUT, where, "*%s refers to nothing; mark a value with &%s first", name, name);
        }
        value = named ? repeat(in, named, depth, where) : NULL;
    } else if (event->type == FYET_SEQUENCE_START) {
        anchor = event->sequence_start.anchor;
        value = sn_value_new(SN_LIST, where);
        const struct fy_mark *mark = fy_event_start_mark(event);
        read_items(in, value, mark ? mark->input_pos : in->length, depth + 1);
    } else if (event->type == FYET_MAPPING_START) {
        anchor = event->mapping_start.anchor;
        value = sn_value_new(SN_MAP, where);
        read_pairs(in, value, depth + 1);
    }
    if (value) {
        value->from_option = in->option;
    }
    if (anchor) {
        g_hash_table_insert(in->anchors, g_strdup(fy_token_get_text0(anchor)), repeat(in, value, 0, where));
    }
    fy_parser_event_free(in->parser, event);
    return value;
}

static sn_value *read_stream(reader *in)
{
    sn_value *root = NULL;
    for (struct fy_event *event; in->err->status == SN_OK && (event = fy_parser_parse(in->parser));) {
        const sn_where where = where_of(in, event);
        sn_value *value = read_value(in, event, 0);
        if (!root) {
            root = value;
        } else if (value) {
            if (value->kind != SN_SCALAR || *value->text) {
                sn_fail_at(in->err, SN_BAD_INPUT, where, "a second document starts here; keep one scenario in a file");
            }
            sn_value_free(value);
        }
    }
    return root;
}

/* What most likely spoilt the text. */
static const char *syntax_remedy(const char *text, size_t length)
{
    return memmem(text, length, "\xC2\xA0", 2) ? "it has no-break spaces, as from a web page; retype them as plain ones"
           : memmem(text, length, "```", 3)    ? "remove the lines of ```"
           : memmem(text, length, "// ", 3)    ? "check the brackets, and start a comment with #"
                                               : "check the brackets, and indent with spaces";
}

/* libfyaml takes the text to end at a byte that is not UTF-8, and reads a whole line of brackets before we can stop it.
 * Brackets in quotes and comments count here too, hence the margin. */
static bool is_fit_to_scan(const reader *in)
{
    const char *valid_end;
    const bool valid = g_utf8_validate_len(in->text, in->length, &valid_end);
    sn_where where = {in->origin, !in->option};
    int depth = 0;
    for (const char *at = in->text; at < valid_end; at++) {
        where.line += *at == '\n' && !in->option;
        depth += (*at == '[' || *at == '{') - (depth > 0 && (*at == ']' || *at == '}'));
        if (depth > 100 * SN_MAX_NESTING) {
            refuse_depth(in, where);
            return false;
        }
    }
    if (!valid) {
        sn_fail_at(in->err, SN_BAD_INPUT, where, "this is not UTF-8 text; save it as UTF-8");
    }
    return valid;
}

/* Whether there is memory to read the text, whose values are counted by their punctuation. */
static bool has_room(const reader *in, const char *text, double value_bytes)
{
    enum { FEW_VALUES = 1000 };
    double values = 0;
    for (size_t i = 0; i < in->length; i++) {
        values += text[i] == ',' || text[i] == ':' || text[i] == '[' || text[i] == '{' || text[i] == '\n';
    }
    return values < FEW_VALUES ||
           sn_require_memory(2.0 * (double)in->length + values * value_bytes, (sn_where){in->origin, 0}, "reading it",
                             "put long lists in files", in->err) == SN_OK;
}

static sn_value *read_document(reader in)
{
    enum { VALUE_BYTES = 700 }; /* libfyaml holds the tokens of a whole line */
    const char *text = in.numbers ? in.numbers->text : in.text;
    const size_t length = in.length;
    if (!has_room(&in, text, VALUE_BYTES)) {
        return NULL;
    }
    struct fy_diag_cfg quiet;
    fy_diag_cfg_default(&quiet);
    quiet.fp = NULL;
    struct fy_diag *diag = fy_diag_create(&quiet);
    fy_diag_set_collect_errors(diag, true);
    in.parser = fy_parser_create(&(struct fy_parse_cfg){.flags = FYPCF_QUIET, .diag = diag});
    in.anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)sn_value_free);
    fy_parser_set_string(in.parser, text, length);
    sn_value *root = read_stream(&in);

    void *iterator = NULL;
    const struct fy_diag_error *fault = fy_diag_errors_iterate(diag, &iterator);
    if (fault || fy_parser_get_stream_error(in.parser)) {
        sn_fail_at(in.err, SN_BAD_INPUT, (sn_where){in.origin, fault && !in.option ? fault->line : 0},
                   "not valid YAML (%s); %s", fault ? fault->msg : "bad text", syntax_remedy(text, length));
    } else if (!root) {
        sn_fail_at(in.err, SN_BAD_INPUT, (sn_where){in.origin, 0}, "there is nothing in it; see 'sirnet example'");
    }
    if (in.err->status != SN_OK) {
        g_clear_pointer(&root, sn_value_free);
    }
    g_hash_table_unref(in.anchors);
    fy_diag_destroy(diag);
    fy_parser_destroy(in.parser);
    return root;
}

static sn_value *parse(const char *text, size_t length, const char *origin, bool option, sn_error *err)
{
    enum { LONG_TEXT = 1 << 16, NUMBER_BYTES = 24 };
    reader in = {.origin = sn_intern(origin), .option = option, .err = err, .text = text, .length = length};
    if (!is_fit_to_scan(&in) || !has_room(&in, text, NUMBER_BYTES)) {
        return NULL;
    }
    if (length < LONG_TEXT) {
        return read_document(in);
    }
    g_auto(sn_number_lists) numbers = sn_number_lists_find(text, length);
    in.numbers = &numbers;
    sn_value *root = read_document(in);
    if (root && sn_number_lists_restore(&numbers, text)) {
        sn_value_free(root);
        root = read_document(in);
    }
    return root;
}

sn_value *sn_value_parse(const char *text, size_t length, const char *origin, sn_error *err)
{
    return parse(text, length, origin, false, err);
}

sn_value *sn_value_parse_option(const char *text, const char *origin, sn_error *err)
{
    /* Most defaults are one plain word, for which starting a parser would be nearly all the cost. */
    if (g_ascii_isalnum(*text) && !text[strspn(text, G_CSET_a_2_z G_CSET_DIGITS ".-")] && strcmp(text, "null") != 0) {
        sn_value *word = sn_value_new(SN_SCALAR, (sn_where){sn_intern(origin), 0});
        word->text = g_strdup(text);
        word->from_option = true;
        return word;
    }
    return parse(text, strlen(text), origin, true, err);
}
