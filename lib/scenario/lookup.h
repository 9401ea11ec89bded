/* Between paths, keys, values and the files that they name; for the files of this folder. */
#pragma once

#include "scenario/scenario.h"

typedef struct sn_entry {
    const sn_key *key;
    sn_value *value; /* NULL if absent */
    const sn_spelling *spelling;
    const char *name; /* the path as spelt */
} sn_entry;

/* The key in force for a path that has no unit; NULL if there is none. */
const sn_key *sn_key_for(const sn_scenario *scenario, const char *path);
sn_entry sn_entry_find(sn_scenario *scenario, const char *path);
/* As above, but it fills in the default or faults the key, and marks it read. No value after any fault. */
sn_entry sn_entry_read(sn_scenario *scenario, const char *path);
/* Converts a number to the key's own unit and says whether it is allowed. */
bool sn_entry_admits(const sn_entry *entry, double *number);
/* What to write instead of a number that was not admitted. */
const char *sn_entry_remedy(sn_scenario *scenario, const sn_entry *entry, double written);
/* Resolves the path that the entry's value holds, and notes it in the value. */
const char *sn_entry_file(const sn_scenario *scenario, const sn_entry *entry);
/* Takes the value. */
sn_status sn_tree_put(sn_value *root, const char *path, sn_value *value, sn_error *err);

/* The name of the unit that the key has when so spelt; NULL if it has none. */
const char *sn_unit_of(const sn_key *key, const sn_spelling *spelling);
/* What the entry's key expects of a file. */
sn_wanted sn_wanted_by(sn_scenario *scenario, const sn_entry *entry, sn_form form, size_t rows);
/* Uses what the file says about itself, or faults it. If it names another of the key's units, the entry takes that
 * spelling. */
void sn_heed_file(sn_scenario *scenario, const sn_wanted *wanted, sn_entry *entry, sn_matrix *matrix);
/* Fills in the key's sn_reading. */
void sn_record_reading(sn_scenario *scenario, const char *path, const sn_wanted *wanted, sn_matrix *matrix);

/* The YAML parser takes hundreds of bytes for each item of a line, so lists of plain numbers, such as [1, 2.5e-3], are
 * taken out of a long text before it is parsed. */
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
