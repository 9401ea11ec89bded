/* The delays that a free run measures, and the simulated study that they feed. */
#pragma once

#include "experiment/experiment.h"
#include "util/file.h"
#include "util/statistics.h"

typedef struct sn_delays {
    sn_stream_file slots, ms;
    GArray *counts; /* uint64_t, for each delay in slots */
    uint64_t count, total_slots;
    sn_moments timed_ms;
} sn_delays;

/* Opens delays.csv and delays_ms.csv. Whether or not this succeeds, call sn_delays_close. */
sn_status sn_delays_open(sn_delays *delays, const char *folder, sn_error *err);
/* `ms` is NAN if it was not timed. */
sn_status sn_delays_add(sn_delays *delays, uint32_t slots, double ms, sn_error *err);
/* The summary's "delay". The caller owns it. */
json_t *sn_delays_json(const sn_delays *delays);
sn_status sn_delays_close(sn_delays *delays, sn_error *err);

/* simulated.c: runs the experiment again in virtual time, under these delays and the ticks that were missed, into the
 * folder's simulated/. `live` is the summary's; it gains "simulated". */
sn_status sn_run_simulated(const sn_experiment *experiment, const sn_delays *delays, const char *folder, json_t *live,
                           sn_error *err);
