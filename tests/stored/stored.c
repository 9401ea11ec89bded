/* Runs that earlier releases wrote, one folder for each format. They are never written again. */
#include "support/command.h"

#include <string.h>

Test(stored_runs, report_and_replay_open_every_format, .timeout = 120)
{
    const sn_ran fresh =
        sn_try("run", "{model: power-control, network: {gains: 1, noise_w: 1, target_sir: 1}}", "--in-process");
    const int newest = (int)sn_number_at(fresh.summary, "format");
    cr_assert_geq(newest, 1);
    for (int format = 1; format <= newest; format++) {
        const char *run = sn_textf("format-%d", format);
        cr_assert_eq(sn_shell("cp -r '%s/tests/stored/%s/run' %s", SN_SOURCE_DIR, run, run).status, 0, "store a run of %s",
                     run);
        g_autoptr(json_t) summary = json_loads(sn_read(run, "summary.json"), 0, NULL);
        cr_assert_eq(sn_number_at(summary, "format"), format);
        const sn_ran replayed = sn_shell("sirnet replay %s", run);
        cr_assert_eq(replayed.status, 0, "%s", replayed.err);
        sn_assert_holds(replayed.out, sn_text_at(summary, "fingerprint"));
        const sn_ran reported = sn_shell("sirnet report %s", run);
        cr_assert_eq(reported.status, 0, "%s", reported.err);
        sn_assert_holds(sn_read(run, "report.html"), "canteen");
    }
}
