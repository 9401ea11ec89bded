#include "run/columns.h"

const char *sn_trial_column_name(size_t column, const sn_measure *measures)
{
    static const char *const names[SN_COLUMN_MEASURES] = {
        "outcome",        "settled_slot",    "slots",         "updates_per_node", "mean_age",           "period",
        "swing",          "mean_report_age", "messages_sent", "messages_lost",    "messages_overtaken", "delays_capped",
        "growth_per_slot"};
    return column < SN_COLUMN_MEASURES ? names[column] : measures[column - SN_COLUMN_MEASURES].name;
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
