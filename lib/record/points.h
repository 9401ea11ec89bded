/* What sweeps, searches and merges share beyond the session. */
#pragma once

#include "record/session.h"
#include "worst/worst.h"

/* The scenario's sweep, with the request's axes and options. The block's options named in `foreign`, which ends with
 * NULL, belong to the `other` command and are refused. Returns NULL and fills err on failure. */
sn_sweep *sn_requested_sweep(const sn_scenario *scenario, const sn_request *request, const char *const *foreign,
                             const char *other, sn_error *err);
/* The defaults, with the request's executor. */
sn_worst_options sn_requested_worst(const sn_request *request);
/* Refuses a setting of a key that the study itself changes. */
sn_status sn_refuse_fixed(const sn_request *request, const char *key, sn_error *err);
/* How many of the points should run side by side. */
uint32_t sn_points_at_once(const sn_session *session, uint32_t points);
/* The threads for one of them, when so many are left. */
uint32_t sn_threads_for_point(const sn_session *session, uint32_t at_once, uint32_t points_left);

/* stretches.c cuts a sweep's points into stretches, each of which one thread takes and then writes. Points that can be
 * stepped as a group (run/together.h) share a stretch; any other point is a stretch by itself. For the recording's
 * points from its next to `end` - 1, counted within its shard, this gives where each stretch starts, and then `end`, as
 * uint32_t. The caller frees it. */
GArray *sn_cut_stretches(const sn_session *session, uint32_t end);
/* The most work that may go without a checkpoint, and the most members that each thread's group has memory for. */
double sn_unsaved_operations(const sn_session *session);
double sn_members_that_fit(const sn_session *session);
/* What the study knows of one such point. */
const sn_point_facts *sn_facts_at(const sn_session *session, uint32_t place);

/* The whole of a sweep, once it is built. */
json_t *sn_sweep_study(const sn_study *study, const sn_request *request, sn_error *err);
/* Closes a sweep's tables and writes those across its points, and finishes the session. It keeps what there is even if
 * `err` holds a failure. Returns err->status. */
sn_status sn_sweep_conclude(sn_session *session, sn_error *err);

/* For merging: merge.c copies whole points, and saved_trials.c reads back ranges of trials. */
typedef struct sn_shard_set {
    sn_origin origin; /* of the first that was given */
    uint32_t count;
    char **folders;  /* by index */
    sn_study *study; /* NULL for a run */
    uint32_t next_point;
} sn_shard_set;

/* Appends a block, which is a result or a run's first rows, with its checksum. */
void sn_saved_block(GString *to, const void *block, size_t length);
/* An executor's `run`, whose context is a set of finished shards. */
sn_status sn_run_saved_trials(void *context, sn_job *job, sn_error *err);
