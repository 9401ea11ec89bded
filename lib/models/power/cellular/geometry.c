#include "models/power/cellular/geometry.h"

#include "math/scalar.h"
#include "models/power/cellular/cellular.h"
#include "models/power/trial_network.h"

#include <math.h>

const char *const sn_geometry_names[SN_GEOMETRY_KINDS] = {"coupling_loss_db", "geometry_db",
                                                          "geometry_without_noise_db"};
const char *const sn_geometry_words[SN_GEOMETRY_KINDS] = {"coupling loss", "geometry", "without noise"};

void sn_read_geometry(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_channel *channel = power->channel;
    power->has_geometry = power->distributions && channel && !channel->paired;
    if (!power->has_geometry) {
        return;
    }
    if (sn_has(scenario, "measure.site_power_dbm")) {
        power->site_power_w = sn_from_db(sn_number(scenario, "measure.site_power_dbm") - 30);
    } else if (!channel->downlink || isinf(sn_input_of(experiment, SN_IN_HIGH)[0])) {
        power->site_power_w = sn_from_db(sn_usual_site_power_dbm(scenario, power->bandwidth_hz) - 30);
    }
    sn_read_calibration(experiment, power);
}

double sn_site_power_w(const sn_experiment *experiment, uint32_t mobile)
{
    const sn_power *power = experiment->data;
    return power->site_power_w > 0 ? power->site_power_w : sn_input_of(experiment, SN_IN_HIGH)[mobile];
}

void sn_measure_geometry(const sn_experiment *experiment, uint32_t trial, double *values_db)
{
    const size_t mobiles = experiment->plan.nodes;
    const sn_mobile_gains *gains = sn_mobile_gains_of(experiment, trial);
    for (uint32_t mobile = 0; mobile < mobiles; mobile++) {
        const double own = gains[mobile].own;
        const double others = gains[mobile].others;
        const double power_w = sn_site_power_w(experiment, mobile);
        const double noise_w = experiment->inputs[SN_IN_BIAS * mobiles + mobile];
        values_db[SN_COUPLING_LOSS * mobiles + mobile] = -sn_to_db(own);
        values_db[SN_GEOMETRY * mobiles + mobile] = sn_to_db(own / (others + noise_w / power_w));
        values_db[SN_GEOMETRY_WITHOUT_NOISE * mobiles + mobile] = sn_to_db(own / others);
    }
}
