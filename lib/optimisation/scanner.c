#include "optimisation/scanner.h"

#include "util/text.h"

#include <math.h>
#include <string.h>

enum { MAX_MEGABYTES = 128 };

sn_scanner sn_scanner_open(const char *path, sn_error *err)
{
    char *text = sn_read_text(path, MAX_MEGABYTES, "give a smaller problem", err);
    if (!text) {
        sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "it is not text; if it is compressed, unpack it first");
    }
    return (sn_scanner){.text = text, .at = text ? text : "", .where = {path, 1}, .err = err};
}

void sn_scanner_close(sn_scanner *scanner)
{
    g_clear_pointer(&scanner->text, g_free);
}

static bool next(sn_scanner *scanner, const char *ends)
{
    int lines = 0;
    for (; g_ascii_isspace(*scanner->at) || *scanner->at == '\v'; scanner->at++) {
        lines += *scanner->at == '\n' || (*scanner->at == '\r' && scanner->at[1] != '\n');
    }
    const size_t length = strcspn(scanner->at, ends);
    const size_t kept = SN_MIN(length, sizeof scanner->word - 1);
    memcpy(scanner->word, scanner->at, kept);
    scanner->word[kept] = '\0';
    if (kept < length) {
        memset(scanner->word + kept - 3, '.', 3); /* so that half a number is not taken for a whole one */
    }
    scanner->at += length;
    scanner->where.line += length ? lines : 0;
    return length && scanner->err->status == SN_OK;
}

bool sn_next_word(sn_scanner *scanner)
{
    return next(scanner, " \t\n\v\f\r");
}

bool sn_next_line(sn_scanner *scanner)
{
    return next(scanner, "\n\r");
}

double sn_word_number(sn_scanner *scanner, const char *what, double low, double high, bool whole)
{
    double value;
    if (sn_parse_number(scanner->word, &value) && value >= low && value <= high && (!whole || value == floor(value))) {
        return value;
    }
    g_autofree char *valid = g_utf8_make_valid(scanner->word, 40 < strlen(scanner->word) ? 40 : -1);
    sn_scanner_reject(scanner, "found '%s' where %s should be; write a %snumber from %.15g to %.15g", valid, what,
                      whole ? "whole " : "", low, high);
    return low;
}

double sn_next_number(sn_scanner *scanner, const char *what, double low, double high, bool whole)
{
    if (!sn_next_word(scanner)) {
        sn_scanner_reject(scanner, "the file ends where %s should be; check its size, and that all of it was copied",
                          what);
        return low;
    }
    return sn_word_number(scanner, what, low, high, whole);
}
