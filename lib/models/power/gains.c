/* Where the gains come from: one matrix, or a channel. */
#include "math/scalar.h"
#include "models/power/cellular/cellular.h"
#include "models/power/power.h"

#include <math.h>
#include <string.h>

/* Decibels of the wrong sign make every path amplify, and each link's own path the weakest. */
static void refuse_wrong_sign(sn_scenario *scenario, const char *path, const sn_matrix *gains)
{
    const bool losses = strcmp(path, "network.path_loss") == 0;
    double total_db[2] = {0}; /* cross, own */
    double count[2] = {0};
    const bool decibels = losses || sn_has(scenario, "network.gains_db");
    for (size_t i = 0; i < gains->count; i++) {
        const bool own = sn_matrix_row(gains, i) == sn_matrix_column(gains, i);
        if (gains->values[i] >= 1) {
            total_db[own] += sn_to_db(gains->values[i]);
            count[own]++;
        } else if (gains->values[i] > 0) {
            return;
        }
    }
    if (total_db[0] / count[0] > fmax(total_db[1] / count[1], 10) && (decibels || total_db[1] / count[1] > 10)) {
        sn_reject(scenario, path, "%s holds %s; name the key network.%s", sn_spelt(scenario, path),
                  losses ? "negative numbers that look like gains" : "positive numbers that look like path losses",
                  losses ? "gains_db" : "path_loss_db");
    }
}

static void read_matrix(sn_experiment *experiment, const char *path)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_matrix *gains = sn_read_network_matrix(
        experiment, path, "; for a stack, or for mobiles by sites, name the axes in network.axes");
    if (!gains) {
        return;
    }
    refuse_wrong_sign(scenario, path, gains);
    double *own = sn_input_of(experiment, SN_IN_OWN);
    sn_add_matrix_term(experiment, gains, true, own);
    for (size_t link = 0; link < gains->rows && !sn_failed(scenario); link++) {
        if (!(own[link] > 0)) {
            const sn_where where =
                gains->row_of ? (sn_where){gains->file, 0} : sn_matrix_where(gains, link * gains->rows);
            sn_reject_at(scenario, where,
                         "%s[%zu][%zu] is no gain at all, but it is link %zu's own; the diagonal must be above 0", path,
                         link, link, link);
        }
    }
}

static void spread_own_gains(sn_experiment *experiment)
{
    const bool needs_loss = sn_rule_has(experiment, SN_TRAIT_TPC);
    double *own = sn_input_of(experiment, SN_IN_OWN);
    const double *spreading = sn_per_node(experiment->scenario, "network.processing_gain", experiment->plan.nodes);
    for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
        sn_input_of(experiment, SN_IN_PATH_LOSS_DB)[link] = needs_loss ? -sn_to_db(own[link]) : 0;
        own[link] *= spreading[link];
    }
}

static const char *gains_key(sn_scenario *scenario)
{
    const char *keys[] = {"network.gains", "network.path_loss", "network.coefficients"};
    const char *given = NULL;
    for (size_t i = 0; i < SN_COUNT(keys); i++) {
        if (given && sn_has(scenario, keys[i])) {
            sn_reject(scenario, keys[i], "%s and %s both give the gains; keep one", sn_spelt(scenario, given),
                      sn_spelt(scenario, keys[i]));
        } else if (sn_has(scenario, keys[i])) {
            given = keys[i];
        }
    }
    return given ? given : keys[0];
}

static sn_channel *read_source(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const char *path = gains_key(scenario);
    if (sn_has(scenario, "network.layout")) {
        return sn_read_layout(experiment);
    }
    if (sn_has(scenario, "network.random")) {
        return sn_read_random(experiment);
    }
    if (sn_has(scenario, "network.axes") || sn_has(scenario, "network.serving")) {
        return sn_read_given(experiment, path);
    }
    read_matrix(experiment, path);
    if (sn_failed(scenario)) {
        return NULL;
    }
    if (sn_wants_fading(scenario) || sn_has(scenario, "network.interferers")) {
        return sn_channel_of_matrix(experiment);
    }
    spread_own_gains(experiment);
    return NULL;
}

const sn_channel *sn_read_gains(sn_experiment *experiment)
{
    sn_channel *channel = read_source(experiment);
    if (channel) {
        sn_read_access(experiment, channel);
        sn_read_motion(experiment, channel);
        sn_read_fading(experiment->scenario, channel);
        sn_add_term(experiment, "channel")->channel = channel;
        experiment->plan.varying = sn_channel_varies(channel);
    }
    return channel;
}
