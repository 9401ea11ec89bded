/* Keeps a connection alive while its owner is busy, so that the other end can tell slow from dead. The owner holds
 * `lock` while it uses the socket; whenever it does not, a thread calls `beat` in its place. */
#pragma once

#include "base/basics.h"
#include "base/clock.h"

#include <pthread.h>
#include <semaphore.h>

/* How long a closed connection may take to come back, before its peer is taken to have exited. */
#define SN_RECONNECT_S 1.0

/* A clock that stands still while its process is suspended or busy, since nothing can be heard then. Starts zeroed. */
typedef struct sn_awake_clock {
    double read_s, awake_s;
} sn_awake_clock;

/* The seconds spent awake. A waiting loop must read it ten times a second, as longer gaps are cut short. */
double sn_awake_seconds(sn_awake_clock *clock);

typedef struct sn_heartbeat {
    pthread_mutex_t lock;
    void (*beat)(void *context);
    void *context;
    double period_s;
    bool running;
    sem_t stop;
    pthread_t thread;
} sn_heartbeat;

#define SN_HEARTBEAT_INIT ((sn_heartbeat){.lock = PTHREAD_MUTEX_INITIALIZER})

/* Returns false, with errno set, if there is no room for a thread. */
bool sn_heartbeat_start(sn_heartbeat *heartbeat, double period_s, void (*beat)(void *context), void *context);
/* Does nothing if it is not running. */
void sn_heartbeat_stop(sn_heartbeat *heartbeat);
