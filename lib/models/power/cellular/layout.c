/* `network.layout`: hexagonal cells, ad hoc pairs, or the user's positions. */
#include "formats/heading.h"
#include "math/scalar.h"
#include "models/power/cellular/cellular.h"

#include <math.h>
#include <stdlib.h>

enum { HEX, PAIRS, POSITIONS };
enum { MOST_MAP_KM = 1000 };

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
    for (int b = -rings; b <= rings; b++) {
        for (int a = -rings; a <= rings; a++) {
            if (abs(a + b) <= rings) {
                const int site = ((a + (3 * rings + 2) * b) % sites + sites) % sites;
                put_lattice_point(channel->site_xy + 2 * site, channel->size_m, a, b);
            }
        }
    }
    channel->sixth_turn = (uint32_t)(3 * rings + 2);
    channel->n_wrap_xy = 4;
    channel->wrap_xy = sn_new(scenario, double, 4);
    put_lattice_point(channel->wrap_xy, channel->size_m, rings + 1, rings);
    put_lattice_point(channel->wrap_xy + 2, channel->size_m, -rings, 2 * rings + 1);
}

/* Ring after ring, each begun beside the end of the last. */
static void place_in_spiral(sn_channel *channel)
{
    static const int directions[6][2] = {{0, 1}, {-1, 1}, {-1, 0}, {0, -1}, {1, -1}, {1, 0}};
    for (int ring = 1, site = 1; site < (int)channel->sites; ring++) {
        for (int step = 0, a = ring, b = -ring; step < 6 * ring && site < (int)channel->sites; step++, site++) {
            a += directions[step / ring][0];
            b += directions[step / ring][1];
            put_lattice_point(channel->site_xy + 2 * site, channel->size_m, a, b);
        }
    }
}

static size_t read_users(sn_scenario *scenario, sn_channel *channel)
{
    const size_t sectors = (size_t)sn_number_or(scenario, "network.layout.sectors", 1);
    channel->scattered = sn_has(scenario, "network.layout.users");
    channel->serves_cell =
        sn_has(scenario, "network.layout.served_by") && sn_choice(scenario, "network.layout.served_by") == 1;
    if (channel->serves_cell && sectors > 1) {
        sn_reject(scenario, "network.layout.served_by",
                  "a cell has several sectors to choose from; write served_by: best");
    }
    return channel->scattered ? (size_t)sn_number(scenario, "network.layout.users")
                              : channel->sites * sectors * (size_t)sn_number(scenario, "network.layout.users_per_cell");
}

static size_t read_hex(sn_scenario *scenario, sn_channel *channel)
{
    const bool counted = sn_has(scenario, "network.layout.cells");
    const bool wraps = sn_has(scenario, "network.layout.wrap") ? sn_flag(scenario, "network.layout.wrap") : !counted;
    if (wraps && counted) {
        sn_reject(scenario, "network.layout.cells",
                  "only whole rings can wrap round; give rings, or write wrap: false");
        return 0;
    }
    const int rings = counted ? 0 : (int)sn_number(scenario, "network.layout.rings");
    sn_default_cell_size(scenario);
    channel->layout = SN_HEX;
    channel->sites = (uint32_t)sn_number_or(scenario, "network.layout.cells", 3 * rings * (rings + 1) + 1);
    channel->size_m = sn_number(scenario, "network.layout.spacing_m");
    channel->nearest_m = sn_number(scenario, "network.layout.min_distance_m");
    if (2 * channel->nearest_m > channel->size_m) {
        sn_reject(
            scenario, "network.layout.min_distance_m",
            "network.layout.min_distance_m is %g, which leaves no room in cells %g m apart; keep it to %g or less",
            channel->nearest_m, channel->size_m, channel->size_m / 2);
    }
    channel->site_xy = sn_new(scenario, double, channel->n_site_xy = 2 * (size_t)channel->sites);
    if (wraps) {
        place_sites(scenario, channel, rings);
    } else {
        place_in_spiral(channel);
    }
    return read_users(scenario, channel);
}

static size_t read_pairs(sn_scenario *scenario, sn_channel *channel)
{
    channel->layout = SN_PAIRS;
    channel->paired = true;
    channel->sites = (uint32_t)sn_number(scenario, "network.layout.pairs");
    channel->size_m = sn_number(scenario, "network.layout.side_m");
    const sn_extent distance_m = sn_range(scenario, "network.layout.distance_m");
    channel->nearest_m = distance_m.low;
    channel->farthest_m = distance_m.high;
    channel->even_distance =
        sn_has(scenario, "network.layout.uniform_in") && sn_choice(scenario, "network.layout.uniform_in") == 1;
    channel->inside = sn_has(scenario, "network.layout.inside") && sn_flag(scenario, "network.layout.inside");
    if (channel->inside && !sn_pairs_fit_inside(channel)) {
        sn_reject(scenario, "network.layout.inside",
                  "pairs %g to %g m long do not all fit in a square of %g m; keep the least to half its side, and the "
                  "most to its side",
                  channel->nearest_m, channel->farthest_m, channel->size_m);
    }
    return channel->sites;
}

static sn_matrix *read_places(sn_scenario *scenario, const char *path, size_t count)
{
    sn_matrix *places = sn_numbers_as(scenario, path, SN_FORM_PLACES, count);
    if (places && (places->columns != 2 || places->layers != 1)) {
        sn_reject(scenario, path,
                  "%s has %zu numbers in a row; give a row of two, x and y in metres, for each, or a header that calls "
                  "two columns x and y, or lat and lon",
                  path, places->columns);
    }
    return sn_failed(scenario) ? NULL : places;
}

/* From longitude and latitude to metres east and north of the origin, by a stereographic projection. Within the
 * greatest distance allowed it stretches no length by over 0.7%. */
static void project(sn_scenario *scenario, const char *path, const double origin[2], sn_matrix *places)
{
    const double radian = SN_PI / 180;
    const double origin_sine = sn_sin(origin[1] * radian);
    const double origin_cosine = sn_cos(origin[1] * radian);
    for (size_t row = 0; row < places->rows && !sn_failed(scenario); row++) {
        double *place = places->values + 2 * row;
        const double longitude = (place[0] - origin[0]) * radian;
        const double sine = sn_sin(place[1] * radian);
        const double cosine = sn_cos(place[1] * radian);
        const double up = origin_sine * sine + origin_cosine * cosine * sn_cos(longitude);
        const double km = SN_EARTH_RADIUS_KM * sn_acos(CLAMP(up, -1, 1));
        if (fabs(place[1]) > 90 || fabs(place[0]) > 360) {
            sn_reject_at(scenario, sn_matrix_where(places, 2 * row),
                         "latitude %g and longitude %g are no place; write degrees, with a latitude from -90 to 90",
                         place[1], place[0]);
        } else if (km > MOST_MAP_KM) {
            sn_reject_at(scenario, sn_matrix_where(places, 2 * row),
                         "this place in %s is %.0f km from the first site, and a flat map holds to %d km; check which "
                         "column is the latitude, or keep one region",
                         path, km, MOST_MAP_KM);
        }
        const double scale_m = 2000 * SN_EARTH_RADIUS_KM / (1 + up);
        place[0] = scale_m * cosine * sn_sin(longitude);
        place[1] = scale_m * (origin_cosine * sine - origin_sine * cosine * sn_cos(longitude));
    }
}

/* Whether places with no unit can only be metres from the origin: neither its own degrees, nor on a national grid. */
static bool are_offsets(const sn_matrix *places, const double origin[2])
{
    const double near_deg = 10;
    for (const double *place = places->values; place < places->values + places->count; place += 2) {
        const bool east_first = fabs(place[0] - origin[0]) < near_deg && fabs(place[1] - origin[1]) < near_deg;
        const bool north_first = fabs(place[1] - origin[0]) < near_deg && fabs(place[0] - origin[1]) < near_deg;
        if (east_first || north_first || fmax(fabs(place[0]), fabs(place[1])) > 1e5) {
            return false;
        }
    }
    return true;
}

/* As mapping programs write degrees under X and Y: in metres, every place would be within a step of the origin. */
static bool look_like_degrees(const sn_matrix *places, const double origin[2])
{
    const double near = 2;
    const double size = fmax(fabs(origin[0]), fabs(origin[1]));
    bool alike = places->file && !places->unit && size > near && size <= 180;
    for (size_t i = 0; i < places->count; i++) {
        alike &= fabs(places->values[i] - origin[i % 2]) < near;
    }
    return alike;
}

static size_t read_positions(sn_experiment *experiment, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    channel->layout = SN_POSITIONS;
    channel->paired = sn_has(scenario, "network.layout.transmitters") || sn_has(scenario, "network.layout.receivers");
    const char *site_key = channel->paired ? "network.layout.transmitters" : "network.layout.sites";
    const char *mobile_key = channel->paired ? "network.layout.receivers" : "network.layout.mobiles";
    sn_matrix *sites = read_places(scenario, site_key, 0);
    sn_matrix *mobiles = read_places(scenario, mobile_key, sites && channel->paired ? sites->rows : 0);
    if (!sites || !mobiles) {
        return 0;
    }
    const double origin[] = {sites->values[0], sites->values[1]};
    if (sn_in_degrees(sites) ? !sn_in_degrees(mobiles) && !are_offsets(mobiles, origin) : sn_in_degrees(mobiles)) {
        sn_reject(scenario, mobile_key,
                  "%s is in degrees, but the other positions are not said to be; give both as files headed lat,lon, or "
                  "both in metres",
                  sn_in_degrees(sites) ? site_key : mobile_key);
    } else if (sn_in_degrees(sites)) {
        project(scenario, site_key, origin, sites);
        if (sn_in_degrees(mobiles)) {
            project(scenario, mobile_key, origin, mobiles);
        }
        sn_note(experiment,
                "%s holds latitudes and longitudes; every x and y is in metres east and north of its first row.",
                site_key);
    } else if (scenario->format != 1 && look_like_degrees(sites, origin) && look_like_degrees(mobiles, origin)) {
        sn_reject(scenario, site_key,
                  "as metres, all these positions would lie within 2 m of the first, so they may be degrees; head the "
                  "columns lon and lat, or x_m and y_m");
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
    if (mobiles <= SN_MAX_NODES && !sn_nodes_fit(experiment, mobiles, 0)) {
        return NULL;
    }
    sn_set_nodes(experiment, mobiles, "network.layout");
    channel->propagation = sn_read_propagation(scenario);
    sn_read_sectors(scenario, channel);
    return sn_failed(scenario) ? NULL : channel;
}
