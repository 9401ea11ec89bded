#include "cli/commands.h"
#include "cli/invocation.h"
#include "plugin/program.h"

enum { RESUME = 0x400 };

typedef struct request {
    sn_invocation invocation;
    char **folders;
    size_t count;
} request;

static error_t parse(int key, G_GNUC_UNUSED char *text, struct argp_state *state)
{
    request *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = &asked->invocation.options;
    } else if (key == RESUME) {
        asked->invocation.request.resume = true;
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

static const struct argp_option merge_options[] = {
    {"resume", RESUME, NULL, 0, "start an unfinished merge again, in the folder of --out"},
    {0},
};
static const struct argp_child children[] = {{&sn_output_argp}, {&sn_folder_argp}, {&sn_plugin_argp}, {0}};
static const struct argp merge_argp = {
    merge_options,
    parse,
    "SHARD...",
    "Joins the folders that 'run' or 'sweep' wrote with --shard I/N into the one that the whole would have written.\v"
    "Example:\n  sirnet merge shards/* --out whole",
    children,
};

sn_status sn_command_merge(int argc, char **argv, sn_error *err)
{
    request asked = {0};
    argp_parse(&merge_argp, argc, argv, 0, NULL, &asked);
    sn_invocation_prepare(&asked.invocation);
    json_t *summary =
        sn_pipeline_merge(&sn_program_context, asked.folders, asked.count, &asked.invocation.request, err);
    return sn_invocation_end(&asked.invocation, summary, err);
}
