/* A bar with the time left, on standard error, when that is a terminal. */
#pragma once

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct sn_progress_bar {
    atomic_uint_fast64_t done; /* the work adds to this */
    double total, started;
    GThread *thread;
    GAsyncQueue *stop;
} sn_progress_bar;

void sn_progress_start(sn_progress_bar *bar, double total, bool quiet);
/* Wipes the bar. */
void sn_progress_stop(sn_progress_bar *bar);
