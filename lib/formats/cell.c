/* What a cell holds. */
#include "formats/rows.h"
#include "util/number.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 128 };

static bool is_plain_number(sn_cell cell, double *value)
{
    const char *end = cell.text + cell.length;
    return cell.length && sn_read_double(cell.text, end, value) == end && !isnan(*value);
}

bool sn_cell_number(sn_cell cell, double *real, double *imaginary)
{
    *imaginary = 0;
    if (is_plain_number(cell, real)) {
        return true;
    }
    if (cell.length > LONGEST_NUMBER) {
        return false;
    }
    char text[LONGEST_NUMBER + 1];
    char *end = text;
    for (size_t i = 0; i < cell.length; i++) {
        const bool minus = cell.length - i >= 3 && memcmp(cell.text + i, "\xE2\x88\x92", 3) == 0;
        *end++ = minus ? '-' : cell.text[i] == ',' ? '.' : cell.text[i];
        i += minus ? 2 : 0;
    }
    *end = '\0';
    if (is_plain_number((sn_cell){text, (size_t)(end - text)}, real)) {
        return true;
    }
    const bool bracketed = end - text > 2 && *text == '(' && end[-1] == ')';
    const char *from = text + bracketed;
    const char *unit = end - bracketed - (end > text);
    if (unit <= from || (*unit != 'i' && *unit != 'j')) {
        return false;
    }
    const char *sign = sn_read_double(from, unit, real);
    if (sign == unit) {
        *imaginary = *real;
        *real = 0;
        return !isnan(*imaginary);
    }
    sign += sign[0] == '+' && sign[1] == '-'; /* as old versions of NumPy write it */
    return sign > from && (*sign == '+' || *sign == '-') && !isnan(*real) &&
           is_plain_number((sn_cell){sign, (size_t)(unit - sign)}, imaginary);
}

bool sn_cell_is(sn_cell cell, const char *words)
{
    char word[32];
    size_t used = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (used + 3 == sizeof word) {
            return false;
        }
        if (cell.text[i] != ' ' && cell.text[i] != '_') {
            word[used++] = g_ascii_tolower(cell.text[i]);
        }
    }
    for (;; words++) {
        size_t same = 0;
        for (; *words && *words != '|' && (*words == '_' || (same < used && *words == word[same])); words++) {
            same += *words != '_';
        }
        if (same == used && (!*words || *words == '|')) {
            return true;
        }
        words = strchr(words, '|');
        if (!words) {
            return false;
        }
    }
}

bool sn_cell_is_value(sn_cell cell)
{
    double real;
    double imaginary;
    return sn_cell_number(cell, &real, &imaginary) ||
           sn_cell_is(cell, "nan|-nan|na|n/a|null|#n/a|#div/0!|#value!|#ref!|#num!|#name?|#null!");
}

static bool may_be_missing(const sn_rows *rows)
{
    return rows->wanted->form == SN_FORM_SERIES || rows->wanted->form == SN_FORM_LINKS;
}

bool sn_rows_is_value(const sn_rows *rows, sn_cell cell)
{
    return sn_cell_is_value(cell) || sn_rows_is_empty(rows) ||
           (may_be_missing(rows) && sn_cell_is(cell, "-|--|\u2013|\u2014|*|none|<na>|timeout|timedout|lost"));
}

size_t sn_rows_count_values(const sn_rows *rows)
{
    size_t values = 0;
    for (size_t i = 0; i < rows->count; i++) {
        values += sn_cell_is_value(rows->cells[i]);
    }
    return values;
}

ptrdiff_t sn_rows_find(const sn_rows *rows, const char *words)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (sn_cell_is(rows->cells[i], words)) {
            return (ptrdiff_t)i;
        }
    }
    return SN_NO_COLUMN;
}

char **sn_rows_texts(const sn_rows *rows, size_t from)
{
    char **texts = g_new0(char *, rows->count - from + 1);
    for (size_t i = from; i < rows->count; i++) {
        texts[i - from] = sn_cell_text(rows->cells[i]);
    }
    return texts;
}

char *sn_cell_text(sn_cell cell)
{
    char *text = g_utf8_make_valid(cell.text, (gssize)cell.length);
    for (char *letter = text; *letter; letter++) {
        *letter = g_ascii_iscntrl(*letter) ? ' ' : *letter;
    }
    return text;
}

bool sn_cell_matches(sn_cell cell, const char *pattern)
{
    g_autofree char *text = sn_cell_text(cell);
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS, 0);
}

char *sn_first_group(const char *text, const char *pattern, GRegexCompileFlags flags)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(regex, text, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* 1,234 may be a thousand and more; 0,234 and 1,23 and 1234,567 cannot. */
static bool may_be_thousands(sn_cell cell, const char *comma)
{
    const char *first = cell.text + (*cell.text == '-' || *cell.text == '+');
    return comma > first && comma - first <= 3 && *first != '0' && cell.text + cell.length - comma == 4 &&
           !memchr(comma, 'e', 4) && !memchr(comma, 'E', 4);
}

static bool refuse_number(sn_rows *rows, size_t column)
{
    const sn_cell cell = sn_rows_cell(rows, column);
    g_autofree char *text = sn_cell_text((sn_cell){cell.text, SN_MIN(cell.length, 60)});
    if (!cell.length || sn_rows_is_value(rows, cell)) {
        return sn_rows_fail(rows, "column %zu has no value%s%s%s; %s", column + 1, cell.length ? " ('" : "", text,
                            cell.length ? "')" : "", rows->wanted->missing ? rows->wanted->missing : "write a number");
    }
    const bool grouped = g_regex_match_simple("^[-+]?\\d{1,3}([.,' \\x{a0}\\x{202f}]\\d{3})+([.,]\\d+)?$", text, 0, 0);
    return sn_rows_fail(rows, "column %zu is '%s', which is not a number; %s", column + 1, text,
                        grouped ? "save the numbers without separators between thousands"
                                : "write it as in -1.5 or 2e-3, with no unit, or start a line of remarks with #");
}

bool sn_rows_number(sn_rows *rows, size_t column, double *real, double *imaginary)
{
    const sn_cell cell = sn_rows_cell(rows, column);
    if (!rows->point_line && memchr(cell.text, '.', cell.length)) {
        rows->point_line = rows->line;
    }
    *imaginary = 0;
    if (is_plain_number(cell, real)) {
        return true;
    }
    const char *comma = memchr(cell.text, ',', cell.length);
    if (comma) {
        rows->comma_line = rows->comma_line ? rows->comma_line : rows->line;
        rows->comma_is_decimal |= rows->separator == ';' || !may_be_thousands(cell, comma);
    }
    if (sn_cell_number(cell, real, imaginary)) {
        return true;
    }
    *real = NAN;
    *imaginary = 0;
    return (may_be_missing(rows) && (!cell.length || sn_rows_is_value(rows, cell))) || refuse_number(rows, column);
}

bool sn_rows_check_marks(sn_rows *rows)
{
    rows->line = rows->comma_line;
    if (rows->comma_line && rows->point_line) {
        sn_rows_fail(rows,
                     "a number here has a comma, and one on line %d has a point; use one decimal mark, and no "
                     "separator between thousands",
                     rows->point_line);
    } else if (rows->comma_line && !rows->comma_is_decimal) {
        sn_rows_fail(rows, "in numbers such as 1,234 the comma may mark decimals or thousands; use a decimal point, "
                           "or semicolons between the columns, and no separator between thousands");
    }
    return rows->err->status == SN_OK;
}
