/* The tables of keys that drive parsing, --set, help, docs and the schema. */
#pragma once

#include "base/basics.h"

#include <glib.h>

typedef enum sn_type {
    SN_NUMBER,
    SN_FLAG,
    SN_CHOICE,
    SN_TEXT,
    SN_PER_NODE, /* one number, a list or a file */
    SN_NUMBERS,  /* one number, a list, a list of rows or a file */
    SN_FILE,
    SN_ANY, /* its reader makes sense of it */
} sn_type;

/* A key with a unit has several spellings, of which the user gives one. Readers get the first's unit. */
typedef enum __attribute__((packed)) sn_unit {
    SN_NO_UNIT,
    SN_POWER,     /* _w, _mw, _dbm */
    SN_RATIO,     /* bare, _db */
    SN_LOSS,      /* _db alone; readers get the gain, which is 0 for a loss of inf */
    SN_BARE_WATT, /* bare, _w, _mw */
    SN_BARE_PER_WATT,
} sn_unit;

/* What the numbers are, which tells the column of a table that the key means. */
typedef enum __attribute__((packed)) sn_content {
    SN_OF_ANYTHING,
    SN_OF_GAIN,
    SN_OF_PATH_LOSS,
    SN_OF_WEIGHT,
    SN_OF_DELAY,
    SN_OF_LOSS,
    SN_OF_NOISE,
    SN_OF_TARGET,
    SN_OF_MIN_POWER,
    SN_OF_MAX_POWER,
    SN_OF_START_POWER,
    SN_OF_POSITION,
    SN_OF_CITY,
    SN_OF_PATTERN,
} sn_content;

typedef struct sn_key {
    const char *path; /* dotted, without the unit; * stands for a list's index */
    sn_type type;
    const char *help;
    const char *fallback; /* as YAML; NULL if there is none, or the model works one out */
    double low, high;     /* ends included; high 0 means no bound */
    bool above;           /* `low` itself is not allowed */
    bool whole;
    bool complex_ok;
    bool squared; /* readers get |h|^2 for each number h, real or complex */
    sn_unit unit;
    sn_content content;
    const char *choices; /* separated by | */
} sn_key;

static inline bool sn_key_is_numeric(const sn_key *key)
{
    return key->type == SN_NUMBER || key->type == SN_PER_NODE || key->type == SN_NUMBERS;
}

/* For `low`, where negative numbers are fine. */
#define SN_UNBOUNDED (-G_MAXDOUBLE)

typedef struct sn_spelling {
    const char *suffix;
    double (*convert)(double); /* NULL: as written */
} sn_spelling;

/* Ends with a NULL suffix. */
const sn_spelling *sn_spellings(sn_unit unit);

/* The keys that every model has. Like each table of keys, it ends with a NULL path. */
extern const sn_key sn_common_keys[];
extern const sn_key sn_link_keys[];
/* Those for which `rule: fm` is short for `rule: {name: fm}`, at the top or in `network`. Ends with NULL. */
extern const char *const sn_named_sections[];
