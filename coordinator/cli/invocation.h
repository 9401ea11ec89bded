/* What run, sweep, limit, worst and merge share: their options, and the command's part in the library's work, which is
 * to print and to start the nodes. */
#pragma once

#include "api/command.h"
#include "cli/options.h"
#include "cli/progress.h"
#include "live/live.h"
#include "live/runner.h"

typedef struct sn_invocation {
    sn_options options;
    sn_placement placement;
    bool resume;
    sn_shard shard;
    GPtrArray *varied, *choices; /* as in sirnet_options */
    sn_request request;          /* what those cannot say */
    sn_live live;                /* of a run */
    sn_runner *runner;
    sn_progress_bar bar;
} sn_invocation;

/* The keys that sn_parse_work takes. */
/* clang-format off */
enum {
    SN_OPT_RESUME = 0x400, SN_OPT_SHARD, SN_OPT_VARY,
    /* The rest are passed on as choices. */
    SN_OPT_CRITERION, SN_OPT_PRECISION, SN_OPT_MAX_TRIALS, SN_OPT_SHOW, SN_OPT_COMPARE,
    SN_OPT_FIND, SN_OPT_SHARE, SN_OPT_TOLERANCE, SN_OPT_MAX_DOUBLINGS,
    SN_OPT_WORST, SN_OPT_MAX_LOSSES, SN_OPT_MAX_IDLE, SN_OPT_BUDGET, SN_OPT_MAXIMISE,
};
/* clang-format on */

/* A parser whose input is an sn_invocation, as is that of its first child. */
error_t sn_parse_work(int key, char *text, struct argp_state *state);
/* Each fills an sn_invocation: with the scenario, output, --resume and placement; with those and what sweep and limit
 * share; with the bounds and budget of a search for the worst case. */
extern const struct argp sn_invocation_argp, sn_study_argp, sn_worst_argp;

/* The caller frees the context. */
sirnet_context *sn_invocation_begin(sn_invocation *invocation);
/* Prints the last words or the summary, and frees the results, which may be NULL. Returns err->status. */
sn_status sn_invocation_end(sn_invocation *invocation, sirnet_context *context, sirnet_results *results, sn_error *err);

/* A whole command that takes a scenario. `work` is the library's function of the same name. */
typedef sirnet_results *sn_work(const sirnet_scenario *scenario, const sirnet_options *options);
sn_status sn_invoke(const char *command, sn_work *work, const struct argp *argp, int argc, char **argv, sn_error *err);

/* default_placement.c. It closes the runner once the first trial is done, and adds "agreed_trial" to the summary's
 * "run". The bar must have been started for the whole job. */
sn_status sn_run_first_as_processes(sn_invocation *asked, const sn_job *job, sn_error *err);

/* earlier_folder.c. The options that give this placement, if it is a local one that was chosen; else NULL. The caller
 * frees them. */
char *sn_local_placement_words(const sn_placement *placement);
/* Turns `--resume FOLDER` into `FOLDER/scenario.yaml --out FOLDER --resume`, with the folder's own shard and, unless
 * another was given, its placement. The caller frees the result, which the options now point to. If there is plainly
 * nothing to do, it says so, and `*complete` gets the summary. */
char *sn_resume_folder(sn_invocation *asked, const char *command, json_t **complete, sn_error *err);
/* Warns if the scenario is the saved one of a folder that held only some of its trials. */
void sn_note_partial_folder(const sn_invocation *asked);
