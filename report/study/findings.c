/* What a sweep found, in a few sentences and a table of the measures that were asked for. */
#include "report/study/sweep.h"

enum { MOST_ROWS = 200, MOST_FINDINGS = 4 };

/* A share is written as "3 of 16". */
static const char *value_words(const sn_drawn_sweep *all, const sn_drawn_column *of, size_t point)
{
    const double value = sn_by_point_at(all->table, point, of->column);
    const double count = sn_by_point_at(all->table, point, of->counts >= 0 ? of->counts : all->table->trials);
    return of->is_share && !isnan(value) ? sn_run_textf(all->run, "%.0f of %.0f", value * count, count)
                                         : sn_number_words(all->run, value);
}

static sn_interval estimate_at(const sn_drawn_sweep *all, const sn_drawn_column *of, size_t point)
{
    return sn_by_point_estimate(all->table, point, of->column, all->has_intervals && !of->is_share);
}

/* Adds a sentence to `caveats` where the highest or lowest mean is no clear winner. */
static const char *extreme_words(const sn_drawn_sweep *all, const sn_drawn_column *of, double value, GString *caveats)
{
    size_t first = 0;
    while (sn_by_point_at(all->table, first, of->column) != value) {
        first++;
    }
    const sn_interval extreme = estimate_at(all, of, first);
    size_t ties = 0;
    size_t rivals = 0;
    for (size_t point = 0; point < all->table->points; point++) {
        const double other = sn_by_point_at(all->table, point, of->column);
        ties += other == value;
        rivals += other != value && other >= extreme.lo && other <= extreme.hi;
    }
    if (rivals) {
        g_string_append_printf(caveats, " The %s has %zu other point%s within its 95%% interval.",
                               value == of->most ? "highest" : "lowest", rivals, rivals > 1 ? "s" : "");
    }
    const char *label = sn_point_label(all->grid, first, NULL, NULL);
    return sn_run_textf(all->run, ties > 1 ? "%s (%s, and %zu more with the same)" : "%s (%s)",
                        value_words(all, of, first), label ? label : "", ties - 1);
}

static void state_range(const sn_drawn_sweep *all, const sn_drawn_column *of)
{
    size_t lacking = 0;
    size_t some = 0;
    for (size_t point = 0; point < all->table->points; point++) {
        const bool lacks = isnan(sn_by_point_at(all->table, point, of->column));
        lacking += lacks;
        some = lacks ? some : point;
    }
    g_autoptr(GString) text = g_string_new(sn_capitalised(all->run, of->counted));
    g_autoptr(GString) caveats = g_string_new(NULL);
    const char *over = strcmp(of->name, "settled_slot") == 0 ? ", as a mean over the trials that settled: "
                                                             : ", as a mean over trials: ";
    g_string_append(text, all->many_trials && !of->is_share ? over : ": ");
    if (sn_varies(of->name, of->least, of->most)) {
        g_string_append_printf(text, "from %s", extreme_words(all, of, of->least, caveats));
        g_string_append_printf(text, " to %s", extreme_words(all, of, of->most, caveats));
    } else {
        g_string_append_printf(text, "%s at every%s point", value_words(all, of, some), lacking ? " other" : "");
    }
    g_string_append_printf(text, lacking ? "; no value at %zu of %zu points." : ".", lacking, all->table->points);
    sn_report_finding(all->grid->report, "%s%s", text->str, caveats->str);
}

static void add_cells(json_t *table, const sn_drawn_sweep *all, const sn_drawn_column *of, size_t point)
{
    const sn_interval at = estimate_at(all, of, point);
    const char *words = sn_run_textf(all->run, at.lo < at.hi ? "%s (%s to %s)" : "%s", value_words(all, of, point),
                                     sn_number_words(all->run, at.lo), sn_number_words(all->run, at.hi));
    const double covered = sn_by_point_at(all->table, point, of->counts);
    const double trials = sn_by_point_at(all->table, point, all->table->trials);
    sn_add_cell(table, !of->is_share && covered > 0 && covered < trials ? "%s in %.0f of %.0f trials" : "%s", words,
                covered, trials);
    if (of->has_theory) {
        sn_add_cell(table, "%s", sn_number_words(all->run, sn_by_point_at(all->table, point, of->exact)));
    }
}

static void tabulate(const sn_drawn_sweep *all)
{
    const sn_study_grid *grid = all->grid;
    const char *caption =
        sn_run_textf(all->run, "%s%s", all->has_intervals ? "Means over trials, with 95% intervals." : "",
                     grid->points > MOST_ROWS ? " The first points; sweep.csv has them all." : "");
    const sn_drawn_column *end = all->quantities + all->leading;
    for (const sn_drawn_column *of = all->quantities; of < end; of++) {
        caption = of->meaning ? sn_run_textf(all->run, "%s%s%s", caption, *caption ? " " : "", of->meaning) : caption;
    }
    json_t *table = sn_report_table(grid->report, "points", "Results at each point", caption, "");
    for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        sn_add_cell(table, "%s", sn_column_words(all->run, key->name));
    }
    for (const sn_drawn_column *of = all->quantities; of < end; of++) {
        sn_add_cell(table, "%s", of->counted);
        if (of->has_theory) {
            sn_add_cell(table, "at the exact optimum");
        }
    }
    for (size_t point = 0; point < SN_MIN(grid->points, MOST_ROWS); point++) {
        sn_add_row(table, NULL);
        for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
            sn_add_cell(table, "%s", sn_key_label(key, sn_key_level(key, point)));
        }
        for (const sn_drawn_column *of = all->quantities; of < end; of++) {
            add_cells(table, all, of, point);
        }
    }
}

/* A value with a label of the user's own, such as "stale", stands for some settings. */
static void explain_labels(const sn_study_grid *grid, const sn_grid_key *key)
{
    const sn_value *values = sn_value_child(sn_value_find(grid->run->scenario, "sweep"), key->name);
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < sn_value_length(values) && key->count <= MOST_FINDINGS; i++) {
        const sn_value *label = sn_value_child(sn_value_item(values, i), "label");
        const sn_value *set = sn_value_child(sn_value_item(values, i), "set");
        if (!label || !label->text || !set || set->kind != SN_MAP || sn_value_length(set) != 1) {
            continue;
        }
        const char *name = sn_value_item(set, 0)->key;
        if (sn_meaning(name)) {
            g_string_append_printf(text, "%s\u201c%s\u201d sets %s: %s.", text->len ? " " : "", label->text, name,
                                   sn_meaning(name));
        }
    }
    if (text->len) {
        sn_report_finding(grid->report, "%s", text->str);
    }
}

void sn_state_sweep(const sn_drawn_sweep *all)
{
    for (size_t i = 0; i < SN_MIN(all->leading, MOST_FINDINGS); i++) {
        state_range(all, &all->quantities[i]);
    }
    for (size_t i = 0; i < all->grid->key_count; i++) {
        explain_labels(all->grid, &all->grid->keys[i]);
    }
    if (all->count) {
        tabulate(all);
    }
}
