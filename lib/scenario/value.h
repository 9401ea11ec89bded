/* A YAML or JSON document as a tree that remembers where each part was written. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

typedef enum sn_kind { SN_SCALAR, SN_LIST, SN_MAP } sn_kind;

/* The texts of a list of numbers, one after another, each ended by a NUL. Copies of the list share them. */
typedef struct sn_packed {
    size_t count;
    char texts[];
} sn_packed;

typedef struct sn_value {
    sn_kind kind;
    bool from_option;  /* so a path in it is relative to the working directory */
    bool used;         /* something has read it */
    const char *key;   /* within a map, in lower case; an interned string */
    char *text;        /* a scalar's; empty for null */
    GPtrArray *items;  /* a list's or map's sn_value */
    sn_packed *packed; /* stands in for `items` in a long document's lists of numbers, until an item is asked for */
    sn_where where;    /* its file is an interned string */
    char *file;        /* the file that it names, once that has been read */
    GBytes *array;     /* if not NULL, that file is not on disk, and these are its bytes, in .npy format */
} sn_value;

/* `origin` names the text in errors. The caller owns the result. Returns NULL and fills err on failure. */
sn_value *sn_value_parse(const char *text, size_t length, const char *origin, sn_error *err);
/* As above, for the text of a command-line option: errors name no line. */
sn_value *sn_value_parse_option(const char *text, const char *origin, sn_error *err);
/* Block style for maps, if `indent` is 0 or more; one line if it is negative. */
void sn_value_write(const sn_value *value, int indent, GString *yaml);
/* The same, but a value that is a key of `texts` is written as the text that it has there. */
void sn_value_write_as(const sn_value *value, int indent, GHashTable *texts, GString *yaml);

sn_value *sn_value_new(sn_kind kind, sn_where where);
sn_value *sn_value_copy(const sn_value *value);
void sn_value_free(sn_value *value);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_value, sn_value_free)

/* Release it with g_atomic_rc_box_release. */
sn_packed *sn_packed_new(const GString *texts, size_t count);
/* Takes `numbers`, in place of the list's items. */
void sn_value_pack(sn_value *list, sn_packed *numbers);

/* For a walk that has no use for packed numbers, and so should not unpack them. */
static inline size_t sn_value_unpacked_length(const sn_value *value)
{
    return value && value->items ? value->items->len : 0;
}

static inline size_t sn_value_length(const sn_value *value)
{
    return value && value->packed ? value->packed->count : sn_value_unpacked_length(value);
}

/* It unpacks a packed list, so two threads may not ask one list at once. */
sn_value *sn_value_item(const sn_value *value, size_t index);

/* A map's item by key, or a list's by index; NULL if there is none. */
sn_value *sn_value_child(const sn_value *value, const char *name);
/* The same along a dotted path. */
sn_value *sn_value_find(const sn_value *root, const char *path);
/* Takes `child`, which replaces any item of that name, or else goes last. */
void sn_value_put(sn_value *parent, const char *name, sn_value *child);
