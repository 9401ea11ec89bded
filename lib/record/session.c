#include "record/session.h"

#include "base/clock.h"
#include "plugin/plugin.h"
#include "record/summary.h"
#include "study/describe.h"
#include "study/rows.h"
#include "util/limits.h"

void sn_observer_say(const sn_observer *observer, GString *text)
{
    if (observer->say && text->len) {
        observer->say(observer->context, text->str);
    }
    g_string_truncate(text, 0);
}

void sn_observer_progress(const sn_observer *observer, const atomic_uint_fast64_t *done, double total)
{
    if (observer->progress) {
        observer->progress(observer->context, done, total);
    }
}

sn_session sn_session_new(const sn_request *request, const sn_experiment *first, const sn_study *study, json_t *summary)
{
    sn_session session = {
        request, summary, g_string_new(NULL), {request->sink, first, study, .origin.shard = request->shard}};
    sn_origin *origin = &session.recording.origin;
    g_strlcpy(origin->kind, !study ? "run" : study->searches ? "search" : "sweep", sizeof origin->kind);
    g_strlcpy(origin->placement, request->placement ? request->placement : "", sizeof origin->placement);
    if (study) {
        sn_describe_study(study, session.text);
    } else {
        sn_describe_setting(first, summary, session.text);
    }
    return session;
}

static sn_status open_executor(sn_session *session, sn_error *err)
{
    const sn_recording *recording = &session->recording;
    const uint32_t nodes = recording->study ? recording->study->most_nodes : recording->first->plan.nodes;
    const sn_executor *executor = session->request->executor;
    g_autofree char *file = g_filename_display_basename(recording->first->scenario->file);
    json_t *resumed = recording->checkpoint ? json_integer((json_int_t)recording->under_way.trials) : NULL;
    json_object_set_new(session->summary, "run",
                        json_pack("{ss si si si so* ss}", "isa", sn_isa_name(), "processes", 0, "hosts", 1, "restarts",
                                  0, "resumed_trials", resumed, "scenario", file));
    const double began = sn_seconds();
    if (executor) {
        session->executor_is_open =
            !executor->open || executor->open(executor->context, nodes, session->summary, session->text, err) == SN_OK;
    } else {
        g_string_append(session->text, session->request->merged_shards ? "" : "Running in process.\n");
    }
    sn_session_account(session, "{sf}", "startup_seconds", sn_seconds() - began);
    return err->status;
}

/* Refuses at once the work whose tables could not be kept. A limit keeps no row for each trial. */
static void require_room(const sn_recording *recording, sn_error *err)
{
    enum { ROW_BYTES = 200 };
    const sn_study *study = recording->study;
    if (!sn_sink_is_memory(recording->sink) || (study && study->searches)) {
        return;
    }
    const double trials = study ? (double)study->most_trials * study->sweep->points : recording->origin.trials.count;
    const size_t final_bytes = !study || study->keeps_finals ? sn_state_length(recording->first) * sizeof(double) : 0;
    sn_require_memory(trials * (double)(ROW_BYTES + final_bytes), (sn_where){recording->first->scenario->file, 0},
                      "keeping the results", "run fewer trials, or give a folder to write to", err);
}

static sn_status claim(sn_session *session, json_t **complete, sn_error *err)
{
    const sn_request *request = session->request;
    sn_recording *recording = &session->recording;
    if (request->shard.count && sn_sink_is_memory(recording->sink)) {
        return sn_fail(err, SN_BAD_INPUT, "a shard is merged from its folder; give it one to write to");
    }
    const char *folder = sn_sink_path(recording->sink);
    g_autoptr(GDir) files = request->resume && folder ? g_dir_open(folder, 0, NULL) : NULL;
    const bool reopens = files && g_dir_read_name(files);
    const char *stem = request->merged_shards ? "merged" : recording->first->scenario->file;
    if (err->status == SN_OK && sn_sink_claim(recording->sink, stem, reopens, err) == SN_OK && reopens) {
        *complete = sn_session_reopen(session, err);
    }
    return err->status;
}

bool sn_session_begin(sn_session *session, sn_error *err)
{
    sn_recording *recording = &session->recording;
    g_autofree char *identity = sn_work_identity(recording->first, recording->study, err);
    g_strlcpy(recording->origin.identity, identity, sizeof recording->origin.identity);
    json_t *complete = NULL;
    require_room(recording, err);
    if (claim(session, &complete, err) != SN_OK || (!complete && sn_recording_read(recording, err) != SN_OK)) {
        g_string_truncate(session->text, 0);
    } else if (!complete) {
        sn_observer_say(&session->request->observer, session->text);
        if (open_executor(session, err) == SN_OK && sn_recording_open(recording, err) == SN_OK) {
            return true;
        }
        sn_session_close(session, true, err);
        if (!recording->checkpoint) { /* so that the same command can be given again */
            sn_sink_remove(recording->sink, "*");
        }
    }
    json_decref(session->summary);
    session->summary = complete;
    return false;
}

void sn_session_start_work(sn_session *session, double work)
{
    sn_observer_say(&session->request->observer, session->text);
    sn_observer_progress(&session->request->observer, &session->done, work);
    session->began = sn_seconds();
}

double sn_session_seconds(const sn_session *session)
{
    return session->earlier_s + sn_seconds() - session->began;
}

void sn_session_stop_work(sn_session *session)
{
    sn_session_account(session, "{sf}", "seconds", sn_session_seconds(session));
    sn_observer_progress(&session->request->observer, NULL, 0);
}

bool sn_session_close(sn_session *session, bool worth_keeping, sn_error *err)
{
    const sn_executor *executor = session->request->executor;
    if (session->executor_is_open && executor->close) {
        executor->close(executor->context, session->summary, err);
    }
    const bool resumed = session->recording.checkpoint;
    if (err->status != SN_BAD_INPUT || (worth_keeping && !resumed && !session->request->merged_shards)) {
        return true;
    }
    if (!resumed) {
        sn_sink_remove(session->recording.sink, "*");
    }
    json_decref(g_steal_pointer(&session->summary));
    return false;
}

static void mark(json_t *summary, const sn_error *err)
{
    json_object_set_new(summary, "complete", json_boolean(err->status == SN_OK));
    if (err->status != SN_OK) {
        json_object_update_new(summary, json_pack("{sn so}", "fingerprint", "error", sn_json_string(err->message)));
    }
}

sn_status sn_session_finish(sn_session *session, sn_error *err)
{
    const sn_observer *observer = &session->request->observer;
    sn_recording *recording = &session->recording;
    sn_move_node_arrays(session->summary, recording->sink, err);
    const char *name = sn_recording_is_range(recording) ? sn_recording_name(recording, SN_PART_TRACE) : NULL;
    g_autoptr(GBytes) trace = name ? sn_sink_bytes(recording->sink, name) : NULL;
    if (trace) { /* merging checks the trace against this */
        sn_session_account(session, "{sI}", "trace_bytes", (json_int_t)g_bytes_get_size(trace));
    }
    if (session->request->merged_shards) {
        sn_session_account(session, "{si}", "shards", (int)session->request->merged_shards);
    }
    mark(session->summary, err);
    if (observer->draw) {
        observer->draw(recording->sink, session->summary, err);
        mark(session->summary, err); /* the report may have filled the disk */
    }
    g_autofree char *text = sn_summary_text(session->summary);
    sn_sink_put(recording->sink, "summary.json", text, strlen(text), err);
    if (err->status == SN_OK) {
        sn_recording_tidy(recording, err);
    }
    return err->status;
}

void sn_describe_resuming(sn_session *session)
{
    const sn_recording *recording = &session->recording;
    const char *folder = sn_sink_path(recording->sink);
    if (!folder) {
        return;
    }
    if (session->request->merged_shards) {
        sn_append_path(g_string_append(session->text, "To start again, repeat the merge with --resume --out"), folder);
        g_string_append_c(session->text, '\n');
        return;
    }
    const char *command = recording->study && recording->study->searches ? "limit" : recording->origin.kind;
    g_string_append_printf(session->text, "To go on:\n  sirnet %s --resume", command);
    sn_append_path(session->text, folder);
    if (recording->study) {
        sn_append_plugins(session->text, recording->study);
    } else if (sn_plugin_of(recording->first->rule)) {
        sn_append_path(g_string_append(session->text, " --plugin"), sn_plugin_of(recording->first->rule)->path);
    }
    g_string_append_c(session->text, '\n');
}

json_t *sn_session_end(sn_session *session)
{
    sn_observer_say(&session->request->observer, session->text);
    g_string_free(session->text, true);
    sn_recording_clear(&session->recording);
    return session->summary;
}
