/* The model in wide/ through every command. */
#include "support/background.h"

#include <signal.h>

#define SIRNET "sirnet-test-command"
#define LOSSY "model: wide\nlinks: {delay: {uniform: [1, 4]}, loss: 0.2}\n"

static void use_test_node(void)
{
    g_setenv("SIRNET_NODE", SN_BIN_DIR "/sirnet-test-node", true);
}

TestSuite(wide_model, .init = use_test_node, .timeout = 180);

static void succeed(const char *command)
{
    const sn_ran ran = sn_shell("%s", command);
    cr_assert_eq(ran.status, 0, "%s\n%s%s", command, ran.out, ran.err);
}

static void expect_plots(const char *folder)
{
    sn_assert_holds(sn_read(folder, "report.html"), "<svg");
    succeed(sn_textf("mv %s/report.html first.html && " SIRNET " report %s && cmp first.html %s/report.html", folder,
                     folder, folder));
}

Test(wide_model, records_the_states_that_numpy_gives)
{
    sn_write("wide.yaml", "{model: wide, links: {delay: 2}, slots: 5, stop: never, trials: 9}");
    succeed(SIRNET " check wide.yaml && " SIRNET " run wide.yaml --out run");
    sn_write("by_hand.py",
             "import numpy as np\n"
             "i = np.arange(4)\n"
             "gains = (1 + i[:, None] + 2 * i) / 8 * (1 - np.eye(4))\n"
             "within = lambda p: p / np.maximum(p.sum(-1, keepdims=True), 1)\n"
             "p = [within((1 + (np.arange(9)[:, None, None] + np.arange(20).reshape(5, 4).T) % 7) / 16)]\n"
             "for k in range(5):\n"
             "    interference = gains @ p[k] + 0.5 * np.arange(1, 6)\n"
             "    cost = gains.T @ (1 / (1 + p[max(k - 2, 0)]))\n"
             "    p.append(within(0.5 * p[k] + 0.5 / (interference + cost)))\n"
             "np.testing.assert_allclose(np.load('run/final.npy'), p[5], rtol=1e-13)\n");
    succeed("/usr/bin/python3 by_hand.py");
    expect_plots("run");
}

Test(wide_model, gives_one_result_under_every_placement)
{
    const char *scenarios[] = {LOSSY "trials: 11", LOSSY "schedule: shuffle\nslots: 100",
                               "{model: wide, links: {delay: 3, per: sender, threshold: 1e-4}, trials: 9, slots: 50}"};
    const char *placements[] = {"--threads 2", "--processes 3", ""};
    for (size_t s = 0; s < SN_COUNT(scenarios); s++) {
        sn_write("wide.yaml", scenarios[s]);
        succeed("rm -rf one && " SIRNET " run wide.yaml --threads 1 --out one");
        for (size_t p = 0; p < SN_COUNT(placements); p++) {
            succeed(sn_textf("rm -rf other && " SIRNET " run wide.yaml --out other %s", placements[p]));
            sn_expect_same_run("one", "other");
        }
    }
}

Test(wide_model, runs_free_and_replays)
{
    sn_write("wide.yaml", "{model: wide, schedule: free, slot_ms: 2, slots: 40}");
    succeed(SIRNET " run wide.yaml --out free && " SIRNET " replay free");
}

Test(wide_model, sweeps_as_it_runs)
{
    sn_write("wide.yaml", LOSSY "trials: 9");
    succeed(SIRNET " run wide.yaml --in-process --set rule.beta=0.8 --out run");
    const char *placements[] = {"--in-process", "--processes 2"};
    for (size_t p = 0; p < SN_COUNT(placements); p++) {
        succeed(sn_textf("rm -rf sweep && " SIRNET " sweep wide.yaml --vary rule.beta=0.4,0.8 --out sweep %s",
                         placements[p]));
        cr_assert_str_eq(sn_csv_text(sn_csv_read("sweep", "sweep.csv"), 1, "fingerprint"),
                         sn_text_at(sn_summary_in("run"), "fingerprint"));
        succeed("/usr/bin/python3 -c \"import numpy as n; last = n.load('sweep/final.npy').reshape(2, 9, 4, 5)[1];"
                " assert n.array_equal(last, n.load('run/final.npy'))\"");
    }
    expect_plots("sweep");
}

Test(wide_model, resumes_in_the_middle_of_a_trial)
{
    const char *cases[][2] = {{"--in-process", "60000"}, {"--processes 2", "2000"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_write("wide.yaml", sn_textf(LOSSY "stop: never\nrecord: {every: 1}\nslots: %s", cases[i][1]));
        succeed("rm -rf whole killed && " SIRNET " run wide.yaml --in-process --out whole");
        const sn_background run = sn_start(SIRNET " run wide.yaml --out killed --checkpoint 0.001 %s", cases[i][0]);
        sn_await_size("killed/trace.csv", strlen(sn_read("whole", "trace.csv")) / 4);
        kill(run.pid, SIGKILL);
        cr_assert_eq(sn_finish(run).status, -SIGKILL);
        succeed(sn_textf(SIRNET " run --resume killed %s", cases[i][0]));
        sn_expect_same_run("killed", "whole");
        cr_assert_gt(sn_number_at(sn_summary_in("killed"), "run.resumed.slot"), 0);
    }
}
