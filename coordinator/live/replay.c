/* Recomputes a saved run, and holds it against its record. */
#include "live/live.h"
#include "live/replica.h"
#include "plugin/program.h"
#include "record/migrate.h"

#include <inttypes.h>

typedef struct replay {
    const sn_job *job; /* the caller's */
    const char *folder;
    char *trials_path;
    sn_table *trials;
    sn_array *finals; /* if only states are compared */
} replay;

static sn_status compare_result(void *context, const sn_result *result, sn_error *err)
{
    const replay *self = context;
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, result->digest);
    const char *saved =
        sn_table_next(self->trials) ? sn_table_text(self->trials, sn_table_column(self->trials, "digest")) : "none";
    if (strcmp(saved, digest) != 0) {
        return sn_fail_at(err, SN_FAILED, (sn_where){self->trials_path, (int)(result->trial - self->job->first) + 2},
                          "the run departs here: trial %u has digest %.16s, but it recomputes as %s; this file, the "
                          "scenario or its data has changed",
                          result->trial, saved, digest);
    }
    return self->job->deliver(self->job->context, result, err);
}

static sn_status compare_states(void *context, const sn_result *result, sn_error *err)
{
    const replay *self = context;
    const size_t length = sn_state_length(self->job->experiment);
    const double *saved = sn_array_row(self->finals, result->trial - self->job->first);
    if (!saved || self->finals->row_length != length ||
        memcmp(saved, sn_result_state(result), length * sizeof *saved) != 0) {
        return sn_fail(err, SN_FAILED,
                       "%s/final.npy: the run departs here: trial %u recomputes to other states in slot %d",
                       self->folder, result->trial, result->slots);
    }
    return self->job->deliver(self->job->context, result, err);
}

/* A trial that has no row, as in a run that did not finish, may run to the end. */
static int32_t *read_last_slots(sn_table *trials, const sn_job *job)
{
    int32_t *last_slots = g_new(int32_t, job->count);
    const int column = sn_table_column(trials, "slots");
    for (uint32_t i = 0; i < job->count; i++) {
        const double slot = sn_table_next(trials) ? sn_table_number(trials, column) : NAN;
        last_slots[i] = slot >= 0 && slot <= SN_MAX_SLOTS ? (int32_t)slot : -1;
    }
    return last_slots;
}

static bool read_next(sn_event_file *events, sn_live_event *event, sn_error *err)
{
    if (err->status == SN_OK && !sn_events_read(events, event, err)) {
        sn_fail(err, SN_INTERRUPTED, "the recorded run did not finish");
    }
    return err->status == SN_OK;
}

static void replay_free(const sn_job *job, sn_event_file *events, sn_error *err)
{
    g_autoptr(sn_replica) replica = sn_replica_new(job, err);
    for (sn_live_event recorded; replica && !sn_replica_ended(replica) && read_next(events, &recorded, err);) {
        const char *invalid = sn_replica_why_invalid(replica, &recorded);
        sn_live_event recomputed = recorded;
        if (invalid) {
            sn_events_fail(events, err, "%s", invalid);
        } else if (sn_replica_apply(replica, &recomputed, err) == SN_OK) {
            sn_events_confirm(events, &recorded, &recomputed, err);
        }
    }
}

static sn_status read_answers(void *context, G_GNUC_UNUSED const sn_block *block, sn_live_event *answers, size_t count,
                              sn_error *err)
{
    sn_event_file *events = context;
    sn_live_event recorded;
    for (sn_live_event *answer = answers; answer < answers + count && read_next(events, &recorded, err); answer++) {
        if (recorded.kind != answer->kind || recorded.trial != answer->trial || recorded.slot != answer->slot ||
            recorded.node != answer->node) {
            return sn_events_fail(events, err, "node %d's answer in slot %d of trial %d should come next", answer->node,
                                  answer->slot, answer->trial);
        }
        memcpy(answer->state, recorded.state, sizeof answer->state);
        sn_events_confirm(events, &recorded, answer, err);
    }
    return err->status;
}

static void replay_guests(const sn_job *job, const json_t *listed, sn_event_file *events, sn_error *err)
{
    const uint32_t nodes = job->experiment->plan.nodes;
    g_autofree bool *guests = g_new0(bool, nodes + 1);
    for (size_t i = 0; i < json_array_size(listed); i++) {
        guests[SN_MIN((uint64_t)json_integer_value(json_array_get(listed, i)), nodes)] = true;
    }
    sn_run_external(job, guests, read_answers, events, err);
}

sn_status sn_replay(const sn_job *job, const char *folder, const json_t *saved, uint64_t *rows, sn_error *err)
{
    g_autofree char *trials_path = g_build_filename(folder, "trials.csv", NULL);
    g_autoptr(sn_table) trials = sn_table_from_stream(fopen(trials_path, "re"));
    g_autofree char *finals_path = g_build_filename(folder, "final.npy", NULL);
    const bool states_only = sn_has_earlier_numerics(saved);
    g_autoptr(sn_array) finals = states_only ? sn_array_from_stream(fopen(finals_path, "re")) : NULL;
    g_autofree int32_t *last_slots = states_only ? read_last_slots(trials, job) : NULL;
    replay self = {.job = job, .folder = folder, .trials_path = trials_path, .trials = trials, .finals = finals};
    sn_job checked = *job;
    checked.last_slots = last_slots;
    checked.deliver = states_only ? compare_states : compare_result;
    checked.context = &self;
    const bool runs_free = job->experiment->plan.schedule->kind == SN_FREE;
    const json_t *guests = json_object_get(json_object_get(saved, "live"), "guests");
    if (!runs_free && !json_array_size(guests)) {
        return sn_run_in_process(&checked, 0, err);
    }
    sn_event_file events;
    if (sn_events_open(&events, job->experiment, folder, err) == SN_OK) {
        if (runs_free) {
            replay_free(&checked, &events, err);
        } else {
            replay_guests(&checked, guests, &events, err);
        }
    }
    if (err->status == SN_INTERRUPTED && !sn_cancelled(&sn_program_context) &&
        json_is_true(json_object_get(saved, "complete"))) {
        *err = (sn_error){0};
        sn_events_fail(&events, err, "it ends before the run does");
    }
    sn_live_event extra;
    if (err->status == SN_OK && sn_events_read(&events, &extra, err)) {
        sn_events_fail(&events, err, "it goes on after the run has ended");
    }
    *rows = events.line - 1;
    return sn_events_close(&events, err);
}
