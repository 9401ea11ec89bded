#include "util/text.h"

#include "util/limits.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* GLib has a lock of its own, but ThreadSanitizer cannot see that one. */
const char *sn_intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const char *kept = g_intern_string(text);
    pthread_mutex_unlock(&lock);
    return kept;
}

void sn_append_double(GString *text, double value)
{
    char digits[SN_NUMBER_ROOM];
    g_string_append_len(text, digits, sn_write_double(digits, value) - digits);
}

void sn_append_csv_text(GString *text, const char *field)
{
    double number;
    const bool formula = *field && strchr(SN_FORMULA_STARTS, *field) && !sn_parse_number(field, &number);
    if (!formula && !strpbrk(field, ",;\"\r\n")) {
        g_string_append(text, field);
        return;
    }
    g_string_append(text, formula ? "\"'" : "\"");
    for (; *field; field++) {
        g_string_append_len(text, *field == '"' ? "\"\"" : field, *field == '"' ? 2 : 1);
    }
    g_string_append_c(text, '"');
}

json_t *sn_json_number(double value)
{
    return isfinite(value) ? json_real(value + 0.0) : json_null();
}

json_t *sn_json_string(const char *text)
{
    g_autofree char *valid = text ? g_utf8_make_valid(text, -1) : NULL;
    return valid ? json_string(valid) : json_null();
}

json_t *sn_json_numbers(const double *values, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, sn_json_number(values[i]));
    }
    return list;
}

double sn_json_double(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

const char *sn_json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

char *sn_decode_text(char *bytes, size_t *length, char **copy)
{
    if (g_str_has_prefix(bytes, "\xFF\xFE") || g_str_has_prefix(bytes, "\xFE\xFF")) {
        bytes = *copy = g_convert(bytes, (gssize)*length, "UTF-8", "UTF-16", NULL, length, NULL);
    }
    if (!bytes || strlen(bytes) != *length) {
        return NULL;
    }
    const size_t mark = g_str_has_prefix(bytes, "\xEF\xBB\xBF") ? 3 : 0;
    *length -= mark;
    return bytes + mark;
}

char *sn_read_text(const char *path, int max_mb, const char *remedy, sn_error *err)
{
    size_t length;
    g_autofree char *bytes = sn_read_limited(path, max_mb, remedy, &length, err);
    g_autofree char *copy = NULL;
    const char *text = bytes ? sn_decode_text(bytes, &length, &copy) : NULL;
    return text == bytes ? g_steal_pointer(&bytes) : g_strdup(text);
}

bool sn_parse_number(const char *text, double *value)
{
    if (g_ascii_strcasecmp(text + (*text == '-' || *text == '+'), ".inf") == 0) {
        *value = *text == '-' ? -INFINITY : INFINITY;
        return true;
    }
    char *end;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && !isnan(*value);
}

size_t sn_edit_distance(const char *a, const char *b)
{
    enum { LONGEST = 64 };
    const size_t rows = strnlen(a, LONGEST);
    const size_t columns = strnlen(b, LONGEST);
    size_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t changed = cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            cost[i][j] = SN_MIN(SN_MIN(cost[i - 1][j], cost[i][j - 1]) + 1, changed);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                cost[i][j] = SN_MIN(cost[i][j], cost[i - 2][j - 2] + 1);
            }
        }
    }
    return cost[rows][columns];
}
