/* A table of numbers as spreadsheets and libraries write it: perhaps a title, a header and row labels, then numbers. */
#include "data/formats.h"

#include <math.h>
#include <string.h>

/* How much is looked at to tell the separator and the shape. */
enum { SAMPLE_ROWS = 1000, SAMPLE_DATA_ROWS = 12 };

static const char *const names_of_labels = "id|index|node|link|name|label|rx|receiver|rx/tx|rx\\tx|unnamed:0";
static const char *const names_of_remarks = "note|notes|remark|remarks|comment|comments|description";

typedef struct shape {
    size_t indent; /* empty cells before the table */
    size_t first;  /* the first number's column; `indent`, or one more after a label */
    size_t end;    /* 0 for a row that is not numbers */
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
    row.first = row.indent + !sn_cell_is_value(rows->cells[row.indent]);
    if (row.first > row.indent && is_miscut(rows->cells[row.indent])) {
        return (shape){0};
    }
    for (row.end = row.first; row.end < rows->count; row.end++) {
        if (rows->cells[row.end].length && !sn_cell_is_value(rows->cells[row.end])) {
            return (shape){0};
        }
    }
    return row.end > row.first ? row : (shape){0};
}

static size_t count_values(const sn_rows *rows)
{
    size_t values = 0;
    for (size_t i = 0; i < rows->count; i++) {
        values += sn_cell_is_value(rows->cells[i]);
    }
    return values;
}

/* The next row, without its remarks and with its label first. Words after the numbers count as either only if the
 * header says so: they might be units. */
static bool next_row(sn_rows *rows)
{
    if (!sn_rows_next(rows)) {
        return false;
    }
    const bool may_head = rows->separator != ' ' && rows->count > 1 && rows->cells[rows->count - 2].length;
    if (may_head && sn_cell_is(rows->cells[rows->count - 1], names_of_remarks) && !count_values(rows)) {
        rows->remarks = rows->count - 1;
    }
    if (may_head && rows->count == rows->remarks + 1) {
        rows->count--;
    }
    if (may_head && sn_cell_is(rows->cells[rows->count - 1], names_of_labels) && !count_values(rows)) {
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
    for (size_t read = 0; read < SAMPLE_ROWS && count < SAMPLE_DATA_ROWS && next_row(rows); read++) {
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

/* A header of numbers, as in ",0,1,2", has an empty or named corner and then whole numbers that rise. */
static bool is_numbered_header(const sn_rows *rows, shape data)
{
    const sn_cell corner = sn_rows_cell(rows, data.indent);
    if (rows->count != data.end || rows->count < data.indent + 2 ||
        (corner.length && !sn_cell_is(corner, names_of_labels))) {
        return false;
    }
    double before = -1;
    for (size_t i = data.indent + 1; i < rows->count; i++) {
        double number;
        double imaginary;
        if (!sn_cell_number(rows->cells[i], &number, &imaginary) || number != floor(number) || number <= before) {
            return false;
        }
        before = number;
    }
    return !corner.length || data.first == data.indent || rows->count > data.indent + 2;
}

static char **copy_cells(const sn_rows *rows, size_t from)
{
    char **texts = g_new0(char *, rows->count - from + 1);
    for (size_t i = from; i < rows->count; i++) {
        texts[i - from] = sn_cell_text(rows->cells[i]);
    }
    return texts;
}

static bool all_differ(const sn_rows *rows, size_t from)
{
    g_auto(GStrv) texts = copy_cells(rows, from);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    bool differ = true;
    for (char **text = texts; *text; text++) {
        differ &= **text && g_hash_table_add(seen, *text);
    }
    return differ;
}

/* Takes the row as the columns' names if it has one for each. That may show that the first column is labels. */
static void take_header(const sn_rows *rows, shape data, shape *table, char ***names)
{
    const sn_cell corner = sn_rows_cell(rows, data.indent);
    const bool cornerless = rows->count + 1 == data.end && rows->count > 1 && corner.length &&
                            (data.first > data.indent || *rows->start == '"'); /* as R writes it */
    const bool labels = data.end > data.indent + 1 && (!corner.length || sn_cell_is(corner, names_of_labels));
    const size_t first = cornerless || labels ? data.indent + 1 : data.first;
    if ((rows->count == data.end || cornerless) && all_differ(rows, first - cornerless)) {
        g_strfreev(*names);
        *names = copy_cells(rows, first - cornerless);
        table->first = first;
    }
}

/* Whether a row that holds some number is a note above the table: a gap, or a header, comes before the numbers. */
static bool is_note(const sn_rows *rows, shape data)
{
    const shape own = shape_of(rows);
    if (sn_cell_is_value(rows->cells[own.indent]) || memcmp(&own, &data, sizeof data) == 0) {
        return false;
    }
    if (count_values(rows) == 1 && (data.end > data.first + 2 || (rows->count > data.end && !own.end))) {
        return true; /* too unlike a row to be a spoilt one */
    }
    g_auto(sn_rows) ahead =
        sn_rows_open(rows->next, (size_t)(rows->end - rows->next), rows->path, rows->wanted, rows->err);
    sn_rows_rewind(&ahead, rows->separator);
    for (size_t read = 0; read < SAMPLE_DATA_ROWS && sn_rows_next(&ahead); read++) {
        const shape next = shape_of(&ahead);
        if (ahead.after_gap || !count_values(&ahead) || memcmp(&next, &data, sizeof data) == 0) {
            return ahead.after_gap || !count_values(&ahead);
        }
    }
    return false;
}

/* Moves to the first row of numbers. */
static bool skip_heading(sn_rows *rows, shape *table, char ***names)
{
    const shape data = *table;
    bool headed = false; /* so a row with a label is one of the table's, however spoilt */
    while (next_row(rows)) {
        const sn_cell corner = sn_rows_cell(rows, data.indent);
        if (headed && !sn_cell_is(corner, "|-|unit|units") && !sn_cell_is(corner, names_of_labels)) {
            return true;
        }
        if (!count_values(rows) || (!*names && is_numbered_header(rows, data))) {
            take_header(rows, data, table, names);
            headed |= *names && rows->count > 1 && sn_cell_is(corner, names_of_labels);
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
    if (sn_cell_is(sn_rows_cell(rows, table.indent), "total|totals|sum")) {
        return sn_rows_fail(rows, "this row holds totals; remove it, or start it with #");
    }
    if (rows->count == table.end || !shape_of(rows).end) { /* a cell that is no number is the better clue */
        return rows->count <= table.end || sn_rows_fail(rows,
                                                        "this row has more than the others' %zu columns, and "
                                                        "words; start a line of remarks with #",
                                                        table.end);
    }
    return sn_rows_fail(rows, "this row has %zu columns, but others have %zu; give each row a number for each column%s",
                        rows->count, table.end,
                        rows->separator == ',' ? " (if the commas are decimal ones, make the first line sep=;)" : "");
}

static void make_room(sn_matrix *matrix, size_t rows, bool labelled)
{
    matrix->values = g_renew(double, matrix->values, rows * matrix->columns);
    matrix->imaginary = matrix->imaginary ? g_renew(double, matrix->imaginary, rows * matrix->columns) : NULL;
    matrix->lines = g_renew(int, matrix->lines, rows);
    matrix->labels = labelled ? g_renew(char *, matrix->labels, rows + 1) : NULL;
}

static void read_numbers(sn_rows *rows, shape table, sn_matrix *matrix)
{
    size_t room = 0;
    do {
        if (!check_width(rows, table)) {
            return;
        }
        if (matrix->rows == room) {
            if (sn_require_room((double)(matrix->count + matrix->columns), rows->path, rows->err) != SN_OK) {
                return;
            }
            room += room / 2 + 1;
            make_room(matrix, room, table.first > table.indent);
        }
        if (matrix->labels) {
            matrix->labels[matrix->rows] = sn_cell_text(sn_rows_cell(rows, table.indent));
            matrix->labels[matrix->rows + 1] = NULL;
        }
        matrix->lines[matrix->rows++] = rows->line;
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
    } while (next_row(rows));
}

/* No row is all numbers, so the fault is in the last row with any, or there are none. */
static void explain_no_table(sn_rows *rows)
{
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        sn_rows_rewind(rows, *separator);
        for (size_t read = 0; read < SAMPLE_ROWS && next_row(rows); read++) {
            if (rows->count == 3 && count_values(rows) == 1 && sn_cell_is_value(rows->cells[2]) &&
                rows->cells[1].length && g_ascii_isalpha(*rows->cells[1].text)) {
                sn_rows_fail(rows, "this row has two names and then a number; if the file lists links, give it the "
                                   "header from,to,value");
            }
            for (size_t column = 1; column < rows->count && count_values(rows); column++) {
                double number;
                if (!sn_rows_number(rows, column, &number, &number)) {
                    return;
                }
            }
        }
    }
    sn_fail_at(rows->err, SN_BAD_INPUT, (sn_where){rows->path, 0},
               "it holds no row of numbers; write them with no units, and with commas, semicolons, tabs or spaces "
               "between them");
}

sn_matrix *sn_read_table(sn_rows *rows)
{
    sn_matrix *edges = sn_read_edges(rows);
    if (edges || rows->err->status != SN_OK) {
        return edges;
    }
    shape table = choose_separator(rows);
    g_autoptr(sn_matrix) matrix = sn_matrix_new(1, 0, 0);
    if (!table.end || !skip_heading(rows, &table, &matrix->column_labels)) {
        explain_no_table(rows);
        return NULL;
    }
    matrix->file = g_strdup(rows->path);
    matrix->columns = table.end - table.first;
    read_numbers(rows, table, matrix);
    const bool good = sn_rows_check_marks(rows) && sn_matrix_settle_labels(matrix, rows->err) == SN_OK;
    return good ? g_steal_pointer(&matrix) : NULL;
}
