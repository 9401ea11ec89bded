/* What is kept of one point: enough for its row of sweep.csv. */
#pragma once

#include "run/fold.h"
#include "run/job.h"
#include "study/study.h"
#include "util/statistics.h"

/* The files that each point adds to. */
typedef enum sn_part { SN_PART_TRIALS, SN_PART_CURVES, SN_PART_TRACE, SN_PART_FINALS, SN_PART_EXACT, SN_PARTS } sn_part;

/* It has no pointers and no padding, so it is stored as it is. */
typedef struct sn_score {
    uint64_t point, trials, outcomes[SN_OUTCOMES];
    uint64_t drawn;               /* whether the trials are a sample, and so have intervals */
    uint64_t slow;                /* failures that more slots could turn into successes */
    int64_t failing_trial;        /* the first; -1 if there is none */
    uint64_t slot_limit, longest; /* the scenario's `slots`, and the most that a trial ran */
    uint64_t fingerprint[2];
    double updates, capped;
    double successes[SN_MAX_QUANTITIES]; /* of those that are a yes or no */
    sn_sample samples[SN_MAX_QUANTITIES];
    uint64_t bytes[SN_PARTS];
    uint64_t seal; /* a digest of the rest, once stored */
} sn_score;

sn_score sn_score_new(const sn_study *study, uint32_t point, const sn_experiment *experiment);
/* Counts a trial. `row`, which has room for no values, gets the result with the study's measures in place of the
 * experiment's. Returns whether the trial succeeded. */
bool sn_score_add(sn_score *score, const sn_study *study, const sn_experiment *experiment, const sn_result *result,
                  sn_result *row);
sn_interval sn_score_estimate(const sn_score *score, const sn_study *study, size_t quantity);
/* Whether the interval that --precision names is narrow enough, or there is no chance to allow for. */
bool sn_score_is_precise(const sn_score *score, const sn_study *study);
/* Points the job at the trials to run before the score is next looked at. False once there are none. */
bool sn_score_next_trials(const sn_score *score, const sn_study *study, sn_job *job);
/* Adds a score's counts of trials, and its fingerprint, to a total. */
void sn_score_total(sn_score *total, const sn_score *score);
/* Puts such a total into a summary, as "fingerprint" and "trials". */
void sn_summary_add_score(json_t *summary, const sn_score *total);
