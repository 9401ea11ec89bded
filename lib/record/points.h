/* What sweeps, limits and merges share beyond the session. */
#pragma once

#include "record/session.h"

/* The scenario's sweep, with the request's axes and options. The block's options named in `foreign`, which ends with
 * NULL, belong to the `other` command and are refused. Returns NULL and fills err on failure. */
sn_sweep *sn_requested_sweep(const sn_scenario *scenario, const sn_request *request, const char *const *foreign,
                             const char *other, sn_error *err);
/* Refuses a setting of a key that the study itself changes. */
sn_status sn_refuse_fixed(const sn_request *request, const char *key, sn_error *err);
/* With the study's summary, and its description as the text. */
sn_session sn_study_session(const sn_study *study, const sn_request *request);
/* How many of the points should run side by side. */
uint32_t sn_points_at_once(const sn_session *session, uint32_t points);
/* The threads for one of them, when so many are left. */
uint32_t sn_threads_for_point(const sn_session *session, uint32_t at_once, uint32_t points_left);

/* The whole of a sweep, or of a run, once it is built. If it `merges`, the executor only reads the trials back. */
json_t *sn_sweep_study(const sn_study *study, const sn_request *request, bool merges, sn_error *err);
json_t *sn_run_scenario(const sn_scenario *scenario, const sn_request *request, bool merges, sn_error *err);

/* Closes a sweep's tables and writes those across its points, and finishes the session. It keeps what there is even if
 * `err` holds a failure. Returns err->status. */
sn_status sn_sweep_conclude(sn_session *session, sn_error *err);
