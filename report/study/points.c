/* What a sweep's points did slot by slot and trial by trial. */
#include "report/skipped.h"
#include "report/study/sweep.h"

enum { MOST_SHOWN = 8, MOST_CDF_PLOTS = 36, POINTS_A_CDF_PLOT = 600 };

/* A point's median error between two slots, after the first transient and before rounding error takes over. */
typedef struct decay {
    double peak, from_slot, from, to_slot, to, last;
} decay;

/* How many of so many points get a line. */
static size_t most_in_a_plot(const sn_study_grid *grid, size_t points)
{
    return SN_MAX((points <= SN_MOST_LINES ? SN_MOST_LINES : MOST_SHOWN) / grid->report->count, 2);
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
    const char *title = sn_title_against(grid->run, "rate of convergence", grid->x->name);
    sn_plot *plot = sn_grid_plot(grid, "sweep-rate", title, "error's factor a slot");
    plot->folded = sn_value_find(grid->run->scenario, "sweep.show");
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
            sn_series_add(theory, x, sn_by_point_named(sweep, point, "exact_rate_per_slot"));
        }
    }
}

/* Points whose errors are different quantities get different plots. */
static sn_plot *error_plot(const sn_study_grid *grid, size_t point)
{
    const char *path = sn_run_textf(grid->run, "sweep.other_error_names.%zu", point);
    const char *label = sn_run_text(grid->run, sn_run_json(grid->run, path) ? path : "error_name");
    for (size_t kind = 0;; kind++) {
        const char *name = sn_run_textf(grid->run, kind ? "sweep-error-%zu" : "sweep-error", kind + 1);
        sn_plot *plot = sn_report_shared_plot(grid->report, name, "Median error against slot");
        if (plot->y.label && strcmp(plot->y.label, label) != 0) {
            continue;
        }
        plot->x = (sn_plot_axis){"slot", .whole = true, .high = plot->x.high};
        plot->y = (sn_plot_axis){label, .log_if_wide = true};
        plot->folded = true;
        plot->most_points = 1000 / grid->report->count;
        plot->meaning = sn_explanation(grid->run, g_str_has_prefix(label, "V,") ? "v" : label);
        return plot;
    }
}

static void plot_errors(const sn_drawn_sweep *all)
{
    const sn_study_grid *grid = all->grid;
    const sn_by_point *sweep = all->table;
    const size_t most = most_in_a_plot(grid, grid->points);
    g_autofree sn_series **series = g_new0(sn_series *, grid->points);
    g_autofree sn_plot **plots = g_new0(sn_plot *, grid->points);
    for (size_t i = 0, point; (point = sn_pick_evenly(i, most, grid->points)) < grid->points; i++) {
        sn_plot *plot = plots[point] = error_plot(grid, point);
        series[point] =
            sn_plot_series(plot, (sn_style){sn_run_label(grid->run, sn_point_label(grid, point, NULL, NULL))});
        plot->caption =
            sn_run_textf(grid->run, grid->points > most ? "%s The plots of error have %zu of the %zu points." : "%s",
                         "A trial that has stopped keeps its last value.", most, grid->points);
    }
    g_autoptr(sn_swings) swings = sn_swings_read(grid->run, "ranges.csv", series, grid->points);
    sn_gapped_line line = {0};
    g_autofree decay *decays = g_new0(decay, grid->points);
    const bool rated = grid->x && sn_by_point_column(sweep, "exact_rate_per_slot", "") >= 0;
    g_autoptr(sn_table) curves = sn_run_table(grid->run, "curves.csv");
    const int median = sn_table_column(curves, "p50");
    for (size_t point; sn_table_next(curves) && (point = point_of(curves, grid)) < grid->points;) {
        if (!series[point] && !rated) {
            continue;
        }
        const double slot = sn_table_number(curves, 1);
        const double error = sn_table_number(curves, median);
        sn_plot *plot = plots[point];
        if (plot && line.line != series[point]) {
            const GArray *swung = sn_swings_of(swings, point, 0, "error");
            line = sn_gapped_open(plot, series[point], swung, !all->many_trials);
            sn_plot_swings(plot, grid->run, (sn_style){.with = line.line}, swung, 1, INFINITY);
        }
        if (plot) {
            sn_gapped_add(&line, slot, error, NAN, NAN);
            if (error != decays[point].last || (line.stretches && line.next < line.stretches->len)) {
                plot->x.high = fmax(plot->x.high, slot);
            }
        }
        track_decay(&decays[point], slot, error);
    }
    if (rated) {
        plot_rates(grid, sweep, decays);
    }
}

/* One plot has all the points if they are few; otherwise each line of the grid is a panel. */
static void open_cdfs(const sn_study_grid *grid, const char *name, size_t room, sn_series **series)
{
    const bool split = grid->x && grid->points > SN_MOST_LINES;
    const size_t panels = split ? grid->lines : 1;
    const size_t points = grid->points / panels;
    const size_t most = most_in_a_plot(grid, points);
    for (size_t p = 0, panel; (panel = sn_pick_evenly(p, room, panels)) < panels; p++) {
        sn_plot *plot = sn_open_cdf(grid->report, grid->run, name, p);
        plot->most_points =
            CLAMP(POINTS_A_CDF_PLOT * room / SN_MIN(panels, room) / most / grid->report->count, 64, 1000);
        plot->panel = split ? sn_point_label(grid, sn_grid_point(grid, panel, 0), grid->x, NULL) : NULL;
        plot->caption =
            sn_run_textf(grid->run, points > most || panels > room ? "%s It has %zu of the %zu points." : "%s",
                         SN_CDF_CAPTION, SN_MIN(most, points), grid->points);
        for (size_t i = 0, place; (place = sn_pick_evenly(i, most, points)) < points; i++) {
            const size_t point = split ? sn_grid_point(grid, panel, place) : place;
            const char *label = sn_point_label(grid, point, split ? grid->y : NULL, NULL);
            series[point] = sn_plot_series(plot, (sn_style){sn_run_label(grid->run, label), SN_CDF});
        }
    }
}

/* A CDF of each leading quantity that is no share. */
static void plot_spreads(const sn_drawn_sweep *all)
{
    const sn_study_grid *grid = all->grid;
    const char *names[SN_MOST_COLUMNS];
    size_t count = 0;
    for (const sn_drawn_column *of = all->quantities; of < all->quantities + all->leading; of++) {
        if (all->many_trials && !of->is_share) {
            names[count++] = of->name;
        }
    }
    g_autoptr(sn_table) trials = sn_run_table(grid->run, "trials.csv");
    g_autofree sn_series **series = g_new0(sn_series *, count * grid->points); /* [quantity][point] */
    int columns[SN_MOST_COLUMNS];
    for (size_t i = 0; i < count; i++) {
        columns[i] = sn_table_column(trials, names[i]);
        open_cdfs(grid, names[i], SN_MAX(MOST_CDF_PLOTS / count, 1), series + i * grid->points);
    }
    for (size_t point; count && sn_table_next(trials) && (point = point_of(trials, grid)) < grid->points;) {
        for (size_t i = 0; i < count && series[point]; i++) {
            sn_series_sample(series[i * grid->points + point], sn_table_number(trials, columns[i]));
        }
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

/* Gives a few of the points a series, in `series`. */
static void open_users(const sn_study_grid *grid, const sn_distributed *of, sn_series **series)
{
    sn_plot *plot = sn_open_distribution(grid->report, grid->run, "sweep-distribution-", of);
    const size_t most = most_in_a_plot(grid, grid->points);
    plot->folded = grid->points > SN_MOST_LINES;
    plot->most_points = 1000 / grid->report->count;
    plot->caption = sn_run_textf(grid->run, grid->points > most ? "%s %zu of the %zu points." : "%s ",
                                 "Over all users of all drops.", most, grid->points);
    for (size_t i = 0, point; (point = sn_pick_evenly(i, most, grid->points)) < grid->points; i++) {
        const char *label = sn_run_label(grid->run, sn_point_label(grid, point, NULL, NULL));
        series[point] = sn_plot_series(plot, (sn_style){label, SN_STEPS});
    }
}

/* Each point's CDF over its users. */
static void plot_users(const sn_study_grid *grid)
{
    g_autoptr(sn_table) table = sn_run_table(grid->run, "distributions.csv");
    const int policy = sn_table_column(table, "policy");
    const int quantity = sn_table_column(table, "quantity");
    const bool with_network = varies_network(grid);
    g_autofree sn_series **all = g_new0(sn_series *, SN_DISTRIBUTED * grid->points); /* [quantity][point] */
    sn_series *last = NULL;
    for (size_t point; sn_table_next(table) && (point = point_of(table, grid)) < grid->points;) {
        for (size_t i = 0; i < SN_DISTRIBUTED; i++) {
            const sn_distributed *of = &sn_distributed_quantities[i];
            if (strcmp(sn_table_text(table, quantity), of->name) != 0 || (of->of_network && !with_network) ||
                strcmp(sn_table_text(table, policy), of->of_network ? "network" : "rule") != 0) {
                continue;
            }
            sn_series **series = all + i * grid->points;
            if (!series[0]) {
                open_users(grid, of, series);
            }
            if (series[point]) {
                if (last != series[point]) { /* a CDF rises from 0 */
                    last = series[point];
                    sn_series_add(last, sn_table_named(table, "value") - 1e-6, 0);
                }
                sn_series_add(last, sn_table_named(table, "value"), sn_table_named(table, "share"));
            }
        }
    }
}

void sn_plot_points(const sn_drawn_sweep *all)
{
    plot_errors(all);
    all->grid->report->section = SN_OF_SPREAD;
    plot_users(all->grid);
    plot_spreads(all);
}
