/* Products with a radio's cross gains, whichever way it holds them. */
#include "models/power/radio.h"

#include <glib.h>
#include <string.h>

double *sn_radio_array(const sn_radio *radio)
{
    return g_new0(double, sn_units((uint32_t)radio->links, 1));
}

size_t sn_radio_work(const sn_radio *radio)
{
    const size_t entries = radio->paths       ? sn_units(radio->paths->cross.rows, 1) * radio->paths->cross.columns
                           : radio->row_start ? radio->row_start[radio->links]
                                              : radio->links * radio->links;
    return entries + 20 * radio->links;
}

static double from_others_w(const sn_radio *radio, size_t link, const double *power_w)
{
    double sum[4] = {0}; /* four chains hide the adder's latency */
    if (radio->row_start) {
        for (size_t i = radio->row_start[link]; i < radio->row_start[link + 1]; i++) {
            sum[0] += radio->cross[i] * power_w[radio->senders[i]];
        }
        return sum[0];
    }
    const double *row = radio->cross + link * radio->links;
    size_t j = 0;
    for (; j + 4 <= radio->links; j += 4) {
        for (size_t part = 0; part < 4; part++) {
            sum[part] += row[j + part] * power_w[j + part];
        }
    }
    for (; j < radio->links; j++) {
        sum[0] += row[j] * power_w[j];
    }
    return (sum[0] + sum[1]) + (sum[2] + sum[3]);
}

void sn_radio_cross(const sn_radio *radio, const double *power_w, double *heard_w)
{
    if (radio->paths) {
        const size_t units = sn_units((uint32_t)radio->links, 1);
        memset(heard_w, 0, units * sizeof *heard_w);
        SN_WIDE_PICK(sn_paths_sum)
        (radio->paths,
         &(sn_sum){.view = power_w, .own = power_w, .base = heard_w, .field = heard_w, .begin = 0, .end = units});
        return;
    }
    for (size_t link = 0; link < radio->links; link++) {
        heard_w[link] = from_others_w(radio, link, power_w);
    }
}

static void spread_back(const sn_paths *paths, const double *by_receiver, double *by_source)
{
    const sn_path_set *cross = &paths->cross;
    const double *gain = sn_path_gains(paths, cross);
    for (size_t receiver = 0; receiver < cross->rows; receiver++) {
        const double weight = by_receiver[receiver];
        for (size_t at = receiver; weight > 0 && at < cross->columns * cross->units; at += cross->units) {
            by_source[paths->source[at]] += gain[at] * weight;
        }
    }
}

static void paths_back(const sn_paths *paths, const double *weights, double *caused)
{
    const sn_channel *channel = paths->channel;
    const double *own = sn_path_gains(paths, &paths->own);
    double *in_cell = memset(paths->cell_total, 0, sn_channel_cells(channel) * sizeof(double));
    double *by_cell = memset(paths->cell_rest, 0, sn_channel_cells(channel) * sizeof(double));
    for (size_t link = 0; link < paths->nodes; link++) {
        in_cell[paths->cell[link]] += channel->downlink ? own[link] * weights[link] : weights[link];
    }
    spread_back(paths, paths->receiver_per_link ? weights : in_cell, channel->downlink ? by_cell : caused);
    for (size_t link = 0; link < paths->nodes; link++) {
        const double all = channel->downlink ? in_cell[paths->cell[link]] : own[link] * in_cell[paths->cell[link]];
        caused[link] += by_cell[paths->cell[link]] + channel->in_cell * SN_MAX(all - own[link] * weights[link], 0);
    }
}

void sn_radio_cross_back(const sn_radio *radio, const double *weights, double *caused)
{
    memset(caused, 0, radio->links * sizeof *caused);
    if (radio->paths) {
        paths_back(radio->paths, weights, caused);
        return;
    }
    for (size_t link = 0; link < radio->links; link++) {
        const size_t first = radio->row_start ? radio->row_start[link] : link * radio->links;
        const size_t end = radio->row_start ? radio->row_start[link + 1] : first + radio->links;
        for (size_t at = first; at < end; at++) {
            caused[radio->row_start ? radio->senders[at] : at - first] += radio->cross[at] * weights[link];
        }
    }
}

void sn_radio_sirs(const sn_radio *radio, const double *power_w, double *sir)
{
    sn_radio_cross(radio, power_w, sir);
    for (size_t link = 0; link < radio->links; link++) {
        sir[link] = radio->own[link] * power_w[link] / (radio->noise_w[link] + sir[link]);
    }
}

void sn_radio_row(const sn_radio *radio, size_t link, double *gains)
{
    memset(gains, 0, radio->links * sizeof *gains);
    if (radio->paths) {
        SN_SIMD_PICK(sn_paths_row)(radio->paths, (uint32_t)link, 0, gains);
    } else if (radio->row_start) {
        for (size_t at = radio->row_start[link]; at < radio->row_start[link + 1]; at++) {
            gains[radio->senders[at]] = radio->cross[at];
        }
    } else {
        memcpy(gains, radio->cross + link * radio->links, radio->links * sizeof *gains);
    }
}
