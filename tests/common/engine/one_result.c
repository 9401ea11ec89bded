/* The promise, at the engine's own seams: blocks, lookahead, lanes, threads, instruction sets and snapshots. */
#include "run/stepper.h"
#include "support/command.h"
#include "support/in_memory.h"
#include "support/random_scenario.h"

static void check_seeds(uint32_t first, uint32_t end)
{
    const bool native = sn_use_avx2;
    for (uint32_t seed = first; seed < end; seed++) {
        const char *scenario = sn_random_scenario(seed);
        sn_use_avx2 = native;
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        const uint32_t count = experiment->trials;
        const size_t last = (count - 1) * sn_result_bytes(experiment);
        g_autofree unsigned char *expected = sn_test_results(experiment, 0, count, 1);

        const sn_job all = {.experiment = experiment, .count = count};
        g_autoptr(sn_batch) split = sn_test_split_run(&all, (sn_test_split){3, 64, 11});
        sn_assert_same_results(experiment, expected, split->results, count, sn_textf("in three blocks\n%s", scenario));

        const sn_job one = {.experiment = experiment, .first = count - 1, .count = 1};
        g_autoptr(sn_batch) alone = sn_test_split_run(&one, (sn_test_split){16, 1 + seed % 2, 7});
        sn_assert_same_results(experiment, expected + last, alone->results, 1, sn_textf("alone, split\n%s", scenario));

        sn_use_avx2 = false;
        g_autoptr(sn_experiment) plain = sn_test_experiment(scenario);
        g_autofree unsigned char *baseline = sn_test_results(plain, count - 2 + seed % 2, 2 - seed % 2, 2);
        sn_assert_same_results(plain, expected + last, baseline + (1 - seed % 2) * sn_result_bytes(plain), 1,
                               sn_textf("baseline code\n%s", scenario));
    }
}

Test(one_result, random_scenarios_agree_however_they_are_cut_up, .timeout = 600)
{
    check_seeds(0, 130);
}

/* Of 40 trials, 32 go in batches that fill the vectors of AVX-512, and 8 in one that does not. */
Test(one_result, avx512_changes_nothing, .timeout = 300)
{
    enum { TRIALS = 40 };
    if (!sn_use_avx2 || !sn_use_avx512) {
        cr_skip_test("this processor has no AVX-512");
    }
    g_autoptr(GRegex) trials = g_regex_new("^trials: \\d+", G_REGEX_MULTILINE, 0, NULL);
    for (uint32_t seed = 0; seed < 60; seed++) {
        g_autofree char *scenario =
            g_regex_replace_literal(trials, sn_random_scenario(seed), -1, 0, "trials: 40", 0, NULL);
        sn_use_avx512 = true;
        g_autoptr(sn_experiment) wide = sn_test_experiment(scenario);
        cr_assert_eq(wide->trials, TRIALS, "%s", scenario);
        g_autofree unsigned char *found = sn_test_results(wide, 0, TRIALS, 1);
        sn_use_avx512 = false;
        g_autoptr(sn_experiment) narrow = sn_test_experiment(scenario);
        g_autofree unsigned char *expected = sn_test_results(narrow, 0, TRIALS, 1);
        sn_assert_same_results(narrow, expected, found, TRIALS, scenario);
    }
}

Test(one_result, compacting_lanes_changes_nothing, .timeout = 120)
{
    g_autoptr(sn_experiment) experiment =
        sn_test_experiment("{model: power-control, schedule: shuffle, trials: 64, links: {delay: {uniform: [0, 3]}, "
                           "loss: 0.6, report_loss: 0.2},"
                           " network: {gains: [[1, .1, .2], [.2, 1, .1], [.1, .1, 1]], noise_mw: 0.1, target_sir: 2}}");
    g_autofree unsigned char *together = sn_test_results(experiment, 0, 64, 1);
    sn_result *first = (sn_result *)together;
    bool staggered = false;
    for (uint32_t trial = 0; trial < 64; trial++) {
        g_autofree unsigned char *alone = sn_test_results(experiment, trial, 1, 1);
        sn_assert_same_results(experiment, together + trial * sn_result_bytes(experiment), alone, 1, "alone");
        staggered |= abs(((sn_result *)alone)->slots - first->slots) > 20;
    }
    cr_assert(staggered, "the trials must end apart, or no lanes are compacted");
}

/* Many lanes leave zero weights out of their sums, and one lane does not. */
Test(one_result, skipping_zero_weights_changes_nothing, .timeout = 120)
{
    enum { NODES = 12, TRIALS = 64 };
    g_autoptr(GString) ring = g_string_new(NULL);
    for (int i = 0; i < NODES * NODES; i++) {
        const int apart = (i % NODES - i / NODES + NODES) % NODES;
        g_string_append_printf(ring, "%g%c", apart == 1 ? 1.7 : apart == 5 ? -0.9 : 0, (i + 1) % NODES ? ',' : '\n');
    }
    sn_write("ring.csv", ring->str);
    g_autoptr(sn_experiment) experiment =
        sn_test_experiment("{model: sir-network, trials: 64, network: {weights: ring.csv}}");
    g_autofree unsigned char *together = sn_test_results(experiment, 0, TRIALS, 1);
    for (uint32_t trial = 0; trial < TRIALS; trial += 9) {
        g_autofree unsigned char *alone = sn_test_results(experiment, trial, 1, 1);
        sn_assert_same_results(experiment, together + trial * sn_result_bytes(experiment), alone, 1, "alone");
    }
}

/* All trials share one set of counts here, and every lane that is left must still get them. */
Test(one_result, compacting_the_lanes_of_blocks_changes_nothing, .timeout = 120)
{
    const char *settings[] = {"schedule: sync", "links: {delay: 2}", "schedule: round-robin"};
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        g_autoptr(sn_experiment) experiment = sn_test_experiment(sn_textf(
            "{model: sir-network, rule: {name: continuous-hopfield, dt: 0.1}, network: {weights: [[0, 2], [2, 0]]}, "
            "start: {uniform: [-1, 1]}, trials: 64, slots: 4000, %s}",
            settings[i]));
        g_autofree unsigned char *whole = sn_test_results(experiment, 0, experiment->trials, 1);
        const sn_job all = {.experiment = experiment, .count = experiment->trials};
        g_autoptr(sn_batch) split = sn_test_split_run(&all, (sn_test_split){2, 64, -1});
        sn_assert_same_results(experiment, whole, split->results, all.count, settings[i]);
        cr_assert(split->lanes < sn_lanes_for(all.count), "no lanes were compacted");
    }
}

Test(one_result, threads_that_share_one_large_batch_change_nothing, .timeout = 240)
{
    enum { NODES = 431 }; /* enough links for three threads */
    g_autoptr(GString) weights = g_string_new(NULL);
    for (int i = 0; i < NODES * NODES; i++) {
        g_string_append_printf(weights, "%d%c", i % (NODES + 1) ? i * 7 % 11 - 5 : 0, (i + 1) % NODES ? ',' : '\n');
    }
    sn_write("w.csv", weights->str);
    g_autoptr(sn_experiment) experiment =
        sn_test_experiment("{model: sir-network, slots: 12, network: {weights: w.csv, a: 50}, links: {delay: {uniform: "
                           "[0, 3]}, loss: 0.2}}");
    sn_pool *pool = sn_pool_new(&experiment->plan, 1, 3);
    cr_assert(pool && pool->size == 3);
    sn_pool_free(pool);
    g_autofree unsigned char *alone = sn_test_results(experiment, 0, 1, 1);
    g_autofree unsigned char *shared = sn_test_results(experiment, 0, 1, 3);
    sn_assert_same_results(experiment, alone, shared, 1, "three threads");
}
