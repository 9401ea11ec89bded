/* What --resume makes of a folder that holds something. */
#include "record/session.h"

/* The checkpoint is a folder's first file, so a kill may leave only half of one, under its temporary name. */
static bool never_began(const sn_sink *sink)
{
    g_auto(GStrv) names = sn_sink_names(sink);
    for (char **name = names; *name; name++) {
        if (!g_pattern_match_simple("checkpoint.??????", *name)) {
            return false;
        }
    }
    return true;
}

static sn_origin origin_of(json_t *summary)
{
    json_t *run = json_object_get(summary, "run");
    json_t *sweep = json_object_get(summary, "sweep");
    sn_origin origin = {0};
    g_strlcpy(origin.identity, sn_json_text(sweep ? sweep : run, "identity"), sizeof origin.identity);
    json_unpack(sweep ? sweep : run, "{s[ii]}", "shard", &origin.shard.index, &origin.shard.count);
    json_unpack(run, "{si}", "only_trial", &origin.trials.first);
    origin.trials.count = json_object_get(run, "only_trial") ? 1 : 0;
    return origin;
}

static sn_status refuse_other_work(const sn_session *session, const sn_origin *found, sn_error *err)
{
    const sn_origin *asked = &session->recording.origin;
    const char *folder = sn_sink_path(session->recording.sink);
    if (strcmp(found->identity, asked->identity) != 0) {
        return sn_fail(err, SN_BAD_INPUT,
                       "%s holds another %s: it began with other settings or data, plug-ins or version; to go on with "
                       "that one, undo any change to its files and give only the folder and --resume, or else choose "
                       "another --out",
                       folder, asked->kind);
    }
    if (found->shard.index != asked->shard.index || found->shard.count != asked->shard.count) {
        return sn_fail(err, SN_BAD_INPUT,
                       "%s was started with another --shard; give the same, or only the folder and --resume", folder);
    }
    const bool same_trial = found->trials.first == asked->trials.first &&
                            (found->trials.count == 1 || session->recording.first->trials == 1);
    if (session->request->one_trial && !same_trial) {
        return sn_fail(err, SN_BAD_INPUT, "a resumed run keeps its trials; leave out --trial");
    }
    return SN_OK;
}

static json_t *reopen_complete(sn_session *session, json_t *summary, sn_error *err)
{
    sn_recording *recording = &session->recording;
    const sn_origin found = origin_of(summary);
    if (refuse_other_work(session, &found, err) != SN_OK) {
        return NULL;
    }
    if (!found.shard.count) { /* a kill may have come just after the summary */
        sn_recording_tidy(recording, err);
    }
    g_string_printf(session->text, "The %s in %s is complete already.\n", recording->origin.kind,
                    sn_sink_path(recording->sink));
    return json_incref(summary);
}

json_t *sn_session_reopen(sn_session *session, sn_error *err)
{
    sn_recording *recording = &session->recording;
    const char *folder = sn_sink_path(recording->sink);
    g_autoptr(json_t) complete = sn_complete_summary(folder);
    if (complete) {
        return reopen_complete(session, complete, err);
    }
    if (never_began(recording->sink)) {
        return NULL;
    }
    sn_origin found;
    g_autoptr(sn_checkpoint) checkpoint = sn_origin_load(folder, &found, err);
    if (!checkpoint || refuse_other_work(session, &found, err) != SN_OK) {
        return NULL;
    }
    recording->origin.trials = found.trials;
    if (session->request->merged_shards) {
        sn_sink_remove(recording->sink, "journal/*"); /* the shards have all of it */
    } else {
        recording->checkpoint = g_steal_pointer(&checkpoint);
    }
    /* Half of a file that was being replaced at a kill keeps its temporary name. */
    const char *const halves[] = {"*.json.??????", "*.yaml.??????", "*.html.??????", "*.svg.??????",
                                  "*.csv.??????",  "*.npy.??????",  "*.bin.??????",  "*.jsonl.??????"};
    for (size_t i = 0; i < SN_COUNT(halves); i++) {
        sn_sink_remove(recording->sink, halves[i]);
    }
    return NULL;
}
