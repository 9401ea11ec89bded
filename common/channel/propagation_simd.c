/* Mean gains from distance, line of sight, shadowing, walls and antennas, for one mobile and a vector of masts at a
 * time. */
#include "channel/antenna.h"
#include "channel/gaussian.h"
#include "channel/path_loss.h"

#include <math.h>

/* What one mobile's paths share. */
typedef struct outlook {
    sn_path_law own;
    sn_loss_lines lines; /* of those that the ground reflects */
    sn_xy images[7];     /* of the mobile */
    size_t image_count;
    double kept[2]; /* the shadowing's correlation over one step, in sight and out of it */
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

/* A path keeps its draw as it moves, so it comes into sight as it shortens, and the share is right at every distance.
 */
SN_INLINE sn_mask in_sight(const sn_path_law *own, sn_vec ground_m2, sn_vec draw)
{
    if (own->law->sight_m == 0) {
        return sn_splat(own->law->hidden) == 0.0;
    }
    const sn_vec outdoors_m = sn_outdoors_m(own, ground_m2);
    /* The chance is less than exp(-x) above its sure part, and exp(-x) < 5 / x^4. That settles most draws. */
    const sn_vec sure = SN_SURE_SIGHT_M / outdoors_m;
    const sn_vec inverse_x = sure * (own->law->sight_m / SN_SURE_SIGHT_M);
    const sn_vec most = sure + 5.0 * (inverse_x * inverse_x) * (inverse_x * inverse_x);
    if (own->high_factor == 0 && !sn_any((draw >= sure) & (draw <= most))) {
        return draw < sure;
    }
    const sn_vec chance = sn_sight_chance(own, outdoors_m);
    return draw < (own->high_factor > 0 ? chance * (1.0 + sn_high_term(own, outdoors_m)) : chance);
}

/* What reflects a path is 1 m high, or for a high user perhaps one of 12, 15... m, below both ends. */
SN_INLINE sn_loss_lines lines_for(const outlook *from, sn_vec ground_m2, const sn_vdraws *draws, int half)
{
    const sn_path_law *own = &from->own;
    const double choices = floor((SN_MIN(own->mobile->height_m, own->law->site_height_m) - 1.5 - 12) / 3) + 1;
    if (own->high_factor == 0 || choices < 1) {
        return from->lines;
    }
    const sn_vec raised_m = 12.0 + 3.0 * sn_to_doubles(sn_vbelow(draws->word[2], (uint32_t)choices), half);
    const sn_mask low = sn_vuniform(draws->word[1], half) * (1.0 + sn_high_term(own, sn_sqrt(ground_m2))) < 1.0;
    return sn_lines_over(own, sn_select(low, sn_splat(1), raised_m));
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

static outlook outlook_of(const sn_drop *drop, uint32_t index)
{
    const sn_mobile *mobile = &drop->mobiles[index];
    const sn_channel *channel = drop->channel;
    const sn_propagation *law = channel->propagation;
    outlook from = {.own = sn_path_law_of(drop, index)};
    from.lines = sn_lines_over(&from.own, sn_splat(1));
    from.image_count = sn_wrap_images(channel, from.images);
    for (size_t i = 0; i < from.image_count; i++) {
        from.images[i] = (sn_xy){mobile->at.x + from.images[i].x, mobile->at.y + from.images[i].y};
    }
    for (size_t i = 0; i < 2; i++) {
        const double decorrelation_m = mobile->indoor ? law->indoor_decorrelation_m : law->decorrelation_m[i];
        from.kept[i] = drop->time->step ? sn_exp(-channel->step_m / decorrelation_m) : 0;
    }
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
    const double above_m = from->own.law->site_height_m - from->own.mobile->height_m;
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
    const outlook from = outlook_of(drop, mobile);
    const sn_propagation *law = from.own.law;
    const uint32_t masts = sn_channel_masts(channel);
    const uint32_t step = drop->time->step;
    const sn_vkey key = sn_vkey_of(drop->seed);
    const sn_ints trial = sn_splat_ints((int32_t)drop->time->trial);
    end = SN_MIN(end, masts);
    for (size_t first = begin; first < end; first += SN_INTS) {
        const sn_ints mast = drawn_masts(from.own.mobile, first, masts);
        const sn_vdraws draws = sn_vdraw(&key, SN_STREAM_SHADOWING, trial, mast, step, mobile);
        const sn_floats own =
            sn_radius_floats(sn_exponential_floats(draws.word[0]), (float)(1 - law->site_correlation)) *
            sn_direction_floats(draws.word[1]).re;
        const sn_vdraws sight = law->sight_m > 0 || from.own.high_factor > 0
                                    ? sn_vdraw(&key, SN_STREAM_SIGHT, trial, mast, 0, mobile)
                                    : (sn_vdraws){0};
        for (int half = 0; half < 2 && first + (size_t)half * SN_WIDTH < end; half++) {
            const size_t at = first + (size_t)half * SN_WIDTH;
            const offset to = channel->antenna
                                  ? offset_from(&from, load_sector(channel, drop->site_x, at, 0),
                                                load_sector(channel, drop->site_y, at, 0), true)
                                  : offset_from(&from, sn_load(drop->site_x + at), sn_load(drop->site_y + at), false);
            const sn_vec ground_m2 = sn_max(to.squared, sn_splat(law->nearest_m * law->nearest_m));
            const sn_mask sighted = in_sight(&from.own, ground_m2, sn_vuniform(sight.word[0], half));
            const sn_vec shadow = shade(&from, drop->shadow ? drop->shadow + mobile * drop->width + at : NULL,
                                        step == 0, sighted, sn_floats_to_doubles(own, half) + from.own.common);
            const sn_loss_lines lines = lines_for(&from, ground_m2, &sight, half);
            const sn_vec path_db =
                shadow * by_sight(sighted, from.own.shadowing_db) - sn_loss_db(&from.own, &lines, ground_m2, sighted);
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
