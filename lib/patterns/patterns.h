/* What the memories share: their patterns, starts and example pictures, and weights that store patterns. */
#pragma once

#include "experiment/build.h"
#include "experiment/result.h"

/* Rows of numbers that the user may also write as signs, draw, or give as pictures. */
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

/* Where the neurons of each trial start: `start.state` or `start.uniform`. */
typedef struct sn_starts {
    sn_patterns states; /* taken in turn; if there are none, each part is drawn */
    sn_extent range;    /* it bounds the states too */
    bool may_be_bits;   /* the prototypes were, so here too 0 may stand for -1 */
} sn_starts;

#define SN_START_KEYS(is_complex)                                                                                      \
    SN_PATTERN_KEYS("start.state", "the state in slot 0: one number, a vector or a picture; or one for each trial",    \
                    is_complex),                                                                                       \
    {                                                                                                                  \
        "start.uniform", SN_NUMBERS, "draw each state from [low, high]", "[-1, 1]", .low = SN_UNBOUNDED                \
    }

void sn_read_starts(sn_experiment *experiment, sn_starts *starts);
/* Writes SN_IN_START among a trial's inputs. */
void sn_write_start(const sn_experiment *experiment, const sn_starts *starts, uint32_t trial, double *inputs);

/* Where part k of a pattern lies in the rows of an input: complex neuron p holds parts 2p and 2p + 1. */
static inline size_t sn_part_place(const sn_experiment *experiment, sn_input input, size_t part)
{
    const size_t pairs = experiment->is_complex;
    return (sn_input_row(&experiment->plan, input) + (part & pairs)) * experiment->plan.nodes + (part >> pairs);
}

/* Adds the term w[i][j] = sum over r of left[r][i] right[r][j], less its diagonal. Call it once the links are read: in
 * a large network whose receivers share one view, the factors are kept, and a slot costs 2 N rank and not N^2. */
sn_term *sn_add_low_rank_term(sn_experiment *experiment, size_t rank, const double *left, const double *right);

/* A state this near 0 has no sign. */
#define SN_UNDECIDED_BAND 1e-6

enum { SN_MAX_EXAMPLES = 12 };

/* A trial of a picture memory, kept to be saved as stored, given and recalled pictures. */
typedef struct sn_example {
    uint32_t trial, source;
    uint32_t flipped; /* how many of the given signs were wrong */
    char readout[16];
} sn_example;

/* It has no pointers, and takes sn_examples_bytes. */
typedef struct sn_examples {
    uint32_t count;
    sn_example entries[SN_MAX_EXAMPLES];
    uint8_t recalled[]; /* [entry][pixel] */
} sn_examples;

static inline double sn_sign_of(double state)
{
    return (state > SN_UNDECIDED_BAND) - (state < -SN_UNDECIDED_BAND);
}

/* All three do nothing unless the stored patterns are pictures. */
size_t sn_examples_bytes(const sn_patterns *stored);
/* Keeps the trial if there is room, and no entry has the same source, flips and readout. */
void sn_examples_add(sn_examples *examples, const sn_patterns *stored, const sn_result *result, uint32_t source,
                     uint32_t flipped, const char *readout);
/* Writes pictures/, and lists them in the summary. `given` is the input that holds what a trial was given. */
sn_status sn_examples_save(const sn_examples *examples, const sn_patterns *stored, const sn_experiment *experiment,
                           sn_input given, json_t *summary, const sn_tables *tables, sn_error *err);
