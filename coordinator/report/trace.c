/* The first trial, slot by slot: one pass over trace.csv. */
#include "report/parts.h"

#include <math.h>
#include <string.h>

enum { MOST_DRAWN = 24, DRAWN_OF_MANY = 4, POINTS_A_PLOT = 12000 };
enum { TIMELINE_SLOTS = 100, TIMELINE_NODES = 64, NAMED_ROWS = 16 };

/* The values of one slot, over the nodes. */
typedef struct spread {
    double least, most, sum, count;
} spread;

static const spread no_spread = {INFINITY, -INFINITY};

typedef struct quantity {
    const char *name, *title, *column, *label;
    double scale;
    const char *target_column, *optimum;
} quantity;

/* Of two with one name, the first whose column is in the trace. */
static const quantity quantities[] = {
    {"sir", "SIR against slot", "sir_db", "SIR (dB)", 1, "target_sir_db"},
    {"sir", "SIR against slot", "sir", "fictitious SIR", 1},
    {"power", "Power against slot", "power_w", "power (mW)", 1e3, .optimum = "exact.power_w"},
    {"state", "State against slot", "state", "state", 1, .optimum = "exact.state"},
};

typedef struct chart {
    const quantity *quantity;
    sn_plot *plot;
    int column;
    sn_series *all, *lines[MOST_DRAWN];
    spread slot;
} chart;

typedef struct timeline {
    double ages[TIMELINE_NODES][TIMELINE_SLOTS];
    size_t slots, nodes;
    double step;
    bool full;
    spread slot;
    double oldest;
    sn_series *course;
} timeline;

static void spread_add(spread *values, double value)
{
    if (isfinite(value)) {
        *values =
            (spread){SN_MIN(values->least, value), SN_MAX(values->most, value), values->sum + value, values->count + 1};
    }
}

static void spread_draw(spread *values, sn_series *series, double slot)
{
    if (series && values->count > 0) {
        sn_series_add_interval(series, slot, values->sum / values->count, values->least, values->most);
    }
    *values = no_spread;
}

static size_t drawn_nodes(size_t nodes)
{
    return nodes <= MOST_DRAWN ? nodes : DRAWN_OF_MANY;
}

static chart open_chart(sn_report *report, const sn_saved_run *run, const quantity *of, const sn_table *trace,
                        size_t nodes)
{
    chart made = {of, sn_report_plot(report, of->name, of->title), sn_table_column(trace, of->column),
                  .slot = no_spread};
    sn_plot *plot = made.plot;
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){of->label, .log_if_wide = of->scale > 1};
    plot->most_points = SN_MIN(POINTS_A_PLOT / (drawn_nodes(nodes) + 2) / report->count, 2000);
    if (nodes > MOST_DRAWN) {
        const char *label = sn_plot_textf(plot, "mean and range of all %zu", nodes);
        made.all = sn_plot_series(plot, (sn_style){label, .colour = SN_INK});
    }
    for (size_t node = 0; node < drawn_nodes(nodes); node++) {
        made.lines[node] =
            sn_plot_series(plot, (sn_style){sn_run_node_label(plot, run, node), .size = nodes > 8 ? 0.75 : 1});
    }
    return made;
}

/* One dashed line for each node, in its colour; or one in ink if they agree. */
static bool draw_levels(const chart *in, const char *label, const json_t *values, size_t nodes)
{
    bool same = true;
    for (size_t node = 0; node < json_array_size(values); node++) {
        same &= json_equal(json_array_get(values, node), json_array_get(values, 0));
    }
    for (size_t node = 0; node < (same ? 1 : drawn_nodes(nodes)); node++) {
        const json_t *value = json_array_get(values, node);
        sn_plot_level(in->plot, (sn_style){label, .with = same ? NULL : in->lines[node], .size = 0.8},
                      json_is_number(value) ? in->quantity->scale * json_number_value(value) : NAN);
    }
    return !same;
}

/* Proving a rest takes several times as long as settling, and would squeeze what happened into a corner. */
static double last_slot_drawn(const sn_saved_run *run)
{
    const sn_value *stop = sn_value_find(run->scenario, "stop");
    const bool stops = !stop || g_strcmp0(stop->text, "never") != 0;
    const double enough = 3 * sn_run_number(run, "settled_slot") + 10;
    const bool powers = sn_run_json(run, "final.power_w");
    return stops && powers && enough < sn_run_number(run, "slots") ? enough : INFINITY;
}

static void close_chart(const chart *in, const sn_saved_run *run, size_t nodes)
{
    sn_plot *plot = in->plot;
    const quantity *of = in->quantity;
    const char *kind = of->optimum ? "optimum" : "target";
    const json_t *levels = of->optimum         ? sn_run_json(run, of->optimum)
                           : of->target_column ? json_object_get(sn_run_json(run, "final"), of->target_column)
                                               : NULL;
    const bool each = draw_levels(in, kind, levels, nodes);
    if (!of->optimum && !of->target_column) {
        sn_plot_level(plot, (sn_style){"target", .size = 0.8}, 1);
    }
    sn_plot_mark_settling(plot, run);
    const double trial = sn_run_number(run, "trial");
    plot->caption = sn_plot_textf(
        plot, "Trial %.0f%s.%s", isnan(trial) ? 0 : trial,
        isinf(last_slot_drawn(run))
            ? ""
            : sn_plot_textf(plot, ", which stayed settled to its end in slot %.0f", sn_run_number(run, "slots")),
        each ? sn_plot_textf(plot, " The dashed line of each colour is its %s.", kind) : "");
}

static void begin_slot(timeline *ages, double slot)
{
    ages->step = ages->slots == 1 ? slot : ages->step;
    ages->full |= ages->slots == TIMELINE_SLOTS || slot != ages->step * (double)ages->slots;
    for (size_t node = 0; !ages->full && node < ages->nodes; node++) {
        ages->ages[node][ages->slots] = NAN;
    }
    ages->slots += !ages->full;
}

static void draw_timeline(sn_report *report, const sn_saved_run *run, const timeline *ages, size_t nodes)
{
    const size_t slots = ages->slots - (!ages->full && ages->slots > 0); /* nobody fires in the last */
    g_autofree double *cells = g_new(double, ages->nodes *slots);
    for (size_t node = 0; slots && node < ages->nodes; node++) {
        memcpy(cells + node * slots, ages->ages[node], slots * sizeof(double));
    }
    sn_plot *plot = sn_report_plot(report, "timeline", "Who fired, on how old a view");
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){nodes > NAMED_ROWS ? sn_run_node_word(run) : NULL, .whole = true, .reversed = true};
    plot->z = (sn_plot_axis){"age (slots)", .from_zero = true};
    plot->height_px = CLAMP(30.0 * (double)nodes, 180, 300);
    for (size_t node = 0; nodes <= NAMED_ROWS && node < nodes; node++) {
        sn_axis_category(&plot->y, sn_run_node_label(plot, run, node));
    }
    plot->caption = sn_plot_textf(
        plot, "A cell is an update, coloured by the mean age of the values that it used; white is no update.%s%s",
        ages->full ? " The first recorded slots are shown." : "",
        nodes > ages->nodes ? sn_plot_textf(plot, " The first %zu of %zu nodes are shown.", ages->nodes, nodes) : "");
    sn_plot_heat(plot, cells, slots, ages->nodes, -ages->step / 2, ages->step * ((double)slots - 0.5), -0.5,
                 (double)ages->nodes - 0.5);
}

static sn_series *open_age_course(sn_report *report)
{
    sn_plot *plot = sn_report_plot(report, "age", "Age of the views against slot");
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){"age (slots)", .from_zero = true};
    plot->most_points = 1000 / report->count;
    return sn_plot_series(plot, (sn_style){"mean and range over the nodes that fired", .size = 0.7});
}

static void end_slot(chart *charts, size_t count, timeline *ages, double slot)
{
    for (chart *in = charts; in < charts + count; in++) {
        spread_draw(&in->slot, in->all, slot);
    }
    ages->oldest = SN_MAX(ages->oldest, ages->slot.most);
    spread_draw(&ages->slot, ages->course, slot);
}

static void read_rows(sn_table *trace, chart *charts, size_t count, timeline *ages, size_t nodes, double last_slot)
{
    enum { TRIAL, SLOT, NODE };
    const int age_column = sn_table_column(trace, "age");
    double trial = NAN;
    double slot = NAN;
    for (size_t node = 0; sn_table_next(trace); node = node + 1 < nodes ? node + 1 : 0) {
        if (node == 0) { /* a slot's rows hold every node, in order */
            if (sn_table_number(trace, NODE) != 0 || sn_table_number(trace, TRIAL) > trial || slot >= last_slot) {
                break;
            }
            end_slot(charts, count, ages, slot);
            trial = sn_table_number(trace, TRIAL);
            slot = sn_table_number(trace, SLOT);
            begin_slot(ages, slot);
        }
        for (chart *in = charts; in < charts + count; in++) {
            const double value = in->quantity->scale * sn_table_number(trace, in->column);
            spread_add(&in->slot, value);
            if (node < drawn_nodes(nodes)) {
                sn_series_add(in->lines[node], slot, value);
            }
        }
        const double age = sn_table_number(trace, age_column);
        spread_add(&ages->slot, age);
        if (!ages->full && node < ages->nodes) {
            ages->ages[node][ages->slots - 1] = age;
        }
    }
    end_slot(charts, count, ages, slot);
}

void sn_plot_trace(sn_report *report, const sn_saved_run *run)
{
    const double node_count = sn_run_number(run, "nodes");
    if (!(node_count >= 1 && node_count <= SN_MAX_NODES)) {
        return;
    }
    const size_t nodes = (size_t)node_count;
    g_autoptr(sn_table) trace = sn_table_open(run->folder, "trace.csv");
    chart charts[SN_COUNT(quantities)];
    size_t count = 0;
    for (const quantity *of = quantities; of < quantities + SN_COUNT(quantities); of++) {
        if (sn_table_column(trace, of->column) >= 0 &&
            (!count || strcmp(charts[count - 1].quantity->name, of->name) != 0)) {
            charts[count++] = open_chart(report, run, of, trace, nodes);
        }
    }
    g_autofree timeline *ages = g_new0(timeline, 1);
    ages->nodes = SN_MIN(nodes, TIMELINE_NODES);
    ages->slot = no_spread;
    ages->step = 1;
    report->section = SN_OF_MESSAGES;
    ages->course = open_age_course(report);
    read_rows(trace, charts, count, ages, nodes, last_slot_drawn(run));

    for (size_t i = 0; i < count; i++) {
        close_chart(&charts[i], run, nodes);
    }
    draw_timeline(report, run, ages, nodes);
    if (ages->oldest == 0 || (!ages->full && nodes == ages->nodes)) { /* the timeline says it all */
        sn_report_drop(report, "age");
    }
}
