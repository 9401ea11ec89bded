/* Runs, sweeps and searches for limits. The command comes here through the library. Nothing is printed or
 * drawn: the results are the summary and the sink's files. To cancel, use the scenario's context. */
#pragma once

#include "record/shard.h"
#include "run/job.h"
#include "util/sink.h"

/* Runs jobs outside this process, one after another. */
typedef struct sn_executor {
    void *context;
    /* Optional. Sees a run's experiment before anything is written, and may refuse or adjust it. */
    sn_status (*prepare)(void *context, sn_experiment *experiment, sn_error *err);
    /* Optional. Starts what a network of this size needs. It adds to the summary's "run", and says where the nodes are.
     */
    sn_status (*open)(void *context, uint32_t nodes, json_t *summary, GString *text, sn_error *err);
    sn_status (*run)(void *context, sn_job *job, sn_error *err);
    /* Optional. Follows every `open` that succeeded, after the last job. */
    void (*close)(void *context, json_t *summary, sn_error *err);
} sn_executor;

/* Each call is optional, and is made on the caller's thread. */
typedef struct sn_observer {
    void *context;
    /* Whole lines for a person to read: the setting, notes and results. */
    void (*say)(void *context, const char *text);
    /* The work begins, and `*done` will count up to `total`. A call with NULL follows when it has ended. */
    void (*progress)(void *context, const atomic_uint_fast64_t *done, double total);
    /* Draws the report, once every file is written but summary.json, which goes last so that it vouches for them all.
     * `err` holds any failure so far. */
    sn_status (*draw)(sn_sink *sink, const json_t *summary, sn_error *err);
} sn_observer;

/* Only `sink` is needed; zero is the default of all else. The pipeline claims the sink. */
typedef struct sn_request {
    sn_sink *sink;
    const sn_executor *executor; /* NULL runs in process */
    sn_observer observer;
    uint32_t threads;      /* 0 means one for each core */
    bool resume;           /* go on with what the sink's folder holds, if anything */
    double checkpoint_s;   /* how often a folder gets a checkpoint */
    sn_shard shard;        /* which then needs a folder */
    const char *placement; /* options that printed commands repeat and a resumption gets back, or NULL */

    /* For a run. */
    bool one_trial;
    uint32_t trial;

    /* For a sweep or a limit. Each list ends with NULL. */
    const char *const *varied; /* each "KEY=VALUES", as --vary takes it */
    const char *const
        *choices;             /* names of the sweep block's options (criterion, find, ...), each followed by its text */
    const char *const *fixed; /* each "KEY=VALUE" that the user set, since to set a varied key is a mistake */

    /* For a limit: the folders of its shards, whose probes it need not run again. The list ends with NULL. */
    const char *const *shard_folders;

    uint32_t merged_shards; /* only sn_pipeline_merge sets it: how many shards ran the trials */
} sn_request;

/* Each returns the summary, which the caller owns. After a failure it is marked incomplete, or is NULL if nothing was
 * recorded. */
typedef json_t *sn_pipeline(const sn_scenario *scenario, const sn_request *request, sn_error *err);
json_t *sn_pipeline_run(const sn_scenario *scenario, const sn_request *request, sn_error *err);
json_t *sn_pipeline_sweep(const sn_scenario *scenario, const sn_request *request, sn_error *err);
json_t *sn_pipeline_limit(const sn_scenario *scenario, const sn_request *request, sn_error *err);
/* A run of the worst pattern found. The request's choices are those of sn_worst_choose. */
json_t *sn_pipeline_worst(const sn_scenario *scenario, const sn_request *request, sn_error *err);
/* Some trials of an experiment that is built already, as a run. It takes over `summary`, from sn_summary_new. */
json_t *sn_pipeline_trials(const sn_experiment *experiment, uint32_t first, uint32_t count, json_t *summary,
                           const sn_request *request, sn_error *err);
/* Joins the folders of all the shards of one run or sweep. With `resume`, an unfinished merge starts again. */
json_t *sn_pipeline_merge(const sn_context *context, char **folders, size_t count, const sn_request *request,
                          sn_error *err);
