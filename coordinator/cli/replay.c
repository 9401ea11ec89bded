#include "live/live.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "live/show.h"
#include "plugin/program.h"
#include "record/migrate.h"
#include "record/pipeline.h"
#include "record/summary.h"
#include "report/report.h"

#include <inttypes.h>

typedef struct request {
    sn_options options;
    sn_show show;
    const char *run;
    json_t *saved;         /* its summary */
    uint32_t first, count; /* of its trials */
    uint64_t rows;
} request;

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = &asked->options;
        state->child_inputs[2] = &asked->show;
    }
    return sn_option_argument(key, text, state, &asked->run, "give the folder of a run");
}

static const struct argp_child children[] = {
    {&sn_output_argp}, {&sn_folder_argp}, {&sn_show_argp}, {&sn_plugin_argp}, {0}};
static const struct argp replay_argp = {
    NULL,
    parse,
    "RUN",
    "Recomputes a run in this process, and checks it to the last bit. A free run, or one with guests, is recomputed "
    "from its record. Nothing is written without --out. If the run departs, it says where, with status 3.\v"
    "Examples:\n"
    "  sirnet replay runs/lab\n"
    "  sirnet replay runs/lab --watch --pace=100",
    children,
};

static json_t *read_summary(request *asked, sn_error *err)
{
    g_autofree char *path = g_build_filename(asked->run, "summary.json", NULL);
    json_error_t failure;
    g_autoptr(json_t) saved = json_load_file(path, 0, &failure);
    const sn_where where = {path, saved ? 0 : SN_MAX(failure.line, 0)};
    /* A live run says what it set out to do, so that it can be replayed even if it did not finish. */
    const json_t *live = json_object_get(saved, "live");
    const double first = live ? sn_json_get(live, "first_trial") : sn_json_get(saved, "trial");
    const double count = live ? sn_json_get(live, "trials") : sn_json_get(json_object_get(saved, "trials"), "count");
    if (!saved) {
        sn_fail_at(err, SN_BAD_INPUT, where, "%s; give the folder that 'sirnet run' wrote", failure.text);
    } else if (!json_is_true(json_object_get(saved, "complete")) && !live) {
        sn_fail_at(err, SN_BAD_INPUT, where, "this run did not finish, so it has no result to check; run it again");
    } else if (!(first >= 0 && count >= 1 && first + count <= SN_MAX_TRIALS)) {
        sn_fail_at(err, SN_BAD_INPUT, where,
                   "this is no single run; to check a sweep, run it again and compare the fingerprints");
    } else if (!(sn_json_get(saved, "numerics") <= SN_NUMERICS && sn_json_get(saved, "format") <= SN_FORMAT)) {
        sn_fail_at(err, SN_BAD_INPUT, where, "this run is from a later release; replay it with sirnet %.20s",
                   sn_json_text(saved, "version"));
    } else {
        asked->first = (uint32_t)first;
        asked->count = (uint32_t)count;
        asked->saved = g_steal_pointer(&saved);
    }
    return asked->saved;
}

static sn_status play(void *context, sn_job *job, sn_error *err)
{
    request *asked = context;
    atomic_uint_fast64_t done = 0;
    sn_progress_bar bar = {0};
    sn_progress_start(&bar, NULL, &done, (double)job->count * job->experiment->plan.slots,
                      asked->options.quiet || asked->show.watch);
    job->slots_done = &done;
    job->save = NULL; /* no run could go on from the middle of a record */
    sn_show_attach(&asked->show, job);
    sn_replay(job, asked->run, asked->saved, &asked->rows, err);
    sn_show_end(&asked->show);
    sn_progress_stop(&bar);
    return err->status;
}

static sn_status chain_digest(void *fingerprint, const sn_result *result, G_GNUC_UNUSED sn_error *err)
{
    sn_fingerprint_add(fingerprint, result->digest);
    return SN_OK;
}

static void check_fingerprint(void *context, json_t *summary, sn_error *err)
{
    const request *asked = context;
    const char *saved = sn_json_text(asked->saved, "fingerprint");
    if (err->status == SN_OK && json_is_true(json_object_get(asked->saved, "complete")) &&
        !sn_has_earlier_numerics(asked->saved) && strcmp(saved, sn_json_text(summary, "fingerprint")) != 0) {
        sn_fail(err, SN_FAILED,
                "%s/summary.json: the run departs here: its fingerprint is %.32s, but it recomputes as %s", asked->run,
                saved, sn_json_text(summary, "fingerprint"));
    }
}

static void recompute(request *asked, const sn_experiment *experiment, json_t *summary, sn_error *err)
{
    if (!asked->options.out) {
        uint64_t fingerprint[2] = {0};
        play(asked, &(sn_job){experiment, asked->first, asked->count, .deliver = chain_digest, .context = fingerprint},
             err);
        g_autofree char *text = sn_fingerprint_text(fingerprint);
        json_object_update_new(summary, json_pack("{ss sb}", "fingerprint", text, "complete", true));
        check_fingerprint(asked, summary, err);
        return;
    }
    g_autoptr(sn_sink) sink = sn_sink_folder(asked->options.out);
    const sn_executor replayer = {asked, .run = play, .close = check_fingerprint};
    const sn_request recording = {sink, &replayer, .observer = {.draw = sn_report_write}};
    g_autoptr(json_t) recorded =
        sn_pipeline_trials(experiment, asked->first, asked->count, json_incref(summary), &recording, err);
    if (recorded && err->status == SN_BAD_INPUT) {
        sn_sink_remove(sink, "*");
    }
}

/* A plug-in that was built again has another hash, so it is judged by the states that it gives. */
static sn_experiment *open_experiment(const request *asked, sn_error *err)
{
    g_autoptr(sn_scenario) scenario = sn_saved_scenario(&sn_program_context, asked->run, asked->saved, err);
    if (!scenario) {
        return NULL;
    }
    const sn_value *rule = sn_value_child(scenario->root, "rule");
    sn_value *hash = sn_value_child(rule, "plugin_sha256");
    if (hash) {
        g_ptr_array_remove(rule->items, hash);
    }
    sn_experiment *experiment = sn_experiment_new(scenario, err);
    if (experiment) {
        experiment->random |= json_object_get(asked->saved, "live") != NULL; /* as it was in the run */
        experiment->stops &= !sn_has_earlier_numerics(asked->saved);
    }
    return experiment;
}

static void describe_other_plugin(const request *asked, const sn_experiment *experiment)
{
    const char *recorded = sn_json_text(json_object_get(asked->saved, "plugin"), "sha256");
    const sn_plugin *plugin = sn_plugin_of(experiment->rule);
    if (plugin && strcmp(plugin->sha256, recorded) != 0) {
        sn_say(&asked->options,
               "The plug-in's hash differs from the run's (%.12s, not %.12s), so it is judged by the "
               "states that it gives.\n",
               plugin->sha256, recorded);
    }
}

static void explain_departure(const sn_experiment *experiment, sn_error *err)
{
    const sn_error departure = *err;
    const char *fault = sn_mended_fault(experiment);
    *err = (sn_error){0};
    sn_fail(err, departure.status, "%s\n  %s", departure.message,
            fault ? fault : "No fault that has been mended since touches this run, so its files have changed.");
}

static void describe_agreement(const request *asked, const json_t *summary)
{
    const bool earlier = sn_has_earlier_numerics(asked->saved);
    sn_say(&asked->options, earlier ? "The run's states replay to the last bit" : "The run replays to the last bit");
    sn_say(&asked->options, asked->rows ? ", through all %" PRIu64 " rows of its record.\n" : ".\n", asked->rows);
    if (json_is_true(json_object_get(summary, "complete"))) {
        sn_say(&asked->options, "Fingerprint %s\n", sn_json_text(summary, "fingerprint"));
    } else {
        sn_say(&asked->options, "It did not finish, so it has no fingerprint.\n");
    }
    if (earlier) {
        sn_say(&asked->options,
               "Its verdicts, measures and fingerprint are those of numerics %g, and were not checked. "
               "Some such verdicts are wrong; run the scenario again for today's.\n",
               sn_json_get(asked->saved, "numerics"));
    }
    if (asked->options.out) {
        sn_say(&asked->options, "Results are in %s\n", asked->options.out);
    }
}

sn_status sn_command_replay(int argc, char **argv, sn_error *err)
{
    request asked = {0};
    argp_parse(&replay_argp, argc, argv, 0, NULL, &asked);
    g_autoptr(json_t) saved = read_summary(&asked, err);
    g_autoptr(sn_experiment) experiment = saved ? open_experiment(&asked, err) : NULL;
    if (!experiment) {
        return err->status;
    }
    const bool earlier = sn_has_earlier_numerics(saved);
    if (earlier && asked.options.out) {
        return sn_fail(err, SN_BAD_INPUT,
                       "the verdicts in %s come from earlier numerics, so they cannot be written again; leave out "
                       "--out, or run its scenario afresh",
                       asked.run);
    }
    describe_other_plugin(&asked, experiment);
    sn_show_prepare(&asked.show, experiment);
    g_autoptr(json_t) summary = asked.options.out ? sn_summary_new(experiment) : json_object();
    recompute(&asked, experiment, summary, err);
    if (earlier) {
        json_object_set(summary, "fingerprint", json_object_get(saved, "fingerprint"));
        json_object_set_new(summary, "states_only", json_true());
    }
    if (err->status == SN_INTERRUPTED && !sn_cancelled(&sn_program_context)) {
        *err = (sn_error){0};
        json_object_update_new(summary, json_pack("{sn sb}", "fingerprint", "complete", false));
    } else if (err->status == SN_FAILED && earlier) {
        explain_departure(experiment, err);
    }
    if (err->status == SN_OK) {
        describe_agreement(&asked, summary);
        sn_say_json(&asked.options, summary);
    }
    return err->status;
}
