#include "live/runner.h"

#include "live/live.h"

struct sn_runner {
    sn_placement placement;
    sn_hub *hub; /* NULL in process */
    json_t *run; /* the summary's, once it has been described */
    char *failure;
};

sn_runner *sn_runner_open(const sn_placement *placement, uint32_t nodes, sn_error *err)
{
    g_autoptr(sn_runner) runner = g_new0(sn_runner, 1);
    runner->placement = *placement;
    runner->placement.join_timeout_s = placement->join_timeout_s ? placement->join_timeout_s : 120;
    runner->placement.silence_s = placement->silence_s ? placement->silence_s : 10;
    if (!placement->in_process && !(runner->hub = sn_hub_open(&runner->placement, nodes, err))) {
        return NULL;
    }
    return g_steal_pointer(&runner);
}

static uint32_t count_guests(const sn_members *members)
{
    uint32_t guests = 0;
    for (uint32_t place = 0; place < members->count; place++) {
        guests += members->places[place].member.guest;
    }
    return guests;
}

bool sn_runner_is_live(const sn_runner *runner, const sn_experiment *experiment)
{
    return runner->hub && (experiment->plan.schedule->kind == SN_FREE || count_guests(sn_hub_members(runner->hub)));
}

sn_status sn_runner_run(sn_runner *runner, const sn_job *job, sn_error *err)
{
    if (!runner->hub) {
        return sn_run_in_process(job, runner->placement.threads, err);
    }
    sn_hub_members(runner->hub)->nodes = job->experiment->plan.nodes;
    if (sn_runner_is_live(runner, job->experiment)) {
        sn_run_live(runner->hub, job, err);
    } else {
        sn_run_in_lockstep(runner->hub, job, err);
    }
    if (err->status != SN_OK && !runner->failure) {
        runner->failure = g_strdup(err->message);
    }
    return err->status;
}

void sn_runner_describe(sn_runner *runner, json_t *run, GString *text)
{
    runner->run = run;
    if (!runner->hub) {
        g_string_append(text, "Running in process.\n");
        return;
    }
    const sn_members *members = sn_hub_members(runner->hub);
    const uint32_t processes = members->count;
    const uint32_t hosts = sn_members_hosts(members);
    json_object_update_new(run, json_pack("{si si}", "processes", (int)processes, "hosts", (int)hosts));
    g_string_append_printf(text, "Running %u node%s %s %u sirnet-node process%s", members->nodes,
                           members->nodes == 1 ? "" : "s", processes == members->nodes ? "as" : "packed into",
                           processes, processes == 1 ? "" : "es");
    if (count_guests(members)) {
        g_string_append_printf(text, ", with a guest in place of %u", count_guests(members));
    }
    if (hosts > 1) {
        g_string_append_printf(text, " on %u hosts", hosts);
    }
    if (processes < members->nodes && !runner->placement.processes && !runner->placement.launcher) {
        g_string_append_printf(text, " (a process each is the default up to %d nodes; --processes N changes that)",
                               SN_PROCESS_PER_NODE_UP_TO);
    }
    g_string_append(text, ".\n");
}

void sn_runner_close(sn_runner *runner)
{
    if (runner->hub) {
        json_object_set_new(runner->run, "restarts", json_integer(sn_hub_members(runner->hub)->restarts));
        sn_hub_close(runner->hub, runner->failure);
    }
    g_free(runner->failure);
    g_free(runner);
}
