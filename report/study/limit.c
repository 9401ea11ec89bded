/* A search for a limit: the values tried, and the bracket beside theory. */
#include "report/study/grid.h"

enum { MOST_SEARCHES = 6 };

/* The column with the exact limit of a key, as exact_beta_limit is of rule.beta; or -1. */
static int theory_column(const sn_by_point *limits, const char *key)
{
    const char *dot = strrchr(key, '.');
    g_autofree char *stem = g_strconcat("exact_", dot ? dot + 1 : key, NULL);
    return sn_by_point_column(limits, stem, "_limit");
}

static const json_t *limit_at(const sn_study_grid *grid, size_t point)
{
    return grid->points > 1 ? json_array_get(sn_run_json(grid->run, "limits"), point) : sn_run_json(grid->run, "limit");
}

/* Adds "proved" or "broken" along one line of the grid, if any point has it. */
static void plot_worst_limits(sn_plot *plot, const sn_study_grid *grid, size_t line, const char *name, sn_style style)
{
    sn_series *series = NULL;
    for (size_t place = 0; place < grid->x->count; place++) {
        const size_t point = sn_grid_point(grid, line, place);
        const double value = sn_json_get(limit_at(grid, point), name);
        if (!isnan(value)) {
            series = series ? series : sn_plot_series(plot, style);
            sn_series_add(series, sn_grid_x(plot, grid, point), value);
        }
    }
}

static void plot_brackets(const sn_study_grid *grid, const sn_by_point *limits, const char *key)
{
    const char *label = sn_run_textf(grid->run, "limit of %s", sn_column_words(grid->run, key));
    sn_plot *plot = sn_grid_plot(grid, sn_run_textf(grid->run, "limit-%s", key),
                                 sn_title_against(grid->run, label, grid->x->name), label);
    plot->y.from_zero = true;
    plot->caption = "Whiskers are the bracket, widened to what the trials leave unsure. Where there is no symbol, "
                    "the search found no limit.";
    if (json_object_get(limit_at(grid, 0), "proved")) {
        plot->caption = sn_run_textf(grid->run,
                                     "%s Dashes join the values proved safe under every pattern of delays; a cross is "
                                     "where a pattern was found to fail.",
                                     plot->caption);
    }
    const int theory = theory_column(limits, key);
    for (size_t i = 0, line; (line = sn_pick_evenly(i, SN_MOST_LINES, grid->lines)) < grid->lines; i++) {
        sn_series *found = sn_plot_measured(plot, grid, line);
        sn_series *exact = sn_plot_series(plot, sn_theory_style(grid, found));
        for (size_t place = 0; place < grid->x->count; place++) {
            const size_t point = sn_grid_point(grid, line, place);
            const double x = sn_grid_x(plot, grid, point);
            sn_series_add_interval(
                found, x, sn_by_point_named(limits, point, "value"),
                fmin(sn_by_point_named(limits, point, "lo"), sn_by_point_named(limits, point, "sure_lo")),
                fmax(sn_by_point_named(limits, point, "hi"), sn_by_point_named(limits, point, "sure_hi")));
            if (theory >= 0) {
                sn_series_add(exact, x, sn_by_point_at(limits, point, theory));
            }
        }
        const sn_series *with = grid->lines > 1 ? found : NULL;
        plot_worst_limits(
            plot, grid, line, "proved",
            (sn_style){"proved for every pattern", SN_LINE, 3, SN_CIRCLE, .dashed = true, .size = 0.7, .with = with});
        plot_worst_limits(plot, grid, line, "broken",
                          (sn_style){"broken by a pattern", SN_DOTS, 4, SN_CROSS, .with = with});
    }
}

/* On the whole range of the search, the bracket is too thin to see. So there is a close view too. */
static void plot_search(const sn_study_grid *grid, const sn_by_point *limits, const char *key, size_t point, bool close)
{
    const double low = sn_by_point_named(limits, point, "lo");
    const double high = sn_by_point_named(limits, point, "hi");
    if (close && !(low < high)) {
        return;
    }
    const char *name = sn_run_textf(grid->run, grid->points > 1 ? "%s-%zu" : "%s", close ? "bracket" : "search", point);
    sn_plot *plot = sn_report_plot(grid->report, name, close ? "Values tried near the limit" : "All values tried");
    const double proved = sn_json_get(limit_at(grid, point), "proved");
    const double broken = sn_json_get(limit_at(grid, point), "broken");
    plot->folded = grid->x || (!close && low < high && isnan(proved) && isnan(broken));
    const char *others = sn_point_label(grid, point, NULL, NULL);
    plot->title = others ? sn_run_textf(grid->run, "%s at %s", plot->title, others) : plot->title;
    plot->x = (sn_plot_axis){sn_column_words(grid->run, key)};
    plot->y = (sn_plot_axis){sn_run_textf(grid->run, "success share (%s)", sn_run_text(grid->run, "sweep.criterion")),
                             .low = -0.04, .high = 1.04};
    plot->panel = others;
    const double last = sn_by_point_named(limits, point, "doublings");
    const double slots = sn_by_point_named(limits, point, "slot_limit");
    sn_plot_span(plot, (sn_style){sn_run_textf(grid->run, "limit: %.6g to %.6g", low, high), .colour = 2}, low, high);
    sn_series *earlier = sn_plot_series(plot, (sn_style){"shorter runs", SN_DOTS, SN_GREY, .faint = true});
    sn_series *latest = sn_plot_series(plot, (sn_style){sn_run_textf(grid->run, "%.0f slots", slots), SN_DOTS, 1});

    g_autoptr(sn_table) probes = sn_run_table(grid->run, "probes.csv");
    const int doublings = sn_table_column(probes, "doublings");
    const int share = sn_table_column(probes, "success_share");
    plot->x.whole = true;
    while (sn_table_next(probes)) {
        if (sn_table_number(probes, 0) == (double)point) {
            const double x = sn_table_number(probes, doublings - 1);
            const bool many = sn_table_number(probes, share - 1) > 1;
            plot->x.whole &= x == floor(x);
            sn_series_add_interval(sn_table_number(probes, doublings) < last ? earlier : latest, x,
                                   sn_table_number(probes, share), many ? sn_table_number(probes, share + 1) : NAN,
                                   many ? sn_table_number(probes, share + 2) : NAN);
        }
    }
    const double theory = sn_by_point_at(limits, point, theory_column(limits, key));
    if (close) {
        const double room = 4 * (high - low);
        const double near = CLAMP(isnan(theory) ? low : theory, low - 4 * room, high + 4 * room);
        plot->x.low = fmin(low, near) - room;
        plot->x.high = fmax(high, near) + room;
    }
    sn_plot_level(plot, (sn_style){"share asked for", .colour = SN_GREY}, sn_run_number(grid->run, "limit.share"));
    sn_plot_moment(plot, (sn_style){sn_run_textf(grid->run, "theory: %.6g", theory)}, theory);
    if (!close) {
        sn_plot_moment(plot, (sn_style){sn_run_textf(grid->run, "proved for every pattern: %.7g", proved), .colour = 3},
                       proved);
        sn_plot_moment(plot, (sn_style){sn_run_textf(grid->run, "broken by a pattern: %.7g", broken), .colour = 4},
                       broken);
    }
}

static void state_limit(const sn_study_grid *grid, size_t point, const json_t *limit, double theory, json_t *table)
{
    const char *others = sn_point_label(grid, point, NULL, NULL);
    const char *name =
        sn_run_textf(grid->run, "%s%s%s", sn_json_text(limit, "key"), others ? " at " : "", others ? others : "");
    const char *succeeds = sn_json_text(limit, "succeeds");
    const bool open = strcmp(succeeds, "undecided") == 0;
    g_autoptr(GString) words = g_string_append(g_string_new(open ? "" : "succeeds "), succeeds);
    if (!isnan(sn_json_get(limit, "value"))) {
        g_string_append_printf(words, " the limit, %.6g to %.6g", sn_json_get(limit, "lo"), sn_json_get(limit, "hi"));
    }
    const bool too_short = !open && json_is_false(json_object_get(limit, "decided"));
    g_string_append(words, too_short ? "; past it the trials were too short, so it is undecided" : "");
    g_string_append(words, json_is_false(json_object_get(limit, "monotone")) ? "; the response is not monotone" : "");
    g_string_append(words, json_is_false(json_object_get(limit, "converged")) ? "; the bracket was still moving" : "");
    if (!isnan(sn_json_get(limit, "proved"))) {
        g_string_append_printf(words, "; every pattern of delays is proved safe at the values checked %s to %.7g",
                               strcmp(sn_json_text(limit, "safe_side"), "above") == 0 ? "down" : "up",
                               sn_json_get(limit, "proved"));
    }
    if (!isnan(sn_json_get(limit, "broken"))) {
        g_string_append_printf(words, "; a pattern breaks it at %.7g", sn_json_get(limit, "broken"));
    }
    sn_add_row(table, name);
    sn_add_cell(table, "%s", words->str);
    sn_add_number(table, theory, 6);
    if (grid->points == 1) {
        sn_report_finding(grid->report, "%s: %s.", name, words->str);
    }
}

void sn_plot_limit(const sn_study_grid *grid)
{
    g_autoptr(sn_by_point) limits = sn_by_point_read(grid, "limit.csv", NULL, 0);
    const char *key = sn_run_text(grid->run, "limit.key");
    if (grid->x) {
        plot_brackets(grid, limits, key);
    }
    for (size_t i = 0, point; (point = sn_pick_evenly(i, MOST_SEARCHES, grid->points)) < grid->points; i++) {
        plot_search(grid, limits, key, point, true);
        plot_search(grid, limits, key, point, false);
    }
    const char *caption = sn_run_textf(grid->run, "A trial succeeds if it meets the criterion %s.%s",
                                       sn_run_text(grid->run, "sweep.criterion"),
                                       grid->points > SN_MOST_LINES ? " limit.csv has every point." : "");
    json_t *table = sn_report_table(grid->report, "limits", "The limit beside theory", caption, "key|found|theory");
    sn_moments found = {0};
    for (size_t point = 0; point < grid->points; point++) {
        sn_moments_add(&found, sn_by_point_named(limits, point, "value"));
    }
    if (grid->points > 1) {
        sn_report_finding(grid->report,
                          found.count > 0
                              ? "The search bracketed a limit of %s at %.0f of %zu points, from %.4g to %.4g."
                              : "The search bracketed a limit of %s at %.0f of %zu points.",
                          key, found.count, grid->points, found.least, found.most);
    }
    for (size_t i = 0, point; (point = sn_pick_evenly(i, SN_MOST_LINES, grid->points)) < grid->points; i++) {
        const json_t *limit = limit_at(grid, point);
        if (json_is_object(limit)) {
            state_limit(grid, point, limit, sn_by_point_at(limits, point, theory_column(limits, key)), table);
        }
    }
}
