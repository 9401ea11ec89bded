/* Between a key and the file that it names; for the files of this folder. */
#pragma once

#include "scenario/lookup.h"

/* The name of the unit that the key has when so spelt; NULL if it has none. */
const char *sn_unit_of(const sn_key *key, const sn_spelling *spelling);
/* What the entry's key expects of a file. */
sn_wanted sn_wanted_by(sn_scenario *scenario, const sn_entry *entry, sn_form form, size_t rows);
/* Uses what the file says about itself, or faults it. If it names another of the key's units, the entry takes that
 * spelling. */
void sn_heed_file(sn_scenario *scenario, const sn_wanted *wanted, sn_entry *entry, sn_matrix *matrix);
/* Fills in the key's sn_reading. */
void sn_record_reading(sn_scenario *scenario, const char *path, const sn_wanted *wanted, sn_matrix *matrix);
