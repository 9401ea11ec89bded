#include "cli/invocation.h"

#include "cli/interrupt.h"
#include "plugin/program.h"
#include "report/report.h"

error_t sn_parse_work(int key, char *text, struct argp_state *state)
{
    static const char *const choices[] = {"criterion",  "precision", "max_trials", "show",          "compare",
                                          "find",       "share",     "tolerance",  "max_doublings", "worst",
                                          "max_losses", "max_idle",  "budget",     "maximise"};
    _Static_assert(SN_COUNT(choices) == SN_OPT_MAXIMISE - SN_OPT_CRITERION + 1, "a name for each key");
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT && state->child_inputs) {
        state->child_inputs[0] = asked;
    } else if (key == SN_OPT_RESUME) {
        asked->resume = true;
    } else if (key == SN_OPT_SHARD) {
        sn_option_shard(state, text, &asked->shard);
    } else if (key == SN_OPT_VARY) {
        g_ptr_array_add(asked->varied, text);
    } else if (key >= SN_OPT_CRITERION && key <= SN_OPT_MAXIMISE) {
        g_ptr_array_add(asked->choices, (char *)choices[key - SN_OPT_CRITERION]);
        g_ptr_array_add(asked->choices, text ? text : "true");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = &asked->options;
        state->child_inputs[2] = &asked->placement;
    } else if (key == ARGP_KEY_ARG && asked->resume && asked->options.scenario && !asked->options.out) {
        asked->options.out = text;
    } else if (key == ARGP_KEY_END && asked->placement.no_guests && asked->placement.guests) {
        argp_error(state, SN_NO_GUESTS "; leave out --guests");
    } else {
        return sn_parse_work(key, text, state);
    }
    return 0;
}

static const struct argp_option shared_options[] = {
    {"resume", SN_OPT_RESUME, NULL, 0, "go on with unfinished work: give its folder as the SCENARIO, or with --out"},
    {0},
};
static const struct argp_child children[] = {
    {&sn_scenario_argp},
    {&sn_folder_argp},
    {&sn_placement_argp, 0,
     "Placement, which never changes a result (by default all trials run in process, and the first of a run also as a "
     "process for each node):",
     1},
    {0},
};
const struct argp sn_invocation_argp = {shared_options, parse, .children = children};

static const struct argp_option study_options[] = {
    {"vary", SN_OPT_VARY, "KEY=VALUES", 0,
     "an axis of the grid: A,B,C as in a YAML list, FROM:TO:STEP or FROM:TO:xFACTOR"},
    {"criterion", SN_OPT_CRITERION, "TEST", 0,
     "what counts as success: a yes-or-no measure, an outcome, or tests such as 'settled and rms_error_db<1'"},
    {"precision", SN_OPT_PRECISION, "[NAME=]HALF", 0,
     "double each point's trials until the 95% interval of its success share, or of NAME, has this half width"},
    {"max-trials", SN_OPT_MAX_TRIALS, "N", 0, "where --precision gives up (default 16384, or 4 times the scenario's)"},
    {"show", SN_OPT_SHOW, "NAME,...", 0, "the measures to print in the table; sweep.csv holds them all"},
    {0},
};
static const struct argp_child study_children[] = {{&sn_invocation_argp}, {0}};
const struct argp sn_study_argp = {study_options, sn_parse_work, .children = study_children};

static void say(void *context, const char *words)
{
    sn_invocation *asked = context;
    sn_progress_stop(&asked->bar);
    sn_say(&asked->options, "%s", words);
}

static void show_progress(void *context, const atomic_uint_fast64_t *done, double total)
{
    sn_invocation *asked = context;
    const bool quiet = asked->options.quiet || (done && asked->live.show.watch);
    sn_progress_start(&asked->bar, done ? NULL : "writing the results", done, total, quiet);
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
    return asked->shard.count && asked->live.experiment &&
           sn_shard_trials(asked->shard, 1, asked->live.experiment->trials).count == 0;
}

static sn_status open_nodes(void *context, uint32_t nodes, json_t *summary, GString *text, sn_error *err)
{
    sn_invocation *asked = context;
    const char *folder = sn_sink_path(asked->request.sink);
    g_autofree char *events = g_build_filename(folder, SN_EVENTS_FILE, NULL);
    if (g_file_test(events, G_FILE_TEST_EXISTS)) {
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
    if (!asked->runner) {
        return err->status;
    }
    sn_runner_describe(asked->runner, run, text);
    if (is_default_placement(asked) && asked->live.experiment->trials > 1 && !asked->request.one_trial) {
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
        sn_run_first_as_processes(asked, job, err);
    } else {
        sn_runner_run(asked->runner, job, err);
    }
    sn_show_end(&asked->live.show);
    return err->status;
}

static void close_nodes(void *context, G_GNUC_UNUSED json_t *summary, sn_error *err)
{
    sn_invocation *asked = context;
    g_clear_pointer(&asked->runner, sn_runner_close);
    sn_live_finish(&asked->live, err);
    sn_interrupt_within(SN_WHILE_WORKING);
}

sirnet_context *sn_invocation_begin(sn_invocation *invocation)
{
    invocation->request.observer = (sn_observer){invocation, say, show_progress};
    sn_progress_start(&invocation->bar, "preparing", NULL, 0, invocation->options.quiet);
    return sn_command_context(&sn_program_context, &invocation->request);
}

static void say_last_words(const sn_options *options, const json_t *summary, const char *folder)
{
    const double agreed_trial = sn_json_get(json_object_get(summary, "run"), "agreed_trial");
    if (!isnan(agreed_trial)) {
        sn_say(options, "Trial %.0f ran both as processes and in process, and the two agree.\n", agreed_trial);
    }
    g_autoptr(GString) text = g_string_new(NULL);
    sn_live_describe(summary, text);
    g_string_append_printf(text, "Fingerprint %s\nResults are in %s\n", sn_json_text(summary, "fingerprint"), folder);
    sn_append_report_path(folder, text);
    sn_say(options, "%s", text->str);
}

sn_status sn_invocation_end(sn_invocation *invocation, sirnet_context *context, sirnet_results *results, sn_error *err)
{
    sn_progress_stop(&invocation->bar);
    const json_t *summary = sn_results_json(results);
    if (sn_take_failure(context, err) == SN_OK && summary) {
        say_last_words(&invocation->options, summary, sn_sink_path(invocation->request.sink));
    }
    sn_say_json(&invocation->options, summary);
    sirnet_results_free(results);
    return err->status;
}

/* NULL if there are none. */
static const char *const *as_list(GPtrArray *texts)
{
    g_ptr_array_add(texts, NULL);
    return texts->len > 1 ? (const char *const *)texts->pdata : NULL;
}

sn_status sn_invoke(const char *command, sn_work *work, const struct argp *argp, int argc, char **argv, sn_error *err)
{
    const bool is_run = work == sirnet_run;
    g_autoptr(GPtrArray) varied = g_ptr_array_new();
    g_autoptr(GPtrArray) choices = g_ptr_array_new();
    sn_invocation asked = {.placement.no_guests = !is_run, .varied = varied, .choices = choices};
    argp_parse(argp, argc, argv, 0, NULL, &asked);
    g_autoptr(GPtrArray) settings = asked.options.settings;
    g_autoptr(json_t) complete = NULL;
    g_autofree char *saved = asked.resume ? sn_resume_folder(&asked, command, &complete, err) : NULL;
    if (!asked.resume) {
        sn_note_partial_folder(&asked);
    } else if (complete) {
        say_last_words(&asked.options, complete, asked.options.out);
        sn_say_json(&asked.options, complete);
    }
    if (complete || err->status != SN_OK) {
        return err->status;
    }

    g_autoptr(sirnet_context) context = sn_invocation_begin(&asked);
    g_autoptr(sirnet_scenario) scenario = sn_scenario_handle(context, sn_options_scenario(&asked.options, err));
    sn_placement *placement = &asked.placement;
    placement->quiet = asked.options.quiet;
    g_autofree char *placement_words = sn_local_placement_words(placement);
    const bool is_placed = !placement->in_process && (placement->processes || placement->process_option);
    const sn_executor nodes = {&asked, prepare_live, open_nodes, run_on_nodes, close_nodes};
    asked.request.executor = is_run || is_placed ? &nodes : NULL; /* even in process, a run may be watched */
    asked.request.placement = placement_words;
    asked.request.fixed = as_list(settings);
    const sirnet_options options = {.size = sizeof options,
                                    .threads = placement->threads,
                                    .resume = asked.resume,
                                    .folder = asked.options.out,
                                    .vary = as_list(varied),
                                    .choices = as_list(choices),
                                    .shard = asked.shard.index,
                                    .shards = asked.shard.count};
    return sn_invocation_end(&asked, context, work(scenario, &options), err);
}
