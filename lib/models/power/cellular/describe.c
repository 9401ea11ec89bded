/* A channel in words. */
#include "channel/jakes.h"
#include "models/power/cellular/cellular.h"

static const char *setting(const sn_experiment *experiment, const char *path)
{
    const sn_value *value = sn_value_find(experiment->scenario->root, path);
    return value ? value->text : NULL;
}

static void describe_network(const sn_experiment *experiment, const sn_channel *channel, GString *text)
{
    const uint32_t mobiles = experiment->plan.nodes;
    const char *plural = channel->sites == 1 ? "" : "s";
    const uint32_t masts = sn_channel_masts(channel);
    if (channel->layout == SN_HEX && (channel->scattered || !channel->n_wrap_xy)) {
        g_string_append_printf(text, "%u mobiles and %u %ssite%s, %g m apart", mobiles, masts,
                               channel->n_wrap_xy ? "wrapped " : "", masts == 1 ? "" : "s", channel->size_m);
    } else if (channel->sectors > 1 && channel->layout == SN_HEX) {
        g_string_append_printf(text, "%u wrapped site%s, %g m apart, in %u sectors with %u mobiles each", masts,
                               masts == 1 ? "" : "s", channel->size_m, channel->sites, mobiles / channel->sites);
    } else if (channel->sectors > 1) {
        g_string_append_printf(text, "%u given mobiles and %u site%s of %u sectors", mobiles, masts,
                               masts == 1 ? "" : "s", channel->sectors);
    } else if (channel->layout == SN_HEX) {
        g_string_append_printf(text, "%u wrapped cell%s, %g m across, with %u mobiles each", channel->sites, plural,
                               channel->size_m, mobiles / channel->sites);
    } else if (channel->layout == SN_PAIRS) {
        g_string_append_printf(text, "%u pair%s in a square of %g m", mobiles, plural, channel->size_m);
    } else if (channel->random) {
        g_string_append_printf(text, "%u pair%s, with Gaussian coefficients drawn for each trial", mobiles, plural);
    } else if (channel->paired) {
        g_string_append_printf(text, "%u given pair%s", mobiles, plural);
    } else {
        g_string_append_printf(text, "%u given mobiles and %u site%s", mobiles, channel->sites, plural);
    }
    if (!channel->paired) {
        g_string_append_printf(text, "; %s %s", channel->in_cell > 0 ? "CDMA" : "orthogonal",
                               channel->downlink ? "downlink" : "uplink");
    }
}

void sn_describe_channel(const sn_experiment *experiment, const sn_channel *channel, GString *text)
{
    const size_t layers = channel->n_gains / ((size_t)experiment->plan.nodes * channel->sites);
    g_string_append(text, "Channel: ");
    describe_network(experiment, channel, text);
    if (channel->propagation) {
        g_string_append_printf(text, "; %s path loss", setting(experiment, "network.propagation.name"));
    }
    if (channel->antenna) {
        g_string_append_printf(text, "; %u-element antennas tilted down %g degrees", channel->antenna->elements,
                               channel->antenna->tilt_deg);
    }
    if (channel->propagation && channel->propagation->indoor_share > 0) {
        g_string_append_printf(text, "; %g%% indoors", 100 * channel->propagation->indoor_share);
    }
    if (layers > channel->steps && channel->steps > 1) {
        g_string_append_printf(text, "; %zu drops of %u matrices by slot", layers / channel->steps, channel->steps);
    } else if (layers > 1) {
        g_string_append_printf(text, "; %zu matrices by %s", layers, channel->step_slots ? "slot" : "drop");
    }
    if (channel->step_m > 0) {
        g_string_append_printf(text, "; moving at %s km/h", setting(experiment, "network.speed_kmh"));
    }
    if (sn_channel_is_rician(channel)) {
        const bool urban = channel->propagation && channel->propagation->breakpoint_per_m > 0;
        g_string_append_printf(text, "; Rician fading (K = %s dB%s)", setting(experiment, "network.fading.k_db"),
                               urban ? " on outdoor paths in sight" : "");
    } else if (channel->fading) {
        g_string_append(text, "; Rayleigh fading");
    }
    if (sn_channel_is_jakes(channel)) {
        g_string_append_printf(text, " with Jakes's spectrum and a Doppler shift of %.4g Hz", channel->doppler_hz);
    } else if (channel->fading) {
        g_string_append_printf(text, " with a Gauss-Markov correlation of %.6g from slot to slot",
                               channel->correlation);
    }
    g_string_append(text, ".\n");
}
