/* The stepping environment; for the files of this folder. */
#pragma once

#include "api/handles.h"
#include "engine/neighbours.h"
#include "run/stepper.h"

/* Trials in one batch: few enough that its engine stays in the cache. */
enum { SN_ENV_LANES = 64 };

struct sirnet_env {
    sirnet_context *context;
    sn_scenario *scenario;
    const sn_experiment *experiment;
    sn_experiment *own_experiment; /* NULL if the trials are part of a run or study, for options.play */
    sn_job job;                    /* the current trials */
    uint32_t next_trial;
    int32_t slot;       /* -1 unless every stepper has observed it */
    bool answered;      /* the caller has given states since the reset */
    sn_block *measured; /* [batch], with options.gives_prices */
    bool awaits_prices;
    size_t batches;
    sn_stepper *steppers;       /* each owns its batch */
    sn_neighbours **neighbours; /* [batch]; each is NULL if none were asked for */
    sirnet_env_options options; /* with defaults filled in */
    double *scratch;            /* [thread]: every component of a rule's state in one batch, aligned for the kernels */
    size_t scratch_length;
    char **quantities, **truths, **parameters;
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sirnet_env, sirnet_env_free)

/* The job's trials, at slot 0. Returns NULL and fills err on failure. */
sirnet_env *sn_env_for_job(sirnet_context *context, const sn_job *job, const sirnet_env_options *options,
                           sn_error *err);

/* From the caller's [trial][node][component] to a batch's [component][unit]. Lanes of padding repeat the last trial. */
void sn_env_lay_out(const sirnet_env *env, const sn_batch *batch, const double *values, double *to, size_t stride);
/* Has a batch's nodes take their messages, and its trials judged. */
void sn_env_observe(const sirnet_env *env, size_t batch, sn_error *err);

/* Calls `work` for each batch, on the environment's threads. */
typedef void sn_batch_work(const sirnet_env *env, size_t batch, double *scratch, const void *argument, sn_error *err);
sn_status sn_env_each_batch(const sirnet_env *env, sn_batch_work *work, const void *argument, sn_error *err);

/* The names that sirnet_env_read, sirnet_env_truth and sirnet_env_parameter take. The caller frees each list. */
char **sn_env_quantities(const sn_experiment *experiment, bool with_neighbours);
char **sn_env_truths(const sn_experiment *experiment);
char **sn_env_parameters(const sn_experiment *experiment);
/* Whether an array of this name can be read or given while the prices are awaited. */
bool sn_env_precedes_prices(const sirnet_env *env, const char *name);
/* Fails unless the environment has been reset, and the caller's array has `width` doubles for each trial and node. */
bool sn_env_takes(sn_call *call, const sirnet_env *env, const char *name, size_t width, size_t count);

/* Where a node of one lane of a batch is in the caller's [trial][node] array. */
static inline size_t sn_env_index(const sirnet_env *env, const sn_batch *batch, size_t node, size_t lane)
{
    return (batch->first - env->job.first + lane) * env->experiment->plan.nodes + node;
}

static inline bool sn_env_lane_runs(const sn_batch *batch, size_t lane)
{
    return batch->monitor->place[lane] >= 0;
}
