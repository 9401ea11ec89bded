#include "cli/progress.h"

#include "cli/options.h"

#include <unistd.h>

enum { WIDTH = 30 };

static void draw(void *listener, double share)
{
    const sn_progress_bar *bar = listener;
    g_autofree char *filled = g_strnfill((size_t)(share * WIDTH), '#');
    fprintf(stderr, "\r[%-*s] %3.0f%%", WIDTH, filled, 100 * share);
    if (share > 0) {
        const double left = MIN((sn_seconds() - bar->started) * (1 - share) / share, 1e9);
        fprintf(stderr, "  %d:%02d left", (int)left / 60, (int)left % 60);
    }
    fputs("\033[K", stderr);
}

void sn_progress_start(sn_progress_bar *bar, const atomic_uint_fast64_t *done, double total, bool quiet)
{
    *bar = (sn_progress_bar){.watch = {.done = done, .total = total, .tell = draw, .listener = bar},
                             .started = sn_seconds()};
    if (!quiet && isatty(STDERR_FILENO)) {
        sn_progress_watch_start(&bar->watch);
    }
}

void sn_progress_stop(sn_progress_bar *bar)
{
    if (sn_progress_watch_stop(&bar->watch)) {
        fputs("\r\033[K", stderr);
    }
}
