#include "cli/progress.h"

#include "cli/options.h"

#include <unistd.h>

enum { WIDTH = 30, REDRAW_US = 250000 };

static bool awaits_redraw(sn_progress_bar *bar)
{
    const int64_t due_us = g_get_real_time() + REDRAW_US;
    return sem_timedwait(&bar->stop, &(struct timespec){due_us / G_USEC_PER_SEC, due_us % G_USEC_PER_SEC * 1000}) != 0;
}

static void *draw(void *argument)
{
    sn_progress_bar *bar = argument;
    while (awaits_redraw(bar)) {
        const double share = MIN((double)atomic_load(bar->done) / bar->total, 1);
        g_autofree char *filled = g_strnfill((size_t)(share * WIDTH), '#');
        fprintf(stderr, "\r[%-*s] %3.0f%%", WIDTH, filled, 100 * share);
        if (share > 0) {
            const double left = MIN((sn_seconds() - bar->started) * (1 - share) / share, 1e9);
            fprintf(stderr, "  %d:%02d left", (int)left / 60, (int)left % 60);
        }
        fputs("\033[K", stderr);
    }
    fputs("\r\033[K", stderr);
    return NULL;
}

void sn_progress_start(sn_progress_bar *bar, const atomic_uint_fast64_t *done, double total, bool quiet)
{
    *bar = (sn_progress_bar){done, MAX(total, 1), sn_seconds()};
    sem_init(&bar->stop, 0, 0);
    bar->shown = !quiet && isatty(STDERR_FILENO) && sn_thread_start(&bar->thread, draw, bar);
}

void sn_progress_stop(sn_progress_bar *bar)
{
    if (bar->shown) {
        sem_post(&bar->stop);
        pthread_join(bar->thread, NULL);
        bar->shown = false;
    }
}
