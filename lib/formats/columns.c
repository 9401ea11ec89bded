/* A table whose header names the columns that a key means, among others that may hold anything. */
#include "formats/heading.h"
#include "formats/readers.h"
#include "util/statistics.h"

#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 500, MOST_REORDERED = 1000, MOST_MESSAGES = 10000000 };

static const char *const sequences = "seq|sequence|seqno|seqnum|sequencenumber|icmpseq";

typedef struct picks {
    size_t at[2];
    sn_found_columns columns;
    ptrdiff_t label, sequence, unit, lost;
} picks;

ptrdiff_t sn_pick_value(sn_rows *rows, ptrdiff_t taken, ptrdiff_t also_taken, const char *table)
{
    const sn_wanted *wanted = rows->wanted;
    ptrdiff_t value = SN_NO_COLUMN;
    sn_fit best = SN_NO_FIT;
    size_t equals = 0;
    for (ptrdiff_t i = 0; i < (ptrdiff_t)rows->count; i++) {
        const sn_cell cell = rows->cells[i];
        if (i == taken || i == also_taken || sn_cell_is(cell, "|id|index")) {
            continue;
        }
        sn_fit fit = sn_heading_fit(cell, wanted);
        if (wanted->format_1) { /* every key took these */
            fit = sn_cell_is(cell, "value|weight|gain|gaindb|pathloss|pathlossdb|delay|loss") ? SN_FITS : SN_NO_FIT;
        }
        if (fit >= best) {
            equals = fit > best ? 1 : equals + 1;
            best = fit;
            value = i;
        }
    }
    if (equals > 1) {
        const char *name = wanted->headings ? wanted->headings : "value";
        sn_rows_fail(rows, "this %s has %zu columns that could hold its values; head the right one '%.*s'%s", table,
                     equals, (int)strcspn(name, "|"), name, best == SN_FITS ? ", and rename the others" : "");
    }
    return value;
}

/* x and y if it has both, or else longitude and latitude. Returns how many columns name either of the pair. */
static size_t find_axes(const sn_rows *rows, size_t at[2])
{
    size_t found[SN_LATITUDE + 1] = {0};
    size_t column[SN_LATITUDE + 1] = {0};
    for (size_t i = 0; i < rows->count; i++) {
        const sn_coordinate axis = sn_heading_axis(rows->cells[i], rows->wanted);
        found[axis]++;
        column[axis] = i;
    }
    const sn_coordinate east = found[SN_X] && found[SN_Y] ? SN_X : SN_LONGITUDE;
    at[0] = column[east];
    at[1] = column[east + 1];
    return found[east] && found[east + 1] ? found[east] + found[east + 1] : 0;
}

static bool names_columns(const sn_rows *rows)
{
    for (size_t i = 1; rows->separator == ' ' && i < rows->count; i++) {
        if (!sn_heading_of(rows->cells[i], rows->wanted).last_word.length) { /* "delay (s)" is one heading */
            return false;
        }
    }
    if (rows->wanted->form == SN_FORM_PLACES) {
        return find_axes(rows, (size_t[2]){0});
    }
    bool named = rows->wanted->form == SN_FORM_SERIES && sn_rows_find(rows, sequences) != SN_NO_COLUMN;
    for (size_t i = 0; i < rows->count && !named; i++) {
        named = sn_heading_fit(rows->cells[i], rows->wanted);
    }
    return named;
}

/* Whether the current row can be the first under a header of so many columns. This rules out a sentence as a header. */
static bool suits_header(const sn_rows *rows, size_t width, bool comment)
{
    return rows->separator == ' ' || comment ? rows->count == width : rows->count <= width && rows->width > 1;
}

/* The line of the last such header above the numbers, or 0. */
static int find_header(sn_rows *rows, char separator)
{
    int line = 0;
    size_t width = 0;
    bool comment = false;
    sn_rows_rewind(rows, separator);
    for (size_t read = 0; read < SN_HEADER_WITHIN_ROWS && sn_rows_next(rows) && rows->count <= MOST_COLUMNS; read++) {
        const size_t values = sn_rows_count_values(rows);
        if (!values && rows->count > 1 && names_columns(rows) && (!line || comment || !rows->comment)) {
            line = rows->line;
            width = rows->count;
            comment = rows->comment;
        } else if (rows->comment) {
            continue;
        } else if (values && (line || values > 1 || sn_cell_is_value(rows->cells[0]))) {
            return suits_header(rows, width, comment) ? line : 0;
        } else if (comment) {
            line = 0;
        }
    }
    return 0;
}

/* The column that holds the network's own names, or else the likeliest. The current row is the first of numbers. */
static ptrdiff_t pick_label(const sn_rows *rows, char **header, const picks *picked)
{
    const sn_wanted *wanted = rows->wanted;
    ptrdiff_t label = SN_NO_COLUMN;
    int best = 0;
    for (size_t i = 0; header[i]; i++) {
        g_autofree char *text = sn_cell_text(sn_rows_cell(rows, i));
        if (!*text || i == picked->at[0] || i == picked->at[picked->columns.count - 1]) {
            continue;
        }
        const bool number = sn_cell_is_value(sn_cell_of(text));
        const bool headed = sn_heads_labels(sn_cell_of(header[i]), wanted);
        const bool known = wanted->names && g_strv_contains((const char *const *)wanted->names, text);
        const bool orders = number == (wanted->form == SN_FORM_VECTOR && !wanted->names);
        const int score = known && (headed || !number)                                ? 4
                          : headed && !sn_cell_is(sn_cell_of(header[i]), "unnamed:0") ? 2 + orders
                          : headed || (i == 0 && (!number || !*header[i]))            ? 1
                                                                                      : 0;
        if (score > best) {
            best = score;
            label = (ptrdiff_t)i;
        }
    }
    return label;
}

static bool is_row_of_units(const sn_rows *rows, const picks *picked)
{
    const sn_heading heading = sn_heading_of(sn_rows_cell(rows, picked->at[0]), rows->wanted);
    return !heading.last_word.length && !sn_rows_count_values(rows) &&
           (heading.unit || (rows->wanted->form != SN_FORM_SERIES && heading.whole.length));
}

/* Goes from the header to the first row of numbers. */
static bool pick_columns(sn_rows *rows, picks *picked)
{
    const sn_form form = rows->wanted->form;
    picked->columns = (sn_found_columns){picked->at, form == SN_FORM_PLACES ? 2 : 1, rows->count, .named = rows->line};
    picked->sequence = form == SN_FORM_SERIES ? sn_rows_find(rows, sequences) : SN_NO_COLUMN;
    picked->lost = form == SN_FORM_SERIES ? sn_rows_find(rows, "lost|dropped|timeout") : SN_NO_COLUMN;
    picked->unit = sn_rows_find(rows, "unit|units");
    if (form != SN_FORM_PLACES) {
        picked->at[0] = (size_t)sn_pick_value(rows, picked->sequence, picked->unit, "table");
    } else if (find_axes(rows, picked->at) > 2) {
        sn_rows_fail(rows, "more than two columns here are coordinates; head the right two x and y, or lat and lon, "
                           "and rename the others");
    }
    if (picked->at[0] >= rows->count) {
        return sn_rows_fail(rows, "no column here holds delays; add one, headed delay_ms");
    }
    g_auto(GStrv) header = sn_rows_texts(rows, 0);
    if (!sn_rows_next(rows) || (is_row_of_units(rows, picked) && !sn_rows_next(rows))) {
        return sn_rows_fail(rows, "no numbers follow the header; write a row of them");
    }
    double number;
    if (picked->unit != SN_NO_COLUMN && sn_cell_number(sn_rows_cell(rows, (size_t)picked->unit), &number, &number)) {
        picked->unit = SN_NO_COLUMN; /* a piece of equipment, as in OpenCellID's lists */
    }
    picked->columns.first_line = rows->line;
    picked->label = form == SN_FORM_SERIES ? SN_NO_COLUMN : pick_label(rows, header, picked);
    return true;
}

static bool check_row(sn_rows *rows, const picks *picked, sn_matrix *matrix)
{
    const size_t width = picked->columns.width;
    if (rows->count > width || (rows->separator == ' ' ? rows->count != width : rows->width <= picked->at[0])) {
        return sn_rows_fail(rows,
                            "this row has %zu columns, but the header has %zu; give each row a cell for each column, "
                            "or start a line of remarks with #",
                            rows->count, width);
    }
    if (g_ascii_isalpha(*sn_rows_cell(rows, 0).text) && sn_cell_is(rows->cells[0], "total|totals|sum|mean|average")) {
        return sn_rows_fail(rows, "this row holds totals; remove it, or start it with #");
    }
    if (picked->unit != SN_NO_COLUMN) {
        const sn_table_unit *unit = sn_unit_named(sn_rows_cell(rows, (size_t)picked->unit));
        if (!unit || (matrix->unit && unit != matrix->unit)) {
            return sn_rows_fail(rows, "column %td must give one known unit for all rows; convert the numbers to one",
                                picked->unit + 1);
        }
        matrix->unit = unit;
    }
    return true;
}

static bool read_sequence(sn_rows *rows, size_t column, GArray *numbers)
{
    double number;
    double imaginary;
    if (!sn_cell_number(sn_rows_cell(rows, column), &number, &imaginary) || number != floor(number) ||
        fabs(number) > 0x1p53) {
        return sn_rows_fail(rows, "column %zu must count the messages; write a whole number", column + 1);
    }
    if (numbers->len && number < g_array_index(numbers, double, numbers->len - 1) - MOST_REORDERED) {
        return sn_rows_fail(rows, "the sequence numbers start again here; number the messages straight through");
    }
    g_array_append_val(numbers, number);
    return true;
}

static void read_rows(sn_rows *rows, const picks *picked, sn_matrix *matrix, GArray *sequence)
{
    size_t room = 0;
    while (check_row(rows, picked, matrix) && sn_begin_row(rows, matrix, &room, picked->label)) {
        for (size_t i = 0; i < matrix->columns; i++) {
            double imaginary;
            if (sn_rows_number(rows, picked->at[i], &matrix->values[matrix->count++], &imaginary) && imaginary != 0) {
                sn_rows_fail(rows, "column %zu is complex; write a real number", picked->at[i] + 1);
            }
        }
        if (picked->lost != SN_NO_COLUMN && sn_cell_is(sn_rows_cell(rows, (size_t)picked->lost), "1|true|yes")) {
            matrix->values[matrix->count - 1] = NAN;
        }
        if ((picked->sequence != SN_NO_COLUMN && !read_sequence(rows, (size_t)picked->sequence, sequence)) ||
            !sn_rows_next(rows)) {
            return;
        }
    }
}

/* Puts each delay in the place of its sequence number. A number that is skipped is a lost message. */
static void order_by_sequence(sn_rows *rows, const double *sequence, sn_matrix *matrix)
{
    const sn_extent numbers = sn_extent_of(sequence, matrix->rows);
    if (numbers.high - numbers.low >= SN_MAX(MOST_MESSAGES, (double)matrix->rows)) {
        sn_refuse_file(rows->path, rows->err,
                       "its sequence numbers span %.0f messages, over the limit of %d; number them one by one",
                       numbers.high - numbers.low + 1, MOST_MESSAGES);
        return;
    }
    const size_t given = matrix->rows;
    g_autofree double *values = matrix->values;
    g_autofree int *lines = matrix->lines;
    matrix->count = matrix->rows = (size_t)(numbers.high - numbers.low) + 1;
    matrix->values = g_new(double, matrix->count);
    matrix->lines = g_new0(int, matrix->count);
    for (size_t i = 0; i < matrix->count; i++) {
        matrix->values[i] = NAN;
    }
    for (size_t i = 0; i < given; i++) {
        const size_t at = (size_t)(sequence[i] - numbers.low);
        if (matrix->lines[at]) {
            rows->line = lines[i];
            sn_rows_fail(rows,
                         "sequence number %.0f is on line %d too; keep one, or number the messages straight through",
                         sequence[i], matrix->lines[at]);
            return;
        }
        matrix->values[at] = values[i];
        matrix->lines[at] = lines[i];
    }
    sn_matrix_remark(matrix, "in order of sequence number, from %.0f to %.0f", numbers.low, numbers.high);
}

/* Leaves the rows at the header. */
static bool seek_header(sn_rows *rows)
{
    int line = 0;
    char chosen = ',';
    rows->keep_comments = true;
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        const int found = find_header(rows, *separator);
        chosen = found > line ? *separator : chosen;
        line = SN_MAX(line, found);
    }
    sn_rows_rewind(rows, chosen);
    for (bool more = line; more;) {
        more = sn_rows_next(rows) && rows->line < line;
    }
    rows->keep_comments = false;
    return line;
}

sn_matrix *sn_read_columns(sn_rows *rows)
{
    const sn_form form = rows->wanted->form;
    picks picked = {0};
    if (!rows->wanted->headings || (form != SN_FORM_VECTOR && form != SN_FORM_SERIES && form != SN_FORM_PLACES) ||
        !seek_header(rows) || !pick_columns(rows, &picked)) {
        return NULL;
    }
    g_autoptr(sn_matrix) matrix = sn_matrix_new(1, 0, picked.columns.count);
    g_autoptr(GArray) sequence = g_array_new(false, false, sizeof(double));
    matrix->file = g_strdup(rows->path);
    read_rows(rows, &picked, matrix, sequence);
    if (!sn_rows_check_marks(rows) || !sn_read_preamble(rows, &picked.columns, matrix)) {
        return NULL;
    }
    sn_matrix_remark(matrix, "lines %d to %d", matrix->lines[0], matrix->lines[matrix->rows - 1]);
    if (sequence->len) {
        order_by_sequence(rows, &g_array_index(sequence, double, 0), matrix);
    }
    return sn_matrix_check_labels(matrix, form, rows->err) == SN_OK ? g_steal_pointer(&matrix) : NULL;
}
