#include "coordinator/live/scenarios.h"

TestSuite(replay, .timeout = 300);

Test(replay, recomputes_an_ordinary_run_and_names_the_trial_that_departs)
{
    const char *scenario = SN_FOUR_LINKS SN_LOSSY_LINKS "trials: 20";
    sn_expect_exact_replay(sn_run(scenario, "--in-process --trial 7").folder, "");
    const sn_ran ran = sn_run(scenario, "");
    sn_expect_exact_replay(ran.folder, "");
    const char *digest = sn_csv_text(sn_csv_read(ran.folder, "trials.csv"), 11, "digest");
    sn_expect_ending(sn_shell("sed -i s/%s/0/ %s/trials.csv && sirnet replay %s", digest, ran.folder, ran.folder), 3,
                     "trials.csv:13: the run departs here: trial 11");
    sn_expect_ending(
        sn_shell("sed -i 's/^seed: 1/seed: 2/' %s/scenario.yaml && sirnet replay %s", ran.folder, ran.folder), 3,
        "trial 0 has digest");
    sn_expect_ending(sn_shell("sirnet replay nowhere"), 2, "give the folder");
    sn_expect_ending(sn_shell("sirnet replay %s", sn_try("sweep", SN_FOUR_LINKS, "--vary seed=1,2").folder), 2,
                     "no single run");
}

static sn_ran replay_damaged(const char *folder, const char *command)
{
    return sn_shell("rm -rf damaged && cp -r %s damaged && (cd damaged && %s) && sirnet replay damaged", folder,
                    command);
}

Test(replay, says_where_a_damaged_record_departs)
{
    const char *folder = sn_run(SN_FREE_LINKS "slot_ms: 1", "").folder;
    const long line = strtol(sn_shell("grep -n ^update %s/live.csv | sed -n 30p", folder).out, NULL, 10);
    const char *here = sn_textf("damaged/live.csv:%ld: the record departs here: ", line);
    const char *cases[][2] = {
        {"s/,[^,]*\\(,[^,]*\\)$/,0.5\\1/", "has state 0.5, but it recomputes as"},
        {"s/,/,x/", "this row is no event"},
        {"d", ""},
        {",$d", NULL},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        const sn_ran ran = replay_damaged(folder, sn_textf("sed -i '%ld%s' live.csv", line, cases[i][0]));
        sn_expect_ending(ran, 3, cases[i][1] ? here : "it ends before the run does");
        sn_assert_holds(ran.err, cases[i][1] ? cases[i][1] : sn_textf("live.csv:%ld:", line - 1));
    }
    sn_expect_ending(replay_damaged(folder, "tail -n 1 live.csv > last && cat last >> live.csv"), 3,
                     "it goes on after");
    sn_expect_ending(replay_damaged(folder, "sed -i 's/beta: 1/beta: 0.9/' scenario.yaml"), 3,
                     "the scenario or its data changed");
    sn_expect_ending(replay_damaged(folder, "rm live.csv"), 2, "cannot be replayed without it");

    /* Any one byte, changed to anything else, is found on its own line. */
    const char *record = sn_read(folder, "live.csv");
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    replay_damaged(folder, "true");
    for (int i = 0; i < 25; i++) {
        g_autofree char *text = g_strdup(record);
        const size_t at = (size_t)g_rand_int_range(random, 0, (int)strlen(record) - 1);
        text[at] = (char)(text[at] == '7' ? '-' : '7');
        int damaged_line = 1;
        for (size_t before = 0; before < at; before++) {
            damaged_line += record[before] == '\n';
        }
        sn_write("damaged/live.csv", text);
        sn_expect_ending(sn_shell("sirnet replay damaged"), 3, sn_textf("live.csv:%d: ", damaged_line));
    }
}
