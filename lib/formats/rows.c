/* Splitting text into rows of cells. */
#include "formats/rows.h"

#include <csv.h>
#include <string.h>

sn_rows sn_rows_open(const char *text, size_t length, const char *path, const sn_wanted *wanted, sn_error *err)
{
    sn_rows rows = {path, text, text + length, wanted, err, .unquoted = g_string_chunk_new(4096)};
    const char *hint = text + (length && *text == '"');
    rows.separator_given = length > 6 && g_ascii_strncasecmp(hint, "sep=", 4) == 0 && hint[4] != '\n';
    sn_rows_rewind(&rows, rows.separator_given ? hint[4] : ' ');
    return rows;
}

void sn_rows_close(sn_rows *rows)
{
    g_free(rows->cells);
    g_string_chunk_free(rows->unquoted);
}

void sn_rows_rewind(sn_rows *rows, char separator)
{
    rows->separator = rows->separator_given && rows->next ? rows->separator : separator;
    rows->next = rows->plain_until = rows->start;
    rows->next_line = 1;
    rows->remarks = rows->label = 0;
}

static inline bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

static inline sn_cell trimmed(const char *from, const char *to)
{
    const char *no_break = "\xC2\xA0";
    if (from < to && (signed char)*from > ' ' && (signed char)to[-1] > ' ') { /* nearly every cell */
        return (sn_cell){from, (size_t)(to - from)};
    }
    while (from < to && (is_blank(*from) || (to - from > 1 && memcmp(from, no_break, 2) == 0))) {
        from += is_blank(*from) ? 1 : 2;
    }
    while (from < to && (is_blank(to[-1]) || (to - from > 1 && memcmp(to - 2, no_break, 2) == 0))) {
        to -= is_blank(to[-1]) ? 1 : 2;
    }
    return (sn_cell){from, (size_t)(to - from)};
}

static inline void add_cell(sn_rows *rows, const char *from, const char *to)
{
    if (rows->count == rows->room) {
        rows->room = 2 * rows->room + 16;
        rows->cells = g_renew(sn_cell, rows->cells, rows->room);
    }
    rows->cells[rows->count] = trimmed(from, to);
    rows->count += rows->separator != ' ' || rows->cells[rows->count].length;
}

/* With its line end. */
static sn_cell take_line(sn_rows *rows)
{
    const char *from = rows->next;
    const char *end = memchr(from, '\n', (size_t)(rows->end - from));
    rows->next = end ? end + 1 : rows->end;
    rows->next_line += rows->next_line < G_MAXINT;
    return (sn_cell){from, (size_t)(rows->next - from)};
}

/* Whether the line has no quotation mark and no #. One search serves many short lines. */
static inline bool is_plain(sn_rows *rows, sn_cell line)
{
    enum { AHEAD = 4096 };
    if (rows->plain_until < line.text + line.length) {
        size_t length = SN_MIN(SN_MAX(line.length, AHEAD), (size_t)(rows->end - line.text));
        for (const char *mark = "\"#"; *mark; mark++) {
            const char *found = memchr(line.text, *mark, length);
            length = found ? (size_t)(found - line.text) : length;
        }
        rows->plain_until = line.text + length;
    }
    return rows->plain_until >= line.text + line.length;
}

static void split_plain(sn_rows *rows, sn_cell line)
{
    const char *remark = rows->plain_until >= line.text + line.length ? NULL : memchr(line.text, '#', line.length);
    const char *end = line.text + line.length;
    if (remark && remark > line.text && is_blank(remark[-1]) && (remark + 1 == end || is_blank(remark[1]))) {
        end = remark;
    }
    const bool any_blank = rows->separator == ' ' && memchr(line.text, '\t', line.length);
    for (const char *from = line.text, *to; from < end; from = to + (to < end)) {
        for (to = from; any_blank && to < end && !is_blank(*to);) {
            to++;
        }
        to = any_blank ? to : memchr(from, rows->separator, (size_t)(end - from));
        to = to ? to : end;
        add_cell(rows, from, to);
    }
}

/* libcsv keeps a quoted line end in the field, so a row is over once a line leaves nothing buffered. */
const char *sn_split_quoted_row(const char *from, const char *end, char separator, sn_field_callback *take, void *data)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1 << 16);
    do {
        const char *line_end = memchr(from, '\n', (size_t)(end - from));
        const char *next = line_end ? line_end + 1 : end;
        csv_parse(&parser, from, (size_t)(next - from), take, NULL, data);
        from = next;
    } while (parser.entry_pos > 0 && from < end);
    csv_fini(&parser, take, NULL, data);
    csv_free(&parser);
    return from;
}

static void add_unquoted_cell(void *text, size_t length, void *data)
{
    sn_rows *rows = data;
    const char *copy = g_string_chunk_insert_len(rows->unquoted, length ? text : "", (gssize)length);
    add_cell(rows, copy, copy + length);
}

static void split_quoted(sn_rows *rows, sn_cell line)
{
    g_string_chunk_clear(rows->unquoted);
    const char *next_row = sn_split_quoted_row(line.text, rows->end, rows->separator, add_unquoted_cell, rows);
    while (rows->next < next_row) { /* counts the lines within its cells */
        take_line(rows);
    }
}

static bool is_comment(sn_cell line)
{
    if (line.length && g_ascii_isdigit(*line.text)) {
        return false;
    }
    if (line.length >= 3 && memcmp(line.text, "```", 3) == 0) {
        return true;
    }
    if (!line.length || (*line.text != '#' && *line.text != '%')) {
        return false;
    }
    size_t word = 1;
    while (word < line.length && !strchr(SN_SEPARATORS, line.text[word])) {
        word++;
    }
    return !sn_cell_is_value((sn_cell){line.text, word}); /* such as #N/A */
}

bool sn_rows_next(sn_rows *rows)
{
    rows->after_gap = false;
    while (rows->next < rows->end && rows->err->status == SN_OK) {
        rows->line = rows->next_line;
        rows->count = 0;
        const sn_cell line = take_line(rows);
        const sn_cell words = trimmed(line.text, line.text + line.length);
        rows->comment = is_comment(words);
        if ((rows->comment && !rows->keep_comments) || (rows->separator_given && rows->line == 1)) {
            continue;
        }
        rows->text = rows->comment ? trimmed(words.text + 1, words.text + words.length) : words;
        if (rows->comment) {
            split_plain(rows, rows->text);
        } else if (sn_rows_is_empty(rows) && rows->wanted->form != SN_FORM_ANY) {
            add_cell(rows, words.text, words.text + words.length);
        } else if (!is_plain(rows, line) && memchr(line.text, '"', line.length)) {
            split_quoted(rows, line);
        } else {
            split_plain(rows, line);
        }
        rows->width = rows->count + (words.length && words.text[words.length - 1] == rows->separator &&
                                     line.text[line.length - 1] != '\n');
        while (rows->count && !rows->cells[rows->count - 1].length) {
            rows->count--;
        }
        if (rows->count) {
            return true;
        }
        rows->after_gap = true;
    }
    return false;
}
