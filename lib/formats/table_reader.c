#include "formats/table_reader.h"

#include "formats/npy.h"
#include "formats/rows.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { CHUNK = 1 << 16 };

struct sn_table {
    GPtrArray *names;

    FILE *stream;
    char *buffer;
    size_t room, start, end; /* what is unread lies from start to end */
    size_t next_read;        /* small after a seek, which may be for a few rows */
    char **fields;           /* and one more, which is where a further field would begin */
    size_t count, most;

    sn_array *array; /* in place of the stream */
    size_t next_row;
    const double *numbers;
};

static bool refill(sn_table *table)
{
    table->end -= table->start;
    memmove(table->buffer, table->buffer + table->start, table->end);
    table->start = 0;
    if (table->end == table->room) {
        table->room *= 2;
        table->buffer = g_realloc(table->buffer, table->room);
    }
    const size_t wanted = SN_MIN(table->room - table->end, table->next_read);
    const size_t got = table->stream ? fread(table->buffer + table->end, 1, wanted, table->stream) : 0;
    table->next_read = SN_MIN(2 * table->next_read, table->room);
    table->end += got;
    return got > 0;
}

static inline void begin_field(sn_table *table, char *at)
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

/* Undoes sn_append_csv_text. The field is no longer than it was in quotation marks, so it is put back in the line. */
static void add_unquoted_field(void *bytes, size_t length, void *data)
{
    sn_table *table = data;
    const char *text = length ? bytes : "";
    const size_t guard = length > 1 && text[0] == '\'' && strchr(SN_FORMULA_STARTS, text[1]);
    char *end = mempcpy(table->fields[table->count - 1], text + guard, length - guard);
    *end = '\0';
    begin_field(table, end + 1);
}

static void split_plain(sn_table *table, char *line, char *end)
{
    end -= end > line && end[-1] == '\r';
    for (char *comma = line; (comma = memchr(comma, ',', (size_t)(end - comma)));) {
        *comma++ = '\0';
        begin_field(table, comma);
    }
    *end = '\0';
    begin_field(table, end + 1);
}

/* Goes by the file's length, since the header of a run that was killed still says that it has no rows. */
static inline const double *row_at(sn_array *array, size_t index)
{
    if (index < array->block_start || index >= array->block_start + array->block_rows) {
        const size_t bytes = array->row_length * sizeof(double);
        const bool found = fseeko(array->stream, (off_t)(array->header_length + index * bytes), SEEK_SET) == 0;
        array->block_start = index;
        array->block_rows = found ? fread(array->block, bytes, SN_MAX(CHUNK / bytes, 1), array->stream) : 0;
    }
    return array->block_rows ? array->block + (index - array->block_start) * array->row_length : NULL;
}

bool sn_table_next(sn_table *table)
{
    if (table->array) {
        table->numbers = row_at(table->array, table->next_row++);
        return table->numbers;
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
    begin_field(table, line);
    if (quotes) {
        sn_split_quoted_row(line, end + 1, ',', add_unquoted_field, table);
    } else {
        split_plain(table, line, end);
    }
    table->count--;
    return true;
}

sn_table *sn_table_from_stream(FILE *stream)
{
    sn_table *table = g_new(sn_table, 1);
    *table = (sn_table){g_ptr_array_new_with_free_func(g_free), stream, .buffer = g_malloc(CHUNK), .room = CHUNK,
                        .next_read = CHUNK};
    sn_table_next(table);
    for (size_t i = 0; i < table->count; i++) {
        g_ptr_array_add(table->names, g_strdup(table->fields[i]));
    }
    return table;
}

sn_table *sn_table_from_array(FILE *stream, const json_t *names)
{
    g_autoptr(sn_array) array = sn_array_from_stream(stream);
    if (!array->row_length || array->row_length != json_array_size(names)) {
        return NULL;
    }
    sn_table *table = sn_table_from_stream(NULL);
    table->array = g_steal_pointer(&array);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *column = json_string_value(json_array_get(names, i));
        g_ptr_array_add(table->names, g_strdup(column ? column : ""));
    }
    return table;
}

void sn_table_close(sn_table *table)
{
    g_clear_pointer(&table->stream, fclose);
    g_clear_pointer(&table->array, sn_array_close);
    g_ptr_array_unref(table->names);
    g_free(table->fields);
    g_free(table->buffer);
    g_free(table);
}

void sn_table_seek(sn_table *table, uint64_t offset)
{
    table->start = table->end = 0;
    table->next_read = BUFSIZ / 2;
    if (table->stream && fseeko(table->stream, (off_t)offset, SEEK_SET) != 0) {
        g_clear_pointer(&table->stream, fclose);
    }
}

size_t sn_table_width(const sn_table *table)
{
    return table->count;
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

sn_array *sn_array_from_stream(FILE *stream)
{
    sn_array *array = g_new(sn_array, 1);
    *array = (sn_array){.stream = stream};
    char start[256];
    sn_npy_layout layout;
    if (!stream || sn_npy_parse_header(start, fread(start, 1, sizeof start, stream), &layout) || layout.axes > 3 ||
        !strchr("fc", layout.kind) || layout.size != sizeof(double) || layout.big_endian || layout.fortran) {
        return array;
    }
    size_t shape[3] = {1, 1, 1};
    memcpy(shape, layout.shape + SN_MAX_RANK - layout.axes, layout.axes * sizeof(size_t));
    const double length = (double)shape[1] * (double)shape[2] * (layout.kind == 'c' ? 2 : 1);
    /* A damaged header must not make us allocate more than the file holds. */
    if (length > 0 && fseeko(stream, 0, SEEK_END) == 0 && length * sizeof(double) <= (double)ftello(stream)) {
        memcpy(array->shape, shape, sizeof shape);
        array->axes = layout.axes;
        array->is_complex = layout.kind == 'c';
        array->row_length = (size_t)length;
        array->header_length = layout.length;
        array->block = g_malloc(SN_MAX(CHUNK, array->row_length * sizeof(double)));
    }
    return array;
}

void sn_array_close(sn_array *array)
{
    g_clear_pointer(&array->stream, fclose);
    g_free(array->block);
    g_free(array);
}

const double *sn_array_row(sn_array *array, size_t index)
{
    return index < array->shape[0] ? row_at(array, index) : NULL;
}
