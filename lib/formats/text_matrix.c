/* A table of numbers as spreadsheets and libraries write it: perhaps a title, a header and row labels, then numbers. */
#include "formats/heading.h"
#include "formats/readers.h"

#include <math.h>
#include <string.h>

/* How much is looked at to find the separator and the shape. */
enum { SAMPLE_ROWS = 1000, SAMPLE_DATA_ROWS = 12 };

static const char *const names_of_remarks = "note|notes|remark|remarks|comment|comments|description";

typedef struct shape {
    size_t indent; /* empty cells before the table */
    size_t first;  /* the first number's column; `indent`, or one more after a label */
    size_t end;    /* 0 for a row that is not numbers */
    size_t corner; /* the length of the heading over the labels */
} shape;

/* Such as "1,5;2": numbers cut at the wrong separator, and no label. */
static bool is_miscut(sn_cell cell)
{
    enum { ENOUGH = 100 };
    bool separated = false;
    for (size_t i = 0; i < SN_MIN(cell.length, ENOUGH); i++) {
        if (!strchr("0123456789+-.eE" SN_SEPARATORS, cell.text[i])) {
            return false;
        }
        separated |= strchr(SN_SEPARATORS, cell.text[i]) != NULL;
    }
    return separated;
}

static shape shape_of(const sn_rows *rows)
{
    shape row = {0};
    while (!rows->cells[row.indent].length) {
        row.indent++;
    }
    const sn_cell only = rows->cells[row.indent];
    if (rows->count == 1 && only.text[only.length - 1] == ',' && !rows->separator_given && !rows->wanted->format_1) {
        return (shape){0}; /* "1," has an empty second column, and no decimal comma */
    }
    row.first = row.indent + !sn_rows_is_value(rows, rows->cells[row.indent]);
    if (row.first > row.indent && is_miscut(rows->cells[row.indent])) {
        return (shape){0};
    }
    for (row.end = row.first; row.end < rows->count; row.end++) {
        if (rows->cells[row.end].length && !sn_rows_is_value(rows, rows->cells[row.end])) {
            return (shape){0};
        }
    }
    return row.end > row.first ? row : (shape){0};
}

/* A lone "timeout" is a row of a series, though among other words it may be a heading. */
static size_t values_in(const sn_rows *rows)
{
    return rows->count == 1 ? sn_rows_is_value(rows, rows->cells[0]) : sn_rows_count_values(rows);
}

static bool heads_last_labels(const sn_rows *rows)
{
    const bool links = rows->wanted->form == SN_FORM_SQUARE || rows->wanted->form == SN_FORM_LINKS;
    return sn_heads_labels(rows->cells[rows->count - 1], links ? rows->wanted : &(sn_wanted){0});
}

/* Words after the numbers count as remarks or a label only if the header says so: they might be units. */
bool sn_next_table_row(sn_rows *rows)
{
    if (!sn_rows_next(rows)) {
        return false;
    }
    const bool may_head =
        rows->separator != ' ' && !rows->comment && rows->count > 1 && rows->cells[rows->count - 2].length;
    if (may_head && sn_cell_is(rows->cells[rows->count - 1], names_of_remarks) && !values_in(rows)) {
        rows->remarks = rows->count - 1;
    }
    if ((may_head || (rows->remarks && rows->wanted->form != SN_FORM_ANY)) && rows->count == rows->remarks + 1) {
        rows->count--;
    }
    if (may_head && g_ascii_isalpha(*rows->cells[rows->count - 1].text) && heads_last_labels(rows) &&
        !values_in(rows)) {
        rows->label = rows->count - 1;
    }
    if (rows->label && rows->count == rows->label + 1) {
        const sn_cell label = rows->cells[rows->label];
        memmove(rows->cells + 1, rows->cells, rows->label * sizeof label);
        rows->cells[0] = label;
    }
    return true;
}

/* The commonest shape among the first rows of numbers, and the latest if there is a tie. Returns their count. */
static size_t sample(sn_rows *rows, char separator, shape *commonest)
{
    shape seen[SAMPLE_DATA_ROWS];
    size_t count = 0;
    size_t most = 0;
    sn_rows_rewind(rows, separator);
    for (size_t read = 0; read < SAMPLE_ROWS && count < SAMPLE_DATA_ROWS && sn_next_table_row(rows); read++) {
        seen[count] = shape_of(rows);
        size_t alike = 0;
        for (size_t i = 0; seen[count].end && i <= count; i++) {
            alike += memcmp(&seen[i], &seen[count], sizeof(shape)) == 0;
        }
        if (alike && alike >= most) {
            most = alike;
            *commonest = seen[count];
        }
        count += alike > 0;
    }
    for (size_t i = 0; rows->wanted->form == SN_FORM_LINKS && most == 1 && i < count; i++) { /* an empty diagonal */
        *commonest = (shape){SN_MIN(commonest->indent, seen[i].indent), SN_MIN(commonest->first, seen[i].first),
                             SN_MAX(commonest->end, seen[i].end)};
    }
    return count;
}

/* Of the separators that give the most rows of numbers, the first that splits a row. */
static shape choose_separator(sn_rows *rows)
{
    shape best = {0};
    char chosen = ',';
    size_t best_score = 0;
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        shape found = {0};
        const size_t count = sample(rows, *separator, &found);
        const size_t score = 2 * count + (found.end > 1);
        if (score > best_score) {
            best_score = score;
            best = found;
            chosen = *separator;
        }
    }
    sn_rows_rewind(rows, chosen);
    return best;
}

static bool all_differ(const sn_rows *rows, size_t from)
{
    g_auto(GStrv) texts = sn_rows_texts(rows, from);
    return sn_first_bad_label(texts) < 0;
}

/* A header of numbers, as in ",0,1,2", has an empty or named corner and then whole numbers. They must rise, unless the
 * corner or the expected shape shows that this is no row of data with its first value missing. */
static bool is_numbered_header(const sn_rows *rows, shape data)
{
    const sn_wanted *wanted = rows->wanted;
    const sn_cell corner = sn_rows_cell(rows, data.indent);
    const bool blank_diagonal =
        wanted->form == SN_FORM_LINKS && data.end - data.first == wanted->rows && data.first == data.indent;
    if (rows->count != data.end || rows->count < data.indent + 2 || (!corner.length && blank_diagonal) ||
        (corner.length && !sn_heads_labels(corner, wanted))) {
        return false;
    }
    bool rises = true;
    double most = -1;
    for (size_t i = data.indent + 1; i < rows->count; i++) {
        double number;
        double imaginary;
        if (!sn_cell_number(rows->cells[i], &number, &imaginary) || number != floor(number) || number < 0) {
            return false;
        }
        rises &= number > most;
        most = SN_MAX(most, number);
    }
    const bool any_order =
        wanted->form != SN_FORM_ANY && (corner.length || most < (double)(rows->count - data.indent) ||
                                        wanted->form == SN_FORM_SQUARE || wanted->form == SN_FORM_LINKS);
    return (rises || (any_order && all_differ(rows, data.indent + 1))) &&
           (!corner.length || data.first == data.indent || rows->count > data.indent + 2);
}

/* Takes the row as the columns' names if it has one for each. That may show that the first column is labels. */
static void take_header(const sn_rows *rows, shape data, shape *table, char ***names)
{
    const sn_cell corner = sn_rows_cell(rows, data.indent);
    const bool cornerless = rows->count + 1 == data.end && rows->count > 1 && corner.length &&
                            (data.first > data.indent || *rows->start == '"'); /* as R writes it */
    const bool labels = data.end > data.indent + 1 && (!corner.length || sn_heads_labels(corner, rows->wanted));
    const size_t first = cornerless || labels ? data.indent + 1 : data.first;
    if ((rows->count == data.end || cornerless) && all_differ(rows, first - cornerless)) {
        g_strfreev(*names);
        *names = sn_rows_texts(rows, first - cornerless);
        table->first = first;
        table->corner = corner.length;
    }
}

/* Whether a row that holds some number is a note above the table: a gap, or a header, comes before the numbers. */
static bool is_note(const sn_rows *rows, shape data)
{
    const shape own = shape_of(rows);
    if (!sn_rows_is_empty(rows) &&
        (sn_rows_is_value(rows, rows->cells[own.indent]) || memcmp(&own, &data, sizeof data) == 0)) {
        return false;
    }
    if (!sn_rows_are_uncounted(rows) && values_in(rows) == 1 &&
        (data.end > data.first + 2 || (rows->count > data.end && !own.end))) {
        return true; /* too unlike the other rows to be one of them with a mistake in it */
    }
    g_auto(sn_rows) ahead =
        sn_rows_open(rows->next, (size_t)(rows->end - rows->next), rows->path, rows->wanted, rows->err);
    sn_rows_rewind(&ahead, rows->separator);
    for (size_t read = 0; read < SAMPLE_DATA_ROWS && sn_rows_next(&ahead); read++) {
        const shape next = shape_of(&ahead);
        if (ahead.after_gap || !values_in(&ahead) || memcmp(&next, &data, sizeof data) == 0) {
            return ahead.after_gap || !values_in(&ahead);
        }
    }
    return false;
}

/* Moves to the first row of numbers. */
static bool skip_heading(sn_rows *rows, shape *table, char ***names)
{
    const shape data = *table;
    bool headed = false; /* so a row with a label belongs to the table, whatever mistakes it has */
    while (sn_next_table_row(rows)) {
        const sn_cell corner = sn_rows_cell(rows, data.indent);
        if (headed && !sn_cell_is(corner, "|-|unit|units") && !sn_heads_labels(corner, &(sn_wanted){0}) &&
            (rows->count > 1 || !sn_heads_labels(corner, rows->wanted))) {
            return true;
        }
        if (!values_in(rows) || (!*names && is_numbered_header(rows, data))) {
            take_header(rows, data, table, names);
            headed |= *names && rows->count > 1 && sn_heads_labels(corner, rows->wanted);
        } else if (!is_note(rows, data)) {
            return true;
        } else {
            g_clear_pointer(names, g_strfreev);
            *table = data;
        }
    }
    return false;
}

static bool check_width(sn_rows *rows, shape table)
{
    for (size_t i = 0; i < table.indent; i++) {
        if (sn_rows_cell(rows, i).length) {
            return sn_rows_fail(rows, "column %zu is filled here but empty in other rows; make the rows alike", i + 1);
        }
    }
    const sn_cell first = sn_rows_cell(rows, table.indent);
    if (!g_ascii_isdigit(*first.text) && sn_cell_is(first, "total|totals|sum")) {
        return sn_rows_fail(rows, "this row holds totals; remove it, or start it with #");
    }
    const bool ends_empty = rows->count < table.end && rows->width >= table.end;
    if (rows->count == table.end || ends_empty ||
        !shape_of(rows).end) { /* a cell that is no number gives the clearer error */
        return rows->count <= table.end || sn_rows_fail(rows,
                                                        "this row has more than the others' %zu columns, and "
                                                        "words; start a line of remarks with #",
                                                        table.end);
    }
    return sn_rows_fail(rows, "this row has %zu columns, but others have %zu; give each row a number for each column%s",
                        rows->count, table.end,
                        rows->separator == ',' ? " (if the commas are decimal ones, make the first line sep=;)" : "");
}

bool sn_begin_row(sn_rows *rows, sn_matrix *matrix, size_t *room, ptrdiff_t label)
{
    if (matrix->rows == *room) {
        if (sn_require_room((double)(matrix->count + matrix->columns), rows->path, rows->err) != SN_OK) {
            return false;
        }
        *room += *room / 2 + 1;
        matrix->values = g_renew(double, matrix->values, *room * matrix->columns);
        matrix->imaginary = matrix->imaginary ? g_renew(double, matrix->imaginary, *room * matrix->columns) : NULL;
        matrix->lines = g_renew(int, matrix->lines, *room);
        matrix->labels = label >= 0 ? g_renew(char *, matrix->labels, *room + 1) : NULL;
    }
    if (matrix->labels) {
        matrix->labels[matrix->rows] = sn_cell_text(sn_rows_cell(rows, (size_t)label));
        matrix->labels[matrix->rows + 1] = NULL;
    }
    matrix->lines[matrix->rows++] = rows->line;
    return true;
}

/* Whether the row is written just as pandas writes its default header. */
static bool counts_columns(const sn_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        char number[24];
        g_snprintf(number, sizeof number, "%zu", i);
        if (!sn_cell_is(rows->cells[i], number)) {
            return false;
        }
    }
    return true;
}

/* A spreadsheet writes a single column's empty cell as an empty line. A gap after every row is only double spacing. */
static void refuse_gaps(sn_rows *rows, size_t gaps, int line, const sn_matrix *matrix)
{
    if (gaps && rows->wanted->form == SN_FORM_SERIES && matrix->columns == 1 && !matrix->labels &&
        (gaps + 1 < matrix->rows || gaps == 1)) {
        rows->line = line;
        sn_rows_fail(rows, "this empty line may be a lost message, or only a space; write NaN on it, or remove it");
    }
}

static void read_numbers(sn_rows *rows, shape table, sn_matrix *matrix)
{
    size_t room = 0;
    size_t gaps = 0;
    int gap_line = 0;
    const sn_cell first = sn_rows_cell(rows, table.first);
    if (rows->wanted->form == SN_FORM_PLACES && first.length && strchr("ij)", first.text[first.length - 1])) {
        matrix->imaginary = g_new(double, 1); /* x + iy, even if every y is 0 */
    }
    do {
        if (!check_width(rows, table) ||
            !sn_begin_row(rows, matrix, &room, table.first > table.indent ? (ptrdiff_t)table.indent : -1)) {
            return;
        }
        if (rows->after_gap && matrix->rows > 1 && !gaps++) {
            gap_line = rows->line - 1;
        }
        for (size_t column = table.first; column < table.end; column++, matrix->count++) {
            double imaginary;
            if (!sn_rows_number(rows, column, &matrix->values[matrix->count], &imaginary)) {
                return;
            }
            if (matrix->imaginary || imaginary != 0) {
                matrix->imaginary = matrix->imaginary ? matrix->imaginary : g_new0(double, room * matrix->columns);
                matrix->imaginary[matrix->count] = imaginary;
            }
        }
    } while (sn_next_table_row(rows));
    refuse_gaps(rows, gaps, gap_line, matrix);
}

/* No row is all numbers, so the fault is in the last row with any, or there are none. */
static void explain_no_table(sn_rows *rows)
{
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        sn_rows_rewind(rows, *separator);
        for (size_t read = 0; read < SAMPLE_ROWS && sn_next_table_row(rows); read++) {
            if (!sn_rows_are_uncounted(rows) && rows->wanted->form != SN_FORM_VECTOR && rows->count == 3 &&
                values_in(rows) == 1 && sn_cell_is_value(rows->cells[2]) && rows->cells[1].length &&
                g_ascii_isalpha(*rows->cells[1].text)) {
                sn_rows_fail(rows, "this row has two names and then a number; if the file lists links, give it the "
                                   "header from,to,value");
            }
            for (size_t column = 1; column < rows->count && values_in(rows); column++) {
                double number;
                if (!sn_rows_number(rows, column, &number, &number)) {
                    return;
                }
            }
        }
    }
    sn_refuse_file(rows->path, rows->err,
                   "it holds no row of numbers; write them with no units, and with commas, semicolons, tabs or spaces "
                   "between them");
}

/* A row of whole numbers with its first cell empty is a header only if the row labels repeat those numbers. */
static void refuse_false_header(sn_rows *rows, const sn_matrix *matrix, bool corner)
{
    const char *name = matrix->column_labels && matrix->labels ? matrix->column_labels[0] : NULL;
    if (name && !corner && rows->wanted->form == SN_FORM_SQUARE && sn_cell_is_value(sn_cell_of(name)) &&
        !sn_cell_is(sn_cell_of(name), "0|1") && sn_cell_is_value(sn_cell_of(matrix->labels[0])) &&
        !g_strv_contains((const char *const *)matrix->labels, name)) {
        sn_refuse_file(rows->path, rows->err,
                       "its first cell is empty, and the numbers beside it are not those below it; write the missing "
                       "value there, or 'rx' if these are labels");
    }
}

static void refuse_strange_corner(sn_rows *rows, shape table, const sn_matrix *matrix)
{
    const sn_form form = rows->wanted->form;
    if ((form == SN_FORM_SQUARE || form == SN_FORM_LINKS || form == SN_FORM_GRID) && !matrix->column_labels &&
        table.first == table.indent && shape_of(rows).first > table.first && sn_rows_cell(rows, table.first).length) {
        sn_rows_fail(rows,
                     "column %zu is a word, where other rows have a number; write its number or, if this row is a "
                     "header, what the rows are: %s",
                     table.first + 1, form == SN_FORM_GRID ? "mobile, site, rx or tx" : "rx or tx");
    }
}

static sn_matrix *read_all_columns(sn_rows *rows)
{
    shape table = choose_separator(rows);
    g_autoptr(sn_matrix) matrix = sn_matrix_new(1, 0, 0);
    if (!table.end || !skip_heading(rows, &table, &matrix->column_labels)) {
        explain_no_table(rows);
        return NULL;
    }
    matrix->file = g_strdup(rows->path);
    matrix->columns = table.end - table.first;
    g_autofree size_t *at = g_new(size_t, matrix->columns);
    for (size_t i = 0; i < matrix->columns; i++) {
        at[i] = table.first + i;
    }
    const sn_found_columns columns = {
        at, matrix->columns, table.end, rows->line, .labelled = table.first > table.indent, .cells = rows->width};
    const bool counts = counts_columns(rows);
    refuse_strange_corner(rows, table, matrix);
    read_numbers(rows, table, matrix);
    if (!sn_rows_check_marks(rows) || !sn_read_preamble(rows, &columns, matrix)) {
        return NULL;
    }
    matrix->may_be_header = counts && !matrix->headings && matrix->rows > 1;
    sn_matrix_remark(matrix, "lines %d to %d", columns.first_line, matrix->lines[matrix->rows - 1]);
    refuse_false_header(rows, matrix, table.corner);
    return sn_matrix_check_labels(matrix, rows->wanted->form, rows->err) == SN_OK ? g_steal_pointer(&matrix) : NULL;
}

sn_matrix *sn_read_table(sn_rows *rows)
{
    sn_matrix *(*const readers[])(sn_rows *) = {sn_read_columns, sn_read_edges, read_all_columns};
    sn_matrix *matrix = NULL;
    for (size_t i = 0; i < SN_COUNT(readers) && !matrix && rows->err->status == SN_OK; i++) {
        matrix = readers[i](rows);
    }
    return matrix;
}
