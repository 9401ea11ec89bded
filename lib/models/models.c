/* The models. A new one is a folder here and one row below. */
#include "experiment/experiment.h"

/* clang-format off */
#define MODELS(ROW) \
    ROW(power_control) \
    ROW(sir_network) \
    ROW(complex_memory) \
    ROW(gqkp) \
    ROW(tsp) \
    ROW(linear)
/* clang-format on */

#define DECLARE(name) extern const sn_model sn_model_##name;
#define ADDRESS(name) &sn_model_##name,

MODELS(DECLARE)

static const sn_model *const models[] = {MODELS(ADDRESS)};

const sn_model *sn_model_at(size_t index)
{
    return index < SN_COUNT(models) ? models[index] : NULL;
}
