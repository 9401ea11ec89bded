/* What the rows above a table's numbers say of them: the columns' headings, the unit, and what the rows are. */
#include "formats/heading.h"
#include "formats/readers.h"

#include <string.h>

typedef struct preamble {
    sn_rows *rows;
    const sn_found_columns *columns;
    sn_matrix *matrix;
    bool has_header;           /* a row as wide as the table has come since the last gap, */
    bool header_fits;          /* and it named what the key wants */
    int data_line;             /* a row above a named header that has a number in its column */
    const sn_table_unit *hint; /* a unit in a title that may be about something else, */
    int hint_line;             /* and its line */
    int round_trip_line;       /* a title that speaks of round trips */
    sn_role titled;            /* what a title says that the rows are */
} preamble;

static const char round_trip_words[] = "(?<![a-z])(rtts?|round.?trips?|pings?)(?![a-z])";
static const char one_way_words[] = "hal[fv]|/ ?2(?![0-9])|one.?way|(?<![a-z])owd"; /* as in "half RTT" or "RTT/2" */
static const char failure_words[] = "err|fail|time.*out|unreach|drop|los[st]|miss|^no\\b|^n\\W?a\\W?$|^\\W+$";

static void apply_name(preamble *above, sn_cell cell)
{
    const sn_wanted *wanted = above->rows->wanted;
    const sn_heading heading = sn_heading_of(cell, wanted);
    if (sn_heading_is(heading, wanted->foreign) && !sn_heading_is(heading, wanted->headings)) {
        g_autofree char *text = sn_cell_text(cell);
        sn_rows_fail(above->rows,
                     "the numbers are headed '%s', which is not what %s holds; give the file under the key for that, "
                     "or head the right column '%.*s'",
                     text, wanted->key, (int)strcspn(wanted->headings, "|"), wanted->headings);
    }
    if (sn_cell_matches(cell, one_way_words)) {
        above->round_trip_line = 0;
    } else if (sn_cell_matches(heading.name, round_trip_words) || sn_heading_is(heading, "roundtriptime")) {
        above->matrix->round_trips = true;
    }
}

static void apply_unit(preamble *above, const sn_table_unit *unit)
{
    const sn_table_unit *before = above->matrix->unit;
    if (unit && before && unit != before) {
        sn_rows_fail(above->rows, "the headings give both %s and %s as the unit; use one for all the numbers read",
                     before->name, unit->name);
    }
    above->matrix->unit = unit ? unit : before;
}

/* What a title such as "rows are transmitters" or "rows: tx" says. */
static sn_role role_in_title(sn_cell title)
{
    g_autofree char *text = sn_cell_text(title);
    g_autofree char *role = sn_first_group(
        text, "\\brows?(?: are| is| ?[:=]) ?(?:the |an? )?(tx|rx|transmitter|receiver|sender|mobile|site)s?\\b",
        G_REGEX_CASELESS);
    return role ? sn_corner_role(sn_cell_of(role)) : SN_UNSTATED;
}

static void apply_title(preamble *above, sn_cell title)
{
    above->titled = above->titled ? above->titled : role_in_title(title);
    if (sn_cell_matches(title, round_trip_words) && !sn_cell_matches(title, one_way_words)) {
        above->round_trip_line = above->rows->line;
    }
    const sn_heading heading = sn_heading_of(title, above->rows->wanted);
    if (sn_heading_is(heading, above->rows->wanted->headings) || sn_heading_is(heading, "|unit|units")) {
        apply_unit(above, heading.unit);
        apply_name(above, title);
    } else if (heading.unit) {
        above->hint = heading.unit;
        above->hint_line = above->rows->line;
    }
}

/* Such as 12ms or <1. */
static bool is_measurement(sn_cell cell)
{
    size_t digits = 0;
    while (digits < cell.length && strchr("0123456789.,+-<>~ ", cell.text[digits])) {
        digits++;
    }
    return digits &&
           (g_ascii_isdigit(cell.text[digits - 1]) || (digits > 1 && g_ascii_isdigit(cell.text[digits - 2]))) &&
           (digits == cell.length ? !sn_cell_is_value(cell)
                                  : sn_unit_named((sn_cell){cell.text + digits, cell.length - digits}) != NULL);
}

/* A series has no expected length, so a bad row taken for a heading would be lost unnoticed. Allow one heading. */
static void refuse_if_data(preamble *above, sn_cell first, sn_cell last)
{
    sn_rows *rows = above->rows;
    const bool fits = sn_heading_fit(first, rows->wanted) || sn_heading_axis(first, rows->wanted);
    const bool twice = above->columns->count > 1 && first.length == last.length && first.length &&
                       memcmp(first.text, last.text, first.length) == 0;
    const bool second = above->has_header && (above->header_fits || !fits);
    const sn_form form = rows->wanted->form;
    const bool matrix_labels = above->columns->labelled && form != SN_FORM_PLACES && form != SN_FORM_SERIES;
    if ((is_measurement(first) && !matrix_labels) ||
        (form == SN_FORM_SERIES && !fits && sn_cell_matches(first, failure_words)) ||
        (sn_rows_are_uncounted(rows) && (second || (twice && !fits && !sn_cell_is_value(first))))) {
        g_autofree char *text = sn_cell_text((sn_cell){first.text, SN_MIN(first.length, 60)});
        sn_rows_fail(rows,
                     "'%s' is no number, and could be data or a heading; write a number with no unit%s, or start "
                     "each line of remarks with #",
                     text, form == SN_FORM_SERIES ? " (NaN for a lost message)" : "");
    }
    above->has_header = true;
    above->header_fits = fits;
}

/* The unit that the columns share. A node's name may end like a unit, so every column must have it. */
static void apply_units(preamble *above, const sn_cell *cells, size_t shift)
{
    const sn_found_columns *columns = above->columns;
    const sn_table_unit *first = sn_heading_of(cells[columns->at[0] - shift], above->rows->wanted).unit;
    const bool places = above->rows->wanted->form == SN_FORM_PLACES;
    for (size_t i = 1; i < columns->count && (first || places); i++) {
        const sn_table_unit *unit = sn_heading_of(cells[columns->at[i] - shift], above->rows->wanted).unit;
        if (places || (unit && unit->kind == first->kind)) {
            apply_unit(above, unit);
        } else {
            first = NULL;
        }
    }
    apply_unit(above, first);
}

/* Gains between mobiles and sites may have any shape, so a drive test's time or place would pass for one more site. */
static void refuse_other_columns(preamble *above)
{
    const sn_wanted *wanted = above->rows->wanted;
    const char *const others = "time|timestamp|date|point|sample|seq|x|y|lat|latitude|lon|long|lng|longitude|height|"
                               "altitude|distance|speed|heading|serving|servingcell|pci";
    for (char **text = above->matrix->headings; wanted->form == SN_FORM_GRID && above->columns->count > 1 && *text;
         text++) {
        const sn_heading heading = sn_heading_of(sn_cell_of(*text), wanted);
        const bool node = above->matrix->labels && g_strv_contains((const char *const *)above->matrix->labels, *text);
        if (!node && (sn_heading_is(heading, others) || sn_corner_role(heading.whole))) {
            sn_rows_fail(above->rows,
                         "column '%.60s' would count as one more node; keep only a column for each site or mobile, "
                         "and head any first column of labels 'id'",
                         *text);
            return;
        }
    }
}

/* `shift` is 1 if the row has no corner, as R writes it. */
static void apply_header(preamble *above, const sn_cell *cells, size_t shift)
{
    const sn_found_columns *columns = above->columns;
    const sn_wanted *wanted = above->rows->wanted;
    sn_matrix *matrix = above->matrix;
    const sn_cell first = cells[columns->at[0] - shift];
    const sn_heading heading = sn_heading_of(first, wanted);
    apply_units(above, cells, shift);
    if (!heading.last_word.length && matrix->headings) { /* a row of units */
        return;
    }
    if (!above->rows->comment && !columns->named && (heading.name.length || !heading.unit)) {
        refuse_if_data(above, first, cells[columns->at[columns->count - 1] - shift]);
    }
    g_strfreev(matrix->headings);
    matrix->headings = g_new0(char *, columns->count + 1);
    for (size_t i = 0; i < columns->count; i++) {
        matrix->headings[i] = sn_cell_text(cells[columns->at[i] - shift]);
    }
    refuse_other_columns(above);
    if (columns->count == 1) {
        apply_name(above, first);
    } else if (columns->labelled && !shift) {
        const sn_cell corner = cells[columns->at[0] - 1];
        matrix->rows_are = sn_corner_role(corner);
        apply_unit(above, sn_heading_of(corner, wanted).unit);
        apply_name(above, corner);
    }
}

static bool names_axes(const sn_rows *rows)
{
    return rows->count == 2 && sn_heading_axis(rows->cells[0], rows->wanted) &&
           sn_heading_axis(rows->cells[1], rows->wanted);
}

/* numpy.savetxt writes its header as a comment, in which the separator may be another. */
static void apply_comment(preamble *above, sn_cell line)
{
    sn_rows *rows = above->rows;
    for (const char *separator = SN_SEPARATORS; *separator && above->columns->width == 2; separator++) {
        g_auto(sn_rows) words = sn_rows_open(line.text, line.length, rows->path, rows->wanted, rows->err);
        sn_rows_rewind(&words, *separator);
        if (rows->wanted->form == SN_FORM_PLACES && sn_rows_next(&words) && names_axes(&words)) {
            apply_header(above, words.cells, 0);
            return;
        }
    }
    apply_title(above, line);
}

/* A sorted table may have its header among its rows. A gap shows that what is above is a note. */
static void refuse_row_above_header(preamble *above)
{
    sn_rows *rows = above->rows;
    const sn_found_columns *columns = above->columns;
    above->data_line = rows->after_gap ? 0 : above->data_line;
    if (rows->line == columns->named && above->data_line) {
        rows->line = above->data_line;
        sn_rows_fail(rows, "this row could be data, but is above the header; move it below, or start it with #");
    } else if (!rows->comment && rows->count == columns->width && sn_cell_is_value(rows->cells[columns->at[0]])) {
        above->data_line = rows->line;
    }
}

static void apply_row(preamble *above)
{
    sn_rows *rows = above->rows;
    const sn_found_columns *columns = above->columns;
    const size_t shift = columns->labelled && rows->count + 1 == columns->width && rows->count > 1;
    if ((rows->after_gap || sn_rows_is_empty(rows)) && !above->header_fits) {
        above->has_header = false;
    }
    if (sn_rows_is_empty(rows)) {
        return;
    }
    if (columns->named && rows->line >= columns->named && rows->count > columns->at[columns->count - 1] &&
        rows->count > columns->at[0] && (!rows->comment || rows->line == columns->named)) {
        apply_header(above, rows->cells, 0);
    } else if (rows->comment) {
        apply_comment(above, rows->text);
    } else if (rows->count > columns->width && rows->count <= columns->cells && !sn_rows_count_values(rows)) {
        sn_rows_fail(rows, "column %zu has a heading but no values; fill it in, or remove it", rows->count);
    } else if (columns->named || rows->count + shift != columns->width) {
        const bool names_rows = rows->count == 1 && above->matrix->headings && sn_corner_role(rows->cells[0]);
        above->matrix->rows_are = names_rows ? sn_corner_role(rows->cells[0]) : above->matrix->rows_are;
        apply_title(above, rows->count == 1 ? rows->cells[0] : rows->text);
    } else {
        apply_header(above, rows->cells, shift);
        if (rows->separator == ' ' && rows->count > 1 && !above->matrix->unit) { /* a title may have as many words */
            apply_title(above, rows->text);
        }
    }
}

/* The role that all the labels name, as Tx1 and Tx2 do. */
static sn_role role_of(char **labels)
{
    sn_role role = SN_UNSTATED;
    for (char **label = labels; label && *label; label++) {
        const sn_role own = sn_corner_role((sn_cell){*label, strspn(*label, G_CSET_a_2_z G_CSET_A_2_Z)});
        if (!own || (role && own != role)) {
            return SN_UNSTATED;
        }
        role = own;
    }
    return role;
}

static void apply_labels(sn_matrix *matrix)
{
    static const sn_role opposite[] = {SN_UNSTATED, SN_TRANSMITTERS, SN_RECEIVERS, SN_SITES, SN_MOBILES};
    const sn_role rows = role_of(matrix->labels);
    const sn_role columns = role_of(matrix->column_labels);
    if (rows && columns && rows != columns) {
        matrix->rows_are = rows;
    } else if (!matrix->rows_are && rows != columns) {
        matrix->rows_are = rows ? rows : opposite[columns];
    }
}

void sn_apply_heading(sn_rows *rows, sn_cell heading, sn_matrix *matrix)
{
    apply_header(&(preamble){rows, &(sn_found_columns){&(size_t){0}, 1, 1, .named = 1}, matrix}, &heading, 0);
}

bool sn_read_preamble(sn_rows *rows, const sn_found_columns *columns, sn_matrix *matrix)
{
    const sn_wanted *wanted = rows->wanted;
    if (wanted->format_1 || rows->err->status != SN_OK) { /* format 1 ignored all of it */
        return rows->err->status == SN_OK;
    }
    preamble above = {rows, columns, matrix};
    sn_rows_rewind(rows, rows->separator);
    rows->keep_comments = true;
    while (rows->next_line < columns->first_line && (columns->named ? sn_rows_next(rows) : sn_next_table_row(rows)) &&
           rows->line < columns->first_line) {
        refuse_row_above_header(&above);
        apply_row(&above);
    }
    if (matrix->rows == 1 && columns->labelled && sn_heading_fit(sn_cell_of(matrix->labels[0]), wanted)) {
        apply_title(&above, sn_cell_of(matrix->labels[0])); /* a column written as a row */
    }
    if (!columns->named && columns->count > 1) {
        apply_labels(matrix);
    }
    matrix->rows_are = matrix->rows_are ? matrix->rows_are : above.titled;
    if (above.round_trip_line && !matrix->round_trips && wanted->headings &&
        sn_cell_is(sn_cell_of("rtt"), wanted->headings)) {
        rows->line = above.round_trip_line;
        sn_rows_fail(rows,
                     "this line speaks of round trips, but %s is one way; make the line '# rtt' to have the numbers "
                     "halved, or add the words 'one way' to it",
                     wanted->key);
    }
    const sn_table_unit *own = wanted->unit ? sn_unit_named(sn_cell_of(wanted->unit)) : NULL;
    if (!matrix->unit && above.hint && own && above.hint != own && above.hint->kind == own->kind) {
        rows->line = above.hint_line;
        sn_rows_fail(rows,
                     "this line speaks of %s, but %s is read as %s; give the numbers' own unit on a line above them, "
                     "as in '# unit: %s' or '# unit: %s'",
                     above.hint->name, wanted->key, own->name, above.hint->name, own->name);
    }
    return rows->err->status == SN_OK;
}
