/* A bar with the time left, on standard error, when that is a terminal. */
#pragma once

#include "util/progress.h"

typedef struct sn_progress_bar {
    sn_progress_watch watch;
    double started;
    const char *label; /* may be NULL */
    bool drawn;
} sn_progress_bar;

/* `*done` will count up to `total`. */
void sn_progress_start(sn_progress_bar *bar, const atomic_uint_fast64_t *done, double total, bool quiet);
/* Starts a bar again, if it is shown, for another phase. */
void sn_progress_restart(sn_progress_bar *bar, const char *label, const atomic_uint_fast64_t *done, double total);
/* For a phase whose length is unknown: its name and the time so far, once it has lasted a second. */
void sn_progress_wait(sn_progress_bar *bar, const char *label, bool quiet);
/* Wipes the bar. */
void sn_progress_stop(sn_progress_bar *bar);
