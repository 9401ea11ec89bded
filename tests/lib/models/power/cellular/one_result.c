#include "base/isa.h"
#include "lib/models/power/cellular/support.h"

#define PICK(list) (list)[g_rand_int_range(random, 0, SN_COUNT(list))]

static const char *random_scenario(uint32_t seed)
{
    const char *layouts[] = {
        "layout: {rings: 1, users_per_cell: 3}",
        "layout: {rings: 1, users_per_cell: 2}, direction: downlink, propagation: umi",
        "layout: {rings: 1, users_per_cell: 3}, processing_gain: 32, propagation: uma",
        "layout: {rings: 1, users_per_cell: 2}, processing_gain: 9, direction: downlink, orthogonality: 0.3",
        "layout: {rings: 1, sectors: 3, users_per_cell: 1, indoor_share: 0.6}, propagation: uma",
        "layout: {rings: 0, sectors: 3, users_per_cell: 3, indoor_share: 0.3}, propagation: umi, direction: downlink",
        "layout: {rings: 0, users_per_cell: 9}, processing_gain: 64",
        "layout: {pairs: 11, side_m: 300}, shadowing: {site_correlation: 0.4}",
        "layout: {sites: [[0, 0], [99, 0]], mobiles: [[45, 9], [55, 9], [9, 9], [70, 0]]}, resource: [0, 0, 2, 0]"};
    const char *changes[] = {"",
                             ", interferers: 2",
                             ", interferers: 3, fading: rayleigh",
                             ", fading: {doppler_hz: 50}",
                             ", interferers: 2, fading: rician",
                             ", speed_kmh: 9000, fading: {k_db: 4, doppler_hz: 20}",
                             ", speed_kmh: 9000, mobility: {step_m: 8}",
                             ", speed_kmh: 9000, fading: {doppler_hz: 90}",
                             ", interferers: 3, fading: {doppler_hz: 400}",
                             ", speed_kmh: 9000, fading: {correlation: 0.9}"};
    const char *members[] = {"", ", removal: true, target_sir_db: 8",
                             ", events: [{slot: 5, join: 1}, {slot: 12, leave: 2}]"};
    const char *rules[] = {"fm", "log", "onebit", "{name: 3gpp, mode: accumulate, tpc_delay: 2, tpc_bit_error: 0.1}"};
    const char *links[] = {"{delay: 0}", "{delay: 3}", "{delay: {uniform: [1, 3]}, loss: 0.2}",
                           "{loss: 0.2, per: sender}", "{report_delay: 1, report_noise_db: 1}"};
    const char *schedules[] = {"sync", "sync", "round-robin", "shuffle", "random"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const char *change = PICK(changes);
    const char *member = PICK(members);
    const char *rule = PICK(rules);
    const char *link = PICK(links);
    const char *schedule = PICK(schedules);
    const char *layout = layouts[seed % SN_COUNT(layouts)];
    const bool uplink_only = rule[0] == '{' && strstr(layout, "downlink");
    return sn_radio_scenario(
        sn_textf("%s%s%s", layout, change, member),
        sn_textf("rule: %s\nlinks: %s\nschedule: %s\nslots: 70\ntrials: 19\nseed: %u\nmeasure: {baseline_drops: 1}",
                 uplink_only ? "sigmoid" : rule, link, schedule, seed));
}

static void expect_split(const sn_experiment *experiment, const unsigned char *whole, uint32_t first, uint32_t count,
                         sn_test_split split, const char *scenario)
{
    const sn_job job = {.experiment = experiment, .first = first, .count = count};
    g_autoptr(sn_batch) batch = sn_test_split_run(&job, split);
    sn_assert_same_results(experiment, whole + first * sn_result_bytes(experiment), batch->results, count, scenario);
}

Test(channel_one_result, any_block_lane_count_and_vector_width_gives_the_same_bits, .timeout = 600)
{
    const bool avx2 = sn_use_avx2;
    for (uint32_t seed = 0; seed < 84; seed++) {
        const char *scenario = random_scenario(seed);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        const uint32_t window = experiment->plan.window;
        g_autofree unsigned char *whole = sn_test_results(experiment, 0, 19, 1);
        expect_split(experiment, whole, 0, 19, (sn_test_split){2, window, 7}, scenario);
        expect_split(experiment, whole, 3, 5, (sn_test_split){experiment->plan.nodes, window, -1}, scenario);
        expect_split(experiment, whole, 7, 1, (sn_test_split){seed % 2 ? 3 : experiment->plan.nodes, window, 3},
                     scenario);
        sn_use_avx2 = false;
        g_autoptr(sn_experiment) narrow = sn_test_experiment(scenario);
        expect_split(narrow, whole, 0, 1 + seed % 2 * 7, (sn_test_split){1, 1, -1}, scenario);
        sn_use_avx2 = avx2;
    }
}

Test(channel_one_result, node_processes_work_out_the_same_channel, .timeout = 600)
{
    const char *networks[] = {
        "layout: {rings: 1, users_per_cell: 1}, propagation: uma, speed_kmh: 900, fading: rayleigh",
        "layout: {rings: 0, sectors: 3, users_per_cell: 2, indoor_share: 0.5}, propagation: uma, speed_kmh: 900, "
        "fading: rician",
        "layout: {pairs: 5}, removal: true, target_sir_db: 30"};
    for (size_t i = 0; i < SN_COUNT(networks); i++) {
        const char *scenario = sn_radio_scenario(networks[i], "links: {delay: 2}\nslots: 150\ntrials: 20");
        const sn_ran apart = sn_run(scenario, "");
        const sn_ran together = sn_run(scenario, "--in-process");
        cr_assert_gt(sn_number_at(apart.summary, "run.processes"), 4);
        cr_assert_str_eq(sn_text_at(apart.summary, "fingerprint"), sn_text_at(together.summary, "fingerprint"));
        cr_assert_str_eq(sn_read(apart.folder, "distributions.csv"), sn_read(together.folder, "distributions.csv"));
    }
}

Test(channel_one_result, a_still_drop_looks_ahead_and_stops_early_at_its_own_optimum, .timeout = 120)
{
    const char *scenario = sn_radio_scenario("layout: {rings: 1, users_per_cell: 2}", "links: {delay: 3}\ntrials: 9");
    g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
    cr_assert_eq(experiment->plan.window, 4);
    const sn_ran ran = sn_run(scenario, "--in-process --trial 7");
    cr_assert_lt(sn_number_at(ran.summary, "slots"), experiment->plan.slots / 4.0);
    cr_assert_eq(sn_number_at(ran.summary, "exact.drop"), 7);
    sn_assert_near(sn_number_at(ran.summary, "measures.total_power_w") /
                       sn_number_at(ran.summary, "exact.total_power_w"),
                   1, 1e-8);
}

/* Large enough for one trial's sums to read runs of powers, and slow enough for slots to be interpolated ahead. */
Test(channel_one_result, many_sectors_under_slow_fading_give_the_same_bits_alone_as_in_a_batch, .timeout = 120)
{
    const char *changes[] = {"direction: uplink", "direction: downlink", "speed_kmh: 900, mobility: {step_m: 2.6}"};
    for (size_t i = 0; i < SN_COUNT(changes); i++) {
        const char *scenario = sn_radio_scenario(
            sn_textf("layout: {rings: 1, sectors: 3, users_per_cell: 9}, fading: {doppler_hz: 30}, %s", changes[i]),
            "rule: log\nslots: 30\ntrials: 8\nmeasure: {baseline_drops: 0}");
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        g_autofree unsigned char *whole = sn_test_results(experiment, 0, 8, 1);
        expect_split(experiment, whole, 5, 1, (sn_test_split){1, 1, 6}, scenario);
        expect_split(experiment, whole, 2, 1, (sn_test_split){2, 1, -1}, scenario);
    }
}
