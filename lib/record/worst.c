/* The worst case: a search, and then an ordinary run of its witness, whose folder gets a few more files. */
#include "experiment/own_rule.h"
#include "plugin/plugin.h"
#include "record/points.h"
#include "record/summary.h"
#include "study/rows.h"

#include <string.h>

sn_worst_options sn_requested_worst(const sn_request *request)
{
    sn_worst_options options = SN_WORST_DEFAULTS;
    if (request->executor) {
        options.player = (sn_player){request->executor->context, request->executor->run};
    }
    return options;
}

static void put_text(sn_sink *sink, const char *name, const char *text, sn_error *err)
{
    if (err->status == SN_OK) {
        sn_sink_put(sink, name, text, strlen(text), err);
    }
}

/* The run saves the witness's data files under the same names. */
static void write_files(const sn_worst *worst, const sn_experiment *witness, const GString *curves, sn_sink *sink,
                        sn_error *err)
{
    g_autoptr(sn_sink) saved = sn_sink_memory();
    if (sn_scenario_save(witness->scenario, saved, err) == SN_OK) {
        g_autoptr(GBytes) scenario = sn_sink_bytes(saved, "scenario.yaml");
        sn_sink_share(sink, "witness.yaml", scenario, err);
    }
    g_autoptr(GString) timeline = g_string_new(NULL);
    sn_witness_timeline(worst->space, worst->pattern, timeline);
    put_text(sink, "witness_timeline.csv", timeline->str, err);
    put_text(sink, "witness_curves.csv", curves->str, err);
    if (worst->certificate.holds) {
        g_autoptr(json_t) certificate = sn_certificate_json(worst->form, &worst->certificate);
        g_autofree char *text = json_dumps(certificate, 0);
        put_text(sink, "certificate.json", text, err);
    }
}

static void describe_rerun(const sn_experiment *witness, uint32_t trial, GString *text)
{
    if (sn_function_of(witness)) {
        g_string_append_printf(text, "Trial %u of witness.yaml repeats it, with the same function.\n\n", trial);
        return;
    }
    g_string_append(text, "'sirnet run witness.yaml");
    g_string_append_printf(text, witness->trials > 1 ? " --trial %u" : "", trial);
    const sn_plugin *plugin = sn_plugin_of(witness->rule);
    if (plugin) {
        g_autofree char *path = g_canonicalize_filename(plugin->path, NULL);
        sn_append_path(g_string_append(text, " --plugin"), path);
    }
    g_string_append(text, "' in the results' folder repeats it.\n\n");
}

static json_t *run_witness(sn_worst *worst, const sn_request *request, GString *text, sn_error *err)
{
    g_autoptr(sn_experiment) witness = sn_witness_experiment(worst->space, worst->pattern, worst->end.slots, err);
    if (!witness) {
        return NULL;
    }
    g_autoptr(GString) curves = g_string_new(NULL);
    const char *error_name = sn_worst_curves(worst, witness, curves, err);
    if (err->status == SN_OK) {
        write_files(worst, witness, curves, request->sink, err);
    }
    if (err->status != SN_OK) {
        return NULL;
    }
    json_t *found = sn_worst_json(worst);
    json_object_set_new(found, "error_name", json_string(error_name));
    sn_describe_worst(worst, found, text);
    describe_rerun(witness, worst->pattern->trial, text);
    json_t *summary = sn_summary_new(witness);
    json_object_set_new(summary, "worst", found);
    const sn_request run = {.sink = request->sink,
                            .executor = request->executor,
                            .observer = {.draw = request->observer.draw},
                            .threads = request->threads};
    return sn_pipeline_trials(witness, worst->pattern->trial, 1, summary, &run, err);
}

json_t *sn_pipeline_worst(const sn_scenario *scenario, const sn_request *request, sn_error *err)
{
    atomic_uint_fast64_t done = 0;
    sn_worst_options options = sn_requested_worst(request);
    options.progress = &done;
    for (const char *const *choice = request->choices; choice && *choice; choice += 2) {
        sn_worst_choose(&options, choice[0], choice[1], err);
    }
    if (request->resume || request->shard.count || (request->varied && *request->varied)) {
        sn_fail(err, SN_BAD_INPUT,
                "a search for the worst case has one scenario and one go; it cannot vary, resume or be sharded");
    }
    g_autoptr(sn_scenario) studied = sn_scenario_copy(scenario);
    studied->in_study = true; /* for the criterion that a sweep would have */
    g_autoptr(sn_experiment) experiment = err->status == SN_OK ? sn_experiment_new(studied, err) : NULL;
    g_autoptr(sn_worst) worst = experiment ? sn_worst_new(experiment, &options, err) : NULL;
    if (!worst || sn_worst_check(worst, err) != SN_OK ||
        sn_sink_claim(request->sink, scenario->file, false, err) != SN_OK) {
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) setting = sn_summary_new(experiment);
    sn_describe_setting(experiment, setting, text);
    if (!sn_space_varies(worst->space)) {
        g_string_append(
            text,
            "Note: these laws allow only one pattern; give a range, as in --set 'links.delay={uniform: [0, 4]}'.\n");
    }
    sn_observer_say(&request->observer, text);
    sn_observer_progress(&request->observer, &done, options.budget);
    sn_worst_search(worst, err);
    sn_observer_progress(&request->observer, NULL, 0);
    json_t *summary = err->status == SN_OK ? run_witness(worst, request, text, err) : NULL;
    if (err->status == SN_OK) {
        sn_observer_say(&request->observer, text);
    }
    return summary;
}
