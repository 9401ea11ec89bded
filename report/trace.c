/* The first trial, slot by slot: one pass over the trace. */
#include "report/skipped.h"
#include "util/statistics.h"

enum { MOST_NAMED = 24, MOST_DRAWN = 150, DRAWN_OF_MANY = 4, MOST_QUANTITIES = 8 };
enum { POINTS_A_PLOT = 12000, LONG_TRIAL = 3000, START_SLOTS = 200 };
enum { MOST_SLOTS = 100, MOST_ROWS = 64, NAMED_ROWS = 16 }; /* of the timeline */

/* The values of one slot, over the nodes. */
typedef struct slot_range {
    double least, most, sum, count;
} slot_range;

static void range_add(slot_range *range, double value)
{
    if (isfinite(value)) {
        range->least = range->count > 0 ? SN_MIN(range->least, value) : value;
        range->most = range->count > 0 ? SN_MAX(range->most, value) : value;
        range->sum += value;
        range->count++;
    }
}

/* Returns their mean and range, and empties them. There must be some. */
static sn_interval range_take(slot_range *range)
{
    const sn_interval all = {range->sum / range->count, range->least, range->most};
    *range = (slot_range){0};
    return all;
}

typedef struct quantity {
    const char *name, *words, *column, *label;
    double scale;
    const char *level, *level_path; /* what each node aims at, and where the summary lists it */
    double reach;                   /* as on an axis */
} quantity;

/* Of two with one name, the first whose column is in the trace is drawn. */
static const quantity quantities[] = {
    {"sir", "SIR", "sir_db", "SIR (dB)", 1, "target", "final.target_sir_db"},
    {"sir", "SIR", "sir", "fictitious SIR", 1, "target", .reach = 8}, /* it has a pole wherever a field crosses 0 */
    {"rate", "Rate", "rate_bps_hz", "rate (bit/s/Hz)", 1},
    {"power", "Power", "power_w", "power (mW)", 1e3, "optimum", "exact.power_w"},
    {"state", "State", "state", "state", 1, "equilibrium", "exact.state"},
};

typedef struct chart {
    quantity quantity;
    sn_plot *plot;
    bool shared;   /* with other runs, so that each run has a colour, not each node */
    bool is_start; /* a second chart, of the first slots of a long trial */
    int column;
    double last_slot;
    size_t drawn;
    sn_series *all, *lines[MOST_DRAWN];
    sn_gapped_line gapped_all, gapped[MOST_DRAWN];
    slot_range range;
} chart;

/* A trial runs on long after it settles, to confirm that it has. Those slots would crowd out the rest. */
static double last_slot_of_interest(const sn_saved_run *run)
{
    const sn_value *stop = sn_value_find(run->scenario, "stop");
    const bool stops = !stop || g_strcmp0(stop->text, "never") != 0;
    const double enough = 3 * sn_run_number(run, "settled_slot") + 10;
    const double slots = sn_run_number(run, "slots");
    return stops && sn_run_json(run, "final.power_w") && enough < slots ? enough : isnan(slots) ? INFINITY : slots;
}

static bool overlays(const sn_report *report)
{
    bool alike = report->count > 1;
    for (size_t i = 1; i < report->count; i++) {
        alike &= json_equal(sn_run_json(&report->runs[i], "model"), sn_run_json(&report->runs[0], "model"));
    }
    return alike;
}

static void open_lines(chart *in, const sn_saved_run *run, size_t nodes)
{
    sn_plot *plot = in->plot;
    if (in->drawn < nodes) {
        const char *label = in->shared ? run->label : sn_run_textf(run, "mean and range of all %zu", nodes);
        in->all = sn_plot_series(plot, (sn_style){label, .colour = in->shared ? run->colour : SN_INK});
    }
    for (size_t node = 0; node < in->drawn; node++) {
        sn_style style = {sn_run_node_label(run, node), .size = nodes > 8 || in->shared ? 0.75 : 1};
        const sn_series *with = node ? in->lines[0] : NULL;
        if (in->shared) {
            const char *label = node ? sn_run_label(run, style.label) : run->label;
            style = (sn_style){label, .colour = run->colour, .size = style.size, .with = with};
        } else if (in->drawn > MOST_NAMED) {
            const char *label = sn_run_textf(run, "each of %zu %ss", nodes, sn_run_node_word(run));
            style = (sn_style){node ? style.label : label, .colour = 1, .faint = true, .with = with};
        }
        in->lines[node] = sn_plot_series(plot, style);
    }
}

static void open_chart(chart *in, sn_report *report, const sn_saved_run *run, size_t nodes)
{
    const quantity *of = &in->quantity;
    const char *name = sn_run_textf(run, "%s%s%s", of->words ? "" : "trace-", of->name, in->is_start ? "-start" : "");
    const char *words = of->words ? of->words : sn_capitalised(run, sn_column_words(run, of->column));
    const char *title = sn_run_textf(run, in->is_start ? "%s in the first slots" : "%s against slot", words);
    in->shared = overlays(report);
    in->drawn = nodes <= (in->shared ? MOST_NAMED : MOST_DRAWN) ? nodes : in->shared ? 0 : DRAWN_OF_MANY;
    sn_plot *plot = in->plot = (in->shared ? sn_report_shared_plot : sn_report_plot)(report, name, title);
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){of->label ? of->label : sn_column_words(run, of->column), .log_if_wide = of->scale > 1,
                             .reach = of->reach};
    plot->most_points = SN_MIN(POINTS_A_PLOT / (in->drawn + 2) / report->count, 2000);
    plot->folded = in->is_start || !of->words || (nodes > MOST_NAMED && report->count == 1);
    plot->meaning = sn_explanation(run, of->reach > 0 ? of->label : of->column);
    open_lines(in, run, nodes);
}

/* With many nodes only the error's swings are known. Where it swung, their values are drawn without lines. */
static void find_gaps(chart *in, sn_swings *swings, size_t nodes)
{
    for (size_t node = 0; node < in->drawn; node++) {
        const bool many = nodes > MOST_NAMED;
        const GArray *swung = sn_swings_of(swings, 0, many ? 0 : node, many ? "error" : in->quantity.column);
        in->gapped[node] = sn_gapped_open(in->plot, in->lines[node], swung, !many);
    }
    in->gapped_all = sn_gapped_open(in->plot, in->all, sn_swings_of(swings, 0, 0, "error"), false);
}

/* One dashed line for each node, in its colour; or one in ink if they agree. Returns true if the legend omits them. */
static bool draw_levels(const chart *in, const sn_saved_run *run)
{
    const quantity *of = &in->quantity;
    g_autoptr(json_t) unity = json_pack("[f]", 1.0);
    const json_t *values = of->level_path ? sn_run_json(run, of->level_path) : of->level ? unity : NULL;
    bool same = true;
    for (size_t node = 0; node < json_array_size(values); node++) {
        same &= json_equal(json_array_get(values, node), json_array_get(values, 0));
    }
    const sn_series *with = !in->shared ? NULL : in->all ? in->all : in->lines[0];
    for (size_t node = 0; node < (same ? 1 : in->drawn > MOST_NAMED ? 0 : in->drawn); node++) {
        const double level = of->scale * sn_json_item(values, node);
        sn_style style = {of->level, .with = with, .size = 0.8};
        if (!same && !in->shared) { /* the legend's entry is in ink, under the first coloured line */
            style.with = with = with ? with : sn_plot_level(in->plot, style, level);
            style.colour = (int)node + 1;
        }
        sn_plot_level(in->plot, style, level);
    }
    return in->shared && values;
}

static void close_chart(const chart *in, const sn_saved_run *run)
{
    sn_plot *plot = in->plot;
    const bool unlisted = draw_levels(in, run);
    const double trial = sn_run_number(run, "trial");
    const double slots = sn_run_number(run, "slots");
    const double thinned = sn_run_number(run, "trace.thinned_from_slot");
    plot->caption =
        in->shared ? "The first trial of each run."
                   : sn_run_textf(run, in->last_slot < slots ? "Trial %.0f, which ran on to slot %.0f." : "Trial %.0f.",
                                  isnan(trial) ? 0 : trial, slots);
    if (!in->shared && sn_run_number(run, "settled_slot") <= in->last_slot) {
        sn_plot_mark_settling(plot, run);
    }
    if (unlisted) {
        plot->caption = sn_run_textf(run, "%s Dashes give each line's %s.", plot->caption, in->quantity.level);
    }
    for (size_t node = 0; node < in->drawn && !in->gapped[node].dots; node++) {
        sn_plot_swings(plot, run, (sn_style){.with = in->lines[node]}, in->gapped[node].stretches, in->quantity.scale,
                       in->last_slot);
    }
    if (thinned < in->last_slot) {
        plot->caption = sn_run_textf(run, "%s From slot %.0f the trace skips ever more slots.", plot->caption, thinned);
    }
}

static void add_row(chart *in, const sn_table *trace, double slot, size_t node, size_t nodes)
{
    const double value = in->quantity.scale * sn_table_number(trace, in->column);
    if (node < in->drawn) {
        sn_gapped_add(&in->gapped[node], slot, value, NAN, NAN);
    }
    if (in->all) {
        range_add(&in->range, value);
        if (node + 1 == nodes && in->range.count > 0) {
            const sn_interval all = range_take(&in->range);
            sn_gapped_add(&in->gapped_all, slot, all.value, all.lo, all.hi);
        }
    }
}

/* Who fired, on how old a view. */
typedef struct age_chart {
    double ages[MOST_ROWS][MOST_SLOTS];
    size_t nodes, rows, slots;
    double step; /* between recorded slots */
    bool full;
    slot_range range;
    double oldest;
    double last_slot;
    sn_plot *plot;
    sn_series *mean_age, *dots; /* nothing says what the ages were in skipped slots, so each skip leaves a gap */
} age_chart;

static void open_timeline(age_chart *timeline, sn_report *report, size_t nodes)
{
    sn_plot *plot = sn_report_plot(report, "age", "Age of the values used against slot");
    plot->x = (sn_plot_axis){"slot", .whole = true};
    plot->y = (sn_plot_axis){"age (slots)", .from_zero = true};
    plot->most_points = 1000 / report->count;
    *timeline = (age_chart){.nodes = nodes, .rows = SN_MIN(nodes, MOST_ROWS), .step = 1, .plot = plot};
    timeline->mean_age = sn_plot_series(plot, (sn_style){"mean and range over the nodes that updated", .size = 0.7});
}

static void draw_ages(age_chart *timeline, double slot)
{
    const sn_interval ages = range_take(&timeline->range);
    sn_series *series = timeline->mean_age;
    if (slot > timeline->last_slot + 1) {
        sn_series_add(series, slot, NAN);
        series = timeline->dots = timeline->dots ? timeline->dots : sn_plot_gap_dots(timeline->plot, series);
    }
    sn_series_add_interval(series, slot, ages.value, ages.lo, ages.hi);
    timeline->oldest = SN_MAX(timeline->oldest, ages.hi);
}

/* Takes every node of each slot, in order. The age is NAN if the node did not fire. */
static void add_age(age_chart *timeline, double slot, size_t node, double age)
{
    if (node == 0) {
        timeline->step = timeline->slots == 1 && slot > 0 ? slot : timeline->step;
        timeline->full |= timeline->slots == MOST_SLOTS || slot != timeline->step * (double)timeline->slots;
        timeline->slots += !timeline->full;
    }
    if (!timeline->full && node < timeline->rows) {
        timeline->ages[node][timeline->slots - 1] = age;
    }
    range_add(&timeline->range, age);
    if (node + 1 == timeline->nodes) {
        if (timeline->range.count > 0) {
            draw_ages(timeline, slot);
        }
        timeline->last_slot = slot;
    }
}

static void close_timeline(const age_chart *timeline, sn_report *report, const sn_saved_run *run)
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
}

static void read_rows(sn_table *trace, chart *charts, size_t count, age_chart *timeline, size_t nodes, double last_slot)
{
    const int age = sn_table_column(trace, "age");
    double trial = NAN;
    double slot = NAN;
    for (size_t node = 0; sn_table_next(trace); node = node + 1 < nodes ? node + 1 : 0) {
        if (node == 0) { /* a slot's rows hold every node, in order */
            if (sn_table_number(trace, SN_NODE_COLUMN) != 0 || sn_table_number(trace, SN_TRIAL_COLUMN) > trial ||
                slot >= last_slot) {
                break;
            }
            trial = sn_table_number(trace, SN_TRIAL_COLUMN);
            slot = sn_table_number(trace, SN_SLOT_COLUMN);
        }
        for (chart *in = charts; in < charts + count; in++) {
            if (slot <= in->last_slot) {
                add_row(in, trace, slot, node, nodes);
            }
        }
        add_age(timeline, slot, node, sn_table_number(trace, age));
    }
}

/* The known quantities, and any further parts of the state. With no known state, all of the model's own columns. */
static size_t choose_charts(const sn_table *trace, double last_slot, chart *charts)
{
    size_t count = 0;
    for (const quantity *of = quantities; of < quantities + SN_COUNT(quantities); of++) {
        const int column = sn_table_column(trace, of->column);
        if (column >= 0 && (!count || strcmp(charts[count - 1].quantity.name, of->name) != 0)) {
            charts[count++] = (chart){*of, .last_slot = last_slot, .column = column};
        }
    }
    const bool has_state = sn_table_column(trace, "state") >= 0 || sn_table_column(trace, "power_w") >= 0;
    const char *name;
    for (int column = SN_NODE_COLUMN + 1; count < MOST_QUANTITIES && (name = sn_table_name(trace, column)); column++) {
        if (g_regex_match_simple(has_state ? "^state_(?!im$)" : "^(?!seen_|age$|sir$|sir_db$).", name, 0, 0)) {
            charts[count++] = (chart){{name, .column = name, .scale = 1}, .last_slot = last_slot, .column = column};
        }
    }
    return count;
}

void sn_plot_trace(sn_report *report, const sn_saved_run *run)
{
    const double node_count = sn_run_number(run, "nodes");
    if (!(node_count >= 1 && node_count <= SN_MAX_NODES)) {
        return;
    }
    const size_t nodes = (size_t)node_count;
    double last_slot = last_slot_of_interest(run);
    for (size_t i = 0; overlays(report) && i < report->count; i++) {
        last_slot = fmax(last_slot, report->runs[i].is_study ? 0 : last_slot_of_interest(&report->runs[i]));
    }
    g_autoptr(sn_table) trace = sn_run_trace(run);
    g_autofree chart *charts = g_new(chart, 2 * (size_t)MOST_QUANTITIES);
    size_t count = choose_charts(trace, last_slot, charts);
    for (size_t i = 0, whole = count; last_slot > LONG_TRIAL && isfinite(last_slot) && i < whole; i++) {
        charts[count++] =
            (chart){charts[i].quantity, .is_start = true, .last_slot = START_SLOTS, .column = charts[i].column};
    }
    g_autoptr(sn_swings) swings = sn_swings_read(run, "ranges.csv", NULL, 0);
    for (size_t i = 0; i < count; i++) {
        open_chart(&charts[i], report, run, nodes);
        find_gaps(&charts[i], swings, nodes);
    }
    report->section = SN_OF_MESSAGES;
    age_chart timeline;
    open_timeline(&timeline, report, nodes);
    read_rows(trace, charts, count, &timeline, nodes, last_slot);
    for (size_t i = 0; i < count; i++) {
        close_chart(&charts[i], run);
    }
    close_timeline(&timeline, report, run);
}
