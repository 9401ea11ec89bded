/* A rule that is a function of the calling program. It gives the next states; the scenario's rule still says what nodes
 * send. */
#include "experiment/build.h"
#include "experiment/own_rule.h"

#include <string.h>

const sn_key sn_function_keys[] = {
    {"rule.function", SN_TEXT, "the Python or C function that gives the next states; the library records it here"},
    {0},
};

const char *sn_function_of(const sn_experiment *experiment)
{
    const sn_value *function = sn_value_find(experiment->scenario->root, "rule.function");
    return function ? function->text : NULL;
}

/* Each is "KEY" or "KEY=DEFAULT". */
static char **declarations(const char *function)
{
    const char *list = function ? strchr(function, '(') : NULL;
    g_autofree char *words = g_strstrip(g_strdelimit(g_strdup(list ? list : ""), "(),", ' '));
    return g_regex_split_simple(" +", words, G_REGEX_RAW, 0);
}

char **sn_function_parameters(const sn_experiment *experiment)
{
    char **keys = declarations(sn_function_of(experiment));
    for (char **key = keys; *key; key++) {
        (*key)[strcspn(*key, "=")] = '\0';
    }
    return keys;
}

static void read_parameter(sn_experiment *experiment, const char *declaration)
{
    sn_scenario *scenario = experiment->scenario;
    const char *reserved[] = {"name", "formula", "function", "decay", "compensate", "state", NULL};
    g_auto(GStrv) parts = g_strsplit(declaration, "=", 2);
    const char *path = sn_format(scenario, "rule.%s", parts[0]);
    if (g_strv_contains(reserved, parts[0])) {
        sn_reject(scenario, "rule.function", "%s means something else in a scenario; rename that parameter", path);
        return;
    }
    if (!sn_rule_takes(experiment->rule, parts[0])) {
        sn_key *keys = sn_new(scenario, sn_key, 2);
        keys[0] = (sn_key){path, SN_NUMBER, "a number for the function", .low = SN_UNBOUNDED};
        sn_allow(scenario, keys);
    }
    if (parts[1]) {
        sn_default(scenario, path, "%s", parts[1]);
    }
    sn_number(scenario, path);
}

static void drop_traits(sn_experiment *experiment, unsigned traits)
{
    sn_rule *rule = sn_keep(experiment->scenario, g_memdup2(experiment->rule, sizeof *rule));
    rule->traits &= ~traits;
    experiment->rule = rule;
}

void sn_read_function(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    if (!sn_value_find(scenario->root, "rule.function")) {
        return;
    }
    sn_allow(scenario, sn_function_keys);
    const char *function = sn_text(scenario, "rule.function");
    if (!scenario->context || !scenario->context->calls_functions) {
        sn_reject(scenario, "rule.function",
                  "the rule is a program's function, %.100s, whose answers are not recorded, so this cannot be run or "
                  "replayed without it; pass the function again, as rule= in Python, or remove this line",
                  function);
    } else if (sn_has(scenario, "rule.decay")) {
        sn_reject(scenario, "rule.decay", "rule.decay does not act on a function; scale its step by the slot yourself");
    }
    g_auto(GStrv) parameters = declarations(function);
    for (char **parameter = parameters; *parameter; parameter++) {
        read_parameter(experiment, *parameter);
    }
    if (experiment->rule->traits) { /* these set the goal by which trials are judged */
        drop_traits(experiment, SN_TRAIT_CONSTANT | SN_TRAIT_LINEAR | SN_TRAIT_RAISED_GOAL | SN_TRAIT_FIXED_STEP);
    }
    experiment->plan.links->whole_reports = true;
    experiment->random = true; /* for all we know */
    sn_note(experiment, "The rule is a program's function. Its answers are not recorded, so these results cannot be "
                        "replayed without it.");
}

void sn_finish_function(sn_experiment *experiment)
{
    if (sn_function_of(experiment) && experiment->rule->traits) {
        drop_traits(experiment, UINT_MAX);
    }
}
