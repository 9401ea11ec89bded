/* Some trials of one experiment, and where their results go. Every placement runs jobs. */
#pragma once

#include "engine/script.h"
#include "experiment/result.h"

#include <stdatomic.h>

typedef struct sn_checkpoint sn_checkpoint;
typedef struct sn_trace sn_trace;

typedef struct sn_job {
    const sn_experiment *experiment;
    uint32_t first, count;
    const int32_t *last_slots; /* if not NULL, no trial runs past its slot here; from `first` on */
    sn_trace *trace;           /* takes the trials below `traced_end`; may be NULL if there are none */
    uint32_t traced_end;
    double *final;              /* if not NULL, gets the first trial's last trace rows, as [column][node] */
    struct sn_extremes *ranges; /* if not NULL, takes in the first trial (run/ranges.h) */
    /* Gets each result in trial order, one call at a time, on any thread. */
    sn_status (*deliver)(void *context, const sn_result *result, sn_error *err);
    void *context;
    atomic_uint_fast64_t *slots_done; /* if not NULL, counts up to count * slots, for a progress bar */
    /* If not NULL, sees each frame of the first trial, and may take its time. */
    void (*watch)(void *watcher, const sn_frame *frame, uint32_t lane);
    void *watcher;
    struct sn_live *live; /* where a free run, or one with guests, keeps its record; NULL if it may be neither */
    bool live_frames;     /* its frames come from a free run, or from the record of one */
    /* If not NULL, these get the context too. The earliest batch under way asks the first now and then, and if so
     * calls sn_batch_save, which calls the second. Never while a result is being delivered. */
    bool (*save_is_due)(void *context);
    sn_status (*save)(void *context, sn_checkpoint *checkpoint, sn_error *err);
    sn_checkpoint *resumed; /* may hold the first batch, part of the way through */
    /* For a search. If set, the job is one batch in process, whose lanes all run trial `first` under fates of their
     * own. */
    sn_fate_chooser chooser;
} sn_job;

/* Fails if the experiment runs in real time, which only a live job can. */
sn_status sn_refuse_free_schedule(const sn_experiment *experiment, sn_error *err);
/* Runs the job with no other process. `threads` 0 means one for each core. */
sn_status sn_run_in_process(const sn_job *job, uint32_t threads, sn_error *err);
