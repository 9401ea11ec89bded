/* The one reader of CSV and its kin: it splits text into rows of cells. A user's file may have comments and blanks
 * around its cells. Our own files are read verbatim. */
#include "formats/rows.h"

#include "util/text.h"

#include <string.h>

sn_rows sn_rows_open(const char *text, size_t length, const char *path, const sn_wanted *wanted, sn_error *err)
{
    sn_rows rows = {path, text, text + length, wanted, err, .unquoted = g_string_chunk_new(4096)};
    csv_init(&rows.parser, 0);
    csv_set_blk_size(&rows.parser, 1 << 16);
    const char *hint = text + (length && *text == '"');
    rows.separator_given = length > 6 && g_ascii_strncasecmp(hint, "sep=", 4) == 0 && hint[4] != '\n';
    sn_rows_rewind(&rows, rows.separator_given ? hint[4] : ' ');
    return rows;
}

void sn_rows_close(sn_rows *rows)
{
    g_free(rows->cells);
    csv_free(&rows->parser);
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

SN_INLINE void add_cell(sn_rows *rows, sn_cell cell, bool verbatim)
{
    if (rows->count == rows->room) {
        rows->room = 2 * rows->room + 16;
        rows->cells = g_renew(sn_cell, rows->cells, rows->room);
    }
    rows->cells[rows->count] = verbatim ? cell : trimmed(cell.text, cell.text + cell.length);
    rows->count += verbatim || rows->separator != ' ' || rows->cells[rows->count].length;
}

/* With its line end. */
SN_INLINE sn_cell take_line(sn_rows *rows)
{
    const char *from = rows->next;
    const char *end = memchr(from, '\n', (size_t)(rows->end - from));
    rows->next = end ? end + 1 : rows->end;
    rows->next_line += rows->next_line < G_MAXINT;
    return (sn_cell){from, (size_t)(rows->next - from)};
}

/* Whether the line has none of the marks. One search serves many short lines. */
SN_INLINE bool is_plain(sn_rows *rows, sn_cell line, const char *marks)
{
    enum { AHEAD = 4096 };
    if (rows->plain_until < line.text + line.length) {
        size_t length = SN_MIN(SN_MAX(line.length, AHEAD), (size_t)(rows->end - line.text));
        for (const char *mark = marks; *mark; mark++) {
            const char *found = memchr(line.text, *mark, length);
            length = found ? (size_t)(found - line.text) : length;
        }
        rows->plain_until = line.text + length;
    }
    return rows->plain_until >= line.text + line.length;
}

/* Without a remark such as " # checked" at its end. */
static sn_cell without_remark(sn_cell line)
{
    const char *mark = memchr(line.text, '#', line.length);
    const char *end = line.text + line.length;
    const bool is_remark = mark && mark > line.text && is_blank(mark[-1]) && (mark + 1 == end || is_blank(mark[1]));
    return is_remark ? (sn_cell){line.text, (size_t)(mark - line.text)} : line;
}

static const char *first_blank(const char *from, const char *end)
{
    while (from < end && !is_blank(*from)) {
        from++;
    }
    return from < end ? from : NULL;
}

SN_INLINE const char *before_line_end(sn_cell line)
{
    const char *end = line.text + line.length;
    end -= end > line.text && end[-1] == '\n';
    return end - (end > line.text && end[-1] == '\r');
}

/* A bit for each comma among the next 64 bytes, or as many as come before `end`. Reads no further than `limit`. */
SN_INLINE uint64_t comma_bits(const char *at, const char *end, const char *limit)
{
    const uint64_t ones = UINT64_MAX / 255;
    const size_t length = SN_MIN((size_t)(end - at), 64);
    uint64_t words[8];
    if (limit - at >= 64) {
        memcpy(words, at, sizeof words);
    } else {
        memcpy(memset(words, 0, sizeof words), at, length);
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < 8; i++) {
        const uint64_t word = GUINT64_FROM_LE(words[i]) ^ ',' * ones;
        const uint64_t zeros = ~(((word & 127 * ones) + 127 * ones) | word) & 128 * ones; /* their top bits */
        bits |= zeros * UINT64_C(0x0002040810204081) >> 56 << 8 * i;                      /* side by side */
    }
    return bits & UINT64_MAX >> (64 - length);
}

/* Our own cells are short, so one search serves many. */
SN_INLINE void split_verbatim(sn_rows *rows, sn_cell line)
{
    const char *end = before_line_end(line);
    const char *from = line.text;
    for (size_t done = 0; done < (size_t)(end - line.text); done += 64) {
        for (uint64_t commas = comma_bits(line.text + done, end, rows->end); commas; commas &= commas - 1) {
            const char *to = line.text + done + __builtin_ctzll(commas);
            add_cell(rows, (sn_cell){from, (size_t)(to - from)}, true);
            if (rows->count == rows->enough) {
                return;
            }
            from = to + 1;
        }
    }
    add_cell(rows, (sn_cell){from, (size_t)(end - from)}, true);
}

/* For a line in which quotation marks mean nothing. */
SN_INLINE void split_plain(sn_rows *rows, sn_cell line)
{
    const char *end = before_line_end(line);
    const char separator = rows->separator;
    const bool any_blank = separator == ' ' && memchr(line.text, '\t', line.length);
    for (const char *from = line.text, *to;; from = to + 1) {
        to = any_blank ? first_blank(from, end) : memchr(from, separator, (size_t)(end - from));
        if (!to) {
            add_cell(rows, (sn_cell){from, (size_t)(end - from)}, false);
            return;
        }
        add_cell(rows, (sn_cell){from, (size_t)(to - from)}, false);
    }
}

static void add_unquoted_cell(void *text, size_t length, void *data)
{
    sn_rows *rows = data;
    const char *copy = g_string_chunk_insert_len(rows->unquoted, length ? text : "", (gssize)length);
    add_cell(rows, (sn_cell){copy, length}, false);
}

/* Undoes sn_append_csv_text. */
static void add_verbatim_cell(void *bytes, size_t length, void *data)
{
    sn_rows *rows = data;
    const char *text = length ? bytes : "";
    const size_t guard = length > 1 && text[0] == '\'' && strchr(SN_FORMULA_STARTS, text[1]);
    const char *copy = g_string_chunk_insert_len(rows->unquoted, text, (gssize)length);
    add_cell(rows, (sn_cell){copy + guard, length - guard}, true);
}

/* libcsv keeps a quoted line end in the cell, so a row is over once a line leaves nothing buffered. Returns false if
 * the text ends first. */
static bool split_quoted(sn_rows *rows, sn_cell line, void (*add)(void *text, size_t length, void *rows))
{
    struct csv_parser *parser = &rows->parser;
    csv_set_delim(parser, (unsigned char)rows->separator);
    g_string_chunk_clear(rows->unquoted);
    csv_parse(parser, line.text, line.length, add, NULL, rows);
    while (parser->entry_pos > 0 && rows->next < rows->end) {
        line = take_line(rows);
        csv_parse(parser, line.text, line.length, add, NULL, rows);
    }
    const bool closed = parser->entry_pos == 0;
    csv_fini(parser, add, NULL, rows);
    return closed;
}

/* Adds the cells of the row that starts with this line. Returns false if the text ends within quotation marks. */
SN_INLINE bool split(sn_rows *rows, sn_cell line, bool verbatim)
{
    const bool plain = is_plain(rows, line, verbatim ? "\"" : "\"#");
    if (!plain && memchr(line.text, '"', line.length)) {
        return split_quoted(rows, line, verbatim ? add_verbatim_cell : add_unquoted_cell);
    }
    if (verbatim) {
        split_verbatim(rows, line);
    } else {
        split_plain(rows, plain ? line : without_remark(line));
    }
    return true;
}

bool sn_rows_next_verbatim(sn_rows *rows)
{
    const sn_cell line = take_line(rows);
    rows->count = 0;
    if (line.length && split(rows, line, true) && rows->next[-1] == '\n') {
        return true;
    }
    rows->next = line.text;
    rows->count = 0;
    return false;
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
            split_plain(rows, without_remark(rows->text));
        } else if (sn_rows_is_empty(rows) && rows->wanted->form != SN_FORM_ANY) {
            add_cell(rows, words, false);
        } else {
            split(rows, line, false);
        }
        rows->width = rows->count;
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
