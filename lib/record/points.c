#include "record/points.h"

#include <math.h>

sn_status sn_refuse_fixed(const sn_request *request, const char *key, sn_error *err)
{
    for (const char *const *setting = request->fixed; setting && *setting; setting++) {
        g_autofree char *set = g_strstrip(g_strndup(*setting, strcspn(*setting, "=")));
        if (g_ascii_strcasecmp(set, key) == 0) {
            sn_fail(err, SN_BAD_INPUT,
                    "--set %.200s: %s is varied, so this would have no effect; remove it, or fix the value with --vary",
                    *setting, key);
        }
    }
    return err->status;
}

sn_sweep *sn_requested_sweep(const sn_scenario *scenario, const sn_request *request, const char *const *foreign,
                             const char *other, sn_error *err)
{
    g_autoptr(sn_sweep) sweep = sn_sweep_new(scenario, request->varied, err);
    if (!sweep) {
        return NULL;
    }
    for (const char *const *choice = request->choices; choice && *choice; choice += 2) {
        sn_sweep_choose(sweep, choice[0], choice[1]);
    }
    for (; *foreign; foreign++) {
        if (sn_sweep_option(sweep, *foreign)) {
            sn_sweep_reject(sweep, *foreign, err, "that is for 'sirnet %s'; use that command, or remove it", other);
        }
    }
    for (uint32_t a = 0; a < sweep->axis_count; a++) {
        sn_refuse_fixed(request, sweep->axes[a].key, err);
    }
    return err->status == SN_OK ? g_steal_pointer(&sweep) : NULL;
}

uint32_t sn_points_at_once(const sn_session *session, uint32_t points)
{
    enum { TRIALS_PER_THREAD = 256 };
    const sn_study *study = session->recording.study;
    const uint32_t threads = session->request->executor ? 1 : study->threads;
    const double trials =
        study->precision > 0 ? sqrt((double)study->first_round * study->most_trials) : study->most_trials;
    const uint32_t kept_busy = (uint32_t)CLAMP(trials / TRIALS_PER_THREAD, 1, threads); /* by one point */
    return CLAMP(points, 1, threads / kept_busy);
}

/* The last points share out the threads that would be idle. */
uint32_t sn_threads_for_point(const sn_session *session, uint32_t at_once, uint32_t points_left)
{
    const uint32_t sharing = SN_MIN(at_once, points_left);
    return (session->recording.study->threads + sharing - 1) / sharing;
}
