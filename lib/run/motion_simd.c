/* The monitor's work in every slot. */
#include "run/monitor.h"

#include "math/vec.h"

#include <math.h>

#define REST_TOLERANCE 1e-9 /* both are shares of the scale */
#define MOVE_TOLERANCE 1e-6
enum { LEAST_REST_SLOTS = 20 };

SN_INLINE sn_vec lanes_at(const double *values, size_t lane, bool alike)
{
    return alike ? sn_splat(*values) : sn_load(values + lane);
}

/* At rest: states stay within the tolerance through a window in which every link delivered a value sent inside the
 * window, and its receiver then fired. The window opens at the anchor, which moves up whenever the states stray. */
SN_INLINE bool follow_moves(sn_monitor *shared, const sn_frame *frame, bool one_lane, bool counts_alike, bool judged)
{
    const sn_motion motion = shared->motion; /* a copy, which no store can change */
    const size_t lanes = one_lane ? 1 : frame->lanes;
    const sn_vec slot = sn_splat(frame->slot);
    const bool waits = frame->slot <= shared->experiment->last_event;
    const double tolerance = waits ? 0 : REST_TOLERANCE;
    const double least = waits ? -1 : 0; /* so that even no move strays */
    const double *scales = shared->spans.scale;
    double *travel = shared->spans.travel;
    const double *moves = frame->moved;
    const double *informed = judged ? frame->tally + SN_TALLY_INFORMED * frame->tally_lanes : NULL;
    sn_mask ending = (sn_mask)sn_splat(0);
    for (size_t lane = 0; lane < lanes; lane += SN_WIDTH) {
        const sn_vec moved = lanes_at(moves, lane, one_lane);
        const sn_vec scale = sn_load(scales + lane);
        const sn_vec gone = sn_load(motion.path + lane) + moved;
        const sn_mask strayed = gone > tolerance * scale + least;
        const sn_mask stirred = moved > MOVE_TOLERANCE * scale;
        const sn_vec anchor = sn_select(strayed, slot, sn_load(motion.anchor + lane));
        sn_vec rested = (sn_vec)(~stirred & (sn_mask)sn_load(motion.rested + lane));
        sn_put(motion.path + lane, (sn_vec)(~strayed & (sn_mask)gone));
        sn_put(travel + lane, sn_load(travel + lane) + moved);
        sn_put(motion.anchor + lane, anchor);
        sn_put(motion.last_move + lane, sn_select(stirred, slot, sn_load(motion.last_move + lane)));
        if (judged) {
            const sn_vec opening = sn_min(lanes_at(informed, lane, counts_alike) - motion.lag, slot - LEAST_REST_SLOTS);
            rested = sn_select(anchor <= opening, sn_splat(1), rested);
            ending |= (sn_load(motion.running + lane) > 0.0) & ((rested * motion.stops > 0.0) | (moved == INFINITY));
        }
        sn_put(motion.rested + lane, rested);
    }
    return sn_any(ending);
}

/* A copy of the loop for each case, with no tests inside it. */
bool SN_SIMD(sn_follow_moves)(sn_monitor *monitor, const sn_frame *frame)
{
    const bool judged = frame->detail & SN_JUDGED;
    if (frame->lanes == 1) {
        return follow_moves(monitor, frame, true, true, judged);
    }
    if (!judged) {
        return follow_moves(monitor, frame, false, false, false);
    }
    return frame->tally_lanes == 1 ? follow_moves(monitor, frame, false, true, true)
                                   : follow_moves(monitor, frame, false, false, true);
}
