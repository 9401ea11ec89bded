#include "record/migrate.h"

/* In format 1, `axes` named the last of a MAT-file's three axes first. */
static void migrate_axes(sn_scenario *scenario)
{
    const char *keys[] = {"network.gains", "network.gains_db", "network.path_loss_db"};
    sn_value *axes = sn_peek(scenario, "network.axes");
    for (size_t i = 0; i < SN_COUNT(keys) && sn_value_length(axes) == 3; i++) {
        const char *file = sn_file_if_any(scenario, keys[i]);
        if (file && sn_is_mat_path(file)) {
            g_ptr_array_add(axes->items, g_ptr_array_steal_index(axes->items, 0));
            return;
        }
    }
}

sn_scenario *sn_saved_scenario(const char *folder, const json_t *summary, sn_error *err)
{
    g_autofree char *path = g_build_filename(folder, "scenario.yaml", NULL);
    sn_scenario *scenario = sn_scenario_load(path, err);
    if (scenario) {
        scenario->format = (int)json_integer_value(json_object_get(summary, "format"));
    }
    if (scenario && scenario->format == 1) {
        migrate_axes(scenario);
    }
    return scenario;
}
