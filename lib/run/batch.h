/* The coordinator's side of one batch, wherever its engines run: inputs out, frames in, results delivered. */
#pragma once

#include "run/job.h"
#include "run/monitor.h"
#include "run/trace.h"

typedef struct sn_batch {
    const sn_job *job;
    uint32_t first, count;         /* trials */
    uint32_t lanes;                /* now; compaction lowers it */
    uint32_t running;              /* trials that have not ended */
    bool ending;                   /* some did in the last frame */
    uint32_t traced;               /* how many of the first are traced */
    uint32_t trials[SN_MAX_LANES]; /* each lane's, at the start; padding repeats the last */
    sn_monitor *monitor;
    unsigned char *results; /* [count] records */
    sn_trace_part **parts;  /* [traced] */
} sn_batch;

/* Lanes that a batch of so many trials takes. */
static inline uint32_t sn_lanes_for(uint32_t count)
{
    return count == 1 ? 1 : (uint32_t)sn_round_up(count, 8);
}

/* `lanes` is at least sn_lanes_for(count). Returns NULL and fills err on failure. */
sn_batch *sn_batch_new(const sn_job *job, uint32_t first, uint32_t count, uint32_t lanes, sn_error *err);
void sn_batch_free(sn_batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_batch, sn_batch_free)

/* What the engines start from, as [sn_input][sn_units(nodes, lanes)]. The caller frees it. */
double *sn_batch_inputs(const sn_batch *batch);
/* Takes each slot's frame in turn, until `running` is 0. Fails if the trace cannot be written, or on an interrupt. */
sn_status sn_batch_observe(sn_batch *batch, const sn_frame *frame, sn_error *err);
/* If enough trials have ended to make it pay, narrows the batch, fills `keep` for the engines and returns true. */
bool sn_batch_compact(sn_batch *batch, uint32_t keep[SN_MAX_LANES], sn_error *err);
/* Hands the results and traces on. Batches must take turns at this, in trial order. */
sn_status sn_batch_deliver(sn_batch *batch, sn_error *err);

/* Checkpoints the job. `engines` holds the rest of the batch as it stands before `slot`, in a form that `layout` names;
 * if it is NULL, a resumed run starts the batch again. */
sn_status sn_batch_save(const sn_batch *batch, const char *layout, int32_t slot, sn_checkpoint *engines, sn_error *err);
/* How many trials the job's first batch has, if it can go on from job->resumed in this layout; else 0. */
uint32_t sn_batch_saved_count(const sn_job *job, const char *layout);
/* That batch, which goes on at job->resumed->resumed_slot. Returns NULL and fills err on failure. */
sn_batch *sn_batch_restore(const sn_job *job, sn_error *err);
