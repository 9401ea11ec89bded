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

/* Returns NULL and fills err on failure. */
sn_trace *sn_trace_open(const sn_experiment *experiment, const char *folder, uint32_t first_trial, sn_error *err);
/* Rows only, into a stream that it takes over. */
sn_trace *sn_trace_into(const sn_experiment *experiment, sn_stream_file out, uint32_t first_trial);
void sn_trace_header(const sn_experiment *experiment, GString *text);
/* Frees it, and returns err->status. */
sn_status sn_trace_close(sn_trace *trace, sn_error *err);

/* One trial's rows. */
sn_trace_part *sn_trace_begin(sn_trace *trace, uint32_t trial);
sn_status sn_trace_write(sn_trace_part *part, const sn_frame *frame, uint32_t lane, sn_error *err);
/* Frees the part. Trials end in order. */
sn_status sn_trace_end(sn_trace_part *part, sn_error *err);
/* Frees the part of a trial that will not end, keeping its rows if it is the earliest. Takes NULL. */
void sn_trace_abandon(sn_trace_part *part);

/* Puts the file on the disk, and returns where the rows of the trial whose turn it is begin. */
uint64_t sn_trace_sync(sn_trace *trace, sn_error *err);
/* The rows so far of the earliest trials under way. Returns false on failure, or if too many are waiting their turn. */
bool sn_trace_save_parts(sn_trace_part *const *parts, uint32_t count, sn_checkpoint *checkpoint, sn_error *err);
sn_status sn_trace_restore_parts(sn_trace_part *const *parts, uint32_t count, const sn_checkpoint *checkpoint,
                                 sn_error *err);
