/* What a sweep's points did slot by slot and trial by trial. */
#include "report/study/sweep.h"

enum { MOST_SHOWN = 8 };

/* A point's median error between two slots, after the first transient and before rounding error takes over. */
typedef struct decay {
    double peak, from_slot, from, to_slot, to, last;
} decay;

/* A series for each of a few points, found by point; NULL for the others. The caller frees the list. */
static sn_series **open_points(sn_plot *plot, const sn_study_grid *grid, sn_mark mark)
{
    sn_series **series = g_new0(sn_series *, grid->points);
    const size_t most = SN_MAX((grid->points <= SN_MOST_LINES ? SN_MOST_LINES : MOST_SHOWN) / grid->report->count, 2);
    plot->most_points = 1000 / grid->report->count;
    for (size_t i = 0, point; (point = sn_pick_evenly(i, most, grid->points)) < grid->points; i++) {
        const char *label = sn_run_label(plot, grid->run, sn_point_label(plot, grid, point, NULL, NULL));
        series[point] = sn_plot_series(plot, (sn_style){label, mark});
    }
    plot->caption = grid->points > most ? sn_plot_textf(plot, "%zu of the %zu points.", most, grid->points) : "";
    return series;
}

/* The row's point, or `points` if it has none. */
static size_t point_of(const sn_table *table, const sn_study_grid *grid)
{
    const double point = sn_table_number(table, 0);
    return point >= 0 && point < (double)grid->points ? (size_t)point : grid->points;
}

static void track_decay(decay *of, double slot, double error)
{
    if (error > of->peak) {
        *of = (decay){error};
    } else if (error < 1e-2 * of->peak && error > 1e-7 * of->peak && error < of->last) {
        of->from_slot = of->from > 0 ? of->from_slot : slot;
        of->from = of->from > 0 ? of->from : error;
        of->to_slot = slot;
        of->to = error;
    }
    of->last = error;
}

static void plot_rates(const sn_study_grid *grid, const sn_by_point *sweep, const decay *decays)
{
    const int column = sn_by_point_column(sweep, "exact_rate_per_slot", "");
    g_autofree char *title = sn_title_against("rate of convergence", grid->x->name);
    sn_plot *plot = sn_grid_plot(grid, "sweep-rate", title, "error's factor a slot");
    plot->caption = "Symbols are measured, from the median error as it falls from 1% of its peak; dashes or crosses "
                    "are theory, near the optimum.";
    for (size_t i = 0, line; (line = sn_pick_evenly(i, SN_MOST_LINES, grid->lines)) < grid->lines; i++) {
        sn_series *measured = sn_plot_measured(plot, grid, line);
        sn_series *theory = sn_plot_series(plot, sn_theory_style(grid, measured));
        for (size_t place = 0; place < grid->x->count; place++) {
            const size_t point = sn_grid_point(grid, line, place);
            const decay *of = &decays[point];
            const double x = sn_grid_x(plot, grid, point);
            if (of->to < of->from / 10) {
                sn_series_add(measured, x, pow(of->to / of->from, 1 / (of->to_slot - of->from_slot)));
            }
            sn_series_add(theory, x, sn_by_point_at(sweep, point, column));
        }
    }
}

static void plot_errors(const sn_study_grid *grid, const sn_by_point *sweep)
{
    sn_plot *plot = sn_report_shared_plot(grid->report, "sweep-error", "Median error against slot");
    g_autofree sn_series **series = open_points(plot, grid, SN_LINE);
    g_autofree decay *decays = g_new0(decay, grid->points);
    const bool rated = grid->x && sn_by_point_column(sweep, "exact_rate_per_slot", "") >= 0;
    g_autoptr(sn_table) curves = sn_run_table(grid->run, "curves.csv");
    const int median = sn_table_column(curves, "p50");
    double last_change = 0;
    for (size_t point; sn_table_next(curves) && (point = point_of(curves, grid)) < grid->points;) {
        if (!series[point] && !rated) {
            continue;
        }
        const double slot = sn_table_number(curves, 1);
        const double error = sn_table_number(curves, median);
        if (series[point]) {
            sn_series_add(series[point], slot, error);
            last_change = error != decays[point].last ? fmax(last_change, slot) : last_change;
        }
        track_decay(&decays[point], slot, error);
    }
    plot->x = (sn_plot_axis){"slot", .whole = true, .high = fmax(plot->x.high, last_change)};
    plot->y = (sn_plot_axis){sn_run_text(grid->run, "error_name"), .log_if_wide = true};
    plot->caption = sn_plot_textf(plot, "A trial that has stopped keeps its last value. %s", plot->caption);
    if (rated) {
        plot_rates(grid, sweep, decays);
    }
}

/* A CDF of each leading quantity that is no share. */
static void plot_spreads(const sn_drawn_sweep *all)
{
    const sn_study_grid *grid = all->grid;
    g_autoptr(sn_table) trials = sn_run_table(grid->run, "trials.csv");
    sn_series **series[SN_LEADING];
    int columns[SN_LEADING];
    size_t count = 0;
    for (const sn_drawn_column *of = all->quantities; of < all->quantities + all->count; of++) {
        if (all->many_trials && of->leads && !of->is_share) {
            sn_plot *plot = sn_open_cdf(grid->report, of->name);
            series[count] = open_points(plot, grid, SN_CDF);
            columns[count++] = sn_table_column(trials, of->name);
            plot->caption = sn_plot_textf(plot, "%s %s", SN_CDF_CAPTION, plot->caption);
        }
    }
    for (size_t point; count && sn_table_next(trials) && (point = point_of(trials, grid)) < grid->points;) {
        for (size_t i = 0; i < count && series[i][point]; i++) {
            sn_series_sample(series[i][point], sn_table_number(trials, columns[i]));
        }
    }
    for (size_t i = 0; i < count; i++) {
        g_free(series[i]);
    }
}

static bool varies_network(const sn_study_grid *grid)
{
    bool varies = false;
    for (size_t i = 0; i < grid->key_count; i++) {
        varies |= grid->keys[i].count > 1 && (g_str_has_prefix(grid->keys[i].name, "network") ||
                                              g_str_has_prefix(grid->keys[i].name, "measure.site_power"));
    }
    return varies;
}

/* Each point's CDF over its users. */
static void plot_users(const sn_study_grid *grid)
{
    g_autoptr(sn_table) table = sn_run_table(grid->run, "distributions.csv");
    const int policy = sn_table_column(table, "policy");
    const int quantity = sn_table_column(table, "quantity");
    const bool with_network = varies_network(grid);
    sn_series **series[SN_DISTRIBUTED] = {0};
    sn_series *last = NULL;
    for (size_t point; sn_table_next(table) && (point = point_of(table, grid)) < grid->points;) {
        for (size_t i = 0; i < SN_DISTRIBUTED; i++) {
            const sn_distributed *of = &sn_distributed_quantities[i];
            if (strcmp(sn_table_text(table, quantity), of->name) != 0 || (of->of_network && !with_network) ||
                strcmp(sn_table_text(table, policy), of->of_network ? "network" : "rule") != 0) {
                continue;
            }
            if (!series[i]) {
                g_autofree char *name = g_strconcat("sweep-distribution-", of->name, NULL);
                sn_plot *plot = sn_report_shared_plot(grid->report, name, of->title);
                plot->x = (sn_plot_axis){of->label};
                plot->y = (sn_plot_axis){"share at or below", .low = 0, .high = 1};
                series[i] = open_points(plot, grid, SN_STEPS);
                plot->caption = sn_plot_textf(plot, "Over all users of all drops. %s", plot->caption);
            }
            if (series[i][point]) {
                if (last != series[i][point]) { /* a CDF rises from 0 */
                    last = series[i][point];
                    sn_series_add(last, sn_table_named(table, "value") - 1e-6, 0);
                }
                sn_series_add(last, sn_table_named(table, "value"), sn_table_named(table, "share"));
            }
        }
    }
    for (size_t i = 0; i < SN_DISTRIBUTED; i++) {
        g_free(series[i]);
    }
}

void sn_plot_points(const sn_drawn_sweep *all)
{
    plot_errors(all->grid, all->table);
    all->grid->report->section = SN_OF_SPREAD;
    plot_users(all->grid);
    plot_spreads(all);
}
