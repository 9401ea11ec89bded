/* One trial's whole network in one place, as a central method would know it. Arrays over links are [carrier][unit]. */
#pragma once

#include "channel/gains.h"
#include "models/power/rates/rates.h"

typedef struct sn_central {
    const sn_experiment *experiment;
    sn_plan plan; /* the experiment's, under the rule wmmse */
    sn_rule_plan rule;
    sn_channel channel;
    sn_term term, *terms[1];
    sn_store store;
    sn_grid grid;
    sn_gains gains;
    int32_t entered; /* slots */
    bool filled;     /* the gains are those of the last of them */
    size_t length;   /* of an array over links */
    double *input;   /* as an engine's; an absent link's limits are 0 */
    double *own, *noise_w, *budget_w, *weight;
    double *field, *output, *next; /* for WMMSE */
} sn_central;

/* With fading only if `faded`. It is in no slot yet. The caller owns the result. */
sn_central *sn_central_new(const sn_experiment *experiment, uint32_t trial, bool faded);
void sn_central_free(sn_central *central);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_central, sn_central_free)

/* Goes on to a slot, which is no earlier than the last. */
void sn_central_enter(sn_central *central, int32_t slot);
/* The budget, split evenly. */
void sn_central_full_power(const sn_central *central, double *power_w);
/* Runs the nodes' own rule from full power, with every price fresh. */
void sn_central_wmmse(const sn_central *central, double *power_w);
/* The weighted sum rate of these powers. */
double sn_central_rate(const sn_central *central, const double *power_w);
