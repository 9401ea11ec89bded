/* The stepping environment: batches of trials that go a slot at a time, by the caller's next states. */
#include "api/env.h"

#include "plan/grid.h"
#include "record/summary.h"
#include "rules/formula.h"
#include "util/limits.h"
#include "util/threads.h"

#include <string.h>

static const char GIVEN_STATES_NOTE[] =
    "A program gave the next states, through the library's environment. The rule named here, and what theory says of "
    "it, need not apply, and the scenario alone does not repeat this run.";

static sn_status make_experiment(sirnet_env *env, uint32_t trials, sn_error *err)
{
    g_autofree char *setting = g_strdup_printf("trials=%u", trials);
    if (trials) {
        sn_scenario_assign(env->scenario, setting, err);
    }
    sn_scenario_assign(env->scenario, "record.trials=0", err);
    env->experiment = env->own_experiment = err->status == SN_OK ? sn_experiment_new(env->scenario, err) : NULL;
    if (!env->experiment) {
        return err->status;
    }
    env->own_experiment->plan.links->whole_reports = true; /* the caller sees what a formula would */
    const sn_experiment *experiment = env->experiment;
    env->job = (sn_job){.experiment = experiment,
                        .count = experiment->trials,
                        .final = g_new0(double, sn_trace_column_count(experiment) * experiment->plan.nodes)};
    return sn_refuse_free_schedule(experiment, err);
}

/* A thread must have enough to do in a slot to pay for its start. */
static uint32_t choose_threads(const sirnet_env *env, size_t batches, double bytes)
{
    enum { UNITS_PER_THREAD = 2048 };
    const size_t worthwhile = (size_t)env->job.count * env->experiment->plan.nodes / UNITS_PER_THREAD;
    const uint32_t most = sn_thread_count(env->options.threads);
    const uint32_t threads = (uint32_t)CLAMP(SN_MIN(worthwhile, batches), 1, most);
    return sn_threads_that_fit(threads, bytes / threads + env->experiment->trial_bytes);
}

static sn_status make_room(sirnet_env *env, sn_error *err)
{
    enum { CACHE_LINE = 64, BESIDE_ENGINE = 2 }; /* a monitor and the inputs take about as much as their engine */
    const sn_experiment *experiment = env->experiment;
    const sn_plan *plan = &experiment->plan;
    const uint32_t lanes = sn_lanes_for(SN_MIN(env->job.count, SN_ENV_LANES));
    const size_t batches = (env->job.count + SN_ENV_LANES - 1) / SN_ENV_LANES;
    const size_t scratch =
        (size_t)(plan->width + sn_own_states(experiment->rule, plan)) * sn_units(plan->nodes, lanes) * sizeof(double);
    env->options.sends = SN_MAX(env->options.sends, 1);
    const double bytes =
        (double)batches * sn_neighbours_bytes(plan, lanes, env->options.neighbours, env->options.sends) +
        (double)batches * (double)(BESIDE_ENGINE * sn_engine_bytes(plan, lanes) + sizeof(sn_batch)) +
        (double)env->job.count * (double)sn_result_bytes(experiment);
    if (sn_require_memory(bytes, (sn_where){experiment->scenario->file, 0}, "stepping so many trials together",
                          "ask for fewer, and reset more often", err) != SN_OK) {
        return err->status;
    }
    if (env->options.gives_prices && !plan->prices) {
        return sn_fail(err, SN_BAD_INPUT,
                       "the rule %s sends no prices for yours to replace; name one that does, such as pricing",
                       experiment->rule->name);
    }
    env->options.threads = choose_threads(env, batches, bytes);
    env->measured = g_new0(sn_block, batches);
    env->batches = batches;
    env->steppers = g_new0(sn_stepper, batches);
    env->scratch = g_aligned_alloc0(env->options.threads, scratch, CACHE_LINE);
    env->scratch_length = scratch / sizeof(double);
    env->neighbours = g_new0(sn_neighbours *, batches);
    env->quantities = sn_env_quantities(experiment, env->options.neighbours);
    env->truths = sn_env_truths(experiment);
    env->parameters = sn_env_parameters(experiment);
    return SN_OK;
}

sirnet_env *sirnet_env_new(const sirnet_scenario *scenario, uint32_t trials, const sirnet_env_options *options)
{
    if (!scenario) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(scenario->context);
    sirnet_env_options chosen = {0};
    if (!sn_call_options(&call, options, &chosen, sizeof chosen)) {
        return NULL;
    }
    g_autoptr(sirnet_env) env = g_new(sirnet_env, 1);
    *env = (sirnet_env){.context = g_atomic_rc_box_acquire(scenario->context),
                        .scenario = sn_scenario_copy(scenario->scenario),
                        .options = chosen,
                        .next_trial = chosen.first_trial,
                        .slot = -1};
    if (make_experiment(env, trials, &call.err) != SN_OK || make_room(env, &call.err) != SN_OK) {
        return NULL;
    }
    return g_steal_pointer(&env);
}

void sirnet_env_free(sirnet_env *env)
{
    if (env) {
        for (size_t i = 0; i < env->batches; i++) {
            sn_batch_free(env->steppers[i].batch);
            sn_stepper_clear(&env->steppers[i]);
            sn_neighbours_destroy(&env->neighbours[i]);
        }
        g_free(env->neighbours);
        g_free(env->steppers);
        g_free(env->measured);
        g_aligned_free(env->scratch);
        g_free(env->own_experiment ? env->job.final : NULL);
        g_strfreev(env->parameters);
        g_strfreev(env->quantities);
        g_strfreev(env->truths);
        sn_experiment_free(env->own_experiment);
        sn_scenario_free(env->scenario);
        sirnet_context_free(env->context);
        g_free(env);
    }
}

size_t sirnet_env_trials(const sirnet_env *env)
{
    return env ? env->job.count : 0;
}

size_t sirnet_env_nodes(const sirnet_env *env)
{
    return env ? env->experiment->plan.nodes : 0;
}

size_t sirnet_env_width(const sirnet_env *env)
{
    return env ? env->experiment->plan.width : 0;
}

int32_t sirnet_env_slot(const sirnet_env *env)
{
    return env ? env->slot : -1;
}

uint32_t sirnet_env_first_trial(const sirnet_env *env)
{
    return env ? env->job.first : 0;
}

bool sirnet_env_is_complex(const sirnet_env *env)
{
    return env && env->experiment->is_complex;
}

static bool any_trial_runs(const sirnet_env *env)
{
    for (size_t i = 0; i < env->batches; i++) {
        if (env->steppers[i].batch->running) {
            return true;
        }
    }
    return false;
}

bool sirnet_env_done(const sirnet_env *env)
{
    if (sirnet_env_slot(env) >= 0 && env->awaits_prices) {
        return false;
    }
    return sirnet_env_slot(env) < 0 || env->slot == (int32_t)env->experiment->plan.slots ||
           (!env->own_experiment && !any_trial_runs(env));
}

typedef struct batch_task {
    const sirnet_env *env;
    sn_batch_work *work;
    const void *argument;
} batch_task;

static void *work_on_batch(void *context, uint32_t index, uint32_t thread, sn_error *err)
{
    const batch_task *task = context;
    task->work(task->env, index, task->env->scratch + thread * task->env->scratch_length, task->argument, err);
    return NULL;
}

sn_status sn_env_each_batch(const sirnet_env *env, sn_batch_work *work, const void *argument, sn_error *err)
{
    if (env->options.threads == 1) {
        for (size_t i = 0; i < env->batches && err->status == SN_OK; i++) {
            work(env, i, env->scratch, argument, err);
        }
        return err->status;
    }
    batch_task task = {.env = env, .work = work, .argument = argument};
    sn_ordered pool = {
        .context = &task, .produce = work_on_batch, .end = (uint32_t)env->batches, .ahead = (uint32_t)env->batches};
    return sn_ordered_run(&pool, env->options.threads, err);
}

void sn_env_observe(const sirnet_env *env, size_t index, sn_error *err)
{
    if (err->status == SN_OK && sn_stepper_observe(&env->steppers[index], err) == SN_OK && env->neighbours[index]) {
        sn_neighbours_observe(env->neighbours[index]);
    }
}

static void observe(const sirnet_env *env, size_t index, sn_error *err)
{
    if (!env->options.gives_prices) {
        sn_env_observe(env, index, err);
    } else if (err->status == SN_OK) {
        env->measured[index] = sn_engine_measure(env->steppers[index].engine, NULL);
    }
}

static void start_batch(const sirnet_env *env, size_t index, sn_error *err)
{
    const sn_job *job = &env->job;
    const uint32_t before = (uint32_t)index * SN_ENV_LANES;
    const uint32_t count = SN_MIN(job->count - before, SN_ENV_LANES);
    sn_stepper *stepper = &env->steppers[index];
    sn_batch_free(stepper->batch);
    sn_neighbours_destroy(&env->neighbours[index]);
    stepper->driven = true;
    stepper->batch = sn_batch_new(job, job->first + before, count, sn_lanes_for(count), err);
    if (stepper->batch && sn_stepper_start(stepper, stepper->batch, err) == SN_OK && env->options.neighbours) {
        env->neighbours[index] = sn_neighbours_new(stepper->engine, env->options.neighbours, env->options.sends, err);
    }
    observe(env, index, err);
}

static sn_status start_trials(sirnet_env *env, sn_error *err)
{
    for (size_t i = 0; i < env->batches && err->status == SN_OK; i++) {
        start_batch(env, i, err);
    }
    env->answered = env->awaits_prices = env->options.gives_prices;
    env->slot = err->status == SN_OK ? 0 : -1;
    return err->status;
}

sirnet_env *sn_env_for_job(sirnet_context *context, const sn_job *job, const sirnet_env_options *options, sn_error *err)
{
    g_autoptr(sirnet_env) env = g_new(sirnet_env, 1);
    *env = (sirnet_env){
        .context = g_atomic_rc_box_acquire(context), .experiment = job->experiment, .job = *job, .options = *options};
    return make_room(env, err) == SN_OK && start_trials(env, err) == SN_OK ? g_steal_pointer(&env) : NULL;
}

static bool stands_alone(sn_call *call, const sirnet_env *env)
{
    if (!env->own_experiment) {
        sn_fail(&call->err, SN_BAD_INPUT, "these trials are part of a run or study; only read and step them");
    }
    return env->own_experiment;
}

sirnet_status sirnet_env_reset(sirnet_env *env)
{
    if (!env) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    if (!stands_alone(&call, env)) {
        return sn_call_status(&call);
    }
    if ((uint64_t)env->next_trial + env->job.count > SN_MAX_TRIALS) {
        return (sirnet_status)sn_fail(&call.err, SN_BAD_INPUT,
                                      "a seed has %d trials, and these would go past them; go on with another seed",
                                      SN_MAX_TRIALS);
    }
    env->job.first = env->next_trial;
    if (start_trials(env, &call.err) == SN_OK) {
        env->next_trial += env->job.count;
    }
    return sn_call_status(&call);
}

bool sn_env_takes(sn_call *call, const sirnet_env *env, const char *name, size_t width, size_t count)
{
    const size_t nodes = env->experiment->plan.nodes;
    if (env->slot < 0) {
        sn_fail(&call->err, SN_BAD_INPUT, "no trials are under way; reset the environment first");
    } else if (env->awaits_prices && !sn_env_precedes_prices(env, name)) {
        sn_fail(&call->err, SN_BAD_INPUT, "%s must wait for this slot's prices; give those first", name);
    } else if (count != env->job.count * nodes * width) {
        sn_fail(&call->err, SN_BAD_INPUT, "the array for %s has %zu numbers; give %u trials by %zu nodes by %zu", name,
                count, env->job.count, nodes, width);
    }
    return call->err.status == SN_OK;
}

/* A power of 0 makes `r` infinite, and a sound rule may then compute 0 times infinity. */
static bool sees_infinity(const sirnet_env *env, const sn_stepper *stepper, size_t unit)
{
    const char *const ratios[] = {"r", "sir"};
    sn_block block = sn_engine_peek(stepper->engine);
    block.next = env->scratch;
    for (size_t i = 0; i < SN_COUNT(ratios); i++) {
        if (g_strv_contains(sirnet_env_quantities(env), ratios[i]) &&
            !isfinite(sn_quantity_values(env->experiment, ratios[i], block)[unit])) {
            return true;
        }
    }
    return false;
}

/* NaN is a mistake, unless the node has run away since the start. Its trial then diverges, as under a formula. */
static void refuse_nan(const sirnet_env *env, const double *next, size_t count, sn_error *err)
{
    const sn_plan *plan = &env->experiment->plan;
    for (size_t i = 0; i < count && err->status == SN_OK; i++) {
        if (!isnan(next[i])) {
            continue;
        }
        const size_t node = i / plan->width % plan->nodes;
        const size_t trial = i / plan->width / plan->nodes;
        const size_t lane = trial % SN_ENV_LANES;
        const sn_stepper *stepper = &env->steppers[trial / SN_ENV_LANES];
        const size_t unit = node * stepper->batch->lanes + lane;
        if (sn_env_lane_runs(stepper->batch, lane) && sn_engine_fires(stepper->engine, unit) &&
            !(env->slot > 0 && sees_infinity(env, stepper, unit))) {
            sn_fail(err, SN_BAD_INPUT, "the next state at [%zu][%zu] is NaN, in slot %d; give a number", trial, node,
                    env->slot);
        }
    }
}

void sn_env_lay_out(const sirnet_env *env, const sn_batch *batch, const double *values, double *to, size_t stride)
{
    const sn_plan *plan = &env->experiment->plan;
    for (size_t component = 0; component < plan->width; component++, to += stride) {
        for (size_t node = 0, unit = 0; node < plan->nodes; node++) {
            for (size_t lane = 0; lane < batch->lanes; lane++, unit++) {
                to[unit] =
                    values[sn_env_index(env, batch, node, SN_MIN(lane, batch->count - 1)) * plan->width + component];
            }
        }
    }
}

static void step_batch(const sirnet_env *env, size_t index, double *scratch, const void *next, sn_error *err)
{
    if (next) {
        const sn_batch *batch = env->steppers[index].batch;
        sn_env_lay_out(env, batch, next, scratch, (size_t)env->experiment->plan.nodes * batch->lanes);
        sn_engine_update_to(env->steppers[index].engine, scratch, NULL);
    } else {
        sn_stepper_advance(&env->steppers[index], err);
    }
    observe(env, index, err);
}

sirnet_status sirnet_env_send(sirnet_env *env, const double *values, size_t count)
{
    if (!env) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    if (!env->options.neighbours) {
        sn_fail(&call.err, SN_BAD_INPUT, "values are sent to neighbours, and nodes here have none; ask for some");
    } else if (sn_call_has(&call, values, "values") &&
               sn_env_takes(&call, env, "the values to send", env->options.sends, count)) {
        for (size_t i = 0; i < env->batches; i++) {
            const sn_batch *batch = env->steppers[i].batch;
            sn_neighbours_send(env->neighbours[i], values + sn_env_index(env, batch, 0, 0) * env->options.sends,
                               batch->count);
        }
    }
    return sn_call_status(&call);
}

sirnet_status sirnet_env_step(sirnet_env *env, const double *next, size_t count)
{
    if (!env) {
        return SIRNET_BAD_INPUT;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    const size_t width = env->experiment->plan.width;
    if (!sn_env_takes(&call, env, "the next states", next ? width : 0, next ? count : 0)) {
        return sn_call_status(&call);
    }
    if (sirnet_env_done(env)) {
        sn_fail(&call.err, SN_BAD_INPUT, "slot %d is the last; reset the environment, or raise slots", env->slot);
    }
    refuse_nan(env, next, next ? count : 0, &call.err);
    sn_check_cancelled(env->context->core, &call.err);
    if (call.err.status != SN_OK) {
        return sn_call_status(&call);
    }
    sn_env_each_batch(env, step_batch, next, &call.err);
    env->answered |= next != NULL;
    env->awaits_prices = env->options.gives_prices;
    env->slot = call.err.status == SN_OK ? env->slot + 1 : -1;
    return sn_call_status(&call);
}

/* As an executor whose trials have run already. */
static sn_status deliver_results(void *self, sn_job *job, sn_error *err)
{
    sirnet_env *env = self;
    memcpy(job->final, env->job.final,
           sn_trace_column_count(env->experiment) * env->experiment->plan.nodes * sizeof *job->final);
    env->job.deliver = job->deliver;
    env->job.context = job->context;
    for (size_t i = 0; i < env->batches && err->status == SN_OK; i++) {
        sn_batch_deliver(env->steppers[i].batch, err);
    }
    return err->status;
}

/* The time that delivering took says nothing of the run's speed. */
static void drop_speed(G_GNUC_UNUSED void *self, json_t *summary, G_GNUC_UNUSED sn_error *err)
{
    json_object_update_new(json_object_get(summary, "run"), json_pack("{sn sn}", "seconds", "updates_per_s"));
}

sirnet_results *sirnet_env_result(sirnet_env *env)
{
    if (!env) {
        return NULL;
    }
    g_auto(sn_call) call = sn_call_begin(env->context);
    if (!stands_alone(&call, env)) {
        return NULL;
    }
    if (env->slot != (int32_t)env->experiment->plan.slots || env->awaits_prices) {
        sn_fail(&call.err, SN_BAD_INPUT, "the trials are not done; reset the environment, and step to slot %u",
                env->experiment->plan.slots);
        return NULL;
    }
    g_autoptr(sirnet_results) results = sn_results_new(env->context, sn_sink_memory());
    GPtrArray *notes = env->experiment->notes;
    if (env->answered) {
        g_ptr_array_add(notes, (char *)GIVEN_STATES_NOTE);
    }
    json_t *summary = sn_summary_new(env->experiment);
    const sn_executor executor = {.context = env, .run = deliver_results, .close = drop_speed};
    sn_request request = sn_results_request(results);
    request.executor = &executor;
    results->summary =
        sn_pipeline_trials(env->experiment, env->job.first, env->job.count, summary, &request, &call.err);
    g_ptr_array_remove(notes, (char *)GIVEN_STATES_NOTE);
    return call.err.status == SN_OK ? g_steal_pointer(&results) : NULL;
}
