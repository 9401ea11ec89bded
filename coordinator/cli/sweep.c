#include "cli/commands.h"
#include "cli/progress.h"
#include "cli/resume.h"
#include "cli/study_options.h"
#include "study/crew.h"
#include "study/results.h"
#include "study/rows.h"

#include <string.h>

enum { COMPARE = 0x500, RESUME, SHARD };

typedef struct request {
    sn_study_options options;
    bool resume;
    sn_shard shard;
} request;

static void parse_shard(struct argp_state *state, char *text, sn_shard *shard)
{
    char *slash = strchr(text, '/');
    if (!slash) {
        argp_error(state, "--shard is '%s'; write I/N, from 0/4 to 3/4 for four shards", text);
        return;
    }
    g_autofree char *index = g_strndup(text, (size_t)(slash - text));
    shard->count = (uint32_t)sn_option_count(state, "the N of --shard I/N", slash + 1, 1, SN_MAX_POINTS);
    shard->index = (uint32_t)sn_option_count(state, "the I of --shard I/N", index, 0, shard->count - 1);
}

static error_t parse(int key, char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = &asked->options;
    } else if (key == COMPARE) {
        sn_study_options_choose(&asked->options, "compare", text);
    } else if (key == RESUME) {
        asked->resume = true;
    } else if (key == SHARD) {
        parse_shard(state, text, &asked->shard);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option sweep_options[] = {
    {"compare", COMPARE, "KEY", 0, "the varied key whose values get paired differences (default: rule)"},
    {"resume", RESUME, NULL, 0, "go on with the sweep in --out, or in the folder given in place of the scenario"},
    {"shard", SHARD, "I/N", 0, "run every Nth point, from point I; 'sirnet merge' joins shards 0 to N-1"},
    {0},
};
static const struct argp_child children[] = {{&sn_study_argp}, {0}};
static const struct argp sweep_argp = {
    sweep_options,
    parse,
    NULL,
    "Runs a grid of settings on common random numbers, and gives each result with a 95% interval.\v"
    "Examples:\n"
    "  sirnet sweep cell.yaml --vary links.delay=0,1,2,4,8\n"
    "  sirnet sweep cell.yaml --vary rule=fm,log --vary links.loss=0:0.9:0.1 \\\n"
    "      --set trials=1000 --criterion 'settled_slot<100'\n"
    "  sirnet sweep --resume runs/cell-20270102-093000",
    children,
};

/* Whether the folder holds this sweep already, whole or in part. Any other sweep there is a fault. */
static bool reopens(request *asked, const sn_study *study, const json_t *finished, sn_error *err)
{
    const char *folder = asked->options.common.out;
    g_autofree char *identity = NULL;
    sn_shard shard = {0};
    if (!sn_ledger_peek(folder, &identity, &shard)) {
        identity = g_strdup(json_string_value(json_object_get(json_object_get(finished, "sweep"), "identity")));
    }
    if (identity && strcmp(identity, study->identity) != 0) {
        sn_fail(err, SN_BAD_INPUT,
                "%s holds another sweep: the settings, data, plug-ins or version differ; to go on with that one, give "
                "only the folder and --resume, or else choose another --out",
                folder);
    } else if (identity && (shard.index != asked->shard.index || shard.count != asked->shard.count)) {
        sn_fail(err, SN_BAD_INPUT,
                "%s was started with another --shard; give the same, or only the folder and --resume", folder);
    }
    return identity != NULL;
}

static void run_points(const sn_options *options, sn_ledger *ledger, sn_venue *venue, json_t *run, sn_error *err)
{
    const uint32_t done = ledger->scores->len;
    double work = 0;
    for (uint32_t turn = done; turn < sn_shard_size(ledger->shard, ledger->study->sweep->points); turn++) {
        work += ledger->study->work[sn_shard_point(ledger->shard, turn)];
    }
    sn_progress_bar bar;
    sn_progress_start(&bar, work, options->quiet);
    sn_run_points(ledger, venue, &bar.done, err);
    const double seconds = sn_seconds() - bar.started;
    sn_progress_stop(&bar);
    sn_runner_account(venue->runner, run);
    const sn_score before = {0};
    const sn_score *restored = ledger->checkpoint ? g_bytes_get_data(ledger->checkpoint, NULL) : &before;
    double updates = ledger->scores->len > done ? -restored->updates : 0;
    for (size_t turn = done; turn < ledger->scores->len; turn++) {
        updates += sn_ledger_score(ledger, turn)->updates;
    }
    json_object_update_new(run, json_pack("{sf so si sI}", "seconds", seconds, "updates_per_s",
                                          sn_json_number(updates / seconds), "resumed_points", (int)done,
                                          "resumed_trials", (json_int_t)restored->trials));
}

static sn_status run_study(const request *asked, const sn_study *study, const char *folder, bool again, sn_error *err)
{
    const sn_options *options = &asked->options.common;
    g_autoptr(json_t) summary = sn_study_summary(study);
    g_autoptr(GString) text = g_string_new(NULL);
    sn_tell_study(study, text);
    g_auto(sn_venue) venue;
    json_t *run = sn_study_open_venue(&asked->options, study, &venue, summary, text, err);
    g_autoptr(sn_ledger) ledger = run ? sn_ledger_open(study, folder, asked->shard, false, err) : NULL;
    if (!ledger) {
        return err->status;
    }
    const uint32_t points = sn_shard_size(asked->shard, study->sweep->points);
    if (asked->shard.count) {
        g_string_append_printf(text, "Shard %u/%u has %u of the points.\n", asked->shard.index, asked->shard.count,
                               points);
    }
    if (ledger->scores->len) {
        g_string_append_printf(text, "Resuming with %u of %u points done.\n", ledger->scores->len, points);
    }
    sn_say(options, text);
    run_points(options, ledger, &venue, run, err);
    sn_venue_close(&venue);
    if (err->status == SN_BAD_INPUT && !again && !ledger->scores->len) {
        sn_folder_empty(folder);
        return err->status;
    }
    if (sn_sweep_conclude(ledger, summary, text, err) != SN_OK) {
        g_string_append_printf(text, "%u of %u points are done. To go on:\n  sirnet sweep --resume",
                               ledger->scores->len, points);
        sn_append_path(text, folder);
        sn_append_plugins(text, study);
        g_string_append_c(text, '\n');
    }
    sn_say(options, text);
    sn_say_json(options, summary);
    return err->status;
}

static sn_status sweep(request *asked, sn_error *err)
{
    sn_options *options = &asked->options.common;
    g_autofree char *saved = NULL;
    if (asked->resume && !options->out && g_file_test(options->scenario, G_FILE_TEST_IS_DIR)) {
        g_autofree char *identity = NULL;
        options->out = options->scenario;
        saved = g_build_filename(options->out, "scenario.yaml", NULL);
        options->scenario = saved;
        if (!asked->shard.count) {
            sn_ledger_peek(options->out, &identity, &asked->shard);
        }
    } else if (asked->resume && !options->out) {
        return sn_fail(err, SN_BAD_INPUT, "--resume needs the sweep's folder: 'sirnet sweep --resume FOLDER'");
    }
    g_autoptr(sn_sweep) grid = sn_study_options_sweep(&asked->options, sn_limit_options, "limit", err);
    if (grid && !grid->axis_count && !sn_sweep_option(grid, "precision")) {
        return sn_fail(err, SN_BAD_INPUT, "%s: nothing is varied; add --vary KEY=A,B,C, or a 'sweep:' block",
                       options->scenario);
    }
    g_autoptr(sn_study) study =
        grid ? sn_study_new(g_steal_pointer(&grid), NULL, asked->options.placement.threads, err) : NULL;
    if (!study) {
        return err->status;
    }
    g_autoptr(json_t) finished = asked->resume ? sn_complete_summary(options->out) : NULL;
    const bool again = asked->resume && reopens(asked, study, finished, err);
    if (err->status != SN_OK) {
        return err->status;
    }
    if (again && finished) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, "The sweep in %s is complete already.\n", options->out);
        sn_say(options, text);
        sn_say_json(options, finished);
        return SN_OK;
    }
    g_auto(sn_folder) folder = {again ? g_strdup(options->out) : NULL};
    if (!again && sn_folder_make(&folder, options->out, options->scenario, err) != SN_OK) {
        return err->status;
    }
    return run_study(asked, study, folder.path, again, err);
}

sn_status sn_command_sweep(int argc, char **argv, sn_error *err)
{
    request asked = {0};
    argp_parse(&sweep_argp, argc, argv, 0, NULL, &asked);
    sweep(&asked, err);
    sn_study_options_clear(&asked.options);
    return err->status;
}
