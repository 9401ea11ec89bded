/* Runs a job inside the coordinator: each thread takes whole batches, and results are delivered in trial order. */
#include "plan/grid.h"
#include "run/pool.h"
#include "run/stepper.h"
#include "util/limits.h"
#include "util/threads.h"

#include <pthread.h>

enum { SLOTS_BETWEEN_LOOKS = 16 }; /* at whether a checkpoint is due */
enum { AHEAD = 8 };                /* finished batches that may wait for an earlier one, for each thread */

typedef struct team {
    const sn_job *job;
    uint32_t lanes, batches, room;
    uint32_t threads_each; /* more than one if there are too few batches to go round */
    pthread_mutex_t lock;
    pthread_cond_t progressed;
    uint32_t resumed; /* trials in the first batch, if it goes on from a checkpoint */
    uint32_t taken;
    _Atomic uint32_t delivered;
    bool delivering;
    sn_batch **finished; /* a ring of `room` */
    atomic_bool failed;
    sn_error error;
} team;

/* As many lanes as keep a batch in the core's own cache, and still give every thread some. */
static uint32_t choose_lanes(const sn_job *job, uint32_t threads)
{
    enum { CACHE_BYTES = 224 << 10, WIDEST = 64, LARGE_BYTES = 256 << 20 };
    const sn_plan *plan = &job->experiment->plan;
    const size_t bytes = sn_engine_bytes(plan, SN_CHUNK);
    if (job->count == 1 || (plan->nodes >= 64 && job->count <= 2 * threads) || bytes > LARGE_BYTES) {
        return 1;
    }
    /* When one node fires in a slot, only the outputs are read, and it takes many lanes to fill the core. */
    const size_t hot_bytes = sn_plan_one_fires(plan) && sn_plan_shares_view(plan) ? bytes / 8 : bytes;
    uint32_t lanes = SN_CHUNK;
    while (lanes < WIDEST && 2 * lanes * hot_bytes / SN_CHUNK <= CACHE_BYTES &&
           (uint64_t)2 * lanes * threads <= job->count) {
        lanes *= 2;
    }
    return lanes;
}

static sn_status run_batch(team *all, uint32_t index, sn_batch *batch, sn_stepper *stepper, sn_error *err)
{
    const sn_job *job = all->job;
    const bool resumes = index == 0 && all->resumed;
    if ((resumes ? sn_stepper_resume(stepper, batch, err) : sn_stepper_start(stepper, batch, err)) != SN_OK) {
        return err->status;
    }
    for (uint32_t step = 0; !atomic_load_explicit(&all->failed, memory_order_relaxed); step++) {
        if (step % SLOTS_BETWEEN_LOOKS == 0 && job->save && index == all->delivered && job->save_is_due(job->context) &&
            sn_stepper_save(stepper, err) != SN_OK) {
            return err->status;
        }
        if (sn_stepper_observe(stepper, err) != SN_OK || !batch->running || sn_stepper_advance(stepper, err) != SN_OK) {
            return err->status;
        }
    }
    return sn_fail(err, SN_FAILED, "another thread failed");
}

/* With the lock held. Whoever finds the next batch ready delivers it, while the others go on stepping. */
static void deliver_ready(team *all, sn_error *err)
{
    while (!all->delivering && all->finished[all->delivered % all->room] && err->status == SN_OK && !all->failed) {
        sn_batch *batch = g_steal_pointer(&all->finished[all->delivered % all->room]);
        all->delivering = true;
        pthread_mutex_unlock(&all->lock);
        sn_batch_deliver(batch, err);
        sn_batch_free(batch);
        pthread_mutex_lock(&all->lock);
        all->delivering = false;
        all->delivered += err->status == SN_OK;
        pthread_cond_broadcast(&all->progressed);
    }
}

static sn_batch *make_batch(const team *all, uint32_t index, sn_error *err)
{
    if (all->resumed && index == 0) {
        return sn_batch_restore(all->job, err);
    }
    const uint32_t before = all->resumed ? all->resumed + (index - 1) * all->lanes : index * all->lanes;
    const uint32_t count = SN_MIN(all->lanes, all->job->count - before);
    return sn_batch_new(all->job, all->job->first + before, count, sn_lanes_for(count), err);
}

static void *work(void *argument)
{
    team *all = argument;
    sn_stepper stepper = {.pool = sn_pool_new(&all->job->experiment->plan, all->lanes, all->threads_each)};
    sn_error err = {0};
    pthread_mutex_lock(&all->lock);
    while (!all->failed && all->taken < all->batches && err.status == SN_OK) {
        if (all->taken - all->delivered == all->room) {
            pthread_cond_wait(&all->progressed, &all->lock);
            continue;
        }
        const uint32_t index = all->taken++;
        pthread_mutex_unlock(&all->lock);
        sn_batch *batch = make_batch(all, index, &err);
        if (batch && run_batch(all, index, batch, &stepper, &err) != SN_OK) {
            g_clear_pointer(&batch, sn_batch_free);
        }
        pthread_mutex_lock(&all->lock);
        all->finished[index % all->room] = batch;
        deliver_ready(all, &err);
    }
    if (err.status != SN_OK) {
        sn_fail(&all->error, err.status, "%s", err.message);
        all->failed = true;
        pthread_cond_broadcast(&all->progressed);
    }
    pthread_mutex_unlock(&all->lock);
    sn_stepper_clear(&stepper);
    sn_pool_free(stepper.pool);
    return NULL;
}

sn_status sn_run_in_process(const sn_job *job, uint32_t threads, sn_error *err)
{
    threads = threads ? threads : g_get_num_processors();
    team all = {.job = job,
                .lanes = choose_lanes(job, threads),
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .progressed = PTHREAD_COND_INITIALIZER};
    all.resumed = sn_batch_saved_count(job, SN_STEPPER_LAYOUT);
    all.batches = (all.resumed > 0) + (job->count - all.resumed + all.lanes - 1) / all.lanes;
    all.threads_each = threads / SN_MAX(all.batches, 1);
    const double engines_that_fit = sn_memory_bytes() / 2 / (double)sn_engine_bytes(&job->experiment->plan, all.lanes);
    threads = (uint32_t)SN_MAX(SN_MIN(SN_MIN(all.batches, threads), engines_that_fit), 1);
    all.room = AHEAD * threads;
    all.finished = g_new0(sn_batch *, all.room);
    sn_run_on_threads(work, &all, threads);
    for (uint32_t i = 0; i < all.room; i++) {
        sn_batch_free(all.finished[i]);
    }
    g_free(all.finished);
    return all.failed ? sn_fail(err, all.error.status, "%s", all.error.message) : SN_OK;
}
