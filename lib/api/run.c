/* Check, run, sweep and limit, for a caller of the library. */
#include "api/check.h"
#include "api/handles.h"
#include "report/report.h"
#include "util/threads.h"

static void keep_text(void *self, const char *text)
{
    g_string_append(((sirnet_results *)self)->text, text);
}

static void follow_progress(void *self, const atomic_uint_fast64_t *done, double total)
{
    sirnet_context *context = ((sirnet_results *)self)->context;
    const double reached = sirnet_context_progress(context);
    pthread_mutex_lock(&context->lock);
    context->done = done;
    context->total = total;
    context->progress = done ? 0 : reached;
    pthread_mutex_unlock(&context->lock);
}

static void draw_into_folder(void *self, json_t *summary, sn_error *err)
{
    sn_sink *sink = ((sirnet_results *)self)->sink;
    if (sn_sink_path(sink)) {
        sn_report_write(sink, summary, err);
    }
}

sn_request sn_results_request(sirnet_results *results)
{
    return (sn_request){
        .sink = results->sink,
        .observer = {.context = results, .say = keep_text, .progress = follow_progress, .finishing = draw_into_folder}};
}

static sirnet_results *perform(sn_call *call, sn_pipeline *pipeline, const sn_scenario *scenario,
                               const sirnet_options *options)
{
    const char *folder = options->folder;
    g_autoptr(sirnet_results) results =
        sn_results_new(call->context, folder ? sn_sink_folder(folder) : sn_sink_memory());
    sn_request request = sn_results_request(results);
    request.threads = options->threads;
    request.resume = options->resume;
    request.varied = options->vary;
    request.choices = options->choices;
    results->summary = pipeline(scenario, &request, &call->err);
    if (folder) { /* gives up the lock, and lets the working directory change */
        g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
        sn_sink_free(results->sink);
        results->sink = sn_sink_folder(absolute);
    }
    return call->err.status == SN_OK ? g_steal_pointer(&results) : NULL;
}

static sirnet_results *run_with(sn_pipeline *pipeline, const sirnet_scenario *scenario, const sirnet_options *given)
{
    if (!scenario) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(scenario->context);
    sirnet_options options = {0};
    if (!sn_call_options(&call, given, &options, sizeof options)) {
        return NULL;
    }
    if (options.resume && !options.folder) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.resume needs the folder to go on with; set options.folder");
    } else if (pipeline == sn_pipeline_run && (options.vary || options.choices)) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.vary and options.choices are for sirnet_sweep and sirnet_limit");
    } else if (options.choices && g_strv_length((char **)options.choices) % 2) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.choices ends with a name; follow each name with its value");
    } else if (options.threads > SN_MAX_THREADS) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.threads is %u; use at most %d", options.threads, SN_MAX_THREADS);
    }
    sn_check_cancelled(&call.context->core, &call.err);
    return call.err.status == SN_OK ? perform(&call, pipeline, scenario->scenario, &options) : NULL;
}

sirnet_results *sirnet_run(const sirnet_scenario *scenario, const sirnet_options *options)
{
    return run_with(sn_pipeline_run, scenario, options);
}

sirnet_results *sirnet_sweep(const sirnet_scenario *scenario, const sirnet_options *options)
{
    return run_with(sn_pipeline_sweep, scenario, options);
}

sirnet_results *sirnet_limit(const sirnet_scenario *scenario, const sirnet_options *options)
{
    return run_with(sn_pipeline_limit, scenario, options);
}

sirnet_results *sirnet_check(const sirnet_scenario *scenario)
{
    if (!scenario) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(scenario->context);
    g_autoptr(sirnet_results) results = sn_results_new(scenario->context, sn_sink_memory());
    results->summary = sn_check_scenario(scenario->scenario, results->text, &call.err);
    return results->summary ? g_steal_pointer(&results) : NULL;
}
