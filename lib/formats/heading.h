/* What a column's heading says: a name, and perhaps a unit, as in delay_ms, Delay (ms) or "delay in ms". */
#pragma once

#include "formats/rows.h"

typedef struct sn_table_unit {
    const char *name, *words;
    enum { SN_A_TIME, SN_A_LENGTH, SN_AN_ANGLE, SN_A_RATIO, SN_A_POWER, SN_A_SHARE, SN_A_FREQUENCY } kind;
    const char *base; /* a number in this unit is number * times / over of these */
    double times, over;
} sn_table_unit;

typedef struct sn_heading {
    sn_cell whole, name, last_word; /* the name leaves out the unit */
    const sn_table_unit *unit;      /* or NULL */
} sn_heading;

/* NULL if the text is no unit. */
const sn_table_unit *sn_unit_named(sn_cell text);
sn_heading sn_heading_of(sn_cell cell, const sn_wanted *wanted);
/* Whether its name is one of the words, which may be NULL. */
bool sn_heading_is(sn_heading heading, const char *words);

#define SN_EARTH_RADIUS_KM 6371.0088

/* Whether a table of places holds longitudes and latitudes. */
static inline bool sn_in_degrees(const sn_matrix *places)
{
    return places->unit && places->unit->kind == SN_AN_ANGLE;
}

/* How well a heading says that its column is the one that the key means. */
typedef enum sn_fit { SN_NO_FIT, SN_FITS_ANY_KEY, SN_FITS_IN_PART, SN_FITS } sn_fit;
sn_fit sn_heading_fit(sn_cell cell, const sn_wanted *wanted);

/* What a corner such as "tx" or "from/to" says that the rows are. */
sn_role sn_corner_role(sn_cell corner);
/* Whether it heads a column of names or ids. */
bool sn_heads_labels(sn_cell cell, const sn_wanted *wanted);

typedef enum sn_coordinate { SN_NO_AXIS, SN_X, SN_Y, SN_LONGITUDE, SN_LATITUDE } sn_coordinate;
sn_coordinate sn_heading_axis(sn_cell cell, const sn_wanted *wanted);
