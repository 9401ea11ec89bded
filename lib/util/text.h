/* Our conventions for numbers and the user's words in CSV, JSON and messages. */
#pragma once

#include "base/error.h"
#include "util/number.h"

#include <glib.h>
#include <jansson.h>

/* A spreadsheet runs a field that starts with one of these. */
#define SN_FORMULA_STARTS "=+-@\t\r"

/* The one lasting copy of this text, for any thread. */
const char *sn_intern(const char *text);

/* As sn_write_double. */
void sn_append_double(GString *text, double value);
/* Adds to a list that has commas between its items; the rest is as for printf. */
#define sn_append_item(list, ...) g_string_append_printf(g_string_append(list, (list)->len ? ", " : ""), __VA_ARGS__)
/* One CSV field that a spreadsheet will show as text, never run as a formula. */
void sn_append_csv_text(GString *text, const char *field);

/* An undefined number is null. */
json_t *sn_json_number(double value);
json_t *sn_json_numbers(const double *values, size_t count);
/* Bytes that are not UTF-8 are replaced, and NULL is null. */
json_t *sn_json_string(const char *text);
/* A value, an object's member or a list's item as a number; NAN if it is none. */
double sn_json_double(const json_t *value);
#define sn_json_get(object, key) sn_json_double(json_object_get(object, key))
#define sn_json_item(list, index) sn_json_double(json_array_get(list, index))
const char *sn_json_text(const json_t *object, const char *key);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A file's bytes, with a NUL after them, as text without a byte-order mark; NULL if they are not text. UTF-16 is
 * converted into `*copy`, which the caller frees. */
char *sn_decode_text(char *bytes, size_t *length, char **copy);
/* A whole file so decoded, within the limits of sn_read_limited; the caller frees it. NULL if it cannot be read, and
 * also, with no error, if it is not text. */
char *sn_read_text(const char *path, int max_mb, const char *remedy, sn_error *err);
/* Whether all of the text is one number. Takes YAML's .inf too, but never NaN. */
bool sn_parse_number(const char *text, double *value);
/* How many single letters must be added, dropped, changed or swapped to turn one word into the other. */
size_t sn_edit_distance(const char *a, const char *b);
