#include "run/columns.h"

const char *sn_trial_column_name(size_t column, const sn_measure *measures)
{
    static const char *const names[SN_COLUMN_MEASURES] = {
        "outcome",        "settled_slot",    "slots",         "updates_per_node", "mean_age",           "period",
        "swing",          "mean_report_age", "messages_sent", "messages_lost",    "messages_overtaken", "delays_capped",
        "growth_per_slot"};
    return column < SN_COLUMN_MEASURES ? names[column] : measures[column - SN_COLUMN_MEASURES].name;
}

char *sn_find_trial_column(const char *name, const sn_measure *measures, size_t *column)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (const char *own; (own = sn_trial_column_name(*column, measures)); ++*column) {
        if (strcmp(own, name) == 0) {
            return NULL;
        }
        sn_append_item(known, "%s", own);
    }
    return g_strdup(known->str);
}

static double measure_named(const char *name, const sn_result *result, const sn_experiment *experiment)
{
    for (size_t m = 0; experiment->measures[m].name; m++) {
        if (strcmp(experiment->measures[m].name, name) == 0) {
            return result->measures[m];
        }
    }
    return NAN;
}

void sn_trial_row_fill(sn_trial_row *row, const sn_result *result, const sn_experiment *experiment,
                       const sn_measure *measures)
{
    double *values = row->values;
    values[SN_COLUMN_OUTCOME] = result->outcome;
    values[SN_COLUMN_SETTLED_SLOT] = result->outcome == SN_SETTLED ? (double)result->settled_slot : NAN;
    values[SN_COLUMN_SLOTS] = result->slots;
    values[SN_COLUMN_UPDATES] = result->tally[SN_TALLY_UPDATES] / experiment->plan.nodes;
    values[SN_COLUMN_MEAN_AGE] = sn_result_mean_age(result);
    values[SN_COLUMN_PERIOD] = result->period ? (double)result->period : NAN;
    values[SN_COLUMN_SWING] = result->swing;
    values[SN_COLUMN_REPORT_AGE] = sn_result_report_age(result, experiment);
    values[SN_COLUMN_SENT] = result->tally[SN_TALLY_SENT];
    values[SN_COLUMN_LOST] = result->tally[SN_TALLY_LOST];
    values[SN_COLUMN_OVERTAKEN] = result->tally[SN_TALLY_OVERTAKEN];
    values[SN_COLUMN_CAPPED] = result->tally[SN_TALLY_CAPPED];
    values[SN_COLUMN_GROWTH] = result->growth_per_slot;
    row->count = SN_COLUMN_MEASURES;
    for (size_t m = 0; measures[m].name; m++) {
        const bool in_place =
            measures == experiment->measures || !g_strcmp0(measures[m].name, experiment->measures[m].name);
        values[row->count++] = in_place ? result->measures[m] : measure_named(measures[m].name, result, experiment);
    }
}

char *sn_write_fields(char *at, const double *values, size_t count)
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
    char line[(SN_COUNT(row->values) + 3) * (SN_NUMBER_ROOM + 1)];
    char *at = sn_write_integer(line, result->trial);
    *at++ = ',';
    at = stpcpy(at, sn_outcome_names[result->outcome]);
    at = sn_write_fields(at, row->values + SN_COLUMN_SETTLED_SLOT, SN_COLUMN_PERIOD - SN_COLUMN_SETTLED_SLOT);
    *at++ = ',';
    for (int shift = 60; shift >= 0; shift -= 4) {
        *at++ = "0123456789abcdef"[result->digest >> shift & 15];
    }
    at = sn_write_fields(at, row->values + SN_COLUMN_MEASURES, row->count - SN_COLUMN_MEASURES);
    at = sn_write_fields(at, row->values + SN_COLUMN_PERIOD, SN_COLUMN_MEASURES - SN_COLUMN_PERIOD);
    g_string_append_len(text, line, at - line);
}
