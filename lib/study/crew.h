/* Runs a sweep's points side by side, and writes them in order. */
#pragma once

#include "study/ledger.h"
#include "study/venue.h"

/* Runs the points that the ledger lacks. `slots_done` counts up to the sum of their work. */
sn_status sn_run_points(sn_ledger *ledger, sn_venue *venue, atomic_uint_fast64_t *slots_done, sn_error *err);
/* A point's exact answers, without the lists; optimum.gap becomes optimum_gap. The caller owns them. */
json_t *sn_scalar_answers(const sn_experiment *experiment);
/* How many of the threads a point of so many trials should take. */
uint32_t sn_threads_for(const sn_study *study, uint32_t trials, uint32_t points_left, uint32_t threads);
