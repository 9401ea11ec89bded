/* A text file taken line by line or word by word, which knows its place for error messages. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

typedef struct sn_words {
    char *text;
    const char *at;
    sn_where where; /* of what was last read */
    sn_error *err;
    char word[256]; /* what was last read, cut short if it is longer */
} sn_words;

/* Takes any line ends, and UTF-8 or UTF-16 with a byte-order mark. Returns false and fills err on failure. */
bool sn_words_open(sn_words *words, const char *path, sn_error *err);
void sn_words_close(sn_words *words);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_words, sn_words_close)

/* Each skips white space first, and returns false at the end of the file or after a fault. */
bool sn_next_word(sn_words *words);
bool sn_next_line(sn_words *words);
/* Faults anything but a number from low to high; `what` names it, as in "a distance". Returns `low` after a fault. */
double sn_next_number(sn_words *words, const char *what, double low, double high, bool whole);
/* The same for words->word. */
double sn_word_number(sn_words *words, const char *what, double low, double high, bool whole);

#define sn_words_reject(words, ...) sn_fail_at((words)->err, SN_BAD_INPUT, (words)->where, __VA_ARGS__)
