#include "report/table.h"

#include "util/number.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 1 << 16 };

struct sn_table {
    int file;
    char *buffer;
    size_t room, start, end; /* what is unread lies from start to end */
    GPtrArray *names;
    char **fields; /* and one more, which is where a further field would begin */
    size_t count, most;
    const double *numbers; /* of an array's current row */
    bool is_array;
};

static int open_in(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool refill(sn_table *table)
{
    table->end -= table->start;
    memmove(table->buffer, table->buffer + table->start, table->end);
    table->start = 0;
    if (table->end == table->room) {
        table->room *= 2;
        table->buffer = g_realloc(table->buffer, table->room);
    }
    const ssize_t got = read(table->file, table->buffer + table->end, table->room - table->end);
    table->end += got > 0 ? (size_t)got : 0;
    return got > 0;
}

static void begin_field(sn_table *table, char *at)
{
    if (table->count == table->most) {
        table->most = 2 * table->most + 16;
        table->fields = g_renew(char *, table->fields, table->most);
    }
    table->fields[table->count++] = at;
}

static char *quoted_line_end(char *at, const char *end)
{
    for (bool quoted = false; at < end; at++) {
        quoted ^= *at == '"';
        if (*at == '\n' && !quoted) {
            return at;
        }
    }
    return NULL;
}

/* Undoes sn_append_csv_text, in place. Returns the end of the last field. */
static char *split_quoted(sn_table *table, char *at, const char *end)
{
    char *to = at;
    for (bool quoted = false; at < end; at++) {
        if (*at == '"' && quoted && at[1] == '"') {
            *to++ = *at++;
        } else if (*at == '"') {
            quoted = !quoted;
            at += quoted && at[1] == '\'' && strchr("=+-@\t\r", at[2]);
        } else if (*at == ',' && !quoted) {
            *to++ = '\0';
            begin_field(table, to);
        } else {
            *to++ = *at;
        }
    }
    return to;
}

static bool next_numbers(sn_table *table)
{
    const size_t bytes = table->names->len * sizeof(double);
    while (table->end - table->start < bytes) {
        if (!refill(table)) {
            return false;
        }
    }
    table->numbers = (const double *)(table->buffer + table->start);
    table->start += bytes;
    return true;
}

bool sn_table_next(sn_table *table)
{
    if (table->is_array) {
        return next_numbers(table);
    }
    char *line;
    char *end;
    bool quotes;
    table->count = 0;
    do {
        line = table->buffer + table->start;
        end = memchr(line, '\n', table->end - table->start);
        quotes = end && memchr(line, '"', (size_t)(end - line));
        end = quotes ? quoted_line_end(line, table->buffer + table->end) : end;
    } while (!end && refill(table));
    if (!end) {
        return false;
    }
    table->start = (size_t)(end + 1 - table->buffer);
    end -= end > line && end[-1] == '\r';
    begin_field(table, line);
    if (quotes) {
        end = split_quoted(table, line, end);
    }
    for (char *comma = line; !quotes && (comma = memchr(comma, ',', (size_t)(end - comma)));) {
        *comma++ = '\0';
        begin_field(table, comma);
    }
    *end = '\0';
    begin_field(table, end + 1);
    table->count--;
    return true;
}

sn_table *sn_table_open(const char *folder, const char *name)
{
    sn_table *table = g_new(sn_table, 1);
    *table = (sn_table){open_in(folder, name), g_malloc(CHUNK), CHUNK, .names = g_ptr_array_new_with_free_func(g_free)};
    sn_table_next(table);
    for (size_t i = 0; i < table->count; i++) {
        g_ptr_array_add(table->names, g_strdup(table->fields[i]));
    }
    return table;
}

sn_table *sn_table_open_array(const char *folder, const char *name, const json_t *names)
{
    g_autoptr(sn_array) array = sn_array_open(folder, name);
    if (!array->row_length || array->row_length != json_array_size(names)) {
        return NULL;
    }
    sn_table *table = g_new(sn_table, 1);
    *table = (sn_table){array->file, g_malloc(CHUNK), CHUNK, .names = g_ptr_array_new_with_free_func(g_free),
                        .is_array = true};
    array->file = -1;
    lseek(table->file, (off_t)array->start, SEEK_SET);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *column = json_string_value(json_array_get(names, i));
        g_ptr_array_add(table->names, g_strdup(column ? column : ""));
    }
    return table;
}

void sn_table_close(sn_table *table)
{
    if (table->file >= 0) {
        close(table->file);
    }
    g_ptr_array_unref(table->names);
    g_free(table->fields);
    g_free(table->buffer);
    g_free(table);
}

int sn_table_column(const sn_table *table, const char *name)
{
    guint column;
    return g_ptr_array_find_with_equal_func(table->names, name, g_str_equal, &column) ? (int)column : -1;
}

const char *sn_table_name(const sn_table *table, int column)
{
    return (guint)column < table->names->len ? table->names->pdata[column] : NULL;
}

double sn_table_number(const sn_table *table, int column)
{
    if (table->numbers && (guint)column < table->names->len) {
        return table->numbers[column];
    }
    if ((size_t)column >= table->count) {
        return NAN;
    }
    const char *end = table->fields[column + 1] - 1;
    double value;
    return sn_read_double(table->fields[column], end, &value) == end && end > table->fields[column] ? value : NAN;
}

const char *sn_table_text(const sn_table *table, int column)
{
    return (size_t)column < table->count ? table->fields[column] : "";
}

sn_array *sn_array_open(const char *folder, const char *name)
{
    enum { PREAMBLE = 10 };
    sn_array *array = g_new0(sn_array, 1);
    array->file = open_in(folder, name);
    char header[256] = "";
    struct stat status;
    if (pread(array->file, header, sizeof header - 1, 0) < PREAMBLE || memcmp(header, "\x93NUMPY\1", 7) != 0 ||
        fstat(array->file, &status) != 0) {
        return array;
    }
    array->is_complex = strstr(header + PREAMBLE, "'<c16'");
    char *at = strstr(header + PREAMBLE, "False, 'shape': (");
    if (!at || !(array->is_complex || strstr(header + PREAMBLE, "'<f8'"))) {
        return array;
    }
    size_t shape[3] = {1, 1, 1};
    at = strchr(at, '(') + 1;
    for (size_t axis = 0; axis < 3 && g_ascii_isdigit(*at); axis++) {
        shape[axis] = strtoull(at, &at, 10);
        at += strspn(at, ", ");
    }
    const double length = (double)shape[1] * (double)shape[2] * (1 + array->is_complex);
    if (length > 0 && length * sizeof(double) <= (double)status.st_size) {
        array->start = PREAMBLE + (unsigned char)header[8] + 256 * (size_t)(unsigned char)header[9];
        array->row_length = (size_t)length;
        array->row = g_new(double, array->row_length);
        memcpy(array->shape, shape, sizeof shape);
    }
    return array;
}

void sn_array_close(sn_array *array)
{
    if (array->file >= 0) {
        close(array->file);
    }
    g_free(array->row);
    g_free(array);
}

const double *sn_array_row(sn_array *array, size_t index)
{
    const size_t bytes = array->row_length * sizeof(double);
    const bool held = index < array->shape[0] &&
                      pread(array->file, array->row, bytes, (off_t)(array->start + index * bytes)) == (ssize_t)bytes;
    return held ? array->row : NULL;
}
