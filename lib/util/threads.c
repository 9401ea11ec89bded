#include "util/threads.h"

#include "util/limits.h"

#include <glib.h>
#include <locale.h>
#include <math.h>
#include <sched.h>
#include <unistd.h>

uint32_t sn_thread_count(uint32_t asked)
{
    if (asked) {
        return asked;
    }
    cpu_set_t cores;
    const bool known = sched_getaffinity(0, sizeof cores, &cores) == 0; /* it fails beyond 1024 cores */
    return (uint32_t)(known ? CPU_COUNT(&cores) : sysconf(_SC_NPROCESSORS_ONLN));
}

/* Beside its stack, a new thread gets a malloc arena. Little of either is touched, so only a cap on the address space
 * counts them. */
uint32_t sn_threads_that_fit(uint32_t asked, double bytes_each)
{
    enum { ARENA_BYTES = 128 << 20 }; /* glibc maps this much, and keeps half */
    pthread_attr_t usual;
    size_t stack_bytes;
    pthread_attr_init(&usual);
    pthread_attr_getstacksize(&usual, &stack_bytes);
    pthread_attr_destroy(&usual);
    const double work_bytes = 2 * bytes_each + 1; /* its finished work may be waiting too */
    const double others = (sn_address_space_left() - work_bytes) / (work_bytes + (double)stack_bytes + ARENA_BYTES);
    const double that_fit = fmin(1 + others, sn_memory_bytes() / work_bytes);
    return (uint32_t)fmax(fmin(that_fit, sn_thread_count(asked)), 1);
}

typedef struct thread_start {
    void *(*work)(void *argument);
    void *argument;
    locale_t locale;
} thread_start;

static void *begin_thread(void *copy)
{
    const thread_start start = *(thread_start *)copy;
    g_free(copy);
    uselocale(start.locale);
    return start.work(start.argument);
}

bool sn_thread_start(pthread_t *thread, void *(*work)(void *argument), void *argument)
{
    thread_start *start = g_new(thread_start, 1);
    *start = (thread_start){work, argument, uselocale(NULL)};
    if (pthread_create(thread, NULL, begin_thread, start) != 0) {
        g_free(start);
        return false;
    }
    return true;
}

typedef struct produced {
    void *item;
    bool ready;
} produced;

typedef struct sn_ordered_state {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint32_t threads, taken, room;
    bool consuming;
    produced *waiting; /* a ring of `room` */
    sn_error *error;
} state;

static void fail(sn_ordered *pool, const sn_error *cause)
{
    pthread_mutex_lock(&pool->state->lock);
    sn_fail(pool->state->error, cause->status, "%s", cause->message);
    pool->failed = true;
    pthread_cond_broadcast(&pool->state->changed);
    pthread_mutex_unlock(&pool->state->lock);
}

sn_status sn_ordered_await_turn(sn_ordered *pool, uint32_t index, sn_error *err)
{
    pthread_mutex_lock(&pool->state->lock);
    while (pool->next != index && !pool->failed) {
        pthread_cond_wait(&pool->state->changed, &pool->state->lock);
    }
    pthread_mutex_unlock(&pool->state->lock);
    return pool->failed ? sn_fail(err, SN_FAILED, "another thread failed") : SN_OK;
}

static void release(const sn_ordered *pool, void *item)
{
    if (item && pool->release) {
        pool->release(item);
    }
}

/* With the lock held. Whoever finds the next item ready consumes it, while the others go on producing. */
static void consume_ready(sn_ordered *pool, sn_error *err)
{
    state *all = pool->state;
    while (!all->consuming && all->waiting[pool->next % all->room].ready && !pool->failed) {
        void *item = all->waiting[pool->next % all->room].item;
        all->waiting[pool->next % all->room] = (produced){0};
        all->consuming = true;
        pthread_mutex_unlock(&all->lock);
        if (pool->consume) {
            pool->consume(pool->context, pool->next, item, err);
        }
        release(pool, item);
        if (err->status != SN_OK) {
            fail(pool, err);
        }
        pthread_mutex_lock(&all->lock);
        all->consuming = false;
        pool->next += err->status == SN_OK;
        pthread_cond_broadcast(&all->changed);
    }
}

static void *take_items(void *argument)
{
    sn_ordered *pool = argument;
    state *all = pool->state;
    sn_error err = {0};
    pthread_mutex_lock(&all->lock);
    const uint32_t thread = all->threads++;
    while (!pool->failed && all->taken < pool->end) {
        if (all->taken - pool->next == all->room) {
            pthread_cond_wait(&all->changed, &all->lock);
            continue;
        }
        const uint32_t index = all->taken++;
        pthread_mutex_unlock(&all->lock);
        void *item = pool->produce(pool->context, index, thread, &err);
        if (err.status != SN_OK) {
            if (pool->in_order) {
                sn_ordered_await_turn(pool, index, &err);
            }
            fail(pool, &err);
        }
        pthread_mutex_lock(&all->lock);
        all->waiting[index % all->room] = (produced){item, true};
        consume_ready(pool, &err);
    }
    pthread_mutex_unlock(&all->lock);
    return NULL;
}

sn_status sn_ordered_run(sn_ordered *pool, uint32_t threads, sn_error *err)
{
    threads = MAX(MIN(threads, pool->end - pool->next), 1);
    g_autofree produced *waiting = g_new0(produced, (size_t)pool->ahead * threads);
    state all = {.lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER,
                 .taken = pool->next,
                 .room = pool->ahead * threads,
                 .waiting = waiting,
                 .error = err};
    pool->state = &all;
    g_autofree pthread_t *others = g_new(pthread_t, threads);
    uint32_t started = 0;
    while (started + 1 < threads && sn_thread_start(&others[started], take_items, pool)) {
        started++;
    }
    take_items(pool);
    for (uint32_t i = 0; i < started; i++) {
        pthread_join(others[i], NULL);
    }
    pool->state = NULL;
    for (uint32_t i = 0; i < all.room; i++) {
        release(pool, waiting[i].item);
    }
    return err->status;
}
