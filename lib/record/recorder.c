#include "record/recorder.h"

#include "base/clock.h"
#include "cli/options.h"
#include "formats/npy_write.h"
#include "record/summary.h"
#include "record/tables.h"
#include "run/trace.h"

static sn_status take_result(void *context, const sn_result *result, sn_error *err)
{
    sn_recorder *recorder = context;
    const sn_experiment *experiment = recorder->job.experiment;
    if (recorder->fold->trials == 0) {
        memcpy(recorder->first_result, result, sn_result_bytes(experiment));
        sn_summary_add_first(recorder->summary, experiment, result, recorder->first_rows);
    }
    if (result->trial < recorder->job.traced_end) {
        recorder->longest_traced = SN_MAX(recorder->longest_traced, result->slots);
    }
    sn_fold_add(recorder->fold, experiment, result);
    if (experiment->model->accumulator) {
        experiment->model->accumulator->add(recorder->gathered, experiment, result);
    }
    sn_trials_row(experiment, result, recorder->text);
    if (sn_file_drain(&recorder->trials, recorder->text, err) != SN_OK) {
        return err->status;
    }
    return sn_file_write(&recorder->finals, sn_result_state(result), sn_state_length(experiment) * sizeof(double), err);
}

static size_t rows_bytes(const sn_experiment *experiment)
{
    return sn_trace_column_count(experiment) * experiment->plan.nodes * sizeof(double);
}

static size_t gathered_bytes(const sn_experiment *experiment)
{
    return experiment->model->accumulator ? experiment->model->accumulator->bytes(experiment) : 0;
}

static void prepare(sn_recorder *recorder, const sn_experiment *experiment, uint32_t first, uint32_t count,
                    const char *folder, json_t *summary)
{
    double *first_rows = g_malloc0(rows_bytes(experiment));
    *recorder = (sn_recorder){
        .job = {.experiment = experiment,
                .first = first,
                .count = count,
                .traced_end = first + SN_MIN(experiment->traced_trials, count),
                .final = first_rows,
                .deliver = take_result,
                .context = recorder},
        .first = first,
        .count = count,
        .folder = folder,
        .summary = summary,
        .fold = sn_fold_new(experiment),
        .gathered = g_malloc0(gathered_bytes(experiment)),
        .text = g_string_new(NULL),
        .first_result = g_malloc0(sn_result_bytes(experiment)),
        .first_rows = first_rows,
        .began = sn_seconds(),
    };
}

static void open_tables(sn_recorder *recorder, sn_error *err)
{
    const sn_experiment *experiment = recorder->job.experiment;
    const char *folder = recorder->folder;
    sn_trials_header(experiment, recorder->text);
    char header[SN_NPY_HEADER];
    sn_npy_header(header, (size_t[]){0, experiment->plan.nodes, experiment->plan.width}, sn_final_axes(experiment),
                  experiment->is_complex);
    if (sn_file_open(&recorder->trials, folder, "trials.csv", err) == SN_OK &&
        sn_file_drain(&recorder->trials, recorder->text, err) == SN_OK &&
        sn_file_open(&recorder->finals, folder, "final.npy", err) == SN_OK &&
        sn_file_write(&recorder->finals, header, sizeof header, err) == SN_OK) {
        recorder->job.trace = sn_trace_open(experiment, folder, recorder->first, err);
    }
}

sn_status sn_recorder_open(sn_recorder *recorder, const sn_experiment *experiment, uint32_t first, uint32_t count,
                           const char *folder, json_t *summary, sn_error *err)
{
    prepare(recorder, experiment, first, count, folder, summary);
    if (sn_scenario_save(experiment->scenario, folder, err) == SN_OK) {
        open_tables(recorder, err);
    }
    recorder->began = sn_seconds();
    return err->status;
}

/* A run's files come out the same each time, so a checkpoint need only say how much of each is done. */
typedef struct position {
    uint64_t scenario_digest;
    uint64_t trials_bytes, finals_bytes, trace_bytes; /* 0 in the first checkpoint, which holds only its position */
    double seconds;
    uint32_t first, count;
    int64_t longest_traced;
} position;

typedef struct kept {
    const char *name;
    void *memory;
    size_t bytes;
} kept;

enum { KEPT = 4 };

static void list_kept(const sn_recorder *recorder, kept list[KEPT])
{
    const sn_experiment *experiment = recorder->job.experiment;
    list[0] = (kept){"fold", recorder->fold, sn_fold_bytes(experiment)};
    list[1] = (kept){"gathered", recorder->gathered, gathered_bytes(experiment)};
    list[2] = (kept){"first result", recorder->first_result, sn_result_bytes(experiment)};
    list[3] = (kept){"first rows", recorder->first_rows, rows_bytes(experiment)};
}

double sn_recorder_seconds(const sn_recorder *recorder)
{
    return recorder->earlier_s + sn_seconds() - recorder->began;
}

static bool save_is_due(void *context)
{
    return sn_seconds() >= ((sn_recorder *)context)->next_save;
}

static sn_status save(void *context, sn_checkpoint *checkpoint, sn_error *err)
{
    sn_recorder *recorder = context;
    const double began = sn_seconds();
    const position reached = {recorder->scenario_digest,
                              sn_file_sync(&recorder->trials, err),
                              sn_file_sync(&recorder->finals, err),
                              sn_trace_sync(recorder->job.trace, err),
                              sn_recorder_seconds(recorder),
                              recorder->first,
                              recorder->count,
                              recorder->longest_traced};
    sn_checkpoint_put(checkpoint, "position", 0, &reached, sizeof reached);
    kept list[KEPT];
    list_kept(recorder, list);
    for (size_t i = 0; i < KEPT; i++) {
        sn_checkpoint_put(checkpoint, list[i].name, 0, list[i].memory, list[i].bytes);
    }
    if (err->status == SN_OK) {
        sn_checkpoint_save(checkpoint, recorder->folder, true, err);
    }
    const double now = sn_seconds();
    /* One that takes over half a second puts the next off in proportion, so that they stay a small share. */
    recorder->next_save = now + recorder->save_every_s * SN_MAX(1, 2 * (now - began));
    return err->status;
}

sn_status sn_recorder_keep_checkpoints(sn_recorder *recorder, double every_s, sn_error *err)
{
    recorder->job.save_is_due = save_is_due;
    recorder->job.save = save;
    recorder->save_every_s = every_s;
    recorder->next_save = sn_seconds() + every_s;
    if (err->status != SN_OK || recorder->job.resumed) {
        return err->status;
    }
    recorder->scenario_digest = sn_saved_scenario_digest(recorder->folder);
    const position start = {recorder->scenario_digest, .first = recorder->first, .count = recorder->count};
    g_autoptr(sn_checkpoint) checkpoint = sn_checkpoint_new();
    sn_checkpoint_put(checkpoint, "position", 0, &start, sizeof start);
    sn_checkpoint_save(checkpoint, recorder->folder, false, err);
    recorder->began = sn_seconds();
    return err->status;
}

static void reopen_tables(sn_recorder *recorder, const position *reached, sn_error *err)
{
    sn_stream_file trace = {0};
    sn_file_reopen(&recorder->trials, recorder->folder, "trials.csv", reached->trials_bytes, err);
    sn_file_reopen(&recorder->finals, recorder->folder, "final.npy", reached->finals_bytes, err);
    sn_file_reopen(&trace, recorder->folder, sn_trace_name(recorder->job.experiment), reached->trace_bytes, err);
    recorder->job.trace = sn_trace_into(recorder->job.experiment, trace, recorder->job.first);
}

sn_status sn_recorder_resume(sn_recorder *recorder, const sn_experiment *experiment, sn_checkpoint *checkpoint,
                             const char *folder, json_t *summary, sn_error *err)
{
    position reached = {0};
    sn_checkpoint_take(checkpoint, "position", 0, &reached, sizeof reached, err);
    prepare(recorder, experiment, reached.first, reached.count, folder, summary);
    recorder->job.resumed = checkpoint;
    recorder->scenario_digest = sn_saved_scenario_digest(folder);
    if (err->status != SN_OK || reached.scenario_digest != recorder->scenario_digest) {
        return sn_fail(err, SN_BAD_INPUT,
                       "the scenario or data in %s have changed since its checkpoint; undo that, or run afresh",
                       folder);
    }
    if (!reached.trials_bytes) {
        const char *tables[] = {"trials.csv", "final.npy", sn_trace_name(experiment)};
        for (size_t i = 0; i < SN_COUNT(tables); i++) {
            g_autofree char *path = g_build_filename(folder, tables[i], NULL);
            remove(path);
        }
        open_tables(recorder, err);
        return err->status;
    }
    kept list[KEPT];
    list_kept(recorder, list);
    for (size_t i = 0; i < KEPT; i++) {
        sn_checkpoint_take(checkpoint, list[i].name, 0, list[i].memory, list[i].bytes, err);
    }
    if (err->status != SN_OK) {
        return err->status;
    }
    recorder->earlier_s = reached.seconds;
    recorder->longest_traced = (int32_t)reached.longest_traced;
    recorder->job.first += (uint32_t)recorder->fold->trials;
    recorder->job.count -= (uint32_t)recorder->fold->trials;
    if (recorder->fold->trials) {
        recorder->job.final = NULL;
        sn_summary_add_first(summary, experiment, recorder->first_result, recorder->first_rows);
    }
    reopen_tables(recorder, &reached, err);
    return err->status;
}

static void describe_trace(const sn_recorder *recorder)
{
    const sn_plan *plan = &recorder->job.experiment->plan;
    const bool thinned = plan->trace_full && recorder->longest_traced > (int32_t)plan->trace_full;
    json_object_set_new(recorder->summary, "trace",
                        json_pack("{so sI sI so}", "columns", sn_trace_columns(recorder->job.experiment), "trials",
                                  (json_int_t)(recorder->job.traced_end - recorder->first), "every",
                                  (json_int_t)plan->trace_every, "thinned_from_slot",
                                  thinned ? json_integer(plan->trace_full) : json_null()));
}

typedef struct model_files {
    const char *folder;
    char *name;
    sn_stream_file open;
} model_files;

static sn_status put_table(void *context, const char *name, const char *header, const char *rows, sn_error *err)
{
    g_autofree char *text = g_strconcat(header, "\n", rows, NULL);
    return err->status ? err->status : sn_file_put(((model_files *)context)->folder, name, text, strlen(text), err);
}

static sn_status append_to_file(void *context, const char *name, const void *bytes, size_t length, sn_error *err)
{
    model_files *files = context;
    if (g_strcmp0(files->name, name) != 0 && sn_file_close(&files->open, err) == SN_OK &&
        sn_file_put(files->folder, name, "", 0, err) == SN_OK) {
        g_free(files->name);
        files->name = g_strdup(name);
        sn_file_reopen(&files->open, files->folder, name, 0, err);
    }
    return err->status ? err->status : sn_file_write(&files->open, bytes, length, err);
}

static void finish_files(sn_recorder *recorder, sn_error *err)
{
    const sn_experiment *experiment = recorder->job.experiment;
    sn_npy_close(&recorder->finals, (size_t[]){recorder->fold->trials, experiment->plan.nodes, experiment->plan.width},
                 sn_final_axes(experiment), experiment->is_complex, err);
    g_string_truncate(recorder->text, 0);
    sn_curves_header(recorder->text);
    sn_curves_rows(experiment, recorder->fold, "", recorder->text);
    sn_file_put(recorder->folder, "curves.csv", recorder->text->str, recorder->text->len, err);
    sn_summary_add_totals(recorder->summary, experiment, recorder->fold);
    describe_trace(recorder);
    if (experiment->model->accumulator && err->status == SN_OK) {
        model_files files = {recorder->folder};
        const sn_tables tables = {&files, put_table, append_to_file};
        if (experiment->model->accumulator->finish(recorder->gathered, experiment, recorder->summary, &tables, err) &&
            files.open.file) {
            remove(files.open.path);
        }
        sn_file_close(&files.open, err);
        g_free(files.name);
    }
}

sn_status sn_recorder_close(sn_recorder *recorder, sn_error *err)
{
    sn_trace_close(recorder->job.trace, err);
    sn_file_close(&recorder->trials, err);
    if (recorder->job.resumed && err->status == SN_BAD_INPUT) {
        sn_file_close(&recorder->finals, err);
    } else {
        finish_files(recorder, err);
    }
    g_free(recorder->first_rows);
    g_free(recorder->first_result);
    g_free(recorder->fold);
    g_free(recorder->gathered);
    g_string_free(recorder->text, true);
    return err->status;
}
