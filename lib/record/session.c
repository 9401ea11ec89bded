#include "record/session.h"

#include "base/clock.h"
#include "record/summary.h"
#include "util/limits.h"

void sn_session_say(sn_session *session)
{
    const sn_observer *observer = &session->request->observer;
    if (observer->say && session->text->len) {
        observer->say(observer->context, session->text->str);
    }
    g_string_truncate(session->text, 0);
}

static bool is_used(const char *folder)
{
    g_autoptr(GDir) files = folder ? g_dir_open(folder, 0, NULL) : NULL;
    return files && g_dir_read_name(files);
}

static json_t *complete_summary(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_autoptr(json_t) summary = json_load_file(path, 0, NULL);
    return json_is_true(json_object_get(summary, "complete")) ? g_steal_pointer(&summary) : NULL;
}

static sn_origin origin_of(json_t *summary)
{
    json_t *sweep = json_object_get(summary, "sweep");
    const char *identity =
        json_string_value(json_object_get(sweep ? sweep : json_object_get(summary, "run"), "identity"));
    sn_origin origin = {0};
    g_strlcpy(origin.identity, identity ? identity : "", sizeof origin.identity);
    json_unpack(sweep, "{s[ii]}", "shard", &origin.shard.index, &origin.shard.count);
    return origin;
}

/* Refuses a folder that was started for other work. Returns its summary if it is complete. */
static json_t *reopen(sn_session *session, sn_error *err)
{
    sn_recording *recording = &session->recording;
    const char *folder = sn_sink_path(recording->sink);
    g_autoptr(json_t) complete = complete_summary(folder);
    sn_origin found = origin_of(complete);
    if (!complete && !(recording->checkpoint = sn_origin_load(folder, &found, err))) {
        return NULL;
    }
    if (strcmp(found.identity, recording->origin.identity) != 0) {
        sn_fail(err, SN_BAD_INPUT,
                "%s holds another %s: it began with other settings or data, plug-ins or version; to go on with that "
                "one, undo any change to its files and give only the folder and --resume, or else choose another --out",
                folder, session->kind);
    } else if (found.shard.index != recording->origin.shard.index ||
               found.shard.count != recording->origin.shard.count) {
        sn_fail(err, SN_BAD_INPUT,
                "%s was started with another --shard; give the same, or only the folder and --resume", folder);
    } else if (session->request->one_trial) {
        sn_fail(err, SN_BAD_INPUT, "a resumed run keeps its trials; leave out --trial");
    }
    recording->origin = found;
    return err->status == SN_OK ? g_steal_pointer(&complete) : NULL;
}

void sn_session_account(sn_session *session, json_t *facts)
{
    json_object_update_new(json_object_get(session->summary, "run"), facts);
}

static sn_status open_executor(sn_session *session, uint32_t nodes, sn_error *err)
{
    const sn_executor *executor = session->request->executor;
    json_object_set_new(session->summary, "run",
                        json_pack("{ss si si si}", "isa", sn_isa_name(), "processes", 0, "hosts", 1, "restarts", 0));
    const double began = sn_seconds();
    if (executor) {
        session->executor_is_open =
            !executor->open || executor->open(executor->context, nodes, session->summary, session->text, err) == SN_OK;
    } else {
        g_string_append(session->text, nodes ? "Running in process.\n" : "");
    }
    sn_session_account(session, json_pack("{sf}", "startup_seconds", sn_seconds() - began));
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
    const double trials = study ? (double)study->most_trials * study->sweep->points : recording->origin.count;
    const size_t final_bytes = !study || study->keeps_finals ? sn_state_length(recording->first) * sizeof(double) : 0;
    sn_require_memory(trials * (double)(ROW_BYTES + final_bytes), (sn_where){recording->first->scenario->file, 0},
                      "keeping the results", "run fewer trials, or give a folder to write to", err);
}

bool sn_session_begin(sn_session *session, const char *identity, uint32_t nodes, sn_error *err)
{
    sn_recording *recording = &session->recording;
    g_strlcpy(recording->origin.identity, identity, sizeof recording->origin.identity);
    const bool reopens = session->request->resume && is_used(sn_sink_path(recording->sink));
    const char *scenario = recording->first->scenario->file;
    json_t *complete = NULL;
    require_room(recording, err);
    if (sn_sink_claim(recording->sink, nodes ? scenario : "merged", reopens, err) == SN_OK && reopens) {
        complete = reopen(session, err);
    }
    if (complete) {
        g_string_printf(session->text, "The %s in %s is complete already.\n", session->kind,
                        sn_sink_path(recording->sink));
    } else if (err->status != SN_OK || sn_recording_read(recording, err) != SN_OK) {
        g_string_truncate(session->text, 0);
    } else {
        sn_session_say(session);
        if (open_executor(session, nodes, err) == SN_OK && sn_recording_open(recording, err) == SN_OK) {
            return true;
        }
        sn_session_close(session, true, err);
    }
    json_decref(session->summary);
    session->summary = complete;
    return false;
}

static void show_progress(const sn_session *session, const atomic_uint_fast64_t *done, double work)
{
    const sn_observer *observer = &session->request->observer;
    if (observer->progress) {
        observer->progress(observer->context, done, work);
    }
}

void sn_session_start_work(sn_session *session, double work)
{
    sn_session_say(session);
    show_progress(session, &session->done, work);
    session->began = sn_seconds();
}

double sn_session_seconds(const sn_session *session)
{
    return session->earlier_s + sn_seconds() - session->began;
}

void sn_session_stop_work(sn_session *session)
{
    sn_session_account(session, json_pack("{sf}", "seconds", sn_session_seconds(session)));
    show_progress(session, NULL, 0);
}

sn_status sn_session_run(sn_session *session, sn_job *job, uint32_t threads, sn_error *err)
{
    const sn_executor *executor = session->request->executor;
    return executor ? executor->run(executor->context, job, err) : sn_run_in_process(job, threads, err);
}

bool sn_session_close(sn_session *session, bool worth_keeping, sn_error *err)
{
    if (session->executor_is_open) {
        session->request->executor->close(session->request->executor->context, session->summary, err);
        session->executor_is_open = false;
    }
    const bool resumed = session->recording.checkpoint;
    if (err->status != SN_BAD_INPUT || (worth_keeping && !resumed)) {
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
        g_autofree char *cause = g_utf8_make_valid(err->message, -1);
        json_object_update_new(summary, json_pack("{sn ss}", "fingerprint", "error", cause));
    }
}

sn_status sn_session_finish(sn_session *session, sn_error *err)
{
    const sn_observer *observer = &session->request->observer;
    mark(session->summary, err);
    if (observer->finishing) {
        observer->finishing(observer->context, session->summary, err);
        mark(session->summary, err); /* the report may have filled the disk */
    }
    g_autofree char *text = sn_summary_text(session->summary);
    sn_sink_put(session->recording.sink, "summary.json", text, strlen(text), err);
    if (err->status == SN_OK) {
        sn_recording_tidy(&session->recording, err);
    }
    return err->status;
}

json_t *sn_session_end(sn_session *session)
{
    sn_session_say(session);
    g_string_free(session->text, true);
    sn_recording_clear(&session->recording);
    return session->summary;
}
