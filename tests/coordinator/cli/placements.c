/* The promise, through the real command and real processes. */
#include "support/command.h"
#include "support/random_scenario.h"

static void assert_same_files(const sn_ran *a, const sn_ran *b, const char *how, const char *scenario)
{
    cr_assert_str_eq(sn_text_at(a->summary, "fingerprint"), sn_text_at(b->summary, "fingerprint"), "%s:\n%s", how,
                     scenario);
    const char *files[] = {"trace.csv", "trials.csv", "curves.csv"};
    for (size_t i = 0; i < SN_COUNT(files); i++) {
        cr_assert(strcmp(sn_read(a->folder, files[i]), sn_read(b->folder, files[i])) == 0, "%s differs, %s:\n%s",
                  files[i], how, scenario);
    }
}

static void check_seeds(uint32_t first, uint32_t end)
{
    for (uint32_t seed = first; seed < end; seed++) {
        const char *scenario = sn_random_scenario(seed);
        const sn_ran expected = sn_run(scenario, "--threads 1");
        const bool large = sn_number_at(expected.summary, "nodes") > 16;
        const char *placements[] = {large ? "--processes 5" : "", "--processes 2", "--processes 2 --no-lookahead",
                                    "--threads 2"};
        for (size_t i = 0; i < SN_COUNT(placements); i++) {
            g_setenv("SIRNET_ISA", i == 1 + seed % 3 ? "baseline" : "", true);
            const sn_ran ran = sn_run(scenario, placements[i]);
            assert_same_files(&expected, &ran, placements[i], scenario);
            cr_assert(large || i > 0 ||
                      sn_number_at(ran.summary, "run.processes") == sn_number_at(ran.summary, "nodes"));
        }
        g_unsetenv("SIRNET_ISA");
        const sn_csv *alone = sn_csv_read(sn_run(scenario, "--trial 2 --processes 2").folder, "trials.csv");
        cr_assert_str_eq(sn_csv_text(alone, 0, "digest"),
                         sn_csv_text(sn_csv_read(expected.folder, "trials.csv"), 2, "digest"), "%s", scenario);
    }
}

Test(placements, random_scenarios_give_the_same_files, .timeout = 600)
{
    check_seeds(200, 213);
}

Test(placements, more_random_scenarios_give_the_same_files, .timeout = 600)
{
    check_seeds(213, 226);
}
