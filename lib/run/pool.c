/* The threads behind an engine's pool. */
#include "run/stepper.h"
#include "util/threads.h"

typedef struct member {
    struct threads *all;
    uint32_t part;
    pthread_t thread;
} member;

typedef struct threads {
    sn_pool pool;             /* first, so that the two addresses are one */
    pthread_mutex_t starting; /* held until the barrier knows how many threads there are */
    pthread_barrier_t barrier;
    sn_task *task; /* NULL ends the threads */
    void *context;
    member members[SN_MAX_POOL];
} threads;

static bool take_part(threads *all, uint32_t part)
{
    pthread_barrier_wait(&all->barrier);
    if (!all->task) {
        return false;
    }
    all->task(all->context, part, all->pool.size);
    pthread_barrier_wait(&all->barrier);
    return true;
}

static void *serve(void *argument)
{
    const member *self = argument;
    pthread_mutex_lock(&self->all->starting);
    pthread_mutex_unlock(&self->all->starting);
    while (take_part(self->all, self->part)) {
    }
    return NULL;
}

static void run(sn_pool *pool, sn_task *task, void *context)
{
    threads *all = (threads *)pool;
    all->task = task;
    all->context = context;
    take_part(all, 0);
}

sn_pool *sn_pool_new(const sn_plan *plan, uint32_t lanes, uint32_t threads_allowed)
{
    /* Waking a thread takes tens of microseconds, so each needs a few hundred of work. */
    const bool draws = !sn_plan_shares_view(plan) && !plan->links->per_sender;
    const size_t work = plan->terms[0]->n_weights * lanes / (draws ? 60000 : 500000);
    const uint32_t size = (uint32_t)SN_MIN(SN_MIN(work, threads_allowed), SN_MAX_POOL);
    if (size < 2) {
        return NULL;
    }
    threads *all = g_new0(threads, 1);
    pthread_mutex_init(&all->starting, NULL);
    pthread_mutex_lock(&all->starting);
    uint32_t started = 1;
    for (; started < size; started++) {
        all->members[started] = (member){all, started};
        if (!sn_thread_start(&all->members[started].thread, serve, &all->members[started])) {
            break;
        }
    }
    all->pool = (sn_pool){started, run};
    pthread_barrier_init(&all->barrier, NULL, started);
    pthread_mutex_unlock(&all->starting);
    return &all->pool;
}

void sn_pool_free(sn_pool *pool)
{
    if (pool) {
        threads *all = (threads *)pool;
        run(pool, NULL, NULL);
        for (uint32_t part = 1; part < pool->size; part++) {
            pthread_join(all->members[part].thread, NULL);
        }
        pthread_barrier_destroy(&all->barrier);
        g_free(all);
    }
}
