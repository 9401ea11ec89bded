#include "cli/commands.h"
#include "experiment/experiment.h"
#include "experiment/formula/formula.h"
#include "plugin/program.h"

#include <argp.h>
#include <math.h>
#include <string.h>

static void print_rule(const sn_model *model, const sn_rule *rule)
{
    printf("  %s%s%s%s: %s\n", rule->name, rule->alias ? " or " : "", rule->alias ? rule->alias : "",
           strcmp(rule->name, model->rule) == 0 ? " (default)" : "", rule->summary);
    for (size_t i = 0; i < sn_rule_parameter_count(rule); i++) {
        const sn_parameter *parameter = &rule->parameters[i];
        const char *units[] = {
            [SN_PLAIN] = "", [SN_WATTS] = ", in W (or _mw)", [SN_PER_WATT] = ", in 1/W (or _per_mw)"};
        printf("      %-16s %s%s", parameter->key, parameter->help, units[parameter->unit]);
        printf(isnan(parameter->fallback) ? "\n" : " (default %g)\n", parameter->fallback);
    }
    const sn_quantity *quantity = rule->is_formula ? model->quantities : NULL;
    for (; quantity && quantity->name; quantity++) {
        printf("      %-16s in the formula: %s\n", quantity->name, quantity->help);
    }
}

sn_status sn_command_rules(int argc, char **argv, G_GNUC_UNUSED sn_error *err)
{
    const struct argp_child children[] = {{&sn_plugin_argp}, {0}};
    argp_parse(&(struct argp){.doc = "Lists each model's update rules and their parameters.", .children = children},
               argc, argv, 0, NULL, NULL);
    for (size_t m = 0; sn_model_at(m); m++) {
        const sn_model *model = sn_model_at(m);
        printf("%s%s: %s\n", m ? "\n" : "", model->name, model->summary);
        for (size_t r = 0; sn_context_rule_at(&sn_program_context, r); r++) {
            if (strcmp(sn_context_rule_at(&sn_program_context, r)->model, model->name) == 0) {
                print_rule(model, sn_context_rule_at(&sn_program_context, r));
            }
        }
    }
    return SN_OK;
}
