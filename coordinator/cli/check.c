#include "api/check.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"

static error_t parse(int key, G_GNUC_UNUSED char *text, struct argp_state *state)
{
    if (key == ARGP_KEY_INIT) {
        state->child_inputs[0] = state->child_inputs[1] = state->input;
    }
    return ARGP_ERR_UNKNOWN;
}

static const struct argp_child children[] = {{&sn_scenario_argp}, {&sn_output_argp}, {0}};
static const struct argp check_argp = {
    NULL,
    parse,
    NULL,
    "Validates a scenario and gives the exact answers, without running it.\v"
    "Example:\n  sirnet check cell.yaml --set network.max_power_mw=1",
    children,
};

sn_status sn_command_check(int argc, char **argv, sn_error *err)
{
    g_auto(sn_options) options = {0};
    argp_parse(&check_argp, argc, argv, 0, NULL, &options);
    sn_progress_bar bar;
    sn_progress_wait(&bar, "checking", options.quiet);
    g_autoptr(sn_scenario) scenario = sn_options_scenario(&options, err);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(json_t) summary = scenario ? sn_check_scenario(scenario, text, err) : NULL;
    sn_progress_stop(&bar);
    if (!summary) {
        return err->status;
    }
    sn_say(&options, text);
    sn_say_json(&options, summary);
    return SN_OK;
}
