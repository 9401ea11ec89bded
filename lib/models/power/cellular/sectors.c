/* `network.layout.sectors` and `network.antenna`. From here on each sector counts as a site. */
#include "models/power/cellular/cellular.h"

#include <math.h>

static double *read_azimuths(sn_scenario *scenario, const sn_channel *channel, const char *path, bool by_compass)
{
    const uint32_t sectors = channel->sectors;
    const sn_matrix *given = sn_numbers(scenario, path);
    if (!given) {
        return NULL;
    }
    const bool is_list = given->rows == 1 || given->columns == 1;
    const bool by_site = given->count == channel->sites && (is_list || given->columns == sectors);
    if (given->count != 1 && !(given->count == sectors && is_list) && !by_site) {
        sn_reject(scenario, path,
                  "%s is %zu by %zu, for %u sites with network.layout.sectors: %u; give one angle, a list of one for "
                  "each sector, or such a row for each site",
                  path, given->rows, given->columns, sn_channel_masts(channel), sectors);
        return NULL;
    }
    double *azimuth_deg = sn_new(scenario, double, channel->sites);
    for (uint32_t site = 0; site < channel->sites; site++) {
        const double angle_deg =
            given->values[site % given->count] + (given->count == 1 ? 360.0 * (site % sectors) / sectors : 0);
        azimuth_deg[site] = fmod((by_compass ? 90 - angle_deg : angle_deg) + 720, 360);
    }
    return azimuth_deg;
}

/* Wrapped cells get equal loads only if the world looks the same from every sector. */
static void check_symmetry(sn_scenario *scenario, const sn_channel *channel, const char *path)
{
    const double *azimuth_deg = channel->antenna->azimuth_deg;
    if (6 % channel->sectors != 0) {
        sn_reject(
            scenario, "network.layout.sectors",
            "network.layout.sectors is %u, but hexagonal sites take 1, 2, 3 or 6; for others, list your own sites",
            channel->sectors);
    }
    for (uint32_t site = 0; site < channel->sites && !sn_failed(scenario); site++) {
        const double even_deg = azimuth_deg[0] + 360.0 * (site % channel->sectors) / channel->sectors;
        if (fabs(remainder(azimuth_deg[site] - even_deg, 360)) > 1e-9) {
            sn_reject(scenario, path,
                      "hexagonal sites are all alike, with sectors evenly spaced anticlockwise; give only the first "
                      "sector's angle, as azimuth_deg, or list your own sites");
        }
    }
}

static void face_sectors(sn_scenario *scenario, sn_channel *channel)
{
    const bool by_compass = sn_has(scenario, "network.layout.bearing_deg");
    const char *path = by_compass ? "network.layout.bearing_deg" : "network.layout.azimuth_deg";
    if (by_compass && sn_has(scenario, "network.layout.azimuth_deg")) {
        sn_reject(scenario, path, "azimuth_deg and bearing_deg both say where sectors face; keep one");
    }
    sn_default(scenario, path, "30");
    sn_antenna *antenna = channel->antenna;
    antenna->beamwidth_deg = sn_number(scenario, "network.antenna.beamwidth_deg");
    antenna->azimuth_deg = read_azimuths(scenario, channel, path, by_compass);
    antenna->n_azimuth_deg = antenna->azimuth_deg ? channel->sites : 0;
    if (antenna->azimuth_deg && channel->layout == SN_HEX) {
        check_symmetry(scenario, channel, path);
    }
}

static void split_sites(sn_scenario *scenario, sn_channel *channel)
{
    const double *mast_xy = channel->site_xy;
    channel->sites *= channel->sectors;
    channel->site_xy = sn_new(scenario, double, channel->n_site_xy = 2 * (size_t)channel->sites);
    for (size_t i = 0; i < channel->n_site_xy; i++) {
        channel->site_xy[i] = mast_xy[i / 2 / channel->sectors * 2 + i % 2];
    }
}

void sn_read_sectors(sn_scenario *scenario, sn_channel *channel)
{
    if (channel->paired || sn_failed(scenario)) {
        return;
    }
    channel->sectors = (uint32_t)sn_number_or(scenario, "network.layout.sectors", 1);
    const bool directed = channel->sectors > 1 || sn_has(scenario, "network.layout.azimuth_deg") ||
                          sn_has(scenario, "network.layout.bearing_deg");
    if (sn_failed(scenario) || (!directed && !sn_has(scenario, "network.antenna"))) {
        return;
    }
    split_sites(scenario, channel);
    sn_read_heights(scenario, channel->propagation);
    sn_antenna *antenna = channel->antenna = sn_new_message(scenario, Antenna, antenna);
    antenna->elements = (uint32_t)sn_number(scenario, "network.antenna.elements");
    antenna->tilt_deg = sn_number(scenario, "network.antenna.tilt_deg");
    antenna->gain_dbi = sn_number(scenario, "network.antenna.gain_dbi");
    antenna->vertical_beamwidth_deg = sn_number(scenario, "network.antenna.vertical_beamwidth_deg");
    antenna->beamwidth_deg = 360;
    if (directed) {
        face_sectors(scenario, channel);
    }
}
