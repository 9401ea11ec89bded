/* One trial's whole network, outside the engine, for exact answers and baselines. */
#pragma once

#include "models/power/power.h"

typedef struct sn_trial_network {
    sn_radio radio; /* of the links that are there in the end */
    double *own, *present;
    sn_channel channel;
    sn_paths paths;
    sn_store store;
} sn_trial_network;

/* A trial's drop alone, in slot 0. The caller frees it with g_free. */
sn_drop *sn_trial_drop(const sn_experiment *experiment, uint32_t trial);

typedef struct sn_mobile_gains {
    double own;    /* the mean gain to its serving site */
    double others; /* the sum of those to the other sites; 0 for a pair, whose other paths are not worked out */
} sn_mobile_gains;

/* mobile_gains.c: [mobile], in slot 0. Valid until this thread's next call. */
const sn_mobile_gains *sn_mobile_gains_of(const sn_experiment *experiment, uint32_t trial);

/* In slot 0, with fading only if `faded`. It borrows the trial's `inputs`. The caller owns the result. */
sn_trial_network *sn_trial_network_new(const sn_experiment *experiment, uint32_t trial, const double *inputs,
                                       bool faded);
void sn_trial_network_free(sn_trial_network *network);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_trial_network, sn_trial_network_free)
/* Faults the scenario unless there is memory for a network and for the work space of its exact answers. */
bool sn_trial_network_fits(sn_experiment *experiment);

/* Enters each later slot in turn. */
void sn_trial_network_advance(sn_trial_network *network, int32_t slot);
/* How many links have what is left out measured. That takes every path to each, so of very many pairs, which are in
 * random order, it is only the first. */
static inline uint32_t sn_left_out_links(const sn_channel *channel, uint32_t links)
{
    enum { ALL_UP_TO = 10000, SAMPLE = 1000 };
    return channel->layout == SN_PAIRS && links > ALL_UP_TO ? SAMPLE : links;
}

/* What each of those would hear from the interferers that the channel leaves out, by their mean gains; 0 for the rest.
 * It takes two sets of powers at once, since the gains cost far more than the sums, and fills [link][set]. */
void sn_trial_network_left_out(const sn_trial_network *network, const double *const power_w[2], double *left_out_w);

/* The inputs that follow from a trial's gains: own gains, who is removed, and a balancing rule's goal. */
void sn_prepare_links(const sn_experiment *experiment, uint32_t trial, double *inputs);
