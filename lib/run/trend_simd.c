/* Reads the trend of one lane from its spans. Only the logarithms use vectors. */
#include "run/trend.h"

#include "math/scalar.h"
#include "math/vec_math.h"

#define ROUNDING 4e-15    /* a move of this share of the state */
#define MEASURABLE 1e-13  /* and one whose rounding is small */
#define LEAST_SIZE 1e-280 /* below this, doubles begin to lose their digits */
#define CLEAR_ERRORS 6.0  /* standard errors */
#define LEVEL_SLOPE 0.005
enum { MOST_FITTED = 32, LEAST_FITTED = 4, LEAST_ROUNDS = 16 };

typedef struct series {
    const sn_spans *spans;
    uint32_t lane;
    bool in_watts;
} series;

static double size_at(const series *of, int32_t span)
{
    return of->spans->sizes[(size_t)span * of->spans->lanes + of->lane];
}

static double width_of(const series *of, int32_t span)
{
    return of->spans->end[span] - of->spans->end[span - 1];
}

static double travel_in(const series *of, int32_t span)
{
    return of->spans->travels[(size_t)span * of->spans->lanes + of->lane];
}

/* Over spans first .. last. */
static double speed_in(const series *of, int32_t first, int32_t last)
{
    double travel = 0;
    for (int32_t span = first; span <= last; span++) {
        travel += travel_in(of, span) * (of->in_watts ? sqrt(size_at(of, span - 1) * size_at(of, span)) : 1);
    }
    return travel / (of->spans->end[last] - of->spans->end[first - 1]);
}

static bool is_slower(const series *of, int32_t span, double share)
{
    const double size = of->spans->experiment->plan.log_scale ? 1 : SN_MAX(size_at(of, span), LEAST_SIZE);
    return travel_in(of, span) <= share * size * width_of(of, span);
}

/* The first span after that share of the way from the last event to the end of span `last`; beyond `last` if none. */
static int32_t span_from(const series *of, int32_t last, double share)
{
    const sn_spans *spans = of->spans;
    const double event = spans->experiment->last_event;
    const double from = event + share * (spans->end[last] - event);
    int32_t span = last + 1;
    while (span > 1 && last + 1 - span < MOST_FITTED && spans->end[span - 2] >= event &&
           spans->end[span - 1] + spans->end[span - 2] >= 2 * from) {
        span--;
    }
    return span;
}

static bool die_out(const sn_spans *spans, uint32_t lane)
{
    const series of = {spans, lane};
    const int32_t last = *spans->open - 1;
    if (last > 0 && is_slower(&of, last, ROUNDING)) {
        return true;
    }
    if (last < 6 || speed_in(&of, last, last) > speed_in(&of, last - 1, last - 1)) {
        return false;
    }
    const double middle = speed_in(&of, last - 3, last - 2);
    return 2 * speed_in(&of, last - 1, last) <= middle && 2 * middle <= speed_in(&of, last - 5, last - 4);
}

static sn_line fit_line(const double *x, const double *y, int32_t count, bool by_chance)
{
    double mean_x = 0;
    double mean_y = 0;
    for (int32_t i = 0; i < count; i++) {
        mean_x += x[i];
        mean_y += y[i];
    }
    mean_x /= count;
    mean_y /= count;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (int32_t i = 0; i < count; i++) {
        xx += (x[i] - mean_x) * (x[i] - mean_x);
        xy += (x[i] - mean_x) * (y[i] - mean_y);
        yy += (y[i] - mean_y) * (y[i] - mean_y);
    }
    const double slope = xy / xx;
    const double rise = slope * (x[count - 1] - x[0]);
    const double explained = slope * xy;
    const double certainty = sqrt(explained * (count - 2) / SN_MAX(yy - explained, 1e-300));
    /* A few spans of noise line up more often than their scatter suggests, but only for a small rise. */
    const double needed = CLEAR_ERRORS * (by_chance && count < 12 && fabs(rise) < 1 ? 2 : 1);
    return (sn_line){slope, rise, certainty, fabs(rise) > 1e-6 && certainty > needed};
}

static sn_line fit_spans(const series *of, int32_t first, int32_t last)
{
    const int32_t count = last + 1 - first;
    double slots[MOST_FITTED];
    double logs[MOST_FITTED];
    if (count < LEAST_FITTED) {
        return (sn_line){NAN, NAN};
    }
    for (int32_t i = 0; i < (int32_t)sn_round_up((size_t)count, SN_WIDTH); i++) {
        const int32_t span = SN_MIN(first + i, last);
        slots[i] = (of->spans->end[span - 1] + of->spans->end[span]) / 2.0;
        logs[i] = speed_in(of, span, span);
        if (!(logs[i] > 0 && logs[i] < INFINITY)) {
            return (sn_line){NAN, NAN};
        }
    }
    for (int32_t i = 0; i < count; i += SN_WIDTH) {
        sn_put(logs + i, sn_vlog(sn_load(logs + i)));
    }
    sn_line line = fit_line(slots, logs, count, of->spans->experiment->random);
    const double size_gain = size_at(of, last) / size_at(of, first);
    if (line.clear && !(of->in_watts && (size_gain > 2 || size_gain < 0.5))) {
        /* The mean of an exponential exceeds its middle value by sinh(h) / h, and more so in the wider spans. */
        for (int32_t i = 0; i < count; i++) {
            const double h = line.slope * width_of(of, first + i) / 2;
            logs[i] -= sqrt(9 + h * h) - 3; /* close to its logarithm */
        }
        const sn_line mended = fit_line(slots, logs, count, of->spans->experiment->random);
        line = (sn_line){mended.slope, mended.rise, line.certainty, true};
    }
    return line;
}

/* Over the last half of the motion, or if that shows no clear slope, over its last three quarters. */
static sn_line late_line(const sn_spans *spans, uint32_t lane, bool relative)
{
    const series of = {spans, lane, spans->experiment->plan.log_scale && !relative};
    int32_t last = *spans->open - 1;
    while (last > 0 && (is_slower(&of, last, MEASURABLE) || travel_in(&of, last) == INFINITY)) {
        last--;
    }
    const sn_line half = fit_spans(&of, span_from(&of, last, 0.5), last);
    return half.clear ? half : fit_spans(&of, span_from(&of, last, 0.25), last);
}

/* Whether the values never turn back, and most of them move on. */
static bool keeps_direction(const double *values, size_t stride, int32_t count)
{
    int32_t rises = 0;
    int32_t falls = 0;
    for (size_t i = 1; i < (size_t)count; i++) {
        rises += values[i * stride] > values[(i - 1) * stride];
        falls += values[i * stride] < values[(i - 1) * stride];
    }
    return (rises == 0) != (falls == 0) && 4 * (rises + falls) >= 3 * (count - 1);
}

/* The largest over the least of the speeds in those spans that have a move. */
static double spread_of(const series *of, int32_t first, int32_t last)
{
    double least = INFINITY;
    double most = 0;
    for (int32_t span = first; span <= last; span++) {
        const double speed = speed_in(of, span, span);
        least = speed > 0 ? SN_MIN(least, speed) : least;
        most = SN_MAX(most, speed);
    }
    return most / least;
}

static double mean_log_size(const series *of, int32_t first, int32_t last)
{
    double sum = 0;
    for (int32_t span = first; span <= last; span++) {
        const double before = size_at(of, span - 1);
        const double after = size_at(of, span);
        /* One deep fade must not count, and neither must one slot in which all powers are clipped to 0. */
        const double size = of->spans->experiment->plan.varying ? SN_MIN(before, after) : SN_MAX(before, after);
        sum += sn_vlog(sn_splat(SN_MAX(size, LEAST_SIZE)))[0];
    }
    return sum / (last + 1 - first);
}

/* A slope that is not clear, but too likely or too steep to call level. */
static bool leans(sn_line line)
{
    return fabs(line.rise) > 0.5 && (line.certainty > 4 || fabs(line.slope) > LEVEL_SLOPE);
}

/* Compares the last three quarters, which begin with the spans in `from`. */
static void compare_quarters(const series *of, const int32_t from[3], int32_t last, sn_trend *trend)
{
    const sn_experiment *experiment = of->spans->experiment;
    const double second = speed_in(of, from[0], from[1] - 1);
    const double third = speed_in(of, from[1], from[2] - 1);
    const double fourth = speed_in(of, from[2], last);
    const double spread = SN_MAX(SN_MAX(second, third), fourth) / SN_MIN(SN_MIN(second, third), fourth);
    const sn_line *line = &trend->line;
    trend->level = !trend->brief && !line->clear && !leans(*line) && spread < 6 && spread_of(of, from[0], last) < 200 &&
                   !(spread_of(of, from[1], last) > 4 && leans(fit_spans(of, from[1], last)));
    trend->quickens = fourth > 4 * second || (trend->line.clear && trend->line.rise > (experiment->random ? 0.5 : 0));

    const double ratio = fourth / third;
    const double travel = speed_in(&(series){of->spans, of->lane}, from[2], last) *
                          (of->spans->end[last] - of->spans->end[from[2] - 1]) / experiment->round_slots;
    if (ratio < (trend->line.clear ? 1 : 0.7)) { /* the sum of a geometric series of quarters */
        trend->to_go = travel * ratio / (1 - ratio) / of->spans->scale[of->lane];
    }
    double peak = 0;
    for (int32_t span = from[0] - 1; span < from[1]; span++) {
        peak = SN_MAX(peak, size_at(of, span));
    }
    trend->peak_gain = SN_MAX(size_at(of, last - 1), size_at(of, last)) / peak;
    if (trend->size_gain > 3) {
        trend->typical_size_gain = sn_exp(mean_log_size(of, from[2], last) - mean_log_size(of, from[0], from[1] - 1));
        trend->level &= trend->typical_size_gain < 3;
    }
}

/* A rise has ended once the last spans fall well short of the line. */
static void check_rise(const series *of, int32_t first, int32_t last, sn_trend *trend)
{
    const sn_experiment *experiment = of->spans->experiment;
    const double expected = SN_MAX(trend->line.slope * width_of(of, last), 0);
    const double step = sn_log(speed_in(of, last, last) / speed_in(of, last - 1, last - 1));
    if (experiment->random || experiment->plan.varying) {
        trend->unchecked = speed_in(of, last, last) > speed_in(of, first, first) &&
                           sn_log(spread_of(of, last - 2, last)) > SN_MIN(expected / 2, 0.2);
    } else {
        trend->unchecked = step > expected / 4 - 1e-9;
    }
    const sn_line lately = fit_spans(of, last - 3, last);
    trend->steady = lately.rise > -1e-9 && lately.slope >= 0.9 * trend->line.slope - 1e-12;
}

static sn_trend read_trend(const sn_spans *spans, uint32_t lane, bool relative)
{
    const series of = {spans, lane, spans->experiment->plan.log_scale && !relative};
    const int32_t last = spans->count - 1;
    const int32_t from[3] = {span_from(&of, last, 0.25), span_from(&of, last, 0.5), span_from(&of, last, 0.75)};
    const int32_t middle = SN_MAX(SN_MIN(from[1], last) - 1, spans->first_signed);
    sn_trend trend = {.line = late_line(spans, lane, relative), .still = true, .to_go = INFINITY};
    trend.brief = spans->end[last] - spans->experiment->last_event < LEAST_ROUNDS * spans->experiment->stretch;
    if (last == 0) {
        return trend;
    }
    for (int32_t span = SN_MIN(from[2], last); span <= last; span++) {
        trend.still &= is_slower(&of, span, ROUNDING);
    }
    const size_t lanes = spans->lanes;
    trend.one_way =
        keeps_direction(spans->signatures + (middle - spans->first_signed) * lanes + lane, lanes, last + 1 - middle);
    trend.size_gain = size_at(&of, last) / size_at(&of, middle);
    trend.size_rises =
        trend.size_gain > 1 && keeps_direction(spans->sizes + middle * lanes + lane, lanes, last + 1 - middle);
    trend.least_size = trend.most_size = size_at(&of, last);
    for (int32_t span = from[0]; span < last; span++) {
        trend.least_size = SN_MIN(trend.least_size, size_at(&of, span));
        trend.most_size = SN_MAX(trend.most_size, size_at(&of, span));
    }
    if (from[0] < from[1] && from[1] < from[2] && from[2] <= last) {
        compare_quarters(&of, from, last, &trend);
    }
    if (last >= LEAST_FITTED && last - from[1] >= 2 && (trend.size_rises || !trend.level)) {
        check_rise(&of, from[1], last, &trend);
    }
    return trend;
}

const sn_trend_reader SN_SIMD(sn_read_spans) = {.die_out = die_out, .line = late_line, .trend = read_trend};
