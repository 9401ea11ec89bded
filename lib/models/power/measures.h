/* What a trial adds to its result beyond the usual measures: distributions, and baselines on the same drop. */
#pragma once

#include "models/power/power.h"

/* Levels are the multiples of 0.1 dB from -100 to 100; the first and last take all beyond. */
enum { SN_LEVELS_PER_DB = 10, SN_LEVELS = 200 * SN_LEVELS_PER_DB + 1 };
typedef enum sn_cdf_kind { SN_OF_SIR, SN_OF_POWER, SN_CDF_KINDS } sn_cdf_kind;

typedef struct sn_histograms {
    double count[SN_CDF_KINDS][SN_LEVELS];
} sn_histograms;

static inline int sn_level_of(double db)
{
    const double place = db * SN_LEVELS_PER_DB + SN_LEVELS / 2.0;
    return place > 0 ? (int)SN_MIN(place, SN_LEVELS - 1) : 0;
}

static inline double sn_level_db(int level)
{
    return (level - (SN_LEVELS - 1) / 2.0) / SN_LEVELS_PER_DB;
}

/* The first level at which a CDF reaches the share; infinite if that is off the scale, and NAN without a CDF. */
double sn_percentile_db(const float cdf[SN_LEVELS], double share);
/* Turns counts into a CDF; all NAN if there are none. */
void sn_accumulate(const double count[SN_LEVELS], float cdf[SN_LEVELS]);

typedef enum sn_baseline { SN_FULL_POWER, SN_LEAST_POWER, SN_MAX_MIN, SN_WMMSE, SN_BASELINES } sn_baseline;

/* Where they lie in a result. */
typedef struct sn_power_values {
    double *outage;          /* [link], with distributions, */
    float (*cdf)[SN_LEVELS]; /* like this: [sn_cdf_kind] */
    double *geometry;        /* [sn_geometry_kind][link], in dB, if the model has it */
    double *baselines;       /* [sn_baseline][sn_cdf_kind][link]; the SIR is NAN if absent or not worked out */
} sn_power_values;

sn_power_values sn_power_values_of(const sn_experiment *experiment, const sn_result *result);

static inline double *sn_baseline_values(const sn_experiment *experiment, const sn_result *result, sn_baseline baseline,
                                         sn_cdf_kind quantity)
{
    return sn_power_values_of(experiment, result).baselines +
           ((size_t)baseline * SN_CDF_KINDS + quantity) * experiment->plan.nodes;
}

/* `histograms` is NULL without distributions. */
void sn_finish_power_measures(const sn_watch *watch, uint32_t lane, const sn_histograms *histograms, sn_result *result);
