/* What the tests of channels share. */
#pragma once

#include "models/power/trial_network.h"
#include "support/command.h"
#include "support/in_memory.h"
#include "util/statistics.h"

/* A power-control scenario from its network's keys and any other lines. */
static inline const char *sn_radio_scenario(const char *network, const char *rest)
{
    return sn_textf("model: power-control\nnetwork: {%s}\n%s\n", network, rest);
}

static inline sn_experiment *sn_radio_experiment(const char *network, const char *rest)
{
    return sn_test_experiment(sn_radio_scenario(network, rest));
}

static inline sn_ran sn_radio_run(const char *network, const char *rest)
{
    return sn_run(sn_radio_scenario(network, rest), "--in-process");
}

static inline sn_trial_network *sn_test_scene(const sn_experiment *experiment, uint32_t trial)
{
    return sn_trial_network_new(experiment, trial, experiment->inputs, true);
}

static inline double sn_test_db(double ratio)
{
    return 10 * log10(ratio);
}

#define SN_CASE_A                                                                                                      \
    "gains: [[1, .1, .2, .3], [.2, 1, .1, .1], [.2, .1, 1, .1], [.1, .1, .1, 1]], noise_mw: 0.1, "                     \
    "target_sir: [2, 2.5, 1.5, 2]"
