/* Holds what a file says about itself against what its key expects. */
#include "scenario/lookup.h"

#include "formats/heading.h"

#include <math.h>
#include <string.h>

/* Whether the key takes so many rows of the matrix's columns. */
static bool fits(const sn_wanted *wanted, size_t rows, size_t columns)
{
    const bool vector = rows == 1 || columns == 1;
    if (wanted->form == SN_FORM_VECTOR || (wanted->form == SN_FORM_LINKS && vector)) {
        return vector && (rows * columns == wanted->rows || rows * columns == 1);
    }
    if (wanted->form == SN_FORM_PLACES && (columns < 3 || (columns == 3 && rows > 3))) {
        return !wanted->rows || rows == wanted->rows;
    }
    if (wanted->form == SN_FORM_ANY) { /* a short row, or a column, that starts so is likelier to be data */
        return true;
    }
    return wanted->form == SN_FORM_SERIES || wanted->form == SN_FORM_GRID || rows == columns;
}

/* A first row of 0,1,... may be pandas' default header. */
static void settle_first_row(sn_scenario *scenario, const sn_wanted *wanted, sn_matrix *matrix)
{
    const bool data = fits(wanted, matrix->rows, matrix->columns);
    const bool header = fits(wanted, matrix->rows - 1, matrix->columns);
    const bool needed = data && wanted->form != SN_FORM_PLACES && matrix->count == wanted->rows;
    if (!header || needed || (wanted->form == SN_FORM_ANY && matrix->columns == 1)) {
        return;
    }
    if (data) {
        sn_reject_at(scenario, sn_matrix_where(matrix, 0),
                     "this row, 0%s, may be pandas' default header, which leaves %zu rows, or the first of %zu rows of "
                     "data; if it is a header, remove it or start it with #; if it is data, write its 0 as 0.0",
                     matrix->columns > 2   ? ",1,..."
                     : matrix->columns > 1 ? ",1"
                                           : "",
                     matrix->rows - 1, matrix->rows);
        return;
    }
    sn_matrix_drop_header(matrix);
    sn_matrix_remark(matrix, "the first row only numbers the columns");
}

static void scale(sn_matrix *matrix, double times, double over, bool keeps_lost)
{
    for (size_t i = 0; (times != 1 || over != 1) && i < matrix->count; i++) {
        matrix->values[i] = keeps_lost && matrix->values[i] == -1 ? -1 : matrix->values[i] * times / over;
        if (matrix->imaginary) {
            matrix->imaginary[i] = matrix->imaginary[i] * times / over;
        }
    }
}

/* Whether the key can take numbers in the unit. It may change the entry's spelling to the one for them. */
static bool takes_unit(const sn_wanted *wanted, sn_entry *entry, const sn_table_unit *unit)
{
    for (const sn_spelling *way = sn_spellings(entry->key->unit); way->suffix; way++) {
        if (g_strcmp0(sn_unit_of(entry->key, way), unit->base) == 0) {
            entry->spelling = way;
            return true;
        }
    }
    const bool loosely_dbm = strcmp(unit->name, "dB") == 0 && g_strcmp0(wanted->unit, "dBm") == 0;
    return loosely_dbm || (wanted->form == SN_FORM_PLACES && unit->kind == SN_AN_ANGLE);
}

static void heed_unit(sn_scenario *scenario, const sn_wanted *wanted, sn_entry *entry, sn_matrix *matrix)
{
    const sn_table_unit *unit = matrix->unit;
    if (takes_unit(wanted, entry, unit)) {
        scale(matrix, unit->times, unit->over, wanted->form == SN_FORM_SERIES);
        return;
    }
    if (!wanted->unit && !g_str_has_prefix(unit->name, "dB")) { /* the key takes numbers in any one unit */
        return;
    }
    const bool delay = entry->key->content == SN_OF_DELAY && unit->kind == SN_A_TIME;
    const char *remedy = !delay                          ? "convert them, or correct the heading"
                         : strcmp(unit->base, "ms") == 0 ? "add _ms to the key, as in delay_ms, and give slot_ms"
                                                         : "take _ms off the key";
    if (unit->kind == SN_A_POWER && entry->key->content == SN_OF_GAIN) {
        remedy = "a gain is the received power over the power sent, so give that, headed gain_db or gain";
    }
    sn_reject_at(scenario, (sn_where){matrix->file, 0}, "it gives its numbers' unit as %s, but that of %s is %s; %s",
                 unit->name, entry->name, wanted->unit ? wanted->unit : "linear", remedy);
}

/* Makes the columns east and north, from x + iy or from what the headings say. */
static void settle_places(sn_matrix *matrix, const sn_wanted *wanted)
{
    if (matrix->imaginary && !matrix->row_of && matrix->count == SN_MAX(matrix->rows, matrix->columns)) {
        if (matrix->columns > 1) {
            sn_matrix_transpose(matrix);
        }
        g_autofree double *x = matrix->values;
        g_autofree double *y = g_steal_pointer(&matrix->imaginary);
        matrix->values = g_new(double, 2 * matrix->rows);
        for (size_t i = 0; i < matrix->rows; i++) {
            matrix->values[2 * i] = x[i];
            matrix->values[2 * i + 1] = y[i];
        }
        matrix->columns = 2;
        matrix->count *= 2;
        g_clear_pointer(&matrix->column_labels, g_strfreev);
        sn_matrix_remark(matrix, "each place is x + iy");
    } else if (matrix->columns == 2 && !matrix->row_of && matrix->headings && matrix->headings[1]) {
        const sn_coordinate first = sn_heading_axis(sn_cell_of(matrix->headings[0]), wanted);
        const sn_coordinate second = sn_heading_axis(sn_cell_of(matrix->headings[1]), wanted);
        const bool north_first = first == SN_Y || first == SN_LATITUDE || second == SN_X || second == SN_LONGITUDE;
        for (size_t i = 0; north_first && i < matrix->count; i += 2) {
            const double north = matrix->values[i];
            matrix->values[i] = matrix->values[i + 1];
            matrix->values[i + 1] = north;
        }
        g_clear_pointer(&matrix->column_labels, g_strfreev);
        if (!matrix->unit && (first >= SN_LONGITUDE || second >= SN_LONGITUDE)) {
            matrix->unit = sn_unit_named(sn_cell_of("degrees"));
        }
    }
}

/* A missing measurement is a lost message, and a node sends none to itself. */
static void fill_gaps(const sn_wanted *wanted, sn_matrix *matrix)
{
    size_t lost = 0;
    for (size_t i = 0; wanted->form == SN_FORM_SERIES && i < matrix->count; i++) {
        matrix->values[i] = isnan(matrix->values[i]) ? -1 : matrix->values[i];
        lost += matrix->values[i] == -1;
    }
    if (lost) {
        sn_matrix_remark(matrix, "%zu lost", lost);
    }
    if (wanted->form == SN_FORM_LINKS && matrix->rows == matrix->columns && matrix->rows > 1) {
        for (size_t i = 0; i < matrix->count; i += matrix->row_of ? 1 : matrix->columns + 1) {
            matrix->values[i] = !matrix->row_of || matrix->row_of[i] == matrix->column_of[i] ? 0 : matrix->values[i];
        }
    }
}

void sn_heed_file(sn_scenario *scenario, const sn_wanted *wanted, sn_entry *entry, sn_matrix *matrix)
{
    if (wanted->format_1) {
        return;
    }
    if (matrix->may_be_header) {
        settle_first_row(scenario, wanted, matrix);
    }
    if (wanted->form == SN_FORM_PLACES) {
        settle_places(matrix, wanted);
    }
    fill_gaps(wanted, matrix);
    if (matrix->unit) {
        heed_unit(scenario, wanted, entry, matrix);
    }
    matrix->round_trips &= entry->key->content == SN_OF_DELAY;
    if (matrix->round_trips && strcmp(wanted->unit, "ms") != 0) {
        sn_reject_at(scenario, (sn_where){matrix->file, 0},
                     "it holds round trips, but %s is one way and in slots; add _ms to the key, and give slot_ms",
                     entry->name);
    } else if (matrix->round_trips) {
        scale(matrix, 1, 2, true);
        sn_matrix_remark(matrix, "round trips, halved");
    }
}

sn_reading *sn_reading_of(sn_scenario *scenario, const char *path)
{
    const sn_entry entry = sn_entry_find(scenario, path);
    for (size_t i = 0; i < scenario->readings->len; i++) {
        sn_reading *reading = scenario->readings->pdata[i];
        if (strcmp(reading->key, entry.name) == 0) {
            return reading;
        }
    }
    sn_reading *reading = sn_new(scenario, sn_reading, 1);
    *reading = (sn_reading){.key = entry.name, .file = entry.value ? entry.value->text : NULL};
    if (reading->file) {
        g_ptr_array_add(scenario->readings, reading);
    }
    return reading;
}

void sn_record_reading(sn_scenario *scenario, const char *path, const sn_wanted *wanted, sn_matrix *matrix)
{
    sn_reading *reading = sn_reading_of(scenario, path);
    const bool list = wanted->form == SN_FORM_VECTOR || wanted->form == SN_FORM_SERIES;
    size_t strides[SN_MAX_RANK];
    if (list) {
        reading->shape[0] = matrix->count;
    } else {
        sn_matrix_axes(matrix, sn_matrix_rank(matrix), reading->shape, strides);
    }
    reading->columns = matrix->headings;
    reading->unit = matrix->unit ? matrix->unit->name : wanted->unit;
    const bool links = (wanted->form == SN_FORM_SQUARE || wanted->form == SN_FORM_LINKS) &&
                       matrix->rows == matrix->columns && sn_key_for(scenario, path)->content;
    if (links && !matrix->edge_list) {
        reading->orientation = matrix->rows_are == SN_TRANSMITTERS ? "rows are transmitters, by their labels"
                               : matrix->rows_are == SN_RECEIVERS  ? "rows are receivers, by their labels"
                                                                   : "rows are receivers";
    }
    reading->remark = matrix->remark ? sn_format(scenario, "%s", matrix->remark) : NULL;
}
