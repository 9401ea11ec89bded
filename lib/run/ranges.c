#include "run/ranges.h"

#include "math/scalar.h"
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
    return experiment->model->sirs_and_powers ? 2 : sn_trace_column_count(experiment) - experiment->network_columns;
}

/* The error's ranges come first, one for each stretch. If the trace skips slots, [stretch][node][column] follow. */
static size_t node_cells(const sn_experiment *experiment)
{
    const bool skips = trace_skips_before(experiment, (int32_t)experiment->plan.slots);
    return skips ? experiment->plan.nodes * node_columns(experiment) : 0;
}

size_t sn_ranges_bytes(const sn_experiment *experiment)
{
    return experiment->curve_points * (1 + node_cells(experiment)) * sizeof(sn_extremes);
}

bool sn_ranges_want(const sn_experiment *experiment, const sn_frame *frame, uint32_t point)
{
    const sn_plan *plan = &experiment->plan;
    const int64_t to_go = experiment->curve_slots[point] - frame->slot;
    return (frame->detail & SN_JUDGED) && (to_go * plan->nodes < (int64_t)VALUES_A_STRETCH * plan->judge_every ||
                                           to_go < (int64_t)FEWEST_SLOTS * plan->judge_every);
}

static void begin(sn_extremes *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        ranges[i].low = INFINITY;
        ranges[i].high = -INFINITY;
    }
}

/* A turn counts if it is more than rounding, and more than a line's width. */
static void widen(sn_extremes *range, const double *values, size_t count)
{
    for (const double *end = values + count; values < end; values++, range++) {
        const double value = *values;
        /* Most values are nothing new: they lie within a known swing, or are at rest. */
        const bool known = range->rose && range->fell ? value >= range->low && value <= range->high
                                                      : value == range->low && value == range->high;
        if (known || !isfinite(value)) {
            continue;
        }
        const double slack = 1e-3 * fabs(value) + 1e-12;
        range->low = SN_MIN(range->low, value);
        range->high = SN_MAX(range->high, value);
        range->rose |= value > range->low + slack;
        range->fell |= value < range->high - slack;
    }
}

static void widen_nodes(sn_extremes *ranges, const sn_experiment *experiment, const sn_frame *frame, size_t columns)
{
    double values[SN_MAX(2 * MOST_NODES, SN_MAX_TRACE_COLUMNS)];
    if (experiment->model->sirs_and_powers) {
        experiment->model->sirs_and_powers(frame, values);
        widen(ranges, values, frame->nodes * columns);
        return;
    }
    for (uint32_t node = 0; node < frame->nodes; node++) {
        experiment->model->trace_row(experiment, frame, node, 0, values);
        widen(ranges + node * columns, values, columns);
    }
}

static void add_to_stretch(sn_extremes *ranges, const sn_experiment *experiment, const sn_frame *frame, uint32_t point,
                           double error)
{
    sn_extremes *stretch = ranges + point;
    const bool begins = !stretch->next_slot;
    if (frame->slot < stretch->next_slot) {
        return;
    }
    stretch->next_slot = frame->slot + 1;
    if (begins) {
        stretch->has_nodes = node_cells(experiment) && trace_skips_before(experiment, experiment->curve_slots[point]);
        begin(stretch, 1);
    }
    widen(stretch, &error, 1);
    if (!stretch->has_nodes) {
        return;
    }
    const size_t columns = node_columns(experiment);
    const size_t cells = frame->nodes * columns;
    sn_extremes *nodes = ranges + experiment->curve_points + point * cells;
    if (begins) {
        begin(nodes, cells);
    }
    widen_nodes(nodes, experiment, frame, columns);
}

void sn_ranges_add(sn_extremes *ranges, const sn_experiment *experiment, const sn_frame *frame, uint32_t point,
                   double error)
{
    add_to_stretch(ranges, experiment, frame, point, error);
    if (frame->slot == experiment->curve_slots[point] && point + 1 < experiment->curve_points) {
        add_to_stretch(ranges, experiment, frame, point + 1, error);
    }
}

/* One value's rows. Its ranges are `stride` apart. */
static void append_rows(const sn_extremes *ranges, size_t stride, const sn_experiment *experiment, double node,
                        const char *name, bool to_db, GString *text)
{
    for (size_t point = 1; point < experiment->curve_points; point++) {
        const sn_extremes *range = &ranges[point * stride];
        if (range->rose && range->fell) {
            g_string_append_printf(text, "%d,%d,", experiment->curve_slots[point - 1], experiment->curve_slots[point]);
            sn_append_double(text, node);
            g_string_append_printf(text, ",%s,", name);
            sn_append_double(text, to_db ? sn_to_db(range->low) : range->low);
            sn_append_double(g_string_append_c(text, ','), to_db ? sn_to_db(range->high) : range->high);
            g_string_append_c(text, '\n');
        }
    }
}

void sn_ranges_rows(const sn_extremes *ranges, const sn_experiment *experiment, GString *text)
{
    append_rows(ranges, 1, experiment, NAN, "error", false, text);
    const size_t cells = node_cells(experiment);
    const size_t columns = node_columns(experiment);
    const bool linear = experiment->model->sirs_and_powers;
    for (size_t cell = 0; cell < cells; cell++) {
        const size_t node = cell / columns;
        const size_t column = cell % columns;
        const char *name = !linear ? experiment->trace_columns[column] : column ? "power_w" : "sir_db";
        if (!g_str_has_prefix(name, "seen_")) { /* what a node saw is known only in traced slots */
            append_rows(ranges + experiment->curve_points + cell, cells, experiment, (double)node, name,
                        linear && !column, text);
        }
    }
}
