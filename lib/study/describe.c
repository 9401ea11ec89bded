#include "study/describe.h"
#include "study/rows.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_SHOWN = 200 };

void sn_cell(sn_columns *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cell = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (char *letter = cell; *letter; letter++) {
        *letter = g_ascii_iscntrl(*letter) ? ' ' : *letter; /* a label must not drive the terminal */
    }
    table->cells = table->cells ? table->cells : g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(table->cells, cell);
}

/* At least three, and enough to show two of the interval's width, and to tell a share from 1. */
static int digits_for(sn_interval interval, double width)
{
    enum { MOST_DIGITS = 10 };
    const double size = fabs(interval.value);
    const double whole = size >= 1000 && size < 1e9 ? floor(log10(size)) + 2 : 3;
    const double to_width = floor(log10(fmin(size, fabs(interval.lo)))) - floor(log10(width)) + 2;
    const double to_one = size < 1 && size > 1 - 1e-9 ? 0 : size < 1 ? -floor(log10(1 - size)) : 0;
    return (int)fmin(fmax(fmax(whole, to_one), to_width), MOST_DIGITS);
}

void sn_interval_cell(sn_columns *table, sn_interval interval, double count, double trials)
{
    if (isnan(interval.value)) {
        sn_cell(table, "-");
        return;
    }
    const bool wide = interval.hi - interval.lo > 1e-9 * fabs(interval.value); /* any less is rounding */
    const int digits = digits_for(interval, wide ? interval.hi - interval.lo : NAN);
    g_autofree char *covered = count < trials ? g_strdup_printf(" [%.0f of %.0f]", count, trials) : g_strdup("");
    if (wide) {
        sn_cell(table, "%.*g (%.*g to %.*g)%s", digits, interval.value, digits, interval.lo, digits, interval.hi,
                covered);
    } else {
        sn_cell(table, "%.*g%s", digits, interval.value, covered);
    }
}

void sn_estimate_cell(sn_columns *table, const sn_score *score, const sn_study *study, size_t quantity)
{
    sn_interval_cell(table, sn_score_estimate(score, study, quantity), score->samples[quantity].moments.count,
                     (double)score->trials);
}

void sn_key_cells(sn_columns *table, const sn_sweep *sweep, const uint32_t *point)
{
    if (sweep->axis_count) {
        sn_cell(table, point ? "%u" : "point", point ? *point : 0);
    }
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        sn_cell(table, "%s", point ? sn_level_at(axis, *point)->label : axis->key);
    }
}

void sn_end_heading(sn_columns *table)
{
    table->width = table->cells->len;
}

void sn_lay_out(sn_columns *table, GString *text)
{
    g_autoptr(GPtrArray) cells = g_steal_pointer(&table->cells);
    g_autofree long *widths = g_new0(long, table->width);
    for (size_t i = 0; i < cells->len; i++) {
        widths[i % table->width] = SN_MAX(widths[i % table->width], g_utf8_strlen(cells->pdata[i], -1));
    }
    for (size_t i = 0; i < cells->len; i++) {
        const char *cell = cells->pdata[i];
        g_string_append_printf(text, "%s%*s", cell, (int)(widths[i % table->width] - g_utf8_strlen(cell, -1)) + 2, "");
        if ((i + 1) % table->width == 0) {
            g_string_append_c(g_string_truncate(text, strlen(g_strchomp(text->str))), '\n');
        }
    }
}

void sn_describe_study(const sn_study *study, GString *text)
{
    const sn_sweep *sweep = study->sweep;
    g_string_append_printf(text, "%s: %u point%s", study->first->model->name, sweep->points,
                           sweep->points == 1 ? "" : "s");
    for (uint32_t a = 0; a < sweep->axis_count; a++) {
        g_string_append_printf(text, "%s%s", a ? " by " : " over ", sweep->axes[a].key);
    }
    if (study->precision > 0) {
        g_string_append_printf(text, ", with %u to %u trials each, until %s is known to within %g.\n",
                               study->first_round, study->max_trials, study->quantities[study->precise].name,
                               study->precision);
    } else {
        g_string_append_printf(text, ", with %s%u trial%s each.\n", study->uneven ? "up to " : "", study->most_trials,
                               study->most_trials == 1 ? "" : "s");
    }
    if (study->slots) {
        g_string_append_printf(text, "The horizon is %u slots at every point.\n", study->slots);
    }
    g_string_append_printf(text, "A trial succeeds if: %s\n", sn_sweep_option(sweep, "criterion"));
    for (size_t i = 0; i < study->notes->len; i++) {
        g_string_append_printf(text, "Note: %s\n", (const char *)study->notes->pdata[i]);
    }
}

static void describe_unsettled(sn_columns *table, const sn_score *score)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    for (size_t outcome = SN_SETTLED + 1; outcome < SN_OUTCOMES; outcome++) {
        if (score->outcomes[outcome]) {
            sn_append_item(counts, "%" PRIu64 " %s", score->outcomes[outcome], sn_outcome_names[outcome]);
        }
    }
    sn_cell(table, "%s", counts->len ? counts->str : "0");
}

static void describe_table(const sn_study *study, const GArray *scores, GString *text)
{
    const sn_sweep *sweep = study->sweep;
    sn_columns table = {0};
    sn_key_cells(&table, sweep, NULL);
    sn_cell(&table, "trials");
    for (size_t i = 0; i < study->shown_count; i++) {
        sn_cell(&table, "%s", study->quantities[study->shown[i]].name);
        if (study->shown[i] == SN_SETTLED_SLOT && study->most_trials > 1) {
            sn_cell(&table, "largest");
        }
    }
    const size_t last_age = study->reports ? SN_REPORT_AGE : SN_MEAN_AGE;
    for (size_t age = SN_MEAN_AGE; age <= last_age; age++) {
        sn_cell(&table, "%s", study->quantities[age].name);
    }
    sn_cell(&table, "unsettled");
    sn_end_heading(&table);
    for (size_t turn = 0; turn < SN_MIN(scores->len, MOST_SHOWN); turn++) {
        const sn_score *score = sn_score_at(scores, turn);
        sn_key_cells(&table, sweep, &(uint32_t){(uint32_t)score->point});
        sn_cell(&table, "%" PRIu64, score->trials);
        for (size_t i = 0; i < study->shown_count; i++) {
            sn_estimate_cell(&table, score, study, study->shown[i]);
            if (study->shown[i] == SN_SETTLED_SLOT && study->most_trials > 1) {
                sn_cell(&table, isnan(sn_largest_settled_slot(score)) ? "-" : "%.0f", sn_largest_settled_slot(score));
            }
        }
        for (size_t age = SN_MEAN_AGE; age <= last_age; age++) {
            sn_interval_cell(&table, sn_no_interval(sn_score_estimate(score, study, age).value),
                             score->samples[age].moments.count, (double)score->trials);
        }
        describe_unsettled(&table, score);
    }
    sn_lay_out(&table, g_string_append_c(text, '\n'));
}

static void describe_caveats(const sn_study *study, const GArray *scores, GString *text)
{
    bool leaves_out = false;
    uint32_t drawn = 0;
    uint32_t imprecise = 0;
    double capped = 0;
    for (size_t turn = 0; turn < scores->len; turn++) {
        const sn_score *score = sn_score_at(scores, turn);
        drawn += score->drawn != 0;
        imprecise += !sn_score_is_precise(score, study);
        capped += score->tally[SN_TALLY_CAPPED];
        for (size_t i = 0; i < study->shown_count; i++) {
            const double count = score->samples[study->shown[i]].moments.count;
            leaves_out |= count > 0 && count < (double)score->trials;
        }
    }
    g_string_append(text, drawn ? "Brackets hold 95% intervals.\n" : "");
    if (drawn < scores->len && study->most_trials > 1) {
        g_string_append(text, "A point at which nothing is drawn at random is exact, and has no interval.\n");
    }
    if (leaves_out) {
        g_string_append(text, "[N of M] says how many trials a mean covers: settled_slot needs a trial that settled, "
                              "and one that diverged has no measures.\n");
    }
    if (capped > 0) {
        g_string_append_printf(text, "The cap shortened %.0f delays.\n", capped);
    }
    if (imprecise) {
        g_string_append_printf(text, "%u of the points fell short of the precision at %u trials; raise --max-trials.\n",
                               imprecise, study->max_trials);
    }
    if (study->random && study->most_trials == 1) {
        g_string_append(text, "One trial says little where chance plays a part; add --set trials=1000.\n");
    }
}

void sn_describe_points(const sn_study *study, const GArray *scores, const char *folder, GString *text)
{
    describe_table(study, scores, text);
    if (scores->len > MOST_SHOWN) {
        g_string_append_printf(text, "and %u more in sweep.csv.\n", scores->len - MOST_SHOWN);
    }
    describe_caveats(study, scores, text);
    size_t failing = 0;
    for (size_t turn = 0; turn < scores->len; turn++) {
        const sn_score *score = sn_score_at(scores, turn);
        if (sn_has_rerun(study, score) && failing++ < SN_MOST_RERUNS_SHOWN) {
            g_string_append(text, failing == 1 ? "\nTo rerun a failing trial alone, with a full trace:\n  " : "  ");
            sn_append_rerun(text, study, score, folder, NULL);
            g_string_append_c(text, '\n');
        }
    }
    if (failing > SN_MOST_RERUNS_SHOWN) {
        g_string_append_printf(text, "and %zu more in the rerun column of sweep.csv.\n",
                               failing - SN_MOST_RERUNS_SHOWN);
    }
    g_string_append_c(text, '\n');
}
