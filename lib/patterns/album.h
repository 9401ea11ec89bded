/* A few trials of a picture memory, kept to be saved as stored, given and recalled pictures. */
#pragma once

#include "experiment/result.h"
#include "patterns/patterns.h"

/* A state this near 0 has no sign. */
#define SN_UNDECIDED_BAND 1e-6

enum { SN_ALBUM_PAGES = 12 };

typedef struct sn_album_page {
    uint32_t trial, source;
    uint32_t flipped; /* how many of the given signs were wrong */
    char readout[16];
} sn_album_page;

/* It has no pointers, and takes sn_album_bytes. */
typedef struct sn_album {
    uint32_t count;
    sn_album_page pages[SN_ALBUM_PAGES];
    uint8_t recalled[]; /* [page][pixel] */
} sn_album;

static inline double sn_sign_of(double state)
{
    return (state > SN_UNDECIDED_BAND) - (state < -SN_UNDECIDED_BAND);
}

/* All three do nothing unless the stored patterns are pictures. */
size_t sn_album_bytes(const sn_patterns *stored);
/* Keeps the trial if there is room, and no page has the same source, flips and readout. */
void sn_album_add(sn_album *album, const sn_patterns *stored, const sn_result *result, uint32_t source,
                  uint32_t flipped, const char *readout);
/* Writes pictures/, and lists them in the summary. `given` is the input that holds what a trial was given. */
sn_status sn_album_save(const sn_album *album, const sn_patterns *stored, const sn_experiment *experiment,
                        sn_input given, json_t *summary, const sn_tables *tables, sn_error *err);
