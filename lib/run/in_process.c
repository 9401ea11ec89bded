/* Runs a job in this process: each thread takes whole batches, and results are delivered in trial order. */
#include "plan/grid.h"
#include "run/stepper.h"
#include "util/limits.h"
#include "util/threads.h"

enum { SLOTS_BETWEEN_LOOKS = 16 }; /* at whether a checkpoint is due */
enum { AHEAD = 8 };                /* finished batches that may wait for an earlier one, for each thread */

typedef struct batching {
    const sn_job *job;
    uint32_t lanes;
    uint32_t threads_each; /* more than one if there are too few batches to go round */
    uint32_t resumed;      /* trials in the first batch, if it goes on from a checkpoint */
    sn_stepper **steppers; /* [thread], each made by its own */
    sn_ordered pool;
} batching;

/* As many lanes as keep a batch in the core's own cache, and still give every thread some. */
static uint32_t choose_lanes(const sn_job *job, uint32_t threads)
{
    enum { CACHE_BYTES = 224 << 10, SHARED_CACHE_BYTES = 8 << 20, WIDEST = 64, LARGE_BYTES = 256 << 20 };
    const sn_plan *plan = &job->experiment->plan;
    const size_t bytes = sn_engine_bytes(plan, SN_CHUNK);
    if (job->chooser.choose) {
        return job->count;
    }
    const bool too_large = bytes > LARGE_BYTES || 4.0 * (double)bytes > sn_address_space_left();
    if (job->count == 1 || (plan->nodes >= 64 && job->count <= 2 * threads) || too_large) {
        return 1;
    }
    /* A large channel that varies is read whole in every slot, and one trial's is enough to fill the cache. */
    if (plan->varying && sn_plan_shares_view(plan) && plan->nodes >= 256 && bytes > SHARED_CACHE_BYTES) {
        return 1;
    }
    /* When one node fires in a slot, only the outputs are read, and it takes many lanes to fill the core. */
    const size_t hot_bytes = sn_plan_one_fires(plan) && sn_plan_shares_view(plan) ? bytes / 8 : bytes;
    /* Filling the vectors of AVX-512 gains more than leaving the core's cache loses, unless most of the work is to read
     * each trial's own gains. */
    const bool reads_own_gains =
        (plan->varying || (plan->rates && plan->terms[0]->channel)) && sn_plan_shares_view(plan);
    const bool wide = sn_use_avx2 && sn_use_avx512 && !reads_own_gains && bytes <= SHARED_CACHE_BYTES &&
                      (uint64_t)SN_WIDE_LANES * threads <= job->count;
    uint32_t lanes = wide ? SN_WIDE_LANES : SN_CHUNK;
    while (lanes < WIDEST && 2 * lanes * hot_bytes / SN_CHUNK <= CACHE_BYTES &&
           (uint64_t)2 * lanes * threads <= job->count) {
        lanes *= 2;
    }
    return lanes;
}

static sn_status run_batch(batching *all, uint32_t index, sn_batch *batch, sn_stepper *stepper, sn_error *err)
{
    const sn_job *job = all->job;
    const bool resumes = index == 0 && all->resumed;
    if ((resumes ? sn_stepper_resume(stepper, batch, err) : sn_stepper_start(stepper, batch, err)) != SN_OK) {
        return err->status;
    }
    for (uint32_t step = 0; !atomic_load_explicit(&all->pool.failed, memory_order_relaxed); step++) {
        if (step % SLOTS_BETWEEN_LOOKS == 0 && job->save && index == all->pool.next && job->save_is_due(job->context) &&
            sn_stepper_save(stepper, err) != SN_OK) {
            return err->status;
        }
        if (sn_stepper_observe(stepper, err) != SN_OK || !batch->running || sn_stepper_advance(stepper, err) != SN_OK) {
            return err->status;
        }
    }
    return sn_fail(err, SN_FAILED, "another thread failed");
}

static sn_batch *make_batch(const batching *all, uint32_t index, sn_error *err)
{
    if (all->resumed && index == 0) {
        return sn_batch_restore(all->job, err);
    }
    const uint32_t before = all->resumed ? all->resumed + (index - 1) * all->lanes : index * all->lanes;
    const uint32_t count = SN_MIN(all->lanes, all->job->count - before);
    return sn_batch_new(all->job, all->job->first + before, count, sn_lanes_for(count), err);
}

static void *produce(void *context, uint32_t index, uint32_t thread, sn_error *err)
{
    batching *all = context;
    if (!all->steppers[thread]) {
        all->steppers[thread] = g_new0(sn_stepper, 1);
        all->steppers[thread]->pool = sn_pool_new(&all->job->experiment->plan, all->lanes, all->threads_each);
    }
    sn_batch *batch = make_batch(all, index, err);
    if (batch) {
        run_batch(all, index, batch, all->steppers[thread], err);
    }
    return batch;
}

static void deliver(G_GNUC_UNUSED void *context, G_GNUC_UNUSED uint32_t index, void *batch, sn_error *err)
{
    sn_batch_deliver(batch, err);
}

sn_status sn_run_in_process(const sn_job *job, uint32_t threads, sn_error *err)
{
    threads = sn_threads_that_fit(threads, 0); /* those that share a batch need no memory for trials of their own */
    batching all = {job, choose_lanes(job, threads), .resumed = sn_batch_saved_count(job, SN_STEPPER_LAYOUT),
                    .pool = {&all, produce, deliver, (GDestroyNotify)sn_batch_free, .ahead = AHEAD}};
    const uint32_t batches = (all.resumed > 0) + (job->count - all.resumed + all.lanes - 1) / all.lanes;
    all.pool.end = batches;
    all.threads_each = threads / SN_MAX(batches, 1);
    const double batch_bytes = (double)sn_engine_bytes(&job->experiment->plan, all.lanes);
    threads = sn_threads_that_fit(CLAMP(batches, 1, threads), SN_MAX(batch_bytes, job->experiment->trial_bytes));
    g_autofree sn_stepper **steppers = all.steppers = g_new0(sn_stepper *, threads);
    sn_ordered_run(&all.pool, threads, err);
    for (uint32_t i = 0; i < threads; i++) {
        if (steppers[i]) {
            sn_stepper_clear(steppers[i]);
            sn_pool_free(steppers[i]->pool);
            g_free(steppers[i]);
        }
    }
    return err->status;
}
