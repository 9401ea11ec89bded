#include "channel/channel.h"

#include "channel/jakes.h"

uint32_t sn_channel_transmitters(const sn_channel *channel)
{
    uint32_t most = 0;
    for (uint32_t resource = 0; resource < sn_channel_resources(channel); resource++) {
        most = SN_MAX(most, channel->member_start[resource + 1] - channel->member_start[resource]);
    }
    return channel->downlink ? channel->sites : most;
}

static bool resources_hold(const sn_channel *channel, uint32_t mobiles)
{
    if (channel->n_resource != mobiles || channel->n_members != mobiles || channel->n_member_start < 2 ||
        (uint64_t)channel->sites * (channel->n_member_start - 1) > SN_MAX_CELLS) {
        return false;
    }
    const uint32_t resources = sn_channel_resources(channel);
    bool holds = channel->member_start[resources] == mobiles;
    for (uint32_t resource = 0; resource < resources; resource++) {
        holds &= channel->member_start[resource] <= channel->member_start[resource + 1];
    }
    for (uint32_t mobile = 0; mobile < mobiles; mobile++) {
        holds &= channel->resource[mobile] < resources && channel->members[mobile] < mobiles &&
                 (!channel->n_serving || channel->serving[mobile] < channel->sites);
    }
    for (uint32_t mobile = 0; channel->even_load && mobile < mobiles; mobile++) {
        holds &= channel->resource[mobile] == mobile % resources &&
                 channel->member_start[mobile % resources] == mobile % resources * channel->sites;
    }
    return holds && (!channel->even_load || (uint64_t)channel->sites * resources == mobiles);
}

static bool layout_holds(const sn_channel *channel, uint32_t mobiles)
{
    const sn_propagation *law = channel->propagation;
    const bool propagates = law && law->n_lines == 6 && law->n_shadowing_db == 2 && law->n_decorrelation_m == 2 &&
                            (!(law->indoor_share > 0) || law->n_wall_db == 2);
    const bool has_sites = channel->n_site_xy == 2 * (size_t)channel->sites;
    switch (channel->layout) {
    case SN_GIVEN:
        if (channel->random) {
            return channel->paired && !channel->n_gains;
        }
        return channel->n_gains && channel->n_gains % ((size_t)mobiles * channel->sites) == 0 && channel->steps &&
               channel->n_gains / ((size_t)mobiles * channel->sites) % channel->steps == 0;
    case SN_HEX:
        return propagates && has_sites && (channel->n_wrap_xy == 4 || (!channel->n_wrap_xy && !channel->even_load)) &&
               (channel->scattered || mobiles % channel->sites == 0) && channel->size_m > 0 &&
               channel->size_m < 1e100 && channel->nearest_m >= 0 && 2 * channel->nearest_m <= channel->size_m;
    case SN_PAIRS:
        return propagates && channel->paired && (!channel->inside || sn_pairs_fit_inside(channel));
    case SN_POSITIONS:
        return propagates && has_sites && channel->n_mobile_xy == 2 * (size_t)mobiles;
    default:
        return false;
    }
}

static bool sectors_hold(const sn_channel *channel)
{
    const sn_antenna *antenna = channel->antenna;
    if (!antenna) {
        return sn_channel_sectors(channel) == 1;
    }
    return !channel->paired && channel->layout != SN_GIVEN && channel->sites % sn_channel_sectors(channel) == 0 &&
           (!antenna->n_azimuth_deg || antenna->n_azimuth_deg == channel->sites);
}

static bool fading_holds(const sn_channel *channel)
{
    return !sn_channel_is_jakes(channel) || (channel->n_prediction == SN_JAKES_PREDICTION_LENGTH &&
                                             channel->n_interpolation == SN_JAKES_INTERPOLATION_LENGTH &&
                                             channel->samples_per_slot >= 0 && channel->samples_per_slot <= 1);
}

bool sn_channel_holds(const sn_channel *channel, uint32_t mobiles)
{
    return channel && channel->sites && (!channel->random || channel->layout == SN_GIVEN) &&
           channel->n_spreading == mobiles && (!channel->n_serving || channel->n_serving == mobiles) &&
           (!channel->n_heading || channel->n_heading == mobiles) && resources_hold(channel, mobiles) &&
           (!channel->paired || (channel->downlink && channel->sites == mobiles && channel->n_member_start == 2)) &&
           layout_holds(channel, mobiles) && sectors_hold(channel) && fading_holds(channel);
}
