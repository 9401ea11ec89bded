#include "models/power/trial_network.h"

#include "lib/models/power/cellular/support.h"

TestSuite(mobile_gains, .timeout = 60);

Test(mobile_gains, are_those_of_the_drop_whatever_was_asked_before)
{
    g_autoptr(sn_experiment) usual = sn_radio_experiment("layout: {rings: 1}", "");
    g_autoptr(sn_experiment) same_drops = sn_radio_experiment("layout: {rings: 1}", "rule: log");
    g_autoptr(sn_experiment) other_seed = sn_radio_experiment("layout: {rings: 1}", "seed: 77");
    g_autoptr(sn_experiment) other_law = sn_radio_experiment("layout: {rings: 1}, shadowing: {sd_db: 3}", "");
    const sn_experiment *experiments[] = {usual, usual, usual, same_drops, same_drops, other_seed, other_law};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int turn = 0; turn < 300; turn++) {
        const sn_experiment *experiment = experiments[g_rand_int_range(random, 0, SN_COUNT(experiments))];
        const uint32_t trial = 32 * (uint32_t)g_rand_int_range(random, 0, 4); /* some share a place */
        const sn_mobile_gains *gains = sn_mobile_gains_of(experiment, trial);
        g_autofree sn_drop *drop = sn_trial_drop(experiment, trial);
        for (uint32_t mobile = 0; mobile < drop->count; mobile++) {
            double all = 0;
            for (uint32_t site = 0; site < drop->channel->sites; site++) {
                all += sn_drop_row(drop, mobile)[site];
            }
            cr_assert_eq(gains[mobile].own, sn_drop_own_gain(drop, mobile));
            cr_assert_float_eq(gains[mobile].own + gains[mobile].others, all, 1e-12 * all);
        }
    }
}
