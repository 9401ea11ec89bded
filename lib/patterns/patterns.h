/* Rows of numbers that the user may also write as signs, draw, or give as pictures. */
#pragma once

#include "experiment/build.h"

typedef struct sn_patterns {
    size_t count, length;
    double *values; /* [pattern][part]; black is -1, white is +1, and a complex number is two parts */
    uint32_t width; /* in pixels; 0 unless they are pictures */
} sn_patterns;

/* The two keys that a setting of this kind needs. */
#define SN_PATTERN_KEYS(path, help, is_complex)                                                                        \
    {path, SN_ANY, help, .low = SN_UNBOUNDED, .complex_ok = (is_complex), .content = SN_OF_PATTERN},                   \
    {                                                                                                                  \
        path ".*", SN_ANY,                                                                                             \
            "one of several: numbers, signs such as ++--, a picture or other file, or lines of # and .",               \
            .content = SN_OF_PATTERN, .low = SN_UNBOUNDED                                                              \
    }

/* They last as long as the scenario. Returns false after a fault. */
bool sn_read_patterns(sn_experiment *experiment, const char *path, sn_patterns *patterns);
/* If the values are 0 and 1, or 0 and 255, makes them -1 and +1, with a note. Returns whether it did. */
bool sn_bits_as_signs(sn_experiment *experiment, const char *path, sn_patterns *patterns);

static inline const double *sn_pattern(const sn_patterns *patterns, size_t index)
{
    return patterns->values + index * patterns->length;
}

/* Sets `trials` to `count` unless it is given, and then it must be a multiple, so that each case counts alike.
 * `cases` names them, as in "rows of start.state". */
void sn_trial_for_each(sn_experiment *experiment, size_t count, const char *cases);
