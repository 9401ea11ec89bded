/* What the stepping environment shows of the current slot. */
#include "api/env.h"
#include "experiment/function.h"
#include "experiment/quantity.h"

#include <string.h>

char **sn_env_quantities(const sn_experiment *experiment)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const sn_quantity *quantity = experiment->quantities; quantity->name; quantity++) {
        g_strv_builder_add(names, quantity->name);
    }
    g_strv_builder_add_many(names, "fires", "running", "state", NULL);
    if (!experiment->rule->own_states) { /* the caller's answers could not carry those on */
        g_strv_builder_add(names, "answer");
    }
    return g_strv_builder_end(names);
}

char **sn_env_truths(const sn_experiment *experiment)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *const *column = experiment->trace_columns; *column; column++) {
        if (!g_str_has_prefix(*column, "seen_")) {
            g_strv_builder_add(names, *column);
        }
    }
    return g_strv_builder_end(names);
}

char **sn_env_parameters(const sn_experiment *experiment)
{
    g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
    g_auto(GStrv) of_function = sn_function_parameters(experiment);
    g_strv_builder_addv(keys, (const char **)of_function);
    for (size_t i = 0; i < sn_rule_parameter_count(experiment->rule); i++) {
        const char *key = experiment->rule->parameters[i].key;
        if (!g_strv_contains((const char *const *)of_function, key)) {
            g_strv_builder_add(keys, key);
        }
    }
    return g_strv_builder_end(keys);
}

const char *const *sirnet_env_parameters(const sirnet_env *env)
{
    return env ? (const char *const *)env->parameters : NULL;
}

double sirnet_env_parameter(const sirnet_env *env, const char *key)
{
    if (!env || !key || !g_strv_contains(sirnet_env_parameters(env), key)) {
        return NAN;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    g_autofree char *path = g_strconcat("rule.", key, NULL);
    return sn_number(env->experiment->scenario, path);
}

const char *const *sirnet_env_quantities(const sirnet_env *env)
{
    return env ? (const char *const *)env->quantities : NULL;
}

const char *const *sirnet_env_truths(const sirnet_env *env)
{
    return env ? (const char *const *)env->truths : NULL;
}

static bool is_listed(sn_call *call, const char *name, char **names)
{
    if (sn_call_has(call, name, "name") && !g_strv_contains((const char *const *)names, name)) {
        g_autofree char *known = g_strjoinv(", ", names);
        sn_fail(&call->err, SN_BAD_INPUT, "this environment has no '%.60s'; ask for one of: %s", name, known);
    }
    return call->err.status == SN_OK;
}

/* As [component][unit], with the block's stride. */
static const double *read_batch(const sirnet_env *env, const sn_stepper *stepper, const char *name, sn_block block)
{
    const sn_batch *batch = stepper->batch;
    const bool fires = strcmp(name, "fires") == 0;
    block.next = env->scratch;
    if (fires || strcmp(name, "running") == 0) {
        for (size_t unit = 0; unit < (size_t)block.plan->nodes * batch->lanes; unit++) {
            block.next[unit] = fires ? sn_stepper_fires(stepper, unit) : sn_env_lane_runs(batch, unit % batch->lanes);
        }
        return block.next;
    }
    if (strcmp(name, "answer") == 0) {
        env->experiment->rule->step(&block);
        return block.next;
    }
    return strcmp(name, "state") == 0 ? block.state : sn_quantity_values(env->experiment, name, block);
}

sirnet_status sirnet_env_read(sirnet_env *env, const char *quantity, double *values, size_t count)
{
    if (!env) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    const sn_plan *plan = &env->experiment->plan;
    const size_t width = g_strcmp0(quantity, "state") == 0 || g_strcmp0(quantity, "answer") == 0 ? plan->width : 1;
    if (!is_listed(&call, quantity, env->quantities) || !sn_call_has(&call, values, "values") ||
        !sn_env_takes(&call, env, quantity, width, count)) {
        return sn_call_status(&call);
    }
    for (const sn_stepper *stepper = env->steppers; stepper < env->steppers + env->batches; stepper++) {
        const sn_batch *batch = stepper->batch;
        const sn_block block = sn_stepper_seen(stepper);
        const double *from = read_batch(env, stepper, quantity, block);
        for (size_t component = 0; component < width; component++, from += block.stride) {
            for (size_t lane = 0; lane < batch->count; lane++) {
                for (size_t node = 0; node < plan->nodes; node++) {
                    values[sn_env_index(env, batch, node, lane) * width + component] = from[node * batch->lanes + lane];
                }
            }
        }
    }
    return SIRNET_OK;
}

sirnet_status sirnet_env_truth(sirnet_env *env, const char *column, double *values, size_t count)
{
    if (!env) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    const sn_experiment *experiment = env->experiment;
    if (!is_listed(&call, column, env->truths) || !sn_call_has(&call, values, "values") ||
        !sn_env_takes(&call, env, column, 1, count)) {
        return sn_call_status(&call);
    }
    if (!env->steppers->frame->detail) {
        return (sirnet_status)sn_fail(&call.err, SN_BAD_INPUT,
                                      "slot %d is not measured, since measure.every is %u; set that to 1", env->slot,
                                      experiment->plan.judge_every);
    }
    size_t place = 0;
    while (strcmp(experiment->trace_columns[place], column) != 0) {
        place++;
    }
    for (const sn_stepper *stepper = env->steppers; stepper < env->steppers + env->batches; stepper++) {
        for (uint32_t lane = 0; lane < stepper->batch->count; lane++) {
            double row[SN_MAX_TRACE_COLUMNS];
            sn_trace_network(experiment, stepper->frame, lane, row);
            for (uint32_t node = 0; node < experiment->plan.nodes; node++) {
                experiment->model->trace_row(experiment, stepper->frame, node, lane, row);
                values[sn_env_index(env, stepper->batch, node, lane)] = row[place];
            }
        }
    }
    return SIRNET_OK;
}
