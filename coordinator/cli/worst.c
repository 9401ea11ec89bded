#include "cli/commands.h"
#include "cli/invocation.h"

enum { MAX_LOSSES = 0x600, MAX_IDLE, BUDGET, CRITERION, MAXIMISE };

static error_t parse_choice(int key, char *text, struct argp_state *state)
{
    static const char *const names[] = {"max_losses", "max_idle", "budget", "criterion", "maximise"};
    if (key < MAX_LOSSES || key > MAXIMISE) {
        return ARGP_ERR_UNKNOWN;
    }
    sn_invocation_choose(state->input, names[key - MAX_LOSSES], text);
    return 0;
}

static const struct argp_option bound_options[] = {
    {"max-losses", MAX_LOSSES, "L", 0, "where there is loss, the most messages that a link loses in a row (default 2)"},
    {"max-idle", MAX_IDLE, "P", 0, "under a random schedule, the most slots in a row that a node is idle (default 2)"},
    {"budget", BUDGET, "WORK", 0,
     "roughly the multiplications that a search may spend (default 1e9; for each value of a limit, 1e8)"},
    {0},
};
const struct argp sn_worst_argp = {bound_options, parse_choice};

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_invocation *asked = state->input;
    if (key != ARGP_KEY_INIT) {
        return parse_choice(key, text, state);
    }
    state->child_inputs[0] = state->child_inputs[1] = state->child_inputs[2] = &asked->options;
    state->child_inputs[3] = asked;
    asked->varied = g_ptr_array_new();
    asked->choices = g_ptr_array_new();
    return 0;
}

static const struct argp_option worst_options[] = {
    {"criterion", CRITERION, "TEST", 0, "what counts as success, as for 'sirnet sweep'"},
    {"maximise", MAXIMISE, "COLUMN", 0, "seek the largest value of a column of trials.csv, in place of a failure"},
    {"maximize", 0, NULL, OPTION_ALIAS | OPTION_HIDDEN},
    {0},
};
static const struct argp_child children[] = {
    {&sn_scenario_argp}, {&sn_output_argp}, {&sn_folder_argp}, {&sn_worst_argp}, {0}};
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
    sn_invocation asked = {0};
    argp_parse(&worst_argp, argc, argv, 0, NULL, &asked);
    return sn_invoke(&asked, "worst", sn_pipeline_worst, err);
}
