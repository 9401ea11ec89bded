/* A run: one point, whose tables have no point column, and whose summary describes its first trial. */
#include "record/recorder.h"
#include "record/summary.h"
#include "run/trace.h"

typedef struct model_files {
    sn_sink *sink;
    char *name;
    sn_stream_file open;
} model_files;

static sn_status put_table(void *context, const char *name, const char *header, const char *rows, sn_error *err)
{
    g_autofree char *text = g_strconcat(header, "\n", rows, NULL);
    return err->status ? err->status : sn_sink_put(((model_files *)context)->sink, name, text, strlen(text), err);
}

static sn_status append_to_file(void *context, const char *name, const void *bytes, size_t length, sn_error *err)
{
    model_files *files = context;
    if (g_strcmp0(files->name, name) != 0 && sn_file_close(&files->open, err) == SN_OK &&
        sn_sink_put(files->sink, name, "", 0, err) == SN_OK) { /* that makes its folder */
        g_free(files->name);
        files->name = g_strdup(name);
        sn_sink_open(files->sink, name, &files->open, err);
    }
    return err->status ? err->status : sn_file_write(&files->open, bytes, length, err);
}

static void describe_trace(const sn_recorder *recorder, json_t *summary)
{
    const sn_plan *plan = &recorder->job.experiment->plan;
    const bool thinned = plan->trace_full && recorder->reached.longest_traced > plan->trace_full;
    json_object_set_new(
        summary, "trace",
        json_pack("{so sI sI so}", "columns", sn_trace_columns(recorder->job.experiment), "trials",
                  (json_int_t)(recorder->job.traced_end - recorder->session->recording.origin.trials.first), "every",
                  (json_int_t)plan->trace_every, "thinned_from_slot",
                  thinned ? json_integer(plan->trace_full) : json_null()));
}

/* It keeps what there is, even if `err` holds a failure. */
static void finish_files(sn_recorder *recorder, sn_error *err)
{
    sn_session *session = recorder->session;
    const sn_experiment *experiment = recorder->job.experiment;
    const uint64_t trials = recorder->score.trials;
    if (trials) {
        sn_summary_add_first(session->summary, experiment, recorder->blocks[SN_BLOCK_FIRST_RESULT],
                             recorder->blocks[SN_BLOCK_FIRST_ROWS]);
    }
    sn_summary_add_totals(session->summary, experiment, &recorder->score);
    describe_trace(recorder, session->summary);
    model_files files = {session->recording.sink};
    sn_recorder_finish(recorder, session->summary, &(sn_tables){&files, put_table, append_to_file}, err);
    const bool is_open = files.open.file;
    if (sn_file_close(&files.open, err) != SN_OK && is_open) {
        sn_sink_remove(files.sink, files.name);
    }
    g_free(files.name);
    sn_recorder_drain(recorder, err);
    sn_recording_close(&session->recording, trials, err);
}

static void record(sn_session *session, const sn_experiment *experiment, sn_error *err)
{
    const sn_recording *recording = &session->recording;
    g_autoptr(sn_recorder) recorder = sn_recorder_new(session, experiment, 0, 0, NULL, 0, err);
    const uint32_t done = (uint32_t)recorder->score.trials;
    session->earlier_s = recorder->reached.seconds;
    sn_session_start_work(session, (double)(recording->origin.trials.count - done) * experiment->plan.slots);
    sn_recorders_run(&recorder, 1, session->request->threads, err);
    const double rate = recorder->score.tally[SN_TALLY_UPDATES] / sn_session_seconds(session);
    sn_session_stop_work(session);
    sn_session_account(session, "{so ss}", "updates_per_s", sn_json_number(rate), "identity",
                       recording->origin.identity);
    if (!recording->origin.shard.count && recording->origin.trials.count < experiment->trials) {
        sn_session_account(session, "{sI}", "only_trial", (json_int_t)recording->origin.trials.first);
    }
    if (recording->checkpoint && err->status != SN_BAD_INPUT) {
        const int trial = (int)(recording->origin.trials.first + done);
        const int slot = recording->checkpoint->resumed_slot;
        sn_session_account(session, "{s{si si}}", "resumed", "trial", trial, "slot", slot);
        g_string_append_printf(session->text, "Resumed at trial %d, slot %d.\n", trial, slot);
    }
    sn_session_account(session, "{so*}", "shard", sn_shard_json(recording->origin.shard));
    const bool has_trials = recorder->score.trials > 0;
    finish_files(recorder, err);
    const bool live = json_object_get(session->summary, "live");
    if (!sn_session_close(session, has_trials || live, err)) {
        return;
    }
    const char *folder = sn_sink_path(recording->sink);
    g_autoptr(GString) results = g_string_new(NULL);
    if (err->status == SN_OK && has_trials) { /* while the summary has all its lists */
        sn_describe_results(experiment, session->summary, results);
    }
    if (sn_session_finish(session, err) == SN_OK) {
        g_string_append(session->text, results->str);
    } else if (err->status != SN_BAD_INPUT && folder) {
        g_string_append_printf(session->text, "What was recorded is in %s, marked incomplete%s", folder,
                               live ? "; 'sirnet replay' checks it.\n" : ". ");
        if (!live) {
            sn_describe_resuming(session);
        }
    }
}

json_t *sn_pipeline_trials(const sn_experiment *experiment, uint32_t first, uint32_t count, json_t *summary,
                           const sn_request *request, sn_error *err)
{
    sn_session session = sn_session_new(request, experiment, NULL, summary);
    session.recording.origin.trials = (sn_trial_range){.first = first, .count = count};
    const sn_shard shard = request->shard;
    if (shard.count) {
        g_string_append_printf(session.text,
                               count ? "Shard %u/%u has trials %u to %u.\n"
                                     : "Shard %u/%u has no trial, since there are more shards than trials.\n",
                               shard.index, shard.count, first, first + count - 1);
    }
    if (sn_session_begin(&session, err)) {
        record(&session, experiment, err);
    }
    return sn_session_end(&session);
}

static sn_trial_range requested_trials(const sn_experiment *experiment, const sn_request *request, sn_error *err)
{
    if (request->one_trial && request->shard.count) {
        sn_fail(err, SN_BAD_INPUT, "--trial and --shard each choose the trials; leave one out");
    } else if (request->one_trial && request->trial >= experiment->trials) {
        sn_fail(err, SN_BAD_INPUT, "--trial is %u, but the scenario's trials run from 0 to %u; add --set trials=%u",
                request->trial, experiment->trials - 1, request->trial + 1);
    } else if (request->one_trial) {
        return (sn_trial_range){.first = request->trial, .count = 1};
    } else if (request->shard.count && sn_refuse_free_schedule(experiment, err) == SN_OK) {
        return sn_shard_trials(request->shard, 1, experiment->trials);
    }
    return (sn_trial_range){.first = 0, .count = experiment->trials};
}

json_t *sn_pipeline_run(const sn_scenario *scenario, const sn_request *request, sn_error *err)
{
    g_autoptr(sn_experiment) experiment = sn_experiment_new(scenario, err);
    if (!experiment) {
        return NULL;
    }
    const sn_trial_range trials = requested_trials(experiment, request, err);
    const sn_executor *executor = request->executor;
    if (err->status == SN_OK && executor && executor->prepare) {
        executor->prepare(executor->context, experiment, err);
    }
    return err->status == SN_OK
               ? sn_pipeline_trials(experiment, trials.first, trials.count, sn_summary_new(experiment), request, err)
               : NULL;
}
