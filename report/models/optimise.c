/* The optimisation networks: tours on their map, basins of attraction, and answers beside the optimum and baseline. */
#include "report/drawing.h"

enum { MOST_NAMED_CITIES = 60, MOST_CELLS_A_SIDE = 1000 };

/* A sweep's exact answer, if every point has the same. */
static double common_to_all_points(const sn_saved_run *run, const char *name)
{
    g_autoptr(sn_table) points = sn_run_table(run, "sweep.csv");
    double common = sn_table_next(points) ? sn_table_named(points, name) : NAN;
    while (sn_table_next(points)) {
        common = sn_table_named(points, name) == common ? common : NAN;
    }
    return common;
}

/* Draws the optimum and the baseline, times `sign`, on a default plot if there is one. */
static void mark_known_costs(sn_report *report, const sn_saved_run *run, const char *name, double sign, bool upright)
{
    sn_plot *plot = sn_report_find(report, name);
    const sn_style styles[] = {{"optimum"}, {"baseline", .colour = SN_GREY}};
    for (size_t i = 0; plot && run->colour <= 1 && i < SN_COUNT(styles); i++) { /* once, for all the report's runs */
        const char *key = sn_run_textf(run, run->is_study ? "exact_%s_cost" : "exact.%s_cost", styles[i].label);
        const double cost = run->is_study ? common_to_all_points(run, key) : sn_run_number(run, key);
        (upright ? sn_plot_moment : sn_plot_level)(plot, styles[i], sign * cost);
    }
}

static void amend_defaults(sn_report *report, const sn_saved_run *run)
{
    sn_report_drop(report, "sir sir-start cdf-energy cdf-gap cdf-polished_gap sweep-energy_mean");
    sn_plot *energy = sn_report_find(report, "error");
    if (energy) {
        energy->title = "Energy against slot";
    }
    const char *const names[] = {"tour_length", "polished_tour_length", "objective", "polished_objective", "profit"};
    for (const char *const *cost = names; cost < names + SN_COUNT(names); cost++) {
        const double sign = g_str_equal(*cost, "profit") ? -1 : 1;
        mark_known_costs(report, run, sn_run_textf(run, "cdf-%s", *cost), sign, true);
        mark_known_costs(report, run, sn_run_textf(run, "sweep-%s_mean", *cost), sign, false);
    }
}

/* Its name, or else its number from 1. */
static const char *city_name(const sn_saved_run *run, size_t city)
{
    const char *given = json_string_value(json_array_get(sn_run_json(run, "exact.city_names"), city));
    return given ? given : sn_run_textf(run, "%zu", city + 1);
}

static void state_best(sn_report *report, const sn_saved_run *run)
{
    const double trials = sn_run_number(run, "trials.valid.count");
    const double valid = trials * sn_run_number(run, "trials.valid.mean");
    const double optimal = sn_run_number(run, "trials.optimal.count") * sn_run_number(run, "trials.optimal.mean");
    if (trials > 0) {
        sn_report_finding(report,
                          isnan(optimal) ? "Valid answers: %.0f of %.0f."
                                         : "Valid answers: %.0f of %.0f; optimal: %.0f of %.0f.",
                          valid, trials, optimal, trials);
    }
    const json_t *tour = sn_run_json(run, "answers.best.tour");
    g_autoptr(GString) stops = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(tour); i++) {
        const size_t city = (size_t)json_integer_value(json_array_get(tour, i)) - 1;
        g_string_append_printf(stops, "%s%s", i ? ", " : "", city_name(run, city));
    }
    if (stops->len && json_array_size(tour) <= MOST_NAMED_CITIES / 3) {
        sn_report_finding(report, "The best tour is %s.", stops->str);
    } else if (stops->len) {
        sn_report_fact(report, "best tour", "%s", stops->str);
    }
}

static void state_answers(sn_report *report, const sn_saved_run *run, const char *cost)
{
    const char *const rows[][2] = {{"the network's best", "answers.best"},
                                   {"best after a local search", "answers.polished.best"},
                                   {"baseline", "exact.baseline"},
                                   {"optimum", "exact.optimum"}};
    state_best(report, run);
    const char *column = sn_run_measures(run, "profit") ? "profit" : cost;
    const char *headings = sn_run_textf(run, "answer|%s|worse than the optimum by (%%)", sn_column_words(run, column));
    const char *caption =
        sn_run_textf(run, "The baseline is a classical method: %s.", sn_run_text(run, "exact.baseline_method"));
    json_t *table = sn_report_table(report, "answers", "Answers beside the optimum", caption, headings);
    for (size_t i = 0; i < SN_COUNT(rows); i++) {
        const json_t *answer = sn_run_json(run, rows[i][1]);
        if (json_is_object(answer) || i == 0) {
            sn_add_row(table, rows[i][0]);
            sn_add_number(table, sn_json_get(answer, column), 8);
            sn_add_number(table, 100 * sn_json_get(answer, "gap"), 3);
        }
    }
}

static void draw_tour(sn_plot *plot, const sn_saved_run *run, const char *path, sn_style style)
{
    const json_t *answer = sn_run_json(run, path);
    const json_t *tour = json_object_get(answer, "tour");
    const size_t count = json_array_size(tour);
    if (!count) {
        return;
    }
    style.label = sn_run_textf(run, "%s: %.7g", style.label, sn_json_get(answer, "tour_length"));
    sn_series *line = sn_plot_series(plot, style);
    for (size_t i = 0; i <= count; i++) {
        const size_t city = (size_t)json_integer_value(json_array_get(tour, i % count)) - 1;
        const json_t *place = json_array_get(sn_run_json(run, "exact.places"), city);
        sn_series_add(line, sn_json_item(place, 0), sn_json_item(place, 1));
    }
}

/* The tour at `path` in the summary, over the best that is known. */
static void plot_map(sn_report *report, const sn_saved_run *run, const char *name, const char *title, const char *path,
                     const char *label)
{
    const json_t *places = sn_run_json(run, "exact.places");
    const bool sketched = json_is_true(sn_run_json(run, "exact.places_sketched"));
    sn_plot *plot = sn_report_plot(report, name, title);
    plot->equal_aspect = true;
    plot->height_px = 380;
    plot->x = (sn_plot_axis){sketched ? NULL : "x", .hidden = sketched};
    plot->y = (sn_plot_axis){sketched ? NULL : "y", .hidden = sketched};
    plot->caption = sketched ? "Only distances were given, so the map is a sketch that keeps them roughly." : NULL;
    const bool optimum = json_is_array(sn_run_json(run, "exact.optimum.tour"));
    draw_tour(plot, run, optimum ? "exact.optimum" : "exact.baseline",
              (sn_style){optimum ? "optimum" : "baseline", SN_PATH, SN_GREY, .dashed = true});
    draw_tour(plot, run, path, (sn_style){label, SN_PATH, 1});
    sn_series *cities = sn_plot_series(plot, (sn_style){NULL, SN_DOTS, SN_INK, .size = 0.7});
    for (size_t city = 0; city < json_array_size(places); city++) {
        const json_t *place = json_array_get(places, city);
        sn_series_add(cities, sn_json_item(place, 0), sn_json_item(place, 1));
        sn_series_name_point(cities, sn_run_textf(run, "city %s", city_name(run, city)));
        if (json_array_size(places) <= MOST_NAMED_CITIES) {
            sn_plot_note(plot, sn_json_item(place, 0), sn_json_item(place, 1), city_name(run, city));
        }
    }
}

static void plot_tours(sn_report *report, const sn_saved_run *run)
{
    mark_known_costs(report, run, "error", 1, false);
    plot_map(report, run, "tour",
             json_is_object(sn_run_json(run, "answers.best")) ? "The network's best tour" : "No valid tour was found",
             "answers.best", "network");
    if (json_is_object(sn_run_json(run, "answers.polished.best"))) {
        plot_map(report, run, "polished-tour", "The best tour after 2-opt", "answers.polished.best", "polished");
    }
}

/* Trial t starts in column t mod side and row t / side. */
static void plot_basins(sn_report *report, const sn_saved_run *run, size_t side)
{
    sn_plot *plot = sn_report_plot(report, "basins", "Where each start ends");
    plot->equal_aspect = true;
    plot->height_px = 380;
    plot->x = (sn_plot_axis){"start of neuron 0", .high = 1};
    plot->y = (sn_plot_axis){"start of neuron 1", .high = 1};
    g_autofree double *cells = g_new(double, side *side);
    for (size_t cell = 0; cell < side * side; cell++) {
        cells[cell] = NAN;
    }
    g_autoptr(sn_table) trials = sn_run_table(run, "trials.csv");
    const int columns[] = {sn_table_column(trials, "trial"), sn_table_column(trials, "objective"),
                           sn_table_column(trials, "optimal"), sn_table_column(trials, "settled_slot")};
    while (sn_table_next(trials)) {
        const double trial = sn_table_number(trials, columns[0]);
        const double objective = sn_table_number(trials, columns[1]);
        g_autofree char *end = isnan(sn_table_number(trials, columns[3])) ? g_strdup("not settled")
                               : isnan(objective)
                                   ? g_strdup("invalid")
                                   : g_strdup_printf("objective %.6g%s", objective,
                                                     sn_table_number(trials, columns[2]) == 1 ? " (optimal)" : "");
        if (trial >= 0 && trial < (double)(side * side)) {
            cells[(size_t)trial] = sn_axis_category(&plot->z, end);
        }
    }
    sn_plot_heat(plot, cells, side, side, 0, 1, 0, 1);
    const double saddle[] = {sn_run_number(run, "exact.saddle.0"), sn_run_number(run, "exact.saddle.1")};
    const double share = sn_run_number(run, "exact.optimal");
    const double offset = saddle[0] - saddle[1];
    if (!isnan(share) && fabs(offset) < 1) {
        sn_series *border = sn_plot_series(plot, (sn_style){"theory's border", SN_PATH, SN_INK, .dashed = true});
        sn_series_add(border, fmax(offset, 0), fmax(-offset, 0));
        sn_series_add(border, fmin(1 + offset, 1), fmin(1 - offset, 1));
    }
    const bool inside = saddle[0] >= 0 && saddle[0] <= 1 && saddle[1] >= 0 && saddle[1] <= 1;
    if (inside) {
        const char *label = sn_run_textf(run, "saddle (%.4g, %.4g)", saddle[0], saddle[1]);
        sn_series_add(sn_plot_series(plot, (sn_style){label, SN_DOTS, SN_INK, SN_STAR, .size = 2}), saddle[0],
                      saddle[1]);
    }
    plot->meaning = sn_explanation(run, "saddle");
    plot->caption =
        sn_run_textf(run, "A share of %.4g reached the optimum%s.%s", sn_run_number(run, "answers.optimal_share"),
                     isnan(share) ? "" : sn_run_textf(run, "; theory gives %.4g without delay", share),
                     inside ? "" : " There is no saddle point in the square.");
}

void sn_plot_optimisation(sn_report *report, const sn_saved_run *run)
{
    if (!sn_run_measures(run, "gap") || !sn_run_measures(run, "optimal")) {
        return;
    }
    amend_defaults(report, run);
    if (run->is_study) {
        return;
    }
    const bool tours = sn_run_measures(run, "tour_length");
    state_answers(report, run, tours ? "tour_length" : "objective");
    if (tours) {
        plot_tours(report, run);
    }
    const double side = sn_run_number(run, "exact.grid");
    if (side >= 1 && side <= MOST_CELLS_A_SIDE) {
        plot_basins(report, run, (size_t)side);
    }
}
