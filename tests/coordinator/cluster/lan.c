/* Real sshd, Slurm and Open MPI, on hosts that are network namespaces of each test's own (deploy/netns-lan). */
#include "support/lan.h"
#include "coordinator/cluster/scenarios.h"

TestSuite(lan, .timeout = 600);

static const char *on_lan(const char *options, const char *script)
{
    sn_write("cell.yaml", SN_RESTLESS "slots: 600\n");
    return sn_on_lan(options, script);
}

static void expect_result_from_three_hosts(const char *folder)
{
    sn_assert_near(sn_number_at(sn_summary_in(folder), "run.hosts"), 3, 0);
    sn_expect_same_run(folder, sn_run(sn_read(".", "cell.yaml"), "--in-process").folder);
}

Test(lan, ssh_gives_the_in_process_result_from_a_path_that_a_shell_would_misread)
{
    on_lan("", "odd=\"$PWD/it's \\$(touch $RANDOM) a; node\"\n"
               "ln -s \"$(command -v sirnet-node)\" \"$odd\"\n"
               "sirnet run cell.yaml --hosts $LAN_HOSTS --node-program \"$odd\" --out ssh");
    expect_result_from_three_hosts("ssh");
}

Test(lan, mpirun_gives_the_in_process_result)
{
    on_lan("", "command -v mpirun >/dev/null || { echo 'mpirun is not installed'; exit 77; }\n"
               "sirnet run cell.yaml --hosts $LAN_HOSTS --launcher mpirun --out mpirun");
    expect_result_from_three_hosts("mpirun");
}

Test(lan, the_sbatch_scripts_give_the_in_process_results)
{
    on_lan("--slurm", "deploy='" SN_SOURCE_DIR "/deploy'\n"
                      "sbatch --wait --nodes 3 --ntasks-per-node 1 \"$deploy/run.sbatch\" cell.yaml slurm &\n"
                      "grid='--vary links.loss=0,0.3 --set trials=20'\n"
                      "sbatch --wait --array 0-2 --cpus-per-task 1 \"$deploy/sweep.sbatch\" cell.yaml shards $grid\n"
                      "wait $! && sirnet merge shards/* --out merged && sirnet sweep cell.yaml $grid --out whole\n"
                      "cmp merged/sweep.csv whole/sweep.csv && cmp merged/trials.csv whole/trials.csv");
    expect_result_from_three_hosts("slurm");
}

Test(lan, a_host_that_cannot_be_reached_is_named_or_filled_in_for)
{
    const char *said = on_lan("", "printf 'h2\\n10.79.0.9\\n' > hosts\n"
                                  "sirnet run cell.yaml --hosts hosts || test $? = 3\n"
                                  "sirnet run cell.yaml --hosts hosts --fill --out filled\n"
                                  "echo h2 > hosts\n"
                                  "sirnet run cell.yaml --hosts hosts --advertise 10.78.0.1 --join-timeout 1 || true");
    sn_assert_holds(said, "sirnet: node 2 was lost when ssh to 10.79.0.9 exited with status 255: ssh: connect");
    sn_assert_holds(said, "0 of 4 processes joined");
    sn_expect_same_run("filled", sn_run(sn_read(".", "cell.yaml"), "--in-process").folder);
}

/* Has the process with node 1, on h3, run the script at slot 100. */
#define FAULT_ON_H3(script)                                                                                            \
    "cat > fault <<'END'\n" script "\nEND\n"                                                                           \
    "printf '#!/bin/sh\\ncd %s && PATH=%s FAULTS=\"1 100 sh fault;\" exec sirnet-faulty-node \"$@\"' $PWD \"$PATH\" "  \
    "> node\n"                                                                                                         \
    "chmod +x node\n"                                                                                                  \
    "sirnet run cell.yaml --hosts $LAN_HOSTS --processes 3 --node-program ./node --out out "

Test(lan, a_link_that_is_cut_for_a_while_heals_with_nothing_lost)
{
    on_lan("", FAULT_ON_H3("cut-link h3; (sleep 3; heal-link h3) &") "--silence 60");
    cr_assert_geq(sn_number_at(sn_summary_in("out"), "run.seconds"), 3);
    expect_result_from_three_hosts("out");
}

Test(lan, a_connection_that_is_reset_is_made_again_with_nothing_lost)
{
    /* The answer to this round dies with the connection; new connections are let through. */
    on_lan("",
           FAULT_ON_H3("port=$(ss -Htn 'sport != :22' | awk '{sub(/.*:/, \"\", $4); print $4}')\n"
                       "on h1 nft \"add table ip t; add chain ip t in { type filter hook input priority 0; };"
                       "add rule ip t in tcp sport $port counter reject with tcp reset\"") "--silence 60\n"
                                                                                           "nft list ruleset | grep -q "
                                                                                           "'packets [1-9]'");
    expect_result_from_three_hosts("out");
}

Test(lan, a_host_that_drops_out_is_named_and_replaced_and_leaves_no_orphan)
{
    const char *said = on_lan("", FAULT_ON_H3("cut-link h3") "--silence 4 --on-failure restart");
    cr_assert(g_regex_match_simple("Lost node 1 \\(process \\d+ on h3\\), which was silent for 4 s", said, 0, 0), "%s",
              said);
    sn_assert_near(sn_number_at(sn_summary_in("out"), "run.restarts"), 1, 0);
    expect_result_from_three_hosts("out");
}

Test(lan, a_sample_of_the_seeded_fault_runs_holds)
{
    sn_assert_holds(on_lan("", "/usr/bin/python3 '" SN_SOURCE_DIR "/tests/coordinator/cluster/faults.py' --runs 10"),
                    "10 runs, 0 broken");
}
