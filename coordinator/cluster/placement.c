#include "cluster/placement.h"

#include "cli/options.h"

enum { IN_PROCESS = 0x200, THREADS };

struct sn_runner {
    sn_placement placement;
};

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_placement *placement = state->input;
    if (key != IN_PROCESS && key != THREADS) {
        return ARGP_ERR_UNKNOWN;
    }
    placement->in_process = true;
    if (key == THREADS) {
        placement->threads = (uint32_t)sn_option_count(state, "--threads", text, 1, 1024);
    }
    return 0;
}

static const struct argp_option options[] = {
    {"in-process", IN_PROCESS, NULL, 0, "run the nodes inside this process, on every core"},
    {"threads", THREADS, "N", 0, "run in process on N threads"},
    {0},
};

const struct argp sn_placement_argp = {options, parse};

sn_runner *sn_runner_open(const sn_placement *placement, uint32_t nodes, bool study, sn_error *err)
{
    (void)nodes, (void)study, (void)err;
    return g_memdup2(&(sn_runner){*placement}, sizeof(sn_runner));
}

sn_status sn_runner_run(sn_runner *runner, const sn_job *job, sn_error *err)
{
    return sn_run_in_process(job, runner->placement.threads, err);
}

void sn_runner_describe(const sn_runner *runner, json_t *run, GString *text)
{
    (void)runner;
    json_object_update_new(run, json_pack("{si si}", "processes", 0, "hosts", 1));
    g_string_append(text, "Running in process.\n");
}

void sn_runner_close(sn_runner *runner)
{
    g_free(runner);
}
