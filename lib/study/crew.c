/* Each worker takes the next point, builds it, and runs it on as many threads as it can keep busy. The earliest
 * unfinished point, the head, writes straight to the files. The others hold their rows, and wait if those grow large.
 */
#include "study/crew.h"

#include "record/tables.h"
#include "run/trace.h"
#include "util/threads.h"

#include <math.h>
#include <string.h>

enum {
    AHEAD = 4, /* finished points that may wait for an earlier one, for each worker */
    TRIALS_PER_THREAD = 256,
    DRAIN_BYTES = 64 << 10,
    HELD_BYTES = 4 << 20,
    CHECKPOINT_US = 2000000,
};

typedef struct sheet sheet;

typedef struct crew {
    sn_ledger *ledger;
    const sn_study *study;
    sn_venue *venue;
    atomic_uint_fast64_t *slots_done;
    uint32_t turns, room, threads;
    GMutex lock;
    GCond changed;
    uint32_t taken, started, idle_threads;
    atomic_uint head;
    bool committing;
    sheet **finished; /* a ring of `room` */
    atomic_bool failed;
    sn_error error;
} crew;

/* One point's results on their way to the ledger. */
struct sheet {
    crew *crew;
    uint32_t turn;
    const sn_experiment *experiment;
    sn_experiment widened; /* with the study's measures, for the rows of trials.csv */
    char prefix[16];
    sn_score score;
    sn_fold *fold;
    int64_t next_checkpoint_us;
    GMutex lock; /* the trace and the results come on different threads */
    GString *held[SN_PARTS];
    bool mid_line; /* of the trace */
};

static void fail(crew *all, const sn_error *err)
{
    g_mutex_lock(&all->lock);
    sn_fail(&all->error, err->status, "%s", err->message);
    all->failed = true;
    g_cond_broadcast(&all->changed);
    g_mutex_unlock(&all->lock);
}

static sn_status drain(sheet *own, sn_error *err)
{
    for (size_t part = 0; part < SN_PARTS && err->status == SN_OK; part++) {
        own->score.bytes[part] += own->held[part]->len;
        if (own->held[part]->len) {
            sn_file_drain(&own->crew->ledger->parts[part], own->held[part], err);
        }
    }
    return err->status;
}

/* With the sheet's lock held. */
static sn_status relieve(sheet *own, sn_error *err)
{
    crew *all = own->crew;
    const size_t held = own->held[SN_PART_TRIALS]->len + own->held[SN_PART_TRACE]->len + own->held[SN_PART_FINALS]->len;
    if (held > HELD_BYTES) {
        g_mutex_lock(&all->lock);
        while (all->head != own->turn && !all->failed) {
            g_cond_wait(&all->changed, &all->lock);
        }
        g_mutex_unlock(&all->lock);
    }
    if (all->failed) {
        return sn_fail(err, SN_FAILED, "another point failed");
    }
    return held > DRAIN_BYTES && all->head == own->turn ? drain(own, err) : SN_OK;
}

/* A trace cannot be taken up halfway, so there is no checkpoint until it has ended. */
static sn_status checkpoint(sheet *own, sn_error *err)
{
    own->next_checkpoint_us = g_get_monotonic_time() + CHECKPOINT_US;
    if (own->crew->head != own->turn || own->score.trials < SN_MAX(own->experiment->traced_trials, 1) ||
        drain(own, err) != SN_OK) {
        return err->status;
    }
    return sn_ledger_checkpoint(own->crew->ledger, &own->score, own->fold, sn_fold_bytes(own->experiment), err);
}

static sn_status take_result(void *context, const sn_result *result, sn_error *err)
{
    sheet *own = context;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&own->lock);
    sn_result row;
    const bool success = sn_score_add(&own->score, own->crew->study, own->experiment, result, &row);
    sn_fold_add(own->fold, own->experiment, result);
    GString *text = g_string_append(own->held[SN_PART_TRIALS], own->prefix);
    sn_trials_row(&own->widened, &row, text);
    g_string_append(g_string_truncate(text, text->len - 1), success ? ",1\n" : ",0\n");
    if (own->crew->study->keeps_finals) {
        g_string_append_len(own->held[SN_PART_FINALS], (const char *)sn_result_state(result),
                            (gssize)(sn_state_length(own->experiment) * sizeof(double)));
    }
    if (relieve(own, err) == SN_OK && g_get_monotonic_time() > own->next_checkpoint_us) {
        checkpoint(own, err);
    }
    return err->status;
}

static ssize_t take_trace(void *context, const char *bytes, size_t length)
{
    sheet *own = context;
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&own->lock);
    for (const char *line = bytes, *end = bytes + length; line < end;) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        const char *next = newline ? newline + 1 : end;
        g_string_append(own->held[SN_PART_TRACE], own->mid_line ? "" : own->prefix);
        g_string_append_len(own->held[SN_PART_TRACE], line, next - line);
        own->mid_line = !newline;
        line = next;
    }
    sn_error err = {0};
    if (relieve(own, &err) != SN_OK) {
        fail(own->crew, &err);
        return 0;
    }
    return (ssize_t)length;
}

static sn_trace *open_trace(sheet *own)
{
    FILE *file = fopencookie(own, "w", (cookie_io_functions_t){.write = take_trace});
    setvbuf(file, NULL, _IONBF, 0);
    return sn_trace_into(own->experiment, (sn_stream_file){file, sn_ledger_path(own->crew->ledger, SN_PART_TRACE)}, 0);
}

static void gather_scalars(json_t *scalars, json_t *object, const char *prefix)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        json_t *value = json_object_iter_value(at);
        g_autofree char *name = g_strconcat(prefix, *prefix ? "_" : "", json_object_iter_key(at), NULL);
        if (json_is_object(value)) {
            gather_scalars(scalars, value, name);
        } else if (!json_is_array(value) && !json_is_null(value)) {
            json_object_set(scalars, name, value);
        }
    }
}

json_t *sn_scalar_answers(const sn_experiment *experiment)
{
    g_autoptr(json_t) exact = json_object();
    experiment->model->exact(experiment, exact);
    json_t *scalars = json_object();
    gather_scalars(scalars, exact, "");
    return scalars;
}

uint32_t sn_threads_for(const sn_study *study, uint32_t trials, uint32_t points_left, uint32_t threads)
{
    const double typical = study->precision > 0 ? sqrt((double)study->first_round * trials) : trials;
    const uint32_t spare = threads / points_left; /* the last points share out what would be idle */
    const double busy = SN_MAX(typical / TRIALS_PER_THREAD, SN_MIN(spare, typical));
    return (uint32_t)CLAMP(busy, 1, threads);
}

/* Points get their threads in order and keep them to the end, so the head never waits for a later one. */
static uint32_t claim_threads(crew *all, uint32_t turn, const sn_experiment *experiment)
{
    const uint32_t threads = sn_threads_for(all->study, experiment->trials, all->turns - turn, all->threads);
    g_mutex_lock(&all->lock);
    while (!all->failed && (all->started != turn || all->idle_threads < threads)) {
        g_cond_wait(&all->changed, &all->lock);
    }
    const bool claimed = !all->failed;
    all->idle_threads -= claimed ? threads : 0;
    all->started++;
    g_cond_broadcast(&all->changed);
    g_mutex_unlock(&all->lock);
    return claimed ? threads : 0;
}

static void run_trials(sheet *own, sn_error *err)
{
    crew *all = own->crew;
    const sn_experiment *experiment = own->experiment;
    const uint32_t threads = claim_threads(all, own->turn, experiment);
    if (!threads) {
        sn_fail(err, SN_FAILED, "another point failed");
        return;
    }
    const uint64_t restored = own->score.trials;
    sn_job job = {experiment,
                  .trace = experiment->traced_trials > restored ? open_trace(own) : NULL,
                  .traced_end = experiment->traced_trials,
                  .deliver = take_result,
                  .context = own,
                  .slots_done = all->slots_done};
    own->next_checkpoint_us = g_get_monotonic_time() + CHECKPOINT_US;
    while (err->status == SN_OK && sn_score_next_trials(&own->score, all->study, &job)) {
        sn_venue_run(all->venue, &job, threads, err);
    }
    sn_trace_close(job.trace, err);
    if (err->status == SN_INTERRUPTED) {
        checkpoint(own, &(sn_error){0}); /* if it fails, the one before still serves */
    }
    *all->slots_done += (experiment->trials - own->score.trials + restored) * experiment->plan.slots;
    g_mutex_lock(&all->lock);
    all->idle_threads += threads;
    g_cond_broadcast(&all->changed);
    g_mutex_unlock(&all->lock);
}

static void free_sheet(sheet *own)
{
    for (size_t part = 0; own && part < SN_PARTS; part++) {
        g_string_free(own->held[part], true);
    }
    g_free(own);
}

static sheet *run_point(crew *all, uint32_t turn, sn_error *err)
{
    const sn_study *study = all->study;
    const uint32_t point = sn_shard_point(all->ledger->shard, turn);
    g_autoptr(sn_experiment) experiment = sn_study_build(study, point, NULL, err);
    if (!experiment) {
        return NULL;
    }
    experiment->traced_trials = study->traces ? experiment->traced_trials : 0;
    sn_thin_trace(experiment, (double)SN_TRACE_ROWS / study->sweep->points);
    g_autofree sn_fold *fold = sn_fold_new(experiment);
    sheet *own = g_new(sheet, 1);
    *own = (sheet){all, turn, experiment, *experiment, .score = sn_score_new(study, point, experiment), .fold = fold};
    memcpy(own->widened.measures, study->measures, sizeof own->widened.measures);
    g_snprintf(own->prefix, sizeof own->prefix, "%u,", point);
    for (size_t part = 0; part < SN_PARTS; part++) {
        own->held[part] = g_string_new(NULL);
    }
    sn_ledger_restore(all->ledger, &own->score, fold, sn_fold_bytes(experiment));
    run_trials(own, err);
    if (err->status != SN_OK) {
        free_sheet(own);
        return NULL;
    }
    sn_curves_rows(experiment, fold, own->prefix, own->held[SN_PART_CURVES]);
    g_autoptr(json_t) exact = sn_scalar_answers(experiment);
    g_autofree char *line = json_dumps(exact, JSON_COMPACT);
    g_string_append_printf(own->held[SN_PART_EXACT], "%s\n", line);
    return own;
}

/* With the lock held. Whoever finds the head finished commits it, while the others go on. */
static void commit_ready(crew *all, sn_error *err)
{
    while (!all->committing && all->finished[all->head % all->room] && err->status == SN_OK) {
        sheet *own = g_steal_pointer(&all->finished[all->head % all->room]);
        all->committing = true;
        g_mutex_unlock(&all->lock);
        if (drain(own, err) == SN_OK) {
            sn_ledger_commit(all->ledger, &own->score, err);
        }
        free_sheet(own);
        g_mutex_lock(&all->lock);
        all->committing = false;
        all->head += err->status == SN_OK;
        g_cond_broadcast(&all->changed);
    }
}

static void *work(void *argument)
{
    crew *all = argument;
    sn_error err = {0};
    g_mutex_lock(&all->lock);
    while (!all->failed && all->taken < all->turns && err.status == SN_OK) {
        if (all->taken - all->head == all->room) {
            g_cond_wait(&all->changed, &all->lock);
            continue;
        }
        const uint32_t turn = all->taken++;
        g_mutex_unlock(&all->lock);
        sheet *own = run_point(all, turn, &err);
        g_mutex_lock(&all->lock);
        all->finished[turn % all->room] = own;
        commit_ready(all, &err);
    }
    g_mutex_unlock(&all->lock);
    if (err.status != SN_OK) {
        fail(all, &err);
    }
    return NULL;
}

sn_status sn_run_points(sn_ledger *ledger, sn_venue *venue, atomic_uint_fast64_t *slots_done, sn_error *err)
{
    crew all = {ledger, ledger->study, venue, slots_done, sn_shard_size(ledger->shard, ledger->study->sweep->points)};
    all.head = all.started = all.taken = ledger->scores->len;
    all.idle_threads = all.threads = SN_MAX(venue->threads, 1);
    const uint32_t workers = CLAMP(all.turns - all.taken, 1, all.threads);
    all.room = AHEAD * workers;
    all.finished = g_new0(sheet *, all.room);
    sn_run_on_threads(work, &all, workers);
    for (uint32_t i = 0; i < all.room; i++) {
        free_sheet(all.finished[i]);
    }
    g_free(all.finished);
    return all.failed ? sn_fail(err, all.error.status, "%s", all.error.message) : SN_OK;
}
