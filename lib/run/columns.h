/* The numbers that describe one trial: the columns of trials.csv, which criteria test and scores add up. */
#pragma once

#include "experiment/result.h"

/* In the order of trials.csv, where the digest and the measures stand before SN_COLUMN_PERIOD. */
typedef enum sn_column {
    SN_COLUMN_OUTCOME,
    SN_COLUMN_SETTLED_SLOT,
    SN_COLUMN_SLOTS,
    SN_COLUMN_UPDATES,
    SN_COLUMN_MEAN_AGE,
    SN_COLUMN_PERIOD,
    SN_COLUMN_SWING,
    SN_COLUMN_REPORT_AGE,
    SN_COLUMN_SENT,
    SN_COLUMN_LOST,
    SN_COLUMN_OVERTAKEN,
    SN_COLUMN_CAPPED,
    SN_COLUMN_GROWTH,
    SN_COLUMN_MEASURES, /* the first of them */
} sn_column;

typedef struct sn_trial_row {
    size_t count;
    double values[SN_COLUMN_MEASURES + SN_MAX_MEASURES]; /* NAN where one is undefined */
} sn_trial_row;

/* `measures` ends with a NULL name. NULL after the last column. */
const char *sn_trial_column_name(size_t column, const sn_measure *measures);
/* Moves `*column` on to that of this name, and returns NULL; or else lists the names passed, and the caller frees that.
 */
char *sn_find_trial_column(const char *name, const sn_measure *measures, size_t *column);
/* `measures` are the experiment's, or those of a study in which it is a point. */
void sn_trial_row_fill(sn_trial_row *row, const sn_result *result, const sn_experiment *experiment,
                       const sn_measure *measures);
/* The lines of trials.csv, left open. A sweep puts its own `point` column in front of each. */
void sn_trials_header(const sn_measure *measures, GString *text);
void sn_trials_row(const sn_result *result, const sn_trial_row *row, GString *text);
/* Writes each number after a comma, and returns their end. */
char *sn_write_fields(char *at, const double *values, size_t count);
