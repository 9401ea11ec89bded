#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "cluster/placement.h"
#include "record/recorder.h"
#include "record/summary.h"
#include "report/report.h"

enum { TRIAL = 0x300 };

typedef struct request {
    sn_options options;
    sn_placement placement;
    bool one_trial;
    uint32_t trial;
} request;

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &asked->options;
        state->child_inputs[3] = &asked->placement;
    } else if (key == TRIAL) {
        asked->one_trial = true;
        asked->trial = (uint32_t)sn_option_count(state, "--trial", text, 0, SN_MAX_TRIALS - 1);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option run_options[] = {
    {"trial", TRIAL, "N", 0, "run trial N alone, exactly as it ran among the others"},
    {0},
};
static const struct argp_child children[] = {
    {&sn_scenario_argp},
    {&sn_output_argp},
    {&sn_folder_argp},
    {&sn_placement_argp, 0, "Placement, which never changes a result:", 1},
    {0},
};
static const struct argp run_argp = {
    run_options,
    parse,
    NULL,
    "Runs one experiment and writes its results to a new folder.\v"
    "Examples:\n"
    "  sirnet run cell.yaml\n"
    "  sirnet run cell.yaml --set 'links.delay={uniform: [0, 8]}'\n"
    "  sirnet run cell.yaml --set trials=10000 --in-process --json",
    children,
};

/* Steps and records the trials, and fills in the summary's "run". */
static void record_run(const request *asked, const sn_experiment *experiment, sn_runner *runner, const char *folder,
                       json_t *summary, sn_error *err)
{
    const uint32_t count = asked->one_trial ? 1 : experiment->trials;
    sn_recorder recorder;
    sn_recorder_open(&recorder, experiment, asked->trial, count, folder, summary, err);
    sn_progress_bar bar;
    sn_progress_start(&bar, (double)count * experiment->plan.slots, asked->options.quiet);
    recorder.job.slots_done = &bar.done;
    if (err->status == SN_OK) {
        sn_runner_run(runner, &recorder.job, err);
    }
    const double seconds = sn_seconds() - bar.started;
    sn_progress_stop(&bar);
    json_object_update_new(json_object_get(summary, "run"),
                           json_pack("{sf so}", "seconds", seconds, "updates_per_s",
                                     sn_json_number(recorder.fold->tally[SN_TALLY_UPDATES] / seconds)));
    sn_recorder_close(&recorder, err);
}

sn_status sn_command_run(int argc, char **argv, sn_error *err)
{
    request asked = {0};
    argp_parse(&run_argp, argc, argv, 0, NULL, &asked);
    g_auto(sn_options) options = asked.options;
    g_autoptr(sn_scenario) scenario = sn_options_scenario(&options, err);
    g_autoptr(sn_experiment) experiment = scenario ? sn_experiment_new(scenario, err) : NULL;
    if (!experiment) {
        return err->status;
    }
    if (asked.trial >= experiment->trials) {
        return sn_fail(err, SN_BAD_INPUT,
                       "--trial is %u, but the scenario's trials run from 0 to %u; add --set trials=%u", asked.trial,
                       experiment->trials - 1, asked.trial + 1);
    }
    g_autofree char *folder = sn_folder_new(options.out, options.scenario, err);
    if (!folder) {
        return err->status;
    }
    g_autoptr(json_t) summary = sn_summary_new(experiment);
    g_autoptr(GString) text = g_string_new(NULL);
    sn_tell_setting(experiment, summary, text);
    sn_say(&options, text);

    const double began = sn_seconds();
    asked.placement.quiet = options.quiet;
    g_autoptr(sn_runner) runner = sn_runner_open(&asked.placement, experiment->plan.nodes, false, err);
    if (!runner) {
        remove(folder); /* still empty */
        return err->status;
    }
    json_t *run = json_pack("{ss sf}", "isa", sn_isa_name(), "startup_seconds", sn_seconds() - began);
    json_object_set_new(summary, "run", run);
    sn_runner_describe(runner, run, text);
    sn_say(&options, text);
    record_run(&asked, experiment, runner, folder, summary, err);
    sn_runner_account(runner, run);
    g_clear_pointer(&runner, sn_runner_close);

    sn_summary_close(summary, folder, err);
    if (err->status == SN_OK) {
        sn_tell_results(experiment, summary, text);
        g_string_append_printf(text, "Fingerprint %s\nResults are in %s\n", sn_json_text(summary, "fingerprint"),
                               folder);
        sn_tell_report(folder, text);
    } else {
        g_string_append_printf(text, "What was recorded is in %s, marked incomplete.\n", folder);
    }
    sn_say(&options, text);
    sn_say_json(&options, summary);
    return err->status;
}
