/* Node processes on this machine, and what happens when something dies. */
#include "coordinator/cluster/scenarios.h"

#include <signal.h>

TestSuite(local_nodes, .timeout = 180);

static sn_background start_endless(void)
{
    sn_shell("mkdir tmp");
    const sn_background run = sn_start("env TMPDIR=tmp sirnet run %s --out out", sn_write("cell.yaml", SN_ENDLESS));
    sn_await_size("out/trace.csv", 1);
    return run;
}

Test(local_nodes, each_node_is_a_process_and_their_socket_leaves_no_trace)
{
    const sn_background run = start_endless();
    const int *nodes = sn_local_nodes(run);
    for (int i = 0; i < 4; i++) {
        cr_assert_str_eq(sn_read("/proc", sn_textf("%d/comm", nodes[i])), "sirnet-node\n");
    }
    cr_assert_eq(nodes[4], 0);
    cr_assert_str_empty(sn_shell("ls tmp").out);
    kill(run.pid, SIGKILL);
    sn_await_gone(nodes);
}

Test(local_nodes, many_nodes_are_packed_and_it_says_so)
{
    sn_shell("awk 'BEGIN { for (i = 0; i < 257; i++) { for (j = 0; j < 256; j++) printf \"%%g,\", i == j ? 1 : 1e-4; "
             "print i == 256 ? 1 : 1e-4 } }' > gains.csv");
    const char *scenario = "model: power-control\nnetwork: {gains: gains.csv, noise_w: 1, target_sir: 2}\n";
    const sn_ran packed = sn_run(scenario, "");
    sn_assert_holds(packed.out, "257 nodes packed into");
    cr_assert_leq(sn_number_at(packed.summary, "run.processes"), 256);
    sn_expect_same_run(packed.folder, sn_run(scenario, "--in-process").folder);
    sn_assert_near(sn_number_at(sn_run(SN_FOUR_LINKS, "--processes 9").summary, "run.processes"), 4, 0);
}

Test(local_nodes, one_set_of_processes_serves_networks_of_several_sizes)
{
    const char *study = "model: power-control\nnetwork: {gains: [[1]], noise_w: 1, target_sir: 2}\ntrials: 9\n";
    const char *sizes = "--vary 'network.gains=[[1,.1],[.2,1]],[[1,.1,0],[0,1,.2],[.1,.1,1]],[[2]]' --vary "
                        "links.delay=0,2";
    cr_assert_str_eq(sn_text_at(sn_try("sweep", study, sn_textf("%s --processes 2", sizes)).summary, "fingerprint"),
                     sn_text_at(sn_try("sweep", study, sizes).summary, "fingerprint"));
}

Test(local_nodes, a_dead_node_fails_the_run_and_is_named_and_the_record_is_kept)
{
    sn_plan_faults("2 100 kill -9 $PPID;");
    const sn_ran ran = sn_try("run", SN_ENDLESS, "--silence 1000");
    cr_assert_eq(ran.status, 3);
    cr_assert(g_regex_match_simple("node 2 \\(process \\d+ on .+\\) was killed by signal 9", ran.err, 0, 0), "%s",
              ran.err);
    sn_assert_near(sn_number_at(ran.summary, "complete"), 0, 0);
    cr_assert(json_is_null(sn_at(ran.summary, "fingerprint")));
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    sn_assert_near(sn_csv_number(trace, trace->rows - 1, "slot"), 98, 2);
}

Test(local_nodes, ctrl_c_gives_130_and_ends_even_a_frozen_node)
{
    const sn_background run = start_endless();
    const int *nodes = sn_local_nodes(run);
    kill(nodes[1], SIGSTOP);
    kill(run.pid, SIGINT);
    cr_assert_eq(sn_finish(run).status, 130);
    sn_await_gone(nodes);
    sn_assert_near(sn_number_at(sn_summary_in("out"), "complete"), 0, 0);
}

Test(local_nodes, kill_9_of_the_coordinator_ends_even_a_frozen_node)
{
    const sn_background run = start_endless();
    const int *nodes = sn_local_nodes(run);
    kill(nodes[3], SIGSTOP);
    kill(run.pid, SIGKILL);
    sn_await_gone(nodes);
}

Test(local_nodes, a_frozen_node_is_dead_after_the_silence)
{
    sn_plan_faults("1 50 kill -STOP $PPID;");
    const sn_ran ran = sn_try("run", SN_ENDLESS, "--silence 3");
    cr_assert_eq(ran.status, 3);
    cr_assert(g_regex_match_simple("node 1 .* was silent for 3 s", ran.err, 0, 0), "%s", ran.err);
}

Test(local_nodes, a_slow_node_is_not_dead)
{
    sn_plan_faults("1 50 sleep 5;");
    const sn_ran ran = sn_run(SN_RESTLESS, "--silence 3");
    cr_assert_geq(sn_number_at(ran.summary, "run.seconds"), 5);
}

Test(local_nodes, a_coordinator_that_was_stopped_blames_no_node)
{
    sn_plan_faults("1 50 c=" SN_COORDINATOR " && kill -STOP $c && sleep 4 && kill -CONT $c;");
    cr_assert_geq(sn_number_at(sn_run(SN_RESTLESS, "--silence 3").summary, "run.seconds"), 4);
}

Test(local_nodes, restart_gives_the_undisturbed_run)
{
    const char *undisturbed = sn_run(SN_STRAGGLERS, "--in-process").folder;
    const sn_csv *trials = sn_csv_read(undisturbed, "trials.csv");
    double last = 0;
    for (size_t row = 0; row < trials->rows; row++) {
        last = fmax(last, sn_csv_number(trials, row, "slots"));
    }
    /* Back to the start; then, after a pause that brings a snapshot, back to that from a narrower batch. */
    sn_plan_faults(sn_textf("0 30 kill -9 $PPID; 3 200 sleep 1.2; 3 %.0f kill -9 $PPID;", last - 2));
    const sn_ran ran = sn_run(SN_STRAGGLERS, "--on-failure restart --processes 3");
    sn_assert_near(sn_number_at(ran.summary, "run.restarts"), 2, 0);
    sn_assert_holds(ran.err, "Lost nodes 2-3");
    sn_expect_same_run(ran.folder, undisturbed);
}

/* Its messages are long at first, and short once most trials have ended. */
#define WIDE_BATCH SN_FOUR_LINKS "links: {delay: 1, loss: 0.3}\ntrials: 600\nrecord: {trials: 2}\n"
#define NOTE_SHARED_KB "0 10 awk '/RssShmem/ { print $2 }' /proc/$PPID/status > shared;"

Test(local_nodes, long_payloads_go_through_shared_memory_or_without_it_to_the_same_run)
{
    const char *expected = sn_run(WIDE_BATCH, "--in-process").folder;
    sn_plan_faults(NOTE_SHARED_KB);
    sn_expect_same_run(sn_run(WIDE_BATCH, "--processes 3").folder, expected);
    cr_assert_gt(g_ascii_strtod(sn_read(".", "shared"), NULL), 2.0 * 4 * 600 * sizeof(double) / 1024, "one broadcast");

    sn_write("wrapper", "#!/bin/sh\nexec \"$SIRNET_NODE\" \"$@\" 3<wrapper\n");
    sn_shell("chmod +x wrapper; rm struck-0");
    sn_expect_same_run(sn_run(WIDE_BATCH, "--processes 3 --node-program ./wrapper").folder, expected);
    cr_assert_str_eq(sn_read(".", "shared"), "0\n");
}

Test(local_nodes, a_replacement_without_shared_memory_works_beside_nodes_that_have_it)
{
    sn_plan_faults("3 12 kill -9 $PPID;");
    const sn_ran ran = sn_run(WIDE_BATCH, "--on-failure restart --processes 3");
    sn_assert_near(sn_number_at(ran.summary, "run.restarts"), 1, 0);
    sn_expect_same_run(ran.folder, sn_run(WIDE_BATCH, "--in-process").folder);
}

Test(local_nodes, restart_goes_back_only_to_the_last_snapshot)
{
    sn_plan_faults("0 10 : && echo passed >> slot-10; 0 200 sleep 1.2; 2 900 kill -9 $PPID;");
    const sn_ran ran = sn_run(SN_RESTLESS "slots: 1000", "--on-failure restart");
    sn_assert_near(sn_number_at(ran.summary, "run.restarts"), 1, 0);
    cr_assert_str_eq(sn_read(".", "slot-10"), "passed\n");
}

Test(local_nodes, restart_gives_up_on_a_fault_that_always_recurs)
{
    sn_plan_faults("2 20 : && kill -9 $PPID;");
    const sn_ran ran = sn_try("run", SN_RESTLESS, "--on-failure restart");
    cr_assert_eq(ran.status, 3);
    sn_assert_holds(ran.err, "sirnet: node 2 ");
}

Test(local_nodes, a_node_program_that_is_absent_or_quits_is_a_clear_failure)
{
    const char *const cases[][2] = {{"--node-program ./absent", "absent: Failed to execute"},
                                    {"--node-program false", "exited with status 1"},
                                    {"--node-program false --on-failure restart", "exited with status 1"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran = sn_try("run", SN_FOUR_LINKS, cases[i][0]);
        cr_assert_eq(ran.status, 3);
        sn_assert_holds(ran.err, cases[i][1]);
    }
}

Test(local_nodes, options_that_contradict_each_other_are_refused)
{
    const char *const cases[][2] = {{"--in-process --processes 2", "--processes is for node processes"},
                                    {"--listen tcp://127.0.0.1:0", "TCP is always encrypted"},
                                    {"--launcher ssh", "needs --hosts"},
                                    {"--launcher pbs", "one of ssh, slurm, mpirun"},
                                    {"--fill", "--fill goes with"},
                                    {"--silence soon", "number of seconds"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran = sn_try("run", SN_FOUR_LINKS, cases[i][0]);
        cr_assert_eq(ran.status, 2, "%s", cases[i][0]);
        sn_assert_holds(ran.err, cases[i][1]);
    }
    sn_assert_holds(sn_shell("ulimit -n 20; sirnet run scenario.yaml").err, "pack the nodes with --processes");
}

Test(local_nodes, a_paused_agent_stays_paused_but_ends_with_the_coordinator)
{
    const sn_background run = start_endless();
    const int agent = sn_children(run.pid)[0];
    const int *nodes = sn_local_nodes(run);
    kill(agent, SIGSTOP);
    g_usleep(1300000);
    sn_assert_holds(sn_read("/proc", sn_textf("%d/status", agent)), "(stopped)");
    kill(run.pid, SIGKILL);
    sn_await_gone((int[]){agent, 0});
    sn_await_gone(nodes);
}

/* The shell stands for its launcher. Its input stays open, and it is never admitted, so it connects to nothing. */
Test(local_nodes, a_paused_agent_ends_with_its_launcher)
{
    sn_shell("mkfifo input");
    const sn_background launcher =
        sn_start("sh -c 'sirnet-node --agent %064d --connect tcp://127.0.0.1:1 0<>input >&2; true'", 1);
    sn_await_words(launcher, "sirnet-key");
    const int *agent = sn_children(launcher.pid);
    cr_assert_gt(agent[0], 0);
    kill(agent[0], SIGSTOP);
    kill(launcher.pid, SIGKILL);
    sn_await_gone(agent);
}

Test(local_nodes, restart_kills_a_frozen_node_and_survives_the_loss_of_the_agent)
{
    sn_plan_faults("1 50 echo $PPID > frozen && kill -STOP $PPID; 2 100 test -e /proc/$(cat frozen) || touch gone; "
                   "2 200 kill -9 $(cut -d' ' -f4 /proc/$PPID/stat);");
    const sn_ran ran = sn_run(SN_RESTLESS "slots: 2000", "--on-failure restart --silence 2");
    cr_assert(g_file_test("gone", G_FILE_TEST_EXISTS));
    sn_assert_holds(ran.err, "sirnet-faulty-node was killed by signal 9");
    sn_expect_same_run(ran.folder, sn_run(SN_RESTLESS "slots: 2000", "--in-process").folder);
}
