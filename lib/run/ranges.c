#include "run/ranges.h"

#include "util/text.h"

#include <math.h>

/* So that a long or large run is no slower, only a stretch's last judged slots count once it has too many values. */
enum { MOST_NODES = 24, VALUES_A_STRETCH = 8192, FEWEST_SLOTS = 4 };

static bool trace_skips_before(const sn_experiment *experiment, int32_t slot)
{
    const sn_plan *plan = &experiment->plan;
    return experiment->traced_trials && plan->nodes <= MOST_NODES && slot > 1 &&
           !(sn_plan_traces(plan, slot - 1) && sn_plan_traces(plan, slot - 2));
}

static size_t node_columns(const sn_experiment *experiment)
{
    return sn_trace_column_count(experiment) - experiment->network_columns;
}

/* A stretch has the error's range, and then one for each [node][column] if the trace skips slots. */
static size_t width_of(const sn_experiment *experiment)
{
    const bool skips = trace_skips_before(experiment, (int32_t)experiment->plan.slots);
    return 1 + (skips ? experiment->plan.nodes * node_columns(experiment) : 0);
}

size_t sn_ranges_bytes(const sn_experiment *experiment)
{
    return experiment->curve_points * width_of(experiment) * sizeof(sn_extremes);
}

bool sn_ranges_want(const sn_experiment *experiment, const sn_frame *frame, uint32_t point)
{
    const sn_plan *plan = &experiment->plan;
    const int64_t to_go = experiment->curve_slots[point] - frame->slot;
    return (frame->detail & SN_JUDGED) && (to_go * plan->nodes < (int64_t)VALUES_A_STRETCH * plan->judge_every ||
                                           to_go < (int64_t)FEWEST_SLOTS * plan->judge_every);
}

/* A turn counts if it is more than rounding, and more than a line's width. */
static void widen(sn_extremes *range, double value, int32_t slot)
{
    if (!isfinite(value) || slot < range->next_slot) {
        return;
    }
    const double slack = 1e-3 * fabs(value) + 1e-12;
    range->low = range->next_slot ? SN_MIN(range->low, value) : value;
    range->high = range->next_slot ? SN_MAX(range->high, value) : value;
    range->rose |= value > range->low + slack;
    range->fell |= value < range->high - slack;
    range->next_slot = slot + 1;
}

static void add_to_stretch(sn_extremes *ranges, const sn_experiment *experiment, const sn_frame *frame, uint32_t point,
                           double error)
{
    const size_t width = width_of(experiment);
    sn_extremes *range = ranges + point * width;
    widen(range++, error, frame->slot);
    if (width == 1 || !trace_skips_before(experiment, experiment->curve_slots[point])) {
        return;
    }
    const size_t columns = node_columns(experiment);
    double values[SN_MAX_TRACE_COLUMNS];
    for (uint32_t node = 0; node < frame->nodes; node++) {
        experiment->model->trace_row(experiment, frame, node, 0, values);
        for (size_t column = 0; column < columns; column++) {
            widen(range++, values[column], frame->slot);
        }
    }
}

void sn_ranges_add(sn_extremes *ranges, const sn_experiment *experiment, const sn_frame *frame, uint32_t point,
                   double error)
{
    add_to_stretch(ranges, experiment, frame, point, error);
    if (frame->slot == experiment->curve_slots[point] && point + 1 < experiment->curve_points) {
        add_to_stretch(ranges, experiment, frame, point + 1, error);
    }
}

void sn_ranges_rows(const sn_extremes *ranges, const sn_experiment *experiment, GString *text)
{
    const size_t width = width_of(experiment);
    const size_t columns = node_columns(experiment);
    for (size_t cell = 0; cell < width; cell++) {
        const char *name = cell ? experiment->trace_columns[(cell - 1) % columns] : "error";
        if (g_str_has_prefix(name, "seen_")) { /* what a node saw is known only in traced slots */
            continue;
        }
        for (size_t point = 1; point < experiment->curve_points; point++) {
            const sn_extremes *range = &ranges[point * width + cell];
            const int32_t from = experiment->curve_slots[point - 1];
            const int32_t to = experiment->curve_slots[point];
            if (range->rose && range->fell) {
                g_string_append_printf(text, "%d,%d,", from, to);
                sn_append_double(text, cell ? floor((double)(cell - 1) / (double)columns) : NAN);
                g_string_append_printf(text, ",%s,", name);
                sn_append_double(text, range->low);
                sn_append_double(g_string_append_c(text, ','), range->high);
                g_string_append_c(text, '\n');
            }
        }
    }
}
