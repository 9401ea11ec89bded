#include "cli/progress.h"

#include "cli/options.h"

#include <unistd.h>

static const char FULL[] = "##############################";
enum { WIDTH = sizeof FULL - 1 };

static void draw_share(void *listener, double share)
{
    sn_progress_bar *bar = listener;
    const double spent_s = sn_seconds() - bar->started;
    const int shown_s = (int)(share > 0 ? MIN(spent_s * (1 - share) / share, 1e9) : spent_s);
    fprintf(stderr, "\r[%-*.*s] %3.0f%%  %d:%02d %s%s%s\033[K", WIDTH, (int)(share * WIDTH), FULL, 100 * share,
            shown_s / 60, shown_s % 60, share > 0 ? "left" : "so far", bar->label ? ": " : "",
            bar->label ? bar->label : "");
    bar->drawn = true;
}

static void draw_time(void *listener, G_GNUC_UNUSED double share)
{
    sn_progress_bar *bar = listener;
    const int spent_s = (int)(sn_seconds() - bar->started);
    if (spent_s >= 1) {
        fprintf(stderr, "\r%d:%02d so far: %s\033[K", spent_s / 60, spent_s % 60, bar->label);
        bar->drawn = true;
    }
}

void sn_progress_start(sn_progress_bar *bar, const char *label, const atomic_uint_fast64_t *done, double total,
                       bool quiet)
{
    sn_progress_stop(bar);
    *bar = (sn_progress_bar){
        .watch = {done, total, done ? draw_share : draw_time, bar}, .started = sn_seconds(), .label = label};
    if (!quiet && isatty(STDERR_FILENO)) {
        sn_progress_watch_start(&bar->watch);
    }
}

void sn_progress_stop(sn_progress_bar *bar)
{
    if (sn_progress_watch_stop(&bar->watch) && bar->drawn) {
        fputs("\r\033[K", stderr);
    }
}
