#include "support/command.h"

static sn_ran include(const char *source, const char *header)
{
    return sn_shell("/usr/bin/python3 '%s/tests/layers/include.py' '%s/..' %s %s", SN_SOURCE_DIR, SN_BIN_DIR, source,
                    header);
}

Test(layers, an_include_against_the_flow_does_not_build)
{
    const char *const wrong[][2] = {
        {"common/engine/engine.c", "util/text.h"},      {"lib/run/batch.c", "record/pipeline.h"},
        {"lib/record/summary.c", "report/report.h"},    {"lib/api/run.c", "wire/message.h"},
        {"lib/run/batch.c", "models/power/power.h"},    {"lib/models/tsp/model.c", "models/gqkp/knapsack.h"},
        {"report/report.c", "experiment/experiment.h"}, {"coordinator/cluster/hub.c", "cli/options.h"},
    };
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        sn_assert_holds(include(wrong[i][0], wrong[i][1]).err, sn_textf("%s: No such file", wrong[i][1]));
    }
    cr_assert_eq(include("lib/record/summary.c", "run/batch.h").status, 0);
    cr_assert_eq(include("coordinator/cli/run.c", "cli/options.h").status, 0);
}
