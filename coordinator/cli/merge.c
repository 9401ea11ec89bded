#include "study/merge.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "plugin/program.h"
#include "study/results.h"

typedef struct request {
    sn_options options;
    char **folders;
    size_t count;
} request;

static error_t parse(int key, G_GNUC_UNUSED char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = &asked->options;
    } else if (key == ARGP_KEY_ARGS) {
        asked->folders = state->argv + state->next;
        asked->count = (size_t)(state->argc - state->next);
    } else if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "give the folder of each shard");
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_child children[] = {{&sn_output_argp}, {&sn_folder_argp}, {&sn_plugin_argp}, {0}};
static const struct argp merge_argp = {
    NULL,
    parse,
    "SHARD...",
    "Joins the folders of 'sirnet sweep --shard I/N' into the one that the whole sweep would have written.\v"
    "Example:\n  sirnet merge shards/* --out whole",
    children,
};

sn_status sn_command_merge(int argc, char **argv, sn_error *err)
{
    request asked = {0};
    argp_parse(&merge_argp, argc, argv, 0, NULL, &asked);
    g_auto(sn_shards) shards;
    if (sn_shards_check(&shards, &sn_program_context, asked.folders, asked.count, err) != SN_OK) {
        return err->status;
    }
    g_auto(sn_folder) folder;
    if (sn_folder_make(&folder, asked.options.out, "merged", err) != SN_OK) {
        return err->status;
    }
    g_autoptr(sn_ledger) whole = sn_ledger_open(shards.study, folder.path, (sn_shard){0}, false, err);
    if (!whole) {
        return err->status;
    }
    g_autoptr(json_t) summary = sn_study_summary(shards.study);
    json_object_set_new(summary, "run", json_pack("{si}", "shards", (int)shards.count));
    g_autoptr(GString) text = g_string_new(NULL);
    sn_tell_study(shards.study, text);
    if (sn_shards_merge(&shards, whole, err) == SN_BAD_INPUT) {
        sn_folder_empty(folder.path);
        return err->status;
    }
    sn_sweep_conclude(whole, summary, text, err);
    sn_say(&asked.options, text);
    sn_say_json(&asked.options, summary);
    return err->status;
}
