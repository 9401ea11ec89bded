/* Tells someone how far the work has got, four times a second, from a thread of its own. */
#pragma once

#include "util/threads.h"

#include <semaphore.h>

/* The caller sets the first four fields. `*done` will count up to `total`; with no `done`, the share is 0. */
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
