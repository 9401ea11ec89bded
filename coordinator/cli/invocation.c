#include "cli/invocation.h"

#include "record/recording.h"
#include "report/report.h"

enum { RESUME = 0x400, VARY, CRITERION, PRECISION, MAX_TRIALS, SHOW };

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &asked->options;
        state->child_inputs[3] = &asked->placement;
    } else if (key == RESUME) {
        asked->request.resume = true;
    } else if (key == ARGP_KEY_ARG && asked->request.resume && asked->options.scenario && !asked->options.out) {
        asked->options.out = text;
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option shared_options[] = {
    {"resume", RESUME, NULL, 0, "go on with unfinished work: give its folder as the SCENARIO, or with --out"},
    {0},
};
static const struct argp_child children[] = {
    {&sn_scenario_argp},
    {&sn_output_argp},
    {&sn_folder_argp},
    {&sn_placement_argp, 0, "Placement, which never changes a result (sweep and limit default to in process):", 1},
    {0},
};
const struct argp sn_invocation_argp = {shared_options, parse, .children = children};

void sn_invocation_choose(sn_invocation *invocation, const char *name, const char *text)
{
    g_ptr_array_add(invocation->choices, (void *)name);
    g_ptr_array_add(invocation->choices, (void *)text);
}

static error_t parse_study(int key, char *text, struct argp_state *state)
{
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = asked;
        asked->varied = g_ptr_array_new();
        asked->choices = g_ptr_array_new();
    } else if (key == VARY) {
        g_ptr_array_add(asked->varied, text);
    } else if (key >= CRITERION && key <= SHOW) {
        sn_invocation_choose(asked, (const char *[]){"criterion", "precision", "max_trials", "show"}[key - CRITERION],
                             text);
    } else if (key == ARGP_KEY_END) {
        asked->placement.no_guests = true;
        if (asked->placement.guests) {
            argp_error(state, SN_NO_GUESTS "; leave out --guests");
        }
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option study_options[] = {
    {"vary", VARY, "KEY=VALUES", 0, "an axis of the grid: A,B,C as in a YAML list, FROM:TO:STEP or FROM:TO:xFACTOR"},
    {"criterion", CRITERION, "TEST", 0,
     "what counts as success: a yes-or-no measure, an outcome, or tests such as 'settled and rms_error_db<1'"},
    {"precision", PRECISION, "[NAME=]HALF", 0,
     "double each point's trials until the 95% interval of its success share, or of NAME, has this half width"},
    {"max-trials", MAX_TRIALS, "N", 0, "where --precision gives up (default 16384, or 4 times the scenario's)"},
    {"show", SHOW, "NAME,...", 0, "the measures to print in the table; sweep.csv holds them all"},
    {0},
};
static const struct argp_child study_children[] = {{&sn_invocation_argp}, {0}};
const struct argp sn_study_argp = {study_options, parse_study, .children = study_children};

static void say(void *context, const char *words)
{
    g_autoptr(GString) text = g_string_new(words);
    sn_say(&((sn_invocation *)context)->options, text);
}

static void show_progress(void *context, const atomic_uint_fast64_t *done, double total)
{
    sn_invocation *asked = context;
    if (!done) {
        sn_progress_stop(&asked->bar);
    } else {
        sn_progress_start(&asked->bar, done, total, asked->options.quiet || asked->live.show.watch);
    }
}

static sn_status prepare_live(void *context, sn_experiment *experiment, sn_error *err)
{
    sn_invocation *asked = context;
    return sn_live_prepare(&asked->live, experiment, &asked->placement, asked->request.one_trial, err);
}

static sn_status open_nodes(void *context, uint32_t nodes, json_t *summary, GString *text, sn_error *err)
{
    sn_invocation *asked = context;
    const char *folder = sn_sink_path(asked->request.sink);
    if (sn_has_events(folder)) {
        return sn_fail(err, SN_BAD_INPUT, "the run in %s was free or had guests, so it cannot go on; start a new one",
                       folder);
    }
    asked->live.folder = folder;
    asked->live.summary = summary;
    asked->runner = sn_runner_open(&asked->placement, nodes, err);
    if (asked->runner) {
        sn_runner_describe(asked->runner, json_object_get(summary, "run"), text);
    }
    return err->status;
}

static sn_status run_on_nodes(void *context, sn_job *job, sn_error *err)
{
    sn_invocation *asked = context;
    if (asked->live.experiment) {
        job->live = job->resumed ? NULL : &asked->live; /* a resumed run has no record of its beginning */
        sn_show_attach(&asked->live.show, job);
    }
    sn_runner_run(asked->runner, job, err);
    sn_show_end(&asked->live.show);
    return err->status;
}

static void close_nodes(void *context, json_t *summary, sn_error *err)
{
    sn_invocation *asked = context;
    sn_runner_account(asked->runner, json_object_get(summary, "run"));
    g_clear_pointer(&asked->runner, sn_runner_close);
    if (asked->live.experiment) {
        sn_live_finish(&asked->live, asked->live.experiment, err);
    }
}

void sn_invocation_prepare(sn_invocation *invocation)
{
    invocation->request.sink = sn_sink_folder(invocation->options.out);
    invocation->request.observer = (sn_observer){invocation, say, show_progress, sn_report_write};
}

sn_status sn_invocation_end(sn_invocation *invocation, json_t *summary, const sn_error *err)
{
    if (summary && err->status == SN_OK) {
        const char *folder = sn_sink_path(invocation->request.sink);
        g_autoptr(GString) text = g_string_new(NULL);
        sn_live_describe(summary, text);
        g_string_append_printf(text, "Fingerprint %s\nResults are in %s\n", sn_json_text(summary, "fingerprint"),
                               folder);
        sn_append_report_path(folder, text);
        sn_say(&invocation->options, text);
    }
    if (summary) {
        sn_say_json(&invocation->options, summary);
    }
    json_decref(summary);
    sn_sink_free(invocation->request.sink);
    sn_options_clear(&invocation->options);
    g_clear_pointer(&invocation->varied, g_ptr_array_unref);
    g_clear_pointer(&invocation->choices, g_ptr_array_unref);
    return err->status;
}

/* Turns `--resume FOLDER` into `FOLDER/scenario.yaml --out FOLDER --resume`, with the folder's own shard. The caller
 * frees the result, which the options now point to. */
static char *resume_folder(sn_invocation *asked, const char *command, sn_error *err)
{
    sn_options *options = &asked->options;
    if (!g_file_test(options->scenario, G_FILE_TEST_IS_DIR)) {
        if (!options->out) {
            sn_fail(err, SN_BAD_INPUT, "--resume needs the %s's folder, as in 'sirnet %s --resume runs/cell-1'",
                    command, command);
        }
        return NULL;
    }
    if (options->out || options->settings->len) {
        sn_fail(err, SN_BAD_INPUT, "a resumed %s keeps its folder and its settings; leave out --out and --set",
                command);
    }
    options->out = options->scenario;
    char *saved = g_build_filename(options->out, "scenario.yaml", NULL);
    if (!g_file_test(saved, G_FILE_TEST_EXISTS)) {
        sn_fail(err, SN_BAD_INPUT, "no %s has begun in %s; run its scenario afresh", command, options->out);
    }
    options->scenario = saved;
    sn_origin origin;
    g_autoptr(sn_checkpoint) checkpoint = sn_origin_load(options->out, &origin, &(sn_error){0});
    if (checkpoint && !asked->request.shard.count) {
        asked->request.shard = origin.shard;
    }
    return saved;
}

static const char *const *as_list(GPtrArray *texts)
{
    g_ptr_array_add(texts, NULL);
    return (const char *const *)texts->pdata;
}

sn_status sn_invoke(sn_invocation *invocation, const char *command, sn_pipeline *entry, sn_error *err)
{
    sn_request *request = &invocation->request;
    sn_placement *placement = &invocation->placement;
    g_autofree char *saved = request->resume ? resume_folder(invocation, command, err) : NULL;
    g_autoptr(sn_scenario) scenario = err->status == SN_OK ? sn_options_scenario(&invocation->options, err) : NULL;
    const bool is_study = invocation->varied;
    const bool is_placed = !placement->in_process && (placement->processes || placement->process_option);
    const sn_executor nodes = {invocation, prepare_live, open_nodes, run_on_nodes, close_nodes};
    request->executor = !is_study || is_placed ? &nodes : NULL; /* even in process, a run may be watched */
    request->threads = placement->threads;
    placement->quiet = invocation->options.quiet;
    if (is_study) {
        request->varied = as_list(invocation->varied);
        request->choices = as_list(invocation->choices);
        request->fixed = as_list(invocation->options.settings);
    }
    sn_invocation_prepare(invocation);
    return sn_invocation_end(invocation, scenario ? entry(scenario, request, err) : NULL, err);
}
