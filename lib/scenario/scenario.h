/* A scenario, and readers that check each value against its key.
 *
 * The first fault is kept in the scenario, and readers then return harmless values (0, NULL, ""), so a builder reads
 * straight on and asks sn_failed only before it relies on a pointer or size. Reading a key that is absent writes its
 * default into the tree, which is how scenario.yaml comes to hold every setting. */
#pragma once

#include "base/context.h"
#include "formats/matrix.h"
#include "scenario/keys.h"
#include "scenario/value.h"
#include "util/sink.h"
#include "util/statistics.h"

/* What was read from a file, for `check`. The texts are NULL where they do not apply, and last as long as the scenario.
 */
typedef struct sn_reading {
    const char *key, *file;
    size_t shape[SN_MAX_RANK]; /* as used, such as {rows, columns}; 0 for an axis that it lacks */
    char **columns;            /* the headings of those that were read */
    const char *unit, *orientation, *remark;
} sn_reading;

typedef struct sn_scenario {
    const sn_context *context; /* its plug-ins and cancel flag; it outlives the scenario and every copy */
    sn_value *root;
    const char *file;  /* interned */
    GPtrArray *keys;   /* the sn_key in force */
    GHashTable *files; /* each sn_matrix as it was read; shared with copies */
    GPtrArray *memory, *matrices;
    GHashTable *node_of_label; /* from a node's label to 1 + its number, once one has been looked for */
    GPtrArray *readings;       /* sn_reading */
    size_t nodes;              /* once the model knows, */
    char **labels;             /* and their names or NULL: labelled data is put into this order */
    int format;                /* of the run folder that it was saved in, so that its files read as they did; else 0 */
    bool in_study; /* it is a point of a sweep or search, so every trial must have the criterion's measures */
    sn_error error;
} sn_scenario;

/* The caller owns each result. They return NULL and fill err on failure. */
sn_scenario *sn_scenario_load(const sn_context *context, const char *path, sn_error *err);
sn_scenario *sn_scenario_parse(const char *text, size_t length, const char *path, sn_error *err);
sn_scenario *sn_scenario_empty(void);
sn_scenario *sn_scenario_copy(const sn_scenario *scenario);
void sn_scenario_free(sn_scenario *scenario);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_scenario, sn_scenario_free)

/* Puts a copy of the value at a dotted path, in place of that key in any unit. */
sn_status sn_scenario_set(sn_scenario *scenario, const char *path, const sn_value *value, sn_error *err);
/* The same from "KEY=VALUE". */
sn_status sn_scenario_assign(sn_scenario *scenario, const char *assignment, sn_error *err);
/* Puts a copy of a C-ordered array there, which then acts as a .npy file would. A complex value is two doubles. */
sn_status sn_scenario_set_array(sn_scenario *scenario, const char *path, const double *values, size_t axes,
                                const size_t *shape, bool is_complex, sn_error *err);
/* Writes scenario.yaml into the folder, with a copy of each file that was read. */
sn_status sn_scenario_save(const sn_scenario *scenario, sn_sink *sink, sn_error *err);

/* Puts a table of keys in force; a later one wins over an earlier. The table must outlive the scenario. */
void sn_allow(sn_scenario *scenario, const sn_key *keys);
/* Faults any key that is not in force, naming the nearest that is. */
void sn_refuse_unknown(sn_scenario *scenario);
/* Faults any key that nothing has read: no setting is ignored in silence. */
void sn_refuse_unused(sn_scenario *scenario);

static inline bool sn_failed(const sn_scenario *scenario)
{
    return scenario->error.status != SN_OK;
}

/* Records a fault at the key's line or, if it is absent, its section's. */
__attribute__((format(printf, 3, 4))) void sn_reject(sn_scenario *scenario, const char *path, const char *format, ...);
/* The same at an sn_where, which comes before the format. */
#define sn_reject_at(scenario, ...) sn_fail_at(&(scenario)->error, SN_BAD_INPUT, __VA_ARGS__)
/* Records a fault in one entry of a matrix, at that entry's own line. */
__attribute__((format(printf, 5, 6))) void sn_reject_entry(sn_scenario *scenario, const char *path,
                                                           const sn_matrix *matrix, size_t index, const char *format,
                                                           ...);

/* Paths leave out the unit. Each reader faults a key that is absent and has no default. */
bool sn_has(sn_scenario *scenario, const char *path);
/* The path with its unit, as the user wrote it. */
const char *sn_spelt(sn_scenario *scenario, const char *path);
double sn_number(sn_scenario *scenario, const char *path);
bool sn_flag(sn_scenario *scenario, const char *path);
/* The place of the choice among the key's. */
int sn_choice(sn_scenario *scenario, const char *path);
const char *sn_text(sn_scenario *scenario, const char *path);
/* `count` values, from one for all or one for each. */
double *sn_per_node(sn_scenario *scenario, const char *path, size_t count);
/* Always dense. A number is 1 by 1, and a list is one row. */
const sn_matrix *sn_numbers(sn_scenario *scenario, const char *path);
/* The same for a key that expects some form, and so many nodes or places (0 if that is not known). A sparse matrix of
 * links stays sparse; its absent entries are 0. The caller may change the result. */
sn_matrix *sn_numbers_as(sn_scenario *scenario, const char *path, sn_form form, size_t rows);
/* The same without a copy of an array that was given in memory. The caller may transpose it, but change no value. */
sn_matrix *sn_shared_numbers(sn_scenario *scenario, const char *path, sn_form form, size_t rows);
/* The record of what was read from the file that a key, or an item of its list, names; made on first use. The readers
 * above fill it in. A caller that reads a file itself, or reshapes what it got, must say so here. */
sn_reading *sn_reading_of(sn_scenario *scenario, const char *path);
/* To end a message about a wrong shape: "", or "; " and the likely slip. */
const char *sn_shape_hint(const sn_matrix *matrix);
/* Exactly two numbers, the first no larger than the second. */
sn_extent sn_range(sn_scenario *scenario, const char *path);
/* The path of a file that the caller will read itself; it will be saved with the run. */
const char *sn_file(sn_scenario *scenario, const char *path);
/* The same, if the key names a file that is there, or a part of one such as cell.mat:G. Else NULL, which is no fault.
 */
const char *sn_file_if_any(sn_scenario *scenario, const char *path);
/* The value as written, marked as read with all that is in it. NULL if absent, which is no fault. */
sn_value *sn_raw(sn_scenario *scenario, const char *path);
/* The same, but not marked: to tell one form from another, or to count a list's items. */
sn_value *sn_peek(sn_scenario *scenario, const char *path);
/* Gives an absent key a default that the table cannot know. `path` includes any unit; the text is YAML. */
__attribute__((format(printf, 3, 4))) void sn_default(sn_scenario *scenario, const char *path, const char *format, ...);

/* Zeroed memory, and formatted text, that last as long as the scenario. */
#define sn_new(scenario, type, count) ((type *)sn_keep(scenario, g_new0(type, count)))
#define sn_format(scenario, ...) ((char *)sn_keep(scenario, g_strdup_printf(__VA_ARGS__)))
void *sn_keep(sn_scenario *scenario, void *memory);
