/* libsirnet: check, run, sweep and step scenarios from your own program. The guide is docs/library.md.
 *
 * A call that fails returns NULL, or a status other than SIRNET_OK, and leaves the cause in its context. A call that
 * is given a NULL handle fails too and leaves that cause alone, so it is enough to test the last call of a chain.
 * One thread at a time may use a context and all that was made from it; other contexts are independent. */
#ifndef SIRNET_SIRNET_H
#define SIRNET_SIRNET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The same as the command's exit status. */
typedef enum sirnet_status {
    SIRNET_OK = 0,
    SIRNET_BAD_INPUT = 2,
    SIRNET_FAILED = 3,
    SIRNET_CANCELLED = 130
} sirnet_status;

/* Of an array of doubles in C order. A complex value is two doubles, the real part first. */
typedef struct sirnet_shape {
    size_t axes; /* at most 4 */
    size_t lengths[4];
    bool is_complex;
} sirnet_shape;

typedef struct sirnet_context sirnet_context;
typedef struct sirnet_scenario sirnet_scenario;
typedef struct sirnet_results sirnet_results;
typedef struct sirnet_env sirnet_env;
typedef struct sirnet_env_options sirnet_env_options;

/* Such as "0.2.0". */
const char *sirnet_version(void);

/* ---- Contexts: plug-ins, the last error, progress and cancelling ---- */

sirnet_context *sirnet_context_new(void);
/* It lasts until all that was made from it is freed too. Like every function that frees, it takes NULL. */
void sirnet_context_free(sirnet_context *context);
/* As --plugin FILE. No other context sees the rule. */
sirnet_status sirnet_context_load_plugin(sirnet_context *context, const char *path);
/* Of the last call that failed. The text is the command's own, and is valid until another fails. */
sirnet_status sirnet_context_status(const sirnet_context *context);
const char *sirnet_context_error(const sirnet_context *context);
/* Any thread or signal handler may call this. The run, sweep, limit or step that is under way, or else the next one,
 * fails with SIRNET_CANCELLED. */
void sirnet_context_cancel(sirnet_context *context);
/* Any thread may call this. From 0 to 1: how much is done of the run, sweep or limit under way, or of the last. */
double sirnet_context_progress(sirnet_context *context);
/* Has that share told four times a second while such work goes on, on a thread of the library. `tell` may call only
 * sirnet_context_cancel and sirnet_context_progress. NULL ends this. */
void sirnet_context_on_progress(sirnet_context *context, void (*tell)(void *listener, double share), void *listener);

/* ---- Scenarios ---- */

/* YAML or JSON. Files that it names are relative to `folder`, or if that is NULL to the working directory. */
sirnet_scenario *sirnet_scenario_parse(sirnet_context *context, const char *text, const char *folder);
sirnet_scenario *sirnet_scenario_load(sirnet_context *context, const char *path);
void sirnet_scenario_free(sirnet_scenario *scenario);
/* As --set KEY=VALUE: a dotted key, and a YAML value. Both are checked when the scenario is used. */
sirnet_status sirnet_scenario_set(sirnet_scenario *scenario, const char *key, const char *value);
/* Gives the key a copy of an array in C order, which then acts as a .npy file would. */
sirnet_status sirnet_scenario_set_array(sirnet_scenario *scenario, const char *key, const double *values, size_t axes,
                                        const size_t *lengths);
/* The same, with two doubles for each value. */
sirnet_status sirnet_scenario_set_complex_array(sirnet_scenario *scenario, const char *key, const double *values,
                                                size_t axes, const size_t *lengths);

/* ---- Checking, running, sweeping and finding limits ---- */

/* Zero it and set `size`; zero is the default of all else, and NULL stands for all the defaults. Later versions add
 * fields at the end. */
typedef struct sirnet_options {
    size_t size;        /* sizeof(sirnet_options) */
    uint32_t threads;   /* 0 means one for each core */
    bool resume;        /* go on with the unfinished work in `folder` */
    const char *folder; /* a new folder to write to as the work goes; NULL keeps the results in memory */
    /* For a sweep or a limit, beside the scenario's sweep block. Each list ends with NULL. */
    const char *const *vary; /* each "KEY=VALUES", as --vary takes it */
    const char *const
        *choices; /* names of the block's options, each followed by its value: "find", "rule.beta=0.1:2" */
    /* As --shard I/N: do only part `shard` of `shards`, into `folder`. 0 shards is the whole. */
    uint32_t shard, shards;
    /* For a scenario whose `rule.function` names a function of yours, as "NAME" or "NAME(KEY=DEFAULT, KEY)". This gets
     * that text and some trials at slot 0, on the calling thread. It must step them until they are done, and neither
     * reset nor free them. Any status but SIRNET_OK ends the work. */
    sirnet_status (*play)(void *player, const char *function, sirnet_env *env);
    void *player;
    const sirnet_env_options *env; /* for those trials, or NULL; `first_trial` does not count */
    /* For a limit, whose shards each search at some points and keep only their probes. Given those folders, in a list
     * that ends with NULL, the whole search runs no probe that they hold. */
    const char *const *shard_folders;
} sirnet_options;

/* As the commands of these names, in this process. A check's results hold only a summary and a text. */
sirnet_results *sirnet_check(const sirnet_scenario *scenario);
sirnet_results *sirnet_run(const sirnet_scenario *scenario, const sirnet_options *options);
sirnet_results *sirnet_sweep(const sirnet_scenario *scenario, const sirnet_options *options);
sirnet_results *sirnet_limit(const sirnet_scenario *scenario, const sirnet_options *options);
/* The results are a run of the worst pattern found, with "worst" in the summary. The choices are "criterion",
 * "maximise", "max_losses", "max_idle" and "budget". A limit takes the last three too, beside "worst", "true". */
sirnet_results *sirnet_worst(const sirnet_scenario *scenario, const sirnet_options *options);
/* Joins the folders of all the shards of one run or sweep, in any order, into the results of the whole. The list ends
 * with NULL. Of the options, only `folder` and `resume` count. */
sirnet_results *sirnet_merge(sirnet_context *context, const char *const *folders, const sirnet_options *options);

/* ---- Results: the files of a run folder. What these functions return lasts until the results are freed. ---- */

/* Opens a folder that the command or the library wrote. */
sirnet_results *sirnet_results_load(sirnet_context *context, const char *folder);
/* Writes the command's own folder, with its report. The folder must be new or empty. */
sirnet_status sirnet_results_save(sirnet_results *results, const char *folder);
void sirnet_results_free(sirnet_results *results);
/* As summary.json. */
const char *sirnet_results_summary(sirnet_results *results);
/* What the command would print; empty for loaded results. */
const char *sirnet_results_text(sirnet_results *results);
const char *sirnet_results_fingerprint(sirnet_results *results);
/* As report.html. */
const char *sirnet_results_report(sirnet_results *results);
/* The names of the files, and of the columns of a table such as "trials". Each list ends with NULL. */
const char *const *sirnet_results_files(sirnet_results *results);
const char *const *sirnet_results_columns(sirnet_results *results, const char *table);
/* A .npy file, such as "final", or a table's column, such as "curves.slot". A column with no table before it belongs
 * to limit.csv, sweep.csv or trials.csv, the first that has it. A field that is no number is NaN. `shape` may be NULL.
 */
const double *sirnet_results_array(sirnet_results *results, const char *name, sirnet_shape *shape);
/* Whether a column holds anything but numbers and empty fields. */
bool sirnet_results_is_text(sirnet_results *results, const char *name);
/* A column as text, such as "outcome". The list ends with NULL. */
const char *const *sirnet_results_labels(sirnet_results *results, const char *name);
/* The same as one array of [row][byte], in which each text is followed by at least one NUL. */
const char *sirnet_results_characters(sirnet_results *results, const char *name, sirnet_shape *shape);

/* ---- The environment: trials in step, whose nodes take their next states from you ---- */

/* As sirnet_options. */
struct sirnet_env_options {
    size_t size;
    uint32_t first_trial; /* of the first reset */
    uint32_t neighbours;  /* how many of its strongest interferers each node knows */
    uint32_t sends;       /* how many numbers sirnet_env_send takes for each node; 0 means 1 */
    uint32_t threads;     /* at most; 0 means one for each core */
    bool gives_prices;    /* sirnet_env_price follows every reset and step, in place of the rule's own prices */
};

/* Works on a copy of the scenario. `trials` run side by side; 0 means the scenario's number. */
sirnet_env *sirnet_env_new(const sirnet_scenario *scenario, uint32_t trials, const sirnet_env_options *options);
void sirnet_env_free(sirnet_env *env);
size_t sirnet_env_trials(const sirnet_env *env);
size_t sirnet_env_nodes(const sirnet_env *env);
/* The doubles in one node's state: 1, 2 if it is complex, or one for each carrier. */
size_t sirnet_env_width(const sirnet_env *env);
/* The number of the first of the current trials. */
uint32_t sirnet_env_first_trial(const sirnet_env *env);
/* The keys of the rule's parameters and of its function's, such as "beta"; the list ends with NULL. And the value of
 * one, before any decay; NaN if there is none of that name. */
const char *const *sirnet_env_parameters(const sirnet_env *env);
double sirnet_env_parameter(const sirnet_env *env, const char *key);
/* Whether a state's two doubles are one complex number. */
bool sirnet_env_is_complex(const sirnet_env *env);
/* Starts the next trials, at slot 0. Call it before reading or stepping. */
sirnet_status sirnet_env_reset(sirnet_env *env);
/* The current slot; -1 before a reset, or after a step that failed part of the way. */
int32_t sirnet_env_slot(const sirnet_env *env);
/* True at the scenario's last slot, and whenever no step can be made; for options.play, also once no trial runs. */
bool sirnet_env_done(const sirnet_env *env);

/* What sirnet_env_read and sirnet_env_truth take. Each list ends with NULL, and lasts as long as the environment. */
const char *const *sirnet_env_quantities(const sirnet_env *env);
const char *const *sirnet_env_truths(const sirnet_env *env);
/* What the nodes know in this slot, as [trial][node]: a formula's quantity; "fires", which is 1 where the node's next
 * state will count; or "running", which is 1 until the trial's result is fixed. "state" and "answer", the next state by
 * the scenario's own rule, are [trial][node][width]. With neighbours, "neighbour", "neighbour_gain", "neighbour_output"
 * and "neighbour_age" are [trial][node][neighbour], and "neighbour_sent" is [trial][node][neighbour][send]. A
 * neighbour's gain and output each have [width] numbers. `count`
 * is the number of doubles at `values`, and must be exact.
 */
sirnet_status sirnet_env_read(sirnet_env *env, const char *quantity, double *values, size_t count);
/* What is really so, whether or not the nodes know it: a column of trace.csv, or a link's "rate" in bit/s/Hz, as
 * [trial][node]. */
sirnet_status sirnet_env_truth(sirnet_env *env, const char *column, double *values, size_t count);
/* Several of both at once, which is faster. */
typedef struct sirnet_env_array {
    const char *name;
    bool is_truth;
    double *values;
    size_t count;
} sirnet_env_array;
sirnet_status sirnet_env_read_many(sirnet_env *env, const sirnet_env_array *arrays, size_t count);
/* Before a step: the nodes that fire add these values, as [trial][node][send], to their messages until they give
 * others. So they meet the same delay and loss. At first they are 0. */
sirnet_status sirnet_env_send(sirnet_env *env, const double *values, size_t count);
/* How many doubles a quantity has for each trial and node. With several carriers, a formula's has one for each. */
size_t sirnet_env_quantity_width(const sirnet_env *env, const char *quantity);
/* With options.gives_prices, a slot begins with what nodes have just measured. Until this gives the prices that they
 * send, as [trial][node][width], only "state" and a formula's quantities but "price" and "cost" can be read. */
sirnet_status sirnet_env_price(sirnet_env *env, const double *prices, size_t count);
/* Moves to the next slot. `next` is [trial][node][width]; only nodes that fire move, and within their limits. If it is
 * NULL, the nodes follow the scenario's rule. */
sirnet_status sirnet_env_step(sirnet_env *env, const double *next, size_t count);
/* Once done: the results of these trials, as sirnet_run gives them but with no trace. The caller frees them. */
sirnet_results *sirnet_env_result(sirnet_env *env);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
