/* The coordinator's side of a batch, into a checkpoint and out again. */
#include "run/batch.h"

enum { LAYOUT_ROOM = 64 };

typedef struct outline {
    char layout[LAYOUT_ROOM];
    uint32_t first, count, lanes, running;
    int32_t slot;
} outline;

sn_status sn_batch_save(const sn_batch *batch, const char *layout, int32_t slot, sn_checkpoint *engines, sn_error *err)
{
    const sn_job *job = batch->job;
    if (engines && sn_trace_save_parts(batch->parts, batch->traced, engines, err)) {
        outline saved = {"", batch->first, batch->count, batch->lanes, batch->running, slot};
        g_strlcpy(saved.layout, layout, sizeof saved.layout);
        sn_checkpoint_put(engines, "batch", 0, &saved, sizeof saved);
        sn_checkpoint_put(engines, "monitor", 0, batch->monitor->store.state, batch->monitor->store.bytes);
        sn_checkpoint_put(engines, "results", 0, batch->results, batch->count * sn_result_bytes(job->experiment));
        return job->save(job->context, engines, err);
    }
    g_autoptr(sn_checkpoint) empty = sn_checkpoint_new();
    return err->status == SN_OK ? job->save(job->context, empty, err) : err->status;
}

static outline saved_outline(const sn_job *job)
{
    outline saved = {0};
    if (job->resumed) {
        sn_checkpoint_take(job->resumed, "batch", 0, &saved, sizeof saved, &(sn_error){0});
    }
    return saved;
}

uint32_t sn_batch_saved_count(const sn_job *job, const char *layout)
{
    const outline saved = saved_outline(job);
    const bool fits = strncmp(saved.layout, layout, LAYOUT_ROOM) == 0 && saved.first == job->first &&
                      saved.count <= SN_MIN(job->count, SN_MAX_LANES);
    return fits ? saved.count : 0;
}

sn_batch *sn_batch_restore(const sn_job *job, sn_error *err)
{
    const outline saved = saved_outline(job);
    g_autoptr(sn_batch) batch = sn_batch_new(job, saved.first, saved.count, sn_lanes_for(saved.count), err);
    if (!batch) {
        return NULL;
    }
    sn_monitor_free(batch->monitor);
    batch->monitor = sn_monitor_new(job->experiment, saved.lanes, 0, err);
    batch->lanes = saved.lanes;
    batch->running = saved.running;
    const sn_checkpoint *from = job->resumed;
    if (!batch->monitor ||
        sn_checkpoint_take(from, "monitor", 0, batch->monitor->store.state, batch->monitor->store.bytes, err) ||
        sn_checkpoint_take(from, "results", 0, batch->results, batch->count * sn_result_bytes(job->experiment), err) ||
        sn_trace_restore_parts(batch->parts, batch->traced, from, err)) {
        return NULL;
    }
    job->resumed->resumed_slot = saved.slot;
    if (job->slots_done) {
        *job->slots_done += (uint64_t)saved.running * (uint64_t)saved.slot +
                            (uint64_t)(saved.count - saved.running) * job->experiment->plan.slots;
    }
    return g_steal_pointer(&batch);
}
