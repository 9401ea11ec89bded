/* Going on after the coordinator was killed. */
#include "coordinator/cluster/scenarios.h"

#include <signal.h>

TestSuite(resume, .timeout = 180);

#define LONG_TRIALS SN_RESTLESS "slots: 3000\ntrials: 3\nrecord: {trials: 3, every: 1}\n"

/* Checkpoints go to the disk, so this many of them make the run slow. */
static void kill_when(const char *scenario, const char *options, const char *file, size_t bytes)
{
    sn_shell("rm -rf killed");
    const sn_background run =
        sn_start("sirnet run %s --out killed --checkpoint 0.001 %s", sn_write("cell.yaml", scenario), options);
    sn_await_size(sn_textf("killed/%s", file), bytes);
    kill(run.pid, SIGKILL);
    cr_assert_eq(sn_finish(run).status, -SIGKILL);
}

static const json_t *resume_as(const char *arguments, const char *undisturbed)
{
    const sn_ran resumed = sn_shell("sirnet run %s", arguments);
    cr_assert_eq(resumed.status, 0, "%s", resumed.err);
    sn_expect_same_run("killed", undisturbed);
    cr_assert_neq(sn_shell("ls killed/checkpoint*").status, 0);
    return sn_at(sn_summary_in("killed"), "run.resumed");
}

Test(resume, in_process_goes_on_from_the_middle_of_a_trial)
{
    const char *scenario = SN_RESTLESS "slots: 400000\ntrials: 3\nrecord: {trials: 3, every: 40}\n";
    const char *undisturbed = sn_run(scenario, "--in-process").folder;
    kill_when(scenario, "--in-process", "trace.csv", 400000);
    cr_assert_gt(sn_number_at(resume_as("--resume killed --in-process", undisturbed), "slot"), 0);
}

Test(resume, processes_go_on_from_the_middle_of_a_narrowed_batch)
{
    const sn_ran undisturbed = sn_run(SN_STRAGGLERS, "--in-process");
    const sn_csv *trials = sn_csv_read(undisturbed.folder, "trials.csv");
    double last = 0;
    for (size_t row = 0; row < trials->rows; row++) {
        last = fmax(last, sn_csv_number(trials, row, "slots"));
    }
    sn_plan_faults(sn_textf("0 %.0f sleep 0.3; 0 %.0f kill -9 " SN_COORDINATOR ";", last - 30, last - 10));
    cr_assert_neq(sn_shell("sirnet run scenario.yaml --out killed --checkpoint 0.2 --processes 2").status, 0);
    const json_t *resumed = resume_as("scenario.yaml --out killed --resume --processes 2", undisturbed.folder);
    cr_assert_geq(sn_number_at(resumed, "slot"), last - 40);
}

Test(resume, keeps_finished_trials_under_any_placement)
{
    const char *scenario = SN_RESTLESS "slots: 60\ntrials: 40000\nrecord: {trials: 300}\n";
    const char *undisturbed = sn_run(scenario, "--in-process").folder;
    const char *const placements[][2] = {{"--threads 2", "--threads 1"}, {"--processes 2", "--in-process"}};
    for (size_t i = 0; i < SN_COUNT(placements); i++) {
        kill_when(scenario, placements[i][0], "trials.csv", 500000);
        const char *arguments = sn_textf("--resume killed %s", placements[i][1]);
        cr_assert_gt(sn_number_at(resume_as(arguments, undisturbed), "trial"), 0);
    }
}

Test(resume, another_placement_starts_the_batch_again)
{
    const char *undisturbed = sn_run(LONG_TRIALS, "--in-process").folder;
    kill_when(LONG_TRIALS, "", "trace.csv", 100000);
    sn_assert_near(sn_number_at(resume_as("cell.yaml --in-process --resume killed", undisturbed), "slot"), 0, 0);
}

Test(resume, a_failed_run_of_one_trial_goes_on_with_that_trial)
{
    const char *undisturbed = sn_run(LONG_TRIALS, "--in-process --trial 2").folder;
    sn_plan_faults("1 100 kill -9 $PPID;");
    cr_assert_eq(sn_shell("sirnet run scenario.yaml --trial 2 --out killed").status, 3);
    resume_as("--resume killed --in-process", undisturbed);
    sn_assert_holds(sn_shell("sirnet run --resume killed").out, "complete already");
}

Test(resume, refuses_whatever_would_mix_two_runs)
{
    const sn_background live = sn_start("sirnet run %s --out live", sn_write("endless.yaml", SN_ENDLESS));
    sn_await_size("live/checkpoint", 1);
    const sn_ran second = sn_shell("sirnet run --resume live");
    kill(live.pid, SIGKILL);
    cr_assert_eq(second.status, 2);
    sn_assert_holds(second.err, "still writing");

    const sn_background run =
        sn_start("sirnet run %s --out killed --checkpoint 0.001 --in-process", sn_write("cell.yaml", SN_ENDLESS));
    sn_await_size("killed/trace.csv", 1000);
    for (int i = 0; i < 2; i++) { /* the second checkpoint from now must count those rows */
        remove("killed/checkpoint");
        sn_await_size("killed/checkpoint", 1000);
    }
    kill(run.pid, SIGKILL);
    sn_finish(run);
    const char *const cases[][3] = {
        {":", "cell.yaml --out copy --set seed=2", "other settings or data"},
        {":", "copy --set seed=2", "leave out --out and --set"},
        {":", "cell.yaml", "needs the run's folder"},
        {"rm copy/checkpoint", "copy", "holds no checkpoint"},
        {"printf damaged | dd of=copy/checkpoint bs=1 seek=900 conv=notrunc", "copy", "it is damaged"},
        {"sed -i 's/^seed.*/seed: 5/' copy/scenario.yaml", "copy", "other settings or data"},
        {": > copy/trace.csv", "copy", "shorter than at the checkpoint"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran = sn_shell("rm -rf copy; cp -r killed copy; %s; sirnet run --in-process --resume %s",
                                    cases[i][0], cases[i][1]);
        cr_assert_eq(ran.status, 2, "%s", ran.err);
        sn_assert_holds(ran.err, cases[i][2]);
    }
}
