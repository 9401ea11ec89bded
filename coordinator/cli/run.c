#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cli/resume.h"
#include "live/live.h"
#include "live/runner.h"
#include "record/recorder.h"
#include "record/summary.h"
#include "report/report.h"

#include <unistd.h>

enum { TRIAL = 0x300, RESUME, CHECKPOINT };

typedef struct request {
    sn_options options;
    sn_placement placement;
    sn_live live;
    bool one_trial;
    uint32_t trial;
    bool resume;
    double checkpoint_s;
    sn_checkpoint *checkpoint; /* that it goes on from */
} request;

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &asked->options;
        state->child_inputs[3] = &asked->placement;
        state->child_inputs[4] = &asked->live.show;
    } else if (key == TRIAL) {
        asked->one_trial = true;
        asked->trial = (uint32_t)sn_option_count(state, "--trial", text, 0, SN_MAX_TRIALS - 1);
    } else if (key == RESUME) {
        asked->resume = true;
    } else if (key == CHECKPOINT) {
        asked->checkpoint_s = sn_option_seconds(state, "--checkpoint", text, 0.001);
    } else if (key == ARGP_KEY_ARG && asked->resume && asked->options.scenario && !asked->options.out) {
        asked->options.out = text;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option run_options[] = {
    {"trial", TRIAL, "N", 0, "run trial N alone, exactly as it ran among the others"},
    {"resume", RESUME, NULL, 0, "go on with an unfinished run: give its folder as the SCENARIO, or with --out"},
    {"checkpoint", CHECKPOINT, "SECONDS", 0, "how often to save what --resume needs (default: 10)"},
    {0},
};
static const struct argp_child children[] = {
    {&sn_scenario_argp}, {&sn_output_argp},
    {&sn_folder_argp},   {&sn_placement_argp, 0, "Placement, which never changes a result:", 1},
    {&sn_show_argp},     {0},
};
static const struct argp run_argp = {
    run_options,
    parse,
    NULL,
    "Runs one experiment and writes its results to a new folder.\v"
    "Examples:\n"
    "  sirnet run cell.yaml\n"
    "  sirnet run cell.yaml --set 'links.delay={uniform: [0, 8]}'\n"
    "  sirnet run cell.yaml --set trials=10000 --in-process --json\n"
    "  sirnet run cell.yaml --hosts lab.hosts --on-failure restart\n"
    "  sirnet run --resume runs/cell-20270102-103000",
    children,
};

/* Steps and records the trials, and fills in the summary's "run". */
static void record_run(request *asked, const sn_experiment *experiment, sn_runner *runner, const char *folder,
                       json_t *summary, sn_error *err)
{
    const uint32_t count = asked->one_trial ? 1 : experiment->trials;
    sn_recorder recorder;
    if (asked->checkpoint) {
        sn_recorder_resume(&recorder, experiment, asked->checkpoint, folder, summary, err);
    } else {
        sn_recorder_open(&recorder, experiment, asked->trial, count, folder, summary, err);
    }
    sn_recorder_keep_checkpoints(&recorder, asked->checkpoint_s, err);
    sn_progress_bar bar;
    sn_progress_start(&bar, (double)recorder.job.count * experiment->plan.slots,
                      asked->options.quiet || asked->live.show.watch);
    recorder.job.slots_done = &bar.done;
    sn_live_attach(&asked->live, &recorder, asked->checkpoint);
    if (err->status == SN_OK) {
        sn_runner_run(runner, &recorder.job, err);
    }
    const double seconds = sn_recorder_seconds(&recorder);
    sn_progress_stop(&bar);
    sn_show_end(&asked->live.show);
    json_object_update_new(json_object_get(summary, "run"),
                           json_pack("{sf so}", "seconds", seconds, "updates_per_s",
                                     sn_json_number(recorder.fold->tally[SN_TALLY_UPDATES] / seconds)));
    if (asked->checkpoint) {
        json_object_set_new(
            json_object_get(summary, "run"), "resumed",
            json_pack("{si si}", "trial", (int)recorder.job.first, "slot", asked->checkpoint->resumed_slot));
    }
    sn_recorder_close(&recorder, err);
}

static void tell_ending(const sn_experiment *experiment, const char *folder, const json_t *summary, GString *text,
                        const sn_error *err)
{
    const json_t *resumed = json_object_get(json_object_get(summary, "run"), "resumed");
    if (resumed && err->status != SN_BAD_INPUT) {
        g_string_append_printf(text, "Resumed at trial %d, slot %d.\n",
                               (int)json_integer_value(json_object_get(resumed, "trial")),
                               (int)json_integer_value(json_object_get(resumed, "slot")));
    }
    if (err->status == SN_OK) {
        sn_tell_results(experiment, summary, text);
        sn_tell_live(summary, text);
        g_string_append_printf(text, "Fingerprint %s\nResults are in %s\n", sn_json_text(summary, "fingerprint"),
                               folder);
        sn_append_report_path(folder, text);
    } else if (err->status != SN_BAD_INPUT) {
        g_string_append_printf(text, "What was recorded is in %s, marked incomplete; %s.\n", folder,
                               json_object_get(summary, "live") ? "'sirnet replay' checks it"
                                                                : "'sirnet run --resume' goes on");
    }
}

static sn_status run_into(request *asked, const sn_experiment *experiment, const char *folder, sn_error *err)
{
    const sn_options *options = &asked->options;
    g_autoptr(json_t) summary = sn_summary_new(experiment);
    g_autoptr(GString) text = g_string_new(NULL);
    sn_tell_setting(experiment, summary, text);
    sn_say(options, text);

    const double began = sn_seconds();
    g_autoptr(sn_runner) runner = sn_runner_open(&asked->placement, experiment->plan.nodes, false, err);
    if (!runner) {
        return err->status;
    }
    json_t *run = json_pack("{ss sf}", "isa", sn_isa_name(), "startup_seconds", sn_seconds() - began);
    json_object_set_new(summary, "run", run);
    sn_runner_describe(runner, run, text);
    sn_say(options, text);
    record_run(asked, experiment, runner, folder, summary, err);
    sn_runner_account(runner, run);
    g_clear_pointer(&runner, sn_runner_close);
    sn_live_finish(&asked->live, experiment, err);

    if (err->status == SN_BAD_INPUT && asked->checkpoint) {
        return err->status;
    }
    if (err->status == SN_BAD_INPUT && !(sn_json_get(json_object_get(summary, "trials"), "count") > 0) &&
        !json_object_get(summary, "live")) {
        sn_folder_empty(folder);
        return err->status;
    }
    if (sn_summary_close(summary, folder, err) == SN_OK) {
        sn_checkpoint_remove(folder);
    }
    tell_ending(experiment, folder, summary, text, err);
    sn_say(options, text);
    sn_say_json(options, summary);
    return err->status;
}

static sn_status resume(request *asked, const sn_experiment *experiment, const char *folder, sn_error *err)
{
    g_autoptr(json_t) complete = sn_complete_summary(folder);
    if (complete) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "The run in %s is complete already.\n", folder);
        sn_say(&asked->options, text);
        sn_say_json(&asked->options, complete);
        return SN_OK;
    }
    if (sn_has_events(folder)) {
        return sn_fail(err, SN_BAD_INPUT, "the run in %s was free or had guests, so it cannot go on; start a new one",
                       folder);
    }
    g_autoptr(sn_checkpoint) checkpoint = asked->checkpoint = sn_checkpoint_load(folder, err);
    return checkpoint ? run_into(asked, experiment, folder, err) : err->status;
}

sn_status sn_command_run(int argc, char **argv, sn_error *err)
{
    request asked = {.checkpoint_s = 10};
    argp_parse(&run_argp, argc, argv, 0, NULL, &asked);
    asked.placement.quiet = asked.options.quiet;
    g_autofree char *own_scenario = asked.resume ? sn_resume_options(&asked.options, err) : NULL;
    g_auto(sn_options) options = asked.options;
    g_autoptr(sn_scenario) scenario = err->status == SN_OK ? sn_options_scenario(&options, err) : NULL;
    g_autoptr(sn_experiment) experiment = scenario ? sn_experiment_new(scenario, err) : NULL;
    if (!experiment) {
        return err->status;
    }
    if (asked.trial >= experiment->trials) {
        return sn_fail(err, SN_BAD_INPUT,
                       "--trial is %u, but the scenario's trials run from 0 to %u; add --set trials=%u", asked.trial,
                       experiment->trials - 1, asked.trial + 1);
    }
    if (sn_live_prepare(&asked.live, experiment, &asked.placement, asked.one_trial, err) != SN_OK) {
        return err->status;
    }
    const bool reopens = asked.resume && sn_folder_is_used(options.out);
    if (reopens && asked.one_trial) {
        return sn_fail(err, SN_BAD_INPUT, "a resumed run keeps its trials; leave out --trial");
    }
    g_auto(sn_folder) folder = {reopens ? g_strdup(options.out) : NULL};
    if (!reopens) {
        sn_folder_make(&folder, options.out, options.scenario, err);
    } else if (!own_scenario) {
        sn_resume_compare(experiment, folder.path, err);
    }
    if (err->status != SN_OK) {
        return err->status;
    }
    const int lock = sn_folder_lock(folder.path, err);
    if (err->status == SN_OK && reopens) {
        resume(&asked, experiment, folder.path, err);
    } else if (err->status == SN_OK) {
        run_into(&asked, experiment, folder.path, err);
    }
    close(lock);
    return err->status;
}
