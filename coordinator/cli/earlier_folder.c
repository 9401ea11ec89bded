/* What the command makes of a folder that an earlier one wrote: to resume it, or to run its scenario again. */
#include "cli/invocation.h"
#include "record/recording.h"
#include "study/rows.h"
#include "util/threads.h"

char *sn_local_placement_words(const sn_placement *placement)
{
    if (placement->threads) {
        return g_strdup_printf("--threads %u", placement->threads);
    }
    if (placement->in_process) {
        return g_strdup("--in-process");
    }
    if (placement->launcher || placement->listen || !(placement->processes || placement->restart)) {
        return NULL;
    }
    if (!placement->processes) {
        return g_strdup("--on-failure restart");
    }
    return g_strdup_printf("--processes %u%s", placement->processes, placement->restart ? " --on-failure restart" : "");
}

static uint32_t number_after(const char *words, const char *option)
{
    const char *at = strstr(words, option);
    return at ? (uint32_t)g_ascii_strtoull(at + strlen(option), NULL, 10) : 0;
}

static void restore_placement(sn_placement *placement, const char *words)
{
    if (!placement->in_process && !placement->process_option) {
        placement->threads = SN_MIN(number_after(words, "--threads"), SN_MAX_THREADS);
        placement->in_process = placement->threads || strstr(words, "--in-process");
        placement->processes = number_after(words, "--processes");
        placement->restart = strstr(words, "restart");
        placement->process_option = placement->processes || placement->restart ? "processes" : NULL;
    }
}

static json_t *summary_in(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    return json_load_file(path, 0, NULL);
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* With no checkpoint of this version, a folder is complete or else cannot go on. Returns its summary if it is complete.
 */
static json_t *look_without_checkpoint(const sn_options *options, const char *command, sn_error *err)
{
    const char *folder = options->out;
    g_autoptr(json_t) summary = summary_in(folder);
    const char *version = json_string_value(json_object_get(summary, "version"));
    if (json_is_true(json_object_get(summary, "complete"))) {
        const char *kind = json_object_get(summary, "sweep") ? "sweep" : "run";
        sn_say(options, "The %s in %s is complete already.\n", holds(folder, "limit.csv") ? "search" : kind, folder);
        return g_steal_pointer(&summary);
    }
    if (version && sn_json_get(summary, "format") < SN_FORMAT) {
        g_autoptr(GString) text = g_string_new(NULL);
        sn_append_path(text, options->scenario);
        sn_fail(err, SN_BAD_INPUT,
                "sirnet %.20s began %s, and only that version can go on with it; to start again in a new folder, give: "
                "sirnet %s%s",
                version, folder, command, text->str);
    }
    return NULL;
}

static void take_origin(sn_invocation *asked, const sn_origin *origin, const char *command, sn_error *err)
{
    const char *began = strcmp(origin->kind, "search") == 0 ? "limit" : origin->kind;
    const bool is_known = g_strv_contains((const char *[]){"run", "sweep", "limit", NULL}, began);
    if (is_known && strcmp(began, command) != 0 && (strcmp(command, "run") == 0 || strcmp(command, "sweep") == 0)) {
        sn_fail(err, SN_BAD_INPUT, "%s holds a %s; give it to 'sirnet %s --resume'", asked->options.out, origin->kind,
                began);
    }
    restore_placement(&asked->placement, origin->placement);
}

char *sn_resume_folder(sn_invocation *asked, const char *command, json_t **complete, sn_error *err)
{
    sn_options *options = &asked->options;
    const bool folder_alone = g_file_test(options->scenario, G_FILE_TEST_IS_DIR);
    char *saved = NULL;
    if (!options->out && !g_file_test(options->scenario, G_FILE_TEST_EXISTS)) {
        sn_fail(err, SN_BAD_INPUT,
                "there is no folder %s; check the path, or if the %s was stopped before it made its folder, repeat its "
                "command",
                options->scenario, command);
    } else if (!folder_alone && !options->out) {
        sn_fail(err, SN_BAD_INPUT, "--resume needs the %s's folder, as in 'sirnet %s --resume runs/cell-1'", command,
                command);
    } else if (folder_alone && (options->out || options->settings->len)) {
        sn_fail(err, SN_BAD_INPUT, "a resumed %s keeps its folder and its settings; leave out --out and --set",
                command);
    } else if (folder_alone && !holds(options->scenario, "scenario.yaml")) {
        sn_fail(err, SN_BAD_INPUT, "no %s has begun in %s; give its scenario, with that folder as --out, and --resume",
                command, options->scenario);
    } else if (folder_alone) {
        options->out = options->scenario;
        options->scenario = saved = g_build_filename(options->out, "scenario.yaml", NULL);
    }
    sn_origin origin;
    g_autoptr(sn_checkpoint) checkpoint = err->status ? NULL : sn_origin_load(options->out, &origin, &(sn_error){0});
    if (checkpoint) {
        take_origin(asked, &origin, command, err);
        asked->shard = folder_alone && !asked->shard.count ? origin.shard : asked->shard;
    } else if (saved) {
        *complete = look_without_checkpoint(options, command, err);
    }
    return saved;
}

void sn_note_partial_folder(const sn_invocation *asked)
{
    g_autofree char *name = g_path_get_basename(asked->options.scenario);
    if (strcmp(name, "scenario.yaml") != 0 || asked->request.one_trial || asked->shard.count) {
        return;
    }
    g_autofree char *folder = g_path_get_dirname(asked->options.scenario);
    g_autoptr(json_t) summary = summary_in(folder);
    json_t *run = json_object_get(summary, "run");
    json_t *sweep = json_object_get(summary, "sweep");
    g_autofree char *option = NULL;
    int index;
    int count;
    if (json_unpack(sweep ? sweep : run, "{s[ii]}", "shard", &index, &count) == 0) {
        option = g_strdup_printf("--shard %d/%d", index, count);
    } else if (json_unpack(run, "{si}", "only_trial", &index) == 0) {
        option = g_strdup_printf("--trial %d", index);
    }
    if (option) {
        sn_say(&asked->options,
               "Note: %s was run with %s. This runs the whole; add that option for the same fingerprint.\n", folder,
               option);
    }
}
