#include "coordinator/cluster/scenarios.h"
#include "lib/study/sweeps.h"

TestSuite(interruptions, .timeout = 240);

#define FADING_PAIRS                                                                                                   \
    "{model: power-control, network: {layout: {name: pairs, pairs: 5}, target_sir_db: 0, noise_dbm: -100, "            \
    "max_power_dbm: 20}, trials: 3, slots: 20, record: {gains: drop}}"

/* A limit on the size of files stops the work at another file each time. */
static void check_every_stop(const char *command, const char *scenario, const char *options)
{
    const char *whole = sn_must(command, scenario, options).folder;
    int stopped = 0;
    for (int bytes = 100; bytes < 30000; bytes *= 3) {
        const char *line = sn_textf("sirnet %s scenario.yaml %s --out 'cut %d' --resume", command, options, bytes);
        stopped += sn_shell("prlimit --fsize=%d %s > /dev/null 2>&1", bytes, line).status == 3;
        const sn_ran ran = sn_shell("%s && mv 'cut %d' %s%d", line, bytes, command, bytes);
        cr_assert_eq(ran.status, 0, "after %d bytes: %s", bytes, ran.err);
        sn_assert_same_folders(whole, sn_textf("%s%d", command, bytes));
    }
    cr_assert_geq(stopped, 4);
}

Test(interruptions, a_run_with_gains_resumes_wherever_it_stopped)
{
    check_every_stop("run", FADING_PAIRS, "--in-process");
}

Test(interruptions, a_shard_of_trials_resumes_wherever_it_stopped)
{
    check_every_stop("sweep", SN_FOUR_LOSSY_LINKS "trials: 9\nslots: 20", "--vary rule=fm,log --shard 2/4");
}

Test(interruptions, a_limit_resumes_wherever_it_stopped)
{
    check_every_stop("limit", SN_FOUR_LINKS "slots: 200", "--find rule.beta=0.5:1.9 --tolerance 0.2 --max-doublings 0");
}

Test(interruptions, a_merge_starts_again)
{
    const char *whole = sn_run(SN_FOUR_LOSSY_LINKS "trials: 4", "--in-process").folder;
    sn_shell("for i in 0 1; do sirnet run scenario.yaml --in-process --shard $i/2 --out s$i; done");
    cr_assert_eq(sn_shell("prlimit --fsize=3000 sirnet merge s0 s1 --out all > /dev/null").status, 3);
    cr_assert_eq(sn_shell("sirnet merge s0 s1 --out all --resume").status, 0);
    sn_assert_same_folders(whole, "all");
}

Test(interruptions, half_of_a_first_checkpoint_starts_again)
{
    const char *whole = sn_run(SN_FOUR_LINKS, "--in-process").folder;
    sn_shell("mkdir a; echo half > a/checkpoint.Ab12Cd");
    cr_assert_eq(sn_shell("sirnet run scenario.yaml -o a --in-process --resume").status, 0);
    sn_assert_same_folders(whole, "a");
}

Test(interruptions, the_printed_command_names_the_folder_and_keeps_the_placement)
{
    sn_write("cell.yaml", SN_FOUR_LINKS);
    const char *placements[] = {"--in-process", "--threads 2", "--processes 2"};
    for (size_t i = 0; i < SN_COUNT(placements); i++) {
        const sn_ran cut =
            sn_shell("rm -rf my*; prlimit --fsize=3000 sirnet run cell.yaml -o 'my run' %s", placements[i]);
        sn_assert_holds(cut.out, "To go on:\n  sirnet run --resume 'my run'\n");
        sn_assert_near(sn_number_at(sn_json_from("sirnet run --resume 'my run' --json"), "run.processes"),
                       i < 2 ? 0 : 2, 0);
    }
}

Test(interruptions, the_scenario_of_a_trial_or_a_shard_says_that_it_runs_the_whole)
{
    const char *options[] = {"--trial 2", "--shard 1/2"};
    for (size_t i = 0; i < SN_COUNT(options); i++) {
        const sn_ran part = sn_run(SN_FOUR_LOSSY_LINKS "trials: 4", sn_textf("--in-process %s", options[i]));
        const char *again = sn_textf("sirnet run %s/scenario.yaml --in-process", part.folder);
        sn_assert_holds(sn_shell("%s", again).out, sn_textf("was run with %s. This runs the whole", options[i]));
        cr_assert_str_eq(sn_text_at(sn_json_from(sn_textf("%s %s --json", again, options[i])), "fingerprint"),
                         sn_text_at(part.summary, "fingerprint"));
    }
}

Test(interruptions, folders_of_the_first_release_are_left_as_they_are)
{
    const char *stored = SN_SOURCE_DIR "/tests/stored/format-1";
    const char *cases[][3] = {{"run", "run", "The run in old is complete already"},
                              {"sweep", "sweep", "The sweep in old is complete already"},
                              {"limit", "limit", "The search in old is complete already"},
                              {"run", "unfinished", "sirnet 0.1.0 began old"}};
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran =
            sn_shell("rm -rf old; cp -r %s/%s old; sirnet %s --resume old 2>&1", stored, cases[i][1], cases[i][0]);
        cr_assert_eq(ran.status, i < 3 ? 0 : 2);
        sn_assert_holds(ran.out, cases[i][2]);
        cr_assert_eq(sn_shell("diff -r %s/%s old", stored, cases[i][1]).status, 0);
    }
    cr_assert_eq(sn_shell("sirnet report old").status, 0);
    sn_assert_holds(sn_read("old", "report.html"), "<svg");
}

Test(interruptions, lost_output_is_a_failure_but_a_reader_that_left_is_not)
{
    sn_write("cell.yaml", SN_FOUR_LINKS);
    const char *commands[] = {"check cell.yaml", "check cell.yaml --json",    "keys",
                              "rules",           "example four-links",        "run --help",
                              "--version",       "run cell.yaml --in-process"};
    for (size_t i = 0; i < SN_COUNT(commands); i++) {
        const sn_ran ran = sn_shell("sirnet %s > /dev/full", commands[i]);
        cr_assert_eq(ran.status, 3, "%s", commands[i]);
        sn_assert_holds(ran.err, "cannot write to standard output");
    }
    cr_assert_str_eq(sn_shell("(sirnet keys; echo $? >&2) | true").err, "0\n");
}

Test(interruptions, one_ctrl_c_ends_a_phase_that_never_looks)
{
    cr_assert_eq(sn_shell("mkfifo stuck.yaml").status, 0);
    const sn_background check = sn_start("sirnet check stuck.yaml");
    FILE *writer = fopen("stuck.yaml", "w"); /* once it is open at both ends, the handler is in place */
    kill(check.pid, SIGINT);
    cr_assert_eq(sn_finish(check).status, 130);
    fclose(writer);
}

Test(interruptions, a_folder_that_was_never_made_is_named)
{
    const sn_ran ran = sn_shell("sirnet run --resume early");
    cr_assert_eq(ran.status, 2);
    sn_assert_holds(ran.err, "there is no folder early");
    sn_assert_holds(ran.err, "repeat its command");
}
