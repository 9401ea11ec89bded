/* A plug-in with a state of its own, sirnet's maths and its random numbers: it averages the SIR error in dB. */
#include <sirnet/plugin.h>

enum { POWER, MEAN_ERROR_DB };
enum { GAIN, MEMORY, CHANCE };

static void step(const sirnet_block *block)
{
    const sirnet_math *math = block->math;
    const double memory = block->parameters[MEMORY];
    for (size_t u = 0; u < block->count; u++) {
        const double power_w = block->state[POWER][u];
        const double error_db = math->to_db(block->target[u] * block->field[0][u] / (block->own[u] * power_w));
        const double mean_db = memory * block->state[MEAN_ERROR_DB][u] + (1 - memory) * error_db;
        const int moves = math->uniform(block, u, 0) < block->parameters[CHANCE];
        block->next[MEAN_ERROR_DB][u] = mean_db;
        block->next[POWER][u] = moves ? power_w * math->from_db(block->parameters[GAIN] * mean_db) : power_w;
    }
}

const sirnet_rule sirnet_plugin = {
    .abi = SIRNET_PLUGIN_ABI,
    .model = "power-control",
    .name = "smoothed",
    .summary = "now and then, correct a share of the mean SIR error in dB",
    .parameters = {{"gain", "share of the mean error corrected", .fallback = 0.5, .high = 2, .step_size = 1},
                   {"memory", "weight of the past in the mean", .fallback = 0.5, .high = 1},
                   {"chance", "of moving in an update", .fallback = 0.9, .high = 1}},
    .own_states = 1,
    .step = step,
};
