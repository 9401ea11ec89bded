#include "cli/commands.h"
#include "cli/invocation.h"

static const struct argp_option bound_options[] = {
    {"max-losses", SN_OPT_MAX_LOSSES, "L", 0,
     "where there is loss, the most messages that a link loses in a row (default 2)"},
    {"max-idle", SN_OPT_MAX_IDLE, "P", 0,
     "under a random schedule, the most slots in a row that a node is idle (default 2)"},
    {"budget", SN_OPT_BUDGET, "WORK", 0,
     "roughly the multiplications that a search may spend (default 1e9; for each value of a limit, 1e8)"},
    {0},
};
const struct argp sn_worst_argp = {bound_options, sn_parse_work};

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_invocation *asked = state->input;
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[1] = state->child_inputs[2] = &asked->options;
    }
    return sn_parse_work(key, text, state);
}

static const struct argp_option worst_options[] = {
    {"criterion", SN_OPT_CRITERION, "TEST", 0, "what counts as success, as for 'sirnet sweep'"},
    {"maximise", SN_OPT_MAXIMISE, "COLUMN", 0,
     "seek the largest value of a column of trials.csv, in place of a failure"},
    {"maximize", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN},
    {0},
};
static const struct argp_child children[] = {{&sn_worst_argp}, {&sn_scenario_argp}, {&sn_folder_argp}, {0}};
static const struct argp worst_argp = {
    worst_options,
    parse,
    NULL,
    "Takes the scenario's delays, losses and schedule as bounds. Finds a pattern within them that breaks the rule, or "
    "proves that none can.\v"
    "Examples:\n"
    "  sirnet worst cell.yaml --set 'links.delay={uniform: [0, 4]}'\n"
    "  sirnet worst cell.yaml --set links.loss=0.1 --maximise settled_slot",
    children,
};

sn_status sn_command_worst(int argc, char **argv, sn_error *err)
{
    return sn_invoke("worst", sirnet_worst, &worst_argp, argc, argv, err);
}
