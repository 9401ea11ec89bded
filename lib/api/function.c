/* Runs the jobs whose rule is the caller's function, by handing that an environment for each set of trials. */
#include "api/function.h"

#include "api/env.h"
#include "experiment/own_rule.h"

/* Enough to make a call of the function pay, and few enough to keep the memory small. */
static uint32_t trials_together(const sn_experiment *experiment)
{
    enum { BYTES = 32 << 20, MOST_BATCHES = 32 };
    const size_t batches = BYTES / sn_engine_bytes(&experiment->plan, SN_ENV_LANES);
    return batches ? (uint32_t)SN_MIN(batches, MOST_BATCHES) * SN_ENV_LANES
                   : (uint32_t)CLAMP(BYTES / sn_engine_bytes(&experiment->plan, 1), 1, SN_ENV_LANES);
}

static void play(const sn_functions *functions, const sn_job *job, sn_error *err)
{
    const sirnet_options *options = functions->options;
    const char *function = sn_function_of(job->experiment);
    g_autoptr(sirnet_env) env = sn_env_for_job(functions->context, job, &functions->env, err);
    if (!env) {
        return;
    }
    const sirnet_status status = options->play(options->player, function, env);
    if (status == SIRNET_CANCELLED) {
        sn_fail(err, SN_INTERRUPTED, "interrupted");
    } else if (status != SIRNET_OK) {
        sn_fail(err, SN_FAILED, "the function %.100s failed", function);
    } else if (sirnet_env_slot(env) < 0 || !sirnet_env_done(env)) {
        sn_fail(err, SN_FAILED, "options.play returned before its trials were done; step until sirnet_env_done");
    }
    for (size_t i = 0; i < env->batches && err->status == SN_OK; i++) {
        sn_batch_deliver(env->steppers[i].batch, err);
    }
}

static sn_status run_job(void *self, sn_job *job, sn_error *err)
{
    const sn_functions *functions = self;
    if (!sn_function_of(job->experiment)) {
        return sn_run_in_process(job, functions->options->threads, err);
    }
    const uint32_t together = trials_together(job->experiment);
    for (uint32_t done = 0; done < job->count && err->status == SN_OK; done += together) {
        sn_job part = *job;
        part.first += done;
        part.count = SN_MIN(together, job->count - done);
        part.final = done ? NULL : job->final;
        part.last_slots = job->last_slots ? job->last_slots + done : NULL;
        play(functions, &part, err);
    }
    return err->status;
}

static void close_nothing(G_GNUC_UNUSED void *self, G_GNUC_UNUSED json_t *summary, G_GNUC_UNUSED sn_error *err)
{
}

sn_executor sn_functions_executor(sn_functions *functions)
{
    return (sn_executor){.context = functions, .run = run_job, .close = close_nothing};
}
