/* A random network gives one fingerprint however it is saved. */
#include "support/command.h"

#include <string.h>

TestSuite(file_layouts, .timeout = 120);

Test(file_layouts, every_format_and_layout_gives_one_fingerprint)
{
    for (int seed = 1; seed <= 2; seed++) {
        const sn_ran wrote = sn_shell("/usr/bin/python3 '%s/tests/lib/formats/layouts.py' %d", SN_SOURCE_DIR, seed);
        cr_assert_eq(wrote.status, 0, "%s", wrote.err);
        g_auto(GStrv) lines = g_strsplit(wrote.out, "\n", -1);
        cr_assert_gt(g_strv_length(lines), 50);
        const char *group = "";
        const char *expected = "";
        for (char **line = lines; **line; line++) {
            char *scenario = strchr(*line, '\t');
            *scenario++ = '\0';
            const char *found = sn_text_at(sn_run(scenario, "--in-process").summary, "fingerprint");
            if (strcmp(*line, group) == 0) {
                cr_expect_str_eq(found, expected, "seed %d, %s: %s", seed, group, scenario);
            } else {
                cr_assert_str_neq(found, expected);
                group = *line;
                expected = found;
            }
        }
    }
}
