/* A refused command changes no file. */
#include "support/background.h"
#include "support/cases.h"

#include <signal.h>

TestSuite(refusals, .timeout = 120);

static const char *all_files(void)
{
    return sn_shell("cd here && find . | sort && find . -type f | sort | xargs cksum").out;
}

static void expect_no_change(const char *command)
{
    const char *before = all_files();
    const sn_ran ran = sn_shell("cd here && sirnet %s", command);
    cr_assert_eq(ran.status, 2, "%s: %s", command, ran.err);
    cr_assert_str_eq(all_files(), before, "%s: %s", command, ran.err);
}

Test(refusals, a_refused_resumption_keeps_the_results)
{
    sn_write("cell.yaml", SN_FOUR_LINKS "links: {loss: 0.1}\ntrials: 10000000\n");
    const sn_background run = sn_start("sirnet run cell.yaml --in-process --threads 1 --checkpoint 0.01 --out begun");
    sn_await_size("begun/checkpoint", 1000);
    sn_await_size("begun/trials.csv", 1000); /* until a trial has ended, the tables hold nothing to lose */
    kill(run.pid, SIGINT);
    sn_finish(run);
    const char *changes[] = {"sed -i 's/^seed.*/seed: 5/' scenario.yaml", "truncate -s 10 trials.csv", "rm final.npy",
                             ": > trace.csv"};
    for (size_t i = 0; i < SN_COUNT(changes); i++) {
        cr_assert_eq(sn_shell("rm -rf here; mkdir here; cp -r begun here/run; cd here/run; %s", changes[i]).status, 0);
        expect_no_change("run --in-process --resume run");
    }
    expect_no_change("sweep --resume run --vary seed=1,2");
    expect_no_change("run ../cell.yaml --set seed=2 --out run --resume");
}

Test(refusals, no_folder_is_left_behind_and_none_is_taken_away)
{
    sn_write("cell.yaml", SN_FOUR_LINKS);
    cr_assert_eq(sn_shell("mkdir -p here/empty && cd here && sirnet sweep ../cell.yaml --vary seed=1,2 --shard 0/2 "
                          "--out shard")
                     .status,
                 0);
    const char *commands[] = {"run ../cell.yaml --hosts absent.hosts",
                              "sweep ../cell.yaml --vary seed=1,2 --hosts absent.hosts",
                              "limit ../cell.yaml --find rule.beta=1:2 --hosts absent.hosts",
                              "limit ../cell.yaml --find links.delay=0:2:0.5",
                              "merge shard",
                              "report absent empty",
                              "replay shard"};
    const char *outs[] = {"", "--out new/deep/er/", "--out empty", "--out shard"};
    for (size_t i = 0; i < SN_COUNT(commands); i++) {
        for (size_t j = 0; j < SN_COUNT(outs); j++) {
            expect_no_change(sn_textf("%s %s", commands[i], outs[j]));
        }
    }
    expect_no_change("sweep --resume shard --set seed=3");
    expect_no_change("sweep --resume shard --shard 1/2");
}
