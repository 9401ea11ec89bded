/* Classes a trial that has ended. */
#include "math/scalar.h"
#include "measures/monitor.h"

#include <math.h>

const char *const sn_outcome_names[SN_OUTCOMES] = {"settled", "oscillating", "fluctuating", "diverging", "not-settled"};

double sn_largest_state(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane)
{
    double largest = 0;
    for (uint32_t node = 0; node < experiment->plan.nodes; node++) {
        largest = SN_MAX(largest, fabs(sn_frame_at(frame, frame->state, 0, node, lane)));
    }
    return largest;
}

/* The least period, in judged frames, seen three times and through all of the last `look`; 0 if there is none. */
static int32_t find_period(const sn_monitor *monitor, const sn_frame *frame, uint32_t lane)
{
    const double *signatures = monitor->signatures + lane;
    const double tolerance = 1e-9 * sqrt(frame->nodes);
    const int32_t frames = 3 * monitor->look;
    for (int32_t period = 1; period <= monitor->look; period++) {
        const int32_t first = frames - SN_MAX(2 * period, monitor->look);
        int32_t i = frames - 1;
        while (i >= first && fabs(signatures[(size_t)i * frame->lanes] -
                                  signatures[(size_t)(i - period) * frame->lanes]) <= tolerance) {
            i--;
        }
        if (i < first) {
            return period;
        }
    }
    return 0;
}

static double find_swing(const sn_monitor *monitor, const sn_frame *frame, uint32_t lane)
{
    const bool powers = monitor->experiment->plan.powers;
    double swing = powers;
    for (uint32_t c = 0; c < sn_rule_shown(monitor->experiment->rule); c++) {
        for (uint32_t node = 0; node < frame->nodes; node++) {
            const double least = sn_frame_at(frame, monitor->least, c, node, lane);
            const double most = sn_frame_at(frame, monitor->most, c, node, lane);
            swing = fmax(swing, powers ? most / least : most - least);
        }
    }
    return powers ? sn_to_db(swing) : swing;
}

/* The error fell at every point of the last half, or its last quarter is well below its second. */
static bool improving(const sn_experiment *experiment, const double *curve)
{
    double sum[4] = {0};
    double count[4] = {0};
    double second_least = INFINITY;
    double last_most = 0;
    bool falling = true;
    for (uint32_t i = 1; i < experiment->curve_points; i++) {
        const uint64_t quarter = ((uint64_t)experiment->curve_slots[i] - 1) * 4 / experiment->plan.slots;
        sum[quarter] += curve[i];
        count[quarter]++;
        falling &= quarter < 2 || curve[i] < curve[i - 1];
        second_least = quarter == 1 ? SN_MIN(second_least, curve[i]) : second_least;
        last_most = quarter == 3 ? SN_MAX(last_most, curve[i]) : last_most;
    }
    if (experiment->plan.varying) { /* fading often moves a quarter's mean that far by chance */
        return last_most < second_least;
    }
    return falling || !(sum[3] * count[1] >= 0.7 * sum[1] * count[3]);
}

void sn_class_trial(const sn_monitor *monitor, const sn_frame *frame, uint32_t lane, sn_result *result)
{
    const sn_experiment *experiment = monitor->experiment;
    const sn_judge *judge = experiment->judge;
    const int32_t slots = (int32_t)experiment->plan.slots;
    const int32_t on_goal = judge->on_goal_from ? judge->on_goal_from(monitor->judge, lane) : INT32_MAX;
    result->settled_slot = -1;
    result->swing = result->growth_per_slot = NAN;
    if (frame->moved[lane] == INFINITY) {
        result->outcome = SN_DIVERGING;
        return;
    }
    /* Powers that have no finite answer can grow while every SIR stays within the band. */
    const bool growing = experiment->unbounded && sn_largest_state(experiment, frame, lane) > monitor->half_size[lane];
    if (monitor->motion.rested[lane] > 0 || (on_goal <= slots - slots / 4 && !growing)) {
        result->outcome = SN_SETTLED;
        result->settled_slot = on_goal <= frame->slot ? on_goal : (int32_t)monitor->motion.last_move[lane];
        return;
    }
    const int32_t period = growing ? 0 : find_period(monitor, frame, lane);
    const double swing = period > 1 ? find_swing(monitor, frame, lane) : 0;
    if (swing > 1e-6) {
        result->outcome = SN_OSCILLATING;
        result->period = period * (int32_t)experiment->plan.judge_every;
        result->swing = swing;
    } else if (growing) {
        result->outcome = SN_DIVERGING;
    } else if ((experiment->random || experiment->plan.varying) &&
               !improving(experiment, sn_result_curve(result, experiment))) {
        result->outcome = SN_FLUCTUATING;
    } else {
        result->outcome = SN_NOT_SETTLED;
        result->course = SN_ON_ITS_WAY;
    }
}
