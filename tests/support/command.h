/* Runs the real programs as a user would, each test in a scratch folder of its own that goes when the test ends.
 * What these functions return lasts until then too. */
#pragma once

#include "base/basics.h"
#include "util/text.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct sn_ran {
    int status; /* or minus the signal that ended it */
    const char *out, *err;
    const char *folder;    /* from sn_try and sn_run: the run folder, */
    const json_t *summary; /* and its summary.json, if there is one */
} sn_ran;

/* Makes the scratch folder the working directory, if it is not yet, and returns its path. */
const char *sn_scratch(void);
__attribute__((format(printf, 1, 2))) const char *sn_textf(const char *format, ...);
/* Writes a file in the scratch folder, and returns its name. */
const char *sn_write(const char *name, const char *text);
const char *sn_read(const char *folder, const char *name);

/* Runs a line in sh, with our programs first on the PATH, and a python3 that can import sirnet. */
__attribute__((format(printf, 1, 2))) sn_ran sn_shell(const char *format, ...);
/* Saves the scenario, and runs `sirnet COMMAND scenario.yaml --out <new folder> OPTIONS`. */
sn_ran sn_try(const char *command, const char *scenario, const char *options);
/* As sn_try with "run", and it must succeed. */
sn_ran sn_run(const char *scenario, const char *options);
/* The JSON of `sirnet check`, which must succeed. */
const json_t *sn_check(const char *scenario, const char *options);
/* `sirnet check` must end with status 2 and a message that holds the words. */
void sn_expect_refusal(const char *scenario, const char *options, const char *words);

/* By dotted path, with list indices: "final.power_w.2". A number that is null is NAN; what is absent fails the test. */
const json_t *sn_at(const json_t *json, const char *path);
double sn_number_at(const json_t *json, const char *path);
const char *sn_text_at(const json_t *json, const char *path);

typedef struct sn_csv {
    size_t rows;
    char **header;
    char ***cells;
} sn_csv;

const sn_csv *sn_csv_read(const char *folder, const char *name);
const char *sn_csv_text(const sn_csv *csv, size_t row, const char *column);
/* NAN for an empty field. */
double sn_csv_number(const sn_csv *csv, size_t row, const char *column);

#define sn_assert_near(actual, expected, tolerance)                                                                    \
    do {                                                                                                               \
        const double got_ = (actual);                                                                                  \
        const double wanted_ = (expected);                                                                             \
        cr_assert(fabs(got_ - wanted_) <= (tolerance), "%s is %.17g, not %.17g", #actual, got_, wanted_);              \
    } while (0)

#define sn_assert_holds(text, words) cr_assert(strstr(text, words), "no '%s' in:\n%s", words, text)
