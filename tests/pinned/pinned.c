/* Published seeds must keep giving the same bits. A row of results.tsv changes only when `numerics` rises. */
#include "support/command.h"

Test(pinned, scenarios_of_every_model_keep_their_bits, .timeout = 120)
{
    g_auto(GStrv) lines = g_strsplit(sn_read(SN_SOURCE_DIR, "tests/pinned/results.tsv"), "\n", -1);
    int checked = 0;
    for (char **line = lines; *line; line++) {
        if (!**line || **line == '#') {
            continue;
        }
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        const char *scenario = fields[2];
        const sn_ran ran = sn_run(scenario, "--in-process");
        const char *states = sn_shell("sha256sum %s/final.npy", ran.folder).out;
        cr_expect(g_str_has_prefix(states, fields[0]), "the final states are %.16s in %s", states, scenario);
        cr_expect_str_eq(sn_text_at(ran.summary, "fingerprint"), fields[1], "another fingerprint in %s", scenario);
        checked++;
    }
    cr_assert_geq(checked, 56);
}
