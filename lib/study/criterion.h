/* What counts as a success: tests on the columns of trials.csv, joined by "and". */
#pragma once

#include "run/columns.h"

enum { SN_MAX_TESTS = 8 };

typedef struct sn_criterion {
    struct sn_test {
        size_t column;
        bool below, equal, above; /* where the value may lie from the bound */
        double bound;
    } tests[SN_MAX_TESTS];
    size_t count;
} sn_criterion;

/* `measures` ends with a NULL name. Returns NULL, or else what to write instead, which the caller frees. */
char *sn_criterion_parse(sn_criterion *criterion, const char *text, const sn_measure *measures);
/* A model's criterion, which may be NULL, if there is the measure that it tests; else "settled". */
const char *sn_usable_criterion(const char *usual, const sn_measure *measures);
/* The row's measures are in the order that the criterion was parsed with. An undefined value passes no test,
 * and a trial that diverged passes none but those of how it ended. */
bool sn_criterion_met(const sn_criterion *criterion, const sn_trial_row *row);
/* Whether a trial that has not settled in so many slots could still succeed, given more. */
bool sn_criterion_can_wait(const sn_criterion *criterion, int32_t slots);
