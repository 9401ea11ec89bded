#include "lib/models/power/cellular/support.h"

TestSuite(site_grid, .timeout = 120);

static void assert_keeps_the_strongest(const char *keys, uint32_t trial)
{
    g_autoptr(sn_experiment) experiment = sn_radio_experiment(keys, "");
    g_autoptr(sn_trial_network) network = sn_test_scene(experiment, trial);
    const sn_paths *paths = &network->paths;
    const sn_path_set *cross = &paths->cross;
    const sn_drop drop = sn_paths_drop(paths, 0);
    cr_assert_gt(paths->site_grid.side, 0);
    for (uint32_t link = 0; link < paths->nodes; link++) {
        sn_paths_candidates(paths, &drop, link);
        const double *gains = paths->candidate_gains;
        for (uint32_t column = 0; column < cross->columns; column++) {
            const size_t path = column * cross->units + link;
            const uint32_t kept = (uint32_t)paths->source[path];
            uint32_t better = 0;
            for (uint32_t site = 0; site < paths->nodes; site++) {
                better += gains[site] > gains[kept] || (gains[site] == gains[kept] && site < kept);
            }
            if (better >= cross->columns || cross->mean[path] != gains[kept] ||
                (column && (uint32_t)paths->source[path - cross->units] >= kept) ||
                (cross->rician && (cross->steady[path] > 0) != sn_drop_in_sight(&drop, link, kept))) {
                cr_assert_fail("%s: link %u keeps %u, and %u are stronger", keys, link, kept, better);
            }
        }
    }
}

Test(site_grid, finds_just_the_interferers_that_a_search_of_all_would)
{
    const char *networks[] = {
        "layout: {pairs: 900}, interferers: 8",
        "layout: {pairs: 900, side_m: 20000}, interferers: 1, shadowing: {sd_db: 3}",
        "layout: {pairs: 3000, side_m: 5500}, interferers: 2, shadowing: {sd_db: 5}", /* the horizon cuts wide rings */
        "layout: {pairs: 700, side_m: 30}, interferers: 5, shadowing: {sd_db: 0}",    /* most receivers are outside */
        "layout: {pairs: 600, side_m: 3, distance_m: [0, 1]}, interferers: 4, shadowing: {sd_db: 0}", /* many tie */
        "layout: {pairs: 900}, interferers: 3, shadowing: {sd_db: 6, site_correlation: 0.7}",
        "layout: {pairs: 900, side_m: 9000}, interferers: 6, propagation: umi, fading: rician",
        "layout: {pairs: 900, side_m: 9000}, interferers: 6, propagation: {name: uma, sight: never}",
    };
    for (uint32_t n = 0; n < SN_COUNT(networks); n++) {
        assert_keeps_the_strongest(networks[n], n);
    }
}

Test(site_grid, finds_them_for_indoor_and_high_users_too)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(24);
    for (uint32_t trial = 0; trial < 24; trial++) {
        const char *sights[] = {"", "", "", ", sight: always", ", sight: never"};
        const bool indoor = trial % 4 != 0;
        const double side_m = 300 * pow(100, g_rand_double(random));
        const double site_m = g_rand_double_range(random, 5, 40);
        const double mobile_m = g_rand_double_range(random, indoor ? 1.5 : 14, 22.5);
        const double carrier_ghz = 0.5 * pow(20, g_rand_double(random));
        const char *shadowing = trial % 3 ? "" : sn_textf("sd_db: %d, ", g_rand_int_range(random, 0, 4));
        assert_keeps_the_strongest(
            sn_textf("layout: {pairs: 520, side_m: %g%s}, interferers: %u, carrier_ghz: %g, fading: rician, "
                     "propagation: {name: %s, site_height_m: %g, mobile_height_m: %g%s}, "
                     "shadowing: {%ssite_correlation: %g}",
                     side_m, indoor ? ", indoor_share: 0.7" : "", 1 + trial % 7, carrier_ghz,
                     trial % 4 == 1 ? "umi" : "uma", site_m, mobile_m, sights[trial % 5], shadowing, trial % 2 * 0.5),
            trial);
    }
}

Test(site_grid, very_many_pairs_measure_what_is_left_out_on_a_sample_and_claim_no_bound)
{
    const sn_ran ran = sn_radio_run("layout: {pairs: 10001}, interferers: 2, shadowing: {sd_db: 2}",
                                    "rule: fixed\nslots: 1\nrecord: {trials: 0}\nmeasure: {distributions: false}");
    cr_assert_gt(sn_number_at(ran.summary, "measures.left_out_db"), 0);
    cr_assert(isnan(sn_number_at(ran.summary, "measures.left_out_bound_db")));
    sn_assert_holds(ran.out, "among the first 1000 links");
}
