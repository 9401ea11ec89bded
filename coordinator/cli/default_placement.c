/* With no placement option, a run's first trial goes to a process for each node, and all its trials run in process. The
 * two results of the first must agree. */
#include "cli/forecast.h"
#include "cli/interrupt.h"
#include "cli/invocation.h"
#include "run/columns.h"

#include <inttypes.h>

enum { WHOLE = 1000000000 }; /* in coarser parts, the time left would jump about early in a long trial */

/* Stands between the processes and the job, and holds their result back until it has been checked. */
typedef struct first_trial {
    const sn_job *job;
    sn_result *result;
    sn_forecast forecast;
    sn_progress_bar *bar;
    atomic_uint_fast64_t parts_done;
} first_trial;

static sn_status hold(void *context, const sn_result *result, G_GNUC_UNUSED sn_error *err)
{
    const first_trial *first = context;
    memcpy(first->result, result, sn_result_bytes(first->job->experiment));
    return SN_OK;
}

static bool save_is_due(void *context)
{
    const sn_job *job = ((first_trial *)context)->job;
    return job->save_is_due(job->context);
}

static sn_status save(void *context, sn_checkpoint *checkpoint, sn_error *err)
{
    const sn_job *job = ((first_trial *)context)->job;
    return job->save(job->context, checkpoint, err);
}

static void watch(void *watcher, const sn_frame *frame, uint32_t lane)
{
    first_trial *first = watcher;
    if (first->job->watch) { /* the user chose to see it, perhaps slowly */
        first->job->watch(first->job->watcher, frame, lane);
        return;
    }
    g_autofree char *line = sn_forecast_follow(&first->forecast, frame->slot);
    if (line) {
        sn_notice(first->forecast.placement, "%s%s", first->bar->watch.running ? "\r\033[K" : "", line);
    }
    first->parts_done = (uint64_t)frame->slot * WHOLE / SN_MAX(sn_forecast_slots(&first->forecast), 1);
}

static void run_as_processes(sn_runner *runner, first_trial *first, sn_error *err)
{
    sn_job job = *first->job;
    job.count = 1;
    job.deliver = hold;
    job.save_is_due = save_is_due;
    job.save = job.save ? save : NULL;
    job.watch = watch;
    job.context = job.watcher = first;
    job.slots_done = NULL;
    sn_progress_bar *bar = first->bar;
    const double total = bar->watch.total;
    const bool quiet = !bar->watch.running;
    sn_progress_start(bar, "first trial, as processes", &first->parts_done, WHOLE, quiet);
    sn_runner_run(runner, &job, err);
    sn_forecast_end(&first->forecast);
    sn_progress_start(bar, NULL, first->job->slots_done, total, quiet);
}

static bool are_alike(const double *a, const double *b, size_t count)
{
    bool alike = true;
    for (size_t i = 0; i < count; i++) {
        alike &= a[i] == b[i] || (!isfinite(a[i]) && !isfinite(b[i])); /* the files show no difference among those */
    }
    return alike;
}

static sn_status compare(void *context, const sn_result *result, sn_error *err)
{
    const first_trial *first = context;
    const sn_experiment *experiment = first->job->experiment;
    sn_trial_row ours;
    sn_trial_row theirs;
    sn_trial_row_fill(&ours, result, experiment, experiment->measures);
    sn_trial_row_fill(&theirs, first->result, experiment, experiment->measures);
    if (result->digest == first->result->digest && are_alike(ours.values, theirs.values, ours.count)) {
        return SN_OK;
    }
    return sn_fail(err, SN_FAILED,
                   "trial %u gave one result as processes and another in process (digests %016" PRIx64
                   " and %016" PRIx64
                   "); check that sirnet-node is of this build, and that a plug-in keeps no state of its own",
                   result->trial, first->result->digest, result->digest);
}

sn_status sn_run_first_as_processes(sn_invocation *asked, const sn_job *job, sn_error *err)
{
    g_autofree sn_result *result = g_malloc(sn_result_bytes(job->experiment));
    first_trial first = {job, result, .forecast = {job, &asked->placement}, .bar = &asked->bar};
    run_as_processes(asked->runner, &first, err);
    g_clear_pointer(&asked->runner, sn_runner_close);
    sn_interrupt_within(SN_WHILE_WORKING);
    const sn_job again = {.experiment = job->experiment,
                          .first = job->first,
                          .count = 1,
                          .deliver = compare,
                          .context = &first,
                          .slots_done = job->slots_done};
    if (err->status != SN_OK || sn_run_in_process(&again, 0, err) != SN_OK ||
        job->deliver(job->context, result, err) != SN_OK) {
        return err->status;
    }
    json_object_set_new(json_object_get(asked->live.summary, "run"), "agreed_trial", json_integer(job->first));
    sn_job rest = *job;
    rest.first++;
    rest.count--;
    rest.final = NULL;
    rest.watch = NULL;
    rest.resumed = NULL;
    return rest.count ? sn_run_in_process(&rest, 0, err) : SN_OK;
}
