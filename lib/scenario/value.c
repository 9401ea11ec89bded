#include "scenario/value.h"

#include "util/text.h"

#include <string.h>

sn_value *sn_value_new(sn_kind kind, sn_where where)
{
    sn_value *value = g_new0(sn_value, 1);
    value->kind = kind;
    value->where = where;
    if (kind != SN_SCALAR) {
        value->items = g_ptr_array_new_with_free_func((GDestroyNotify)sn_value_free);
    }
    return value;
}

sn_packed *sn_packed_new(const GString *texts, size_t count)
{
    sn_packed *packed = g_atomic_rc_box_alloc(sizeof *packed + texts->len);
    packed->count = count;
    memcpy(packed->texts, texts->str, texts->len);
    return packed;
}

void sn_value_pack(sn_value *list, sn_packed *numbers)
{
    g_clear_pointer(&list->items, g_ptr_array_unref);
    list->packed = numbers;
}

static void unpack(sn_value *list)
{
    list->items = g_ptr_array_new_full((guint)list->packed->count, (GDestroyNotify)sn_value_free);
    const char *text = list->packed->texts;
    for (size_t i = 0; i < list->packed->count; i++, text += strlen(text) + 1) {
        sn_value *item = sn_value_new(SN_SCALAR, list->where);
        item->text = g_strdup(text);
        item->from_option = list->from_option;
        g_ptr_array_add(list->items, item);
    }
    g_clear_pointer(&list->packed, g_atomic_rc_box_release);
}

sn_value *sn_value_item(const sn_value *value, size_t index)
{
    if (value->packed) {
        unpack((sn_value *)value);
    }
    return value->items->pdata[index];
}

sn_value *sn_value_copy(const sn_value *value)
{
    sn_value *copy = sn_value_new(value->kind, value->where);
    copy->key = value->key;
    copy->text = g_strdup(value->text);
    copy->file = g_strdup(value->file);
    copy->array = value->array ? g_bytes_ref(value->array) : NULL;
    copy->from_option = value->from_option;
    if (value->packed) {
        sn_value_pack(copy, g_atomic_rc_box_acquire(value->packed));
    }
    for (size_t i = 0; i < sn_value_unpacked_length(value); i++) {
        g_ptr_array_add(copy->items, sn_value_copy(sn_value_item(value, i)));
    }
    return copy;
}

void sn_value_free(sn_value *value)
{
    if (value) {
        g_free(value->text);
        g_free(value->file);
        g_bytes_unref(value->array);
        g_clear_pointer(&value->items, g_ptr_array_unref);
        g_clear_pointer(&value->packed, g_atomic_rc_box_release);
        g_free(value);
    }
}

/* The length, if there is no such item. */
static size_t index_of(const sn_value *value, const char *name)
{
    const size_t length = sn_value_length(value);
    guint64 index = 0;
    if (value->kind == SN_LIST) {
        return g_ascii_string_to_unsigned(name, 10, 0, length, &index, NULL) ? index : length;
    }
    while (index < length && strcmp(sn_value_item(value, index)->key, name) != 0) {
        index++;
    }
    return index;
}

sn_value *sn_value_child(const sn_value *value, const char *name)
{
    const size_t index = value ? index_of(value, name) : 0;
    return index < sn_value_length(value) ? sn_value_item(value, index) : NULL;
}

sn_value *sn_value_find(const sn_value *root, const char *path)
{
    g_auto(GStrv) names = g_strsplit(path, ".", -1);
    sn_value *value = (sn_value *)root;
    for (char **name = names; *name; name++) {
        value = sn_value_child(value, *name);
    }
    return value;
}

void sn_value_put(sn_value *parent, const char *name, sn_value *child)
{
    if (parent->packed) {
        unpack(parent);
    }
    const size_t index = index_of(parent, name);
    child->key = parent->kind == SN_MAP ? sn_intern(name) : NULL;
    if (index < sn_value_length(parent)) {
        g_ptr_array_remove_index(parent->items, (guint)index);
    }
    g_ptr_array_insert(parent->items, (gint)index, child);
}

static void write_scalar(const char *text, GString *yaml)
{
    double number;
    const char *safe = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./+-";
    if (sn_parse_number(text, &number) ||
        (g_ascii_isalnum(*text) && !text[strspn(text, safe)] && g_ascii_strcasecmp(text, "null") != 0)) {
        g_string_append(yaml, text);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(json_t) string = json_string(valid);
    g_autofree char *quoted = json_dumps(string, JSON_ENCODE_ANY); /* a JSON string is a YAML one */
    g_string_append(yaml, quoted);
}

static void write_flow(const sn_value *value, GHashTable *texts, GString *yaml)
{
    g_string_append_c(yaml, value->kind == SN_MAP ? '{' : '[');
    const char *number = value->packed ? value->packed->texts : NULL;
    for (size_t i = 0; number && i < value->packed->count; i++, number += strlen(number) + 1) {
        g_string_append(g_string_append(yaml, i ? ", " : ""), number);
    }
    for (size_t i = 0; i < sn_value_unpacked_length(value); i++) {
        const sn_value *item = sn_value_item(value, i);
        g_string_append(yaml, i ? ", " : "");
        if (value->kind == SN_MAP) {
            write_scalar(item->key, yaml);
            g_string_append(yaml, ": ");
        }
        sn_value_write_as(item, -1, texts, yaml);
    }
    g_string_append_c(yaml, value->kind == SN_MAP ? '}' : ']');
}

static bool wants_block(const sn_value *value)
{
    return sn_value_unpacked_length(value) > 0 && (value->kind == SN_MAP || sn_value_item(value, 0)->kind != SN_SCALAR);
}

void sn_value_write(const sn_value *value, int indent, GString *yaml)
{
    sn_value_write_as(value, indent, NULL, yaml);
}

void sn_value_write_as(const sn_value *value, int indent, GHashTable *texts, GString *yaml)
{
    if (value->kind == SN_SCALAR) {
        const char *other = texts ? g_hash_table_lookup(texts, value) : NULL;
        write_scalar(other ? other : value->text, yaml);
        return;
    }
    if (indent < 0 || !wants_block(value)) {
        write_flow(value, texts, yaml);
        return;
    }
    for (size_t i = 0; i < sn_value_length(value); i++) {
        const sn_value *item = sn_value_item(value, i);
        const bool block = value->kind == SN_MAP && wants_block(item);
        g_string_append_printf(yaml, "%*s", indent, "");
        if (value->kind == SN_MAP) {
            write_scalar(item->key, yaml);
        }
        g_string_append(yaml, value->kind == SN_LIST ? "- " : block ? ":\n" : ": ");
        sn_value_write_as(item, block ? indent + 2 : -1, texts, yaml);
        g_string_append(yaml, block ? "" : "\n");
    }
}
