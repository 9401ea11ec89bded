#include "record/tables.h"

enum { LONGEST_ROW = (SN_COLUMN_MEASURES + SN_MAX_MEASURES + 3) * (SN_NUMBER_ROOM + 1) };

static char *write_fields(char *at, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *at++ = ',';
        at = sn_write_double(at, values[i]);
    }
    return at;
}

static void add_names(size_t from, size_t end, const sn_measure *measures, GString *text)
{
    for (size_t column = from; column < end && sn_trial_column_name(column, measures); column++) {
        g_string_append_printf(text, ",%s", sn_trial_column_name(column, measures));
    }
}

void sn_trials_header(const sn_measure *measures, GString *text)
{
    add_names(0, SN_COLUMN_PERIOD, measures, g_string_append(text, "trial"));
    add_names(SN_COLUMN_MEASURES, SIZE_MAX, measures, g_string_append(text, ",digest"));
    add_names(SN_COLUMN_PERIOD, SN_COLUMN_MEASURES, measures, text);
}

void sn_trials_row(const sn_result *result, const sn_trial_row *row, GString *text)
{
    char line[LONGEST_ROW];
    char *at = sn_write_integer(line, result->trial);
    *at++ = ',';
    at = stpcpy(at, sn_outcome_names[result->outcome]);
    at = write_fields(at, row->values + SN_COLUMN_SETTLED_SLOT, SN_COLUMN_PERIOD - SN_COLUMN_SETTLED_SLOT);
    *at++ = ',';
    for (int shift = 60; shift >= 0; shift -= 4) {
        *at++ = "0123456789abcdef"[result->digest >> shift & 15];
    }
    at = write_fields(at, row->values + SN_COLUMN_MEASURES, row->count - SN_COLUMN_MEASURES);
    at = write_fields(at, row->values + SN_COLUMN_PERIOD, SN_COLUMN_MEASURES - SN_COLUMN_PERIOD);
    g_string_append_len(text, line, at - line);
}

void sn_curves_header(GString *text)
{
    g_string_append(text, "slot,mean,min,p05,p25,p50,p75,p95,max\n");
}

void sn_curves_rows(const sn_experiment *experiment, const sn_fold *fold, const char *prefix, uint32_t most_rows,
                    GString *text)
{
    const uint32_t rows = fold->counts.trials ? SN_MIN(experiment->curve_points, most_rows) : 0;
    for (uint32_t r = 0; r < rows; r++) {
        const uint32_t i = r * (experiment->curve_points - 1) / SN_MAX(rows - 1, 1);
        const double values[] = {
            fold->curve[i].sum / (double)fold->counts.trials, fold->curve[i].least,
            sn_fold_quantile(fold, experiment, i, 0.05),      sn_fold_quantile(fold, experiment, i, 0.25),
            sn_fold_quantile(fold, experiment, i, 0.5),       sn_fold_quantile(fold, experiment, i, 0.75),
            sn_fold_quantile(fold, experiment, i, 0.95),      fold->curve[i].most};
        char row[LONGEST_ROW];
        char *at = write_fields(sn_write_integer(row, experiment->curve_slots[i]), values, SN_COUNT(values));
        *at++ = '\n';
        g_string_append_len(g_string_append(text, prefix), row, at - row);
    }
}
