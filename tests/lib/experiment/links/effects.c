/* Each link effect, read off the trace's ages and SIRs. */
#include "support/cases.h"
#include "support/command.h"

#define PAIR                                                                                                           \
    "{model: power-control, stop: never, slots: 40, network: {gains: [[1, .25], [.25, 1]], noise_mw: 1, target_sir: "  \
    "2}, "

TestSuite(link_effects, .timeout = 120);

static const sn_csv *trace_of(const char *rest)
{
    return sn_csv_read(sn_run(sn_textf(PAIR "%s}", rest), "--in-process").folder, "trace.csv");
}

static double at(const sn_csv *trace, size_t slot, size_t node, const char *column)
{
    return sn_csv_number(trace, 2 * slot + node, column);
}

Test(link_effects, a_matrix_and_an_override_give_each_link_its_own_delay)
{
    const char *ways[] = {"links: {delay: [[0, 3], [5, 0]]}", "slot_ms: 0.5, links: {delay_ms: [[0, 1.5], [2.5, 0]]}",
                          "links: {delay: 3, groups: {West: [0]}, overrides: [{from: west, to: 1, delay: 5}]}"};
    for (size_t i = 0; i < SN_COUNT(ways); i++) {
        const sn_csv *trace = trace_of(ways[i]);
        cr_assert(at(trace, 20, 0, "age") == 3 && at(trace, 20, 1, "age") == 5, "%s", ways[i]);
    }
}

Test(link_effects, an_outage_and_a_partition_cover_their_slots_ends_included)
{
    const sn_csv *outage = trace_of("links: {outages: [{from: 1, to: 0, slots: [10, 19]}]}");
    const sn_csv *partition = trace_of("links: {partitions: [{nodes: [0], slots: [10, 19]}]}");
    for (size_t slot = 0; slot < 30; slot++) {
        const double age = slot >= 10 && slot <= 19 ? (double)slot - 9 : 0;
        cr_assert(at(outage, slot, 0, "age") == age && at(outage, slot, 1, "age") == 0);
        cr_assert(at(partition, slot, 0, "age") == age && at(partition, slot, 1, "age") == age);
    }
}

Test(link_effects, a_stalled_node_neither_fires_nor_sends)
{
    const sn_csv *trace = trace_of("links: {stalls: [{nodes: 1, slots: [3, 8]}]}");
    cr_assert(isnan(at(trace, 3, 1, "age")) && isnan(at(trace, 8, 1, "age")) && at(trace, 9, 1, "age") == 0);
    cr_assert(at(trace, 9, 1, "power_w") == at(trace, 3, 1, "power_w") &&
              at(trace, 10, 1, "power_w") > at(trace, 9, 1, "power_w"));
    cr_assert(at(trace, 8, 0, "age") == 6 && at(trace, 9, 0, "age") == 0);
}

Test(link_effects, quantised_powers_lie_on_the_nearest_level)
{
    const sn_csv *trace = trace_of("links: {quantise: {bits: 4, range_dbm: [-4.5, 10.5]}}");
    for (size_t slot = 0; slot < 10; slot++) {
        const double heard_mw = (1e3 * at(trace, slot, 0, "power_w") / at(trace, slot, 0, "seen_sir") - 1) / 0.25;
        const double true_dbm = 10 * log10(1e3 * at(trace, slot, 1, "power_w"));
        sn_assert_near(10 * log10(heard_mw), slot ? floor(true_dbm) + 0.5 : 0, slot ? 1e-9 : 0.500001);
    }
}

Test(link_effects, a_threshold_sends_only_larger_changes_and_lets_the_trial_rest)
{
    /* p(k) = 4 - 3 / 2^k mW while all is sent: the steps are 3.98, 1.14, 0.47 dB, and the third is held back. */
    const sn_ran ran = sn_run(PAIR "links: {threshold_db: 0.5}}", "--set stop=settled");
    sn_assert_near(sn_number_at(ran.summary, "messages.sent"), 2 * 2, 0);
    sn_assert_near(sn_number_at(ran.summary, "final.power_w.0"), 3.625e-3, 1e-15);
    cr_assert(sn_number_at(ran.summary, "slots") < 40 && sn_number_at(ran.summary, "measures.targets_met") == 0);
}

Test(link_effects, saved_ping_output_replays_in_order_with_its_losses)
{
    sn_write("ping.txt", "PING lab (192.0.2.1) 56(84) bytes of data.\r\n"
                         "64 bytes from 192.0.2.1: icmp_seq=1 ttl=64 time=1.90 ms\r\n"
                         "64 bytes from 192.0.2.1: icmp_seq=2 ttl=64 time=0.120 ms\r\n"
                         "64 bytes from 192.0.2.1: icmp_seq=2 ttl=64 time=9.00 ms (DUP!)\r\n"
                         "64 bytes from 192.0.2.1: icmp_seq=4 ttl=64 time=4.10 ms\r\n\r\n"
                         "4 packets transmitted, 3 received, 25% packet loss, time 3004ms\r\n");
    const sn_csv *pinged = trace_of("slot_ms: 1, links: {delay_ms: {trace: ping.txt}}");
    const sn_csv *listed = trace_of("links: {delay: {trace: [1, 1, -1, 3]}}");
    for (size_t slot = 8; slot < 40; slot++) {
        sn_assert_near(at(pinged, slot, 0, "age"), ((double[]){3, 1, 1, 2})[slot % 4], 0);
        sn_assert_near(at(listed, slot, 0, "age"), at(pinged, slot, 0, "age"), 0);
    }
    sn_expect_refusal(PAIR "links: {delay: {samples: ping.txt}}}", "", "add _ms to the key");
}

Test(link_effects, slips_are_refused_with_a_remedy)
{
    const char *slips[][2] = {
        {"links.delay=1.5", "write 1 or 2"},
        {"links.delay_ms=3", "give slot_ms too"},
        {"links.delay_ms=3 --set slot_ms=2", "write 2 or 4"},
        {"links.delay=[0,8]", "{uniform: [0, 8]}"},
        {"links.delay=1e9", "the most is 100000"},
        {"'links.delay={uniform: [8, 0]}'", "the lower first"},
        {"'links.delay={uniform: [0, 8], cap: 4}'", "links.delay.cap has no effect"},
        {"'links.delay={samples: [1, 2.5]}'", "write whole slots"},
        {"links.loss=5", "such as 0.05 for 5%"},
        {"'links.stalls=[{nodes: 4, slots: [1, 2]}]'", "a number from 0 to 3"},
        {"'links.overrides=[{from: 1}]'", "must give one delay or one loss"},
        {"links.threshold=0.1", "links.threshold has no effect"},
        {"links.report_delay=[1,2,3]", "one for each of the 4 mobiles"},
        {"links.report_loss=[0.1,0.2,0.3,0.4]", "not a list"},
    };
    for (size_t i = 0; i < SN_COUNT(slips); i++) {
        sn_expect_refusal(SN_FOUR_LINKS, sn_textf("--set %s", slips[i][0]), slips[i][1]);
    }
}
