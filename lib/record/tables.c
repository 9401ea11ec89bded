#include "record/tables.h"

#include <math.h>

enum { LONGEST_ROW = (SN_MAX_MEASURES + 15) * (SN_NUMBER_ROOM + 1) };

static char *write_fields(char *at, const double *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        *at++ = ',';
        at = sn_write_double(at, values[i]);
    }
    return at;
}

void sn_trials_header(const sn_experiment *experiment, GString *text)
{
    g_string_append(text, "trial,outcome,settled_slot,slots,updates_per_node,mean_age,digest");
    for (size_t m = 0; experiment->measures[m].name; m++) {
        g_string_append_printf(text, ",%s", experiment->measures[m].name);
    }
    g_string_append(text, ",period,swing,mean_report_age,messages_sent,messages_lost,messages_overtaken,delays_capped"
                          ",growth_per_slot\n");
}

void sn_trials_row(const sn_experiment *experiment, const sn_result *result, GString *text)
{
    const double *tally = result->tally;
    char row[LONGEST_ROW];
    char *at = sn_write_integer(row, result->trial);
    *at++ = ',';
    at = stpcpy(at, sn_outcome_names[result->outcome]);
    const double course[] = {result->outcome == SN_SETTLED ? (double)result->settled_slot : NAN, result->slots,
                             tally[SN_TALLY_UPDATES] / experiment->plan.nodes, sn_result_mean_age(result)};
    at = write_fields(at, course, SN_COUNT(course));
    *at++ = ',';
    for (int shift = 60; shift >= 0; shift -= 4) {
        *at++ = "0123456789abcdef"[result->digest >> shift & 15];
    }
    at = write_fields(at, result->measures, sn_measure_count(experiment));
    const double more[] = {result->period ? (double)result->period : NAN,
                           result->swing,
                           sn_result_report_age(result, experiment),
                           tally[SN_TALLY_SENT],
                           tally[SN_TALLY_LOST],
                           tally[SN_TALLY_OVERTAKEN],
                           tally[SN_TALLY_CAPPED],
                           result->growth_per_slot};
    at = write_fields(at, more, SN_COUNT(more));
    *at++ = '\n';
    g_string_append_len(text, row, at - row);
}

void sn_curves_header(GString *text)
{
    g_string_append(text, "slot,mean,min,p05,p25,p50,p75,p95,max\n");
}

void sn_curves_rows(const sn_experiment *experiment, const sn_fold *fold, const char *prefix, GString *text)
{
    for (uint32_t i = 0; fold->trials && i < experiment->curve_points; i++) {
        const double values[] = {
            fold->curve[i].sum / (double)fold->trials,   fold->curve[i].least,
            sn_fold_quantile(fold, experiment, i, 0.05), sn_fold_quantile(fold, experiment, i, 0.25),
            sn_fold_quantile(fold, experiment, i, 0.5),  sn_fold_quantile(fold, experiment, i, 0.75),
            sn_fold_quantile(fold, experiment, i, 0.95), fold->curve[i].most};
        char row[LONGEST_ROW];
        char *at = write_fields(sn_write_integer(row, experiment->curve_slots[i]), values, SN_COUNT(values));
        *at++ = '\n';
        g_string_append_len(g_string_append(text, prefix), row, at - row);
    }
}
