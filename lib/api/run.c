/* Run, sweep, limit, worst and merge, for the command and for other programs. */
#include "api/function.h"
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
    sn_progress_watch_stop(&context->watch);
    if (done && context->watch.tell) {
        context->watch.done = done;
        context->watch.total = total;
        sn_progress_watch_start(&context->watch);
    }
}

sn_request sn_results_request(sirnet_results *results)
{
    const sn_request usual = {.observer = {.context = results, .say = keep_text, .progress = follow_progress}};
    sn_request request = results->context->command ? *results->context->command : usual;
    request.sink = results->sink;
    request.observer.draw = sn_sink_is_memory(results->sink) ? NULL : sn_report_write;
    return request;
}

static sirnet_results *results_for(sirnet_context *context, const sirnet_options *options)
{
    sn_sink *sink = options->folder || context->command ? sn_sink_folder(options->folder) : sn_sink_memory();
    if (context->command) {
        context->command->sink = sink;
    }
    sirnet_results *results = sn_results_new(context, sink);
    results->threads = options->threads;
    return results;
}

/* Takes the results, and returns them unless the call failed. */
static sirnet_results *hand_over(const sn_call *call, sirnet_results *results)
{
    if (call->context->command) {
        return results;
    }
    if (call->err.status != SN_OK) {
        sirnet_results_free(results);
        return NULL;
    }
    if (sn_sink_path(results->sink)) { /* gives up the lock, and lets the working directory change */
        sn_results_open(results, sn_sink_path(results->sink));
    }
    return results;
}

static sirnet_results *perform(sn_call *call, sn_pipeline *pipeline, const sn_scenario *scenario,
                               const sirnet_options *options)
{
    sirnet_results *results = results_for(call->context, options);
    sn_request request = sn_results_request(results);
    request.threads = options->threads;
    request.resume = options->resume;
    request.varied = options->vary;
    request.choices = options->choices;
    request.shard = (sn_shard){.index = options->shard, .count = options->shards};
    request.shard_folders = options->shard_folders;
    sn_functions functions = {call->context, options};
    if (!sn_call_options(call, options->env, &functions.env, sizeof functions.env)) {
        return hand_over(call, results);
    }
    const sn_executor executor = sn_functions_executor(&functions);
    request.executor = options->play ? &executor : request.executor;
    call->context->core->calls_functions = options->play != NULL;
    results->summary = pipeline(scenario, &request, &call->err);
    call->context->core->calls_functions = false;
    return hand_over(call, results);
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
    } else if (options.resume && options.play) {
        sn_fail(&call.err, SN_BAD_INPUT,
                "work by a function cannot be resumed, since that may have changed; start it "
                "again in a new folder");
    } else if (pipeline == sn_pipeline_run && (options.vary || options.choices)) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.vary and options.choices are for sirnet_sweep and sirnet_limit");
    } else if (options.choices && g_strv_length((char **)options.choices) % 2) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.choices ends with a name; follow each name with its value");
    } else if (options.threads > SN_MAX_THREADS) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.threads is %u; use at most %d", options.threads, SN_MAX_THREADS);
    } else if (options.shards > SN_MAX_SHARDS || options.shard >= SN_MAX(options.shards, 1)) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.shard is %u of %u; count from 0, and use at most %d shards",
                options.shard, options.shards, SN_MAX_SHARDS);
    } else if (options.shards && pipeline == sn_pipeline_worst) {
        sn_fail(&call.err, SN_BAD_INPUT, "options.shards is for sirnet_run, sirnet_sweep and sirnet_limit");
    } else if (options.shard_folders && (pipeline != sn_pipeline_limit || options.shards)) {
        sn_fail(&call.err, SN_BAD_INPUT,
                "options.shard_folders is for a whole limit; others' shards go to sirnet_merge");
    }
    sn_check_cancelled(call.context->core, &call.err);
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

sirnet_results *sirnet_merge(sirnet_context *context, const char *const *folders, const sirnet_options *given)
{
    if (!context) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(context);
    sirnet_options options = {0};
    if (!sn_call_has(&call, folders ? *folders : NULL, "folders") ||
        !sn_call_options(&call, given, &options, sizeof options)) {
        return NULL;
    }
    sirnet_results *results = results_for(context, &options);
    sn_request request = sn_results_request(results);
    request.resume = options.resume;
    context->core->calls_functions = true; /* it runs no trial, so it lacks none */
    results->summary =
        sn_pipeline_merge(context->core, (char **)folders, g_strv_length((char **)folders), &request, &call.err);
    context->core->calls_functions = false;
    return hand_over(&call, results);
}

sirnet_results *sirnet_worst(const sirnet_scenario *scenario, const sirnet_options *options)
{
    return run_with(sn_pipeline_worst, scenario, options);
}
