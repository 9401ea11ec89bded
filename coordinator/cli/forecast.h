/* Tells the user, once, if a trial that runs as processes will be slow, and what --in-process would take. It learns
 * that from a short pilot run on a thread of its own. */
#pragma once

#include "cluster/placement.h"

#include <pthread.h>

enum { SN_PILOT_TRIALS = 16 };

typedef struct sn_forecast {
    /* The caller sets these two, and zeroes the rest. */
    const sn_job *job; /* all the trials */
    const sn_placement *placement;

    double began_s;
    int32_t first_slot;
    bool piloting, said;
    pthread_t pilot;
    atomic_bool unwanted, ready;

    /* The pilot's own, until it is ready. */
    int32_t last_slots[SN_PILOT_TRIALS];
    int32_t slots; /* of the first trial */
    bool cut_short;
    double first_frame_s, in_process_s;
} sn_forecast;

/* For each slot that the processes reach. Returns a line to print, which the caller frees, or NULL. */
char *sn_forecast_follow(sn_forecast *forecast, int32_t slot);
/* How many slots the trial will take, as far as is known. */
uint32_t sn_forecast_slots(const sn_forecast *forecast);
void sn_forecast_end(sn_forecast *forecast);
