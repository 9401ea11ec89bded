/* What each model's formulas may refer to. */
#include "experiment/formula/formula.h"
#include "rules/descent.h"

#include <string.h>

/* clang-format off */
#define EVERY_MODEL \
    {"slot", "the current slot, from 0", SN_OP_SLOT}, \
    {"node", "the node's own number, from 0", SN_OP_NODE}, \
    {"nodes", "how many nodes there are", SN_OP_NODES}, \
    {"pi", "3.14159...", .definition = "3.141592653589793"}
/* clang-format on */

static const sn_quantity mobile[] = {
    {"p", "the mobile's power, in W", SN_OP_STATE},
    {"r", "target over reported SIR", .definition = "needed / p"},
    {"sir", "the reported SIR, as a ratio", SN_OP_SIR},
    {"target", "the target SIR, as a ratio", SN_OP_INPUT, SN_IN_TARGET},
    {"needed", "the power that would meet the target: p r, but defined at p = 0 too", SN_OP_NEEDED},
    {"interference", "the reported interference plus noise, in W", SN_OP_REPORTED, SN_REPORTED_INTERFERENCE},
    {"gain", "the reported gain of its own link, with any processing gain", SN_OP_REPORTED, SN_REPORTED_GAIN},
    {"p_reported", "the power at which the report was measured, in W", SN_OP_REPORTED, SN_REPORTED_POWER},
    {"noise", "the receiver's noise, in W", SN_OP_INPUT, SN_IN_BIAS},
    {"p_min", "the least power, in W; 0 if there is no limit", SN_OP_INPUT, SN_IN_LOW},
    {"p_max", "the most power, in W; infinite if there is no limit", SN_OP_INPUT, SN_IN_HIGH},
    EVERY_MODEL,
    {0},
};

static const sn_quantity neuron[] = {
    {"x", "the neuron's state", SN_OP_STATE},
    {"y", "its output, tanh(sigma2 x/2)", SN_OP_OUTPUT},
    {"field", "its input I as it sees it, with the bias", SN_OP_FIELD},
    {"a", "its own coefficient", SN_OP_INPUT, SN_IN_OWN},
    {"bias", "its bias", SN_OP_INPUT, SN_IN_BIAS},
    {"e", "its error, I - a x", .definition = "field - a * x"},
    {"sir", "its fictitious SIR, a x / I", .definition = "a * x / field"},
    EVERY_MODEL,
    {0},
};

static const sn_quantity optimiser[] = {
    {"v", "the neuron's output; the result is held within [0, 1]", SN_OP_STATE},
    {"g", "its field as it sees it, which points down the energy", SN_OP_FIELD},
    {"scale", "1 / the sum of the sizes of its weights", SN_OP_INPUT, SN_IN_STEP_SCALE},
    {"bias", "its bias", SN_OP_INPUT, SN_IN_BIAS},
    EVERY_MODEL,
    {0},
};

const sn_quantity *sn_formula_quantities(const char *model)
{
    static const struct {
        const char *model;
        const sn_quantity *quantities;
    } table[] = {{"power-control", mobile}, {"sir-network", neuron}, {"gqkp", optimiser}, {"tsp", optimiser}};
    for (size_t i = 0; i < SN_COUNT(table); i++) {
        if (strcmp(table[i].model, model) == 0) {
            return table[i].quantities;
        }
    }
    return NULL;
}
