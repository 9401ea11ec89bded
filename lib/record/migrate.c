#include "record/migrate.h"

#include "plugin/plugin.h"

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

/* In format 1, all fading was Gauss-Markov, and these two rules took the noise out of a layout. */
static void migrate_channel(sn_scenario *scenario, const json_t *summary, sn_error *err)
{
    const sn_value *fading = sn_value_find(scenario->root, "network.fading.name");
    if (fading && g_strcmp0(fading->text, "none") != 0) {
        sn_scenario_assign(scenario, "network.fading.spectrum=gauss-markov", err);
    }
    const char *noiseless[] = {"zander", "grandhi", NULL};
    if (g_strv_contains(noiseless, sn_json_text(summary, "rule"))) {
        sn_scenario_assign(scenario, "network.noise_w=0", err);
    }
}

sn_scenario *sn_saved_scenario(const sn_context *context, const char *folder, const json_t *summary, sn_error *err)
{
    g_autofree char *path = g_build_filename(folder, "scenario.yaml", NULL);
    g_autoptr(sn_scenario) scenario = sn_scenario_load(context, path, err);
    if (scenario) {
        scenario->format = (int)json_integer_value(json_object_get(summary, "format"));
    }
    if (scenario && scenario->format == 1) {
        migrate_axes(scenario);
        migrate_channel(scenario, summary, err);
    }
    return err->status == SN_OK ? g_steal_pointer(&scenario) : NULL;
}

bool sn_has_earlier_numerics(const json_t *summary)
{
    return sn_json_get(summary, "numerics") < SN_NUMERICS;
}

const char *sn_mended_fault(const sn_experiment *experiment)
{
    const sn_links *links = experiment->plan.links;
    if (links->report && links->whole_reports) {
        return "A mended fault can explain this: under numerics 1, a formula or plug-in saw the present gain, and an "
               "interference worked back from the present power. It now sees only what was reported.";
    }
    if (sn_plugin_of(experiment->rule) && experiment->rule->own_states) {
        return "A mended fault can explain this: under numerics 1, NaN or overflow in a plug-in's own state went "
               "unnoticed. It now ends the trial.";
    }
    return NULL;
}
