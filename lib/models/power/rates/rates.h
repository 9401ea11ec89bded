/* Power control whose goal is the weighted sum of the links' rates. */
#pragma once

#include "models/power/power.h"

/* The rule, and then the central methods beside which it is set. */
typedef enum sn_policy {
    SN_BY_RULE,
    SN_BY_WMMSE,
    SN_BY_LATE_WMMSE,
    SN_BY_FPLINQ,
    SN_BY_GREEDY,
    SN_BY_RANDOM,
    SN_BY_FULL_POWER,
    SN_BY_BEST_ON_OFF,
    SN_POLICIES,
} sn_policy;

typedef enum sn_rate_measure {
    SN_RATE_SUM,
    SN_RATE_WEIGHTED,
    SN_RATE_LEAST,
    SN_RATE_FAIRNESS,
    SN_RATE_LOG_SUM,
    SN_RATE_POWER_W,
    SN_RATE_MESSAGES,
    SN_RATE_SHARE,
    SN_RATE_COMPARED, /* one for each sn_policy: its weighted sum rate in the baselines' slots */
    SN_RATE_MEASURES = SN_RATE_COMPARED + SN_POLICIES,
} sn_rate_measure;

enum { SN_MOST_ON_OFF_LINKS = 16, SN_WMMSE_ROUNDS = 100 };

/* The experiment's data. A result's model values are each link's mean rate; NAN for one that was never there. */
typedef struct sn_rate_goal {
    sn_power power; /* first, for the code that both goals share */
    bool weighted;
    uint32_t samples, late_slots; /* on a varying channel */
} sn_rate_goal;

/* model.c: the power-control model's `specialise`. */
void sn_choose_goal(sn_experiment *experiment);
/* Gives the plan the width of `network.carriers`. Call it before the nodes are set. */
void sn_read_carriers(sn_experiment *experiment);
/* In bit/s/Hz, on one carrier. */
double sn_rate_of(const sn_plan *plan, double signal_w, double field_w);

/* terms.c: turns the term that sn_read_gains made into one for each carrier, and adds that of the prices. */
void sn_add_rate_terms(sn_experiment *experiment);

/* measures.c */
void sn_choose_rate_measures(sn_experiment *experiment, sn_rate_goal *goal);
/* The slot of one of the baselines' samples. They never fall as `sample` rises. */
int32_t sn_sample_slot(const sn_experiment *experiment, uint32_t sample);
/* From the links' mean rates, which the result holds. `sampled` is the rule's mean over the samples. */
void sn_finish_rate_measures(const sn_experiment *experiment, double power_w, double sampled, sn_result *result);

SN_SIMD_DECLARE(const sn_judge, sn_rate_judge, );

/* baselines.c: the weighted sum rate of each policy but the rule, for one trial. Those not in use are 0. */
void sn_find_baselines(const sn_experiment *experiment, uint32_t trial, double rates[SN_POLICIES]);

/* summary.c */
extern const sn_accumulator sn_rate_accumulator;
void sn_rate_exact(const sn_experiment *experiment, json_t *exact);
/* text.c */
void sn_rate_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_rate_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text);
