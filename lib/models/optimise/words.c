#include "models/optimise/words.h"

#include "util/limits.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { MAX_MEGABYTES = 128 };

bool sn_words_open(sn_words *words, const char *path, sn_error *err)
{
    *words = (sn_words){.where = {path, 0}, .err = err};
    size_t length;
    g_autofree char *bytes = sn_read_limited(path, MAX_MEGABYTES, "give a smaller problem", &length, err);
    g_autofree char *copy = NULL;
    words->at = words->text = g_strdup(bytes ? sn_decode_text(bytes, &length, &copy) : NULL);
    if (!words->text) {
        sn_words_reject(words, "it is not text; if it is compressed, unpack it first");
        return false;
    }
    words->where.line = 1;
    return true;
}

void sn_words_close(sn_words *words)
{
    g_clear_pointer(&words->text, g_free);
}

static bool next(sn_words *words, const char *ends)
{
    int lines = 0;
    for (; g_ascii_isspace(*words->at) || *words->at == '\v'; words->at++) {
        lines += *words->at == '\n' || (*words->at == '\r' && words->at[1] != '\n');
    }
    const size_t length = strcspn(words->at, ends);
    const size_t kept = SN_MIN(length, sizeof words->word - 1);
    memcpy(words->word, words->at, kept);
    words->word[kept] = '\0';
    if (kept < length) {
        memset(words->word + kept - 3, '.', 3); /* so that half a number is not taken for a whole one */
    }
    words->at += length;
    words->where.line += length ? lines : 0;
    return length && words->err->status == SN_OK;
}

bool sn_next_word(sn_words *words)
{
    return next(words, " \t\n\v\f\r");
}

bool sn_next_line(sn_words *words)
{
    return next(words, "\n\r");
}

double sn_word_number(sn_words *words, const char *what, double low, double high, bool whole)
{
    double value;
    if (sn_parse_number(words->word, &value) && value >= low && value <= high && (!whole || value == floor(value))) {
        return value;
    }
    g_autofree char *valid = g_utf8_make_valid(words->word, 40 < strlen(words->word) ? 40 : -1);
    sn_words_reject(words, "found '%s' where %s should be; write a %snumber from %.15g to %.15g", valid, what,
                    whole ? "whole " : "", low, high);
    return low;
}

double sn_next_number(sn_words *words, const char *what, double low, double high, bool whole)
{
    if (!sn_next_word(words)) {
        sn_words_reject(words, "the file ends where %s should be; check its size, and that all of it was copied", what);
        return low;
    }
    return sn_word_number(words, what, low, high, whole);
}
