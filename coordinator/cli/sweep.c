#include "cli/commands.h"
#include "cli/invocation.h"
#include "study/axes.h"

#include <string.h>

enum { COMPARE = 0x500, SHARD };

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
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = asked;
    } else if (key == COMPARE) {
        sn_invocation_choose(asked, "compare", text);
    } else if (key == SHARD) {
        parse_shard(state, text, &asked->request.shard);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

static const struct argp_option sweep_options[] = {
    {"compare", COMPARE, "KEY", 0, "the varied key whose values get paired differences (default: rule)"},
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

sn_status sn_command_sweep(int argc, char **argv, sn_error *err)
{
    sn_invocation asked = {0};
    argp_parse(&sweep_argp, argc, argv, 0, NULL, &asked);
    return sn_invoke(&asked, "sweep", sn_pipeline_sweep, err);
}
