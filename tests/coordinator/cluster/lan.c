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

/* The list names mpirun's own host, and one host twice, and uses MPICH's form. */
#define MPIRUN                                                                                                         \
    "printf 'h1 slots=1\\nroot@h2 slots=1\\nh3:1\\nroot@h2 slots=1\\n' > hosts\n"                                      \
    "sirnet run cell.yaml --hosts hosts --launcher mpirun --out mpirun"

Test(lan, mpirun_gives_the_in_process_result)
{
    const char *said =
        on_lan("", "command -v mpirun >/dev/null || { echo 'mpirun is not installed'; exit 77; }\n" MPIRUN);
    cr_assert_null(strstr(said, "Refused"), "%s", said);
    expect_result_from_three_hosts("mpirun");
}

Test(lan, so_does_open_mpi_5)
{
    on_lan("", "test -n \"$SIRNET_OPENMPI5\" || { echo 'SIRNET_OPENMPI5 names no Open MPI 5'; exit 77; }\n"
               "PATH=$SIRNET_OPENMPI5/bin:$PATH\n"
               "mpirun --version | grep -q ' 5\\.'\n" MPIRUN);
    expect_result_from_three_hosts("mpirun");
}

Test(lan, slurm_uses_the_whole_job_inside_srun_pty_and_when_it_is_heterogeneous)
{
    on_lan("--slurm", "run='sirnet run cell.yaml --launcher slurm --out'\n"
                      "echo 'test $SLURM_PROCID = 0 || exit 0' > first\n"
                      "script -qec \"srun -N3 -n6 --pty sh -c '. ./first && $run pty'\" /dev/null\n"
                      "script -qec \"salloc -N3 -n4 srun -N1 -n1 --pty $run shell\" /dev/null\n"
                      "salloc -N1 -n1 : -N2 -n3 $run salloc\n"
                      "sbatch -N1 -n1 : -N2 -n3 --wrap \"$run sbatch\"\n"
                      "while squeue -h | grep -q .; do sleep 0.2; done; cat slurm-*.out");
    const char *const folders[] = {"pty", "shell", "salloc", "sbatch"};
    for (size_t i = 0; i < SN_COUNT(folders); i++) {
        sn_assert_near(sn_number_at(sn_summary_in(folders[i]), "run.processes"), 4, 0);
        expect_result_from_three_hosts(folders[i]);
    }
}

/* A node program that waits at slot 300 until the file `go` exists, once. */
#define HELD_NODE                                                                                                      \
    "printf '#!/bin/sh\\ncd %s && FAULTS=\"1 300 until test -e go\\ndo sleep 0.1\\ndone;\" exec %s \"$@\"' $PWD "      \
    "$(command -v sirnet-faulty-node) > node; chmod +x node\n"                                                         \
    "held() { until test -e struck-0; do sleep 0.1; done; }\n"

/* Slurm takes 2 s to stop a job. Under salloc it leaves the coordinator running; here that is stopped later. */
Test(lan, a_suspended_slurm_job_loses_no_node)
{
    on_lan("--slurm", HELD_NODE
           "salloc -N3 -n3 sh -c 'echo $$ > pid; exec sirnet run cell.yaml --launcher slurm --node-program ./node "
           "--silence 4 --out out' & job=$!\n"
           "held; scontrol suspend 1; sleep 7\n"
           "kill -STOP $(cat pid); touch go; scontrol resume 1; sleep 0.5; kill -CONT $(cat pid)\n"
           "wait $job");
    cr_assert_geq(sn_number_at(sn_summary_in("out"), "run.seconds"), 7);
    expect_result_from_three_hosts("out");
}

Test(lan, ctrl_z_for_longer_than_the_silence_loses_no_node)
{
    on_lan("", HELD_NODE "set -m\n"
                         "env --default-signal=TSTP sirnet run cell.yaml --hosts $LAN_HOSTS --node-program ./node "
                         "--silence 3 --out out & run=$!\n"
                         "set +m; held; kill -TSTP $run\n"
                         "until grep -q stopped /proc/$run/status; do sleep 0.1; done\n"
                         "touch go; sleep 4; kill -CONT $run\n"
                         "while test -e /proc/$run; do sleep 0.1; done");
    expect_result_from_three_hosts("out");
}

Test(lan, a_requeued_slurm_job_goes_on_from_its_checkpoint)
{
    on_lan("--slurm", HELD_NODE "sbatch -N3 --ntasks-per-node 1 '" SN_SOURCE_DIR "/deploy/run.sbatch' cell.yaml out "
                                "--node-program ./node --checkpoint 0.001\n"
                                "held; scontrol requeue 1\n"
                                "until squeue -h -t pending | grep -q .; do sleep 0.2; done\n"
                                "sleep 1; touch go; scontrol update job=1 StartTime=now\n"
                                "while squeue -h | grep -q .; do sleep 0.2; done; cat slurm-1.out");
    cr_assert_not_null(sn_at(sn_summary_in("out"), "run.resumed"));
    expect_result_from_three_hosts("out");
}

Test(lan, hosts_that_have_only_ipv6_are_reached)
{
    on_lan("", "test -e /proc/net/if_inet6 || { echo 'this kernel has no IPv6'; exit 77; }\n"
               "for host in h1 h2 h3 h4; do on $host ip -4 address flush dev eth0; done\n"
               "echo 'fd77::1 six' >> /run/lan/names\n"
               "printf 'fd77::2\\n[fd77::3]:2\\nroot@fd77::4\\n' > hosts\n"
               "run='sirnet run cell.yaml --hosts hosts --out'\n"
               "$run default; $run any --listen 'tcp://[::]:5555'\n"
               "$run address --advertise fd77::1; $run name --advertise six");
    const char *const folders[] = {"default", "any", "address", "name"};
    for (size_t i = 0; i < SN_COUNT(folders); i++) {
        expect_result_from_three_hosts(folders[i]);
    }
}

Test(lan, a_jump_host_serves_and_an_unknown_one_fails_at_once_even_on_a_terminal)
{
    const char *said = on_lan(
        "", "printf 'Host stranger\\nHostName h2\\nHostKeyAlias unknown\\nHost *\\n' | cat - /run/lan/ssh.conf > "
            "conf; cp conf /run/lan/ssh.conf\n"
            "sirnet run cell.yaml --hosts $LAN_HOSTS --launch-with 'ssh -J 10.77.0.2' --out jump\n"
            "echo h3 > hosts\n"
            "script -qec \"sirnet run cell.yaml --hosts hosts --launch-with 'ssh -J stranger' -q\" /dev/null || "
            "test $? = 3");
    sn_assert_holds(said, "exited with status 255: ");
    sn_assert_holds(said, "Host key verification failed.");
    sn_assert_holds(said, "or of a jump host, and cannot ask: log in once by hand");
    expect_result_from_three_hosts("jump");
}

Test(lan, when_nobody_joins_the_launcher_is_quoted_and_a_cause_named)
{
    const char *said =
        on_lan("--slurm", "echo h2 > hosts; run='sirnet run cell.yaml -q'\n"
                          "$run --hosts hosts --node-program /no/node || test $? = 3\n"
                          "$run --hosts hosts --launch-with 'ssh -n' || test $? = 3\n"
                          "cut-link h2; $run --hosts hosts --join-timeout 0.5 || test $? = 3\n"
                          "heal-link h2\n"
                          "script -qec \"srun -N1 -n2 --pty $run --launcher slurm "
                          "--launch-with 'env -u SLURM_OVERLAP srun' --join-timeout 1\" /dev/null || true");
    sn_assert_holds(said, "No such file or directory; sirnet-node is probably not at that path");
    sn_assert_holds(said, "as 'ssh -n' does not");
    sn_assert_holds(said, "No message came from ssh to h2; it has not started any sirnet-node, and the host or a jump");
    sn_assert_holds(said, "srun; it has not started any sirnet-node, and the step is probably waiting for CPUs");
}

Test(lan, the_sbatch_scripts_give_the_in_process_results)
{
    on_lan("--slurm", "deploy='" SN_SOURCE_DIR "/deploy'\n"
                      "sbatch --wait --nodes 3 --ntasks-per-node 1 \"$deploy/run.sbatch\" cell.yaml slurm &\n"
                      "grid='--vary links.loss=0,0.3 --set trials=20'\n"
                      "sbatch --wait --array 0-2 --cpus-per-task 1 \"$deploy/sweep.sbatch\" cell.yaml shards $grid\n"
                      "rm -r shards/1 shards/2/summary.json\n"
                      "sbatch --wait --array 1,2 --cpus-per-task 1 \"$deploy/sweep.sbatch\" cell.yaml shards $grid\n"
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
                                  "sirnet run cell.yaml --hosts hosts --advertise 10.78.0.1 --join-timeout 3 || true");
    sn_assert_holds(said, "sirnet: node 2 was lost when ssh to 10.79.0.9 exited with status 255: ssh: connect");
    sn_assert_holds(said, "0 of 4 processes joined");
    cr_assert(strstr(said, "probably cannot reach tcp://10.78.0.1:") || strstr(said, "has not started"), "%s", said);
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
