/* A text file taken line by line or word by word, which knows its place for error messages. */
#pragma once

#include "base/basics.h"
#include "base/error.h"

#include <glib.h>

typedef struct sn_scanner {
    char *text;
    const char *at;
    sn_where where; /* of what was last read */
    sn_error *err;
    char word[256]; /* what was last read, cut short if it is longer */
} sn_scanner;

/* Takes any line ends, and UTF-8 or UTF-16 with a byte-order mark. On failure it fills err, and has no words. */
sn_scanner sn_scanner_open(const char *path, sn_error *err);
void sn_scanner_close(sn_scanner *scanner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_scanner, sn_scanner_close)

/* Each skips white space first, and returns false at the end of the file or after a fault. */
bool sn_next_word(sn_scanner *scanner);
bool sn_next_line(sn_scanner *scanner);
/* Faults anything but a number from low to high; `what` names it, as in "a distance". Returns `low` after a fault. */
double sn_next_number(sn_scanner *scanner, const char *what, double low, double high, bool whole);
/* The same for scanner->word. */
double sn_word_number(sn_scanner *scanner, const char *what, double low, double high, bool whole);

#define sn_scanner_reject(scanner, ...) sn_fail_at((scanner)->err, SN_BAD_INPUT, (scanner)->where, __VA_ARGS__)
