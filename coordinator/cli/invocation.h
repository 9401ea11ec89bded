/* What run, sweep, limit and merge share: their options, and the command's side of the pipeline, which prints, draws
 * and starts the nodes. */
#pragma once

#include "cli/options.h"
#include "cli/progress.h"
#include "live/live.h"
#include "live/runner.h"
#include "record/pipeline.h"

typedef struct sn_invocation {
    sn_options options;
    sn_placement placement;
    sn_request request;
    GPtrArray *varied, *choices; /* for the request; NULL in a run */
    sn_live live;                /* of a run */
    sn_runner *runner;
    sn_progress_bar bar;
} sn_invocation;

/* Each fills the sn_invocation that is its input. The first has the scenario, output, --resume and placement; the
 * second adds what sweep and limit share. */
extern const struct argp sn_invocation_argp, sn_study_argp;
/* Adds the bounds and budget of a search for the worst case to its choices. */
extern const struct argp sn_worst_argp;

/* Keeps an option for the sweep block. Both texts must outlive the invocation. */
void sn_invocation_choose(sn_invocation *invocation, const char *name, const char *text);
/* Gives the request its sink and observer. */
void sn_invocation_prepare(sn_invocation *invocation);
/* Prints the last words or the summary, which may be NULL, and frees that and the invocation. Returns err->status. */
sn_status sn_invocation_end(sn_invocation *invocation, json_t *summary, const sn_error *err);

/* Those two, with the pipeline between them. `command` is "run", "sweep" or "limit". */
sn_status sn_invoke(sn_invocation *invocation, const char *command, sn_pipeline *entry, sn_error *err);
