/* How mean gains change from slot to slot: mobility and handover. */
#include "math/scalar.h"
#include "models/power/cellular/cellular.h"

#include <math.h>

double sn_slot_s(sn_scenario *scenario)
{
    sn_default(scenario, "slot_ms", "1");
    return sn_number(scenario, "slot_ms") / 1000;
}

double sn_speed_m_per_s(sn_scenario *scenario)
{
    return sn_number(scenario, "network.speed_kmh") / 3.6;
}

static void read_mobility(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    const double slot_m = sn_speed_m_per_s(scenario) * sn_slot_s(scenario);
    const double step_m = sn_number(scenario, "network.mobility.step_m");
    if (slot_m > 1e7) {
        sn_reject(scenario, "network.speed_kmh", "mobiles would move %g m in a slot; check speed_kmh and slot_ms",
                  slot_m);
    } else if (slot_m > 0) {
        channel->step_slots = (uint32_t)CLAMP(floor(step_m / slot_m * (1 + 1e-12)), 1, SN_MAX_SLOTS);
        channel->step_m = channel->step_slots * slot_m;
    }
    if (sn_has(scenario, "network.mobility.heading_deg")) {
        channel->heading = sn_per_node(scenario, "network.mobility.heading_deg", experiment->plan.nodes);
        channel->n_heading = experiment->plan.nodes;
    }
    for (size_t mobile = 0; mobile < channel->n_heading; mobile++) {
        channel->heading[mobile] *= SN_PI / 180;
    }
}

void sn_read_motion(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    const bool moves = channel->layout != SN_GIVEN && sn_has(scenario, "network.speed_kmh");
    if (moves) {
        read_mobility(experiment, channel);
    }
    if ((moves || channel->step_slots) && !channel->paired && !channel->n_serving && !channel->serves_cell) {
        channel->hysteresis = sn_from_db(sn_number(scenario, "network.mobility.hysteresis_db"));
    }
    if (channel->interferers && channel->step_slots) {
        sn_reject(scenario, "network.interferers",
                  "the strongest interferers change as mean gains do; remove network.interferers, or keep mobiles "
                  "still and give network.fading.doppler_hz");
    }
    if (channel->paired && channel->step_slots && (double)channel->sites * channel->sites > SN_MAX_PATHS) {
        sn_reject(scenario, "network.speed_kmh", "%u moving pairs are more than a channel can hold; use fewer",
                  channel->sites);
    }
}
