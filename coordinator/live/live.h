/* Runs that take something from the real world, and so keep a record of it: free runs, and runs with guests. */
#pragma once

#include "cluster/lockstep.h"
#include "live/events.h"
#include "live/show.h"
#include "util/statistics.h"

/* The delays that a free run measures. */
typedef struct sn_delays {
    sn_stream_file slots, ms;
    GArray *counts; /* uint64_t, for each delay in slots */
    uint64_t count, total_slots;
    sn_moments timed_ms;
} sn_delays;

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
sn_status sn_run_live(sn_hub *hub, const sn_job *job, sn_error *err);
/* Once the nodes have gone: closes the record, and runs the simulated study beside a free run. Returns err->status. */
sn_status sn_live_finish(sn_live *live, sn_error *err);
void sn_live_describe(const json_t *summary, GString *text);

/* Recomputes a saved run in this process: from its record if it was free or had guests, and otherwise from the scenario
 * alone. `saved` is its summary. Fails at the first row of the record or of trials.csv that departs. `rows` gets how
 * many rows of the record agreed. The record of a run that did not finish ends in SN_INTERRUPTED.
 * Under earlier numerics, each trial runs to its recorded last slot, and only its states are compared. */
sn_status sn_replay(const sn_job *job, const char *folder, const json_t *saved, uint64_t *rows, sn_error *err);

/* For the files of this folder. */

/* Why a process is lost, with the slot. */
#define SN_DISAGREED "computed another result than the coordinator in slot %d; does its plug-in keep state of its own?"

/* These mark in `guests` ([node]) the nodes that a guest has held. `facts` is the summary's "live". */
sn_status sn_run_free(sn_hub *hub, const sn_job *job, bool *guests, json_t *facts, sn_error *err);
sn_status sn_run_with_guests(sn_hub *hub, const sn_job *job, bool *guests, sn_error *err);

/* Opens delays.csv and delays_ms.csv. Whether or not this succeeds, call sn_delays_close. */
sn_status sn_delays_open(sn_delays *delays, const char *folder, sn_error *err);
/* `ms` is NAN if it was not timed. */
sn_status sn_delays_add(sn_delays *delays, uint32_t slots, double ms, sn_error *err);
/* The summary's "delay". The caller owns it. */
json_t *sn_delays_json(const sn_delays *delays);
sn_status sn_delays_close(sn_delays *delays, sn_error *err);
/* Runs the experiment again in virtual time, under these delays and the ticks that were missed, into the
 * folder's simulated/. `live` is the summary's; it gains "simulated". */
sn_status sn_run_simulated(const sn_experiment *experiment, const sn_delays *delays, const char *folder, json_t *live,
                           sn_error *err);

/* Fills in the `state` of each answer, whose trial, slot and node are set. A node's unit in the block is its number. */
typedef sn_status sn_answerer(void *context, const sn_block *block, sn_live_event *answers, size_t count,
                              sn_error *err);
/* Runs the job's trials one by one, in this process and in virtual time. Guests, or the record of their answers, give
 * the next states of the nodes that are marked in `guests`. */
sn_status sn_run_external(const sn_job *job, const bool *guests, sn_answerer *answer, void *context, sn_error *err);

/* A guest's node that is about to fire. */
typedef struct sn_asked {
    sn_block block;
    size_t unit;
} sn_asked;

/* They are all in one trial and slot. */
void sn_ask_guest(sn_hub *hub, uint32_t place, const sn_experiment *experiment, const sn_asked *nodes, size_t count);
/* Returns the states, as [node][component]; or else NULL, and the guest is lost for what was wrong with them. */
const double *sn_take_answer(sn_hub *hub, uint32_t place, const sn_experiment *experiment, const sn_asked *nodes,
                             size_t count, const sn_message *message);
