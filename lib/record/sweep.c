/* A sweep: its points run side by side or in groups, each with a recorder, and go into the recording in order. */
#include "record/points.h"
#include "record/recorder.h"
#include "study/search.h"

/* What may be under way or waiting, for each that runs: single points, or longer stretches. */
enum { AHEAD = 4, STRETCHES_AHEAD = 2 };

typedef struct sweeping {
    sn_session *session;
    const GArray *starts; /* of the stretches */
    sn_ordered pool;
    uint32_t at_once;
    double updates;
} sweeping;

static uint32_t start_of(const sweeping *all, uint32_t turn)
{
    return g_array_index(all->starts, uint32_t, turn);
}

static sn_status keep_table(void *tables, const char *name, const char *header, const char *rows, sn_error *err)
{
    json_object_set_new(tables, name, json_pack("{ss ss}", "header", header, "rows", rows));
    return err->status;
}

/* Points of one stretch that run together. */
typedef struct group {
    sweeping *all;
    uint32_t turn, count;
    uint32_t places[SN_MAX_MEMBERS];
    sn_experiment *experiments[SN_MAX_MEMBERS];
    sn_recorder *recorders[SN_MAX_MEMBERS];
} group;

static void *build_member(void *context, uint32_t i, G_GNUC_UNUSED uint32_t thread, sn_error *err)
{
    group *own = context;
    sn_session *session = own->all->session;
    const sn_study *study = session->recording.study;
    sn_experiment *experiment = own->experiments[i] =
        sn_study_build(study, sn_shard_point(sn_recording_points(&session->recording), own->places[i]), NULL, err);
    if (experiment) {
        experiment->traced_trials = study->traces ? experiment->traced_trials : 0;
        sn_thin_trace(experiment, (double)SN_TRACE_ROWS / study->sweep->points);
        own->recorders[i] = sn_recorder_new(session, experiment, own->places[i], 0, &own->all->pool, own->turn, err);
        own->recorders[i]->holds_all = start_of(own->all, own->turn + 1) > start_of(own->all, own->turn) + 1;
        session->done += own->recorders[i]->score.trials * experiment->plan.slots; /* those of a checkpoint */
    }
    return NULL;
}

static void *finish_member(void *context, uint32_t i, G_GNUC_UNUSED uint32_t thread, sn_error *err)
{
    group *own = context;
    sn_recorder *recorder = own->recorders[i];
    const sn_experiment *experiment = own->experiments[i];
    own->all->session->done += (recorder->trials.count - recorder->score.trials) * experiment->plan.slots;
    json_t *tables = json_object();
    g_autoptr(json_t) answers = json_pack("{so so}", "exact", sn_scalar_answers(experiment), "tables", tables);
    g_autoptr(json_t) unused_summary = json_object();
    sn_recorder_finish(recorder, unused_summary, &(sn_tables){tables, keep_table}, err);
    g_autofree char *line = json_dumps(answers, JSON_COMPACT);
    g_string_append_printf(recorder->held[SN_PART_ANSWERS], "%s\n", line);
    return NULL;
}

static void run_group(group *own, uint32_t threads, sn_error *err)
{
    sn_ordered building = {own, build_member, .end = own->count, .ahead = own->count, .in_order = true};
    sn_ordered finishing = {own, finish_member, .end = own->count, .ahead = own->count, .in_order = true};
    if (sn_ordered_run(&building, threads, err) == SN_OK &&
        sn_recorders_run(own->recorders, own->count, threads, err) == SN_OK) {
        sn_ordered_run(&finishing, threads, err);
    }
    for (uint32_t i = 0; i < own->count; i++) {
        sn_experiment_free(own->experiments[i]);
    }
}

static double operations_between(const sweeping *all, uint32_t first_turn, uint32_t end_turn)
{
    double operations = 0;
    for (uint32_t place = start_of(all, first_turn); place < start_of(all, end_turn); place++) {
        operations += sn_facts_at(all->session, place)->operations;
    }
    return operations;
}

/* The others can get only so far ahead, so a stretch that outweighs them takes the threads that would wait for it. */
static uint32_t threads_for(const sweeping *all, uint32_t turn)
{
    const uint32_t reach = SN_MIN(turn + all->pool.ahead * all->at_once, all->pool.end);
    const double share = operations_between(all, turn, turn + 1) / SN_MAX(operations_between(all, turn, reach), 1);
    const uint32_t by_share = (uint32_t)(share * all->session->recording.study->threads + 0.25);
    return SN_MAX(by_share, sn_threads_for_point(all->session, all->at_once, all->pool.end - turn));
}

/* Returns the recorders of its points, in order. */
static void *run_stretch(void *context, uint32_t turn, G_GNUC_UNUSED uint32_t thread, sn_error *err)
{
    sweeping *all = context;
    const uint32_t first = start_of(all, turn);
    const uint32_t end = start_of(all, turn + 1);
    const uint32_t threads = threads_for(all, turn);
    GPtrArray *recorders = g_ptr_array_new_with_free_func((GDestroyNotify)sn_recorder_free);
    g_ptr_array_set_size(recorders, (int)(end - first));
    for (uint32_t place = first; place < end && err->status == SN_OK; place++) {
        if (recorders->pdata[place - first]) {
            continue;
        }
        const sn_grouping *grouping = &sn_facts_at(all->session, place)->grouping;
        group own = {all, turn, .count = 1, .places = {place}};
        for (uint32_t other = place + 1; other < end && own.count < grouping->most; other++) {
            if (!recorders->pdata[other - first] &&
                sn_can_group(grouping, &sn_facts_at(all->session, other)->grouping)) {
                own.places[own.count++] = other;
            }
        }
        run_group(&own, threads, err);
        for (uint32_t i = 0; i < own.count; i++) {
            recorders->pdata[own.places[i] - first] = own.recorders[i];
        }
    }
    return recorders;
}

static void commit_stretch(void *context, G_GNUC_UNUSED uint32_t turn, void *item, sn_error *err)
{
    sweeping *all = context;
    const GPtrArray *recorders = item;
    for (size_t i = 0; i < recorders->len && err->status == SN_OK; i++) {
        sn_recorder *recorder = recorders->pdata[i];
        if (sn_recorder_drain(recorder, err) == SN_OK) {
            sn_recording_commit(&all->session->recording, &recorder->score, err);
        }
        all->updates += recorder->score.tally[SN_TALLY_UPDATES];
    }
}

static void run_points(sn_session *session, uint32_t points, sn_error *err)
{
    const sn_recording *recording = &session->recording;
    const uint32_t done = recording->scores->len;
    double work = 0;
    for (uint32_t turn = done; turn < points; turn++) {
        const sn_point_facts *facts = sn_facts_at(session, turn);
        work += (double)facts->trials * (facts->own_slots ? facts->own_slots : recording->study->slots);
    }
    if (sn_recording_is_range(recording)) {
        work /= sn_shard_size(sn_recording_points(recording), recording->origin.shard.count);
    }
    g_autoptr(GArray) starts = sn_cut_stretches(session, points);
    const uint32_t stretches = starts->len - 1;
    const uint32_t ahead = stretches < points - done ? STRETCHES_AHEAD : AHEAD;
    sweeping all = {
        session,
        starts,
        {&all, run_stretch, commit_stretch, (GDestroyNotify)g_ptr_array_unref, 0, stretches, ahead, .in_order = true},
        sn_points_at_once(session, stretches)};
    sn_session_start_work(session, work);
    sn_ordered_run(&all.pool, all.at_once, err);
    const double rate =
        SN_MAX(all.updates - recording->under_way.tally[SN_TALLY_UPDATES], 0) / sn_session_seconds(session);
    sn_session_stop_work(session);
    sn_session_account(session, "{so si sI}", "updates_per_s", sn_json_number(rate), "resumed_points", (int)done,
                       "resumed_trials", (json_int_t)recording->under_way.trials);
}

static void record(sn_session *session, sn_error *err)
{
    const GArray *scores = session->recording.scores;
    const sn_shard shard = session->recording.origin.shard;
    const sn_shard share = sn_recording_points(&session->recording);
    const uint32_t points = sn_shard_size(share, session->recording.study->sweep->points);
    if (sn_recording_is_range(&session->recording)) {
        g_string_append_printf(session->text, "Shard %u/%u has part %u of %u of the trials of point %u.\n", shard.index,
                               shard.count, shard.index / share.count + 1, sn_shard_size(share, shard.count),
                               share.index);
    } else if (shard.count && !points) {
        g_string_append_printf(session->text, "Shard %u/%u has no point, since --precision keeps each point whole.\n",
                               shard.index, shard.count);
    } else if (shard.count) {
        g_string_append_printf(session->text, "Shard %u/%u has %u of the points.\n", shard.index, shard.count, points);
    }
    if (scores->len) {
        g_string_append_printf(session->text, "Resuming with %u of %u points done.\n", scores->len, points);
    }
    run_points(session, points, err);
    if (sn_session_close(session, scores->len > 0, err) && sn_sweep_conclude(session, err) != SN_OK) {
        g_string_append_printf(session->text, "%u of %u points are done. ", scores->len, points);
        sn_describe_resuming(session);
    }
}

json_t *sn_sweep_study(const sn_study *study, const sn_request *request, sn_error *err)
{
    sn_session session = sn_session_new(request, study->first, study, sn_study_summary(study));
    if (sn_session_begin(&session, err)) {
        record(&session, err);
    }
    return sn_session_end(&session);
}

json_t *sn_pipeline_sweep(const sn_scenario *scenario, const sn_request *request, sn_error *err)
{
    g_autoptr(sn_sweep) sweep = sn_requested_sweep(scenario, request, sn_search_options, "limit", err);
    if (sweep && !sweep->axis_count && !sn_sweep_option(sweep, "precision")) {
        sn_fail(err, SN_BAD_INPUT, "%s: nothing is varied; add --vary KEY=A,B,C, or a 'sweep:' block", scenario->file);
        return NULL;
    }
    g_autoptr(sn_study) study = sweep ? sn_study_new(g_steal_pointer(&sweep), NULL, request->threads, err) : NULL;
    if (!study) {
        return NULL;
    }
    study->placement = request->placement;
    return sn_sweep_study(study, request, err);
}
