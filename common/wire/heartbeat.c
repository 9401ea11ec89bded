#include "wire/heartbeat.h"

#include <errno.h>
#include <time.h>

#define LONGEST_GAP_S 0.2

double sn_awake_seconds(sn_awake_clock *clock)
{
    const double now = sn_seconds();
    clock->awake_s += clock->read_s ? SN_MIN(now - clock->read_s, LONGEST_GAP_S) : 0;
    clock->read_s = now;
    return clock->awake_s;
}

static void *run(void *argument)
{
    sn_heartbeat *heartbeat = argument;
    for (;;) {
        const double next = sn_seconds() + heartbeat->period_s;
        const struct timespec until = {(time_t)next, (long)(1e9 * (next - (double)(time_t)next))};
        if (sem_clockwait(&heartbeat->stop, CLOCK_MONOTONIC, &until) == 0) {
            return NULL;
        }
        if (pthread_mutex_trylock(&heartbeat->lock) == 0) {
            heartbeat->beat(heartbeat->context);
            pthread_mutex_unlock(&heartbeat->lock);
        }
    }
}

bool sn_heartbeat_start(sn_heartbeat *heartbeat, double period_s, void (*beat)(void *context), void *context)
{
    heartbeat->beat = beat;
    heartbeat->context = context;
    heartbeat->period_s = period_s;
    sem_init(&heartbeat->stop, 0, 0);
    errno = pthread_create(&heartbeat->thread, NULL, run, heartbeat);
    heartbeat->running = errno == 0;
    return heartbeat->running;
}

void sn_heartbeat_stop(sn_heartbeat *heartbeat)
{
    if (heartbeat->running) {
        sem_post(&heartbeat->stop);
        pthread_join(heartbeat->thread, NULL);
        heartbeat->running = false;
    }
}
