/* The power-control model: what its files share. */
#pragma once

#include "base/isa.h"
#include "measures/judge.h"
#include "models/power/radio.h"

typedef struct sn_power {
    sn_radio radio;
    double goal_scale; /* the rule aims at this times the target, */
    double common_sir; /* or, if this is not 0, at this */
    double band;       /* tolerance_db, as a ratio */
    double outage_margin;
    double budget_w;
} sn_power;

typedef enum sn_power_measure {
    SN_TARGETS_MET,
    SN_RMS_ERROR_DB,
    SN_OUTAGE,
    SN_TOTAL_POWER_W,
    SN_SUM_RATE,
    SN_SHARE_AT_MAX,
} sn_power_measure;

SN_SIMD_DECLARE(const sn_judge, sn_power_judge, );

/* exact.c */
void sn_power_exact(const sn_experiment *experiment, json_t *exact);
/* tell.c */
void sn_power_tell_exact(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_power_tell_results(const sn_experiment *experiment, const json_t *summary, GString *text);
