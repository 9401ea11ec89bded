/* layout.csv and gains.npy. The channel is a function of the seed, so both are worked out afresh after the run. */
#include "formats/npy.h"
#include "math/scalar.h"
#include "models/power/trial_network.h"

#include <math.h>

#define MOST_SAVED_BYTES 16e9

void sn_read_saving(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    if (!power->channel || !sn_has(scenario, "record.gains")) {
        return;
    }
    power->saves = sn_choice(scenario, "record.gains") ? SN_SAVE_SLOTS : SN_SAVE_DROPS;
    if (power->saves == SN_SAVE_SLOTS) {
        sn_default(scenario, "slots", "%u", experiment->rounds + (uint32_t)experiment->last_event);
    }
    const double layers =
        power->saves == SN_SAVE_SLOTS ? sn_number(scenario, "slots") + 1 : sn_number(scenario, "trials");
    const double bytes = layers * experiment->plan.nodes * experiment->plan.nodes * sizeof(double);
    if (bytes > MOST_SAVED_BYTES) {
        sn_reject(scenario, "record.gains", "gains.npy would take %.0f GB, and %.0f is the most; lower the %s",
                  bytes / 1e9, MOST_SAVED_BYTES / 1e9, power->saves == SN_SAVE_SLOTS ? "slots" : "trials");
    }
}

/* The image that lies in one of the cells, so that a map shows no mobile outside them. */
static sn_xy among_cells(const sn_drop *drop, sn_xy at)
{
    sn_xy images[7];
    sn_xy best = at;
    double least = INFINITY;
    const size_t count = sn_wrap_images(drop->channel, images);
    for (size_t i = 0; count > 1 && i < count; i++) {
        for (uint32_t site = 0; site < drop->channel->sites; site++) {
            const double dx = at.x + images[i].x - drop->site_x[site];
            const double dy = at.y + images[i].y - drop->site_y[site];
            if (dx * dx + dy * dy < least) {
                least = dx * dx + dy * dy;
                best = (sn_xy){at.x + images[i].x, at.y + images[i].y};
            }
        }
    }
    return best;
}

static void add_cell(GString *csv, bool known, double value)
{
    g_string_append_printf(csv, known ? ",%.10g" : ",", value);
}

static void add_places(const sn_drop *drop, uint32_t slot, GString *csv)
{
    const sn_antenna *antenna = drop->channel->antenna;
    const bool directed = antenna && antenna->n_azimuth_deg;
    const double site_height_m = drop->channel->propagation->site_height_m; /* 0 if heights play no part */
    for (uint32_t site = 0; site < drop->channel->sites; site++) {
        g_string_append_printf(csv, "%u,site,%u,%.10g,%.10g,,,", slot, site, drop->site_x[site], drop->site_y[site]);
        add_cell(csv, directed, directed ? antenna->azimuth_deg[site] : 0);
        add_cell(csv, site_height_m > 0, site_height_m);
        g_string_append(csv, ",,\n");
    }
    for (uint32_t mobile = 0; mobile < drop->count; mobile++) {
        const sn_mobile *user = &drop->mobiles[mobile];
        const sn_xy at = among_cells(drop, user->at);
        g_string_append_printf(csv, "%u,mobile,%u,%.10g,%.10g,%u,%u,%.10g,", slot, mobile, at.x, at.y, user->site,
                               drop->channel->resource[mobile], -sn_to_db(sn_drop_own_gain(drop, mobile)));
        add_cell(csv, site_height_m > 0, user->height_m);
        add_cell(csv, user->indoor, user->depth_m);
        add_cell(csv, user->indoor, user->wall_db);
        g_string_append_c(csv, '\n');
    }
}

static void save_layout(const sn_experiment *experiment, uint32_t trial, const sn_tables *tables, sn_error *err)
{
    const sn_context *context = experiment->scenario->context;
    const sn_plan *plan = &experiment->plan;
    g_autofree sn_drop *drop = sn_trial_drop(experiment, trial);
    const uint32_t step_slots = drop->channel->step_slots;
    g_autoptr(GString) csv = g_string_new(
        "slot,kind,index,x_m,y_m,serving,resource,path_loss_db,azimuth_deg,height_m,depth_m,wall_loss_db\n");
    add_places(drop, 0, csv);
    if (step_slots && plan->slots >= step_slots) {
        while (drop->time->step < plan->slots / step_slots && !sn_cancelled(context)) {
            sn_drop_step(drop);
        }
        add_places(drop, plan->slots, csv);
    }
    if (sn_cancelled(context)) {
        sn_fail(err, SN_INTERRUPTED, "interrupted");
    } else {
        tables->append(tables->context, "layout.csv", csv->str, csv->len, err);
    }
}

static void save_gains(const sn_experiment *experiment, uint32_t first, uint32_t count, const sn_tables *tables,
                       sn_error *err)
{
    const bool by_slot = ((const sn_power *)experiment->data)->saves == SN_SAVE_SLOTS;
    const size_t layers = by_slot ? experiment->plan.slots + 1 : count;
    const size_t links = experiment->plan.nodes;
    char header[SN_NPY_HEADER];
    sn_npy_header(header, (size_t[]){layers, links, links}, 3, false);
    tables->append(tables->context, "gains.npy", header, sizeof header, err);
    g_autoptr(sn_trial_network) network = NULL;
    for (uint32_t layer = 0; layer < layers && err->status == SN_OK; layer++) {
        if (network && by_slot) {
            sn_trial_network_advance(network, (int32_t)layer);
        } else {
            sn_trial_network_free(network);
            network = sn_trial_network_new(experiment, first + layer, experiment->inputs, by_slot);
        }
        g_autofree double *row = sn_radio_array(&network->radio);
        for (size_t link = 0; link < links && err->status == SN_OK; link++) {
            sn_radio_row(&network->radio, link, row);
            row[link] = sn_path_gains(&network->paths, &network->paths.own)[link];
            tables->append(tables->context, "gains.npy", row, links * sizeof *row, err);
        }
        if (sn_cancelled(experiment->scenario->context)) {
            sn_fail(err, SN_INTERRUPTED, "interrupted");
        }
    }
}

sn_status sn_save_channel(const sn_experiment *experiment, uint32_t first, uint32_t count, const sn_tables *tables,
                          sn_error *err)
{
    const sn_power *power = experiment->data;
    if (tables->append && err->status == SN_OK && power->channel && power->channel->layout != SN_GIVEN) {
        save_layout(experiment, first, tables, err);
    }
    if (tables->append && err->status == SN_OK && power->saves != SN_SAVE_NO_GAINS) {
        save_gains(experiment, first, count, tables, err);
    }
    return err->status;
}
