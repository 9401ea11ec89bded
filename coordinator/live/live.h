/* Runs that take something from the real world, and so keep a record of it: free runs, and runs with guests. */
#pragma once

#include "cluster/lockstep.h"
#include "live/delays.h"
#include "live/events.h"
#include "live/show.h"

/* What 'sirnet run' adds to a job. Zero it, and set `show`. */
typedef struct sn_live {
    sn_show show;
    sn_experiment *experiment;
    const char *folder;
    json_t *summary; /* gains "live" */
    sn_event_file events;
    sn_delays delays;
} sn_live;

/* Refuses a free run that cannot be made as asked, and prepares --watch and --pace. */
sn_status sn_live_prepare(sn_live *live, sn_experiment *experiment, const sn_placement *placement, bool one_trial,
                          sn_error *err);
bool sn_is_live(const sn_hub *hub, const sn_job *job);
sn_status sn_run_live(sn_hub *hub, const sn_job *job, sn_error *err);
/* Once the nodes have gone: closes the record, and runs the simulated study beside a free run. Returns err->status. */
sn_status sn_live_finish(sn_live *live, const sn_experiment *experiment, sn_error *err);
void sn_live_describe(const json_t *summary, GString *text);

/* For the files of this folder. */

/* Why a process is lost, with the slot. */
#define SN_DISAGREED "computed another result than the coordinator in slot %d; does its plug-in keep state of its own?"

/* These mark in `guests` ([node]) the nodes that a guest has held. `facts` is the summary's "live". */
sn_status sn_run_free(sn_hub *hub, const sn_job *job, bool *guests, json_t *facts, sn_error *err);
sn_status sn_run_with_guests(sn_hub *hub, const sn_job *job, bool *guests, sn_error *err);
