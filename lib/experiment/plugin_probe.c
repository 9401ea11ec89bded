/* Finds out whether a plug-in is random, by running copies of one trial to the last slot. It may first draw in any
 * slot, so nothing shorter would show that it never does. */
#include "engine/engine.h"
#include "experiment/own_rule.h"
#include "experiment/sampling.h"
#include "plugin/plugin.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COPIES = 8, MOST_SECONDS = 10 };

/* In links, for one slot each. */
#define WORK_OF_A_NODE 64.0
#define MOST_WORK 1e8

static void start_copies(const sn_experiment *experiment, sn_engine *engine)
{
    const size_t nodes = experiment->plan.nodes;
    g_autofree double *one = g_new(double, SN_INPUTS *nodes);
    g_autofree double *inputs = g_new(double, SN_INPUTS *nodes *COPIES);
    sn_experiment_inputs(experiment, 0, one);
    for (size_t i = 0; i < SN_INPUTS * nodes * COPIES; i++) {
        inputs[i] = one[i / COPIES];
    }
    /* Where trials are alike, other numbers show up a generator of the plug-in's own that is seeded with them. */
    const bool alike = sn_sampling_of(experiment) == SN_REPEATED;
    uint32_t trials[COPIES];
    for (uint32_t lane = 0; lane < COPIES; lane++) {
        trials[lane] = alike ? lane : 0;
    }
    sn_engine_start(engine, trials, inputs, nodes * COPIES, false);
}

static bool copies_differ(const sn_block *block, const sn_rule *rule)
{
    for (size_t c = 0; c < sn_rule_states(rule); c++) {
        for (size_t unit = 0; unit < block->count; unit += COPIES) {
            const char *copies = (const char *)(block->state + c * block->stride + unit);
            if (memcmp(copies, copies + sizeof(double), (COPIES - 1) * sizeof(double)) != 0) {
                return true;
            }
        }
    }
    return false;
}

static bool shows_chance(const sn_experiment *experiment, sn_engine *engine)
{
    start_copies(experiment, engine);
    for (uint32_t slot = 0; slot < experiment->plan.slots; slot++) {
        sn_engine_arrive(engine, NULL);
        sn_engine_observe(engine);
        sn_engine_update(engine);
        const sn_block block = sn_engine_peek(engine);
        if (sn_engine_progress(engine).drew || copies_differ(&block, experiment->rule)) {
            return true;
        }
    }
    return false;
}

/* In a child process, so that a plug-in that crashes or hangs is left for the run to report, and a sound one begins the
 * run untouched. */
static bool proves_deterministic(const sn_experiment *experiment)
{
    /* The exit status would not do: it is lost where SIGCHLD is ignored, and the plug-in may exit too. */
    bool *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return false;
    }
    const pid_t child = fork();
    if (child == 0) {
        alarm(MOST_SECONDS);
        sn_engine *engine = sn_engine_new(&experiment->plan, COPIES, &(sn_error){0});
        *shared = engine && !shows_chance(experiment, engine);
        _exit(0);
    }
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    const bool proved = *shared;
    munmap(shared, sizeof *shared);
    return proved;
}

void sn_probe_plugin(sn_experiment *experiment)
{
    const sn_plan *plan = &experiment->plan;
    if (experiment->random || !sn_plugin_find(experiment->rule->model, experiment->rule->name)) {
        return;
    }
    const double work = ((double)sn_plan_links(plan) + WORK_OF_A_NODE * plan->nodes) * plan->slots;
    /* In doubt it is random: a needless interval misleads less than a missing one. */
    experiment->random = work > MOST_WORK || !proves_deterministic(experiment);
}
