/* A memory's recall and overlap against its load: the random patterns that it stores for each neuron. */
#include "report/study/sweep.h"

#define HEBB_CAPACITY 0.138 /* Amit, Gutfreund and Sompolinsky's, for Hopfield's rule and very many neurons */

typedef struct load_plot {
    const char *measure;
    sn_plot_axis y;
    double (*after_one_step)(double error, double neurons);
    const char *theory_words;
} load_plot;

static double recall_after_one_step(double error, double neurons)
{
    return pow(1 - error, neurons);
}

static double overlap_after_one_step(double error, G_GNUC_UNUSED double neurons)
{
    return 1 - 2 * error;
}

static const load_plot plots[] = {
    {"recalled",
     {"share recalled exactly", .low = -0.04, .high = 1.04},
     recall_after_one_step,
     "(1 − p)^N, which takes the neurons as independent"},
    {"overlap", {"overlap"}, overlap_after_one_step, "1 − 2p"},
    {"retrieved", {"share with an overlap above 0.9", .low = -0.04, .high = 1.04}},
};

/* The size of a line's network, if it starts on patterns that Hebb's rule stores; else NAN. */
static double neurons_of_theory(const sn_study_grid *grid, const sn_by_point *table, size_t line)
{
    const size_t point = sn_grid_point(grid, line, 0);
    const bool applies = !isnan(sn_by_point_named(table, point, "exact_one_step_error")) &&
                         sn_by_point_named(table, point, "distance_max") == 0;
    return applies ? sn_by_point_named(table, point, "exact_neurons") : NAN;
}

static bool has_several_sizes(const sn_study_grid *grid, const sn_by_point *table)
{
    bool several = false;
    for (size_t point = 1; point < grid->points; point++) {
        several |= sn_by_point_named(table, point, "exact_neurons") != sn_by_point_named(table, 0, "exact_neurons");
    }
    return several;
}

/* Returns whether it drew any. Lines of one size share their theory, which has the colour of the first of them if
 * there are other sizes. */
static bool draw_theory(sn_plot *plot, const sn_study_grid *grid, const sn_by_point *table, const load_plot *of,
                        const int *colours)
{
    const bool coloured = has_several_sizes(grid, table);
    double drawn[SN_MOST_LINES];
    size_t count = 0;
    for (size_t n = 0, line; of->after_one_step && (line = sn_pick_evenly(n, SN_MOST_LINES, grid->lines)) < grid->lines;
         n++) {
        const double neurons = neurons_of_theory(grid, table, line);
        bool wanted = !isnan(neurons);
        for (size_t i = 0; i < count; i++) {
            wanted &= drawn[i] != neurons;
        }
        if (!wanted) {
            continue;
        }
        drawn[count++] = neurons;
        const char *label = sn_run_textf(grid->run, "one-step theory, N = %.0f", neurons);
        sn_series *theory = sn_plot_series(
            plot, (sn_style){label, SN_LINE, coloured ? colours[n] : SN_INK, .dashed = true, .size = 0.7});
        for (size_t place = 0; place < grid->x->count; place++) {
            const size_t point = sn_grid_point(grid, line, place);
            sn_series_add(theory, sn_by_point_named(table, point, "exact_load"),
                          of->after_one_step(sn_by_point_named(table, point, "exact_one_step_error"), neurons));
        }
    }
    return count > 0;
}

static void plot_load(const sn_study_grid *grid, const sn_by_point *table, const load_plot *of)
{
    sn_plot *plot = sn_report_shared_plot(grid->report, sn_run_textf(grid->run, "load-%s", of->measure),
                                          sn_title_against(grid->run, of->y.label, "load"));
    const bool first = !plot->x.label;
    plot->x = (sn_plot_axis){"load, P/N", .from_zero = true};
    plot->y = of->y;
    plot->meaning = sn_explanation(grid->run, of->measure);
    const int column = sn_by_point_column(table, of->measure, "_mean");
    int colours[SN_MOST_LINES] = {0};
    for (size_t i = 0, line; (line = sn_pick_evenly(i, SN_MOST_LINES, grid->lines)) < grid->lines; i++) {
        const sn_style style = sn_grid_style(plot, grid, line, NULL);
        sn_series *series = sn_plot_series(plot, style);
        colours[i] = style.colour ? style.colour : plot->colours_used;
        for (size_t place = 0; place < grid->x->count; place++) {
            const size_t point = sn_grid_point(grid, line, place);
            const sn_interval at = sn_by_point_estimate(table, point, column, true);
            sn_series_add_interval(series, sn_by_point_named(table, point, "exact_load"), at.value, at.lo, at.hi);
        }
    }
    const char *theory = draw_theory(plot, grid, table, of, colours)
                             ? sn_run_textf(grid->run,
                                            " One synchronous step of Hopfield's rule from a pattern turns a sign "
                                            "with a chance p; the theory is %s.",
                                            of->theory_words)
                             : "";
    const char *start = sn_by_point_named(table, 0, "distance_max") == 0
                            ? " A start on a pattern shows that it is held, not that errors are corrected."
                            : "";
    if (first) {
        sn_plot_moment(plot, (sn_style){"load 0.138", .colour = SN_GREY}, HEBB_CAPACITY);
    }
    plot->caption = sn_run_textf(grid->run,
                                 "The load is P patterns over N neurons. Bands are 95%% intervals, which cover the "
                                 "choice of patterns.%s%s With Hebb's weights, "
                                 "a very large Hopfield network loses its patterns at a load of 0.138.",
                                 start, theory);
}

void sn_plot_capacity(const sn_drawn_sweep *all)
{
    sn_study_grid grid = *all->grid; /* a view with the number of patterns along x, whichever key the others have */
    const sn_grid_key *patterns = NULL;
    for (const sn_grid_key *key = grid.keys; key < grid.keys + grid.key_count; key++) {
        if (strcmp(key->name, "network.hebb.random") == 0 && key->numbers && key->count > 1) {
            patterns = key;
        }
    }
    if (!patterns || sn_by_point_column(all->table, "exact_load", "") < 0) {
        return;
    }
    grid.y = all->grid->x - all->grid->keys == patterns - grid.keys ? all->grid->y : all->grid->x;
    grid.x = patterns;
    grid.lines = grid.points / patterns->count;
    for (const load_plot *of = plots; of < plots + SN_COUNT(plots); of++) {
        plot_load(&grid, all->table, of);
    }
}
