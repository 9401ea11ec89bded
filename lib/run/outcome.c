/* Classes a trial that has ended. Nothing here depends on the units of the states. */
#include "math/scalar.h"
#include "run/monitor.h"

#include <math.h>

#define REST_TO_GO 1e-6 /* of the scale */
#define GOAL_TO_GO 0.01 /* of a power */

typedef enum progress { NO_PROGRESS, SLIGHT_PROGRESS, CLEAR_PROGRESS } progress;

static double error_at(const sn_experiment *experiment, const double *curve, uint32_t point)
{
    return experiment->curve_rises ? 1 / curve[point] : curve[point];
}

/* Whether the model's error was lower all through the last quarter than ever in the second. Fading often does that by
 * itself, so then the third quarter must be as far below the first. */
static progress progress_of(const sn_experiment *experiment, const double *curve)
{
    double least[4] = {INFINITY, INFINITY, INFINITY, INFINITY};
    double most[4] = {0};
    for (uint32_t i = 1, quarter = 0; i < experiment->curve_points; i++) {
        while ((uint64_t)experiment->curve_slots[i] * 4 > (uint64_t)(quarter + 1) * experiment->plan.slots) {
            quarter++;
        }
        least[quarter] = SN_MIN(error_at(experiment, curve, i), least[quarter]);
        most[quarter] = SN_MAX(most[quarter], error_at(experiment, curve, i));
    }
    if (experiment->plan.varying) {
        return 2 * most[3] < least[1] && 2 * most[2] < least[0] && most[1] < error_at(experiment, curve, 0)
                   ? CLEAR_PROGRESS
                   : NO_PROGRESS;
    }
    if (most[3] < 0.99 * least[1]) {
        return CLEAR_PROGRESS;
    }
    return most[3] < (1 - 1e-12) * least[1] ? SLIGHT_PROGRESS : NO_PROGRESS;
}

/* Every node has an upper limit, or none has. */
static double upper_limit(const sn_experiment *experiment)
{
    return experiment->plan.clipped ? experiment->inputs[(size_t)SN_IN_HIGH * experiment->plan.nodes] : INFINITY;
}

static bool has_upper_limit(const sn_experiment *experiment)
{
    return isfinite(upper_limit(experiment));
}

static bool nears_limit(const sn_experiment *experiment, const sn_trend *trend)
{
    return 100 * trend->most_size > upper_limit(experiment);
}

/* Whether states that look settled are in fact on their way somewhere else. */
static bool is_leaving(const sn_experiment *experiment, const sn_trend *trend, double tolerance)
{
    return !experiment->plan.varying && !trend->still &&
           (trend->quickens || (trend->one_way && trend->to_go > tolerance));
}

/* Powers that have no finite answer can grow too slowly for any other test, with every SIR inside its band. */
static bool grows_by_theory(const sn_experiment *experiment, const sn_trend *trend)
{
    return experiment->unbounded && !trend->still && trend->size_gain > 1 &&
           !(trend->line.clear && trend->line.rise < -G_LN2);
}

/* Growth goes on at the last slot. Chance and fading can make a small rise, and so can a limit that is yet to be
 * reached, so each of those needs a large one. */
static bool grows(const sn_experiment *experiment, const sn_trend *trend, progress made)
{
    if (experiment->bounded || experiment->model->starts_at_saddle || made == CLEAR_PROGRESS || !trend->unchecked) {
        return false;
    }
    if (experiment->plan.varying) {
        const bool climbs = trend->typical_size_gain > 1e3 && trend->size_gain > 100;
        return !nears_limit(experiment, trend) && (climbs || trend->peak_gain > 1e6);
    }
    if (trend->line.clear && trend->line.rise > G_LN10) {
        return true;
    }
    if (trend->typical_size_gain > 100 && trend->line.rise > G_LN10) {
        return true;
    }
    if (has_upper_limit(experiment) || made == SLIGHT_PROGRESS || !trend->size_rises) {
        return false;
    }
    if (trend->line.clear && trend->line.rise > 0.4 && trend->size_gain > 1.5) {
        return true;
    }
    return trend->steady && trend->size_gain > 1.1 && trend->line.rise > -1e-6 &&
           (trend->line.clear || !experiment->random);
}

static bool fluctuates(const sn_experiment *experiment, const sn_trend *trend, bool improves)
{
    if (trend->still) {
        return false;
    }
    if (experiment->plan.varying) { /* the channel moves the states, at any speed that it likes */
        const bool wide = trend->typical_size_gain > 100 || trend->most_size > 1e6 * trend->least_size;
        return !improves && (!wide || nears_limit(experiment, trend));
    }
    return trend->level && !trend->one_way && !trend->size_rises;
}

static sn_course course_of(const sn_experiment *experiment, const sn_trend *trend, bool improves)
{
    if (trend->still) { /* more slots can end a wait for an event, or a window that had no room */
        const double waited = (double)experiment->plan.slots - experiment->last_event;
        return waited >= 100 * experiment->stretch ? SN_STALLED : SN_ON_ITS_WAY;
    }
    if (improves || experiment->model->starts_at_saddle || (has_upper_limit(experiment) && trend->one_way)) {
        return SN_ON_ITS_WAY;
    }
    if (trend->quickens && (trend->unchecked || trend->line.clear)) {
        return SN_GROWING;
    }
    const bool slows = !(trend->line.rise > (trend->line.clear ? 0 : -0.3));
    return !experiment->plan.varying && (trend->brief || trend->one_way || trend->size_rises || slows) ? SN_ON_ITS_WAY
                                                                                                       : SN_NO_COURSE;
}

static double growth_of(const sn_experiment *experiment, sn_line line)
{
    /* Fading makes trends of its own in the speed. */
    return line.clear && !(experiment->plan.varying && fabs(line.rise) < 3 * G_LN10) ? sn_exp(line.slope) : NAN;
}

static void class_at_horizon(const sn_monitor *monitor, const sn_frame *frame, uint32_t lane, int32_t on_goal,
                             sn_result *result)
{
    const sn_experiment *experiment = monitor->experiment;
    const sn_trend_reader *read = SN_SIMD_PICK(sn_read_spans);
    sn_trend trend = read->trend(&monitor->spans, lane, false);
    const progress made = progress_of(experiment, sn_result_curve(result, experiment));
    const bool improves = made == CLEAR_PROGRESS;
    if (improves && experiment->plan.log_scale && trend.line.slope > 0 && !experiment->unbounded) {
        /* Powers that climb to their goal by ever fewer decibels may do so by ever more watts. */
        const sn_trend in_decibels = read->trend(&monitor->spans, lane, true);
        trend = has_upper_limit(experiment) && on_goal <= frame->slot ? trend : in_decibels;
    }
    result->growth_per_slot = growth_of(experiment, trend.line);

    const bool unbounded = grows_by_theory(experiment, &trend);
    const bool rests = monitor->motion.rested[lane] > 0 && !is_leaving(experiment, &trend, REST_TO_GO);
    const bool holds_goal = on_goal <= frame->slot - frame->slot / 4 && !is_leaving(experiment, &trend, GOAL_TO_GO);
    if (rests || (holds_goal && !unbounded)) {
        result->outcome = SN_SETTLED;
        return;
    }
    const sn_cycle cycle = sn_cycles_find(&monitor->cycles, frame, lane, monitor->spans.scale[lane]);
    if (cycle.period) {
        result->outcome = SN_OSCILLATING;
        result->period = cycle.period;
        result->swing = cycle.swing;
        result->growth_per_slot = NAN;
    } else if (unbounded || grows(experiment, &trend, made)) {
        result->outcome = SN_DIVERGING;
        result->course = SN_GROWING;
        result->growth_per_slot = trend.line.slope > 0 ? sn_exp(trend.line.slope) : NAN;
    } else if (fluctuates(experiment, &trend, improves)) {
        result->outcome = SN_FLUCTUATING;
        result->growth_per_slot = NAN;
    } else {
        result->outcome = SN_NOT_SETTLED;
        result->course = course_of(experiment, &trend, improves);
    }
}

void sn_class_trial(const sn_monitor *monitor, const sn_frame *frame, uint32_t lane, sn_result *result)
{
    const sn_experiment *experiment = monitor->experiment;
    const sn_judge *judge = experiment->judge;
    const sn_trend_reader *read = SN_SIMD_PICK(sn_read_spans);
    const int32_t on_goal = judge->on_goal_from ? judge->on_goal_from(monitor->judge, lane) : INT32_MAX;
    result->swing = NAN;
    if (frame->moved[lane] == INFINITY) {
        const sn_line line = read->line(&monitor->spans, lane, false);
        result->outcome = SN_DIVERGING;
        result->course = SN_OVERFLOWED;
        result->growth_per_slot = line.slope > 0 ? growth_of(experiment, line) : NAN;
    } else if (monitor->motion.rested[lane] > 0 && read->die_out(&monitor->spans, lane)) {
        const sn_line line = read->line(&monitor->spans, lane, false);
        result->outcome = SN_SETTLED;
        result->growth_per_slot = line.slope < 0 ? growth_of(experiment, line) : NAN; /* a limit may end a rise */
    } else {
        class_at_horizon(monitor, frame, lane, on_goal, result);
    }
    const int32_t settled_slot = on_goal <= frame->slot ? on_goal : (int32_t)monitor->motion.last_move[lane];
    result->settled_slot = result->outcome == SN_SETTLED ? settled_slot : -1;
}
