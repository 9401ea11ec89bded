/* What a sweep found, in a few sentences and a table of the measures that were asked for. */
#include "report/study/sweep.h"

enum { MOST_ROWS = 200, MOST_FINDINGS = 4 };

/* A share is written as "3 of 16". */
static const char *value_words(sn_plot *texts, const sn_drawn_sweep *all, const sn_drawn_column *of, size_t point)
{
    const double value = sn_by_point_at(all->table, point, sn_by_point_column(all->table, of->name, of->suffix));
    const int counts = sn_by_point_column(all->table, of->name, "_count");
    const double count = sn_by_point_at(all->table, point, counts >= 0 ? counts : all->table->trials);
    if (isnan(value)) {
        return "\u2013";
    }
    return of->is_share ? sn_plot_textf(texts, "%.0f of %.0f", value * count, count) : sn_number_words(texts, value);
}

static bool has_interval(const sn_drawn_sweep *all, const sn_drawn_column *of)
{
    const int column = sn_by_point_column(all->table, of->name, of->suffix);
    return all->has_intervals && !of->is_share && (size_t)column + 2 < all->table->columns;
}

static void state_extreme(sn_plot *texts, const sn_drawn_sweep *all, const sn_drawn_column *of, double value,
                          GString *text)
{
    const int column = sn_by_point_column(all->table, of->name, of->suffix);
    size_t ties = 0;
    for (size_t point = 0; point < all->table->points; point++) {
        if (sn_by_point_at(all->table, point, column) == value && !ties++) {
            const char *label = sn_point_label(texts, all->grid, point, NULL, NULL);
            g_string_append_printf(text, "%s (%s", value_words(texts, all, of, point), label ? label : "");
        }
    }
    g_string_append_printf(text, ties > 1 ? ", and %zu more with the same)" : ")", ties - 1);
}

/* So that nobody takes the highest or lowest mean for a clear winner. */
static void state_rivals(const sn_drawn_sweep *all, const sn_drawn_column *of, double value, GString *text)
{
    const int column = sn_by_point_column(all->table, of->name, of->suffix);
    size_t extreme = 0;
    while (extreme < all->table->points && sn_by_point_at(all->table, extreme, column) != value) {
        extreme++;
    }
    if (extreme == all->table->points || !has_interval(all, of)) {
        return;
    }
    const double low = sn_by_point_at(all->table, extreme, column + 1);
    const double high = sn_by_point_at(all->table, extreme, column + 2);
    size_t rivals = 0;
    for (size_t point = 0; point < all->table->points; point++) {
        const double other = sn_by_point_at(all->table, point, column);
        rivals += other != value && other >= low && other <= high;
    }
    if (rivals) {
        g_string_append_printf(text, " The %s has %zu other point%s within its 95%% interval.",
                               value == of->most ? "highest" : "lowest", rivals, rivals > 1 ? "s" : "");
    }
}

static void state_range(sn_plot *texts, const sn_drawn_sweep *all, const sn_drawn_column *of)
{
    const int column = sn_by_point_column(all->table, of->name, of->suffix);
    size_t lacking = 0;
    size_t some = 0;
    for (size_t point = 0; point < all->table->points; point++) {
        const bool lacks = isnan(sn_by_point_at(all->table, point, column));
        lacking += lacks;
        some = lacks ? some : point;
    }
    g_autoptr(GString) text = g_string_new(of->is_share ? of->counted : of->words);
    *text->str = g_ascii_toupper(*text->str);
    const char *over = strcmp(of->name, "settled_slot") == 0 ? ", as a mean over the trials that settled: "
                                                             : ", as a mean over trials: ";
    g_string_append(text, all->many_trials && !of->is_share ? over : ": ");
    if (sn_varies(of->name, of->least, of->most)) {
        state_extreme(texts, all, of, of->least, g_string_append(text, "from "));
        state_extreme(texts, all, of, of->most, g_string_append(text, " to "));
    } else {
        g_string_append_printf(text, "%s at every%s point", value_words(texts, all, of, some), lacking ? " other" : "");
    }
    g_string_append_printf(text, lacking ? "; no value at %zu of %zu points." : ".", lacking, all->table->points);
    if (sn_varies(of->name, of->least, of->most)) {
        state_rivals(all, of, of->least, text);
        state_rivals(all, of, of->most, text);
    }
    sn_report_finding(all->grid->report, "%s", text->str);
}

static void add_cells(json_t *table, sn_plot *texts, const sn_drawn_sweep *all, const sn_drawn_column *of, size_t point)
{
    const int column = sn_by_point_column(all->table, of->name, of->suffix);
    const bool has_room = has_interval(all, of);
    const double low = sn_by_point_at(all->table, point, has_room ? column + 1 : -1);
    const double high = sn_by_point_at(all->table, point, has_room ? column + 2 : -1);
    const char *words = sn_plot_textf(texts, low < high ? "%s (%s to %s)" : "%s", value_words(texts, all, of, point),
                                      sn_number_words(texts, low), sn_number_words(texts, high));
    const double count = sn_by_point_at(all->table, point, sn_by_point_column(all->table, of->name, "_count"));
    const double covered =
        strcmp(of->name, "settled_slot") == 0 ? sn_by_point_named(all->table, point, "settled") : count;
    const double trials = sn_by_point_at(all->table, point, all->table->trials);
    sn_add_cell(table, !of->is_share && covered > 0 && covered < trials ? "%s in %.0f of %.0f trials" : "%s", words,
                covered, trials);
    const int exact = sn_by_point_column(all->table, "exact_", of->name);
    if (of->has_theory) {
        sn_add_cell(table, "%s", sn_number_words(texts, sn_by_point_at(all->table, point, exact)));
    }
}

static void tabulate(sn_plot *texts, const sn_drawn_sweep *all)
{
    const sn_study_grid *grid = all->grid;
    const char *caption =
        sn_plot_textf(texts, "%s%s", all->has_intervals ? "Means over trials, with 95% intervals." : "",
                      grid->points > MOST_ROWS ? " The first points; sweep.csv has them all." : "");
    for (size_t i = 0; i < all->count && all->quantities[i].leads; i++) {
        const char *name = all->quantities[i].name;
        texts->meaning = NULL;
        sn_explain(texts, strcmp(name, "success") == 0 ? sn_run_text(grid->run, "sweep.criterion") : name);
        caption =
            texts->meaning ? sn_plot_textf(texts, "%s%s%s", caption, *caption ? " " : "", texts->meaning) : caption;
    }
    json_t *table = sn_report_table(grid->report, "points", "Results at each point", caption, NULL);
    const sn_drawn_column *end = all->quantities + all->count;
    for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
        sn_add_cell(table, "%s", sn_column_label(texts, key->name));
    }
    for (const sn_drawn_column *of = all->quantities; of < end && of->leads; of++) {
        sn_add_cell(table, "%s", of->is_share ? of->counted : of->words);
        if (of->has_theory) {
            sn_add_cell(table, "at the exact optimum");
        }
    }
    for (size_t point = 0; point < SN_MIN(grid->points, MOST_ROWS); point++) {
        sn_add_row(table);
        for (const sn_grid_key *key = grid->keys; key < grid->keys + grid->key_count; key++) {
            sn_add_cell(table, "%s", sn_key_label(key, sn_key_level(key, point)));
        }
        for (const sn_drawn_column *of = all->quantities; of < end && of->leads; of++) {
            add_cells(table, texts, all, of, point);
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
    g_autoptr(sn_plot) texts = sn_plot_new("", "");
    for (size_t i = 0; i < SN_MIN(all->count, MOST_FINDINGS) && all->quantities[i].leads; i++) {
        state_range(texts, all, &all->quantities[i]);
    }
    for (size_t i = 0; i < all->grid->key_count; i++) {
        explain_labels(all->grid, &all->grid->keys[i]);
    }
    if (all->count) {
        tabulate(texts, all);
    }
}
