#include "coordinator/live/scenarios.h"
#include "support/page.h"

TestSuite(show, .timeout = 300);

Test(show, watch_and_pace_change_no_result_and_pace_takes_real_time)
{
    const char *scenario = SN_FOUR_LINKS "links: {delay: 3}\nslots: 120\nslot_ms: 2\ntrials: 9";
    const sn_ran paced = sn_run(scenario, "--watch --pace");
    cr_assert_geq(sn_number_at(paced.summary, "run.seconds"), 0.24);
    cr_assert_str_eq(sn_text_at(paced.summary, "fingerprint"),
                     sn_text_at(sn_run(scenario, "--in-process").summary, "fingerprint"));
    /* At 1 mW each, link 0 has an SIR of 1 / 0.7, against a target of 2. */
    sn_assert_holds(paced.err, "0               0.00     1.55     3.01  .........o|..........    0.0  alive\n");
    sn_assert_holds(paced.err, "Slot 120 of 120; 4 of 4 nodes alive");
    sn_assert_holds(paced.err, "1               1.64     3.98     3.98  ..........o..........    3.0  alive\n");
    cr_assert_null(strchr(paced.err, '\033'));
    sn_expect_ending(sn_try("run", scenario, "--pace=0"), 2, "above 0");
}

Test(show, on_a_terminal_the_table_is_redrawn_in_place_and_then_wiped)
{
    const sn_ran ran = sn_shell("/usr/bin/python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' sirnet run %s "
                                "--in-process --watch --pace=10 < /dev/null",
                                sn_write("cell.yaml", SN_THREE_NEURONS "slots: 15"));
    sn_assert_holds(ran.out, "\033[5A\033[J\033[?7lSlot 15 of 15");
    cr_assert(g_regex_match_simple("alive\r\n\033\\[\\?7h\033\\[5A\033\\[J[A-Z]", ran.out, 0, 0), "%s", ran.out);
}

Test(show, a_node_started_by_hand_shows_itself_and_needs_the_coordinators_plug_in)
{
    sn_build_example_plugin("my_fm");
    const sn_background run = sn_start("sirnet run %s --plugin my_fm.so --listen ipc://hub --guests 1 --out run",
                                       sn_write("cell.yaml", SN_FOUR_LINKS "rule: my-fm"));
    sn_expect_ending(sn_shell("sirnet-node --connect ipc://hub"), 3, "lacks the coordinator's plug-in my-fm");
    sn_expect_ending(
        sn_shell("cp my_fm.so other.so && echo >> other.so && sirnet-node --connect ipc://hub --plugin other.so"), 3,
        "lacks the coordinator's plug-in my-fm");
    const sn_ran node = sn_shell("sirnet-node --connect ipc://hub --plugin my_fm.so --node 2");
    sn_expect_ending(node, 0, "node 2, slot 0: power 1 mW (0.00 dBm), SIR 3.01 dB, target 1.76 dB\n");
    sn_assert_holds(node.out, "power 0.9524 mW (-0.21 dBm), SIR 1.76 dB, target 1.76 dB\n");
    sn_expect_ending(sn_finish(run), 0, "settled in slot 14");
}

static void run_guide(const char *page)
{
    cr_assert_eq(sn_shell("ln -s '%s/include' .", SN_SOURCE_DIR).status, 0);
    sn_run_page(page);
}

Test(show, the_guide_to_your_own_rule_runs)
{
    run_guide("docs/own-rule.md");
}

Test(show, the_class_lab_runs)
{
    run_guide("docs/class-lab.md");
}
