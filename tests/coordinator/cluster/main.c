/* sirnet-faulty-node: sirnet-node, but for faults at exact places. FAULTS holds any number of "NODE SLOT ACTION;".
 * The process with that node runs the action in sh, with its own id as $PPID, on reaching the slot. Each fault strikes
 * once in the working folder, or every time if its action starts with a colon. */
#include "engine/window.h"
#include "node/node.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_first_time(int fault)
{
    char marker[32];
    snprintf(marker, sizeof marker, "struck-%d", fault);
    return close(open(marker, O_CREAT | O_EXCL | O_WRONLY, 0600)) == 0;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names */
double *__real_sn_window_play(sn_engine *engine, const double *down, double *up);

double *__wrap_sn_window_play(sn_engine *engine, const double *down, double *up)
{
    const sn_plan *plan = sn_engine_plan(engine);
    const int32_t before = sn_engine_progress(engine).slot;
    up = __real_sn_window_play(engine, down, up);
    const char *faults = getenv("FAULTS");
    uint32_t node;
    int32_t slot;
    char action[256];
    for (int fault = 0, used; faults && sscanf(faults, "%u %d %255[^;];%n", &node, &slot, action, &used) == 3;
         fault++, faults += used) {
        if (node - plan->first < plan->count && before <= slot && slot < sn_engine_progress(engine).slot &&
            (action[0] == ':' || is_first_time(fault)) && system(action) < 0) {
            abort();
        }
    }
    return up;
}
/* NOLINTEND(bugprone-reserved-identifier) */

int main(int argc, char **argv)
{
    return sn_node_main(argc, argv);
}
