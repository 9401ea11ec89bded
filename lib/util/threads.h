/* Threads. Each inherits the locale of the one that starts it. If the system refuses some, fewer share the work. */
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { SN_MAX_THREADS = 1024 };

/* `asked`, or if that is 0, the number of cores that this process may use. */
uint32_t sn_thread_count(uint32_t asked);
/* As many of those as there is memory for, if each works on about `bytes_each`; at least one. */
uint32_t sn_threads_that_fit(uint32_t asked, double bytes_each);
/* As pthread_create. Returns whether the thread started. */
bool sn_thread_start(pthread_t *thread, void *(*work)(void *argument), void *argument);

/* The ordered pool: threads produce the items `next` to `end` - 1 side by side, and consume them in order. */
typedef struct sn_ordered {
    void *context;
    /* `thread` is below the number of threads, so that each can keep memory of its own. May return NULL. */
    void *(*produce)(void *context, uint32_t index, uint32_t thread, sn_error *err);
    /* Optional. One call at a time, on any thread. */
    void (*consume)(void *context, uint32_t index, void *item, sn_error *err);
    /* Optional. Gets every item that is not NULL, whether or not it was consumed. */
    void (*release)(void *item);
    _Atomic uint32_t next; /* the earliest item that is not yet consumed */
    uint32_t end;
    uint32_t ahead; /* items that may be under way or waiting, for each thread */
    bool in_order;  /* a failure waits its turn, so that the earliest item's is the one reported */

    atomic_bool failed; /* long work should look at this, and give up */
    struct sn_ordered_state *state;
} sn_ordered;

/* Works on up to `threads` threads, this one among them, until all is consumed or something fails. */
sn_status sn_ordered_run(sn_ordered *pool, uint32_t threads, sn_error *err);
/* For a producer: waits until every earlier item is consumed. Fails if the pool does. */
sn_status sn_ordered_await_turn(sn_ordered *pool, uint32_t index, sn_error *err);

/* Tells someone how far the work has got, four times a second, from a thread of its own.
 * The caller sets the first four fields. `*done` will count up to `total`; with no `done`, the share is 0. */
typedef struct sn_progress_watch {
    const atomic_uint_fast64_t *done;
    double total;
    void (*tell)(void *listener, double share);
    void *listener;
    bool running;
    pthread_t thread;
    sem_t stop;
} sn_progress_watch;

void sn_progress_watch_start(sn_progress_watch *watch);
/* Nothing is told once this returns. Returns whether it was running. */
bool sn_progress_watch_stop(sn_progress_watch *watch);
