/* A sweep's table: curves with their intervals and paired differences. */
#include "report/study/sweep.h"

enum { BASELINES = 5 };

static bool same_columns(const sn_by_point *table, int a, int b)
{
    bool same = true;
    for (size_t point = 0; same && point < table->points; point++) {
        const double first = sn_by_point_at(table, point, a);
        same = first == sn_by_point_at(table, point, b) || (isnan(first) && isnan(sn_by_point_at(table, point, b)));
    }
    return same;
}

/* Only a yes-or-no measure has a count but no extremes. */
static bool is_yes_no(const sn_by_point *table, const char *name)
{
    return sn_by_point_column(table, name, "_count") >= 0 && sn_by_point_column(table, name, "_min") < 0;
}

/* Adds a quantity that varies, unless an earlier one has the same values. */
static void add_if_informative(sn_drawn_sweep *all, const char *name, const char *suffix, bool always)
{
    sn_drawn_column next = {name, suffix, .least = NAN, .most = NAN};
    next.is_share = strcmp(suffix, "_share") == 0 || is_yes_no(all->table, name);
    next.column = sn_by_point_column(all->table, name, suffix);
    next.exact = sn_by_point_column(all->table, "exact_", name);
    next.counts = strcmp(name, "settled_slot") == 0 ? sn_by_point_column(all->table, "settled", "")
                                                    : sn_by_point_column(all->table, name, "_count");
    for (size_t point = 0; point < all->table->points; point++) {
        next.has_theory |= !isnan(sn_by_point_at(all->table, point, next.exact));
        next.least = fmin(next.least, sn_by_point_at(all->table, point, next.column));
        next.most = fmax(next.most, sn_by_point_at(all->table, point, next.column));
    }
    always |= strcmp(name, "settled") == 0 && next.least < 1; /* a mean of those that settled must not hide the rest */
    bool wanted = always ? !isnan(next.least) : sn_varies(name, next.least, next.most);
    for (const sn_drawn_column *known = all->quantities; known < all->quantities + all->count; known++) {
        wanted &= strcmp(known->name, name) != 0;
        wanted &= always || !same_columns(all->table, next.column, known->column);
    }
    if (wanted && all->count < SN_MOST_COLUMNS) {
        const char *criterion = sn_run_text(all->run, "sweep.criterion");
        const char *words = sn_column_words(all->run, name);
        next.words = strcmp(name, "success") == 0 ? sn_run_textf(all->run, "success share (%s)", criterion)
                     : strcmp(name, "settled") == 0
                         ? "share that settled"
                         : sn_run_textf(all->run, next.is_share ? "%s (share)" : "%s", words);
        next.counted = strcmp(name, "success") == 0 ? sn_run_textf(all->run, "successes (%s)", criterion) : words;
        next.meaning = sn_explanation(all->run, strcmp(name, "success") == 0 ? criterion : name);
        all->quantities[all->count++] = next;
    }
}

/* Adds those that the sweep's `show` names. */
static void add_shown(sn_drawn_sweep *all)
{
    g_auto(GStrv) names = g_strsplit_set(sn_json_text(all->run->settings, "sweep.show"), ", []\"'", -1);
    for (char **name = names; *name; name++) {
        const bool is_mean = sn_by_point_column(all->table, *name, "_mean") >= 0;
        if (**name) {
            add_if_informative(all, sn_run_textf(all->run, "%s", *name), is_mean ? "_mean" : "_share", true);
        }
    }
}

static void choose_quantities(sn_drawn_sweep *all)
{
    add_shown(all);
    const size_t shown = all->count;
    add_if_informative(all, "success", "_share", true);
    add_if_informative(all, "settled_slot", "_mean", true);
    const json_t *measures = sn_run_json(all->run, "sweep.measures");
    for (size_t i = 0; json_is_string(json_array_get(measures, i)); i++) {
        const char *name = json_string_value(json_array_get(measures, i));
        if (!is_yes_no(all->table, name) && !g_strv_contains((const char *[]){"source", "distance", NULL}, name)) {
            add_if_informative(all, name, "_mean", false);
        }
    }
    all->leading = shown ? shown : SN_MIN(all->count, SN_LEADING);
    add_if_informative(all, "settled", "_share", false);
    for (size_t i = 0; json_is_string(json_array_get(measures, i)); i++) {
        add_if_informative(all, json_string_value(json_array_get(measures, i)), "_mean", false);
    }
    add_if_informative(all, "mean_age", "_mean", false);
    for (size_t point = 0; point < all->table->points; point++) {
        const bool many = sn_by_point_at(all->table, point, all->table->trials) > 1;
        all->many_trials |= many;
        all->has_intervals |= many && !isnan(sn_by_point_named(all->table, point, "success_share_lo"));
    }
}

const char *sn_left_out(const sn_drawn_sweep *all, const sn_drawn_column *of)
{
    enum { MOST_NAMED = 6 };
    const bool settling = strcmp(of->name, "settled_slot") == 0;
    g_autoptr(GString) text = g_string_new(NULL);
    size_t points = 0;
    double unnamed = 0;
    for (size_t point = 0; point < all->table->points; point++) {
        const double trials = sn_by_point_at(all->table, point, all->table->trials);
        const double count = sn_by_point_at(all->table, point, of->counts);
        if (!(count > 0 && count < trials)) {
            continue;
        }
        if (points++ < MOST_NAMED) {
            const char *label = sn_point_label(all->grid, point, NULL, NULL);
            g_string_append_printf(text, "%s%.0f of %.0f%s%s", text->len ? "; " : "", trials - count, trials,
                                   label ? " at " : "", label ? label : "");
        } else {
            unnamed += trials - count;
        }
    }
    if (points > MOST_NAMED) {
        g_string_append_printf(text, "; %.0f at %zu more points", unnamed, points - MOST_NAMED);
    }
    return points ? sn_run_textf(all->run, " The means leave out trials that %s: %s.",
                                 settling ? "did not settle" : "diverged or have no such value", text->str)
                  : "";
}

/* Draws one line of a column, with the _lo and _hi that follow it if `intervals`. NULL if it has no value. */
static sn_series *draw_line(sn_plot *plot, const sn_study_grid *grid, const sn_by_point *table, size_t line, int column,
                            bool intervals, sn_style style)
{
    bool any = false;
    for (size_t place = 0; place < grid->x->count; place++) {
        any |= !isnan(sn_by_point_at(table, sn_grid_point(grid, line, place), column));
    }
    sn_series *series = any ? sn_plot_series(plot, style) : NULL;
    for (size_t place = 0; any && place < grid->x->count; place++) {
        const size_t point = sn_grid_point(grid, line, place);
        const sn_interval at = sn_by_point_estimate(table, point, column, intervals);
        sn_series_add_interval(series, sn_grid_x(plot, grid, point), at.value, at.lo, at.hi);
    }
    return series;
}

static double number_at(const sn_grid_key *key, double place)
{
    const size_t before = SN_MIN((size_t)place, key->count - 2);
    const double from = key->numbers[key->order[before]];
    return from + (place - (double)before) * (key->numbers[key->order[before + 1]] - from);
}

/* Returns what it drew, in words; or NULL. */
static const char *draw_theory(sn_plot *plot, const sn_drawn_sweep *all, const sn_drawn_column *of, size_t line,
                               const sn_series *with)
{
    const sn_study_grid *grid = all->grid;
    sn_style style = sn_theory_style(grid, with);
    if (draw_line(plot, grid, all->table, line, of->exact, false, style)) {
        return grid->x->numbers ? " Thin dashes are the exact answer." : " Crosses are the exact answer.";
    }
    for (const sn_edge *edge = sn_edges; edge < sn_edges + SN_EDGES; edge++) {
        const double place = sn_find_edge(all, edge, sn_grid_point(grid, line, 0));
        if (!isnan(place)) {
            style.label = edge->label;
            sn_plot_moment(plot, style, number_at(grid->x, place));
            return edge->caption;
        }
    }
    return NULL;
}

/* A sufficient condition for convergence: crosses at 1 where it holds, or one fact if it is the same all along. */
static void draw_condition(sn_plot *plot, const sn_drawn_sweep *all, size_t line, int column)
{
    const sn_study_grid *grid = all->grid;
    size_t holds = 0;
    size_t fails = 0;
    for (size_t place = 0; place < grid->x->count; place++) {
        holds += sn_by_point_at(all->table, sn_grid_point(grid, line, place), column) == 1;
        fails += sn_by_point_at(all->table, sn_grid_point(grid, line, place), column) == 0;
    }
    const char *own = sn_point_label(grid, sn_grid_point(grid, line, 0), grid->x, NULL);
    const char *key = sn_table_name(all->table->reader, column) + strlen("exact_");
    const char *name = sn_column_words(all->run, key);
    name = own ? sn_run_textf(all->run, "%s: %s", own, name) : name;
    if (holds && fails) {
        const char *label = sn_run_label(grid->run, sn_run_textf(all->run, "%s holds", name));
        draw_line(plot, grid, all->table, line, column, false, (sn_style){label, SN_DOTS, 0, SN_CROSS});
        plot->meaning = sn_explanation(all->run, key);
    } else if (holds || fails) {
        sn_report_fact(grid->report, name, "met at %s point. It is %s.", holds ? "every" : "no",
                       sn_meaning(key) ? sn_meaning(key) : "sufficient, not necessary");
    }
}

static void draw_conditions(sn_plot *plot, const sn_drawn_sweep *all)
{
    for (int column = 0; all->grid->lines <= SN_MOST_LINES && sn_table_name(all->table->reader, column); column++) {
        const char *name = sn_table_name(all->table->reader, column);
        const char *number = g_str_has_prefix(name, "exact_condition_") ? name + strlen("exact_condition_") : "none";
        for (size_t line = 0; !number[strspn(number, G_CSET_DIGITS)] && line < all->grid->lines; line++) {
            draw_condition(plot, all, line, column);
        }
    }
}

static const char *describe_lines(const sn_drawn_sweep *all)
{
    const char *intervals = !all->many_trials       ? "One trial a point."
                            : !all->has_intervals   ? "Nothing is drawn at random, so there are no intervals."
                            : all->grid->x->numbers ? "Bands are 95% intervals."
                                                    : "Whiskers are 95% intervals.";
    return all->grid->lines <= SN_MOST_LINES ? intervals
                                             : sn_run_textf(all->run, "%s %d of the %zu lines are drawn.", intervals,
                                                            SN_MOST_LINES, all->grid->lines);
}

static void plot_curves(const sn_drawn_sweep *all, const sn_drawn_column *of)
{
    const sn_study_grid *grid = all->grid;
    const char *name = sn_run_textf(all->run, "sweep-%s%s", of->name, of->suffix);
    const char *title = sn_title_against(all->run, of->is_share ? of->words : of->name, grid->x->name);
    sn_plot *plot = sn_grid_plot(grid, name, title, of->words);
    const bool counts = strcmp(of->name, "settled_slot") == 0;
    plot->folded = of >= all->quantities + all->leading;
    plot->meaning = of->meaning ? of->meaning : plot->meaning; /* an earlier run may have another criterion */
    plot->y.log_if_wide = !of->is_share;
    plot->y.from_zero = counts;
    plot->y.low = of->is_share ? -0.04 : 0;
    plot->y.high = of->is_share ? 1.04 : 0;
    const char *theory = NULL;
    for (size_t i = 0, line; (line = sn_pick_evenly(i, SN_MOST_LINES, grid->lines)) < grid->lines; i++) {
        sn_style style = sn_grid_style(plot, grid, line, NULL);
        style.mark = style.mark == SN_DOTS && (of->is_share || counts) ? SN_BARS : style.mark;
        const int used = plot->colours_used;
        const sn_series *series = draw_line(plot, grid, all->table, line, of->column, all->has_intervals, style);
        plot->colours_used = used + 1; /* a line keeps its colour from plot to plot, even past an empty one */
        const char *drawn = series ? draw_theory(plot, all, of, line, series) : NULL;
        theory = drawn ? drawn : theory;
    }
    if (strcmp(of->name, "success") == 0) {
        draw_conditions(plot, all);
    }
    plot->caption = sn_run_textf(all->run, "%s%s%s", describe_lines(all), theory ? theory : "", sn_left_out(all, of));
}

static void plot_pairs(const sn_drawn_sweep *all, const sn_drawn_column *of, const sn_grid_key *compared,
                       const sn_by_point *pairs, size_t baseline)
{
    const sn_study_grid *grid = all->grid;
    const char *name = sn_run_textf(all->run, "pairs-%s", of->name);
    const char *title = sn_run_textf(all->run, "Paired differences: %s", of->words);
    const char *words = sn_run_textf(all->run, "difference in %s", of->words);
    sn_plot *plot = baseline ? sn_report_find(grid->report, name) : sn_grid_plot(grid, name, title, words);
    if (!baseline) {
        plot->folded = of != all->quantities;
        plot->caption = sn_run_textf(all->run, "Trial by trial%s.%s",
                                     all->has_intervals ? ", on the same random numbers, with 95% intervals" : "",
                                     sn_left_out(all, of));
        sn_plot_level(plot, (sn_style){.colour = SN_GREY}, 0);
    }
    const int column = sn_by_point_column(pairs, of->name, "_diff");
    for (size_t line = 0; line < grid->lines && plot->colours_used < SN_MOST_LINES; line++) {
        const size_t point = sn_grid_point(grid, line, 0);
        const char *others = sn_point_label(grid, point, grid->x, compared);
        const char *own = compared == grid->x ? "each" : sn_key_label(compared, sn_key_level(compared, point));
        const char *label = sn_run_textf(all->run, "%s \u2212 %s%s%s", own, sn_key_label(compared, baseline),
                                         others ? ", " : "", others ? others : "");
        draw_line(plot, grid, pairs, line, column, all->has_intervals, sn_grid_style(plot, grid, line, label));
    }
}

static void plot_comparison(const sn_drawn_sweep *all, const sn_grid_key *compared)
{
    for (size_t baseline = 0; baseline < SN_MIN(compared->count - 1, BASELINES); baseline++) {
        g_autoptr(sn_by_point) pairs = sn_by_point_read(all->grid, "pairs.csv", compared, baseline);
        for (const sn_drawn_column *of = all->quantities; of < all->quantities + all->leading; of++) {
            if (of->most > of->least) {
                plot_pairs(all, of, compared, pairs, baseline);
            }
        }
    }
}

void sn_plot_sweep(const sn_study_grid *grid)
{
    g_autoptr(sn_by_point) table = sn_by_point_read(grid, "sweep.csv", NULL, 0);
    sn_drawn_sweep all = {grid->run, grid, table};
    choose_quantities(&all);
    sn_plot_capacity(&all);
    sn_state_sweep(&all);
    const bool maps_first = grid->lines > SN_MOST_LINES; /* the curves then leave out some lines */
    if (maps_first) {
        sn_plot_heats(&all);
    }
    for (size_t i = 0; grid->x && i < all.count; i++) {
        plot_curves(&all, &all.quantities[i]);
    }
    if (!maps_first) {
        sn_plot_heats(&all);
    }
    const char *compared = sn_run_text(grid->run, "sweep.compare");
    for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        if (key->count > 1 && strcmp(key->name, compared) == 0) {
            plot_comparison(&all, key);
        }
    }
    sn_plot_points(&all);
}
