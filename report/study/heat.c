/* Heat maps of two keys, with the edges that theory gives. */
#include "report/study/sweep.h"

enum { MOST_MAPS = 60, MOST_CELLS = 16000, MOST_NAMED_LEVELS = 12, MOST_LEVELS = 2000 };

const sn_edge sn_edges[SN_EDGES] = {
    {"exact_loop_gain", "exact_beta_limit", "theory: edge of stability",
     " Upright dashes are theory's edge of stability near the optimum, interpolated between points."},
    {"exact_spectral_radius", NULL, "theory: edge of feasibility",
     " Upright dashes are where the targets become infeasible, interpolated between points."},
};

double sn_find_edge(const sn_drawn_sweep *all, const sn_edge *edge, size_t point)
{
    const sn_grid_key *x = all->grid->x;
    const size_t origin = point - sn_key_level(x, point) * x->stride;
    const int column = sn_table_column(all->table->reader, edge->column);
    const int limit = edge->limit_column ? sn_table_column(all->table->reader, edge->limit_column) : -1;
    double last_excess = NAN;
    for (size_t place = 0; x->numbers && place < x->count; place++) {
        const size_t at = origin + x->order[place] * x->stride;
        const double ratio =
            sn_by_point_at(all->table, at, column) / (edge->limit_column ? sn_by_point_at(all->table, at, limit) : 1);
        const double excess = g_str_has_suffix(x->name, "_db") ? log(ratio) : ratio - 1;
        if (isfinite(excess + last_excess) && (excess >= 0) != (last_excess >= 0)) {
            return (double)place - excess / (excess - last_excess);
        }
        last_excess = excess;
    }
    return NAN;
}

/* Many evenly spaced numbers make a plain axis; other values each get their name. */
static void describe_side(const sn_saved_run *run, sn_plot_axis *axis, const sn_grid_key *key, double bounds[2])
{
    *axis = (sn_plot_axis){sn_column_words(run, key->name)};
    bool even = key->numbers && key->count > MOST_NAMED_LEVELS;
    const double first = even ? key->numbers[key->order[0]] : 0;
    const double step = even ? (key->numbers[key->order[key->count - 1]] - first) / (double)(key->count - 1) : 1;
    for (size_t place = 0; even && place < key->count; place++) {
        even = fabs(key->numbers[key->order[place]] - first - step * (double)place) < 1e-6 * step;
    }
    for (size_t place = 0; !even && place < key->count; place++) {
        sn_axis_category(axis, sn_key_label(key, key->order[place]));
    }
    bounds[0] = even ? first - step / 2 : -0.5;
    bounds[1] = bounds[0] + (even ? step : 1) * (double)key->count;
}

/* `origin` is the point at the first level of both keys. */
static void plot_heat(const sn_drawn_sweep *all, const sn_drawn_column *of, sn_plot_axis shades, size_t origin,
                      size_t map)
{
    const sn_grid_key *x = all->grid->x;
    const sn_grid_key *y = all->grid->y;
    g_autofree double *cells = g_new(double, x->count * y->count);
    bool blanks = false;
    for (size_t i = 0; i < x->count * y->count; i++) {
        const size_t point = origin + x->order[i % x->count] * x->stride + y->order[i / x->count] * y->stride;
        cells[i] = sn_by_point_at(all->table, point, of->column);
        blanks |= isnan(cells[i]);
    }
    const sn_saved_run *run = all->run;
    const char *name = sn_run_textf(run, map ? "heat-%s%s-%zu" : "heat-%s%s", of->name, of->suffix, map + 1);
    sn_plot *plot = sn_report_plot(all->grid->report, name, sn_run_textf(run, "Heat map: %s", of->words));
    const char *others = sn_point_label(all->grid, origin, x, y);
    plot->title = others ? sn_run_textf(run, "%s (%s)", plot->title, others) : plot->title;
    plot->panel = others;
    plot->meaning = sn_explanation(run, of->name);
    double across[2];
    double up[2];
    describe_side(run, &plot->x, x, across);
    describe_side(run, &plot->y, y, up);
    plot->z = shades;
    plot->z.label = of->words;
    plot->height_px = CLAMP(50.0 * (double)y->count, 240, 300);
    const char *caption = sn_run_textf(run, "%s%s%s", blanks ? " A blank cell has no value." : "",
                                       shades.low > of->least || shades.high < of->most
                                           ? " Values far from the rest take the colour of the scale's end."
                                           : "",
                                       sn_left_out(all, of));
    plot->caption = *caption ? caption + 1 : NULL;
    sn_plot_heat(plot, cells, x->count, y->count, across[0], across[1], up[0], up[1]);
    for (const sn_edge *edge = sn_edges; edge < sn_edges + SN_EDGES; edge++) {
        sn_series *border = NULL;
        for (size_t row = 0; row < y->count; row++) {
            const double place = sn_find_edge(all, edge, origin + y->order[row] * y->stride);
            if (!isnan(place)) {
                border = border ? border
                                : sn_plot_series(plot, (sn_style){edge->label, y->numbers ? SN_PATH : SN_DOTS, 2,
                                                                  SN_CIRCLE, .size = 0.8});
                sn_series_add(border, across[0] + (across[1] - across[0]) * (place + 0.5) / (double)x->count,
                              up[0] + (up[1] - up[0]) * ((double)row + 0.5) / (double)y->count);
            }
        }
    }
}

/* One scale for all the panels. */
static sn_plot_axis colour_scale(const sn_drawn_sweep *all, const sn_drawn_column *of)
{
    if (of->is_share) {
        return (sn_plot_axis){.low = 0, .high = 1};
    }
    g_autofree double *values = g_new(double, all->table->points);
    for (size_t point = 0; point < all->table->points; point++) {
        values[point] = sn_by_point_at(all->table, point, of->column);
    }
    sn_plot_axis axis = {.low = of->least, .high = of->most};
    sn_usual_range(values, all->table->points, of->least > 0 && of->most > 300 * of->least, &axis.low, &axis.high);
    axis.log = axis.low > 0 && axis.high > 300 * axis.low;
    return axis;
}

void sn_plot_heats(const sn_drawn_sweep *all)
{
    const sn_study_grid *grid = all->grid;
    if (!grid->y || !all->count || grid->x->count > MOST_LEVELS || grid->y->count > MOST_LEVELS) {
        return;
    }
    const sn_drawn_column *chosen[SN_MOST_COLUMNS] = {all->quantities}; /* the first, if nothing varies */
    size_t count = 0;
    for (const sn_drawn_column *of = all->quantities; of < all->quantities + all->leading; of++) {
        if (of->most > of->least) {
            chosen[count++] = of;
        }
    }
    count = SN_MAX(count, 1);
    const size_t maps = grid->lines / grid->y->count;
    const size_t room = SN_MIN(MOST_MAPS, MOST_CELLS / (grid->x->count * grid->y->count)) / count / grid->report->count;
    const size_t most = SN_MAX(room, 1);
    for (size_t i = 0; i < count; i++) {
        const sn_plot_axis shades = colour_scale(all, chosen[i]);
        for (size_t point = 0, map = 0; point < grid->points && map < most; point++) {
            if (sn_key_level(grid->x, point) == 0 && sn_key_level(grid->y, point) == 0) {
                plot_heat(all, chosen[i], shades, point, map++);
            }
        }
    }
    if (maps > most) {
        sn_report_finding(grid->report, "The page has room for the first %zu of the %zu heat maps of each measure.",
                          most, maps);
    }
}
