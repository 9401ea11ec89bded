/* `network.layout`: wrapped hexagonal cells, ad hoc pairs, or the user's positions. */
#include "models/cellular/cellular.h"

#include <math.h>
#include <stdlib.h>

enum { HEX, PAIRS, POSITIONS };

static void put_lattice_point(double *xy, double spacing_m, int a, int b)
{
    xy[0] = spacing_m * (a + 0.5 * b);
    xy[1] = spacing_m * b * sqrt(0.75);
}

/* Site a + b w, where w turns by 60 degrees, has the number a + (3 R + 2) b modulo the count of sites. That is 0 for
 * the shifts of the wrap, so a move from one site to another adds the same to every site's number. */
static void place_sites(sn_scenario *scenario, sn_channel *channel, int rings)
{
    const int sites = (int)channel->sites;
    channel->n_site_xy = 2 * (size_t)sites;
    channel->site_xy = sn_new(scenario, double, channel->n_site_xy);
    for (int b = -rings; b <= rings; b++) {
        for (int a = -rings; a <= rings; a++) {
            if (abs(a + b) <= rings) {
                const int site = ((a + (3 * rings + 2) * b) % sites + sites) % sites;
                put_lattice_point(channel->site_xy + 2 * site, channel->size_m, a, b);
            }
        }
    }
    channel->n_wrap_xy = 4;
    channel->wrap_xy = sn_new(scenario, double, 4);
    put_lattice_point(channel->wrap_xy, channel->size_m, rings + 1, rings);
    put_lattice_point(channel->wrap_xy + 2, channel->size_m, -rings, 2 * rings + 1);
}

static size_t read_hex(sn_scenario *scenario, sn_channel *channel)
{
    const int rings = (int)sn_number(scenario, "network.layout.rings");
    sn_default_cell_size(scenario);
    channel->layout = SN_HEX;
    channel->sites = (uint32_t)(3 * rings * (rings + 1) + 1);
    channel->size_m = sn_number(scenario, "network.layout.spacing_m");
    channel->nearest_m = sn_number(scenario, "network.layout.min_distance_m");
    if (2 * channel->nearest_m > channel->size_m) {
        sn_reject(
            scenario, "network.layout.min_distance_m",
            "network.layout.min_distance_m is %g, which leaves no room in cells %g m apart; keep it to %g or less",
            channel->nearest_m, channel->size_m, channel->size_m / 2);
    }
    place_sites(scenario, channel, rings);
    return channel->sites * (size_t)sn_number(scenario, "network.layout.users_per_cell");
}

static size_t read_pairs(sn_scenario *scenario, sn_channel *channel)
{
    channel->layout = SN_PAIRS;
    channel->paired = true;
    channel->sites = (uint32_t)sn_number(scenario, "network.layout.pairs");
    channel->size_m = sn_number(scenario, "network.layout.side_m");
    sn_range(scenario, "network.layout.distance_m", &channel->nearest_m, &channel->farthest_m);
    return channel->sites;
}

static const sn_matrix *read_places(sn_scenario *scenario, const char *path)
{
    const sn_matrix *places = sn_numbers(scenario, path);
    if (places && (places->columns != 2 || places->layers != 1)) {
        sn_reject(scenario, path, "%s has %zu numbers in a row; give a row of two, x and y in metres, for each", path,
                  places->columns);
    }
    return sn_failed(scenario) ? NULL : places;
}

static size_t read_positions(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    channel->layout = SN_POSITIONS;
    channel->paired = sn_has(scenario, "network.layout.transmitters") || sn_has(scenario, "network.layout.receivers");
    const sn_matrix *sites =
        read_places(scenario, channel->paired ? "network.layout.transmitters" : "network.layout.sites");
    const sn_matrix *mobiles =
        read_places(scenario, channel->paired ? "network.layout.receivers" : "network.layout.mobiles");
    if (!sites || !mobiles) {
        return 0;
    }
    if (channel->paired && sites->rows != mobiles->rows) {
        sn_reject(scenario, "network.layout.receivers",
                  "there are %zu transmitters but %zu receivers; give one for each", sites->rows, mobiles->rows);
    }
    channel->sites = (uint32_t)sites->rows;
    channel->site_xy = sites->values;
    channel->n_site_xy = sites->count;
    channel->mobile_xy = mobiles->values;
    channel->n_mobile_xy = mobiles->count;
    experiment->labels = scenario->labels = mobiles->labels;
    return mobiles->rows;
}

sn_channel *sn_read_layout(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_channel *channel = sn_new_message(scenario, Channel, channel);
    const bool placed = sn_has(scenario, "network.layout.mobiles") || sn_has(scenario, "network.layout.receivers");
    sn_default(scenario, "network.layout.name", "%s",
               placed                                     ? "positions"
               : sn_has(scenario, "network.layout.pairs") ? "pairs"
                                                          : "hex");
    const int kind = sn_choice(scenario, "network.layout.name");
    const size_t mobiles = kind == HEX     ? read_hex(scenario, channel)
                           : kind == PAIRS ? read_pairs(scenario, channel)
                                           : read_positions(experiment, channel);
    sn_set_nodes(experiment, mobiles, "network.layout");
    channel->propagation = sn_read_propagation(scenario);
    return sn_failed(scenario) ? NULL : channel;
}
