/* The YAML parser takes hundreds of bytes for each item of a line, so lists of plain numbers, such as [1, 2.5e-3], are
 * taken out of a long text before it is parsed. */
#pragma once

#include "scenario/value.h"

typedef struct sn_number_lists {
    char *text;    /* a copy with those lists blanked, so that all else keeps its line and column */
    GArray *lists; /* in the order of the text */
} sn_number_lists;

sn_number_lists sn_number_lists_find(const char *text, size_t length);
/* The numbers of the list whose bracket is at `position`, which the caller then owns; NULL if there are none. */
sn_packed *sn_number_lists_take(sn_number_lists *found, size_t position);
/* What the parser never took lay in a comment or a string. This puts that back, so that the text can be parsed again,
 * and says whether there was any. */
bool sn_number_lists_restore(sn_number_lists *found, const char *text);
void sn_number_lists_clear(sn_number_lists *found);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_number_lists, sn_number_lists_clear)
