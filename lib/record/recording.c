#include "record/recording.h"

#include "formats/npy.h"
#include "plugin/plugin.h"
#include "record/curves.h"
#include "run/trace.h"
#include "study/saved.h"

#include <unistd.h>
#include <xxhash.h>

static const char JOURNAL[] = "journal/scores.bin";

sn_shard sn_recording_points(const sn_recording *recording)
{
    const uint32_t points = recording->study ? recording->study->sweep->points : 1;
    const sn_shard shard = recording->origin.shard;
    return sn_recording_is_range(recording) ? (sn_shard){.index = shard.index % points, .count = points} : shard;
}

char *sn_work_identity(const sn_experiment *experiment, const sn_study *study, sn_error *err)
{
    if (study) {
        return g_strdup(study->identity);
    }
    g_autoptr(GPtrArray) plugins = g_ptr_array_new();
    if (sn_plugin_of(experiment->rule)) {
        g_ptr_array_add(plugins, (void *)sn_plugin_of(experiment->rule));
    }
    return sn_scenario_identity(experiment->scenario, plugins, err);
}

json_t *sn_complete_summary(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_autoptr(json_t) summary = json_load_file(path, 0, NULL);
    return json_is_true(json_object_get(summary, "complete")) ? g_steal_pointer(&summary) : NULL;
}

sn_checkpoint *sn_origin_load(const char *folder, sn_origin *origin, sn_error *err)
{
    g_autoptr(sn_checkpoint) checkpoint = sn_checkpoint_load(folder, err);
    if (!checkpoint || sn_checkpoint_take(checkpoint, "origin", 0, origin, sizeof *origin, err) != SN_OK) {
        return NULL;
    }
    origin->identity[sizeof origin->identity - 1] = '\0';
    origin->kind[sizeof origin->kind - 1] = '\0';
    origin->placement[sizeof origin->placement - 1] = '\0';
    if (origin->shard.index >= SN_MAX(origin->shard.count, 1) || origin->shard.count > SN_MAX_SHARDS) {
        sn_checkpoint_misfit(err);
        return NULL;
    }
    return g_steal_pointer(&checkpoint);
}

const char *sn_recording_name(const sn_recording *recording, sn_part part)
{
    const sn_study *study = recording->study;
    const char *names[SN_PARTS] = {
        [SN_PART_TRIALS] = "trials.csv",
        [SN_PART_CURVES] = "curves.csv",
        [SN_PART_TRACE] = !study || study->traces ? sn_trace_name(recording->first) : NULL,
        [SN_PART_FINALS] = !study || study->keeps_finals ? "final.npy" : NULL,
        [SN_PART_ANSWERS] = study ? "journal/answers.jsonl" : NULL,
        [SN_PART_RESULTS] = sn_recording_is_range(recording) ? SN_RESULTS_FILE : NULL,
    };
    return study && study->searches ? NULL : names[part];
}

static void write_header(const sn_recording *recording, sn_part part, GString *text)
{
    const sn_study *study = recording->study;
    g_string_assign(text, study && part <= SN_PART_TRACE ? "point," : "");
    if (part == SN_PART_TRIALS) {
        sn_trials_header(study ? study->measures : recording->first->measures, text);
        g_string_append(text, study ? ",success\n" : "\n");
    } else if (part == SN_PART_CURVES) {
        g_string_append(text, SN_CURVES_HEADER);
    } else if (part == SN_PART_TRACE) {
        sn_trace_header(recording->first, text);
    } else if (part == SN_PART_FINALS) {
        g_string_set_size(text, SN_NPY_HEADER);
        sn_npy_header(text->str, (size_t[]){0, recording->first->plan.nodes, recording->first->plan.width},
                      sn_final_axes(recording->first), recording->first->is_complex);
    }
}

static uint64_t checksum_of(const sn_score *score)
{
    return XXH3_64bits(score, offsetof(sn_score, checksum));
}

/* A search's probes come in any order. */
static bool is_next(const sn_recording *recording, const sn_score *score)
{
    const sn_study *study = recording->study;
    return !study || (score->point < study->sweep->points &&
                      (study->searches ||
                       score->point == sn_shard_point(sn_recording_points(recording), recording->scores->len)));
}

/* A kill can leave any file short, so a score counts only if all its bytes are there. Returns the first part that lacks
 * some, or else counts them and returns SN_PARTS. */
static sn_part count_bytes(sn_recording *recording, const sn_score *score, const uint64_t *sizes)
{
    for (sn_part part = 0; part < SN_PARTS; part++) {
        if (score->bytes[part] > sizes[part] - SN_MIN(recording->ends[part], sizes[part])) {
            return part;
        }
    }
    for (sn_part part = 0; part < SN_PARTS; part++) {
        recording->ends[part] += score->bytes[part];
    }
    return SN_PARTS;
}

sn_status sn_recording_read(sn_recording *recording, sn_error *err)
{
    recording->scores = g_array_new(false, false, sizeof(sn_score));
    uint64_t sizes[SN_PARTS] = {0};
    g_autoptr(GString) header = g_string_new(NULL);
    for (sn_part part = 0; part < SN_PARTS; part++) {
        const char *name = sn_recording_name(recording, part);
        g_autoptr(GBytes) bytes = name && recording->checkpoint ? sn_sink_bytes(recording->sink, name) : NULL;
        sizes[part] = bytes ? g_bytes_get_size(bytes) : 0;
        write_header(recording, part, header);
        recording->ends[part] = recording->starts[part] = header->len;
    }
    if (!recording->checkpoint) {
        return SN_OK;
    }
    g_autoptr(FILE) journal = sn_sink_read(recording->sink, JOURNAL);
    sn_score score;
    while (journal && fread(&score, sizeof score, 1, journal) == 1 && score.checksum == checksum_of(&score) &&
           is_next(recording, &score) && count_bytes(recording, &score, sizes) == SN_PARTS) {
        g_array_append_val(recording->scores, score);
    }
    if (!sn_checkpoint_part(recording->checkpoint, "score", 0) ||
        sn_checkpoint_take(recording->checkpoint, "score", 0, &score, sizeof score, err) != SN_OK ||
        !is_next(recording, &score)) {
        return err->status;
    }
    const sn_part lacking = count_bytes(recording, &score, sizes);
    recording->has_under_way = lacking == SN_PARTS;
    recording->under_way = recording->has_under_way ? score : (sn_score){0};
    /* No interruption does this. A sweep loses only one point by it, but a run would lose everything. */
    if (!recording->has_under_way && !recording->study) {
        return sn_fail(err, SN_BAD_INPUT,
                       "%s/%s: it is missing, or shorter than at the checkpoint; run the scenario afresh",
                       sn_sink_path(recording->sink), sn_recording_name(recording, lacking));
    }
    return SN_OK;
}

sn_status sn_recording_load(sn_recording *recording, sn_error *err)
{
    if (sn_sink_claim(recording->sink, NULL, true, err) == SN_OK) {
        recording->checkpoint = sn_origin_load(sn_sink_path(recording->sink), &recording->origin, err);
    }
    return recording->checkpoint ? sn_recording_read(recording, err) : err->status;
}

/* Keeps the stream's first `length` bytes, with the header written over their start. */
static void open_at(const sn_recording *recording, const char *name, GString *header, uint64_t length,
                    sn_stream_file *stream, sn_error *err)
{
    const bool keeps_rows = length > header->len;
    if (keeps_rows) {
        sn_file_reopen(stream, sn_sink_path(recording->sink), name, err);
    } else if (!strchr(name, '/') ||
               sn_sink_put(recording->sink, name, "", 0, err) == SN_OK) { /* that makes its folder */
        sn_sink_open(recording->sink, name, stream, err);
    }
    if (err->status == SN_OK && sn_file_drain(stream, header, err) == SN_OK && keeps_rows &&
        (fseeko(stream->file, (off_t)length, SEEK_SET) != 0 || ftruncate(fileno(stream->file), (off_t)length) != 0)) {
        sn_fail(err, SN_FAILED, "cannot write %s: %m", stream->path);
    }
}

static sn_status save_origin(const sn_recording *recording, sn_error *err)
{
    g_autoptr(sn_checkpoint) checkpoint = sn_checkpoint_new();
    sn_checkpoint_put(checkpoint, "origin", 0, &recording->origin, sizeof recording->origin);
    return sn_checkpoint_save(checkpoint, sn_sink_path(recording->sink), false, err);
}

sn_status sn_recording_open(sn_recording *recording, sn_error *err)
{
    const char *folder = sn_sink_path(recording->sink);
    if (folder && !recording->checkpoint && save_origin(recording, err) != SN_OK) {
        return err->status;
    }
    g_autoptr(GBytes) saved = sn_sink_bytes(recording->sink, "scenario.yaml");
    if (!saved) {
        sn_scenario_save(recording->study ? recording->study->saved : recording->first->scenario, recording->sink, err);
    }
    g_autoptr(GString) header = g_string_new(NULL);
    if (folder && recording->study && err->status == SN_OK) {
        open_at(recording, JOURNAL, header, (uint64_t)recording->scores->len * sizeof(sn_score),
                &recording->parts[SN_PARTS], err);
    }
    for (sn_part part = 0; part < SN_PARTS && err->status == SN_OK; part++) {
        if (sn_recording_name(recording, part)) {
            write_header(recording, part, header);
            open_at(recording, sn_recording_name(recording, part), header, recording->ends[part],
                    &recording->parts[part], err);
        }
    }
    return err->status;
}

/* The tables go first, since the journal vouches for them. */
static sn_status flush(sn_recording *recording, bool durable, sn_error *err)
{
    for (const sn_stream_file *part = recording->parts; part <= recording->parts + SN_PARTS; part++) {
        FILE *file = part->file;
        if (file && (fflush(file) != 0 || ferror(file) || (durable && fdatasync(fileno(file)) != 0))) {
            return sn_fail(err, SN_FAILED, "cannot write %s: %m; free some space, and go on with --resume", part->path);
        }
    }
    return err->status;
}

sn_status sn_recording_commit(sn_recording *recording, const sn_score *score, sn_error *err)
{
    sn_stream_file *journal = &recording->parts[SN_PARTS];
    sn_score entry = *score;
    entry.checksum = checksum_of(score);
    if (journal->file && flush(recording, false, err) == SN_OK &&
        sn_file_write(journal, &entry, sizeof entry, err) == SN_OK) {
        flush(recording, false, err);
    }
    if (err->status == SN_OK) {
        g_array_append_val(recording->scores, entry);
    }
    return err->status;
}

sn_status sn_recording_save(sn_recording *recording, const sn_score *score, sn_checkpoint *checkpoint, sn_error *err)
{
    sn_checkpoint_put(checkpoint, "origin", 0, &recording->origin, sizeof recording->origin);
    sn_checkpoint_put(checkpoint, "score", 0, score, sizeof *score);
    if (flush(recording, true, err) != SN_OK) {
        return err->status;
    }
    return sn_checkpoint_save(checkpoint, sn_sink_path(recording->sink), true, err);
}

sn_status sn_recording_close(sn_recording *recording, uint64_t trials, sn_error *err)
{
    const sn_experiment *first = recording->first;
    sn_stream_file *trace = &recording->parts[SN_PART_TRACE];
    if (trace->file && first->binary_trace) {
        const size_t width = sn_trace_width(first);
        const size_t rows = (size_t)SN_MAX(ftello(trace->file) - SN_NPY_HEADER, 0) / (width * sizeof(double));
        sn_npy_close(trace, (size_t[]){rows, width}, 2, false, err);
    }
    sn_npy_close(&recording->parts[SN_PART_FINALS], (size_t[]){trials, first->plan.nodes, first->plan.width},
                 sn_final_axes(first), first->is_complex, err);
    for (size_t part = 0; part <= SN_PARTS; part++) {
        sn_file_close(&recording->parts[part], err);
    }
    return err->status;
}

void sn_recording_tidy(sn_recording *recording, sn_error *err)
{
    sn_sink_remove(recording->sink, "checkpoint.??????"); /* half of one, which a kill left */
    if (!recording->origin.shard.count) {
        sn_sink_remove(recording->sink, "checkpoint");
        sn_sink_remove(recording->sink, "journal/*");
    } else if (sn_sink_path(recording->sink)) {
        save_origin(recording, err);
    }
}

void sn_recording_clear(sn_recording *recording)
{
    for (size_t part = 0; part <= SN_PARTS; part++) {
        sn_file_close(&recording->parts[part], &(sn_error){0}); /* whatever mattered was closed before */
    }
    g_clear_pointer(&recording->scores, g_array_unref);
    g_clear_pointer(&recording->checkpoint, sn_checkpoint_free);
}
