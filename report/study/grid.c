#include "report/study/grid.h"

#include <stdlib.h>

enum { MOST_POINTS = 1000000, MOST_SYMBOLS = 25, SYMBOLS = 4 };

static int by_number(const void *a, const void *b, void *numbers)
{
    return sn_compare_doubles((double *)numbers + *(const size_t *)a, (double *)numbers + *(const size_t *)b);
}

static void read_levels(sn_grid_key *key)
{
    key->numbers = g_new(double, key->count);
    key->order = g_new(size_t, key->count);
    bool numeric = true;
    for (size_t level = 0; level < key->count; level++) {
        key->order[level] = level;
        numeric &= sn_parse_number(sn_key_label(key, level), &key->numbers[level]) && isfinite(key->numbers[level]);
    }
    if (numeric) {
        qsort_r(key->order, key->count, sizeof *key->order, by_number, key->numbers);
    } else {
        g_clear_pointer(&key->numbers, g_free);
    }
}

/* The key for an axis. Prefers numbers to names, then a key that is not compared, then the one with most values. */
static const sn_grid_key *best_key(const sn_study_grid *grid, const sn_grid_key *taken)
{
    const char *compared = sn_run_text(grid->run, "sweep.compare");
    const sn_grid_key *best = NULL;
    size_t best_rank = 0;
    for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        const size_t kind = 2 * (key->numbers && strcmp(key->name, "seed") != 0) + (strcmp(key->name, compared) != 0);
        const size_t rank = (taken ? 0 : kind * MOST_POINTS) + key->count;
        if (key != taken && key->count > 1 && rank >= best_rank) {
            best = key;
            best_rank = rank;
        }
    }
    return best;
}

void sn_study_grid_open(sn_study_grid *grid, sn_report *report, const sn_saved_run *run)
{
    *grid = (sn_study_grid){report, run, .points = 1};
    const json_t *names = sn_run_json(run, "sweep.keys");
    for (size_t i = 0; i < SN_MIN(json_array_size(names), SN_MOST_KEYS); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const json_t *labels = json_object_get(sn_run_json(run, "sweep.values"), name);
        const size_t count = json_array_size(labels);
        if (!count || grid->points * count > MOST_POINTS) {
            break;
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            grid->keys[earlier].stride *= count;
        }
        grid->keys[grid->key_count++] = (sn_grid_key){name, labels, count, 1};
        read_levels(&grid->keys[i]);
        grid->points *= count;
    }
    grid->x = best_key(grid, NULL);
    grid->y = grid->x ? best_key(grid, grid->x) : NULL;
    grid->lines = grid->x ? grid->points / grid->x->count : 0;
}

void sn_study_grid_clear(sn_study_grid *grid)
{
    for (size_t i = 0; i < grid->key_count; i++) {
        g_free(grid->keys[i].numbers);
        g_free(grid->keys[i].order);
    }
}

const char *sn_key_label(const sn_grid_key *key, size_t level)
{
    const char *label = json_string_value(json_array_get(key->labels, level));
    return label ? label : "";
}

size_t sn_grid_point(const sn_study_grid *grid, size_t line, size_t place)
{
    const sn_grid_key *x = grid->x;
    return (line / x->stride * x->count + x->order[place]) * x->stride + line % x->stride;
}

size_t sn_pick_evenly(size_t index, size_t most, size_t count)
{
    if (index >= SN_MIN(most, count)) {
        return count;
    }
    return count <= most || most == 1 ? index : index * (count - 1) / (most - 1);
}

/* A word stands alone. A number gets the name and unit of its key: "30" becomes "speed 30 km/h". */
static void name_level(GString *text, const sn_saved_run *run, const sn_grid_key *key, const char *label)
{
    if (g_ascii_isalpha(*label) && strcmp(label, "true") != 0 && strcmp(label, "false") != 0) {
        g_string_append(text, label);
        return;
    }
    const char *dot = strrchr(key->name, '.');
    const char *words = sn_column_words(
        run, dot && !g_ascii_isdigit(dot[1]) && !g_str_equal(key->name, "network.hebb.random") ? dot + 1 : key->name);
    g_auto(GStrv) parts = g_strsplit_set(words, "()", 3);
    const char *unit = parts[0] && parts[1] && strcmp(parts[1], "slots") != 0 ? parts[1] : "";
    g_string_append_printf(text, "%s %s%s%s", parts[0] ? g_strchomp(parts[0]) : "", label, *unit ? " " : "", unit);
}

const char *sn_point_label(const sn_study_grid *grid, size_t point, const sn_grid_key *but, const sn_grid_key *nor)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        if (key != but && key != nor && key->count > 1) {
            g_string_append(text, text->len ? ", " : "");
            name_level(text, grid->run, key, sn_key_label(key, sn_key_level(key, point)));
        }
    }
    return text->len ? sn_run_textf(grid->run, "%s", text->str) : NULL;
}

static bool all_share_x(const sn_study_grid *grid)
{
    bool share = true;
    for (size_t i = 0; grid->report->count > 1 && i < grid->report->count; i++) {
        g_auto(sn_study_grid) other;
        sn_study_grid_open(&other, grid->report, &grid->report->runs[i]);
        share &= !other.x || (strcmp(other.x->name, grid->x->name) == 0 && !other.x->numbers == !grid->x->numbers);
    }
    return share;
}

/* Whether the values crowd at the low end, as those of 1:64:x2 do. */
static bool is_geometric(const sn_grid_key *key)
{
    const double least = key->numbers[key->order[0]];
    const double most = key->numbers[key->order[key->count - 1]];
    return least > 0 && most > 30 * least && key->numbers[key->order[(key->count - 1) / 2]] < most / 4;
}

static void describe_x(sn_plot *plot, const sn_saved_run *run, const sn_grid_key *key)
{
    const bool first = !plot->x.label;
    bool whole = key->numbers;
    for (size_t level = 0; level < key->count; level++) {
        if (key->numbers) {
            whole &= key->numbers[level] == floor(key->numbers[level]);
        } else {
            sn_axis_category(&plot->x, sn_key_label(key, level));
        }
    }
    plot->x.label = sn_column_words(run, key->name);
    plot->x.log = key->numbers && is_geometric(key) && (first || plot->x.log);
    plot->x.whole = whole && (first || plot->x.whole);
}

sn_plot *sn_grid_plot(const sn_study_grid *grid, const char *name, const char *title, const char *y_label)
{
    sn_plot *plot = (all_share_x(grid) ? sn_report_shared_plot : sn_report_plot)(grid->report, name, title);
    describe_x(plot, grid->run, grid->x);
    plot->y.label = y_label;
    plot->most_points = SN_MAX(3000 / SN_MIN(grid->lines, SN_MOST_LINES) / grid->report->count, 64);
    return plot;
}

double sn_grid_x(sn_plot *plot, const sn_study_grid *grid, size_t point)
{
    const size_t level = sn_key_level(grid->x, point);
    return grid->x->numbers ? grid->x->numbers[level] : sn_axis_category(&plot->x, sn_key_label(grid->x, level));
}

sn_style sn_grid_style(sn_plot *plot, const sn_study_grid *grid, size_t line, const char *own_label)
{
    const size_t point = sn_grid_point(grid, line, 0);
    const char *label = own_label ? own_label : sn_point_label(grid, point, grid->x, NULL);
    sn_style style = {sn_run_label(grid->run, label), grid->x->numbers ? SN_LINE : SN_DOTS};
    style.size = grid->x->numbers ? 1 : 1.3;
    /* Where a third key has two values, they share a colour, and the second is dashed. */
    const sn_grid_key *y = grid->y;
    if (y && grid->x->numbers && grid->lines == 2 * y->count && grid->lines <= SN_MOST_LINES &&
        grid->report->count == 1 && !own_label) {
        style.colour = (int)sn_key_level(y, point) + 1;
        style.dashed = point != sn_key_level(y, point) * y->stride + grid->x->order[0] * grid->x->stride;
    }
    if (grid->x->count <= MOST_SYMBOLS || !grid->x->numbers) {
        style.symbol = SN_CIRCLE + (style.colour ? style.colour - 1 : plot->colours_used) % SYMBOLS;
    }
    return style;
}

sn_series *sn_plot_measured(sn_plot *plot, const sn_study_grid *grid, size_t line)
{
    sn_style style = sn_grid_style(plot, grid, line, NULL);
    style.label = style.label ? style.label : "measured";
    style.mark = SN_DOTS;
    return sn_plot_series(plot, style);
}

sn_style sn_theory_style(const sn_study_grid *grid, const sn_series *measured)
{
    const bool alone = grid->lines == 1 && grid->report->count == 1;
    const bool joined = grid->x->numbers;
    return (sn_style){"theory",
                      joined ? SN_LINE : SN_DOTS,
                      alone ? SN_INK : 0,
                      joined ? SN_NO_SYMBOL : SN_CROSS,
                      .dashed = true,
                      .size = 0.7,
                      .with = alone ? NULL : measured};
}

sn_by_point *sn_by_point_read(const sn_study_grid *grid, const char *name, const sn_grid_key *compared, size_t baseline)
{
    sn_table *reader = sn_run_table(grid->run, name);
    sn_by_point *table = g_new(sn_by_point, 1);
    *table = (sn_by_point){reader, sn_table_width(reader), grid->points, sn_table_column(reader, "success_share") - 1};
    table->values = g_new(double, table->points * table->columns);
    for (size_t i = 0; i < table->points * table->columns; i++) {
        table->values[i] = NAN;
    }
    while (sn_table_next(reader)) {
        const double point = sn_table_number(reader, 0);
        const double other = compared ? sn_table_number(reader, 1) : 0;
        const bool wanted = point >= 0 && point < (double)grid->points && other >= 0 && other < (double)grid->points &&
                            (!compared || sn_key_level(compared, (size_t)other) == baseline);
        /* Where gains are random or change, the exact answers hold for the first drop only, not for other trials. */
        const bool inexact =
            !isnan(sn_table_named(reader, "exact_drop")) && sn_table_number(reader, table->trials) != 1;
        for (int column = 0; wanted && sn_table_name(reader, column); column++) {
            if (!inexact || !g_str_has_prefix(sn_table_name(reader, column), "exact_")) {
                table->values[(size_t)point * table->columns + (size_t)column] = sn_table_number(reader, column);
            }
        }
    }
    return table;
}

void sn_by_point_free(sn_by_point *table)
{
    sn_table_close(table->reader);
    g_free(table->values);
    g_free(table);
}

int sn_by_point_column(const sn_by_point *table, const char *stem, const char *suffix)
{
    g_autofree char *name = g_strconcat(stem, suffix, NULL);
    return sn_table_column(table->reader, name);
}

double sn_by_point_at(const sn_by_point *table, size_t point, int column)
{
    return (size_t)column < table->columns ? table->values[point * table->columns + (size_t)column] : NAN;
}

sn_interval sn_by_point_estimate(const sn_by_point *table, size_t point, int column, bool bounded)
{
    const double value = sn_by_point_at(table, point, column);
    return bounded && column >= 0 ? (sn_interval){value, sn_by_point_at(table, point, column + 1),
                                                  sn_by_point_at(table, point, column + 2)}
                                  : sn_no_interval(value);
}

void sn_plot_study(sn_report *report, const sn_saved_run *run)
{
    g_auto(sn_study_grid) grid;
    sn_study_grid_open(&grid, report, run);
    (sn_run_json(run, "limit") ? sn_plot_limit : sn_plot_sweep)(&grid);
}
