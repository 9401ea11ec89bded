#include "sweeps.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(sweep_resume, .timeout = 600);

#define GRID "--vary rule=fm,log --vary links.loss=0.1:0.5:0.2 --set trials=3000 --set slots=100"

static off_t size_of(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 ? info.st_size : 0;
}

/* Lets the sweep run in short bursts until a file reaches a size, so that it cannot finish unseen. */
static int signal_at(const char *command, const char *path, off_t size, int signal_number)
{
    char *argv[] = {"/bin/sh", "-c", (char *)sn_textf("exec sirnet %s --quiet 2>/dev/null", command), NULL};
    GPid child;
    cr_assert(g_spawn_async(NULL, argv, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &child, NULL));
    int status;
    do {
        kill(child, SIGCONT);
        g_usleep(500);
        kill(child, SIGSTOP);
        cr_assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status), "the sweep ended by itself");
    } while (size_of(path) < size);
    kill(child, signal_number);
    kill(child, SIGCONT);
    cr_assert_eq(waitpid(child, &status, 0), child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

Test(sweep_resume, kills_and_interrupts_leave_the_result_as_it_would_have_been)
{
    const sn_ran whole = sn_must("sweep", SN_FOUR_LOSSY_LINKS, GRID);
    const off_t size = size_of(sn_textf("%s/trials.csv", whole.folder));
    cr_assert_eq(signal_at("sweep scenario.yaml " GRID " --out cut --resume", "cut/trials.csv", size / 5, SIGKILL),
                 -SIGKILL);
    cr_assert_eq(signal_at("sweep --resume cut --threads 1", "cut/trials.csv", size * 2 / 5, SIGINT), 130);
    const json_t *stopped = sn_json_from("cat cut/summary.json");
    cr_assert(json_is_false(sn_at(stopped, "complete")) && json_is_null(sn_at(stopped, "fingerprint")));
    cr_assert_eq(sn_csv_read("cut", "sweep.csv")->rows, sn_number_at(stopped, "sweep.points_done"));
    cr_assert_eq(signal_at("sweep --resume cut", "cut/trials.csv", size * 3 / 5, SIGKILL), -SIGKILL);
    const json_t *last = sn_json_from("sirnet sweep scenario.yaml " GRID " --out cut --resume --json");
    cr_assert_geq(sn_number_at(last, "run.resumed_points"), 3);
    sn_assert_same_folders(whole.folder, "cut");
    sn_assert_holds(sn_shell("sirnet sweep --resume cut").out, "complete already");
}

Test(sweep_resume, one_long_point_goes_on_from_the_middle_of_a_doubling)
{
    const char *options = "--precision settled_slot=1e-9 --max-trials 20000 --set slots=100";
    const sn_ran whole = sn_must("sweep", SN_FOUR_LOSSY_LINKS, options);
    cr_assert_eq(signal_at(sn_textf("sweep scenario.yaml %s --out cut", options), "cut/trials.csv", 800000, SIGTERM),
                 130);
    cr_assert_gt(sn_number_at(sn_json_from("sirnet sweep --resume cut --json"), "run.resumed_trials"), 1000);
    sn_assert_same_folders(whole.folder, "cut");
}

Test(sweep_resume, files_cut_short_anywhere_are_made_good)
{
    const char *grid = "--vary links.loss=0:0.5:0.1 --set trials=20 --shard 0/1";
    const sn_ran whole = sn_must("sweep", SN_FOUR_LOSSY_LINKS, grid);
    const char *files[] = {"trials.csv", "curves.csv",         "trace.csv",
                           "final.npy",  "journal/scores.bin", "journal/answers.jsonl"};
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (size_t i = 0; i < 2 * SN_COUNT(files); i++) {
        cr_assert_eq(sn_shell("rm -rf cut && cp -r %s cut && rm cut/summary.json", whole.folder).status, 0);
        const char *path = sn_textf("cut/%s", files[i / 2]);
        cr_assert_eq(truncate(path, i % 2 ? g_rand_int_range(chance, 0, (int)size_of(path)) : 3), 0);
        cr_assert_lt(sn_number_at(sn_json_from("sirnet sweep --resume cut --json"), "run.resumed_points"), 6);
        sn_assert_same_folders(whole.folder, "cut");
    }
}

Test(sweep_resume, a_full_disk_fails_the_sweep_and_it_goes_on_afterwards)
{
    const char *grid = "--vary links.loss=0:0.5:0.1 --set trials=400";
    const sn_ran whole = sn_must("sweep", SN_FOUR_LOSSY_LINKS, grid);
    const sn_ran full = sn_shell("ulimit -f 400; sirnet sweep scenario.yaml %s --out cut", grid);
    cr_assert_eq(full.status, 3, "%s", full.err);
    sn_assert_holds(full.out, "sirnet sweep --resume cut");
    cr_assert_eq(sn_shell("mkdir -p cut/plots && touch cut/plots/of-the-first-points.svg").status, 0);
    cr_assert_eq(sn_shell("sirnet sweep --resume cut").status, 0);
    sn_assert_same_folders(whole.folder, "cut");
}

Test(sweep_resume, only_the_same_sweep_reopens_a_folder_and_only_one_at_a_time)
{
    const char *command = "sirnet sweep scenario.yaml --vary seed=1,2 --shard 0/2";
    sn_write("scenario.yaml", SN_FOUR_LINKS);
    cr_assert_eq(sn_shell("%s --out cut && rm cut/summary.json && mkdir mine && touch mine/notes", command).status, 0);
    sn_assert_refused(sn_shell("%s --out cut", command), "never written over");
    sn_assert_refused(sn_shell("%s --out mine --resume", command), "never written over");
    sn_assert_refused(sn_shell("%s --resume", command), "needs the sweep's folder");
    sn_assert_refused(sn_shell("%s --out cut --resume --set trials=2", command), "another sweep");
    sn_assert_refused(sn_shell("%s --out cut --resume --shard 1/2", command), "another --shard");
    const int folder = open("cut", O_RDONLY | O_CLOEXEC);
    cr_assert_eq(flock(folder, LOCK_EX), 0);
    sn_assert_refused(sn_shell("sirnet sweep --resume cut"), "still writing");
    close(folder);
    sn_assert_refused(sn_shell("sed -i 's/0.1/0.2/' cut/scenario.yaml && sirnet sweep --resume cut"), "another sweep");
}

Test(sweep_resume, a_search_goes_on_after_an_interrupt_and_a_kill)
{
    const char *options =
        "--find rule.beta=0.1:2 --vary links.report_delay=1,2 --set trials=64 --set slots=60 --max-doublings 2";
    const sn_ran whole = sn_must("limit", SN_FOUR_LOSSY_LINKS, options);
    const char *journal = "cut/journal/scores.bin";
    cr_assert_eq(signal_at(sn_textf("limit scenario.yaml %s --out cut", options), journal, 10000, SIGINT), 130);
    cr_assert_eq(signal_at("limit --resume cut --threads 1", journal, size_of(journal) + 10000, SIGKILL), -SIGKILL);
    sn_assert_refused(sn_shell("sirnet limit scenario.yaml %s --out cut --resume --share 0.5", options),
                      "another search");
    cr_assert_geq(sn_number_at(sn_json_from("sirnet limit --resume cut --json"), "run.resumed_probes"), 4);
    sn_assert_same_folders(whole.folder, "cut");
    sn_assert_holds(sn_shell("sirnet limit --resume cut").out, "complete already");
}

Test(sweep_resume, a_point_goes_on_from_the_middle_of_its_trace)
{
    const char *options =
        "--vary seed=1,2 --threads 1 --set trials=200 --set slots=100 --set 'record={trials: 200, every: 2}'";
    const sn_ran whole = sn_must("sweep", SN_FOUR_LOSSY_LINKS, options);
    const off_t size = size_of(sn_textf("%s/trace.csv", whole.folder));
    cr_assert_eq(signal_at(sn_textf("sweep scenario.yaml %s --out cut", options), "cut/trace.csv", size / 4, SIGINT),
                 130);
    cr_assert_eq(sn_shell("sirnet sweep --resume cut").status, 0);
    sn_assert_same_folders(whole.folder, "cut");
}
