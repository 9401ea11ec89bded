#include "record/summary.h"

#include "experiment/own_rule.h"
#include "study/rows.h"

#include <math.h>
#include <string.h>

static json_t *json_count(bool defined, int64_t count)
{
    return defined ? json_integer(count) : json_null();
}

json_t *sn_summary_new(const sn_experiment *experiment)
{
    const sn_plan *plan = &experiment->plan;
    json_t *exact = json_object();
    experiment->model->exact(experiment, exact);
    json_t *summary =
        json_pack("{si ss si ss ss si ss so so}", "format", SN_FORMAT, "version", SN_VERSION, "numerics", SN_NUMERICS,
                  "model", experiment->model->name, "rule", experiment->rule->name, "nodes", (int)plan->nodes,
                  "error_name", experiment->error_name, "notes",
                  sn_json_texts((char **)experiment->notes->pdata, experiment->notes->len), "exact", exact);
    json_object_set_new(summary, "node_word", json_string(experiment->model->node_word));
    const char *function = sn_function_of(experiment);
    if (function) {
        g_autofree char *name = g_utf8_make_valid(function, (gssize)strcspn(function, "("));
        json_object_update_new(summary, json_pack("{ss ss}", "rule", "function", "function", name));
    } else {
        sn_describe_own_rule(experiment, summary);
    }
    if (experiment->labels) {
        json_object_set_new(summary, "names", sn_json_texts(experiment->labels, plan->nodes));
    }
    return summary;
}

void sn_summary_add_first(json_t *summary, const sn_experiment *experiment, const sn_result *result,
                          const double *final)
{
    const size_t nodes = experiment->plan.nodes;
    json_t *last = json_object();
    for (size_t c = 0; c < sn_trace_column_count(experiment) - experiment->network_columns; c++) {
        if (!g_str_has_prefix(experiment->trace_columns[c], "seen_")) { /* it depends on what was recorded */
            json_object_set_new(last, experiment->trace_columns[c], sn_json_numbers(final + c * nodes, nodes));
        }
    }
    if (experiment->model->output_column) {
        json_object_set_new(last, "state", sn_json_numbers(sn_result_state(result), sn_state_length(experiment)));
        json_object_set(last, "output", json_object_get(last, experiment->model->output_column));
    }
    json_t *measures = json_object();
    for (size_t m = 0; experiment->measures[m].name; m++) {
        json_object_set_new(measures, experiment->measures[m].name, sn_json_number(result->measures[m]));
    }
    const char *const courses[SN_COURSES] = {[SN_ON_ITS_WAY] = "on-its-way",
                                             [SN_GROWING] = "growing",
                                             [SN_OVERFLOWED] = "overflowed",
                                             [SN_STALLED] = "stalled"};
    json_t *first = json_pack("{sI ss so si so so so so ss? so}", "trial", (json_int_t)result->trial, "outcome",
                              sn_outcome_names[result->outcome], "settled_slot",
                              json_count(result->outcome == SN_SETTLED, result->settled_slot), "slots", result->slots,
                              "period", json_count(result->period, result->period), "swing",
                              sn_json_number(result->swing), "measures", measures, "final", last, "course",
                              courses[result->course], "growth_per_slot", sn_json_number(result->growth_per_slot));
    json_object_update_new(summary, first);
}

static json_t *json_moments(const sn_score *score, size_t quantity)
{
    const sn_moments *moments = &score->samples[quantity].moments;
    const double none = moments->count > 0 ? 0 : NAN;
    return json_pack("{sI sI so so so so}", "count", (json_int_t)moments->count, "left_out",
                     (json_int_t)score->trials - (json_int_t)moments->count, "mean",
                     sn_json_number(moments->mean + none), "sd", sn_json_number(sn_moments_deviation(moments)), "min",
                     sn_json_number(moments->least + none), "max", sn_json_number(moments->most + none));
}

void sn_summary_add_totals(json_t *summary, const sn_experiment *experiment, const sn_score *score)
{
    const double *tally = score->tally;
    json_t *trials = sn_summary_add_counts(summary, score);
    json_object_set_new(trials, "settled_slot", json_moments(score, SN_SETTLED_SLOT));
    json_object_set_new(trials, "growth_per_slot", json_moments(score, SN_GROWTH));
    for (size_t m = 0; experiment->measures[m].name; m++) {
        json_t *moments = json_moments(score, SN_FIRST_MEASURE + m);
        if (experiment->measures[m].yes_no) {
            json_object_set_new(moments, "yes_no", json_true());
        }
        json_object_set_new(trials, experiment->measures[m].name, moments);
    }
    const double report_age =
        experiment->plan.links->report ? tally[SN_TALLY_REPORT_AGE] / tally[SN_TALLY_UPDATES] : NAN;
    json_t *messages = json_pack("{sI sI sI sI so so}", "sent", (json_int_t)tally[SN_TALLY_SENT], "lost",
                                 (json_int_t)tally[SN_TALLY_LOST], "overtaken", (json_int_t)tally[SN_TALLY_OVERTAKEN],
                                 "capped", (json_int_t)tally[SN_TALLY_CAPPED], "mean_age",
                                 sn_json_number(tally[SN_TALLY_AGE] / tally[SN_TALLY_VALUES_USED]), "mean_report_age",
                                 sn_json_number(report_age));
    json_object_set_new(summary, "messages", messages);
}

char *sn_summary_text(const json_t *summary)
{
    g_autofree char *text = json_dumps(summary, JSON_INDENT(1));
    return g_strconcat(text, "\n", NULL);
}
