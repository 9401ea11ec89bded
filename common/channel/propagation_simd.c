/* Mean gains from distance, line of sight, shadowing, walls and antennas, for one mobile and a vector of masts at a
 * time. */
#include "channel/antenna.h"
#include "channel/drop.h"
#include "channel/gaussian.h"

#include <math.h>

/* What one mobile's paths share. */
typedef struct outlook {
    const sn_propagation *law;
    const sn_mobile *mobile;
    sn_xy images[7]; /* of the mobile */
    size_t image_count;
    double shadowing_db[2]; /* in sight and out of it, like the next */
    double kept[2];         /* the shadowing's correlation over one step */
    bool own_lines;         /* the law's lines are not those for its height */
    double height_m;        /* of the masts above it, for the path loss */
    double high_factor;     /* the part of uma's C(d, h) that follows from its height */
    double tilt_sine;
} outlook;

typedef struct offset {
    sn_vec x, y, squared; /* from masts to the mobile's nearest image */
} offset;

SN_INLINE offset offset_from(const outlook *from, sn_vec x, sn_vec y, bool directed)
{
    offset least = {.squared = sn_splat(INFINITY)};
    for (size_t i = 0; i < from->image_count; i++) {
        const sn_vec dx = from->images[i].x - x;
        const sn_vec dy = from->images[i].y - y;
        const sn_vec squared = dx * dx + dy * dy;
        if (directed) {
            least.x = sn_select(squared < least.squared, dx, least.x);
            least.y = sn_select(squared < least.squared, dy, least.y);
        }
        least.squared = sn_min(least.squared, squared);
    }
    return least;
}

/* C(d, h) in the notes to TR 38.901's table 7.4.1-1. */
SN_INLINE sn_vec high_term(const outlook *from, sn_vec ground_m)
{
    const sn_vec hundreds = ground_m * 0.01;
    const sn_vec term = from->high_factor * 1.25 * hundreds * hundreds * hundreds * sn_vexp(ground_m * (-1.0 / 150));
    return sn_select(ground_m > SN_SURE_SIGHT_M, term, sn_splat(0));
}

/* A path keeps its draw as it moves, so it comes into sight as it shortens, and the share is right at every distance.
 */
SN_INLINE sn_mask in_sight(const outlook *from, sn_vec ground_m2, sn_vec draw)
{
    const sn_propagation *law = from->law;
    if (law->sight_m == 0) {
        return sn_splat(law->hidden) == 0.0;
    }
    const sn_vec outdoors_m = sn_max(sn_sqrt(ground_m2) - from->mobile->depth_m, sn_splat(1));
    const sn_vec sure = sn_min(SN_SURE_SIGHT_M / outdoors_m, sn_splat(1));
    const sn_vec chance = sure + (1.0 - sure) * sn_vexp(outdoors_m * (-1 / law->sight_m));
    return draw < (from->high_factor > 0 ? chance * (1.0 + high_term(from, outdoors_m)) : chance);
}

/* The height of what reflects a path: 1 m, or for a high user perhaps one of 12, 15... m, below both ends. */
SN_INLINE sn_vec environment_m(const outlook *from, sn_vec ground_m2, const sn_vdraws *draws, int half)
{
    const double choices = floor((fmin(from->mobile->height_m, from->law->site_height_m) - 1.5 - 12) / 3) + 1;
    if (from->high_factor == 0 || choices < 1) {
        return sn_splat(1);
    }
    const sn_vec raised_m = 12.0 + 3.0 * sn_to_doubles(sn_vbelow(draws->word[2], (uint32_t)choices), half);
    const sn_mask low = sn_vuniform(draws->word[1], half) * (1.0 + high_term(from, sn_sqrt(ground_m2))) < 1.0;
    return sn_select(low, sn_splat(1), raised_m);
}

SN_INLINE sn_vec loss_db(const outlook *from, sn_vec ground_m2, sn_mask sighted, const sn_vdraws *draws, int half)
{
    const sn_propagation *law = from->law;
    const double *line = law->lines;
    const double height_m2 = from->height_m * from->height_m;
    sn_vec breakpoint_m = sn_splat(law->breakpoint_m);
    sn_vec far_db = sn_splat(line[2]);
    double hidden_db = line[4];
    if (from->own_lines) {
        const sn_vec base_m = environment_m(from, ground_m2, draws, half);
        breakpoint_m = law->breakpoint_per_m * (law->site_height_m - base_m) * (from->mobile->height_m - base_m);
        far_db = line[0] - 0.1 * law->breakpoint_db * sn_vto_db(breakpoint_m * breakpoint_m + height_m2);
        hidden_db -= law->hidden_height_db * (from->mobile->height_m - law->mobile_height_m);
    }
    const sn_vec decades = sn_vto_db(ground_m2 + height_m2) * 0.05;
    const sn_vec clear =
        sn_select(ground_m2 <= breakpoint_m * breakpoint_m, line[0] + line[1] * decades, far_db + line[3] * decades);
    return sn_select(sighted, clear, sn_max(clear, hidden_db + line[5] * decades)) + from->mobile->wall_db;
}

SN_INLINE sn_vec by_sight(sn_mask sighted, const double values[2])
{
    return sn_select(sighted, sn_splat(values[0]), sn_splat(values[1]));
}

SN_INLINE sn_vec shade(const outlook *from, float *state, bool first, sn_mask sighted, sn_vec fresh)
{
    if (!state) {
        return fresh;
    }
    const sn_vec kept = by_sight(sighted, from->kept);
    sn_vec before = {0};
    for (int i = 0; i < SN_WIDTH; i++) {
        before[i] = state[i];
    }
    const sn_vec now = first ? fresh : kept * before + sn_sqrt(1.0 - kept * kept) * fresh;
    for (int i = 0; i < SN_WIDTH; i++) {
        state[i] = (float)now[i];
    }
    return now;
}

static outlook outlook_of(const sn_drop *drop, const sn_mobile *mobile)
{
    const sn_channel *channel = drop->channel;
    const sn_propagation *law = channel->propagation;
    outlook from = {.law = law, .mobile = mobile};
    from.image_count = sn_wrap_images(channel, from.images);
    for (size_t i = 0; i < from.image_count; i++) {
        from.images[i] = (sn_xy){mobile->at.x + from.images[i].x, mobile->at.y + from.images[i].y};
    }
    for (size_t i = 0; i < 2; i++) {
        const double decorrelation_m = mobile->indoor ? law->indoor_decorrelation_m : law->decorrelation_m[i];
        from.kept[i] = drop->time->step ? sn_exp(-channel->step_m / decorrelation_m) : 0;
        from.shadowing_db[i] = mobile->indoor ? law->indoor_shadowing_db : law->shadowing_db[i];
    }
    if (law->high_users && mobile->height_m > SN_HIGH_USER_M) {
        const double tens = (mobile->height_m - SN_HIGH_USER_M) / 10;
        from.high_factor = tens * sqrt(tens);
    }
    from.own_lines = law->breakpoint_per_m > 0 && (mobile->indoor || from.high_factor > 0);
    from.height_m = from.own_lines ? law->site_height_m - mobile->height_m : law->height_m;
    from.tilt_sine = channel->antenna ? sn_sin(channel->antenna->tilt_deg * SN_DEGREE) : 0;
    return from;
}

/* The masts whose draws a mobile uses for those from `first` on. */
SN_INLINE sn_ints drawn_masts(const sn_mobile *mobile, size_t first, uint32_t masts)
{
    sn_ints mast = sn_iota() + ((int32_t)first - (int32_t)mobile->shift);
    mast += (mast < 0) & (int32_t)masts;
    for (int i = 0; mobile->turn > 1 && i < SN_INTS; i++) {
        mast[i] = (int32_t)((uint32_t)mast[i] * mobile->turn % masts);
    }
    return mast;
}

/* From an array by site, one sector's values for the masts from `first` on. The last mast stands in for any beyond. */
SN_INLINE sn_vec load_sector(const sn_channel *channel, const double *by_site, size_t first, uint32_t sector)
{
    const size_t sectors = sn_channel_sectors(channel);
    sn_vec values = {0};
    for (size_t i = 0; i < SN_WIDTH; i++) {
        values[i] = by_site[SN_MIN((first + i) * sectors, channel->sites - sectors) + sector];
    }
    return values;
}

/* Gives each sector of the masts from `first` on the path's gain times its antenna's. */
SN_INLINE void put_sectors(const sn_channel *channel, const outlook *from, offset to, sn_vec path_db, size_t first,
                           double *gain)
{
    const sn_antenna *antenna = channel->antenna;
    const uint32_t sectors = sn_channel_sectors(channel);
    const double above_m = from->law->site_height_m - from->mobile->height_m;
    const sn_vec sine = above_m / sn_sqrt(to.squared + (above_m * above_m + 1e-12));
    const sn_elevation elevation = sn_elevation_at(antenna, sn_clamp(sine, sn_splat(-1), sn_splat(1)), from->tilt_sine);
    const sn_vec towards_deg = SN_SLEEF(atan2, u35)(to.y, to.x) / SN_DEGREE;
    for (uint32_t sector = 0; sector < sectors; sector++) {
        const sn_vec off_deg = antenna->n_azimuth_deg
                                   ? towards_deg - load_sector(channel, antenna->azimuth_deg, first, sector)
                                   : sn_splat(0);
        const sn_vec gains = sn_vfrom_db(path_db + sn_element_dbi(antenna, elevation, off_deg)) * elevation.column;
        for (size_t i = 0; i < SN_WIDTH && (first + i) * sectors < channel->sites; i++) {
            gain[(first + i) * sectors + sector] = gains[i];
        }
    }
}

/* No path through a wall has a steady part. */
SN_INLINE void put_sight(const sn_drop *drop, uint32_t mobile, size_t first, sn_mask sighted)
{
    const size_t sectors = sn_channel_sectors(drop->channel);
    bool *sight = drop->sight + (drop->table ? mobile * drop->width : 0);
    for (size_t site = first * sectors; site < SN_MIN((first + SN_WIDTH) * sectors, drop->channel->sites); site++) {
        sight[site] = sighted[site / sectors - first] && !drop->mobiles[mobile].indoor;
    }
}

void SN_SIMD(sn_propagate)(const sn_drop *drop, uint32_t mobile, size_t begin, size_t end, double *gain)
{
    const sn_channel *channel = drop->channel;
    const outlook from = outlook_of(drop, &drop->mobiles[mobile]);
    const sn_propagation *law = from.law;
    const uint32_t masts = sn_channel_masts(channel);
    const uint32_t step = drop->time->step;
    const sn_vkey key = sn_vkey_of(drop->seed);
    const sn_ints trial = sn_splat_ints((int32_t)drop->time->trial);
    const sn_address all_sites = {drop->seed, SN_STREAM_SHADOWING, drop->time->trial, UINT32_MAX, step, mobile};
    const double common = law->site_correlation > 0 ? sqrt(law->site_correlation) * sn_draw_normal(all_sites) : 0;
    for (size_t first = begin; first < SN_MIN(end, masts); first += SN_INTS) {
        const sn_ints mast = drawn_masts(from.mobile, first, masts);
        const sn_vdraws draws = sn_vdraw(&key, SN_STREAM_SHADOWING, trial, mast, step, mobile);
        const sn_floats own =
            sn_radius_floats(sn_exponential_floats(draws.word[0]), (float)(1 - law->site_correlation)) *
            sn_direction_floats(draws.word[1]).re;
        const sn_vdraws sight = law->sight_m > 0 || from.high_factor > 0
                                    ? sn_vdraw(&key, SN_STREAM_SIGHT, trial, mast, 0, mobile)
                                    : (sn_vdraws){0};
        for (int half = 0; half < 2 && first + (size_t)half * SN_WIDTH < masts; half++) {
            const size_t at = first + (size_t)half * SN_WIDTH;
            const offset to = channel->antenna
                                  ? offset_from(&from, load_sector(channel, drop->site_x, at, 0),
                                                load_sector(channel, drop->site_y, at, 0), true)
                                  : offset_from(&from, sn_load(drop->site_x + at), sn_load(drop->site_y + at), false);
            const sn_vec ground_m2 = sn_max(to.squared, sn_splat(law->nearest_m * law->nearest_m));
            const sn_mask sighted = in_sight(&from, ground_m2, sn_vuniform(sight.word[0], half));
            const sn_vec shadow = shade(&from, drop->shadow ? drop->shadow + mobile * drop->width + at : NULL,
                                        step == 0, sighted, sn_floats_to_doubles(own, half) + common);
            const sn_vec path_db =
                shadow * by_sight(sighted, from.shadowing_db) - loss_db(&from, ground_m2, sighted, &sight, half);
            if (channel->antenna) {
                put_sectors(channel, &from, to, path_db, at, gain);
            } else {
                sn_put(gain + at, sn_vfrom_db(path_db));
            }
            if (drop->sight) {
                put_sight(drop, mobile, at, sighted);
            }
        }
    }
}
