#include "api/handles.h"
#include "util/limits.h"

#include <string.h>

sirnet_scenario *sn_scenario_handle(sirnet_context *context, sn_scenario *scenario)
{
    if (!scenario) {
        return NULL;
    }
    scenario->context = context->core;
    const sirnet_scenario handle = {g_atomic_rc_box_acquire(context), scenario};
    return g_memdup2(&handle, sizeof handle);
}

sirnet_scenario *sirnet_scenario_parse(sirnet_context *context, const char *text, const char *folder)
{
    if (!context) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(context);
    if (!sn_call_has(&call, text, "text")) {
        return NULL;
    }
    g_autofree char *path = g_build_filename(folder ? folder : "", "scenario", NULL);
    if (strlen(text) > (size_t)SN_MAX_SCENARIO_MB << 20) {
        sn_fail_at(&call.err, SN_BAD_INPUT, (sn_where){path, 0},
                   "it is over the limit of %d MB; give large matrices as arrays or files", SN_MAX_SCENARIO_MB);
        return NULL;
    }
    return sn_scenario_handle(context, sn_scenario_parse(text, strlen(text), path, &call.err));
}

sirnet_scenario *sirnet_scenario_load(sirnet_context *context, const char *path)
{
    if (!context) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(context);
    return sn_call_has(&call, path, "path")
               ? sn_scenario_handle(context, sn_scenario_load(context->core, path, &call.err))
               : NULL;
}

void sirnet_scenario_free(sirnet_scenario *scenario)
{
    if (scenario) {
        sn_scenario_free(scenario->scenario);
        sirnet_context_free(scenario->context);
        g_free(scenario);
    }
}

sirnet_status sirnet_scenario_set(sirnet_scenario *scenario, const char *key, const char *value)
{
    if (!scenario) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(scenario->context);
    if (sn_call_has(&call, key, "key") && sn_call_has(&call, value, "value")) {
        g_autofree char *assignment = g_strconcat(key, "=", value, NULL);
        sn_scenario_assign(scenario->scenario, assignment, &call.err);
    }
    return sn_call_status(&call);
}

static sirnet_status set_array(sirnet_scenario *scenario, const char *key, const double *values, size_t axes,
                               const size_t *lengths, bool is_complex)
{
    if (!scenario) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(scenario->context);
    if (sn_call_has(&call, key, "key") && sn_call_has(&call, values, "values") &&
        (!axes || sn_call_has(&call, lengths, "lengths"))) {
        sn_scenario_set_array(scenario->scenario, key, values, axes, lengths, is_complex, &call.err);
    }
    return sn_call_status(&call);
}

sirnet_status sirnet_scenario_set_array(sirnet_scenario *scenario, const char *key, const double *values, size_t axes,
                                        const size_t *lengths)
{
    return set_array(scenario, key, values, axes, lengths, false);
}

sirnet_status sirnet_scenario_set_complex_array(sirnet_scenario *scenario, const char *key, const double *values,
                                                size_t axes, const size_t *lengths)
{
    return set_array(scenario, key, values, axes, lengths, true);
}
