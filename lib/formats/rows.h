/* Text as rows of cells, and cells as numbers, in whichever way a locale writes them. */
#pragma once

#include "formats/matrix.h"
#include "util/number.h"

#include <csv.h>
#include <glib.h>
#include <math.h>
#include <string.h>

typedef struct sn_cell {
    const char *text; /* trimmed, and with no NUL after it */
    size_t length;
} sn_cell;

static inline sn_cell sn_cell_of(const char *text)
{
    return (sn_cell){text, strlen(text)};
}

/* The separators to try, likeliest first. A space stands for any run of blanks. */
#define SN_SEPARATORS "\t;, "

enum { SN_NO_COLUMN = -1 };

typedef struct sn_rows {
    const char *path, *start, *end;
    const sn_wanted *wanted;
    sn_error *err;
    char separator;
    bool separator_given; /* by a first line such as sep=; */
    bool keep_comments;   /* as rows, without their mark */
    size_t enough;        /* unless 0, a verbatim row may end after so many cells */

    /* The current row, without any empty cells at its end. */
    sn_cell *cells;
    size_t count;
    size_t width; /* with them */
    sn_cell text; /* its first line as written, without the mark of a comment */
    int line;
    bool after_gap; /* an empty row came before it */
    bool comment;

    size_t remarks; /* the column of remarks at the end, if a header has named one; */
    size_t label;   /* and likewise that of labels, which then moves to the front */

    const char *next;
    const char *plain_until; /* no quotation mark or # lies between the current row and here */
    int next_line;
    size_t room;
    struct csv_parser parser;   /* for rows with quotation marks, */
    GStringChunk *unquoted;     /* whose cells lie here */
    int point_line, comma_line; /* where each decimal mark was first met */
    bool comma_is_decimal;      /* some comma cannot be one between thousands */
} sn_rows;

/* Lines end with LF or CRLF. */
sn_rows sn_rows_open(const char *text, size_t length, const char *path, const sn_wanted *wanted, sn_error *err);
void sn_rows_close(sn_rows *rows);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_rows, sn_rows_close)
/* Goes back to the start. */
void sn_rows_rewind(sn_rows *rows, char separator);
/* Moves to the next row that is not empty or a comment. False at the end, or after an error. */
bool sn_rows_next(sn_rows *rows);
/* For our own files: the next row with every cell just as it was written. False, without moving on, unless the text
 * holds all of it and its line end. */
bool sn_rows_next_verbatim(sn_rows *rows);
/* Faults the current row. It gives NULL, which a reader may return as false. */
#define sn_rows_fail(rows, ...)                                                                                        \
    sn_no_result(sn_fail_at((rows)->err, SN_BAD_INPUT, (sn_where){(rows)->path, (rows)->line}, __VA_ARGS__))

/* An empty cell if the row has none there. */
static inline sn_cell sn_rows_cell(const sn_rows *rows, size_t column)
{
    return column < rows->count ? rows->cells[column] : (sn_cell){"", 0};
}

/* NAN for a cell of our own files that is empty or no number. Most hold short whole numbers, which are quicker. */
static inline double sn_verbatim_number(sn_cell cell)
{
    enum { SHORT = 9 };
    size_t digits = 0;
    int whole = 0;
    while (cell.length <= SHORT && digits < cell.length && g_ascii_isdigit(cell.text[digits])) {
        whole = 10 * whole + (cell.text[digits++] - '0');
    }
    if (digits == cell.length) {
        return digits ? (double)whole : NAN;
    }
    double value;
    return sn_read_double(cell.text, cell.text + cell.length, &value) == cell.text + cell.length ? value : NAN;
}

/* Whether any number of rows would do, so that a row which is skipped would go unnoticed. */
static inline bool sn_rows_are_uncounted(const sn_rows *rows)
{
    const sn_form form = rows->wanted->form;
    return form == SN_FORM_SERIES || form == SN_FORM_PLACES || form == SN_FORM_GRID;
}

/* Whether the row is just "", which is how a single column's empty cell is written. */
static inline bool sn_rows_is_empty(const sn_rows *rows)
{
    return rows->text.length == 2 && memcmp(rows->text.text, "\"\"", 2) == 0;
}

/* As sn_cell_is_value, with words such as "timeout" where the key allows missing values. */
bool sn_rows_is_value(const sn_rows *rows, sn_cell cell);
size_t sn_rows_count_values(const sn_rows *rows);
/* The first column whose cell is one of the words, as by sn_cell_is; or SN_NO_COLUMN. */
ptrdiff_t sn_rows_find(const sn_rows *rows, const char *words);
/* The current row from a column on, as by sn_cell_text. The caller frees it. */
char **sn_rows_texts(const sn_rows *rows, size_t from);
/* The number in a cell of the current row, or else false and an error. A missing one is NAN if the key allows it. */
bool sn_rows_number(sn_rows *rows, size_t column, double *real, double *imaginary);
/* After the last number: faults a file whose decimal mark is in doubt. */
bool sn_rows_check_marks(sn_rows *rows);

/* Takes a decimal point or comma, a typographic minus, inf, and complex numbers as 1+2i or (1+2j); never NaN. */
bool sn_cell_number(sn_cell cell, double *real, double *imaginary);
/* Whether it is a number, or what spreadsheets and libraries write for a missing one. */
bool sn_cell_is_value(sn_cell cell);
/* Whether it is one of the words, which are in lower case and separated by |. Case, spaces and _ do not count. */
bool sn_cell_is(sn_cell cell, const char *words);
/* Whether a regular expression matches part of it, in any case. */
bool sn_cell_matches(sn_cell cell, const char *pattern);
/* The first group that a regular expression captures in the text; or NULL. The caller frees it. */
char *sn_first_group(const char *text, const char *pattern, GRegexCompileFlags flags);
/* As valid UTF-8 on one line. The caller frees it. */
char *sn_cell_text(sn_cell cell);
