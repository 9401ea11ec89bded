#include "api/command.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "plugin/program.h"

static const struct argp_child children[] = {{&sn_scenario_argp}, {0}};
static const struct argp check_argp = {
    .doc = "Validates a scenario and gives the exact answers, without running it.\v"
           "Example:\n  sirnet check cell.yaml --set network.max_power_mw=1",
    .children = children,
};

sn_status sn_command_check(int argc, char **argv, sn_error *err)
{
    sn_options options = {0};
    argp_parse(&check_argp, argc, argv, 0, NULL, &options);
    sn_progress_bar bar = {0};
    sn_progress_start(&bar, "checking", NULL, 0, options.quiet);
    g_autoptr(sirnet_context) context = sn_command_context(&sn_program_context, NULL);
    g_autoptr(sirnet_scenario) scenario = sn_scenario_handle(context, sn_options_scenario(&options, err));
    g_ptr_array_unref(options.settings);
    g_autoptr(sirnet_results) results = sirnet_check(scenario);
    sn_progress_stop(&bar);
    if (results) {
        sn_say(&options, "%s", sirnet_results_text(results));
        sn_say_json(&options, sn_results_json(results));
    }
    return sn_take_failure(context, err);
}
