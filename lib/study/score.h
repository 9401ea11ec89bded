/* Running totals over the trials of a run, a point or a probe, taken in trial order. */
#pragma once

#include "run/job.h"
#include "study/study.h"
#include "util/statistics.h"

/* The files that each point adds to. */
typedef enum sn_part {
    SN_PART_TRIALS,
    SN_PART_CURVES,
    SN_PART_TRACE,
    SN_PART_FINALS,
    SN_PART_ANSWERS,
    SN_PART_RESULTS, /* of a shard that is a range of trials */
    SN_PARTS
} sn_part;

/* It has no pointers and no padding, so it is stored as it is. */
typedef struct sn_score {
    uint64_t point;
    uint64_t fingerprint[2];
    uint64_t trials, outcomes[SN_OUTCOMES];
    double tally[SN_TALLIES];
    uint64_t drawn;                      /* whether the trials are a sample, and so have intervals */
    uint64_t slow;                       /* failures that more slots could turn into successes */
    int64_t failing_trial;               /* the first; -1 if there is none */
    uint64_t slot_limit, longest;        /* the scenario's `slots`, and the most that a trial ran */
    double successes[SN_MAX_QUANTITIES]; /* of those that are a yes or no */
    sn_sample samples[SN_MAX_QUANTITIES];
    uint64_t bytes[SN_PARTS];
    uint64_t settings; /* a digest of what turns the point into a search's probe */
    uint64_t checksum; /* of the rest, once stored */
} sn_score;

static inline const sn_score *sn_score_at(const GArray *scores, size_t index)
{
    return &g_array_index(scores, sn_score, index);
}

/* NAN if no trial settled. */
static inline double sn_largest_settled_slot(const sn_score *score)
{
    const sn_moments *moments = &score->samples[SN_SETTLED_SLOT].moments;
    return moments->count > 0 ? moments->most : NAN;
}

sn_score sn_score_new(const sn_study *study, uint32_t point, const sn_experiment *experiment);
/* Counts a trial, whose row has the measures of the study or run. Returns whether it succeeded. */
bool sn_score_add(sn_score *score, const sn_criterion *criterion, const sn_result *result, const sn_trial_row *row);
sn_interval sn_score_estimate(const sn_score *score, const sn_study *study, size_t quantity);
/* False only if --precision names an interval that chance leaves too wide. */
bool sn_score_is_precise(const sn_score *score, const sn_study *study);
/* Points the job at the trials to run before the score is next looked at. False once there are none. */
bool sn_score_next_trials(const sn_score *score, const sn_study *study, sn_job *job);
/* Adds a score's counts of trials, and its fingerprint, to a total. */
void sn_score_total(sn_score *total, const sn_score *score);
/* Puts "fingerprint" and "trials" into a summary, and returns the second. */
json_t *sn_summary_add_counts(json_t *summary, const sn_score *score);
/* The same for a study's total, which has successes too. */
void sn_summary_add_score(json_t *summary, const sn_score *total);
/* A point's exact answers, without the lists; optimum.gap becomes optimum_gap. The caller owns them. */
json_t *sn_scalar_answers(const sn_experiment *experiment);

/* Extends a chain of digests by one. */
void sn_fingerprint_add(uint64_t fingerprint[2], uint64_t digest);
/* 32 hex digits. The caller frees it. */
char *sn_fingerprint_text(const uint64_t fingerprint[2]);
