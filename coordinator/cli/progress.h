/* A bar with the time left, on standard error, when that is a terminal. */
#pragma once

#include "util/progress.h"

typedef struct sn_progress_bar {
    sn_progress_watch watch;
    double started;
} sn_progress_bar;

/* `*done` will count up to `total`. */
void sn_progress_start(sn_progress_bar *bar, const atomic_uint_fast64_t *done, double total, bool quiet);
/* Wipes the bar. */
void sn_progress_stop(sn_progress_bar *bar);
