#include "lib/models/power/cellular/support.h"

/* The chance of a gain below x times its mean: 1 - Q1, as a Poisson mixture of gamma distributions. */
static double rician_cdf(double factor, double x)
{
    const double scaled = (1 + factor) * x;
    double weight = exp(-factor);
    double term = exp(-scaled);
    double above = term;
    double share = 0;
    for (int n = 1; n < 100; n++) {
        share += weight * (1 - above);
        weight *= factor / n;
        term *= scaled / n;
        above += term;
    }
    return share;
}

static void expect_rician(const char *settings, double factor)
{
    const double levels[] = {0.1, 0.5, 1, 2};
    g_autoptr(sn_experiment) experiment = sn_radio_experiment(settings, "");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    double below[2][SN_COUNT(levels)] = {0};
    double count[2] = {0};
    for (int32_t slot = 1; slot <= 1500; slot++) {
        sn_trial_network_advance(network, slot);
        for (size_t own = 0; own < 2; own++) {
            const sn_path_set *set = own ? &network->paths.own : &network->paths.cross;
            for (size_t at = 0; at < set->columns * set->units; at++) {
                count[own] += set->mean[at] > 0;
                for (size_t i = 0; i < SN_COUNT(levels); i++) {
                    below[own][i] += set->faded[at] < levels[i] * set->mean[at];
                }
            }
        }
    }
    for (size_t own = 0; own < 2; own++) {
        for (size_t i = 0; i < SN_COUNT(levels); i++) {
            sn_assert_near(below[own][i] / count[own], rician_cdf(factor, levels[i]), 2.5 / sqrt(count[own]));
        }
    }
}

#define SECTORS "layout: {rings: 0, sectors: 3, users_per_cell: 5"

Test(rician, gains_have_the_closed_form_distribution, .timeout = 120)
{
    expect_rician("layout: {pairs: 12}, fading: {k_db: 3}", pow(10, 0.3));
    expect_rician("layout: {pairs: 12}, fading: {name: rician, doppler_hz: 200}", pow(10, 0.9));
    expect_rician(SECTORS "}, propagation: {name: uma, sight: always}, fading: rician", pow(10, 0.9));
}

Test(rician, hidden_and_indoor_paths_have_no_steady_part, .timeout = 120)
{
    expect_rician(SECTORS "}, propagation: {name: uma, sight: never}, fading: rician", 0);
    expect_rician(SECTORS ", indoor_share: 1}, propagation: {name: umi, sight: always}, fading: rician", 0);
}

/* Without shadowing, a path's loss tells whether it is in sight. */
Test(rician, the_steady_part_is_on_just_the_paths_in_sight, .timeout = 120)
{
    const char *networks[] = {"layout: {rings: 1, spacing_m: 100, users_per_cell: 3}",
                              "layout: {rings: 1, spacing_m: 100, users_per_cell: 3}, direction: downlink",
                              "layout: {pairs: 11, side_m: 150}"};
    for (size_t i = 0; i < SN_COUNT(networks); i++) {
        g_autoptr(sn_experiment) experiment = sn_radio_experiment(
            sn_textf("%s, propagation: umi, shadowing: {sd_db: 0}, fading: rician", networks[i]), "");
        g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
        const sn_path_set *cross = &network->paths.cross;
        const sn_drop drop = sn_paths_drop(&network->paths, 0);
        const uint32_t resources = sn_channel_resources(drop.channel);
        sn_xy images[7];
        const size_t image_count = sn_wrap_images(drop.channel, images);
        int seen[2] = {0};
        for (size_t at = 0; at < cross->columns * cross->units; at++) {
            if (cross->mean[at] == 0) {
                continue;
            }
            const uint32_t ends[] = {(uint32_t)cross->id[at % cross->units], (uint32_t)network->paths.source[at]};
            const sn_xy mobile = drop.mobiles[ends[!drop.channel->downlink]].at;
            const uint32_t site = ends[drop.channel->downlink] / resources;
            double ground_m = INFINITY;
            for (size_t image = 0; image < image_count; image++) {
                ground_m = fmin(ground_m, hypot(mobile.x + images[image].x - drop.site_x[site],
                                                mobile.y + images[image].y - drop.site_y[site]));
            }
            const double hidden_db = 22.4 + 35.3 * log10(hypot(fmax(ground_m, 10), 8.5)) + 21.3 * log10(2);
            const bool in_sight = -sn_test_db(cross->mean[at]) < hidden_db - 0.01;
            cr_assert_eq(cross->steady[at] > 0, in_sight, "%s: %g m", networks[i], ground_m);
            seen[in_sight]++;
        }
        cr_assert(seen[0] > 10 && seen[1] > 10);
    }
}

Test(rician, rayleighs_closed_form_outage_is_not_offered, .timeout = 120)
{
    const sn_ran ran = sn_radio_run(SN_CASE_A ", fading: rician", "slots: 4");
    cr_assert_null(json_object_get(sn_at(ran.summary, "exact"), "rayleigh_outage"));
}
