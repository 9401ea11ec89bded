/* The rule of Foschini and Miljanic as a plug-in: the least that one needs. */
#include <sirnet/plugin.h>

SIRNET_VECTORISED static void step(const sirnet_block *block)
{
    const double beta = block->parameters[0];
    const double *power_w = block->state[0];
    double *restrict next_w = block->next[0];
    for (size_t u = 0; u < block->count; u++) {
        const double needed_w = block->target[u] * block->field[0][u] / block->own[u];
        next_w[u] = (1 - beta) * power_w[u] + beta * needed_w;
    }
}

const sirnet_rule sirnet_plugin = {
    .abi = SIRNET_PLUGIN_ABI,
    .model = "power-control",
    .name = "my-fm",
    .summary = "move a share beta of the way to the power that meets the target",
    .parameters = {{"beta", "share of the gap closed by one update", .fallback = 1, .low = 0, .high = 2}},
    .step = step,
    .traits = SIRNET_DETERMINISTIC,
};
