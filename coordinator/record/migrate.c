#include "record/migrate.h"

sn_scenario *sn_saved_scenario(const char *folder, const json_t *summary, sn_error *err)
{
    g_autofree char *path = g_build_filename(folder, "scenario.yaml", NULL);
    sn_scenario *scenario = sn_scenario_load(path, err);
    if (scenario) {
        scenario->format = (int)json_integer_value(json_object_get(summary, "format"));
    }
    return scenario;
}
