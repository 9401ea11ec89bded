/* A bar with the time left, on standard error, when that is a terminal. */
#pragma once

#include "util/threads.h"

typedef struct sn_progress_bar {
    sn_progress_watch watch;
    double started;
    const char *label; /* may be NULL */
    bool drawn;
} sn_progress_bar;

/* Starts a phase, on a bar that is zero or has been used. `*done` will count up to `total`. If `done` is NULL the
 * phase's length is unknown, so its label and the time so far are shown, once it has lasted a second. */
void sn_progress_start(sn_progress_bar *bar, const char *label, const atomic_uint_fast64_t *done, double total,
                       bool quiet);
/* Wipes the bar. */
void sn_progress_stop(sn_progress_bar *bar);
