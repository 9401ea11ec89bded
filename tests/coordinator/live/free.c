#include "coordinator/live/scenarios.h"
#include "support/lan.h"

#include <signal.h>

TestSuite(free_run, .timeout = 600);

static double field_from(const double *power_w, int link)
{
    static const double gains[4][4] = {{0, .1, .2, .3}, {.2, 0, .1, .1}, {.2, .1, 0, .1}, {.1, .1, .1, 0}};
    double field_w = 1e-4;
    for (int other = 0; other < 4; other++) {
        field_w += gains[link][other] * power_w[other];
    }
    return field_w;
}

Test(free_run, its_record_says_what_each_update_saw_and_the_true_sir_follows_the_hubs_order)
{
    const char *folder = sn_run(SN_FREE_LINKS "slot_ms: 1\nrecord: {every: 1}", "").folder;
    sn_expect_optimum(folder);
    const sn_csv *events = sn_csv_read(folder, "live.csv");
    const sn_csv *trace = sn_csv_read(folder, "trace.csv");
    double now_w[4] = {1e-3, 1e-3, 1e-3, 1e-3};
    g_autoptr(GArray) boards = g_array_append_val(g_array_new(false, false, sizeof now_w), now_w);
    size_t traced = 0;
    for (size_t row = 0; row < events->rows; row++) {
        const char *event = sn_csv_text(events, row, "event");
        if (strcmp(event, "board") == 0) {
            g_array_append_val(boards, now_w);
        } else if (strcmp(event, "update") == 0) {
            const int link = (int)sn_csv_number(events, row, "node");
            const double *board = (double *)boards->data + 4 * (size_t)sn_csv_number(events, row, "board");
            sn_assert_near(sn_csv_number(events, row, "seen"), field_from(board, link), 1e-17);
            now_w[link] = sn_csv_number(events, row, "state");
        }
        for (int link = 0; strcmp(event, "slot") == 0 && link < 4 && traced < trace->rows; link++, traced++) {
            sn_assert_near(sn_csv_number(trace, traced, "sir"), now_w[link] / field_from(now_w, link), 1e-13);
        }
    }
    cr_assert(traced == trace->rows && traced > 400);
    sn_expect_exact_replay(folder, "");
}

Test(free_run, its_measured_delays_feed_a_study_that_the_report_lays_beside_it)
{
    const sn_ran ran = sn_run(SN_FREE_LINKS "slot_ms: 1\nlinks: {delay: 2}", "--processes 2");
    const double measured = sn_number_at(ran.summary, "live.delay.mean_slots");
    const sn_csv *delays = sn_csv_read(ran.folder, "delays.csv");
    const sn_csv *simulated = sn_csv_read(ran.folder, "simulated/data/0-measured-delays.csv");
    double sums[2] = {0};
    double longest = 0;
    for (size_t row = 0; row < delays->rows; row++) {
        sums[0] += sn_csv_number(delays, row, "delay_slots");
        longest = fmax(longest, sn_csv_number(delays, row, "delay_slots"));
    }
    for (size_t row = 0; row < simulated->rows; row++) {
        sums[1] += sn_csv_number(simulated, row, "delay_slots");
    }
    sn_assert_near(sums[0] / (double)delays->rows, measured, 1e-9);
    sn_assert_near(sums[1] / (double)simulated->rows, measured + 2, 1e-9 + longest / 1e4);
    cr_assert_geq(sn_number_at(ran.summary, "messages.mean_age"), 1.9);
    sn_assert_holds(sn_read(ran.folder, "plots/live-and-simulated.svg"), "simulated: median");

    const char *forms[] = {"delay={samples: %s/delays.csv}", "delay_ms={samples: %s/delays_ms.csv}"};
    for (size_t i = 0; i < SN_COUNT(forms); i++) {
        const char *options = sn_textf("--in-process --set 'links.%s'", sn_textf(forms[i], ran.folder));
        sn_expect_optimum(sn_run(SN_FOUR_LINKS "slot_ms: 1", options).folder);
    }
}

Test(free_run, replays_with_a_plug_in_simulated_loss_and_packed_nodes)
{
    sn_build_example_plugin("smoothed");
    const sn_ran ran =
        sn_run(SN_FOUR_LINKS "schedule: free\nslot_ms: 1\nslots: 300\nrule: smoothed\ntrials: 9\n"
                             "links: {delay: {uniform: [0, 3]}, loss: 0.2, report_loss: 0.2, send: on-update}",
               "--plugin smoothed.so --processes 3 --trial 5");
    cr_assert_null(strstr(ran.err, "Lost"), "%s", ran.err);
    sn_expect_exact_replay(ran.folder, "--plugin smoothed.so");
}

static sn_background start_with_restless_guest(const char *options, sn_background *guest)
{
    *guest = sn_start("%s --connect ipc://hub --node 3", sn_write_guest("guest.py", SN_RESTLESS_GUEST));
    return sn_start("sirnet run %s --listen ipc://hub --out run --watch %s",
                    sn_write("cell.yaml", SN_FREE_LINKS "slot_ms: 5\nrule: second-order\n"), options);
}

#define LIMITS "--set network.min_power_dbm=-40 "

Test(free_run, a_killed_node_holds_nobody_up_and_another_takes_up_its_state)
{
    sn_background guest;
    const sn_background run = start_with_restless_guest(LIMITS "--guests 2", &guest);
    const sn_background first = sn_start("sirnet-node --connect ipc://hub --node 1");
    sn_await_words(first, "node 1, slot ");
    kill(first.pid, SIGKILL);
    sn_await_words(run, "AWAY");
    const sn_background second = sn_start("sirnet-node --connect ipc://hub --name again");
    sn_await_words(second, "node 1, slot ");
    sn_write("calm", "");
    const sn_ran ran = sn_finish(run);
    sn_expect_ending(ran, 0, "Lost node 1 (");
    sn_assert_holds(strstr(ran.err, "Lost node 1 ("), "Joined: node 1 (again");
    sn_expect_ending(sn_finish(second), 0, "power 1.46 mW (1.64 dBm), SIR 3.98 dB, target 3.98 dB");
    cr_assert_eq(sn_finish(guest).status, 0);
    sn_expect_optimum("run");
    cr_assert_str_eq(sn_comings_and_goings("run", 1), "jlj");
    cr_assert_gt(sn_number_at(sn_summary_in("run"), "live.ticks.away"), 0);
    sn_expect_exact_replay("run", "");
}

Test(free_run, a_suspended_node_misses_ticks_and_a_lost_one_can_be_restarted)
{
    sn_background guest;
    const sn_background run = start_with_restless_guest(LIMITS "--guests 1 --on-failure restart --silence 300", &guest);
    sn_await_size("run/live.csv", 20000);
    const int *nodes = sn_local_nodes(run);
    kill(nodes[0], SIGSTOP);
    kill(nodes[1], SIGKILL);
    sn_await_words(run, "It now runs on this machine");
    sn_await_size("run/live.csv", strlen(sn_read("run", "live.csv")) + 40000);
    kill(nodes[0], SIGCONT);
    sn_write("calm", "");
    sn_expect_ending(sn_finish(run), 0, "was killed by signal 9");
    sn_expect_optimum("run");
    cr_assert_gt(sn_number_at(sn_summary_in("run"), "live.ticks.missed"), 20);
    sn_assert_near(sn_number_at(sn_summary_in("run"), "run.restarts"), 1, 0);
    sn_expect_exact_replay("run", "");
}

Test(free_run, that_is_interrupted_replays_as_far_as_it_went_and_cannot_be_resumed)
{
    const sn_background run = sn_start("sirnet run %s --out run", sn_write("cell.yaml", SN_FREE_LINKS "stop: never"));
    sn_await_size("run/live.csv", 4000);
    kill(run.pid, SIGINT);
    sn_expect_ending(sn_finish(run), 130, "'sirnet replay' checks it");
    sn_expect_ending(sn_shell("sirnet replay run"), 0, "It did not finish");
    sn_expect_ending(sn_shell("sirnet run --resume run"), 2, "cannot go on");
}

Test(free_run, fails_once_no_node_is_left_and_none_can_come)
{
    const sn_background run =
        sn_start("sirnet run %s --out run --processes 1", sn_write("cell.yaml", SN_FREE_LINKS "stop: never"));
    sn_await_size("run/live.csv", 4000);
    kill(sn_local_nodes(run)[0], SIGKILL);
    sn_expect_ending(sn_finish(run), 3, "every node process has been lost");
}

Test(free_run, is_refused_where_it_would_not_be_real)
{
    sn_expect_ending(sn_try("run", SN_FREE_LINKS, "--in-process"), 2, "needs node processes");
    sn_expect_ending(sn_try("run", SN_FREE_LINKS "trials: 2", ""), 2, "is one trial");
    sn_expect_ending(sn_try("run", SN_FREE_LINKS, "--pace"), 2, "set slot_ms");
    sn_expect_ending(sn_try("sweep", SN_FREE_LINKS, "--vary seed=1,2"), 2, "real time");
    sn_expect_refusal(SN_FREE_LINKS "slot_ms: 0.01", "", "from 0.1 to 60000");
    sn_expect_refusal(SN_FREE_LINKS "rule: maxmin", "--set network.max_power_w=1", "needs 'schedule: sync'");
}

Test(free_run, across_three_hosts_with_real_loss_and_a_killed_node_replays_exactly)
{
    sn_write("cell.yaml", SN_FREE_LINKS "slot_ms: 5\n");
    sn_on_lan("", sn_textf("sirnet keygen keys\n"
                           "for host in h2 h3 h4; do\n"
                           "  on $host nft 'add table ip t; add chain ip t in { type filter hook input priority 0; };\n"
                           "                add rule ip t in numgen random mod 100 < 4 counter drop'\n"
                           "done\n"
                           "join='--connect tcp://h1:5555 --key keys/node.key'\n"
                           "await() { until grep -qs \"$1\" $2; do sleep 0.05; done; }\n"
                           "sirnet run cell.yaml --listen 'tcp://*:5555' --key keys/coordinator.key --silence 300 "
                           "--out run 2> log & run=$!\n"
                           "on h2 sirnet-node $join --node 0 &\n"
                           "on h3 sirnet-node $join --node 1 > victim & victim=$!\n"
                           "on h4 sirnet-node $join --node 2 &\n"
                           "on h4 %s $join --node 3 &\n"
                           "await 'slot [0-9][0-9][0-9]' victim\n"
                           "kill -9 $victim\n"
                           "await 'Lost node 1' log\n"
                           "on h2 sirnet-node $join --node 1 > heir &\n"
                           "await slot heir\n"
                           "for host in h2 h3 h4; do\n"
                           "  until on $host nft list ruleset | grep -q 'packets [1-9]'; do sleep 0.1; done\n"
                           "done\n"
                           "touch calm\n"
                           "wait $run\n"
                           "kill $(jobs -p) 2> /dev/null || true # in case the last word to one was lost",
                           sn_write_guest("guest.py", SN_RESTLESS_GUEST)));
    sn_assert_near(sn_number_at(sn_summary_in("run"), "run.hosts"), 3, 0);
    sn_assert_holds(sn_comings_and_goings("run", 1), "jlj");
    sn_expect_optimum("run");
    sn_expect_exact_replay("run", "");
}
