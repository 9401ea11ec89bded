#include "formats/table_reader.h"

#include "formats/npy.h"
#include "formats/rows.h"

#include <string.h>

enum { CHUNK = 1 << 16 };

struct sn_table {
    GPtrArray *names;

    FILE *stream;
    char *buffer;
    size_t room;
    size_t next_read; /* small after a seek, which may be for a few rows */
    sn_rows rows;     /* of what the buffer holds */

    sn_array *array; /* in place of the stream */
    size_t next_row;
    const double *numbers;
};

/* Moves what is unread to the start of the buffer, and reads on after it. */
static bool refill(sn_table *table)
{
    const size_t kept = (size_t)(table->rows.end - table->rows.next);
    memmove(table->buffer, table->rows.next, kept);
    if (kept == table->room) {
        table->room *= 2;
        table->buffer = g_realloc(table->buffer, table->room);
    }
    const size_t wanted = SN_MIN(table->room - kept, table->next_read);
    const size_t got = table->stream ? fread(table->buffer + kept, 1, wanted, table->stream) : 0;
    table->next_read = SN_MIN(2 * table->next_read, table->room);
    table->rows.start = table->buffer;
    table->rows.end = table->buffer + kept + got;
    sn_rows_rewind(&table->rows, ',');
    return got > 0;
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
    while (!sn_rows_next_verbatim(&table->rows)) {
        if (!refill(table)) {
            return false;
        }
    }
    return true;
}

sn_table *sn_table_from_stream(FILE *stream)
{
    sn_table *table = g_new(sn_table, 1);
    *table = (sn_table){g_ptr_array_new_with_free_func(g_free), stream, .buffer = g_malloc(CHUNK), .room = CHUNK,
                        .next_read = CHUNK};
    table->rows = sn_rows_open(table->buffer, 0, NULL, NULL, NULL);
    sn_table_next(table);
    for (int i = 0; i < (int)table->rows.count; i++) {
        g_ptr_array_add(table->names, g_strdup(sn_table_text(table, i)));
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
    sn_rows_close(&table->rows);
    g_free(table->buffer);
    g_free(table);
}

void sn_table_seek(sn_table *table, uint64_t offset)
{
    table->rows.next = table->rows.end;
    table->next_read = BUFSIZ / 2;
    if (table->stream && fseeko(table->stream, (off_t)offset, SEEK_SET) != 0) {
        g_clear_pointer(&table->stream, fclose);
    }
}

size_t sn_table_width(const sn_table *table)
{
    return table->rows.count;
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
    return sn_verbatim_number(sn_rows_cell(&table->rows, (size_t)column));
}

const char *sn_table_text(const sn_table *table, int column)
{
    if ((size_t)column >= table->rows.count) {
        return "";
    }
    const sn_cell cell = table->rows.cells[column];
    ((char *)cell.text)[cell.length] = '\0'; /* over its comma or line end, in our own buffer */
    return cell.text;
}

sn_array *sn_array_from_stream(FILE *stream)
{
    sn_array *array = g_new(sn_array, 1);
    *array = (sn_array){.stream = stream};
    char start[256];
    sn_npy_layout layout;
    if (!stream || sn_npy_parse_header(start, fread(start, 1, sizeof start, stream), &layout) || layout.axes > 3 ||
        !layout.is_native) {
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
