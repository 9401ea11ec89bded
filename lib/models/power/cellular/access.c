/* Who interferes with whom: direction, serving sites, resources and how many interferers are kept. */
#include "models/power/cellular/cellular.h"

enum { CDMA, ORTHOGONAL };

static uint32_t *read_whole_numbers(sn_experiment *experiment, const char *path, uint32_t bound)
{
    sn_scenario *scenario = experiment->scenario;
    const double *values = sn_per_node(scenario, path, experiment->plan.nodes);
    uint32_t *numbers = sn_new(scenario, uint32_t, experiment->plan.nodes);
    for (uint32_t mobile = 0; mobile < experiment->plan.nodes && !sn_failed(scenario); mobile++) {
        if (values[mobile] >= bound) {
            sn_reject(scenario, path,
                      "%s is %.0f for mobile %u, but they count from 0 to %u; if yours count from 1, subtract 1", path,
                      values[mobile], mobile, bound - 1);
        } else {
            numbers[mobile] = (uint32_t)values[mobile];
        }
    }
    return numbers;
}

static bool can_load_evenly(const sn_channel *channel)
{
    return !channel->scattered && (channel->n_wrap_xy || channel->serves_cell);
}

/* A mobile's resource is its place among those of its cell, unless the user says otherwise. */
static void share_resources(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    const uint32_t mobiles = experiment->plan.nodes;
    if (channel->layout != SN_HEX && sn_has(scenario, "network.resource")) {
        channel->resource = read_whole_numbers(experiment, "network.resource", UINT32_MAX);
    } else if (channel->layout != SN_HEX && !channel->n_serving) {
        sn_reject(scenario, "network.access",
                  "orthogonal access must know who shares a resource; give network.serving or network.resource");
    } else if (channel->layout == SN_HEX && !can_load_evenly(channel)) {
        sn_reject(scenario, "network.access",
                  "orthogonal access needs as many mobiles in every cell: users_per_cell, and with no wrap, served_by: "
                  "cell; or write access: cdma");
    } else {
        channel->even_load = channel->layout == SN_HEX && !channel->serves_cell;
        g_autofree uint32_t *load = g_new0(uint32_t, channel->sites);
        for (uint32_t mobile = 0; mobile < mobiles; mobile++) {
            channel->resource[mobile] =
                load[channel->n_serving ? channel->serving[mobile] : mobile / (mobiles / channel->sites)]++;
        }
    }
}

static void read_cells(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    channel->downlink = sn_choice(scenario, "network.direction") == 1;
    if (channel->layout != SN_HEX && sn_has(scenario, "network.serving")) {
        channel->serving = read_whole_numbers(experiment, "network.serving", channel->sites);
        channel->n_serving = experiment->plan.nodes;
    }
    const bool spread = sn_has(scenario, "network.processing_gain") || sn_has(scenario, "network.orthogonality");
    const bool apart =
        channel->layout == SN_HEX ? !spread && can_load_evenly(channel) : sn_has(scenario, "network.resource");
    sn_default(scenario, "network.access", "%s", apart ? "orthogonal" : "cdma");
    if (sn_choice(scenario, "network.access") == CDMA) {
        channel->in_cell = 1 - sn_number(scenario, "network.orthogonality");
    } else {
        share_resources(experiment, channel);
    }
}

static void list_members(sn_scenario *scenario, sn_channel *channel, uint32_t mobiles)
{
    uint32_t resources = 1;
    for (uint32_t mobile = 0; mobile < mobiles; mobile++) {
        resources = SN_MAX(resources, channel->resource[mobile] + 1);
    }
    channel->member_start = sn_new(scenario, uint32_t, channel->n_member_start = resources + 1);
    channel->members = sn_new(scenario, uint32_t, channel->n_members = mobiles);
    for (uint32_t mobile = 0; mobile < mobiles; mobile++) {
        channel->member_start[channel->resource[mobile] + 1]++;
    }
    for (uint32_t resource = 0; resource < resources; resource++) {
        channel->member_start[resource + 1] += channel->member_start[resource];
    }
    g_autofree uint32_t *next = g_memdup2(channel->member_start, resources * sizeof *next);
    for (uint32_t mobile = 0; mobile < mobiles; mobile++) {
        channel->members[next[channel->resource[mobile]]++] = mobile;
    }
}

/* Nodes on different resources exchange no messages. */
static void link_members(sn_experiment *experiment, const sn_channel *channel)
{
    sn_plan *plan = &experiment->plan;
    plan->row_start = sn_new(experiment->scenario, uint32_t, plan->n_row_start = plan->nodes + 1);
    for (uint32_t mobile = 0; mobile < plan->nodes; mobile++) {
        const uint32_t *start = channel->member_start + channel->resource[mobile];
        plan->row_start[mobile + 1] = plan->row_start[mobile] + start[1] - start[0] - 1;
    }
    plan->senders = sn_new(experiment->scenario, uint32_t, plan->row_start[plan->nodes] + 1);
    for (uint32_t mobile = 0; mobile < plan->nodes; mobile++) {
        const uint32_t *start = channel->member_start + channel->resource[mobile];
        for (uint32_t i = start[0]; i < start[1]; i++) {
            if (channel->members[i] != mobile) {
                plan->senders[plan->n_senders++] = channel->members[i];
            }
        }
    }
}

static void check_size(sn_experiment *experiment, const sn_channel *channel)
{
    const double mobiles = experiment->plan.nodes;
    const double resources = sn_channel_resources(channel);
    const double paths = mobiles * channel->sites;
    const double receivers = channel->downlink ? mobiles : channel->sites * resources;
    const double columns =
        SN_MIN(sn_channel_transmitters(channel), channel->interferers ? channel->interferers : UINT32_MAX);
    double graph = 0;
    for (uint32_t resource = 0; resources > 1 && resource < resources; resource++) {
        const double members = channel->member_start[resource + 1] - channel->member_start[resource];
        graph += members * members;
    }
    if (SN_MAX(receivers * columns, graph) > SN_MAX_PATHS ||
        paths > (channel->paired ? SN_MAX_OFFERED_PATHS : SN_MAX_PATHS) || channel->sites * resources > SN_MAX_CELLS) {
        sn_reject(experiment->scenario, "network",
                  "%.0f mobiles and %u sites are more than a channel can hold (%.0f paths); use fewer%s", mobiles,
                  channel->sites, SN_MAX_PATHS, channel->paired ? ", or keep only some with network.interferers" : "");
    }
}

/* Without a gain to its site a mobile would need infinite power. */
static void check_own_gains(sn_experiment *experiment, const sn_channel *channel)
{
    const uint32_t mobiles = experiment->plan.nodes;
    for (size_t row = 0; row < channel->n_gains / channel->sites && !sn_failed(experiment->scenario); row++) {
        const uint32_t mobile = row % mobiles;
        const double *gains = channel->gains + row * channel->sites;
        const double own = channel->paired      ? gains[mobile]
                           : channel->n_serving ? gains[channel->serving[mobile]]
                                                : sn_extent_of(gains, channel->sites).high;
        if (!(own > 0)) {
            sn_reject(
                experiment->scenario, "network.axes",
                "link %u has no gain of its own in matrix %zu; it must be above 0, so check the gains and their axes",
                mobile, row / mobiles);
        }
    }
}

void sn_read_access(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    const uint32_t mobiles = experiment->plan.nodes;
    channel->resource = sn_new(scenario, uint32_t, channel->n_resource = mobiles);
    channel->downlink = true;
    if (!channel->paired) {
        read_cells(experiment, channel);
    }
    channel->spreading = sn_per_node(scenario, "network.processing_gain", channel->n_spreading = mobiles);
    channel->interferers = (uint32_t)sn_number_or(scenario, "network.interferers", channel->interferers);
    list_members(scenario, channel, mobiles);
    check_size(experiment, channel);
    check_own_gains(experiment, channel);
    if (!sn_failed(scenario) && sn_channel_resources(channel) > 1) {
        link_members(experiment, channel);
    }
}
