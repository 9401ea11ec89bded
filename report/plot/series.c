/* A series's points, in bounded memory. */
#include "report/plot/canvas.h"

#include <stdlib.h>

enum { MOST_SAMPLED = 1 << 15 };

bool sn_series_ascends(const sn_series *series)
{
    const sn_mark mark = series->style.mark;
    return mark == SN_LINE || mark == SN_STEPS || mark == SN_CDF;
}

bool sn_series_is_listed(const sn_series *series)
{
    return series->style.label && !series->style.with && series->style.mark != SN_NOTE && series->count;
}

static bool thins_along_x(const sn_series *series)
{
    return series->style.in_order || sn_series_ascends(series);
}

int sn_compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int by_index(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

/* Replaces points[from, to) with its extremes, written from `kept` on. Returns the new `kept`. */
static size_t keep_extremes(sn_series *series, size_t from, size_t to, size_t kept)
{
    enum { LOWEST, HIGHEST, LEFTMOST, RIGHTMOST, PICKS };
    sn_point *points = series->points;
    size_t picks[PICKS] = {from, from, from, from};
    double low = NAN;
    double high = NAN;
    for (size_t i = from; i < to; i++) {
        const sn_point *at = &points[i];
        picks[LOWEST] = at->y < points[picks[LOWEST]].y || isnan(points[picks[LOWEST]].y) ? i : picks[LOWEST];
        picks[HIGHEST] = at->y > points[picks[HIGHEST]].y || isnan(points[picks[HIGHEST]].y) ? i : picks[HIGHEST];
        picks[LEFTMOST] = at->x < points[picks[LEFTMOST]].x ? i : picks[LEFTMOST];
        picks[RIGHTMOST] = at->x > points[picks[RIGHTMOST]].x ? i : picks[RIGHTMOST];
        if (series->has_intervals) {
            low = fmin(low, at->low);
            high = fmax(high, at->high);
        }
    }
    const size_t count = thins_along_x(series) ? 2 : PICKS;
    qsort(picks, count, sizeof *picks, by_index);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || picks[i] != picks[i - 1]) {
            points[kept] = points[picks[i]];
            points[kept].low = thins_along_x(series) ? low : points[kept].low;
            points[kept].high = thins_along_x(series) ? high : points[kept].high;
            kept++;
        }
    }
    return kept;
}

/* A line is cut into stretches of x whose width is a power of two, so that each thinning merges whole stretches of the
 * last. Other points go in groups of equal size. The first and last point stay. */
static void thin(sn_series *series)
{
    const sn_point *points = series->points;
    const size_t last = series->count - 1;
    const double first_x = points[0].x;
    const double stretches = (double)(series->most - 4) / 2;
    const double width = exp2(ceil(log2((points[last].x - first_x) / stretches)));
    const size_t group = 4 * series->count / (series->most - 8) + 1;
    size_t kept = 1;
    for (size_t from = 1, to; from < last; from = to) {
        to = SN_MIN(from + group, last);
        if (thins_along_x(series) && width > 0 && isfinite(width)) {
            const double end = first_x + (floor((points[from].x - first_x) / width) + 1) * width;
            for (to = from + 1; to < last && !(points[to].x >= end);) {
                to++;
            }
        }
        kept = keep_extremes(series, from, to, kept);
    }
    series->points[kept] = points[last];
    series->count = kept + 1;
}

static void add(sn_series *series, sn_point point)
{
    if (series->count >= 2 * series->most) {
        thin(series);
    }
    if (series->count == series->room) {
        series->room = SN_MAX(2 * series->room, 4);
        series->points = g_renew(sn_point, series->points, series->room);
    }
    series->points[series->count++] = point;
    series->has_values |= isfinite(point.y);
    series->added++;
}

void sn_series_add(sn_series *series, double x, double y)
{
    add(series, (sn_point){x, y, NAN, NAN, NAN});
}

void sn_series_add_interval(sn_series *series, double x, double y, double low, double high)
{
    series->has_intervals |= !isnan(low) && !isnan(high);
    add(series, (sn_point){x, y, low, high, NAN});
}

void sn_series_add_shaded(sn_series *series, double x, double y, double z)
{
    series->shaded = true;
    add(series, (sn_point){x, y, NAN, NAN, z});
}

void sn_series_name_point(sn_series *series, const char *name)
{
    series->named = true;
    series->points[series->count - 1].name = name;
}

/* A hash, since a fixed stride could keep step with a pattern in the trials. */
static bool is_sampled(uint64_t index, unsigned halvings, unsigned round)
{
    uint64_t hash = (index + ((uint64_t)round << 48)) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
    return !(hash >> 32 & ((1ULL << halvings) - 1));
}

void sn_series_sample(sn_series *series, double value)
{
    series->added++;
    if (!isfinite(value)) {
        return;
    }
    if (!series->defined++) {
        series->sample = g_array_new(false, false, sizeof(double));
        series->least = series->greatest = value;
    }
    series->least = SN_MIN(series->least, value);
    series->greatest = SN_MAX(series->greatest, value);
    if (!is_sampled(series->defined, series->halvings, 0)) {
        return;
    }
    g_array_append_val(series->sample, value);
    if (series->sample->len > MOST_SAMPLED) {
        double *values = (double *)series->sample->data;
        size_t kept = 0;
        series->halvings++;
        for (size_t i = 0; i < series->sample->len; i++) {
            values[kept] = values[i];
            kept += is_sampled(i, 1, series->halvings);
        }
        g_array_set_size(series->sample, kept);
    }
}

static void accumulate(sn_series *series)
{
    g_autoptr(GArray) sample = g_steal_pointer(&series->sample);
    g_array_sort(sample, sn_compare_doubles);
    const double *values = (double *)sample->data;
    const double top = (double)series->defined / (double)series->added;
    sn_series_add(series, series->least, 0);
    for (size_t i = 0; i < sample->len; i++) {
        if (values[i] < series->greatest && (i + 1 == sample->len || values[i + 1] > values[i])) {
            sn_series_add(series, values[i], top * (double)(i + 1) / sample->len);
        }
    }
    sn_series_add(series, series->greatest, top);
}

void sn_series_finish(sn_series *series)
{
    if (series->sample) {
        accumulate(series);
    }
    if (series->count > series->most) {
        thin(series);
    }
}
