#include "lib/models/power/cellular/support.h"

static double wrapped_distance(const sn_drop *drop, sn_xy at, uint32_t site)
{
    const double *wrap = drop->channel->wrap_xy;
    double least = INFINITY;
    for (int a = -3; a <= 3; a++) {
        for (int b = -3; b <= 3; b++) {
            least = fmin(least, hypot(at.x + a * wrap[0] + b * wrap[2] - drop->site_x[site],
                                      at.y + a * wrap[1] + b * wrap[3] - drop->site_y[site]));
        }
    }
    return least;
}

Test(layout, every_wrapped_site_has_six_neighbours, .timeout = 120)
{
    for (uint32_t rings = 1; rings <= 4; rings++) {
        g_autoptr(sn_experiment) experiment =
            sn_radio_experiment(sn_textf("layout: {rings: %u, users_per_cell: 1}, shadowing: {sd_db: 0}", rings), "");
        g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
        const sn_drop drop = sn_paths_drop(&network->paths, 0);
        cr_assert_eq(drop.channel->sites, 3 * rings * rings + 3 * rings + 1);
        g_autofree double *gains = g_new(double, drop.width);
        for (uint32_t site = 0; site < drop.channel->sites; site++) {
            drop.mobiles[0].at = (sn_xy){drop.site_x[site], drop.site_y[site]};
            SN_SIMD_PICK(sn_propagate)(&drop, 0, 0, drop.channel->sites, gains);
            int neighbours = 0;
            int nearer = 0;
            for (uint32_t other = 0; other < drop.channel->sites; other++) {
                const double distance_m = 1000 * pow(10, (-sn_test_db(gains[other]) - 128.1) / 37.6);
                neighbours += fabs(distance_m - 500) < 1e-6;
                nearer += distance_m < 499;
            }
            cr_assert(neighbours == 6 && nearer == 1, "site %u of %u rings has %d neighbours", site, rings, neighbours);
        }
    }
}

Test(layout, gains_follow_the_nearest_image_however_far_mobiles_drive, .timeout = 120)
{
    g_autoptr(sn_experiment) experiment =
        sn_radio_experiment("layout: {users_per_cell: 2}, shadowing: {sd_db: 0}, speed_kmh: 360", "slot_ms: 3000");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    const sn_drop drop = sn_paths_drop(&network->paths, 0);
    for (int32_t slot = 1; slot <= 20; slot++) {
        for (uint32_t mobile = 0; mobile < drop.count; mobile++) {
            for (uint32_t site = 0; site < 19; site++) {
                const double km = wrapped_distance(&drop, drop.mobiles[mobile].at, site) / 1000;
                sn_assert_near(-sn_test_db(sn_drop_row(&drop, mobile)[site]), 128.1 + 37.6 * log10(km), 1e-8);
            }
        }
        sn_trial_network_advance(network, slot);
    }
}

Test(layout, mobiles_are_uniform_over_their_cell_beyond_the_least_distance, .timeout = 120)
{
    g_autoptr(sn_experiment) experiment =
        sn_radio_experiment("layout: {rings: 1, users_per_cell: 2000}, access: cdma", "");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    const sn_drop drop = sn_paths_drop(&network->paths, 0);
    double within[2] = {0};
    for (uint32_t mobile = 0; mobile < drop.count; mobile++) {
        const double distance_m = wrapped_distance(&drop, drop.mobiles[mobile].at, mobile / 2000);
        cr_assert(distance_m >= 35 && distance_m <= 500 / sqrt(3));
        within[0] += distance_m < 150;
        within[1] += distance_m < 250;
    }
    const double area = sqrt(0.75) * 500 * 500 - G_PI * 35 * 35;
    sn_assert_near(within[0] / drop.count, G_PI * (150 * 150 - 35 * 35) / area, 0.016);
    sn_assert_near(within[1] / drop.count, G_PI * (250 * 250 - 35 * 35) / area, 0.01);
}

Test(layout, each_cell_has_one_best_served_user_on_each_resource, .timeout = 120)
{
    g_autoptr(sn_experiment) even = sn_radio_experiment("layout: {users_per_cell: 3}, propagation: uma", "");
    g_autofree double *row = g_new(double, 57);
    for (uint32_t trial = 0; trial < 10; trial++) {
        g_autoptr(sn_trial_network) network = sn_test_scene(even, trial);
        const sn_drop drop = sn_paths_drop(&network->paths, 0);
        for (uint32_t mobile = 0; mobile < 57; mobile++) {
            cr_assert_eq(drop.mobiles[mobile].site, mobile / 3);
            SN_SIMD_PICK(sn_propagate)(&drop, mobile, 0, 19, row);
            for (uint32_t site = 0; site < 19; site++) {
                cr_assert_leq(sn_drop_row(&drop, mobile)[site], network->own[mobile]);
                sn_assert_near(row[site] / sn_drop_row(&drop, mobile)[site], 1, 1e-9);
            }
            sn_radio_row(&network->radio, mobile, row);
            for (uint32_t other = 0; other < 57; other++) {
                const bool shares = other % 3 == mobile % 3 && other != mobile;
                cr_assert_eq(row[other], shares ? sn_drop_row(&drop, other)[mobile / 3] : 0);
            }
        }
    }
}

Test(layout, pairs_stay_in_their_square_with_receivers_uniform_in_a_ring, .timeout = 120)
{
    g_autoptr(sn_experiment) experiment =
        sn_radio_experiment("layout: {pairs: 50, side_m: 300, distance_m: [10, 30]}, speed_kmh: 360", "slot_ms: 4500");
    double near = 0;
    for (uint32_t trial = 0; trial < 100; trial++) {
        g_autoptr(sn_trial_network) network = sn_test_scene(experiment, trial);
        for (int32_t slot = 1; slot <= (int32_t)trial % 4; slot++) {
            sn_trial_network_advance(network, slot);
        }
        const sn_drop drop = sn_paths_drop(&network->paths, 0);
        for (uint32_t link = 0; link < 50; link++) {
            const sn_xy at = drop.mobiles[link].at;
            const double distance_m = hypot(at.x - drop.site_x[link], at.y - drop.site_y[link]);
            cr_assert(distance_m >= 10 && distance_m <= 30);
            cr_assert(fabs(drop.site_x[link] - 150) <= 150 && fabs(drop.site_y[link] - 150) <= 150);
            near += distance_m < 20;
        }
    }
    sn_assert_near(near / 5000, (400.0 - 100) / (900 - 100), 0.027);
}

Test(layout, a_mobile_is_handed_over_once_the_next_site_is_3_db_better, .timeout = 120)
{
    g_autoptr(sn_experiment) experiment =
        sn_radio_experiment("layout: {sites: [[0, 0], [1000, 0]], mobiles: [[400, 0]]}, shadowing: {sd_db: 0}, "
                            "speed_kmh: 36, mobility: {heading_deg: 0}",
                            "slot_ms: 100");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 0);
    const double edge_m = 1000 / (1 + pow(10, -3 / 37.6));
    for (int32_t slot = 1; slot < 200; slot++) {
        sn_trial_network_advance(network, slot);
        const double distance_m = 400 + slot > edge_m ? 600 - slot : 400 + slot;
        sn_assert_near(-sn_test_db(network->own[0]), 128.1 + 37.6 * log10(distance_m / 1000), 1e-8);
    }
}

Test(layout, one_cdma_cell_serves_26_users_but_not_27, .timeout = 120)
{
    const char *format = "layout: {rings: 0, users_per_cell: %d}, processing_gain: 128, target_sir_db: 7, "
                         "shadowing: {sd_db: 0}, min_power_w: 0, max_power_w: 100, bandwidth_hz: 1.25e6%s";
    const sn_ran fits = sn_radio_run(sn_textf(format, 26, ""), "slots: 3000");
    cr_assert_str_eq(sn_text_at(fits.summary, "exact.verdict"), "feasible");
    sn_assert_near(sn_number_at(fits.summary, "exact.spectral_radius"), 0.978881, 1e-6);
    cr_assert_eq(sn_number_at(fits.summary, "measures.targets_met"), 1);
    sn_assert_near(sn_number_at(fits.summary, "measures.power_over_least_db"), 0, 1e-5);
    const sn_ran full = sn_radio_run(sn_textf(format, 27, ""), "slots: 3000");
    cr_assert_str_eq(sn_text_at(full.summary, "exact.verdict"), "infeasible");
    sn_assert_near(sn_number_at(full.summary, "exact.spectral_radius"), 1.018037, 1e-6);
    cr_assert_eq(sn_number_at(full.summary, "measures.targets_met"), 0);
    const sn_ran thinned = sn_radio_run(sn_textf(format, 30, ", removal: true"), "slots: 3000");
    cr_assert_eq(json_array_size(sn_at(thinned.summary, "exact.removed_links")), 4);
    cr_assert_eq(sn_number_at(thinned.summary, "measures.targets_met"), 1);
    sn_assert_near(sn_number_at(thinned.summary, "measures.removed_share"), 4.0 / 30, 1e-15);
}

Test(layout, bad_settings_are_refused_with_their_remedy, .timeout = 120)
{
    const char *cases[][3] = {
        {"layout: {spacing_m: 60}", "", "keep it to 30 or less"},
        {"layout: {name: pairs, rings: 2}", "", "network.layout.rings has no effect"},
        {"layout: {sites: [[0, 0, 0]], mobiles: [[1, 1]]}", "", "x and y in metres"},
        {"layout: {transmitters: [[0, 0]], receivers: [[1, 1], [2, 2]]}", "", "give one for each"},
        {"layout: {sites: [[0, 0]], mobiles: [[1, 1]]}, serving: 1", "", "subtract 1"},
        {"layout: {sites: [[0, 0]], mobiles: [[1, 1]]}, access: orthogonal", "", "give network.serving"},
        {"layout: {rings: 100, users_per_cell: 100}", "", "more than a channel can hold"},
        {"layout: hex, propagation: uma, carrier_ghz: 0.1", "", "covers 0.5 to 100"},
        {"layout: hex, speed_kmh: 3, interferers: 4", "", "remove network.interferers"},
        {"layout: hex, direction: downlink", "rule: 3gpp", "controls the uplink"},
        {"layout: hex", "rule: {name: 3gpp, tpc_delay: 4}", "an open loop has no TPC commands"},
        {"layout: hex", "trials: 1000000\nrecord: {gains: drop}", "lower the trials"},
        {SN_CASE_A ", events: [{slot: 3, join: 1}, {slot: 9, join: 1}]", "", "by turns"},
        {SN_CASE_A ", events: [{slot: 30, leave: 1}]", "slots: 10", "after the last slot"},
        {SN_CASE_A ", axes: [slot, receiver]", "", "must name each axis once"},
        {"gains: [[[1]], [[2]]], axes: [slot, receiver, transmitter]", "slots: 2", "reaches only to 1"},
        {"gains: [[[[1]]], [[[2]]]], axes: [slot, receiver, transmitter]", "", "name all four axes"},
        {"gains: [[[[1]]], [[[2]], [[3]]]], axes: [drop, slot, mobile, site]", "", "stack 1 is not the size"},
        {"gains: [[[[1]], [[2]]], [[[3]], [[4]]]], axes: [drop, slot, mobile, site]", "trials: 3", "2 drops reaches"},
        {"gains: [[[1]], [[0]]], axes: [drop, receiver, transmitter]", "", "no gain of its own in matrix 1"},
        {"gains_db: [[80, 100], [100, 90], [70, 120]], serving: 0", "", "name the key network.path_loss_db"},
        {"gains: [[[1]], [[2]]]", "", "network.axes"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(sn_radio_scenario(cases[i][0], cases[i][1]), "", cases[i][2]);
    }
}
