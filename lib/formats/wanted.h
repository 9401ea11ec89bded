/* What a key expects of a file. */
#pragma once

#include "base/basics.h"

typedef enum sn_form {
    SN_FORM_ANY,
    SN_FORM_SQUARE, /* a row for each receiver, and a column for each transmitter */
    SN_FORM_LINKS,  /* the same with a diagonal that is not looked at, or else a value for each sender */
    SN_FORM_GRID,   /* the scenario names the axes */
    SN_FORM_VECTOR, /* a value for each node */
    SN_FORM_SERIES, /* measurements in order, of which a missing one is a lost message */
    SN_FORM_PLACES, /* a row of two coordinates for each */
} sn_form;

/* All zero for any table of numbers. Lists of headings are as for sn_cell_is, or NULL. */
typedef struct sn_wanted {
    sn_form form;
    bool format_1;        /* the file is from a format-1 run folder, and is read as it was then */
    bool booleans;        /* true is 1, and false is -1 */
    size_t rows;          /* the nodes or places, if their count is known */
    char **names;         /* the nodes' names, or NULL */
    const char *key;      /* as it is spelt */
    const char *unit;     /* the key's; NULL if it has none */
    const char *headings; /* of the column that the key means, the usual one first; */
    const char *foreign;  /* and of columns that it cannot mean */
    const char *missing;  /* what to write in place of a missing value */
} sn_wanted;
