/* The associative memories: recall against distance, V and the energy, pictures, and paths in the complex plane. */
#include "report/drawing.h"

enum { MOST_PATHS = 32, MOST_PICTURE_PIXELS = 4096 };

static const char recall_title[] = "Recall against Hamming distance";
static const char distance_label[] = "signs flipped in the start (Hamming distance)";

/* Whether the table's next row is of the first trial, whose number is kept in `trial`, NAN at first. */
static bool next_of_first_trial(sn_table *trace, double *trial)
{
    if (!sn_table_next(trace) || sn_table_number(trace, SN_TRIAL_COLUMN) > *trial) {
        return false;
    }
    *trial = sn_table_number(trace, SN_TRIAL_COLUMN);
    return true;
}

static void add_picture(sn_plot *plot, const sn_saved_run *run, const char *name, const char *caption)
{
    const bool ours = g_str_has_prefix(name, "pictures/") && !strstr(name, "..");
    g_autoptr(GBytes) png = ours ? sn_sink_bytes(run->files, name) : NULL;
    sn_plot_picture(plot, caption,
                    png ? sn_picture_parse(g_bytes_get_data(png, NULL), g_bytes_get_size(png), name, &(sn_error){0})
                        : NULL);
}

static void plot_pictures(sn_report *report, const sn_saved_run *run)
{
    const char *stored = sn_run_json(run, "recall") ? "stored" : "picture";
    const json_t *trials = sn_run_json(run, "pictures");
    sn_plot *plot = sn_report_plot(report, "pictures", "Stored, given and recalled");
    const bool large = sn_run_number(run, "nodes") > MOST_PICTURE_PIXELS;
    const size_t count = SN_MIN(json_array_size(trials), large ? 3 : SIZE_MAX);
    plot->pictures_per_row = count > 3 ? 6 : 3;
    for (size_t i = 0; i < count; i++) {
        const json_t *trial = json_array_get(trials, i);
        add_picture(plot, run, sn_json_text(trial, "stored"),
                    sn_run_textf(run, "%s %.0f", stored, sn_json_get(trial, "source")));
        add_picture(plot, run, sn_json_text(trial, "given"),
                    sn_run_textf(run, "%.0f flipped", sn_json_get(trial, "flipped")));
        add_picture(plot, run, sn_json_text(trial, "recalled"), sn_json_text(trial, "readout"));
    }
    plot->caption = "Each three are one trial: what it should recall, what it was given, and its final signs.";
}

static void plot_recall(sn_report *report, const sn_saved_run *run)
{
    const json_t *rows = sn_run_json(run, "recall");
    if (!rows || !(sn_run_number(run, "trials.count") > 1)) {
        return;
    }
    const char *const readouts[] = {"recalled", "other", "spurious", "undecided", "flickering"};
    sn_plot *plot = sn_report_shared_plot(report, "recall", recall_title);
    plot->x = (sn_plot_axis){distance_label, .whole = true};
    plot->y = (sn_plot_axis){"share of trials", .high = 1.04};
    for (size_t r = 0; r < (run->label ? 1 : SN_COUNT(readouts)); r++) {
        double total = 0;
        for (size_t i = 0; i < json_array_size(rows); i++) {
            total += sn_json_get(json_array_get(rows, i), readouts[r]);
        }
        if (r > 0 && total == 0) {
            continue;
        }
        sn_series *line = sn_plot_series(plot, (sn_style){run->label ? run->label : readouts[r], SN_LINE,
                                                          run->label ? run->colour : (int)r + 1,
                                                          (sn_symbol)(SN_CIRCLE + r), .dashed = r > 0});
        for (size_t i = 0; i < json_array_size(rows); i++) {
            const json_t *row = json_array_get(rows, i);
            sn_series_add(line, sn_json_get(row, "distance"),
                          sn_json_get(row, readouts[r]) / sn_json_get(row, "probes"));
        }
    }
}

static void state_recall(sn_report *report, const sn_saved_run *run)
{
    const double count = sn_run_number(run, "trials.recalled.count");
    const double recalled = count * sn_run_number(run, "trials.recalled.mean");
    if (count > 1) {
        sn_report_finding(report, "The pattern was recalled in %.0f of %.0f trials.", recalled, count);
    } else if (count == 1) {
        sn_report_finding(report, "The pattern was %srecalled.", recalled == 1 ? "" : "not ");
    }
    const json_t *rows = sn_run_json(run, "recall");
    if (!json_array_size(rows)) {
        return;
    }
    json_t *table = sn_report_table(report, "recall", "Where the trials ended",
                                    "Each trial starts from a stored pattern with some signs flipped. A spurious "
                                    "pattern is one that was never stored.",
                                    "signs flipped|recalled|on another stored pattern|on a spurious one");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        sn_add_row(table, NULL);
        sn_add_number(table, sn_json_get(row, "distance"), 9);
        sn_add_cell(table, "%.0f of %.0f", sn_json_get(row, "recalled"), sn_json_get(row, "probes"));
        sn_add_number(table, sn_json_get(row, "other"), 12);
        sn_add_number(table, sn_json_get(row, "spurious"), 12);
    }
}

static void plot_v_and_energy(sn_report *report, const sn_saved_run *run)
{
    const struct {
        const char *name, *column, *title;
        sn_plot_axis y;
    } curves[] = {
        {"v", "v", "Imbalance against slot", {"V, the sum of |I - a x|", .log_if_wide = true}},
        {"energy", "energy", "Energy against slot", {"energy"}},
        {"sir-error", "sir_error", "Error of the SIR against slot", {"mean of |1 - SIR|", .log_if_wide = true}}};
    g_autoptr(sn_table) trace = sn_run_trace(run);
    sn_series *lines[SN_COUNT(curves)];
    for (size_t i = 0; i < SN_COUNT(curves); i++) {
        sn_plot *plot = sn_report_shared_plot(report, curves[i].name, curves[i].title);
        plot->x = (sn_plot_axis){"slot", .whole = true};
        plot->y = curves[i].y;
        plot->meaning = sn_explanation(run, curves[i].name);
        plot->caption = "The first trial.";
        lines[i] = sn_plot_series(plot, (sn_style){run->label, SN_LINE, run->colour});
    }
    for (double trial = NAN; next_of_first_trial(trace, &trial);) {
        for (size_t i = 0; i < SN_COUNT(curves) && sn_table_number(trace, SN_NODE_COLUMN) == 0; i++) {
            sn_series_add(lines[i], sn_table_number(trace, SN_SLOT_COLUMN), sn_table_named(trace, curves[i].column));
        }
    }
    if (!run->label && isnan(sn_run_number(run, "measures.energy"))) {
        sn_report_drop(report, "energy");
    } else if (!run->label && sn_run_number(run, "trace.trials") > 0) {
        sn_plot_level(sn_report_find(report, "energy"), (sn_style){"a stored state"},
                      sn_run_number(run, "exact.stored_energy"));
    }
    if (!run->label && !(sn_run_number(run, "trials.count") > 1) && sn_run_number(run, "trace.trials") > 0 &&
        !isnan(sn_run_number(run, "measures.v"))) {
        /* They show the same. The trace has more slots, but once it skips some only the error has the swings. */
        const bool skips = sn_run_number(run, "trace.thinned_from_slot") >= 0;
        sn_report_drop(report, skips ? "v" : "error");
    }
}

/* Gives a sweep's plot of the success share the usual words for recall. */
static void name_recall_sweep(sn_report *report, const sn_saved_run *run)
{
    sn_plot *plot = sn_report_find(report, "sweep-success_share");
    if (plot && !run->label && strcmp(sn_run_text(run, "sweep.criterion"), "recalled") == 0) {
        plot->y.label = "share recalled";
        if (g_strcmp0(plot->x.label, sn_column_words(run, "start.probes.distance")) == 0) {
            plot->title = recall_title;
            plot->x.label = distance_label;
        }
    }
}

/* Neurons that only hold signs have no SIR to balance. */
static bool ends_in_signs(const sn_saved_run *run)
{
    const json_t *states = sn_run_json(run, "final.state");
    bool signs = states;
    for (size_t node = 0; node < json_array_size(states); node++) {
        signs &= fabs(sn_json_item(states, node)) == 1;
    }
    return signs;
}

static void plot_balance(sn_report *report, const sn_saved_run *run)
{
    plot_v_and_energy(report, run);
    const double size = sn_run_number(run, "exact.stored_size");
    sn_plot *states = sn_report_find(report, "state");
    if (states && size > 0 && !sn_plot_is_empty(states)) {
        sn_plot_level(states, (sn_style){"stored states", .size = 0.8, .outside_range = true}, size);
        sn_plot_level(states, (sn_style){.size = 0.8, .outside_range = true}, -size);
    }
    if (ends_in_signs(run)) {
        sn_report_drop(report, "sir sir-start");
    }
}

static void plot_plane(sn_report *report, const sn_saved_run *run)
{
    sn_plot *plot = sn_report_plot(report, "plane", "Paths in the complex plane");
    const size_t count = (size_t)fmax(fmin(sn_run_number(run, "nodes"), MOST_PATHS), 0);
    plot->x = (sn_plot_axis){"Re z"};
    plot->y = (sn_plot_axis){"Im z"};
    plot->equal_aspect = true;
    plot->height_px = 420;
    plot->most_points = 300;
    sn_series *paths[MOST_PATHS];
    for (size_t node = 0; node < count; node++) {
        paths[node] = sn_plot_series(plot, (sn_style){NULL, SN_PATH, (int)node % 6 + 1, .size = 0.6});
    }
    sn_series *starts = sn_plot_series(plot, (sn_style){"start", SN_DOTS, SN_GREY, .size = 0.8});
    g_autoptr(sn_table) trace = sn_run_trace(run);
    const int real = sn_table_column(trace, "state");
    const int imaginary = sn_table_column(trace, "state_im");
    bool leaves_axis = false;
    double trial = NAN;
    while (next_of_first_trial(trace, &trial)) {
        const double node = sn_table_number(trace, SN_NODE_COLUMN);
        if (node >= 0 && node < (double)count) {
            const double z[] = {sn_table_number(trace, real), sn_table_number(trace, imaginary)};
            leaves_axis |= fabs(z[1]) > 0;
            sn_series_add(paths[(size_t)node], z[0], z[1]);
            if (sn_table_number(trace, SN_SLOT_COLUMN) == 0) {
                sn_series_add(starts, z[0], z[1]);
            }
        }
    }
    const char *input = sn_run_textf(run, "exact.equilibria.%.0f", sn_run_number(run, "measures.source"));
    const json_t *rest = sn_run_json(run, input);
    const json_t *ends = rest ? rest : sn_run_json(run, "final");
    sn_series *marks = sn_plot_series(plot, (sn_style){rest ? "exact equilibrium" : "end", SN_DOTS, SN_INK, SN_CROSS});
    for (size_t node = 0; node < count; node++) {
        sn_series_add(marks, sn_json_item(json_object_get(ends, "state"), node),
                      sn_json_item(json_object_get(ends, "state_im"), node));
    }
    sn_series *box = sn_plot_series(plot, (sn_style){"outputs saturate beyond", SN_PATH, SN_GREY, .dashed = true});
    for (int corner = 0; corner <= 4; corner++) {
        sn_series_add(box, (corner + 1) & 2 ? 1 : -1, corner & 2 ? 1 : -1);
    }
    plot->caption = sn_run_textf(run, "The states of %s %zu neurons in trial %.0f.",
                                 sn_run_number(run, "nodes") > MOST_PATHS ? "the first" : "all", count, trial);
    sn_plot *states = sn_report_find(report, "state");
    if (!leaves_axis) {
        sn_report_drop(report, "plane");
    } else if (states) {
        states->y.label = "Re z";
    }
}

void sn_plot_memory(sn_report *report, const sn_saved_run *run)
{
    if (sn_run_measures(run, "recalled")) {
        sn_report_drop(report, "cdf-source cdf-distance cdf-residual sweep-source_mean sweep-distance_mean "
                               "sweep-tied_mean");
    }
    if (run->is_study) {
        name_recall_sweep(report, run);
        if (sn_report_find(report, "load-overlap")) { /* the same, against the load */
            sn_report_drop(report, "sweep-overlap_mean sweep-retrieved_mean sweep-wrong_signs_mean");
        }
        return;
    }
    state_recall(report, run);
    plot_pictures(report, run);
    plot_recall(report, run);
    if (sn_run_measures(run, "balanced")) {
        plot_balance(report, run);
    }
    sn_plot *error = sn_report_find(report, "error");
    if (error && !run->label) {
        sn_plot_moment(error, (sn_style){"bound on exact recall"}, sn_run_number(run, "exact.settling_slot"));
    }
    if (sn_run_measures(run, "signs_right")) {
        sn_report_drop(report, "sir sir-start");
        plot_plane(report, run);
    }
}
