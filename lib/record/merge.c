/* There may be more shards than a process may have files open, so each is read in turn. Whole points are copied to
 * where they belong, and ranges of trials go through the pipeline again. */
#include "record/points.h"
#include "record/summary.h"

static sn_status place_folders(sn_shard_set *shards, char **folders, size_t count, sn_error *err)
{
    for (size_t i = 0; i < count; i++) {
        sn_origin origin = {0};
        g_autoptr(sn_checkpoint) checkpoint = sn_origin_load(folders[i], &origin, &(sn_error){0});
        const sn_shard shard = origin.shard;
        if (!checkpoint || !shard.count || strcmp(origin.kind, "search") == 0) {
            return sn_fail(err, SN_BAD_INPUT,
                           "%s is no shard of this version; give the folders that 'sirnet run' or 'sirnet sweep' wrote "
                           "with --shard I/N",
                           folders[i]);
        }
        if (i == 0) {
            shards->origin = origin;
            shards->count = shard.count;
            shards->folders = g_new0(char *, shard.count);
        }
        if (strcmp(origin.identity, shards->origin.identity) != 0) {
            return sn_fail(err, SN_BAD_INPUT,
                           "%s belongs to another %s than %s: the settings, data, plug-ins or version differ; compare "
                           "their scenario.yaml, and run one again",
                           folders[i], origin.kind, folders[0]);
        }
        if (shard.count != shards->count) {
            return sn_fail(err, SN_BAD_INPUT, "%s is one of %u shards, but %s is one of %u; give those of one split",
                           folders[i], shard.count, folders[0], shards->count);
        }
        if (shards->folders[shard.index]) {
            return sn_fail(err, SN_BAD_INPUT, "shard %u/%u is repeated, in %s and %s; give it once", shard.index,
                           shard.count, shards->folders[shard.index], folders[i]);
        }
        shards->folders[shard.index] = folders[i];
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    for (uint32_t index = 0; index < shards->count && missing->len < 200; index++) {
        if (!shards->folders[index]) {
            sn_append_item(missing, "%u/%u", index, shards->count);
        }
    }
    return missing->len ? sn_fail(err, SN_BAD_INPUT, "%zu of the %u shards %s missing (%s%s); run and add them",
                                  shards->count - count, shards->count, shards->count - count == 1 ? "is" : "are",
                                  missing->str, missing->len < 200 ? "" : "...")
                        : SN_OK;
}

static void read_shard(const sn_shard_set *shards, uint32_t index, sn_score *scores, sn_error *err)
{
    const char *folder = shards->folders[index];
    g_autoptr(sn_sink) sink = sn_sink_folder(folder);
    g_auto(sn_recording) recording = {sink, shards->study->first, shards->study};
    if (sn_recording_load(&recording, err) != SN_OK) {
        return;
    }
    const uint32_t points = sn_shard_size(recording.origin.shard, shards->study->sweep->points);
    if (recording.scores->len < points) {
        sn_fail(err, SN_BAD_INPUT, "%s is unfinished, with %u of its %u points; give it to 'sirnet sweep --resume'",
                folder, recording.scores->len, points);
    }
    for (size_t turn = 0; turn < recording.scores->len; turn++) {
        scores[sn_score_at(recording.scores, turn)->point] = *sn_score_at(recording.scores, turn);
    }
}

static void copy_bytes(const sn_context *context, FILE *from, const char *folder, sn_stream_file *to, uint64_t offset,
                       uint64_t length, sn_error *err)
{
    char buffer[1 << 16];
    if (fseeko(to->file, (off_t)offset, SEEK_SET) != 0) {
        sn_fail(err, SN_FAILED, "cannot write %s: %m; free some space, or choose another folder with --out", to->path);
    }
    while (length > 0 && err->status == SN_OK) {
        const size_t got = from ? fread(buffer, 1, SN_MIN(length, sizeof buffer), from) : 0;
        if (!got) {
            sn_fail(err, SN_FAILED, "a table in %s ends early; run that shard again", folder);
        }
        sn_check_cancelled(context, err);
        sn_file_write(to, buffer, got, err);
        length -= got;
    }
}

static void copy_points(const sn_shard_set *shards, const sn_score *scores, sn_recording *whole, sn_error *err)
{
    const uint32_t points = shards->study->sweep->points;
    g_autofree uint64_t *offsets = g_new(uint64_t, ((size_t)points + 1) * SN_PARTS); /* [point][part] */
    memcpy(offsets, whole->starts, sizeof whole->starts);
    for (size_t i = 0; i < (size_t)points * SN_PARTS; i++) {
        offsets[i + SN_PARTS] = offsets[i] + scores[i / SN_PARTS].bytes[i % SN_PARTS];
    }
    for (uint32_t index = 0; index < shards->count && err->status == SN_OK; index++) {
        g_autoptr(sn_sink) sink = sn_sink_folder(shards->folders[index]);
        for (sn_part part = 0; part < SN_PARTS; part++) {
            const char *name = sn_recording_name(whole, part);
            g_autoptr(FILE) from = name ? sn_sink_read(sink, name) : NULL;
            if (from) {
                fseeko(from, (off_t)whole->starts[part], SEEK_SET);
            }
            for (size_t point = index; name && point < points; point += shards->count) {
                copy_bytes(whole->first->scenario->context, from, shards->folders[index], &whole->parts[part],
                           offsets[point * SN_PARTS + part], scores[point].bytes[part], err);
            }
        }
    }
    for (uint32_t point = 0; point < points && err->status == SN_OK; point++) {
        sn_recording_commit(whole, &scores[point], err);
    }
}

static json_t *merge_points(const sn_shard_set *shards, const sn_request *request, sn_error *err)
{
    g_autofree sn_score *scores = g_new(sn_score, shards->study->sweep->points);
    for (uint32_t index = 0; index < shards->count && err->status == SN_OK; index++) {
        read_shard(shards, index, scores, err);
    }
    if (err->status != SN_OK) {
        return NULL;
    }
    sn_session session = sn_session_new(request, shards->study->first, shards->study, sn_study_summary(shards->study));
    if (sn_session_begin(&session, err)) {
        json_object_set_new(session.summary, "run", json_object());
        copy_points(shards, scores, &session.recording, err);
        if (sn_sweep_conclude(&session, err) != SN_OK) {
            sn_describe_resuming(&session);
        }
    }
    return sn_session_end(&session);
}

static json_t *merge_trials(sn_shard_set *shards, const sn_experiment *run, sn_request request, sn_error *err)
{
    for (uint32_t index = 0; index < shards->count; index++) {
        g_autoptr(json_t) summary = sn_complete_summary(shards->folders[index]);
        if (!summary) {
            sn_fail(err, SN_BAD_INPUT, "%s is unfinished; give it to 'sirnet %s --resume'", shards->folders[index],
                    shards->origin.kind);
            return NULL;
        }
    }
    request.executor = &(sn_executor){.context = shards, .run = sn_run_saved_trials};
    return run ? sn_pipeline_trials(run, 0, run->trials, sn_summary_new(run), &request, err)
               : sn_sweep_study(shards->study, &request, err);
}

static json_t *merge(sn_shard_set *shards, const sn_scenario *scenario, sn_request request, sn_error *err)
{
    const bool is_run = strcmp(shards->origin.kind, "run") == 0;
    g_autoptr(sn_experiment) run = is_run ? sn_experiment_new(scenario, err) : NULL;
    sn_sweep *sweep = is_run ? NULL : sn_sweep_new(scenario, NULL, err);
    g_autoptr(sn_study) study = shards->study = sweep ? sn_study_new(sweep, NULL, 0, err) : NULL;
    g_autofree char *identity = run || study ? sn_work_identity(run, study, err) : NULL;
    if (err->status != SN_OK || g_strcmp0(identity, shards->origin.identity) != 0) {
        sn_fail(err, SN_BAD_INPUT,
                "%s or its data has changed since the shard ran, or another version of sirnet ran it; undo the change, "
                "or merge with that version",
                scenario->file);
        return NULL;
    }
    request.merged_shards = shards->count;
    return is_run || sn_splits_trials(study, shards->count) ? merge_trials(shards, run, request, err)
                                                            : merge_points(shards, &request, err);
}

json_t *sn_pipeline_merge(const sn_context *context, char **folders, size_t count, const sn_request *request,
                          sn_error *err)
{
    sn_shard_set shards = {0};
    json_t *summary = NULL;
    if (place_folders(&shards, folders, count, err) == SN_OK) {
        g_autofree char *path = g_build_filename(shards.folders[0], "scenario.yaml", NULL);
        g_autoptr(sn_scenario) scenario = sn_scenario_load(context, path, err);
        summary = scenario ? merge(&shards, scenario, *request, err) : NULL;
    }
    g_free(shards.folders);
    return summary;
}
