/* The steps that a run, a sweep and a limit all take: claim the sink or resume it, start the executor, run jobs, and
 * close with the summary. */
#pragma once

#include "record/recording.h"

typedef struct sn_session {
    /* The caller sets these, and the recording's first fields but `checkpoint`. */
    const sn_request *request;
    const char *kind; /* "run", "sweep" or "search" */
    json_t *summary;  /* the session frees it, as it does the text */
    GString *text;    /* not yet said */
    sn_recording recording;
    bool merges; /* its trials were run by shards */

    bool executor_is_open;
    atomic_uint_fast64_t done; /* of the work */
    double began, earlier_s;   /* when the work began, and how long it had gone on before a resumption */
} sn_session;

/* Passes the text on to the observer, and empties it. */
void sn_session_say(sn_session *session);
/* Claims the sink for work of this identity, and opens the executor and the recording. Returns false on failure, and if
 * the sink holds the whole work already; either way, go straight to sn_session_end. */
bool sn_session_begin(sn_session *session, const char *identity, uint32_t nodes, sn_error *err);
/* Around the jobs. `work` is what `done` will count up to. */
void sn_session_start_work(sn_session *session, double work);
void sn_session_stop_work(sn_session *session);
/* Adds the object's fields to the summary's "run", and frees it. */
void sn_session_account(sn_session *session, json_t *facts);
double sn_session_seconds(const sn_session *session);
/* In process, the job takes `threads` threads, and several may run at once. */
sn_status sn_session_run(sn_session *session, sn_job *job, uint32_t threads, sn_error *err);
/* Closes the executor. Then, if the input was refused, it drops the summary and what little was written, unless that is
 * `worth_keeping`; a refused resumption leaves the folder's summary. Returns whether there is still one to finish. */
bool sn_session_close(sn_session *session, bool worth_keeping, sn_error *err);
/* Lets the observer draw, and saves the summary, marked complete unless `err` holds a failure. */
sn_status sn_session_finish(sn_session *session, sn_error *err);
/* Appends the command that goes on after a failure, if one can. */
void sn_describe_resuming(sn_session *session, const char *command);
/* Says what is left, frees the session and returns its summary. */
json_t *sn_session_end(sn_session *session);
