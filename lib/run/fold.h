/* Running totals over results, taken in trial order. Its size does not grow with their number. */
#pragma once

#include "experiment/result.h"
#include "util/statistics.h"

/* Errors are counted in 16 bins an octave, so a quantile is good to about 2%. */
enum { SN_BINS_PER_OCTAVE = 16, SN_LEAST_OCTAVE = -60, SN_OCTAVES = 100, SN_BINS = SN_BINS_PER_OCTAVE * SN_OCTAVES };

typedef struct sn_curve_point {
    double sum, least, most;
} sn_curve_point;

/* What every command counts. */
typedef struct sn_counts {
    uint64_t fingerprint[2];
    uint64_t trials, outcomes[SN_OUTCOMES];
    double tally[SN_TALLIES];
} sn_counts;

void sn_counts_add(sn_counts *counts, const sn_result *result);
/* Puts "fingerprint" and "trials" into a summary, and returns the second. */
json_t *sn_counts_summarise(const sn_counts *counts, json_t *summary);

/* It has no pointers, and takes sn_fold_bytes. */
typedef struct sn_fold {
    sn_counts counts;
    sn_moments settled_slot, growth_per_slot, measures[SN_MAX_MEASURES];
    sn_curve_point curve[]; /* and after them, each one's bins */
} sn_fold;

size_t sn_fold_bytes(const sn_experiment *experiment);
/* The caller frees it with g_free. */
sn_fold *sn_fold_new(const sn_experiment *experiment);
void sn_fold_add(sn_fold *fold, const sn_experiment *experiment, const sn_result *result);
/* The error below which `share` of the trials lie at one curve point. */
double sn_fold_quantile(const sn_fold *fold, const sn_experiment *experiment, uint32_t point, double share);

/* Extends a chain of digests by one. */
void sn_fingerprint_add(uint64_t fingerprint[2], uint64_t digest);
/* 32 hex digits. The caller frees it. */
char *sn_fingerprint_text(const uint64_t fingerprint[2]);
