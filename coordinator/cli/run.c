#include "cli/commands.h"
#include "cli/invocation.h"

enum { TRIAL = 0x300, CHECKPOINT };

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = asked;
        state->child_inputs[1] = &asked->live.show;
    } else if (key == TRIAL) {
        asked->request.one_trial = true;
        asked->request.trial = (uint32_t)sn_option_count(state, "--trial", text, 0, SN_MAX_TRIALS - 1);
    } else if (key == CHECKPOINT) {
        asked->request.checkpoint_s = sn_option_seconds(state, "--checkpoint", text, 0.001);
    } else {
        return sn_parse_work(key, text, state);
    }
    return 0;
}

static const struct argp_option run_options[] = {
    {"trial", TRIAL, "N", 0, "run trial N alone, exactly as it ran among the others"},
    {"shard", SN_OPT_SHARD, "I/N", 0, "run part I of N of the trials; 'sirnet merge' joins shards 0 to N-1"},
    {"checkpoint", CHECKPOINT, "SECONDS", 0, "how often to save what --resume needs (default: 10)"},
    {0},
};
static const struct argp_child children[] = {{&sn_invocation_argp}, {&sn_show_argp}, {0}};
static const struct argp run_argp = {
    run_options,
    parse,
    NULL,
    "Runs one experiment and writes its results to a new folder.\v"
    "Examples:\n"
    "  sirnet run cell.yaml\n"
    "  sirnet run cell.yaml --set 'links.delay={uniform: [0, 8]}'\n"
    "  sirnet run cell.yaml --set trials=10000 --in-process --json\n"
    "  sirnet run cell.yaml --hosts lab.hosts --on-failure restart\n"
    "  sirnet run --resume runs/cell-20270102-103000",
    children,
};

sn_status sn_command_run(int argc, char **argv, sn_error *err)
{
    return sn_invoke("run", sirnet_run, &run_argp, argc, argv, err);
}
