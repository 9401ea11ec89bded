/* The model's named quantities, for rules outside the engine. */
#include "experiment/experiment.h"

#include <string.h>

const double *sn_quantity_values(const sn_experiment *experiment, const char *name, sn_block block)
{
    const sn_quantity *quantity = experiment->quantities;
    while (strcmp(quantity->name, name) != 0) {
        quantity++;
    }
    if (quantity->op == SN_OP_STATE || quantity->op == SN_OP_OUTPUT || quantity->op == SN_OP_FIELD) {
        const double *array = quantity->op == SN_OP_STATE    ? block.state
                              : quantity->op == SN_OP_OUTPUT ? block.output
                                                             : block.field;
        return array + quantity->argument * block.stride;
    }
    sn_formula formula = {0};
    sn_formula_compile(name, experiment->quantities, &formula);
    sn_rule_plan rule = {.data = formula.program, .n_data = formula.length};
    sn_plan plan = *block.plan;
    plan.rule = &rule;
    block.plan = &plan;
    SN_SIMD_PICK(sn_formula_step)(&block);
    return block.next;
}
