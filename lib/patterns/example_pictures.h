/* A few trials of a picture memory, kept to be saved as stored, given and recalled pictures. */
#pragma once

#include "experiment/result.h"
#include "patterns/patterns.h"

/* A state this near 0 has no sign. */
#define SN_UNDECIDED_BAND 1e-6

enum { SN_MAX_EXAMPLES = 12 };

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
