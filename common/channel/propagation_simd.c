/* Mean gains from distance, line of sight and shadowing, for one mobile and a vector of sites at a time. */
#include "channel/drop.h"
#include "channel/gaussian.h"

#include <math.h>

#define SURE_SIGHT_M 18.0 /* TR 38.901, table 7.4.2-1 */

typedef struct outlook {
    const sn_propagation *law;
    sn_xy images[7]; /* of the mobile */
    size_t image_count;
    double kept[2]; /* the shadowing's correlation over one step, in sight and out of it */
} outlook;

SN_INLINE sn_vec squared_ground_m2(const outlook *from, sn_vec x, sn_vec y)
{
    sn_vec least = sn_splat(INFINITY);
    for (size_t i = 0; i < from->image_count; i++) {
        const sn_vec dx = x - from->images[i].x;
        const sn_vec dy = y - from->images[i].y;
        least = sn_min(least, dx * dx + dy * dy);
    }
    return sn_max(least, sn_splat(from->law->nearest_m * from->law->nearest_m));
}

/* A path keeps its draw as it moves, so it comes into sight as it shortens, and the share is right at every distance.
 */
SN_INLINE sn_mask in_sight(const sn_propagation *law, sn_vec ground_m2, sn_vec draw)
{
    if (law->sight_m == 0) {
        return sn_splat(law->hidden) == 0.0;
    }
    const sn_vec ground_m = sn_sqrt(ground_m2);
    const sn_vec sure = sn_min(SURE_SIGHT_M / ground_m, sn_splat(1));
    return draw < sure + (1.0 - sure) * sn_vexp(ground_m * (-1 / law->sight_m));
}

SN_INLINE sn_vec loss_db(const sn_propagation *law, sn_vec ground_m2, sn_mask sighted)
{
    const double *line = law->lines;
    const sn_vec decades = sn_vto_db(ground_m2 + law->height_m * law->height_m) * 0.05;
    const sn_vec clear = sn_select(ground_m2 <= law->breakpoint_m * law->breakpoint_m, line[0] + line[1] * decades,
                                   line[2] + line[3] * decades);
    return sn_select(sighted, clear, sn_max(clear, line[4] + line[5] * decades));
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

static outlook outlook_of(const sn_drop *drop, sn_xy at)
{
    outlook from = {.law = drop->channel->propagation};
    from.image_count = sn_wrap_images(drop->channel, from.images);
    for (size_t i = 0; i < from.image_count; i++) {
        from.images[i] = (sn_xy){at.x + from.images[i].x, at.y + from.images[i].y};
    }
    for (size_t i = 0; drop->time->step && i < 2; i++) {
        from.kept[i] = sn_exp(-drop->channel->step_m / from.law->decorrelation_m[i]);
    }
    return from;
}

void SN_SIMD(sn_propagate)(const sn_drop *drop, uint32_t mobile, size_t begin, size_t end, double *gain)
{
    const outlook from = outlook_of(drop, drop->mobiles[mobile].at);
    const sn_propagation *law = from.law;
    const uint32_t step = drop->time->step;
    const sn_vkey key = sn_vkey_of(drop->seed);
    const sn_ints trial = sn_splat_ints((int32_t)drop->time->trial);
    const sn_address all_sites = {drop->seed, SN_STREAM_SHADOWING, drop->time->trial, UINT32_MAX, step, mobile};
    const double common = law->site_correlation > 0 ? sqrt(law->site_correlation) * sn_draw_normal(all_sites) : 0;
    for (size_t first = begin; first < end; first += SN_INTS) {
        sn_ints site = sn_iota() + ((int32_t)first - (int32_t)drop->mobiles[mobile].shift);
        site += (site < 0) & (int32_t)drop->channel->sites;
        const sn_vdraws draws = sn_vdraw(&key, SN_STREAM_SHADOWING, trial, site, step, mobile);
        const sn_floats own =
            sn_radius_floats(sn_exponential_floats(draws.word[0]), (float)(1 - law->site_correlation)) *
            sn_direction_floats(draws.word[1]).re;
        const sn_words sight =
            law->sight_m > 0 ? sn_vdraw(&key, SN_STREAM_SIGHT, trial, site, 0, mobile).word[0] : (sn_words){0};
        for (int half = 0; half < 2; half++) {
            const size_t at = first + (size_t)half * SN_WIDTH;
            const sn_vec ground_m2 = squared_ground_m2(&from, sn_load(drop->site_x + at), sn_load(drop->site_y + at));
            const sn_mask sighted = in_sight(law, ground_m2, sn_vuniform(sight, half));
            const sn_vec shadow = shade(&from, drop->shadow ? drop->shadow + mobile * drop->width + at : NULL,
                                        step == 0, sighted, sn_floats_to_doubles(own, half) + common);
            sn_put(gain + at,
                   sn_vfrom_db(shadow * by_sight(sighted, law->shadowing_db) - loss_db(law, ground_m2, sighted)));
        }
    }
}
