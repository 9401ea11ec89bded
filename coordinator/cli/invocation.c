#include "cli/invocation.h"

#include "cli/default_placement.h"
#include "cli/earlier_folder.h"
#include "cli/interrupt.h"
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
    {&sn_placement_argp, 0,
     "Placement, which never changes a result (by default all trials run in process, and the first of a run also as a "
     "process for each node):",
     1},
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
    sn_invocation *asked = context;
    g_autoptr(GString) text = g_string_new(words);
    sn_progress_stop(&asked->bar);
    sn_say(&asked->options, text);
}

static void show_progress(void *context, const atomic_uint_fast64_t *done, double total)
{
    sn_invocation *asked = context;
    sn_progress_stop(&asked->bar);
    if (done) {
        sn_progress_start(&asked->bar, done, total, asked->options.quiet || asked->live.show.watch);
    } else {
        sn_progress_wait(&asked->bar, "writing the results", asked->options.quiet);
    }
    sn_interrupt_within(asked->runner && !asked->placement.in_process ? SN_UNTIL_DONE : SN_WHILE_WORKING);
}

static sn_status prepare_live(void *context, sn_experiment *experiment, sn_error *err)
{
    sn_invocation *asked = context;
    return sn_live_prepare(&asked->live, experiment, &asked->placement, asked->request.one_trial, err);
}

/* Of a run whose nodes are open. A live one has no second result to compare with. */
static bool is_default_placement(const sn_invocation *asked)
{
    return !asked->placement.in_process && !asked->placement.process_option && asked->live.experiment &&
           !sn_runner_is_live(asked->runner, asked->live.experiment);
}

static bool is_empty_shard(const sn_invocation *asked)
{
    return asked->request.shard.count && asked->live.experiment &&
           sn_shard_trials(asked->request.shard, 1, asked->live.experiment->trials).count == 0;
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
    json_t *run = json_object_get(summary, "run");
    const bool was_compared = sn_json_get(run, "resumed_trials") > 0;
    if (!asked->placement.process_option && (was_compared || is_empty_shard(asked))) {
        asked->placement.in_process = true;
    }
    sn_interrupt_within(SN_UNTIL_DONE);
    asked->runner = sn_runner_open(&asked->placement, nodes, err);
    if (asked->runner) {
        sn_runner_describe(asked->runner, run, text);
    }
    if (asked->runner && is_default_placement(asked) && asked->live.experiment->trials > 1 &&
        !asked->request.one_trial) {
        g_string_append(text, "They run the first trial; then all the trials run in process.\n");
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
    if (is_default_placement(asked)) {
        sn_run_first_as_processes(&asked->runner, job, &asked->placement, &asked->bar,
                                  json_object_get(asked->live.summary, "run"), err);
    } else {
        sn_runner_run(asked->runner, job, err);
    }
    sn_show_end(&asked->live.show);
    return err->status;
}

static void close_nodes(void *context, json_t *summary, sn_error *err)
{
    sn_invocation *asked = context;
    if (asked->runner) {
        sn_runner_account(asked->runner, json_object_get(summary, "run"));
    }
    g_clear_pointer(&asked->runner, sn_runner_close);
    if (asked->live.experiment) {
        sn_live_finish(&asked->live, asked->live.experiment, err);
    }
    sn_interrupt_within(SN_WHILE_WORKING);
}

void sn_invocation_prepare(sn_invocation *invocation)
{
    invocation->request.sink = sn_sink_folder(invocation->options.out);
    invocation->request.observer = (sn_observer){invocation, say, show_progress, sn_report_write};
    sn_progress_wait(&invocation->bar, "preparing", invocation->options.quiet);
}

sn_status sn_invocation_end(sn_invocation *invocation, json_t *summary, const sn_error *err)
{
    sn_progress_stop(&invocation->bar);
    if (summary && err->status == SN_OK) {
        const char *folder = sn_sink_path(invocation->request.sink);
        g_autoptr(GString) text = g_string_new(NULL);
        sn_describe_agreement(summary, text);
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

static const char *const *as_list(GPtrArray *texts)
{
    g_ptr_array_add(texts, NULL);
    return (const char *const *)texts->pdata;
}

sn_status sn_invoke(sn_invocation *invocation, const char *command, sn_pipeline *entry, sn_error *err)
{
    sn_request *request = &invocation->request;
    sn_placement *placement = &invocation->placement;
    json_t *complete = NULL;
    g_autofree char *saved = request->resume ? sn_resume_folder(invocation, command, &complete, err) : NULL;
    g_autofree char *placement_words = sn_local_placement_words(placement);
    request->placement = placement_words;
    if (!request->resume) {
        sn_note_partial_folder(invocation);
    }
    sn_invocation_prepare(invocation);
    g_autoptr(sn_scenario) scenario =
        err->status == SN_OK && !complete ? sn_options_scenario(&invocation->options, err) : NULL;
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
    return sn_invocation_end(invocation, scenario ? entry(scenario, request, err) : complete, err);
}
