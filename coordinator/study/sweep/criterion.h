/* What counts as a success: tests on the columns of trials.csv, joined by "and". */
#pragma once

#include "measures/result.h"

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
/* The result's measures are in the order that the criterion was parsed with. An undefined value passes no test. */
bool sn_criterion_met(const sn_criterion *criterion, const sn_result *result, const sn_experiment *experiment);
