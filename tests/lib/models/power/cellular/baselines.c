#include "lib/models/power/cellular/support.h"

static const char *const networks[] = {
    "layout: {pairs: 13, side_m: 200}, fading: rayleigh",
    "layout: {pairs: 13, side_m: 200}, interferers: 4",
    "layout: {rings: 1, users_per_cell: 3}, processing_gain: 16",
    "layout: {rings: 1, users_per_cell: 3}, processing_gain: 16, direction: downlink, orthogonality: 0.6, fading: "
    "rayleigh",
    "layout: {rings: 1, users_per_cell: 3}, fading: rayleigh",
    "layout: {rings: 1, users_per_cell: 3}, direction: downlink",
    "layout: {rings: 1, users_per_cell: 3}, access: cdma, interferers: 5",
    "layout: {sites: [[0, 0], [300, 0]], mobiles: [[50, 9], [250, 9], [90, 80]]}, access: orthogonal, serving: [0, 1, "
    "0]",
    SN_CASE_A ", max_power_mw: 5",
};

Test(baselines, fast_products_agree_with_the_full_matrix_and_its_transpose, .timeout = 120)
{
    for (size_t n = 0; n < SN_COUNT(networks); n++) {
        g_autoptr(sn_experiment) experiment = sn_radio_experiment(networks[n], "");
        g_autoptr(sn_trial_network) network = sn_test_scene(experiment, 3);
        const sn_radio *radio = &network->radio;
        enum { MOST = 24 };
        double x[MOST] = {0};
        double fast[2][MOST];
        double slow[2][MOST] = {0};
        for (size_t i = 0; i < radio->links; i++) {
            x[i] = 1.5 + sin((double)i);
        }
        sn_radio_cross(radio, x, fast[0]);
        sn_radio_cross_back(radio, x, fast[1]);
        for (size_t i = 0; i < radio->links; i++) {
            double row[MOST];
            sn_radio_row(radio, i, row);
            for (size_t j = 0; j < radio->links; j++) {
                slow[0][i] += row[j] * x[j];
                slow[1][j] += row[j] * x[i];
            }
        }
        for (size_t i = 0; i < radio->links; i++) {
            sn_assert_near(fast[0][i], slow[0][i], 1e-13 * slow[0][i]);
            sn_assert_near(fast[1][i], slow[1][i], 1e-13 * (slow[1][i] + radio->own[i]));
        }
    }
}

Test(baselines, wmmse_never_lowers_the_sum_rate, .timeout = 120)
{
    for (size_t n = 0; n < SN_COUNT(networks); n++) {
        g_autoptr(sn_experiment) experiment = sn_radio_experiment(networks[n], "");
        double gained = 0;
        for (uint32_t trial = 0; trial < 5; trial++) {
            g_autoptr(sn_trial_network) network = sn_test_scene(experiment, trial);
            g_autofree double *power_w = sn_radio_array(&network->radio);
            g_autofree double *sir = sn_radio_array(&network->radio);
            double before = 0;
            for (size_t rounds = 0; rounds < 40; rounds++) {
                sn_radio_wmmse(&network->radio, rounds, power_w);
                sn_radio_sirs(&network->radio, power_w, sir);
                const double rate = sn_sum_rate(sir, network->radio.links);
                cr_assert_geq(rate, before * (1 - 1e-12), "round %zu of %s", rounds, networks[n]);
                gained += rounds ? rate - before : 0;
                before = rate;
            }
        }
        cr_assert_gt(gained, 0, "%s", networks[n]);
    }
}

Test(baselines, wmmse_matches_a_grid_search_on_two_links, .timeout = 120)
{
    const double cases[][4] = {{1, 0.01, 0.02, 0.8}, {1, 0.9, 0.8, 0.3}, {0.2, 0.7, 0.9, 1}, {1, 0.1, 0.1, 1}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const double *g = cases[i];
        double best = 0;
        for (int a = 0; a <= 100; a++) {
            for (int b = 0; b <= 100; b++) {
                best = fmax(best, log2(1 + g[0] * a / (10 + g[1] * b)) + log2(1 + g[3] * b / (10 + g[2] * a)));
            }
        }
        const json_t *checked = sn_check(
            sn_radio_scenario(sn_textf("gains: [[%g, %g], [%g, %g]], noise_w: 0.1, max_power_w: 1, target_sir: 1", g[0],
                                       g[1], g[2], g[3]),
                              ""),
            "");
        sn_assert_near(sn_number_at(checked, "exact.wmmse_sum_rate_bps_hz"), best, 1e-6);
        sn_assert_near(sn_number_at(checked, "exact.full_power_sum_rate_bps_hz"),
                       log2(1 + g[0] / (0.1 + g[1])) + log2(1 + g[3] / (0.1 + g[2])), 1e-12);
    }
}

Test(baselines, rules_reach_their_own_baselines_on_the_same_drops, .timeout = 120)
{
    const char *cells = "layout: {rings: 1, users_per_cell: 2}, processing_gain: 8, min_power_w: 0";
    const char *pairs[][2] = {{"rule: fm", "least-power"},
                              {"rule: maxmin", "max-min"},
                              {"rule: fixed\nstart: {power_dbm: 23}", "full-power"}};
    const char *figures[] = {"sum_rate_bps_hz.value", "sum_rate_bps_hz.hi", "total_power_w.value"};
    for (size_t i = 0; i < SN_COUNT(pairs); i++) {
        const sn_ran ran =
            sn_radio_run(cells, sn_textf("%s\ntrials: 12\nslots: 20000\nmeasure: {baseline_drops: 10}", pairs[i][0]));
        cr_assert_eq(sn_number_at(ran.summary, "baselines.rule.drops"), 10);
        cr_assert_eq(sn_number_at(ran.summary, "trials.settled"), 12);
        for (size_t f = 0; f < SN_COUNT(figures); f++) {
            sn_assert_near(sn_number_at(ran.summary, sn_textf("baselines.rule.%s", figures[f])) /
                               sn_number_at(ran.summary, sn_textf("baselines.%s.%s", pairs[i][1], figures[f])),
                           1, 1e-5);
        }
    }
}

/* Link 0 cannot go below 0.5 W, so link 1 gets 0.1 / (0.01 + 0.1 * 0.5) at its full 1 W. */
Test(baselines, max_min_keeps_to_the_least_power, .timeout = 120)
{
    const sn_ran ran =
        sn_radio_run("gains: [[1, .01], [.1, .1]], noise_w: 0.01, min_power_w: 0.5, max_power_w: 1", "rule: maxmin");
    sn_assert_near(sn_number_at(ran.summary, "exact.max_min_sir"), 0.1 / 0.06, 1e-12);
    sn_assert_near(sn_number_at(ran.summary, "final.sir.1"), 0.1 / 0.06, 1e-12);
    cr_assert_eq(sn_number_at(ran.summary, "exact.max_min_power_w.0"), 0.5);
    cr_assert_eq(sn_number_at(ran.summary, "measures.targets_met"), 1);
}

Test(baselines, what_is_left_out_is_measured_and_bounded, .timeout = 120)
{
    const char *layouts[] = {"layout: {pairs: 30}", "layout: {users_per_cell: 2}",
                             "layout: {users_per_cell: 2}, direction: downlink, access: cdma"};
    for (size_t i = 0; i < SN_COUNT(layouts); i++) {
        const sn_ran whole = sn_radio_run(layouts[i], "rule: fixed");
        const sn_ran pruned = sn_radio_run(sn_textf("%s, interferers: 3", layouts[i]), "rule: fixed");
        double most_db = 0;
        for (size_t link = 0; link < json_array_size(sn_at(whole.summary, "final.sir_db")); link++) {
            const char *path = sn_textf("final.sir_db.%zu", link);
            cr_assert_geq(sn_number_at(pruned.summary, path), sn_number_at(whole.summary, path));
            most_db = fmax(most_db, sn_number_at(pruned.summary, path) - sn_number_at(whole.summary, path));
        }
        cr_assert_gt(most_db, 1e-3);
        sn_assert_near(sn_number_at(pruned.summary, "measures.left_out_db"), most_db, 1e-9);
        cr_assert_gt(sn_number_at(pruned.summary, "measures.left_out_bound_db"), most_db);
        sn_assert_holds(pruned.out, "The interferers left out");
    }
}
