/* What `sweep` and `limit` share on the command line. */
#pragma once

#include "cli/options.h"
#include "study/study.h"
#include "study/venue.h"

typedef struct sn_study_options {
    sn_options common;
    sn_placement placement;
    GPtrArray *varied;  /* each "KEY=VALUES" */
    GPtrArray *choices; /* names of the sweep block's options, each followed by its text */
} sn_study_options;

void sn_study_options_clear(sn_study_options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_study_options, sn_study_options_clear)

/* Fills the sn_study_options that is its input: the scenario, output and placement, --vary, --criterion, --precision
 * and --max-trials. */
extern const struct argp sn_study_argp;

/* Keeps an option for the sweep block. Both texts must outlive the options. */
void sn_study_options_choose(sn_study_options *options, const char *name, const char *text);
/* The scenario's sweep, with all the options applied. The block's options named in `foreign`, which ends with NULL,
 * belong to the `other` command and are refused. Returns NULL and fills err on failure. */
sn_sweep *sn_study_options_sweep(const sn_study_options *options, const char *const *foreign, const char *other,
                                 sn_error *err);
/* Refuses a --set of a key that the study itself changes. */
sn_status sn_study_options_leave(const sn_study_options *options, const char *key, sn_error *err);
/* Says `text` and opens the venue. Returns the summary's new "run", or NULL. */
json_t *sn_study_open_venue(const sn_study_options *options, const sn_study *study, sn_venue *venue, json_t *summary,
                            GString *text, sn_error *err);

/* The block's options that only `limit` takes, ending with NULL. */
extern const char *const sn_limit_options[];
