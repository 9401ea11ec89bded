#include "util/threads.h"

#include <glib.h>

enum { PERIOD_US = 250000 };

static bool awaits_turn(sn_progress_watch *watch)
{
    const int64_t due_us = g_get_real_time() + PERIOD_US;
    const struct timespec due = {due_us / G_USEC_PER_SEC, due_us % G_USEC_PER_SEC * 1000};
    return sem_timedwait(&watch->stop, &due) != 0;
}

static void *follow(void *argument)
{
    sn_progress_watch *watch = argument;
    while (awaits_turn(watch)) {
        watch->tell(watch->listener, watch->done ? MIN((double)*watch->done / MAX(watch->total, 1), 1) : 0);
    }
    return NULL;
}

void sn_progress_watch_start(sn_progress_watch *watch)
{
    sem_init(&watch->stop, 0, 0);
    /* Not by sn_thread_start: a thread that never allocates or frees gets no malloc arena. */
    watch->running = pthread_create(&watch->thread, NULL, follow, watch) == 0;
}

bool sn_progress_watch_stop(sn_progress_watch *watch)
{
    if (!watch->running) {
        return false;
    }
    sem_post(&watch->stop);
    pthread_join(watch->thread, NULL);
    watch->running = false;
    return true;
}
