/* The monitor's work in every slot. */
#include "measures/monitor.h"

#include "math/random.h"

#include <math.h>

#define REST_TOLERANCE 1e-9
#define MOVE_TOLERANCE 1e-6
enum { LEAST_REST_SLOTS = 20 };

/* At rest: states stay within the tolerance through a window in which every link delivered a value sent inside the
 * window, and its receiver then fired. The window opens at the anchor, which moves up whenever the states stray. */
uint32_t SN_SIMD(sn_follow_moves)(sn_monitor *monitor, const sn_frame *frame)
{
    const sn_experiment *experiment = monitor->experiment;
    const size_t lanes = frame->lanes;
    const double slot = frame->slot;
    const double tolerance = frame->slot <= experiment->last_event ? -1 : REST_TOLERANCE;
    const double *restrict moved = frame->moved;
    double *restrict path = monitor->path;
    double *restrict anchor = monitor->anchor;
    double *restrict last_move = monitor->last_move;
    double *restrict rested = monitor->rested;
#pragma GCC ivdep
    for (size_t lane = 0; lane < lanes; lane++) {
        const double gone = path[lane] + moved[lane];
        path[lane] = gone > tolerance ? 0 : gone;
        anchor[lane] = gone > tolerance ? slot : anchor[lane];
        last_move[lane] = moved[lane] > MOVE_TOLERANCE ? slot : last_move[lane];
        rested[lane] = moved[lane] > MOVE_TOLERANCE ? 0 : rested[lane];
    }
    if (!(frame->detail & SN_JUDGED)) {
        return 0;
    }
    const double *restrict informed = frame->tally + SN_TALLY_INFORMED * lanes;
    const double lag = sn_plan_most_lag(&experiment->plan);
    const double stops = experiment->stops && !experiment->plan.varying;
    const int32_t *restrict place = monitor->place;
    int64_t candidates = 0;
#pragma GCC ivdep
    for (size_t lane = 0; lane < lanes; lane++) {
        const double latest_opening = SN_MIN(informed[lane] - lag, slot - LEAST_REST_SLOTS);
        rested[lane] = anchor[lane] <= latest_opening ? 1 : rested[lane];
        candidates += (place[lane] >= 0) & ((rested[lane] * stops > 0) | (moved[lane] == INFINITY));
    }
    return (uint32_t)candidates;
}

/* Weights in [1, 2) so that unlike states do not sum alike. They are drawn, the same for every seed: any arithmetic
 * progression, even modulo 1, cancels against a striped pattern of signs. */
static void choose_mix(sn_monitor *monitor, const sn_frame *frame, size_t start, size_t node)
{
    const double weight = 1 + sn_draw_uniform((sn_address){.node = (uint32_t)node});
    for (size_t u = start; u < start + frame->lanes; u++) {
        const double scale = monitor->experiment->plan.powers && frame->state[u] > 0 ? frame->state[u] : 1;
        monitor->mix[u] = weight / scale;
        monitor->least[u] = INFINITY;
        monitor->most[u] = -INFINITY;
    }
}

void SN_SIMD(sn_follow_cycles)(sn_monitor *monitor, const sn_frame *frame)
{
    const size_t lanes = frame->lanes;
    const int32_t index = (frame->slot - monitor->look_from) / (int32_t)monitor->experiment->plan.judge_every;
    double *restrict signature = monitor->signatures + (size_t)index * lanes;
    const double *restrict state = frame->state;
    for (size_t c = 0; c < sn_rule_shown(monitor->experiment->rule); c++) {
        const size_t first = c * frame->stride;
        for (size_t node = 0; index == 0 && node < frame->nodes; node++) {
            choose_mix(monitor, frame, first + node * lanes, c * frame->nodes + node);
        }
        for (size_t start = first; start < first + frame->nodes * lanes; start += lanes) {
#pragma GCC ivdep
            for (size_t lane = 0; lane < lanes; lane++) {
                signature[lane] += monitor->mix[start + lane] * state[start + lane];
            }
        }
        if (index >= 2 * monitor->look) {
#pragma GCC ivdep
            for (size_t u = first; u < first + frame->nodes * lanes; u++) {
                monitor->least[u] = SN_MIN(monitor->least[u], state[u]);
                monitor->most[u] = SN_MAX(monitor->most[u], state[u]);
            }
        }
    }
}
