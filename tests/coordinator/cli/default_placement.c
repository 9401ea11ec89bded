#include "coordinator/cluster/scenarios.h"

TestSuite(default_placement, .timeout = 120);

#define FIVE_TRIALS SN_RESTLESS "slots: 40\ntrials: 5\nrecord: {trials: 2}\n"

Test(default_placement, the_first_trial_runs_twice_and_the_two_agree)
{
    const sn_ran ran = sn_run(FIVE_TRIALS, "");
    sn_assert_holds(ran.out, "Trial 0 ran both as processes and in process, and the two agree.");
    sn_assert_near(sn_number_at(ran.summary, "run.processes"), 4, 0);
    cr_assert(!strstr(ran.err, "will take"), "%s", ran.err);
    const char *others[] = {"--in-process", "--processes 4"};
    for (size_t i = 0; i < SN_COUNT(others); i++) {
        const sn_ran other = sn_run(FIVE_TRIALS, others[i]);
        sn_expect_same_run(ran.folder, other.folder);
        cr_assert(!strstr(other.out, "agree"), "%s", other.out);
    }
}

Test(default_placement, a_rule_that_differs_between_processes_fails_the_run)
{
    cr_assert_eq(
        sn_shell("sed 's/^#include <sirnet.*/&\\n#include <unistd.h>/; s/next_w\\[u\\] = /&1e-12 * getpid() + /' "
                 "%s/examples/plugin/my_fm.c > pid.c && grep -q getpid pid.c && "
                 "cc -shared -fPIC -I%s/include pid.c -o pid.so",
                 SN_SOURCE_DIR, SN_SOURCE_DIR)
            .status,
        0);
    const sn_ran ran = sn_try("run", SN_FOUR_LINKS "rule: my-fm\nslots: 10", "--plugin ./pid.so");
    cr_assert_eq(ran.status, 3, "%s", ran.err);
    sn_assert_holds(ran.err, "one result as processes and another in process");
    cr_assert(json_is_false(sn_at(ran.summary, "complete")));
}

Test(default_placement, a_slow_first_trial_says_how_long_and_what_in_process_would_take)
{
    const sn_background run = sn_start("sirnet run %s --out slow", sn_write("endless.yaml", SN_ENDLESS));
    sn_await_words(run, "Trial 0 will take about ");
    sn_await_words(run, "with --in-process, the whole run would take about ");
    kill(run.pid, SIGINT);
    cr_assert_eq(sn_finish(run).status, 130);
}

Test(default_placement, a_long_or_missing_tmpdir_does_not_matter)
{
    sn_write("cell.yaml", SN_FOUR_LINKS);
    const sn_ran ran = sn_shell("long=$PWD/$(printf %%0120d 0); mkdir $long; TMPDIR=$long sirnet run cell.yaml -o a && "
                                "TMPDIR=$PWD/missing sirnet run cell.yaml -o b");
    cr_assert_eq(ran.status, 0, "%s", ran.err);
    sn_expect_same_run("a", "b");
}

Test(default_placement, printed_commands_keep_the_placement_but_no_file_depends_on_it)
{
    const char *failing = "--vary slots=2,3";
    const sn_ran usual = sn_try("sweep", SN_FOUR_LINKS, failing);
    const sn_ran placed = sn_try("sweep", SN_FOUR_LINKS, sn_textf("%s --processes 2", failing));
    sn_assert_holds(usual.out, "{every: 1}' --in-process\n");
    sn_assert_holds(placed.out, "{every: 1}' --processes 2\n");
    cr_assert_str_eq(sn_read(usual.folder, "sweep.csv"), sn_read(placed.folder, "sweep.csv"));
}

Test(default_placement, a_shard_with_no_trial_starts_no_process)
{
    const sn_ran ran = sn_run(SN_FOUR_LINKS, "--shard 2/3");
    sn_assert_holds(ran.out, "has no trial");
    sn_assert_near(sn_number_at(ran.summary, "run.processes"), 0, 0);
}
