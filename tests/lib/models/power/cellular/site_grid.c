#include "lib/models/power/cellular/support.h"

TestSuite(site_grid, .timeout = 120);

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
    for (size_t n = 0; n < SN_COUNT(networks); n++) {
        g_autoptr(sn_experiment) experiment = sn_radio_experiment(networks[n], "");
        g_autoptr(sn_trial_network) network = sn_test_scene(experiment, (uint32_t)n);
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
                    cr_assert_fail("%s: link %u keeps %u, and %u are stronger", networks[n], link, kept, better);
                }
            }
        }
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
