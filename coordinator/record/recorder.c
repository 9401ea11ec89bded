#include "record/recorder.h"

#include "record/npy.h"
#include "record/summary.h"
#include "record/tables.h"
#include "record/trace.h"

static sn_status take_result(void *context, const sn_result *result, sn_error *err)
{
    sn_recorder *recorder = context;
    const sn_experiment *experiment = recorder->job.experiment;
    if (recorder->fold->trials == 0) {
        sn_summary_add_first(recorder->summary, experiment, result, recorder->job.final);
    }
    if (result->trial < recorder->job.traced_end) {
        recorder->longest_traced = SN_MAX(recorder->longest_traced, result->slots);
    }
    sn_fold_add(recorder->fold, experiment, result);
    if (experiment->model->gatherer) {
        experiment->model->gatherer->add(recorder->gathered, experiment, result);
    }
    sn_trials_row(experiment, result, recorder->text);
    if (sn_file_drain(&recorder->trials, recorder->text, err) != SN_OK) {
        return err->status;
    }
    return sn_file_write(&recorder->finals, sn_result_state(result), sn_state_length(experiment) * sizeof(double), err);
}

sn_status sn_recorder_open(sn_recorder *recorder, const sn_experiment *experiment, uint32_t first, uint32_t count,
                           const char *folder, json_t *summary, sn_error *err)
{
    const sn_gatherer *gatherer = experiment->model->gatherer;
    *recorder = (sn_recorder){
        .job = {.experiment = experiment,
                .first = first,
                .count = count,
                .traced_end = first + SN_MIN(experiment->traced_trials, count),
                .final = g_new0(double, sn_trace_column_count(experiment) * experiment->plan.nodes),
                .deliver = take_result,
                .context = recorder},
        .folder = folder,
        .summary = summary,
        .fold = sn_fold_new(experiment),
        .gathered = gatherer ? g_malloc0(gatherer->bytes(experiment)) : NULL,
        .text = g_string_new(NULL),
    };
    sn_trials_header(experiment, recorder->text);
    char header[SN_NPY_HEADER];
    sn_npy_header(header, (size_t[]){0, experiment->plan.nodes}, 2, sn_rule_shown(experiment->rule) == 2);
    if (sn_scenario_save(experiment->scenario, folder, err) == SN_OK &&
        sn_file_open(&recorder->trials, folder, "trials.csv", err) == SN_OK &&
        sn_file_drain(&recorder->trials, recorder->text, err) == SN_OK &&
        sn_file_open(&recorder->finals, folder, "final.npy", err) == SN_OK &&
        sn_file_write(&recorder->finals, header, sizeof header, err) == SN_OK) {
        recorder->job.trace = sn_trace_open(experiment, folder, first, err);
    }
    return err->status;
}

static void describe_trace(const sn_recorder *recorder)
{
    const sn_plan *plan = &recorder->job.experiment->plan;
    const bool thinned = plan->trace_full && recorder->longest_traced > (int32_t)plan->trace_full;
    json_object_set_new(recorder->summary, "trace",
                        json_pack("{sI sI so}", "trials", (json_int_t)(recorder->job.traced_end - recorder->job.first),
                                  "every", (json_int_t)plan->trace_every, "thinned_from_slot",
                                  thinned ? json_integer(plan->trace_full) : json_null()));
}

sn_status sn_recorder_close(sn_recorder *recorder, sn_error *err)
{
    const sn_experiment *experiment = recorder->job.experiment;
    sn_trace_close(recorder->job.trace, err);
    sn_file_close(&recorder->trials, err);
    sn_npy_close(&recorder->finals, (size_t[]){recorder->fold->trials, experiment->plan.nodes}, 2,
                 sn_rule_shown(experiment->rule) == 2, err);
    g_string_truncate(recorder->text, 0);
    sn_curves_header(recorder->text);
    sn_curves_rows(experiment, recorder->fold, "", recorder->text);
    sn_file_put(recorder->folder, "curves.csv", recorder->text->str, recorder->text->len, err);
    sn_summary_add_totals(recorder->summary, experiment, recorder->fold);
    describe_trace(recorder);
    if (experiment->model->gatherer && err->status == SN_OK) {
        experiment->model->gatherer->finish(recorder->gathered, experiment, recorder->summary, recorder->folder, err);
    }
    g_free(recorder->job.final);
    g_free(recorder->fold);
    g_free(recorder->gathered);
    g_string_free(recorder->text, true);
    return err->status;
}
