/* How a channel changes from slot to slot: mobility and fast fading. */
#include "math/scalar.h"
#include "models/cellular/cellular.h"

#include <math.h>

#define LIGHT_M_PER_S 299792458.0
#define MOST_CYCLES_A_SLOT 1e4

/* The mean of cos(x sin t) over a period. The midpoint rule is exact to rounding once it has more points than x. */
double sn_j0(double x)
{
    const int points = (int)fabs(x) + 16;
    double sum = 0;
    for (int i = 0; i < points; i++) {
        sum += sn_cos(x * sn_sin(SN_PI / 2 * (i + 0.5) / points));
    }
    return sum / points;
}

static double slot_s(sn_scenario *scenario)
{
    sn_default(scenario, "slot_ms", "1");
    return sn_number(scenario, "slot_ms") / 1000;
}

static double speed_m_per_s(sn_scenario *scenario)
{
    return sn_number(scenario, "network.speed_kmh") / 3.6;
}

static void read_mobility(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    const double slot_m = speed_m_per_s(scenario) * slot_s(scenario);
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

static double read_correlation(sn_scenario *scenario)
{
    const bool shifted = sn_has(scenario, "network.fading.doppler_hz");
    if (!shifted && (sn_has(scenario, "network.fading.correlation") || !sn_has(scenario, "network.speed_kmh"))) {
        return sn_has(scenario, "network.fading.correlation") ? sn_number(scenario, "network.fading.correlation") : 0;
    }
    const double doppler_hz =
        shifted ? sn_number(scenario, "network.fading.doppler_hz")
                : speed_m_per_s(scenario) * sn_number(scenario, "network.carrier_ghz") * 1e9 / LIGHT_M_PER_S;
    const double cycles = doppler_hz * slot_s(scenario);
    if (cycles > MOST_CYCLES_A_SLOT) {
        sn_reject(scenario, "network.fading",
                  "the Doppler shift makes %g cycles in a slot; check slot_ms, or write network.fading.correlation: 0",
                  cycles);
        return 0;
    }
    return sn_j0(2 * SN_PI * cycles);
}

bool sn_wants_fading(sn_scenario *scenario)
{
    return sn_has(scenario, "network.fading") && sn_choice(scenario, "network.fading.name") == 1;
}

void sn_read_motion(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    const bool moves = channel->layout != SN_GIVEN && sn_has(scenario, "network.speed_kmh");
    if (moves) {
        read_mobility(experiment, channel);
    }
    if ((moves || channel->step_slots) && !channel->paired && !channel->n_serving) {
        channel->hysteresis = sn_from_db(sn_number(scenario, "network.mobility.hysteresis_db"));
    }
    channel->fading = sn_wants_fading(scenario);
    channel->correlation = channel->fading ? read_correlation(scenario) : 0;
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
