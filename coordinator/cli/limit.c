#include "cli/commands.h"
#include "cli/invocation.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[1] = state->input;
    }
    return sn_parse_work(key, text, state);
}

static const struct argp_option limit_options[] = {
    {"find", SN_OPT_FIND, "KEY=FROM:TO", 0, "the key to search, and where; add :STEP to try only multiples of a step"},
    {"share", SN_OPT_SHARE, "SHARE", 0, "the share of trials that must succeed (default 0.95)"},
    {"tolerance", SN_OPT_TOLERANCE, "SHARE", 0, "the bracket's width, relative to its value (default 0.002)"},
    {"max-doublings", SN_OPT_MAX_DOUBLINGS, "N", 0,
     "how often the horizon may double, to tell slow from unstable (default 8)"},
    {"worst", SN_OPT_WORST, NULL, 0, "also find up to where every pattern of delays is safe, and where one is not"},
    {0},
};
static const struct argp_child children[] = {{&sn_study_argp}, {&sn_worst_argp, 0, "With --worst:", 2}, {0}};
static const struct argp limit_argp = {
    limit_options,
    parse,
    NULL,
    "Finds the value of one key at which trials stop succeeding, as a bracket.\v"
    "Examples:\n"
    "  sirnet limit cell.yaml --find links.report_delay=0:16 --set rule.beta=0.3\n"
    "  sirnet limit cell.yaml --find rule.beta=0.1:2 --vary links.report_delay=0:4",
    children,
};

sn_status sn_command_limit(int argc, char **argv, sn_error *err)
{
    return sn_invoke("limit", sirnet_limit, &limit_argp, argc, argv, err);
}
