/* Folders that releases wrote, for each format. They are never written again. */
#include "support/background.h"
#include "support/command.h"

#include <string.h>

TestSuite(stored_runs, .timeout = 120);

static const json_t *copy_stored(int format, const char *name)
{
    const sn_ran copied =
        sn_shell("rm -rf %s && cp -r '%s/tests/stored/format-%d/%s' .", name, SN_SOURCE_DIR, format, name);
    cr_assert_eq(copied.status, 0, "store a folder of format %d", format);
    return sn_summary_in(name);
}

static sn_ran expect_replay(const char *name, const char *options, int status, const char *words)
{
    const sn_ran replayed = sn_shell("sirnet replay %s %s", name, options);
    cr_assert_eq(replayed.status, status, "%s: %s", name, replayed.err);
    sn_assert_holds(sn_textf("%s%s", replayed.out, replayed.err), words);
    return replayed;
}

Test(stored_runs, a_run_of_every_format_replays_and_draws)
{
    const sn_ran fresh =
        sn_try("run", "{model: power-control, network: {gains: 1, noise_w: 1, target_sir: 1}}", "--in-process");
    const int newest = (int)sn_number_at(fresh.summary, "format");
    cr_assert_geq(newest, 1);
    for (int format = 1; format <= newest; format++) {
        const json_t *summary = copy_stored(format, "run");
        cr_assert_eq(sn_number_at(summary, "format"), format);
        expect_replay("run", "", 0, sn_text_at(summary, "fingerprint"));
        cr_assert_eq(sn_shell("sirnet report run").status, 0);
        sn_assert_holds(sn_read("run", "report.html"), "canteen");
    }
}

Test(stored_runs, every_kind_of_folder_of_format_1_draws)
{
    const char *names[] = {"sweep", "limit",  "live",     "guest",   "fading",    "plugin",
                           "stack", "saddle", "overflow", "formula", "unfinished"};
    for (size_t i = 0; i < SN_COUNT(names); i++) {
        copy_stored(1, names[i]);
        const sn_ran reported = sn_shell("sirnet report %s", names[i]);
        cr_assert_eq(reported.status, 0, "%s", reported.err);
        cr_assert(strstr(sn_read(names[i], "report.html"), "<svg"), "%s has no plot", names[i]);
    }
}

Test(stored_runs, runs_of_numerics_1_replay_their_states_whatever_the_verdict)
{
    const char *names[] = {"live", "guest", "fading", "stack", "saddle", "overflow"};
    for (size_t i = 0; i < SN_COUNT(names); i++) {
        copy_stored(1, names[i]);
        const sn_ran replayed = expect_replay(names[i], "", 0, "states replay to the last bit");
        sn_assert_holds(replayed.out, "were not checked");
    }
    expect_replay("stack", "--out again", 2, "leave out --out");
}

Test(stored_runs, a_changed_folder_of_numerics_1_departs)
{
    copy_stored(1, "fading");
    sn_shell("sed -i 's/speed_kmh: 30/speed_kmh: 60/' fading/scenario.yaml");
    expect_replay("fading", "", 3, "its files have changed");
}

Test(stored_runs, a_departure_names_the_mended_fault)
{
    copy_stored(1, "formula");
    expect_replay("formula", "", 3, "worked back from the present power");
}

Test(stored_runs, a_rebuilt_plugin_is_judged_by_its_states)
{
    copy_stored(1, "plugin");
    const char *build = "cc -O2 -ffp-contract=off -shared -fPIC -I '" SN_SOURCE_DIR "/include' -x c - -o smoothed.so";
    cr_assert_eq(sn_shell("%s < plugin/smoothed.c.txt", build).status, 0);
    expect_replay("plugin", "--plugin smoothed.so", 0, "hash differs");
    cr_assert_eq(sn_shell("sed 's/(1 - memory)/(1.1 - memory)/' plugin/smoothed.c.txt | %s", build).status, 0);
    expect_replay("plugin", "--plugin smoothed.so", 3, "departs");
}
