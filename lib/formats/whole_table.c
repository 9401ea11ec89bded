#include "formats/whole_table.h"

#include "formats/rows.h"
#include "formats/table_reader.h"
#include "util/limits.h"
#include "util/threads.h"

#include <math.h>

enum {
    PIECE_BYTES = 1 << 18,
    UNASKED_BYTES = 128 << 20, /* the most that one pass spends on columns that nobody has asked for */
    TEXT_BYTES = 64,           /* for a row: a short text, its cell and its label */
};

struct sn_whole_table {
    const sn_sink *sink;
    char *file, **names;
    uint32_t threads;
    size_t width;
    sn_whole_column *columns;
    bool has_read;
};

/* Whole rows, for one thread to read. */
typedef struct piece {
    const char *start, *end;
    size_t first_row;
} piece;

/* A column that a pass reads, into either of the two arrays. */
typedef struct target {
    size_t index;
    double *numbers;
    sn_cell *cells;
    atomic_bool has_text;
} target;

typedef struct pass {
    GArray *pieces;
    size_t rows; /* the file's lines at first, of which a row with quotation marks may take several */
    target *targets;
    size_t count;
    GStringChunk *unquoted; /* NULL unless the file has quotation marks; it is then one piece */
} pass;

sn_whole_table *sn_whole_table_new(const sn_sink *sink, const char *file, uint32_t threads)
{
    g_autoptr(sn_table) start = sn_table_from_stream(sn_sink_read(sink, file));
    const size_t width = sn_table_width(start);
    const sn_whole_table table = {.sink = sink,
                                  .file = g_strdup(file),
                                  .names = g_new0(char *, width + 1),
                                  .threads = threads,
                                  .width = width,
                                  .columns = g_new0(sn_whole_column, width)};
    sn_table_next(start);
    const char *const digests[] = {"digest", "fingerprint", NULL}; /* their digits may happen to spell a number */
    for (int i = 0; i < (int)width; i++) {
        table.names[i] = g_strdup(sn_table_name(start, i));
        table.columns[i].is_text =
            g_strv_contains(digests, table.names[i]) || (*sn_table_text(start, i) && isnan(sn_table_number(start, i)));
    }
    return g_memdup2(&table, sizeof table);
}

void sn_whole_table_free(sn_whole_table *table)
{
    for (size_t i = 0; i < table->width; i++) {
        g_free(table->columns[i].numbers);
        g_free(table->columns[i].text);
    }
    g_free(table->columns);
    g_strfreev(table->names);
    g_free(table->file);
    g_free(table);
}

const char *const *sn_whole_table_names(const sn_whole_table *table)
{
    return (const char *const *)table->names;
}

/* Cuts the text after the header into pieces, and counts its lines. */
static void divide(pass *all, GBytes *bytes)
{
    size_t length;
    const char *text = g_bytes_get_data(bytes, &length);
    g_auto(sn_rows) header = sn_rows_open(length ? text : "", length, NULL, NULL, NULL);
    sn_rows_rewind(&header, ',');
    sn_rows_next_verbatim(&header);
    piece next = {.start = header.next, .end = header.next};
    all->unquoted = memchr(next.start, '"', (size_t)(header.end - next.start)) ? g_string_chunk_new(BUFSIZ) : NULL;
    for (const char *line_end; (line_end = memchr(next.end, '\n', (size_t)(header.end - next.end))); all->rows++) {
        if (next.end - next.start >= PIECE_BYTES && !all->unquoted) {
            g_array_append_val(all->pieces, next);
            next = (piece){.start = next.end, .first_row = all->rows};
        }
        next.end = line_end + 1;
    }
    g_array_append_val(all->pieces, next);
}

static void read_row(const pass *all, const sn_rows *rows, size_t row)
{
    for (target *to = all->targets; to < all->targets + all->count; to++) {
        sn_cell cell = sn_rows_cell(rows, to->index);
        if (to->numbers) {
            const double number = sn_verbatim_number(cell);
            to->numbers[row] = number;
            if (isnan(number) && cell.length && !to->has_text) {
                to->has_text = true;
            }
            continue;
        }
        if (all->unquoted) { /* the cell lasts only as long as its row */
            cell.text = g_string_chunk_insert_len(all->unquoted, cell.text, (gssize)cell.length);
        }
        to->cells[row] = cell;
    }
}

static void *read_piece(void *context, uint32_t index, G_GNUC_UNUSED uint32_t thread, G_GNUC_UNUSED sn_error *err)
{
    pass *all = context;
    const piece part = g_array_index(all->pieces, piece, index);
    g_auto(sn_rows) rows = sn_rows_open(part.start, 0, NULL, NULL, NULL);
    rows.end = part.end;
    sn_rows_rewind(&rows, ',');
    for (size_t i = 0; i < all->count; i++) {
        rows.enough = SN_MAX(rows.enough, all->targets[i].index + 1);
    }
    size_t row = part.first_row;
    while (sn_rows_next_verbatim(&rows)) {
        read_row(all, &rows, row++);
    }
    if (all->unquoted) {
        all->rows = row;
    }
    return NULL;
}

/* The form to read the column in; SN_AS_EITHER if it has what is wanted already. */
static sn_column_form form_lacking(const sn_whole_column *column, sn_column_form wanted)
{
    const bool as_text = wanted == SN_AS_TEXT || (wanted == SN_AS_EITHER && column->is_text);
    if (as_text) {
        return column->text ? SN_AS_EITHER : SN_AS_TEXT;
    }
    return column->numbers ? SN_AS_EITHER : SN_AS_NUMBERS;
}

static double bytes_for(const pass *all, sn_column_form form)
{
    return (double)all->rows * (form == SN_AS_TEXT ? TEXT_BYTES : sizeof(double));
}

static void add_target(pass *all, size_t index, sn_column_form form)
{
    all->targets[all->count++] = (target){.index = index,
                                          .numbers = form == SN_AS_NUMBERS ? g_new(double, all->rows + 1) : NULL,
                                          .cells = form == SN_AS_TEXT ? g_new(sn_cell, all->rows + 1) : NULL};
}

/* The unread columns that fit, from the one after `asked` on. */
static void add_unasked(pass *all, const sn_whole_table *table, size_t asked)
{
    double room = fmin(UNASKED_BYTES, sn_memory_bytes() / 16);
    for (size_t step = 1; step < table->width; step++) {
        const size_t index = (asked + step) % table->width;
        const sn_column_form form = form_lacking(&table->columns[index], SN_AS_EITHER);
        if (form != SN_AS_EITHER && bytes_for(all, form) <= room) {
            room -= bytes_for(all, form);
            add_target(all, index, form);
        }
    }
}

static void keep_text(sn_whole_column *column, const sn_cell *cells, size_t rows)
{
    size_t longest = 0;
    for (size_t row = 0; row < rows; row++) {
        longest = SN_MAX(longest, cells[row].length);
    }
    column->text_rows = rows;
    column->text_bytes = longest + 1;
    column->text = g_try_malloc0_n(rows + 1, column->text_bytes); /* one long text can make this very large */
    for (size_t row = 0; column->text && row < rows; row++) {
        memcpy(column->text + row * column->text_bytes, cells[row].text, cells[row].length);
    }
}

static void read_targets(sn_whole_table *table, pass *all, sn_error *err)
{
    sn_ordered pool = {.context = all, .produce = read_piece, .end = all->pieces->len, .ahead = all->pieces->len};
    sn_ordered_run(&pool, pool.end > 1 ? sn_threads_that_fit(table->threads, PIECE_BYTES) : 1, err);
    for (const target *read = all->targets; read < all->targets + all->count; read++) {
        sn_whole_column *column = &table->columns[read->index];
        if (read->numbers) {
            column->numbers = read->numbers;
            column->number_rows = all->rows;
            column->is_text |= read->has_text;
        } else {
            keep_text(column, read->cells, all->rows);
            g_free(read->cells);
        }
    }
    table->has_read = true;
}

static sn_status read_column(sn_whole_table *table, size_t index, sn_column_form form, sn_error *err)
{
    g_autoptr(GBytes) bytes = sn_sink_require(table->sink, table->file, err);
    if (!bytes) {
        return err->status;
    }
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(piece));
    g_autofree target *targets = g_new(target, table->width);
    pass all = {.pieces = pieces, .targets = targets};
    divide(&all, bytes);
    const char *remedy = "save the results, and read the file in parts";
    if (sn_require_memory(bytes_for(&all, form), (sn_where){table->file, 0}, "one column", remedy, err) == SN_OK) {
        add_target(&all, index, form);
        if (table->has_read) {
            add_unasked(&all, table, index);
        }
        read_targets(table, &all, err);
    }
    g_clear_pointer(&all.unquoted, g_string_chunk_free);
    if (err->status == SN_OK && form == SN_AS_TEXT && !table->columns[index].text) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){table->file, 0}, "one column does not fit in memory; %s", remedy);
    }
    return err->status;
}

const sn_whole_column *sn_whole_table_column(sn_whole_table *table, const char *name, sn_column_form form,
                                             sn_error *err)
{
    size_t index = 0;
    while (strcmp(table->names[index], name) != 0) {
        index++;
    }
    const sn_column_form lacking = form_lacking(&table->columns[index], form);
    return lacking == SN_AS_EITHER || read_column(table, index, lacking, err) == SN_OK ? &table->columns[index] : NULL;
}
