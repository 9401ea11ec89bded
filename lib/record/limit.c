/* A limit: a search at each point, side by side. Every probe's score goes into the journal. A resumed search starts
 * again, takes the same steps, and finds those scores there, and the probe that was under way in the checkpoint. In the
 * same way, the whole search finds the scores that its shards left, each of which searched at some of the points. */
#include "worst/limit.h"
#include "record/points.h"
#include "record/recorder.h"

#include <xxhash.h>

enum { AHEAD = 64 };

typedef struct searching {
    sn_session *session;
    const sn_search *search;
    sn_limit *limits;  /* [point] */
    GHashTable *known; /* from the `settings` of each score that was in the journal to that score */
    sn_ordered pool;
    uint32_t at_once;
    pthread_mutex_t journal_lock;
} searching;

/* The search at one point. */
typedef struct probing {
    searching *all;
    uint32_t point, turn;
    atomic_bool retraces; /* it has so far only found scores again, and may yet meet the probe of the checkpoint */
} probing;

static uint32_t threads_now(const searching *all)
{
    return sn_threads_for_point(all->session, all->at_once, all->pool.end - all->pool.next);
}

static uint64_t digest_of(uint32_t point, const GPtrArray *settings)
{
    uint64_t digest = point;
    for (size_t i = 0; i < settings->len; i++) {
        digest = XXH3_64bits_withSeed(settings->pdata[i], strlen(settings->pdata[i]), digest);
    }
    return digest;
}

static sn_status score_probes(void *context, sn_probe *const *probes, sn_experiment *const *experiments, uint32_t count,
                              uint32_t threads, sn_error *err)
{
    probing *own = context;
    searching *all = own->all;
    sn_recorder *recorders[SN_MAX_MEMBERS];
    sn_probe *unknown[SN_MAX_MEMBERS];
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint64_t digest = digest_of(own->point, probes[i]->settings);
        const sn_score *known = g_hash_table_lookup(all->known, &digest);
        if (known) {
            probes[i]->score = *known;
            continue;
        }
        unknown[left] = probes[i];
        recorders[left] = sn_recorder_new(all->session, experiments[i], own->turn, digest, &all->pool, own->turn, err);
        recorders[left++]->holds_all = threads > 0;
    }
    if (!left) {
        return err->status;
    }
    own->retraces = false;
    if (all->pool.failed) {
        sn_fail(err, SN_FAILED, "another point failed");
    }
    sn_recorders_run(recorders, left, threads ? threads : threads_now(all), err);
    pthread_mutex_lock(&all->journal_lock);
    for (uint32_t i = 0; i < left; i++) {
        if (err->status == SN_OK) {
            sn_recording_commit(&all->session->recording, &recorders[i]->score, err);
        }
        unknown[i]->score = recorders[i]->score;
        sn_recorder_free(recorders[i]);
    }
    pthread_mutex_unlock(&all->journal_lock);
    return err->status;
}

/* Probes that run at once have no checkpoint, so they must be short. They go side by side only where the trials of one
 * are too few to share out. */
static sn_room room_ahead(void *context, uint32_t doublings)
{
    const probing *own = context;
    const sn_session *session = own->all->session;
    const sn_point_facts *facts = sn_facts_at(session, own->turn);
    const double that_fit = sn_unsaved_operations(session) / ldexp(facts->operations, (int)doublings);
    if (own->retraces || session->request->executor || facts->by_function || that_fit < 1) {
        return (sn_room){0};
    }
    const uint32_t threads = threads_now(own->all);
    return (sn_room){.together = (uint32_t)fmin(fmin(that_fit, facts->grouping.most), sn_members_that_fit(session)),
                     .side_by_side = threads / ((facts->trials + SN_CHUNK - 1) / SN_CHUNK),
                     .threads = threads};
}

static void *search_point(void *context, uint32_t turn, G_GNUC_UNUSED uint32_t thread, sn_error *err)
{
    searching *all = context;
    const sn_recording *recording = &all->session->recording;
    probing own = {all, sn_shard_point(all->session->request->shard, turn), turn,
                   recording->has_under_way || g_hash_table_size(all->known)};
    const sn_scorer scorer = {&own, score_probes, room_ahead, &all->session->done};
    sn_find_limit(&all->limits[own.point], all->search, recording->study, own.point, &scorer, err);
    return NULL;
}

static void add_worst(sn_session *session, const sn_limit *limits, const sn_search *search, sn_worst_options worst,
                      sn_error *err)
{
    const sn_study *study = session->recording.study;
    const sn_observer *observer = worst.proof_only ? &(sn_observer){0} : &session->request->observer;
    atomic_uint_fast64_t done = 0;
    worst.criterion = sn_sweep_option(study->sweep, "criterion");
    worst.progress = &done;
    if (!worst.proof_only) {
        sn_observer_say(observer, g_string_append(session->text, "Searching for the worst patterns.\n"));
    }
    sn_observer_progress(observer, &done, sn_worst_limits_work(study, &worst));
    sn_add_worst_limits(limits, search, study, &worst, session->summary, err);
    sn_observer_progress(observer, NULL, 0);
    if (err->status == SN_OK) {
        sn_describe_worst_limits(search, study, &worst, session->summary, sn_sink_path(session->recording.sink),
                                 session->text);
    }
}

static void remember(GHashTable *known, const GArray *scores)
{
    for (size_t i = 0; i < scores->len; i++) {
        sn_score *score = g_memdup2(sn_score_at(scores, i), sizeof *score);
        g_hash_table_replace(known, &score->settings, score);
    }
}

static void read_shard(const char *folder, const sn_study *study, GHashTable *known, sn_error *err)
{
    g_autoptr(json_t) summary = sn_complete_summary(folder);
    g_autoptr(sn_sink) sink = sn_sink_folder(folder);
    g_auto(sn_recording) shard = {sink, study->first, study};
    if (!summary || sn_recording_load(&shard, &(sn_error){0}) != SN_OK ||
        strcmp(shard.origin.identity, study->identity) != 0) {
        sn_fail(err, SN_BAD_INPUT,
                "%s is no finished shard of this search; run it again, with the same settings, data and version",
                folder);
        return;
    }
    remember(known, shard.scores);
}

static void record(sn_session *session, const sn_search *search, const sn_worst_options *worst, sn_error *err)
{
    sn_recording *recording = &session->recording;
    const uint32_t points = recording->study->sweep->points;
    g_autofree sn_limit *limits = g_new0(sn_limit, points);
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    const sn_request *request = session->request;
    const uint32_t turns = sn_shard_size(request->shard, points);
    remember(known, recording->scores);
    for (const char *const *folder = request->shard_folders; folder && *folder; folder++) {
        read_shard(*folder, recording->study, known, err);
    }
    if (recording->checkpoint) {
        const bool has_ended = g_hash_table_contains(known, &recording->under_way.settings); /* since the checkpoint */
        sn_session_account(session, "{si sI}", "resumed_probes", (int)recording->scores->len, "resumed_trials",
                           has_ended ? 0 : (json_int_t)recording->under_way.trials);
        g_string_append_printf(session->text, "Resuming with %u of its probes done.\n", recording->scores->len);
    }
    searching all = {session,
                     search,
                     limits,
                     known,
                     {&all, search_point, .end = turns, .ahead = AHEAD},
                     sn_points_at_once(session, turns),
                     PTHREAD_MUTEX_INITIALIZER};
    sn_session_start_work(session, (double)turns * (double)sn_search_work(search));
    if (err->status == SN_OK) {
        sn_ordered_run(&all.pool, all.at_once, err);
    }
    sn_session_stop_work(session);
    sn_recording_close(recording, 0, err);
    if (sn_session_close(session, false, err)) { /* a value within the range may yet have been refused */
        if (err->status == SN_OK && request->shard.count) {
            json_object_set_new(json_object_get(session->summary, "sweep"), "shard", sn_shard_json(request->shard));
        } else if (err->status == SN_OK && sn_record_limits(limits, search, recording->study, recording->sink,
                                                            session->summary, session->text, err) == SN_OK) {
            add_worst(session, limits, search, *worst, err);
        }
        if (sn_session_finish(session, err) != SN_OK) {
            sn_describe_resuming(session);
        }
    }
    for (uint32_t point = 0; point < points; point++) {
        sn_limit_clear(&limits[point]);
    }
}

static json_t *search_sweep(sn_sweep *sweep, sn_search *search, const sn_request *request,
                            const sn_worst_options *worst, sn_error *err)
{
    g_autofree char *from = sn_search_setting(search, search->from);
    g_autofree char *to = sn_search_setting(search, search->to);
    g_autoptr(sn_study) study = sn_study_new(sweep, (const char *[]){from, to, NULL}, request->threads, err);
    if (!study || (!worst->proof_only && sn_check_worst_limits(search, study, err) != SN_OK)) {
        return NULL;
    }
    study->placement = request->placement;
    sn_search_learn_step(search, study);
    sn_session session = sn_session_new(request, study->first, study, sn_study_summary(study));
    g_string_append_printf(session.text, "Searching %s from %.15g to %.15g for where %g%% of the trials succeed.\n",
                           search->key, search->from, search->to, 100 * search->share);
    if (sn_session_begin(&session, err)) {
        record(&session, search, worst, err);
    }
    return sn_session_end(&session);
}

/* Takes the choices that are for the worst case, and returns the others. The caller frees the list, but not its texts.
 */
static const char **take_worst_choices(const char *const *choices, sn_worst_options *worst, sn_error *err)
{
    const char *const bounds[] = {"max_losses", "max_idle", "budget", NULL};
    GPtrArray *others = g_ptr_array_new();
    bool bounded = false;
    for (; choices && *choices; choices += 2) {
        if (strcmp(choices[0], "worst") == 0) {
            worst->proof_only = g_ascii_strcasecmp(choices[1], "true") != 0;
            if (worst->proof_only && g_ascii_strcasecmp(choices[1], "false") != 0) {
                sn_fail(err, SN_BAD_INPUT, "worst is '%.60s'; write true or false", choices[1]);
            }
        } else if (g_strv_contains(bounds, choices[0])) {
            bounded = true;
            sn_worst_choose(worst, choices[0], choices[1], err);
        } else {
            g_ptr_array_add(others, (void *)choices[0]);
            g_ptr_array_add(others, (void *)choices[1]);
        }
    }
    if (bounded && worst->proof_only) {
        sn_fail(err, SN_BAD_INPUT, "--max-losses, --max-idle and --budget are for --worst; add that, or remove them");
    }
    g_ptr_array_add(others, NULL);
    return (const char **)g_ptr_array_free(others, false);
}

json_t *sn_pipeline_limit(const sn_scenario *scenario, const sn_request *whole, sn_error *err)
{
    sn_worst_options worst = sn_requested_worst(whole);
    worst.any_failure = worst.proof_only = true;
    worst.budget /= 10; /* for each of many values */
    g_autofree const char **choices = take_worst_choices(whole->choices, &worst, err);
    sn_request request = *whole;
    request.choices = choices;
    request.observer.draw = request.shard.count ? NULL : request.observer.draw;
    g_autoptr(sn_sweep) sweep = sn_requested_sweep(scenario, &request, (const char *[]){"compare", NULL}, "sweep", err);
    sn_search search;
    if (!sweep || sn_search_read(&search, sweep, err) != SN_OK || sn_refuse_fixed(&request, search.key, err) != SN_OK) {
        return NULL;
    }
    json_t *summary = search_sweep(g_steal_pointer(&sweep), &search, &request, &worst, err);
    /* The values tried go in as --set would put them, but the user wrote --find. */
    g_autofree char *as_set = g_strdup_printf("--set %s=", search.key);
    if (g_str_has_prefix(err->message, as_set)) {
        const sn_error fault = *err;
        *err = (sn_error){0};
        sn_fail(err, fault.status, "--find%s", fault.message + strlen("--set"));
    }
    return summary;
}
