#include "models/power/trial_network.h"

#include "experiment/build.h"
#include "models/power/direct.h"
#include "util/limits.h"
#include "util/threads.h"

sn_drop *sn_trial_drop(const sn_experiment *experiment, uint32_t trial)
{
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    sn_drop *drop = g_malloc0(sizeof *drop + sn_drop_bytes(channel, experiment->plan.nodes));
    *drop = sn_drop_view(channel, experiment->plan.nodes, experiment->plan.seed, drop + 1);
    sn_drop_begin(drop, trial);
    return drop;
}

void sn_trial_network_advance(sn_trial_network *network, int32_t slot)
{
    sn_paths_advance(&network->paths, slot);
    for (size_t link = 0; link < network->radio.links; link++) {
        network->own[link] =
            sn_path_gains(&network->paths, &network->paths.own)[link] * network->channel.spreading[link];
    }
}

static void start_paths(sn_trial_network *network, const sn_plan *plan, uint32_t trial)
{
    sn_error err = {0};
    network->store.lanes = 1;
    sn_paths_declare(&network->paths, plan, &network->channel, &network->store);
    if (sn_store_allocate(&network->store, &err) != SN_OK) {
        g_error("%s", err.message); /* as any allocation of GLib's would */
    }
    sn_paths_start(&network->paths, &(int32_t){(int32_t)trial});
    network->radio.paths = &network->paths;
    network->radio.own = network->own = sn_radio_array(&network->radio);
    sn_trial_network_advance(network, 0);
}

sn_trial_network *sn_trial_network_new(const sn_experiment *experiment, uint32_t trial, const double *inputs,
                                       bool faded)
{
    const sn_power *power = experiment->data;
    const sn_plan *plan = &experiment->plan;
    const size_t links = plan->nodes;
    sn_trial_network *network = g_new0(sn_trial_network, 1);
    network->present = g_memdup2(inputs + SN_IN_PRESENT * links, links * sizeof *inputs);
    sn_mark_absent(plan, INT32_MAX, network->present);
    network->radio = (sn_radio){.links = links,
                                .row_start = plan->row_start,
                                .senders = plan->senders,
                                .cross = plan->terms[0]->weights,
                                .own = inputs + SN_IN_OWN * links,
                                .noise_w = inputs + SN_IN_BIAS * links,
                                .target = inputs + SN_IN_TARGET * links,
                                .low_w = inputs + SN_IN_LOW * links,
                                .high_w = inputs + SN_IN_HIGH * links,
                                .present = network->present};
    if (power->channel) {
        network->channel = *power->channel;
        network->channel.fading &= faded;
        start_paths(network, plan, trial);
    }
    return network;
}

void sn_trial_network_free(sn_trial_network *network)
{
    if (network) {
        sn_store_free(&network->store);
        g_free(network->own);
        g_free(network->present);
        g_free(network);
    }
}

/* What pruning leaves out is measured on a second copy, while the engine holds its own. */
static size_t paths_bytes(const sn_plan *plan, const sn_channel *channel)
{
    sn_paths paths;
    sn_store store = {.lanes = 1};
    sn_paths_declare(&paths, plan, channel, &store);
    const size_t bytes = (store.bytes + store.scratch_bytes) * (paths.pruned ? 2 : 1);
    sn_store_free(&store);
    return bytes;
}

bool sn_trial_network_fits(sn_experiment *experiment)
{
    const sn_channel *channel = ((const sn_power *)experiment->data)->channel;
    const size_t links = experiment->plan.nodes;
    const size_t bytes = channel ? paths_bytes(&experiment->plan, channel) : 0;
    if (!sn_nodes_fit(experiment, links, bytes)) {
        return false;
    }
    const double room = sn_memory_bytes() - (double)bytes;
    if (2 * sn_direct_most_bytes(links) * sn_thread_count(0) <= room) { /* far from the limit: no need to count */
        return sn_nodes_fit(experiment, links, bytes + (size_t)sn_direct_most_bytes(links));
    }
    sn_trial_network *network = sn_trial_network_new(experiment, 0, experiment->inputs, false);
    for (size_t link = 0; link < links; link++) {
        network->present[link] = 1;
    }
    network->radio.target = network->present; /* every link counts, whatever its target */
    const double work_bytes = sn_direct_bytes(&network->radio, sn_memory_bytes());
    sn_trial_network_free(network);
    return sn_nodes_fit(experiment, links, bytes + (size_t)work_bytes);
}

void sn_trial_network_left_out(const sn_trial_network *network, const double *const power_w[2], double *left_out_w)
{
    const sn_paths *paths = &network->paths;
    const sn_channel *channel = paths->channel;
    const sn_path_set *cross = &paths->cross;
    const sn_drop drop = sn_paths_drop(paths, 0);
    g_autofree double(*source_w)[2] =
        g_malloc0_n(channel->downlink ? sn_channel_cells(channel) : paths->nodes, sizeof *source_w);
    g_autofree double(*by_receiver_w)[2] = g_malloc0_n(cross->rows, sizeof *by_receiver_w);
    for (uint32_t link = 0; link < paths->nodes; link++) {
        for (int i = 0; i < 2; i++) {
            source_w[channel->downlink ? (uint32_t)paths->cell[link] : link][i] += power_w[i][link];
        }
    }
    const uint32_t measured = sn_left_out_links(channel, paths->nodes);
    const size_t rows = measured < paths->nodes ? measured : cross->rows;
    for (size_t unit = 0; cross->columns && unit < rows; unit++) {
        const uint32_t receiver = (uint32_t)cross->id[unit];
        const uint32_t candidates = sn_paths_candidates(paths, &drop, receiver);
        double sum_w[2] = {0};
        for (uint32_t place = 0, column = 0; place < candidates; place++) {
            const int32_t source = sn_paths_source(paths, receiver, place);
            if (column < cross->columns && paths->source[column * cross->units + unit] == source) {
                column++;
            } else {
                sum_w[0] += paths->candidate_gains[place] * source_w[source][0];
                sum_w[1] += paths->candidate_gains[place] * source_w[source][1];
            }
        }
        memcpy(by_receiver_w[unit], sum_w, sizeof sum_w);
    }
    for (uint32_t link = 0; link < paths->nodes; link++) {
        memcpy(left_out_w + (size_t)2 * link, by_receiver_w[sn_receiver_unit(paths, link, 0)], sizeof *by_receiver_w);
    }
}

void sn_prepare_links(const sn_experiment *experiment, uint32_t trial, double *inputs)
{
    const sn_power *power = experiment->data;
    const size_t links = experiment->plan.nodes;
    /* The same bits as the engines get. On a varying channel the coordinator hears them from the engines instead. */
    if (power->channel && !experiment->plan.varying) {
        const sn_mobile_gains *gains = sn_mobile_gains_of(experiment, trial);
        for (uint32_t link = 0; link < links; link++) {
            inputs[SN_IN_OWN * links + link] = gains[link].own * power->channel->spreading[link];
        }
    }
    if (!power->removes && !power->balances) {
        return;
    }
    g_autoptr(sn_trial_network) network = sn_trial_network_new(experiment, trial, inputs, false);
    if (power->removes) { /* among all links, so that the rest are served whoever has joined */
        sn_radio all = network->radio;
        all.present = inputs + SN_IN_PRESENT * links;
        all.rough = true;
        sn_radio_remove(&all, inputs + SN_IN_PRESENT * links);
        for (size_t link = 0; link < links; link++) {
            network->present[link] *= all.present[link];
        }
    }
    if (power->balances) {
        g_autofree double *power_w = sn_radio_array(&network->radio);
        const double common_sir = sn_radio_max_min(&network->radio, power_w).low;
        for (size_t link = 0; link < links; link++) {
            inputs[SN_IN_GOAL * links + link] = common_sir;
            inputs[SN_IN_TARGET * links + link] = power->has_targets ? inputs[SN_IN_TARGET * links + link] : common_sir;
        }
    }
}
