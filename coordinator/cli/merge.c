#include "cli/commands.h"
#include "cli/invocation.h"
#include "plugin/program.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = &asked->options;
        return 0;
    }
    if (key == ARGP_KEY_NO_ARGS) {
        argp_error(state, "give the folder of each shard");
    }
    return sn_parse_work(key, text, state);
}

static const struct argp_option merge_options[] = {
    {"resume", SN_OPT_RESUME, NULL, 0, "start an unfinished merge again, in the folder of --out"},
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
    sn_invocation asked = {0};
    int first_folder;
    argp_parse(&merge_argp, argc, argv, 0, &first_folder, &asked);
    g_autoptr(sirnet_context) context = sn_invocation_begin(&asked);
    const sirnet_options options = {.size = sizeof options, .resume = asked.resume, .folder = asked.options.out};
    sirnet_results *results = sirnet_merge(context, (const char *const *)argv + first_folder, &options);
    return sn_invocation_end(&asked, context, results, err);
}
