/* What the stepping environment shows of the current slot. */
#include "api/env.h"
#include "experiment/own_rule.h"
#include "math/decibels.h"
#include "rules/formula.h"

#include <string.h>

static const char *const NEIGHBOUR_PARTS[SN_NEIGHBOUR_PARTS + 1] = {"neighbour", "neighbour_gain", "neighbour_output",
                                                                    "neighbour_age", "neighbour_sent"};

/* The place of a name in a list; that of its NULL if it is not there. */
static size_t place_in(const char *const *names, const char *name)
{
    size_t place = 0;
    while (names[place] && strcmp(names[place], name) != 0) {
        place++;
    }
    return place;
}

char **sn_env_quantities(const sn_experiment *experiment, bool with_neighbours)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const sn_quantity *quantity = experiment->quantities; quantity->name; quantity++) {
        g_strv_builder_add(names, quantity->name);
    }
    g_strv_builder_add_many(names, "fires", "running", "state", NULL);
    if (!sn_own_states(experiment->rule, &experiment->plan)) { /* the caller's answers could not carry those on */
        g_strv_builder_add(names, "answer");
    }
    if (with_neighbours) {
        g_strv_builder_addv(names, (const char **)NEIGHBOUR_PARTS);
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
    if (sn_plan_has_powers(&experiment->plan)) {
        g_strv_builder_add(names, "rate");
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
    if (fires || strcmp(name, "running") == 0) {
        for (size_t node = 0, unit = 0; node < block.plan->nodes; node++) {
            for (size_t lane = 0; lane < batch->lanes; lane++, unit++) {
                block.next[unit] = fires ? sn_engine_fires(stepper->engine, unit) : sn_env_lane_runs(batch, lane);
            }
        }
        return block.next;
    }
    if (strcmp(name, "answer") == 0) {
        env->experiment->rule->step(&block);
        return block.next;
    }
    return strcmp(name, "state") == 0 ? block.state : sn_quantity_values(env->experiment, name, block);
}

/* How many doubles an array has for each trial and node. */
static size_t width_of(const sirnet_env *env, const sirnet_env_array *array)
{
    const sn_plan *plan = &env->experiment->plan;
    const size_t part = place_in(NEIGHBOUR_PARTS, array->name);
    if (part < SN_NEIGHBOUR_PARTS) {
        return env->options.neighbours * sn_neighbour_width(plan, part, env->options.sends);
    }
    if (array->is_truth || strcmp(array->name, "fires") == 0 || strcmp(array->name, "running") == 0) {
        return 1;
    }
    const bool whole = strcmp(array->name, "state") == 0 || strcmp(array->name, "answer") == 0;
    return whole ? plan->width : sn_quantity_width(plan);
}

size_t sirnet_env_quantity_width(const sirnet_env *env, const char *quantity)
{
    const bool known = env && quantity && g_strv_contains(sirnet_env_quantities(env), quantity);
    return known ? width_of(env, &(sirnet_env_array){.name = quantity}) : 0;
}

static void read_quantity(const sirnet_env *env, size_t index, double *scratch, const sirnet_env_array *array)
{
    const sn_stepper *stepper = &env->steppers[index];
    const size_t nodes = env->experiment->plan.nodes;
    const size_t lanes = stepper->batch->lanes;
    const size_t width = width_of(env, array);
    double *values = array->values + sn_env_index(env, stepper->batch, 0, 0) * width;
    const size_t part = place_in(NEIGHBOUR_PARTS, array->name);
    if (part < SN_NEIGHBOUR_PARTS) {
        sn_neighbours_read(env->neighbours[index], part, values, stepper->batch->count);
        return;
    }
    sn_block block = env->awaits_prices ? env->measured[index] : sn_engine_peek(stepper->engine);
    block.next = scratch;
    const double *from = read_batch(env, stepper, array->name, block);
    for (size_t component = 0; component < width; component++, from += block.stride) {
        for (size_t lane = 0; lane < stepper->batch->count; lane++) {
            for (size_t node = 0; node < nodes; node++) {
                values[(lane * nodes + node) * width + component] = from[node * lanes + lane];
            }
        }
    }
}

/* For links whose trace has no rate. The commonest reward then needs no rows of the trace, whose decibels are slow. */
static void read_rates(const sirnet_env *env, const sn_stepper *stepper, double *values)
{
    const sn_frame *frame = stepper->frame;
    values += sn_env_index(env, stepper->batch, 0, 0);
    for (uint32_t lane = 0; lane < stepper->batch->count; lane++) {
        for (uint32_t node = 0; node < frame->nodes; node++) {
            const double signal_w = sn_frame_at(frame, frame->input, SN_IN_OWN, node, lane) *
                                    sn_frame_at(frame, frame->output, 0, node, lane);
            *values++ = log2(1 + signal_w / sn_frame_at(frame, frame->field, 0, node, lane));
        }
    }
}

/* A row of the trace gives all its columns at once. */
static void read_truths(const sirnet_env *env, const sn_stepper *stepper, const sirnet_env_array *arrays, size_t count)
{
    const sn_experiment *experiment = env->experiment;
    const size_t columns = sn_trace_column_count(experiment);
    const size_t rate = place_in(experiment->trace_columns, "rate_bps_hz");
    double *to[SN_MAX_TRACE_COLUMNS + 1] = {0}; /* the rate follows the columns */
    bool any = false;
    for (const sirnet_env_array *array = arrays; array < arrays + count; array++) {
        if (array->is_truth && rate == columns && strcmp(array->name, "rate") == 0) {
            read_rates(env, stepper, array->values);
        } else if (array->is_truth) {
            to[place_in(experiment->trace_columns, array->name)] = array->values;
            any = true;
        }
    }
    const sn_model *model = experiment->model;
    for (uint32_t lane = 0; any && lane < stepper->batch->count; lane++) {
        double row[SN_MAX_TRACE_COLUMNS + 1];
        sn_trace_network(experiment, stepper->frame, lane, row);
        size_t at = sn_env_index(env, stepper->batch, 0, lane);
        for (uint32_t node = 0; node < experiment->plan.nodes; node++, at++) {
            (model->trace_ratios ? model->trace_ratios : model->trace_row)(experiment, stepper->frame, node, lane, row);
            row[columns] = to[columns] ? row[rate] : 0;
            for (size_t column = 0; column <= columns; column++) {
                if (to[column]) {
                    to[column][at] = row[column];
                }
            }
        }
    }
    for (size_t column = 0; model->trace_ratios && column < columns; column++) {
        if (to[column] && g_str_has_suffix(experiment->trace_columns[column], "_db")) {
            SN_WIDE_PICK(sn_all_to_db)
            (to[column] + sn_env_index(env, stepper->batch, 0, 0),
             (size_t)stepper->batch->count * experiment->plan.nodes);
        }
    }
}

typedef struct wanted {
    const sirnet_env_array *arrays;
    size_t count;
} wanted;

static void read_arrays(const sirnet_env *env, size_t index, double *scratch, const void *argument,
                        G_GNUC_UNUSED sn_error *err)
{
    const wanted *all = argument;
    for (size_t i = 0; i < all->count; i++) {
        if (!all->arrays[i].is_truth) {
            read_quantity(env, index, scratch, &all->arrays[i]);
        }
    }
    read_truths(env, &env->steppers[index], all->arrays, all->count);
}

static void check_array(sn_call *call, const sirnet_env *env, const sirnet_env_array *arrays, size_t index)
{
    const sirnet_env_array *array = &arrays[index];
    if (!is_listed(call, array->name, array->is_truth ? env->truths : env->quantities) ||
        !sn_call_has(call, array->values, "values") ||
        !sn_env_takes(call, env, array->name, width_of(env, array), array->count)) {
        return;
    }
    const size_t part = place_in(NEIGHBOUR_PARTS, array->name);
    if (env->awaits_prices && part != SN_NEIGHBOUR_NODE && part < SN_NEIGHBOUR_PARTS) {
        sn_fail(&call->err, SN_BAD_INPUT, "%s is known only after this slot's prices; a price cannot use it",
                array->name);
    }
    if (!array->is_truth) {
        return;
    }
    if (env->awaits_prices) {
        sn_fail(&call->err, SN_BAD_INPUT, "the truth must wait for this slot's prices; give those first");
    } else if (!env->steppers->frame->detail) {
        sn_fail(&call->err, SN_BAD_INPUT, "slot %d is not measured, since measure.every is %u; set that to 1",
                env->slot, env->experiment->plan.judge_every);
    }
    for (const sirnet_env_array *earlier = arrays; earlier < array; earlier++) {
        if (earlier->is_truth && strcmp(earlier->name, array->name) == 0) {
            sn_fail(&call->err, SN_BAD_INPUT, "'%s' is asked for twice; keep one", array->name);
        }
    }
}

sirnet_status sirnet_env_read_many(sirnet_env *env, const sirnet_env_array *arrays, size_t count)
{
    if (!env) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    for (size_t i = 0; i < count && call.err.status == SN_OK && sn_call_has(&call, arrays, "arrays"); i++) {
        check_array(&call, env, arrays, i);
    }
    const wanted all = {.arrays = arrays, .count = count};
    if (call.err.status == SN_OK && count > 1) {
        sn_env_each_batch(env, read_arrays, &all, &call.err);
    } else if (call.err.status == SN_OK && count) { /* too little to share between threads */
        for (size_t i = 0; i < env->batches; i++) {
            read_arrays(env, i, env->scratch, &all, &call.err);
        }
    }
    return sn_call_status(&call);
}

sirnet_status sirnet_env_read(sirnet_env *env, const char *quantity, double *values, size_t count)
{
    return sirnet_env_read_many(env, &(sirnet_env_array){.name = quantity, .values = values, .count = count}, 1);
}

sirnet_status sirnet_env_truth(sirnet_env *env, const char *column, double *values, size_t count)
{
    return sirnet_env_read_many(
        env, &(sirnet_env_array){.name = column, .is_truth = true, .values = values, .count = count}, 1);
}
