#include "wire/pulse.h"

#include <errno.h>
#include <time.h>

double sn_wire_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *run(void *argument)
{
    sn_pulse *pulse = argument;
    for (;;) {
        const double next = sn_wire_seconds() + pulse->period_s;
        const struct timespec until = {(time_t)next, (long)(1e9 * (next - (double)(time_t)next))};
        if (sem_clockwait(&pulse->stop, CLOCK_MONOTONIC, &until) == 0) {
            return NULL;
        }
        if (pthread_mutex_trylock(&pulse->lock) == 0) {
            pulse->beat(pulse->context);
            pthread_mutex_unlock(&pulse->lock);
        }
    }
}

bool sn_pulse_start(sn_pulse *pulse, double period_s, void (*beat)(void *context), void *context)
{
    pulse->beat = beat;
    pulse->context = context;
    pulse->period_s = period_s;
    sem_init(&pulse->stop, 0, 0);
    errno = pthread_create(&pulse->thread, NULL, run, pulse);
    pulse->running = errno == 0;
    return pulse->running;
}

void sn_pulse_stop(sn_pulse *pulse)
{
    if (pulse->running) {
        sem_post(&pulse->stop);
        pthread_join(pulse->thread, NULL);
        pulse->running = false;
    }
}
