#include "record/recorder.h"

#include "base/clock.h"
#include "record/curves.h"
#include "record/points.h"
#include "run/ranges.h"
#include "run/trace.h"

static bool has_turn(const sn_recorder *recorder)
{
    return !recorder->pool || (recorder->pool->next == recorder->turn && !recorder->holds_all);
}

static sn_status drain(sn_recorder *recorder, sn_part part, sn_error *err)
{
    GString *held = recorder->held[part];
    recorder->score.bytes[part] += held->len;
    return held->len ? sn_file_drain(&recorder->session->recording.parts[part], held, err) : SN_OK;
}

sn_status sn_recorder_drain(sn_recorder *recorder, sn_error *err)
{
    for (sn_part part = 0; part < SN_PARTS; part++) {
        drain(recorder, part, err);
    }
    return err->status;
}

/* The trace and the results come on different threads, which share nothing here as each has its own parts. */
static sn_status pass_on(sn_recorder *recorder, sn_part part, sn_error *err)
{
    enum { HELD_BYTES = 2 << 20 };
    sn_ordered *pool = recorder->pool;
    if (pool && ((recorder->held[part]->len > HELD_BYTES && !recorder->holds_all) || pool->failed) &&
        sn_ordered_await_turn(pool, recorder->turn, err) != SN_OK) {
        return err->status;
    }
    return has_turn(recorder) ? drain(recorder, part, err) : SN_OK;
}

static sn_status append(sn_recorder *recorder, sn_part part, const void *bytes, size_t length, sn_error *err)
{
    g_string_append_len(recorder->held[part], bytes, (gssize)length);
    return pass_on(recorder, part, err);
}

static sn_status take_trace(void *recorder, const char *bytes, size_t length, sn_error *err)
{
    return append(recorder, SN_PART_TRACE, bytes, length, err);
}

static size_t block_bytes(const sn_recorder *recorder, size_t block)
{
    const sn_experiment *experiment = recorder->job.experiment;
    const sn_study *study = recorder->session->recording.study;
    const size_t bytes[SN_BLOCKS] = {
        [SN_BLOCK_CURVES] = sn_curves_bytes(experiment),
        [SN_BLOCK_MODEL] = experiment->model->accumulator ? experiment->model->accumulator->bytes(experiment) : 0,
        [SN_BLOCK_RANGES] = sn_ranges_bytes(experiment),
        [SN_BLOCK_FIRST_RESULT] = study ? 0 : sn_result_bytes(experiment),
        [SN_BLOCK_FIRST_ROWS] = study ? 0 : sn_trace_column_count(experiment) * experiment->plan.nodes * sizeof(double),
    };
    return study && study->searches ? 0 : bytes[block];
}

static void keep_for_merging(sn_recorder *recorder, const sn_result *result, sn_error *err)
{
    GString *held = recorder->held[SN_PART_RESULTS];
    sn_saved_block(held, result, sn_result_bytes(recorder->job.experiment));
    if (result->trial == 0 && recorder->blocks[SN_BLOCK_FIRST_ROWS]) {
        sn_saved_block(held, recorder->blocks[SN_BLOCK_FIRST_ROWS], block_bytes(recorder, SN_BLOCK_FIRST_ROWS));
    }
    if (result->trial == 0) {
        sn_saved_block(held, recorder->blocks[SN_BLOCK_RANGES], block_bytes(recorder, SN_BLOCK_RANGES));
    }
    pass_on(recorder, SN_PART_RESULTS, err);
}

static sn_status take_result(void *context, const sn_result *result, sn_error *err)
{
    sn_recorder *recorder = context;
    const sn_experiment *experiment = recorder->job.experiment;
    const sn_study *study = recorder->session->recording.study;
    static const sn_criterion no_tests;
    sn_trial_row row;
    sn_trial_row_fill(&row, result, experiment, study ? study->measures : experiment->measures);
    const bool success = sn_score_add(&recorder->score, study ? &study->criterion : &no_tests, result, &row);
    if (study && study->searches) {
        return SN_OK;
    }
    const bool first = recorder->score.trials == 1;
    if (first && !study) {
        memcpy(recorder->blocks[SN_BLOCK_FIRST_RESULT], result, sn_result_bytes(experiment));
    }
    if (result->trial < recorder->job.traced_end) {
        recorder->reached.longest_traced = SN_MAX(recorder->reached.longest_traced, result->slots);
    }
    sn_curves_add(recorder->blocks[SN_BLOCK_CURVES], experiment, result, first);
    if (experiment->model->accumulator) {
        experiment->model->accumulator->add(recorder->blocks[SN_BLOCK_MODEL], experiment, result);
    }
    GString *text = recorder->held[SN_PART_TRIALS];
    sn_trials_row(result, &row, g_string_append(text, recorder->prefix));
    g_string_append(text, !study ? "\n" : success ? ",1\n" : ",0\n");
    if (sn_recording_is_range(&recorder->session->recording)) {
        keep_for_merging(recorder, result, err);
    }
    pass_on(recorder, SN_PART_TRIALS, err);
    if (err->status != SN_OK || (study && !study->keeps_finals)) {
        return err->status;
    }
    return append(recorder, SN_PART_FINALS, sn_result_state(result), sn_state_length(experiment) * sizeof(double), err);
}

/* A checkpoint that took over half a second puts the next off in proportion, so that they stay a small share. */
static void schedule_save(sn_recorder *recorder, double last_took_s)
{
    const double asked_s = recorder->session->request->checkpoint_s;
    const double every_s = asked_s > 0 ? asked_s : recorder->pool ? 2 : 10;
    recorder->next_save = sn_seconds() + every_s * SN_MAX(1, 2 * last_took_s);
}

static bool save_is_due(void *context)
{
    return has_turn(context) && sn_seconds() >= ((sn_recorder *)context)->next_save;
}

static sn_status save(void *context, sn_checkpoint *checkpoint, sn_error *err)
{
    sn_recorder *recorder = context;
    const double began = sn_seconds();
    recorder->reached.seconds = sn_session_seconds(recorder->session);
    recorder->reached.partial_trace = sn_trace_partial_bytes(recorder->job.trace);
    recorder->saved_trials = recorder->score.trials;
    sn_checkpoint_put(checkpoint, "reached", 0, &recorder->reached, sizeof recorder->reached);
    for (uint32_t block = 0; block < SN_BLOCKS; block++) {
        sn_checkpoint_put(checkpoint, "recorder", block, recorder->blocks[block], block_bytes(recorder, block));
    }
    if (sn_recorder_drain(recorder, err) == SN_OK) {
        sn_recording_save(&recorder->session->recording, &recorder->score, checkpoint, err);
    }
    schedule_save(recorder, sn_seconds() - began);
    return err->status;
}

static void restore(sn_recorder *recorder, sn_error *err)
{
    const sn_recording *recording = &recorder->session->recording;
    sn_checkpoint *checkpoint = recorder->job.resumed = recording->checkpoint;
    recorder->score = recording->under_way;
    recorder->saved_trials = recorder->score.trials;
    sn_checkpoint_take(checkpoint, "reached", 0, &recorder->reached, sizeof recorder->reached, err);
    for (uint32_t block = 0; block < SN_BLOCKS; block++) {
        sn_checkpoint_take(checkpoint, "recorder", block, recorder->blocks[block], block_bytes(recorder, block), err);
    }
}

static sn_trial_range share_of_trials(const sn_recording *recording, const sn_experiment *experiment)
{
    if (!recording->study) {
        return recording->origin.trials;
    }
    return sn_recording_is_range(recording)
               ? sn_shard_trials(recording->origin.shard, recording->study->sweep->points, experiment->trials)
               : (sn_trial_range){.first = 0, .count = experiment->trials};
}

/* A shard traces what the whole would have, but --trial traces its own trial. */
static uint32_t traced_end(const sn_recording *recording, const sn_experiment *experiment, sn_trial_range trials)
{
    const uint32_t traced = recording->study && !recording->study->traces ? 0 : experiment->traced_trials;
    if (sn_recording_is_range(recording)) {
        return CLAMP(traced, trials.first, trials.first + trials.count);
    }
    return trials.first + SN_MIN(traced, trials.count);
}

sn_recorder *sn_recorder_new(sn_session *session, const sn_experiment *experiment, uint32_t place, uint64_t probe,
                             sn_ordered *pool, uint32_t turn, sn_error *err)
{
    const sn_recording *recording = &session->recording;
    const sn_study *study = recording->study;
    const uint32_t point = sn_shard_point(sn_recording_points(recording), place);
    const sn_trial_range trials = share_of_trials(recording, experiment);
    sn_recorder *recorder = g_new(sn_recorder, 1);
    *recorder = (sn_recorder){
        session,
        pool,
        turn,
        .trials = trials,
        .job = {experiment, .traced_end = traced_end(recording, experiment, trials), .deliver = take_result,
                .context = recorder, .slots_done = study && study->searches ? NULL : &session->done,
                .save_is_due = save_is_due, .save = sn_sink_path(recording->sink) ? save : NULL},
    };
    for (size_t block = 0; block < SN_BLOCKS; block++) {
        recorder->blocks[block] = g_malloc0(block_bytes(recorder, block));
    }
    for (size_t part = 0; part < SN_PARTS; part++) {
        recorder->held[part] = g_string_new(NULL);
    }
    if (study) {
        g_snprintf(recorder->prefix, sizeof recorder->prefix, "%u,", point);
        recorder->score = sn_score_new(study, point, experiment);
        recorder->score.settings = probe;
    }
    if (recording->has_under_way && recording->under_way.point == point && recording->under_way.settings == probe) {
        restore(recorder, err);
    }
    return recorder;
}

/* Points the job at the trials to run next. False once there are none. */
static bool next_trials(sn_recorder *recorder)
{
    const sn_recording *recording = &recorder->session->recording;
    sn_job *job = &recorder->job;
    job->ranges = recorder->score.trials ? NULL : recorder->blocks[SN_BLOCK_RANGES];
    if (recording->study && !sn_recording_is_range(recording)) {
        return sn_score_next_trials(&recorder->score, recording->study, job);
    }
    const uint32_t done = (uint32_t)recorder->score.trials;
    job->first = recorder->trials.first + done;
    job->count = recorder->trials.count - done;
    job->final = done ? NULL : recorder->blocks[SN_BLOCK_FIRST_ROWS];
    return job->count > 0;
}

static void begin_jobs(sn_recorder *recorder)
{
    const sn_trace_output output = {recorder, take_trace, recorder->prefix,
                                    sn_sink_path(recorder->session->recording.sink), recorder->reached.partial_trace};
    recorder->job.trace =
        sn_trace_new(recorder->job.experiment, recorder->trials.first + (uint32_t)recorder->score.trials, output);
    schedule_save(recorder, 0);
}

static void end_jobs(sn_recorder *recorder, bool interrupted)
{
    /* The last checkpoint may hold a batch part of the way through, and so is better unless trials have ended since. */
    if (interrupted && recorder->job.save && has_turn(recorder) && recorder->score.trials > recorder->saved_trials) {
        g_autoptr(sn_checkpoint) checkpoint = sn_checkpoint_new();
        save(recorder, checkpoint, &(sn_error){0}); /* if it fails, the one before still serves */
    }
    g_clear_pointer(&recorder->job.trace, sn_trace_free);
}

sn_status sn_recorders_run(sn_recorder *const *recorders, uint32_t count, uint32_t threads, sn_error *err)
{
    const sn_session *session = recorders[0]->session;
    const sn_executor *executor = session->request->executor;
    for (uint32_t i = 0; i < count; i++) {
        begin_jobs(recorders[i]);
    }
    for (bool more = true; more && err->status == SN_OK;) { /* a round of --precision */
        const sn_job *jobs[SN_MAX_MEMBERS];
        uint32_t unfinished = 0;
        for (uint32_t i = 0; i < count; i++) {
            if (next_trials(recorders[i])) {
                jobs[unfinished++] = &recorders[i]->job;
            }
        }
        if (executor && unfinished) {
            executor->run(executor->context, &recorders[0]->job, err);
        } else {
            sn_run_together(jobs, unfinished, threads, err);
        }
        recorders[0]->job.resumed = NULL;
        more = unfinished && session->recording.study;
    }
    for (uint32_t i = 0; i < count; i++) {
        end_jobs(recorders[i], err->status == SN_INTERRUPTED);
    }
    return err->status;
}

/* A sweep of very many points keeps fewer slots of each, unless the scenario says what to record. */
static uint32_t most_curve_rows(const sn_study *study, const sn_experiment *experiment)
{
    enum { WHOLE_UP_TO_POINTS = 1000, ROWS = 100000, LEAST_ROWS = 8 };
    if (!study || study->sweep->points <= WHOLE_UP_TO_POINTS ||
        sn_value_find(experiment->scenario->root, "record.every")) {
        return UINT32_MAX;
    }
    return SN_MAX(ROWS / study->sweep->points, LEAST_ROWS);
}

static void free_blocks(sn_recorder *recorder)
{
    for (size_t block = 0; block < SN_BLOCKS; block++) {
        g_clear_pointer(&recorder->blocks[block], g_free);
    }
}

sn_status sn_recorder_finish(sn_recorder *recorder, json_t *summary, const sn_tables *tables, sn_error *err)
{
    const sn_experiment *experiment = recorder->job.experiment;
    sn_curves_rows(recorder->blocks[SN_BLOCK_CURVES], experiment, recorder->score.trials, recorder->prefix,
                   most_curve_rows(recorder->session->recording.study, experiment), recorder->held[SN_PART_CURVES]);
    if (experiment->model->accumulator && recorder->trials.count && err->status == SN_OK) {
        experiment->model->accumulator->finish(recorder->blocks[SN_BLOCK_MODEL], experiment, summary, tables, err);
    }
    g_autoptr(GString) rows = g_string_new(NULL);
    sn_ranges_rows(recorder->blocks[SN_BLOCK_RANGES], experiment, rows);
    if (rows->len) {
        tables->table(tables->context, "ranges.csv", SN_RANGES_HEADER, rows->str, err);
    }
    free_blocks(recorder); /* a finished point may wait for its turn, and these can be large */
    return err->status;
}

void sn_recorder_free(sn_recorder *recorder)
{
    if (!recorder) {
        return;
    }
    for (size_t part = 0; part < SN_PARTS; part++) {
        g_string_free(recorder->held[part], true);
    }
    free_blocks(recorder);
    g_free(recorder);
}
