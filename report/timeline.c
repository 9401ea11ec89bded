#include "report/skipped.h"
#include "report/trace.h"

enum { MOST_SLOTS = 100, MOST_ROWS = 64, NAMED_ROWS = 16 };

struct sn_timeline {
    double ages[MOST_ROWS][MOST_SLOTS];
    size_t nodes, rows, slots;
    double step; /* between recorded slots */
    bool full;
    sn_slot_range range;
    double oldest;
    double last_slot;
    sn_plot *plot;
    sn_series *mean_age, *dots; /* nothing says what the ages were in skipped slots, so each skip leaves a gap */
};

sn_timeline *sn_timeline_open(sn_report *report, size_t nodes)
{
    sn_plot *plot = sn_report_plot(report, "age", "Age of the values used against slot");
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){"age (slots)", .from_zero = true};
    plot->most_points = 1000 / report->count;
    sn_timeline *timeline = g_new(sn_timeline, 1);
    *timeline = (sn_timeline){.nodes = nodes, .rows = SN_MIN(nodes, MOST_ROWS), .step = 1, .plot = plot};
    timeline->mean_age = sn_plot_series(plot, (sn_style){"mean and range over the nodes that updated", .size = 0.7});
    return timeline;
}

static void draw_ages(sn_timeline *timeline, double slot)
{
    const sn_interval ages = sn_slot_range_take(&timeline->range);
    sn_series *series = timeline->mean_age;
    if (slot > timeline->last_slot + 1) {
        sn_series_add(series, slot, NAN);
        series = timeline->dots = timeline->dots ? timeline->dots : sn_plot_gap_dots(timeline->plot, series);
    }
    sn_series_add_interval(series, slot, ages.value, ages.lo, ages.hi);
    timeline->oldest = SN_MAX(timeline->oldest, ages.hi);
}

void sn_timeline_add(sn_timeline *timeline, double slot, size_t node, double age)
{
    if (node == 0) {
        timeline->step = timeline->slots == 1 && slot > 0 ? slot : timeline->step;
        timeline->full |= timeline->slots == MOST_SLOTS || slot != timeline->step * (double)timeline->slots;
        timeline->slots += !timeline->full;
    }
    if (!timeline->full && node < timeline->rows) {
        timeline->ages[node][timeline->slots - 1] = age;
    }
    sn_slot_range_add(&timeline->range, age);
    if (node + 1 == timeline->nodes) {
        if (timeline->range.count > 0) {
            draw_ages(timeline, slot);
        }
        timeline->last_slot = slot;
    }
}

void sn_timeline_close(sn_timeline *timeline, sn_report *report, const sn_saved_run *run)
{
    const size_t nodes = timeline->nodes;
    const size_t rows = timeline->rows;
    const size_t slots = timeline->slots - (!timeline->full && timeline->slots > 0); /* nobody fires in the last */
    g_autofree double *cells = g_new(double, slots *rows);
    bool some_idle = false;
    for (size_t i = 0; i < rows * slots; i++) {
        cells[i] = timeline->ages[i / slots][i % slots];
        some_idle |= isnan(cells[i]);
    }
    sn_plot *plot = sn_report_plot(report, "timeline", "Who updated, on how old values");
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){nodes > NAMED_ROWS ? sn_run_node_word(run) : NULL, .whole = true, .reversed = true};
    plot->z = (sn_plot_axis){"age (slots)", .from_zero = true};
    plot->shades = SN_PALE_TO_DARK;
    plot->height_px = CLAMP(30.0 * (double)nodes, 180, 300);
    for (size_t node = 0; nodes <= NAMED_ROWS && node < nodes; node++) {
        sn_axis_category(&plot->y, sn_run_node_label(run, node));
    }
    plot->caption = sn_run_textf(
        run, "A cell is an update, coloured by the mean age of the values that it used; white is no update.%s%s",
        timeline->full ? " The first recorded slots are shown." : "",
        nodes > rows ? sn_run_textf(run, " The first %zu of %zu nodes are shown.", rows, nodes) : "");
    sn_plot_heat(plot, cells, slots, rows, -timeline->step / 2, timeline->step * ((double)slots - 0.5), -0.5,
                 (double)rows - 0.5);
    if (timeline->oldest == 0 || (!timeline->full && nodes == rows)) { /* the plot of ages would add nothing */
        sn_report_drop(report, "age");
    }
    if (timeline->oldest == 0 && !some_idle) { /* it would be one flat colour */
        sn_report_drop(report, "timeline");
    }
    g_free(timeline);
}
