#include "cli/forecast.h"

#include "base/clock.h"
#include "util/threads.h"

#include <time.h>

#define MEASURED_AFTER_S 0.5
#define PILOT_S 0.5
#define WORTH_SAYING_S 4.0

/* The node processes compete for the cores, so the clock on the wall would overstate the pilot's time. */
static double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Only the first trial is watched. Moving the others' last slot along with it ends them when it ends. */
static void watch_pilot(void *watcher, const sn_frame *frame, G_GNUC_UNUSED uint32_t lane)
{
    sn_forecast *forecast = watcher;
    if (frame->slot == 0) {
        forecast->first_frame_s = thread_seconds();
    }
    if (forecast->cut_short) {
        return;
    }
    const bool spent = frame->slot % 16 == 15 && thread_seconds() - forecast->first_frame_s > PILOT_S;
    forecast->cut_short = spent || forecast->unwanted;
    const size_t last = sn_round_up((size_t)frame->slot + 1, forecast->job->experiment->plan.judge_every);
    for (size_t i = 0; i < SN_PILOT_TRIALS; i++) {
        forecast->last_slots[i] = (int32_t)last;
    }
}

static sn_status take_result(void *context, const sn_result *result, G_GNUC_UNUSED sn_error *err)
{
    sn_forecast *forecast = context;
    if (result->trial == forecast->job->first) {
        forecast->slots = result->slots;
    }
    return SN_OK;
}

static void *run_pilot(void *argument)
{
    enum { MANY_NODES = 1000 };
    sn_forecast *forecast = argument;
    const sn_job *all = forecast->job;
    const sn_plan *plan = &all->experiment->plan;
    const sn_job job = {.experiment = all->experiment,
                        .first = all->first,
                        .count = plan->nodes > MANY_NODES ? 1 : SN_MIN(all->count, SN_PILOT_TRIALS),
                        .last_slots = forecast->last_slots,
                        .deliver = take_result,
                        .context = forecast,
                        .watch = watch_pilot,
                        .watcher = forecast};
    if (sn_run_in_process(&job, 1, &(sn_error){0}) != SN_OK) {
        return NULL;
    }
    const double stretch = forecast->cut_short ? (double)plan->slots / SN_MAX(forecast->slots, 1) : 1;
    const double batch_s = forecast->first_frame_s + (thread_seconds() - forecast->first_frame_s) * stretch;
    forecast->in_process_s = batch_s * SN_MAX((double)all->count / job.count / sn_thread_count(0), 1);
    forecast->ready = true;
    return NULL;
}

uint32_t sn_forecast_slots(const sn_forecast *forecast)
{
    return forecast->ready && !forecast->cut_short ? (uint32_t)forecast->slots : forecast->job->experiment->plan.slots;
}

static char *duration(double seconds)
{
    if (seconds < 1) {
        return g_strdup_printf("%.1g s", SN_MAX(seconds, 0.01));
    }
    if (seconds < 120) {
        return g_strdup_printf("%.0f s", seconds);
    }
    return seconds < 7200 ? g_strdup_printf("%.0f minutes", seconds / 60)
                          : g_strdup_printf("%.0f hours", seconds / 3600);
}

char *sn_forecast_follow(sn_forecast *forecast, int32_t slot)
{
    if (forecast->said || forecast->placement->quiet) {
        return NULL;
    }
    if (forecast->began_s == 0) {
        forecast->began_s = sn_seconds();
        forecast->first_slot = slot;
    }
    const double spent_s = sn_seconds() - forecast->began_s;
    const double whole_s =
        spent_s * ((double)sn_forecast_slots(forecast) - forecast->first_slot) / SN_MAX(slot - forecast->first_slot, 1);
    if (spent_s < MEASURED_AFTER_S || whole_s < WORTH_SAYING_S) {
        return NULL;
    }
    if (!forecast->piloting) {
        forecast->piloting = sn_thread_start(&forecast->pilot, run_pilot, forecast);
        forecast->said = !forecast->piloting;
        return NULL;
    }
    if (!forecast->ready) {
        return NULL;
    }
    forecast->said = true;
    const char *about = forecast->cut_short && forecast->job->experiment->stops ? "up to" : "about";
    g_autofree char *processes = duration(whole_s);
    g_autofree char *in_process = duration(forecast->in_process_s);
    return g_strdup_printf("Trial %u will take %s %s as processes; with --in-process, the whole run would take %s %s.",
                           forecast->job->first, about, processes, about, in_process);
}

void sn_forecast_end(sn_forecast *forecast)
{
    forecast->unwanted = true;
    if (forecast->piloting) {
        pthread_join(forecast->pilot, NULL);
    }
}
