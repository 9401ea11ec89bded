/* The monitor's work in every slot. */
#include "measures/monitor.h"

#include "math/random.h"
#include "math/vec.h"

#include <math.h>

#define REST_TOLERANCE 1e-9
#define MOVE_TOLERANCE 1e-6
enum { LEAST_REST_SLOTS = 20 };

SN_INLINE sn_vec lanes_at(const double *values, size_t lane, bool alike)
{
    return alike ? sn_splat(*values) : sn_load(values + lane);
}

/* At rest: states stay within the tolerance through a window in which every link delivered a value sent inside the
 * window, and its receiver then fired. The window opens at the anchor, which moves up whenever the states stray. */
bool SN_SIMD(sn_follow_moves)(sn_monitor *shared, const sn_frame *frame)
{
    const sn_motion motion = shared->motion; /* a copy, which no store can change */
    const size_t lanes = frame->lanes;
    const sn_vec slot = sn_splat(frame->slot);
    const double tolerance = frame->slot <= shared->experiment->last_event ? -1 : REST_TOLERANCE;
    const double *moves = frame->moved;
    const bool counts_alike = frame->tally_lanes == 1;
    const double *informed = (frame->detail & SN_JUDGED) ? frame->tally + SN_TALLY_INFORMED * frame->tally_lanes : NULL;
    sn_mask ending = (sn_mask)sn_splat(0);
    for (size_t lane = 0; lane < lanes; lane += SN_WIDTH) {
        const sn_vec moved = lanes_at(moves, lane, lanes == 1);
        const sn_vec gone = sn_load(motion.path + lane) + moved;
        const sn_mask strayed = gone > tolerance;
        const sn_mask stirred = moved > MOVE_TOLERANCE;
        const sn_vec anchor = sn_select(strayed, slot, sn_load(motion.anchor + lane));
        sn_vec rested = (sn_vec)(~stirred & (sn_mask)sn_load(motion.rested + lane));
        sn_put(motion.path + lane, (sn_vec)(~strayed & (sn_mask)gone));
        sn_put(motion.anchor + lane, anchor);
        sn_put(motion.last_move + lane, sn_select(stirred, slot, sn_load(motion.last_move + lane)));
        if (informed) {
            const sn_vec opening = sn_min(lanes_at(informed, lane, counts_alike) - motion.lag, slot - LEAST_REST_SLOTS);
            rested = sn_select(anchor <= opening, sn_splat(1), rested);
            ending |= (sn_load(motion.running + lane) > 0.0) & ((rested * motion.stops > 0.0) | (moved == INFINITY));
        }
        sn_put(motion.rested + lane, rested);
    }
    return sn_any(ending);
}

/* Weights in [1, 2) so that unlike states do not sum alike. They are drawn, the same for every seed: any arithmetic
 * progression, even modulo 1, cancels against a striped pattern of signs. */
static void choose_mix(sn_monitor *monitor, const sn_frame *frame, size_t start, size_t node)
{
    const double weight = 1 + sn_draw_uniform((sn_address){.node = (uint32_t)node});
    const bool powers = monitor->experiment->plan.powers;
    const double *restrict state = frame->state;
    double *restrict mix = monitor->mix;
    double *restrict least = monitor->least;
    double *restrict most = monitor->most;
    for (size_t u = start, end = start + frame->lanes; u < end; u++) {
        mix[u] = powers && state[u] > 0 ? weight / state[u] : weight;
        least[u] = INFINITY;
        most[u] = -INFINITY;
    }
}

/* Adds the weighted states of one component, in node order. */
static void sign(double *signature, const double *mix, const double *state, size_t nodes, size_t lanes)
{
    for (size_t node = 0; lanes == 1 && node < nodes; node++) {
        *signature += mix[node] * state[node];
    }
    for (size_t lane = 0; lanes > 1 && lane < lanes; lane += SN_INTS) {
        sn_vec first = sn_load(signature + lane);
        sn_vec second = sn_load(signature + lane + SN_WIDTH);
        for (size_t u = lane; u < nodes * lanes; u += lanes) {
            first += sn_load(mix + u) * sn_load(state + u);
            second += sn_load(mix + u + SN_WIDTH) * sn_load(state + u + SN_WIDTH);
        }
        sn_put(signature + lane, first);
        sn_put(signature + lane + SN_WIDTH, second);
    }
}

void SN_SIMD(sn_follow_cycles)(sn_monitor *monitor, const sn_frame *frame)
{
    const size_t lanes = frame->lanes;
    const size_t units = frame->nodes * lanes;
    const int32_t index = (frame->slot - monitor->look_from) / (int32_t)monitor->experiment->plan.judge_every;
    double *signature = monitor->signatures + (size_t)index * lanes;
    const int32_t extremes_from = 2 * monitor->look;
    for (size_t c = 0; c < sn_rule_shown(monitor->experiment->rule); c++) {
        const size_t first = c * frame->stride;
        const double *state = frame->state + first;
        for (size_t node = 0; index == 0 && node < frame->nodes; node++) {
            choose_mix(monitor, frame, first + node * lanes, c * frame->nodes + node);
        }
        sign(signature, monitor->mix + first, state, frame->nodes, lanes);
        double *least = monitor->least + first;
        double *most = monitor->most + first;
        for (size_t u = 0; index >= extremes_from && u < units; u += SN_WIDTH) {
            sn_put(least + u, sn_min(sn_load(least + u), sn_load(state + u)));
            sn_put(most + u, sn_max(sn_load(most + u), sn_load(state + u)));
        }
    }
}
