#include "run/fold.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { MANTISSA_BITS = 52, BIN_BITS = 4, FIRST_BIN = (1023 + SN_LEAST_OCTAVE) << BIN_BITS };

size_t sn_fold_bytes(const sn_experiment *experiment)
{
    return sizeof(sn_fold) + experiment->curve_points * (sizeof(sn_curve_point) + SN_BINS * sizeof(uint32_t));
}

sn_fold *sn_fold_new(const sn_experiment *experiment)
{
    sn_fold *fold = g_malloc0(sn_fold_bytes(experiment));
    for (uint32_t point = 0; point < experiment->curve_points; point++) {
        fold->curve[point].least = INFINITY;
        fold->curve[point].most = -INFINITY;
    }
    return fold;
}

void sn_fingerprint_add(uint64_t fingerprint[2], uint64_t digest)
{
    const uint64_t chain[3] = {fingerprint[0], fingerprint[1], digest};
    const XXH128_hash_t hash = XXH3_128bits(chain, sizeof chain);
    fingerprint[0] = hash.high64;
    fingerprint[1] = hash.low64;
}

char *sn_fingerprint_text(const uint64_t fingerprint[2])
{
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, fingerprint[0], fingerprint[1]);
}

/* The exponent and first bits of a double are its bin already. */
static size_t bin_of(double error)
{
    int64_t bits;
    memcpy(&bits, &error, sizeof bits);
    const int64_t bin = (bits >> (MANTISSA_BITS - BIN_BITS)) - FIRST_BIN;
    return (size_t)CLAMP(bin, 0, SN_BINS - 1);
}

/* As [bin][point]: neighbouring points have like errors, so a trial touches little memory. */
static uint32_t *bins_of(const sn_fold *fold, const sn_experiment *experiment)
{
    return (uint32_t *)(fold->curve + experiment->curve_points);
}

void sn_counts_add(sn_counts *counts, const sn_result *result)
{
    sn_fingerprint_add(counts->fingerprint, result->digest);
    counts->trials++;
    counts->outcomes[result->outcome]++;
    for (size_t t = 0; t < SN_TALLY_INFORMED; t++) {
        counts->tally[t] += result->tally[t];
    }
}

json_t *sn_counts_summarise(const sn_counts *counts, json_t *summary)
{
    json_t *trials = json_pack("{sI}", "count", (json_int_t)counts->trials);
    for (size_t outcome = 0; outcome < SN_OUTCOMES; outcome++) {
        json_object_set_new(trials, sn_outcome_names[outcome], json_integer((json_int_t)counts->outcomes[outcome]));
    }
    g_autofree char *fingerprint = sn_fingerprint_text(counts->fingerprint);
    json_object_update_new(summary, json_pack("{ss so}", "fingerprint", fingerprint, "trials", trials));
    return trials;
}

void sn_fold_add(sn_fold *fold, const sn_experiment *experiment, const sn_result *result)
{
    sn_counts_add(&fold->counts, result);
    if (result->outcome == SN_SETTLED) {
        sn_moments_add(&fold->settled_slot, result->settled_slot);
    }
    sn_moments_add(&fold->growth_per_slot, result->growth_per_slot);
    for (size_t m = 0; experiment->measures[m].name; m++) {
        sn_moments_add(&fold->measures[m], result->measures[m]);
    }
    const double *curve = sn_result_curve(result, experiment);
    uint32_t *bins = bins_of(fold, experiment);
    for (size_t i = 0, points = experiment->curve_points; i < points; i++) {
        sn_curve_point *point = &fold->curve[i];
        const double error = isnan(curve[i]) ? INFINITY : curve[i];
        point->sum += error;
        point->least = SN_MIN(point->least, error);
        point->most = SN_MAX(point->most, error);
        bins[bin_of(error) * points + i]++;
    }
}

double sn_fold_quantile(const sn_fold *fold, const sn_experiment *experiment, uint32_t point, double share)
{
    const sn_curve_point *at = &fold->curve[point];
    const uint32_t *bins = bins_of(fold, experiment) + point;
    const size_t points = experiment->curve_points;
    double rank = share * (double)fold->counts.trials;
    size_t bin = bin_of(at->least);
    while (bin + 1 < SN_BINS && bins[bin * points] < rank) {
        rank -= bins[bin++ * points];
    }
    const double within =
        ((double)(bin % SN_BINS_PER_OCTAVE) + rank / SN_MAX(bins[bin * points], 1)) / SN_BINS_PER_OCTAVE;
    const double value = bin ? ldexp(1 + within, (int)(bin / SN_BINS_PER_OCTAVE) + SN_LEAST_OCTAVE) : at->least;
    return CLAMP(value, at->least, at->most);
}
