/* One record for each trial. The fingerprint, statistics, merging and resuming all fold these. */
#pragma once

#include "experiment/experiment.h"
#include "formats/run_folder.h"

#include <math.h>

/* Why a trial that is `diverging` or `not-settled` is so. */
typedef enum sn_course {
    SN_NO_COURSE,  /* its motion shows none; also for the other outcomes */
    SN_ON_ITS_WAY, /* the only one for which more slots can help */
    SN_GROWING,
    SN_OVERFLOWED,
    SN_STALLED, /* still, but without the messages that would show a rest */
    SN_COURSES
} sn_course;

/* It has no pointers, and takes sn_result_bytes. */
struct sn_result {
    uint32_t trial;
    sn_outcome outcome;
    sn_course course;
    int32_t slots;          /* the last one */
    int32_t settled_slot;   /* -1 unless settled */
    int32_t period;         /* in slots; 0 unless oscillating */
    double swing;           /* the largest peak to peak of a state in the cycle; in dB for powers */
    double growth_per_slot; /* the factor by which the error changed in a slot, late on; NAN if it had no trend */
    uint64_t digest;        /* of the final state, last slot and outcome */
    double tally[SN_TALLIES];
    double measures[SN_MAX_MEASURES];
    double values[]; /* reached through the functions below */
};

static inline size_t sn_state_length(const sn_experiment *experiment)
{
    return (size_t)experiment->plan.width * experiment->plan.nodes;
}

/* final.npy is [trial][node][component], without the last axis if a state is one real or complex number. */
static inline size_t sn_final_axes(const sn_experiment *experiment)
{
    return experiment->plan.width == 1 || experiment->is_complex ? 2 : 3;
}

static inline size_t sn_result_bytes(const sn_experiment *experiment)
{
    return sizeof(sn_result) +
           (sn_state_length(experiment) + experiment->curve_points + experiment->model_values) * sizeof(double);
}

/* The final state, as [node][component]. */
static inline double *sn_result_state(const sn_result *result)
{
    return (double *)result->values;
}

/* The error at each of the experiment's curve slots; a stopped trial keeps its last. */
static inline double *sn_result_curve(const sn_result *result, const sn_experiment *experiment)
{
    return sn_result_state(result) + sn_state_length(experiment);
}

static inline double *sn_result_model_values(const sn_result *result, const sn_experiment *experiment)
{
    return sn_result_curve(result, experiment) + experiment->curve_points;
}

static inline double sn_result_mean_age(const sn_result *result)
{
    return result->tally[SN_TALLY_AGE] / result->tally[SN_TALLY_VALUES_USED];
}

/* NAN unless the SIR reports can be late or lost. */
static inline double sn_result_report_age(const sn_result *result, const sn_experiment *experiment)
{
    return experiment->plan.links->report ? result->tally[SN_TALLY_REPORT_AGE] / result->tally[SN_TALLY_UPDATES] : NAN;
}
