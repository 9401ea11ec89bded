/* Keeps a few diverged or vanishing values from taking a whole scale. */
#include "report/plot/canvas.h"

#include <stdlib.h>

/* How many times the span of the middle half a value must lie beyond it. */
enum { FAR_ON_LOG = 3, FAR_ON_LINEAR = 10 };

typedef struct extent {
    double low, high; /* exponents of ten, on a log axis */
} extent;

static const extent nothing = {INFINITY, -INFINITY};

static void extend(extent *range, double value, bool log)
{
    if (isfinite(value) && (value > 0 || !log)) {
        range->low = SN_MIN(range->low, value);
        range->high = SN_MAX(range->high, value);
    }
}

static extent on_axis(extent range, bool log)
{
    return log ? (extent){log10(range.low), log10(range.high)} : range;
}

static int by_high(const void *a, const void *b)
{
    return sn_compare_doubles(&((const extent *)a)->high, &((const extent *)b)->high);
}

/* The range of the ends that are not far out. It reorders the items. */
static extent usual_extent(extent *items, size_t count, bool log)
{
    const extent all = {-INFINITY, INFINITY};
    if (count < 2) {
        return all;
    }
    const size_t outer = SN_MAX(count / 4, 1);
    qsort(items, count, sizeof *items, sn_compare_doubles); /* by `low`, which comes first */
    extent middle = {items[outer].low};
    qsort(items, count, sizeof *items, by_high);
    middle.high = items[count - 1 - outer].high;
    const double size = log ? 1 : fmax(fabs(middle.low), fabs(middle.high));
    const double far = (log ? FAR_ON_LOG : FAR_ON_LINEAR) * fmax(middle.high - middle.low, size);
    if (middle.low > middle.high || !(far > 0)) {
        return all;
    }
    extent usual = middle;
    for (size_t i = 0; i < count; i++) {
        usual.low = items[i].low >= middle.low - far ? fmin(usual.low, items[i].low) : usual.low;
        usual.high = items[i].high <= middle.high + far ? fmax(usual.high, items[i].high) : usual.high;
    }
    return usual;
}

void sn_usual_range(const double *values, size_t count, bool log, double *low, double *high)
{
    g_autofree extent *items = g_new(extent, count);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        extent item = nothing;
        extend(&item, values[i], log);
        if (item.low <= item.high) {
            items[known++] = on_axis(item, log);
        }
    }
    const extent usual = usual_extent(items, known, log);
    const extent whole = on_axis((extent){*low, *high}, log);
    if (usual.low < usual.high && usual.low > whole.low) {
        *low = log ? pow(10, usual.low) : usual.low;
    }
    if (usual.low < usual.high && usual.high < whole.high) {
        *high = log ? pow(10, usual.high) : usual.high;
    }
}

void sn_leave_out_far_series(const sn_plot *plot, sn_scale *y)
{
    const bool log = plot->y.log;
    const size_t count = plot->series->len;
    g_autofree extent *groups = g_new(extent, 2 * count);
    extent *items = groups + count;
    extent levels = nothing;
    for (size_t i = 0; i < count; i++) {
        const sn_series *series = plot->series->pdata[i];
        const sn_mark mark = series->style.mark;
        groups[i] = nothing;
        extent *range = mark < SN_CDF && mark != SN_BARS ? &groups[series->group] : &levels;
        for (size_t p = 0; !series->style.outside_range && p < series->count; p++) {
            extend(range, series->points[p].y, log);
            extend(range, series->points[p].low, log);
            extend(range, series->points[p].high, log);
        }
    }
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        if (groups[i].low <= groups[i].high) {
            items[known++] = groups[i] = on_axis(groups[i], log);
        }
    }
    extent usual = usual_extent(items, known, log);
    const double room = log ? 1 : (usual.high - usual.low) / 2; /* to show which way they go */
    if (!(room > 0) || plot->y.reach > 0) {
        return;
    }
    usual = (extent){usual.low - room, usual.high + room};
    if (levels.low <= levels.high) {
        levels = on_axis(levels, log);
        usual = (extent){fmin(usual.low, levels.low), fmax(usual.high, levels.high)};
    }
    for (size_t i = 0; i < count; i++) {
        sn_series *series = plot->series->pdata[i];
        series->runs_off = groups[series->group].low < usual.low || groups[series->group].high > usual.high;
    }
    y->low = fmax(y->low, usual.low);
    y->high = fmin(y->high, usual.high);
}
