/* A sweep's table: curves with their intervals, heat maps and paired differences. */
#include "report/study/grid.h"

#include <math.h>
#include <string.h>

enum { MOST_QUANTITIES = 24, LEADING = 3, MOST_MAPS = 4, MOST_NAMED_LEVELS = 12, MOST_LEVELS = 2000, BASELINES = 5 };

typedef struct quantity {
    const char *name;
    const char *suffix; /* of its column */
    char *words;
    double least, most;
    bool is_share;
    bool leads; /* it gets a heat map, paired differences and a CDF too */
} quantity;

typedef struct sweep {
    const sn_study_grid *grid;
    const sn_sheet *sheet;
    quantity quantities[MOST_QUANTITIES];
    size_t count, leading;
    bool has_intervals; /* a lone trial's say nothing */
} sweep;

static bool same_columns(const sn_sheet *sheet, int a, int b)
{
    bool same = true;
    for (size_t point = 0; same && point < sheet->points; point++) {
        const double first = sn_sheet_at(sheet, point, a);
        same = first == sn_sheet_at(sheet, point, b) || (isnan(first) && isnan(sn_sheet_at(sheet, point, b)));
    }
    return same;
}

/* A yes-or-no measure's mean is a count over a count, and Wilson's interval is never empty. */
static bool is_yes_no(const sn_sheet *sheet, const char *name)
{
    const int mean = sn_sheet_column(sheet, name, "_mean");
    const int count = sn_sheet_column(sheet, name, "_count");
    bool is = count >= 0 && mean >= 0 && (size_t)mean + 2 < sheet->columns;
    for (size_t point = 0; is && point < sheet->points; point++) {
        const double yes = sn_sheet_at(sheet, point, mean) * sn_sheet_at(sheet, point, count);
        const double low = sn_sheet_at(sheet, point, mean + 1);
        const double high = sn_sheet_at(sheet, point, mean + 2);
        is = isnan(yes) || (fabs(yes - round(yes)) < 1e-6 && low >= 0 && low < high && high <= 1);
    }
    return is;
}

/* Keeps a quantity that tells something which those before it do not. */
static void consider(sweep *all, const char *name, const char *suffix, bool always)
{
    quantity next = {name, suffix, NULL, NAN, NAN, strcmp(suffix, "_share") == 0 || is_yes_no(all->sheet, name)};
    const int column = sn_sheet_column(all->sheet, name, suffix);
    for (size_t point = 0; point < all->sheet->points; point++) {
        next.least = fmin(next.least, sn_sheet_at(all->sheet, point, column));
        next.most = fmax(next.most, sn_sheet_at(all->sheet, point, column));
    }
    always |= strcmp(name, "settled") == 0 && next.least < 1; /* a mean of those that settled must not hide the rest */
    const bool exists = next.is_share ? !isnan(next.least) : next.most > 0;
    bool wanted = always ? exists : sn_varies(name, next.least, next.most);
    for (const quantity *known = all->quantities; known < all->quantities + all->count; known++) {
        wanted &= always || !same_columns(all->sheet, column, sn_sheet_column(all->sheet, known->name, known->suffix));
    }
    if (wanted && all->count < MOST_QUANTITIES) {
        const char *criterion = sn_json_text(sn_run_json(all->grid->run, "sweep"), "criterion");
        g_autofree char *words = sn_column_words(name);
        next.words = strcmp(name, "success") == 0   ? g_strdup_printf("success share (%s)", criterion)
                     : strcmp(name, "settled") == 0 ? g_strdup("share that settled")
                     : next.is_share                ? g_strdup_printf("%s (share)", words)
                                                    : g_steal_pointer(&words);
        next.leads = !all->count || (!next.is_share && strcmp(name, "mean_age") != 0 && all->leading < LEADING);
        all->leading += next.leads;
        all->quantities[all->count++] = next;
    }
}

static void choose_quantities(sweep *all)
{
    consider(all, "success", "_share", true);
    consider(all, "settled_slot", "_mean", true);
    consider(all, "settled", "_share", false);
    const json_t *measures = sn_run_json(all->grid->run, "sweep.measures");
    for (size_t i = 0; json_is_string(json_array_get(measures, i)); i++) {
        consider(all, json_string_value(json_array_get(measures, i)), "_mean", false);
    }
    consider(all, "mean_age", "_mean", false);
    const int trials = sn_sheet_column(all->sheet, "success_share", "") - 1;
    for (size_t point = 0; point < all->sheet->points; point++) {
        all->has_intervals |= sn_sheet_at(all->sheet, point, trials) > 1;
    }
}

/* Draws one line of a column, with the _lo and _hi that follow it if `intervals`. NULL if it has no value. */
static sn_series *draw_line(sn_plot *plot, const sn_study_grid *grid, const sn_sheet *sheet, size_t line, int column,
                            bool intervals, sn_style style)
{
    bool any = false;
    for (size_t place = 0; place < grid->x->count; place++) {
        any |= !isnan(sn_sheet_at(sheet, sn_grid_point(grid, line, place), column));
    }
    intervals &= (size_t)column + 2 < sheet->columns;
    sn_series *series = any ? sn_plot_series(plot, style) : NULL;
    for (size_t place = 0; any && place < grid->x->count; place++) {
        const size_t point = sn_grid_point(grid, line, place);
        sn_series_add_interval(series, sn_grid_x(plot, grid, point), sn_sheet_at(sheet, point, column),
                               sn_sheet_at(sheet, point, intervals ? column + 1 : -1),
                               sn_sheet_at(sheet, point, intervals ? column + 2 : -1));
    }
    return series;
}

/* Marks where one exact answer passes another (or 1, if `limit_name` is NULL). Returns whether it does. */
static bool draw_edge(sn_plot *plot, const sweep *all, size_t line, const char *name, const char *limit_name,
                      sn_style style)
{
    const int column = sn_sheet_column(all->sheet, name, "");
    const int limit = limit_name ? sn_sheet_column(all->sheet, limit_name, "") : -1;
    double last_x = NAN;
    double last_excess = NAN;
    for (size_t place = 0; all->grid->x->numbers && place < all->grid->x->count; place++) {
        const size_t point = sn_grid_point(all->grid, line, place);
        const double x = sn_grid_x(plot, all->grid, point);
        const double ratio =
            sn_sheet_at(all->sheet, point, column) / (limit_name ? sn_sheet_at(all->sheet, point, limit) : 1);
        const double excess = g_str_has_suffix(all->grid->x->name, "_db") ? log(ratio) : ratio - 1;
        if (isfinite(excess + last_excess) && (excess >= 0) != (last_excess >= 0)) {
            sn_plot_moment(plot, style, last_x + (x - last_x) * last_excess / (last_excess - excess));
            return true;
        }
        last_x = x;
        last_excess = excess;
    }
    return false;
}

/* Returns what it drew, in words; or NULL. */
static const char *draw_theory(sn_plot *plot, const sweep *all, const quantity *of, size_t line, const sn_series *with)
{
    const sn_study_grid *grid = all->grid;
    sn_style style = sn_theory_style(grid, with);
    if (draw_line(plot, grid, all->sheet, line, sn_sheet_column(all->sheet, "exact_", of->name), false, style)) {
        return grid->x->numbers ? " Thin dashes are the exact answer." : " Crosses are the exact answer.";
    }
    style.symbol = SN_NO_SYMBOL;
    style.label = "theory: edge of stability";
    if (draw_edge(plot, all, line, "exact_loop_gain", "exact_beta_limit", style)) {
        return " Upright dashes are theory's edge of stability, interpolated between points.";
    }
    style.label = "theory: edge of feasibility";
    if (draw_edge(plot, all, line, "exact_spectral_radius", NULL, style)) {
        return " Upright dashes are where the targets become infeasible, interpolated between points.";
    }
    return NULL;
}

/* A sufficient condition for convergence: crosses at 1 where it holds, or one fact if it is the same all along. */
static void draw_condition(sn_plot *plot, const sweep *all, size_t line, int column)
{
    const sn_study_grid *grid = all->grid;
    size_t holds = 0;
    size_t fails = 0;
    for (size_t place = 0; place < grid->x->count; place++) {
        holds += sn_sheet_at(all->sheet, sn_grid_point(grid, line, place), column) == 1;
        fails += sn_sheet_at(all->sheet, sn_grid_point(grid, line, place), column) == 0;
    }
    const char *own = sn_point_label(plot, grid, sn_grid_point(grid, line, 0), grid->x, NULL);
    const char *name = sn_column_label(plot, sn_table_name(all->sheet->table, column) + strlen("exact_"));
    name = own ? sn_plot_textf(plot, "%s: %s", own, name) : name;
    if (holds && fails) {
        const char *label = sn_run_label(plot, grid->run, sn_plot_textf(plot, "%s holds", name));
        draw_line(plot, grid, all->sheet, line, column, false, (sn_style){label, SN_DOTS, 0, SN_CROSS});
    } else if (holds || fails) {
        sn_report_fact(grid->report, name, "%s throughout", holds ? "holds" : "fails");
    }
}

static void draw_conditions(sn_plot *plot, const sweep *all)
{
    for (int column = 0; all->grid->lines <= SN_MOST_LINES && sn_table_name(all->sheet->table, column); column++) {
        const char *name = sn_table_name(all->sheet->table, column);
        const char *number = g_str_has_prefix(name, "exact_condition_") ? name + strlen("exact_condition_") : "none";
        for (size_t line = 0; !number[strspn(number, G_CSET_DIGITS)] && line < all->grid->lines; line++) {
            draw_condition(plot, all, line, column);
        }
    }
}

static const char *describe_lines(sn_plot *plot, const sweep *all)
{
    const char *intervals = !all->has_intervals     ? "One trial a point."
                            : all->grid->x->numbers ? "Bands are 95% intervals."
                                                    : "Whiskers are 95% intervals.";
    return all->grid->lines <= SN_MOST_LINES
               ? intervals
               : sn_plot_textf(plot, "%s %d of the %zu lines are drawn.", intervals, SN_MOST_LINES, all->grid->lines);
}

static void plot_curves(const sweep *all, const quantity *of)
{
    const sn_study_grid *grid = all->grid;
    g_autofree char *name = g_strconcat("sweep-", of->name, of->suffix, NULL);
    g_autofree char *title = sn_title_against(of->is_share ? of->words : of->name, grid->x->name);
    sn_plot *plot = sn_grid_plot(grid, name, title, of->words);
    const bool counts = strcmp(of->name, "settled_slot") == 0;
    const bool hides = counts && of + 1 < all->quantities + all->count && strcmp(of[1].name, "settled") == 0;
    plot->y.log_if_wide = !of->is_share;
    plot->y.from_zero = counts;
    plot->y.low = of->is_share ? -0.04 : 0;
    plot->y.high = of->is_share ? 1.04 : 0;
    const char *theory = NULL;
    for (size_t i = 0, line; (line = sn_pick_evenly(i, SN_MOST_LINES, grid->lines)) < grid->lines; i++) {
        sn_style style = sn_grid_style(plot, grid, line, NULL);
        style.mark = style.mark == SN_DOTS && (of->is_share || counts) ? SN_BARS : style.mark;
        const int used = plot->colours_used;
        const sn_series *series = draw_line(
            plot, grid, all->sheet, line, sn_sheet_column(all->sheet, of->name, of->suffix), all->has_intervals, style);
        plot->colours_used = used + 1; /* a line keeps its colour from plot to plot, even past an empty one */
        const char *drawn = series ? draw_theory(plot, all, of, line, series) : NULL;
        theory = drawn ? drawn : theory;
    }
    if (of == all->quantities) {
        draw_conditions(plot, all);
    }
    plot->caption =
        sn_plot_textf(plot, "%s%s%s", describe_lines(plot, all), theory ? theory : "",
                      hides ? " The mean covers only the trials that settled; the next plot gives their share." : "");
}

/* Many evenly spaced numbers make a plain axis; other values each get their name. */
static void describe_side(sn_plot *plot, sn_plot_axis *axis, const sn_grid_key *key, double edges[2])
{
    *axis = (sn_plot_axis){sn_column_label(plot, key->name)};
    bool even = key->numbers && key->count > MOST_NAMED_LEVELS;
    const double first = even ? key->numbers[key->order[0]] : 0;
    const double step = even ? (key->numbers[key->order[key->count - 1]] - first) / (double)(key->count - 1) : 1;
    for (size_t place = 0; even && place < key->count; place++) {
        even = fabs(key->numbers[key->order[place]] - first - step * (double)place) < 1e-6 * step;
    }
    for (size_t place = 0; !even && place < key->count; place++) {
        sn_axis_category(axis, sn_key_label(key, key->order[place]));
    }
    edges[0] = even ? first - step / 2 : -0.5;
    edges[1] = edges[0] + (even ? step : 1) * (double)key->count;
}

/* `origin` is the point at the first level of both keys. */
static void plot_heat(const sweep *all, const quantity *of, size_t origin, size_t map)
{
    const sn_grid_key *x = all->grid->x;
    const sn_grid_key *y = all->grid->y;
    const int column = sn_sheet_column(all->sheet, of->name, of->suffix);
    g_autofree double *cells = g_new(double, x->count * y->count);
    bool blanks = false;
    for (size_t i = 0; i < x->count * y->count; i++) {
        const size_t point = origin + x->order[i % x->count] * x->stride + y->order[i / x->count] * y->stride;
        cells[i] = sn_sheet_at(all->sheet, point, column);
        blanks |= isnan(cells[i]);
    }
    g_autofree char *name = g_strdup_printf(map ? "heat-%s%s-%zu" : "heat-%s%s", of->name, of->suffix, map + 1);
    g_autofree char *title = g_strconcat("Heat map: ", of->words, NULL);
    sn_plot *plot = sn_report_plot(all->grid->report, name, title);
    const char *others = sn_point_label(plot, all->grid, origin, x, y);
    plot->title = others ? sn_plot_textf(plot, "%s (%s)", plot->title, others) : plot->title;
    double across[2];
    double up[2];
    describe_side(plot, &plot->x, x, across);
    describe_side(plot, &plot->y, y, up);
    plot->z = (sn_plot_axis){sn_plot_textf(plot, "%s", of->words),
                             of->least > 0 && of->most > 300 * of->least && !of->is_share,
                             .low = of->is_share ? 0 : of->least, .high = of->is_share ? 1 : of->most};
    plot->height_px = CLAMP(50.0 * (double)y->count, 240, 300);
    plot->caption = blanks ? "A blank cell has no value." : NULL;
    sn_plot_heat(plot, cells, x->count, y->count, across[0], across[1], up[0], up[1]);
}

static void plot_heats(const sweep *all)
{
    const sn_study_grid *grid = all->grid;
    if (!grid->y || grid->x->count > MOST_LEVELS || grid->y->count > MOST_LEVELS) {
        return;
    }
    const size_t maps = grid->lines / grid->y->count;
    const size_t most = maps == 1 && grid->report->count == 1 ? LEADING : 1;
    const quantity *chosen[LEADING] = {all->count ? all->quantities : NULL}; /* success, if nothing varies */
    size_t count = 0;
    for (const quantity *of = all->quantities; of < all->quantities + all->count && count < most; of++) {
        if (of->leads && of->most > of->least) {
            chosen[count++] = of;
        }
    }
    for (size_t i = 0; i < LEADING && chosen[i]; i++) {
        for (size_t point = 0, map = 0; point < grid->points && map < MOST_MAPS; point++) {
            if (sn_key_level(grid->x, point) == 0 && sn_key_level(grid->y, point) == 0) {
                plot_heat(all, chosen[i], point, map++);
            }
        }
    }
}

static void plot_pairs(const sweep *all, const quantity *of, const sn_grid_key *compared, const sn_sheet *pairs,
                       size_t baseline)
{
    const sn_study_grid *grid = all->grid;
    g_autofree char *name = g_strconcat("pairs-", of->name, NULL);
    g_autofree char *title = g_strconcat("Paired differences: ", of->words, NULL);
    g_autofree char *words = g_strconcat("difference in ", of->words, NULL);
    sn_plot *plot = baseline ? sn_report_find(grid->report, name) : sn_grid_plot(grid, name, title, words);
    if (!baseline) {
        plot->caption = all->has_intervals ? "Trial by trial, on the same random numbers, with 95% intervals." : NULL;
        sn_plot_level(plot, (sn_style){.colour = SN_GREY}, 0);
    }
    const int column = sn_sheet_column(pairs, of->name, "_diff");
    for (size_t line = 0; line < grid->lines && plot->colours_used < SN_MOST_LINES; line++) {
        const size_t point = sn_grid_point(grid, line, 0);
        const char *others = sn_point_label(plot, grid, point, grid->x, compared);
        const char *own = compared == grid->x ? "each" : sn_key_label(compared, sn_key_level(compared, point));
        const char *label = sn_plot_textf(plot, "%s \u2212 %s%s%s", own, sn_key_label(compared, baseline),
                                          others ? ", " : "", others ? others : "");
        draw_line(plot, grid, pairs, line, column, all->has_intervals, sn_grid_style(plot, grid, line, label));
    }
}

static void plot_comparison(const sweep *all, const sn_grid_key *compared)
{
    for (size_t baseline = 0; baseline < SN_MIN(compared->count - 1, BASELINES); baseline++) {
        g_autoptr(sn_sheet) pairs = sn_sheet_read(all->grid, "pairs.csv", compared, baseline);
        for (const quantity *of = all->quantities; of < all->quantities + all->count; of++) {
            if (of->leads && of->most > of->least) {
                plot_pairs(all, of, compared, pairs, baseline);
            }
        }
    }
}

void sn_plot_sweep(const sn_study_grid *grid)
{
    g_autoptr(sn_sheet) sheet = sn_sheet_read(grid, "sweep.csv", NULL, 0);
    sweep all = {grid, sheet};
    choose_quantities(&all);
    const char *spread[LEADING + 1] = {NULL};
    for (size_t i = 0, listed = 0; i < all.count; i++) {
        if (grid->x) {
            plot_curves(&all, &all.quantities[i]);
        }
        if (all.has_intervals && all.quantities[i].leads && !all.quantities[i].is_share) {
            spread[listed++] = all.quantities[i].name;
        }
    }
    plot_heats(&all);
    const char *compared = sn_json_text(sn_run_json(grid->run, "sweep"), "compare");
    for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        if (key->count > 1 && strcmp(key->name, compared) == 0) {
            plot_comparison(&all, key);
        }
    }
    sn_plot_points(grid, sheet, spread);
    for (size_t i = 0; i < all.count; i++) {
        g_free(all.quantities[i].words);
    }
}
