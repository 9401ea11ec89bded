/* trace.csv or trace.npy, streamed in trial order although trials run side by side: the earliest writes straight to the
 * file, and the others spill to a nameless one until their turn. Parts may be written from different threads. */
#pragma once

#include "experiment/experiment.h"
#include "run/checkpoint.h"

typedef struct sn_trace sn_trace;
typedef struct sn_trace_part sn_trace_part;

/* The file's name, and a list of its columns' names that the caller owns. */
const char *sn_trace_name(const sn_experiment *experiment);
json_t *sn_trace_columns(const sn_experiment *experiment);

size_t sn_trace_width(const sn_experiment *experiment);
void sn_trace_header(const sn_experiment *experiment, GString *text);

/* Where the rows go. */
typedef struct sn_trace_output {
    void *context;
    sn_status (*write)(void *context, const char *bytes, size_t length, sn_error *err); /* one call at a time */
    const char *prefix;                                                                 /* of each row */
    const char *folder; /* for the spill file; NULL keeps it in memory */
    uint64_t partial;   /* bytes of the first trial that are there already, from before a resumption */
} sn_trace_output;

sn_trace *sn_trace_new(const sn_experiment *experiment, uint32_t first_trial, sn_trace_output output);
void sn_trace_free(sn_trace *trace);

/* Passes on rows that another trace wrote. */
sn_status sn_trace_copy(sn_trace *trace, const char *rows, size_t length, sn_error *err);

/* One trial's rows. */
sn_trace_part *sn_trace_begin(sn_trace *trace, uint32_t trial);
sn_status sn_trace_write(sn_trace_part *part, const sn_frame *frame, uint32_t lane, sn_error *err);
/* Frees the part. Trials end in order. */
sn_status sn_trace_end(sn_trace_part *part, sn_error *err);
/* Frees the part of a trial that will not end, keeping its rows if it is the earliest. Takes NULL. */
void sn_trace_abandon(sn_trace_part *part);

/* How much the output has of the trial whose turn it is. */
uint64_t sn_trace_partial_bytes(sn_trace *trace);
/* The rows so far of the earliest trials under way. Returns false on failure, or if too many are waiting their turn. */
bool sn_trace_save_parts(sn_trace_part *const *parts, uint32_t count, sn_checkpoint *checkpoint, sn_error *err);
sn_status sn_trace_restore_parts(sn_trace_part *const *parts, uint32_t count, const sn_checkpoint *checkpoint,
                                 sn_error *err);
