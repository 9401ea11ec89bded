#include "cli/progress.h"

#include "cli/options.h"

#include <unistd.h>

enum { WIDTH = 30, REDRAW_US = 250000 };

static void *draw(void *argument)
{
    sn_progress_bar *bar = argument;
    while (!g_async_queue_timeout_pop(bar->stop, REDRAW_US)) {
        const double share = MIN((double)atomic_load(&bar->done) / bar->total, 1);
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

void sn_progress_start(sn_progress_bar *bar, double total, bool quiet)
{
    *bar = (sn_progress_bar){.total = MAX(total, 1), .started = sn_seconds()};
    if (!quiet && isatty(STDERR_FILENO)) {
        bar->stop = g_async_queue_new();
        bar->thread = g_thread_new("progress", draw, bar);
    }
}

void sn_progress_stop(sn_progress_bar *bar)
{
    if (bar->thread) {
        g_async_queue_push(bar->stop, bar);
        g_thread_join(g_steal_pointer(&bar->thread));
        g_async_queue_unref(bar->stop);
    }
}
