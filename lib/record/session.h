/* The steps that a run, a sweep and a limit all take: claim the sink or resume it, start the executor, run jobs, and
 * close with the summary. */
#pragma once

#include "record/recording.h"

typedef struct sn_session {
    const sn_request *request;
    json_t *summary; /* the session frees it, as it does the text */
    GString *text;   /* not yet said */
    sn_recording recording;
    bool executor_is_open;
    atomic_uint_fast64_t done; /* of the work */
    double began, earlier_s;   /* when the work began, and how long it had gone on before a resumption */
} sn_session;

/* Passes the text on, and empties it. */
void sn_observer_say(const sn_observer *observer, GString *text);
void sn_observer_progress(const sn_observer *observer, const atomic_uint_fast64_t *done, double total);

/* `study` is NULL for a run, which then sets its trials in the recording's origin. */
sn_session sn_session_new(const sn_request *request, const sn_experiment *first, const sn_study *study,
                          json_t *summary);
/* Claims the sink, and opens the executor and the recording. Returns false on failure, and if the sink holds the whole
 * work already; either way, go straight to sn_session_end. */
bool sn_session_begin(sn_session *session, sn_error *err);
/* Around the jobs. `work` is what `done` will count up to. */
void sn_session_start_work(sn_session *session, double work);
void sn_session_stop_work(sn_session *session);
/* Adds fields to the summary's "run"; the rest is as for json_pack. */
#define sn_session_account(session, ...)                                                                               \
    json_object_update_new(json_object_get((session)->summary, "run"), json_pack(__VA_ARGS__))
double sn_session_seconds(const sn_session *session);
/* Closes the executor. Then, if the input was refused, it drops the summary and what little was written, unless that is
 * `worth_keeping`; a refused resumption leaves the folder's summary. Returns whether there is still one to finish. */
bool sn_session_close(sn_session *session, bool worth_keeping, sn_error *err);
/* Lets the observer draw, and saves the summary, marked complete unless `err` holds a failure. */
sn_status sn_session_finish(sn_session *session, sn_error *err);
/* Appends the command that goes on after a failure, if one can. */
void sn_describe_resuming(sn_session *session);
/* Says what is left, frees the session and returns its summary. */
json_t *sn_session_end(sn_session *session);

/* resume.c. For a session that has claimed a used folder. It refuses one that was started for other work, and changes
 * nothing then. If the work is complete, it says so and returns the summary, which the caller owns. Else it gives the
 * recording the checkpoint to go on from, or none if the work must start again. */
json_t *sn_session_reopen(sn_session *session, sn_error *err);
