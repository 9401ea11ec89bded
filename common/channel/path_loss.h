/* The loss and the chance of a line of sight at a vector of distances from one mobile (TR 38.901, clause 7.4). */
#pragma once

#include "channel/drop.h"
#include "math/random.h"
#include "math/vec_math.h"

#include <math.h>

#define SN_SURE_SIGHT_M 18.0 /* table 7.4.2-1 */
#define SN_HIGH_USER_M 13.0
#define SN_HIGH_TERM_PEAK_M 450.0

/* The law as it applies to one mobile, at its height and behind its walls. */
typedef struct sn_path_law {
    const sn_propagation *law;
    const sn_mobile *mobile;
    double shadowing_db[2]; /* in sight and out of it */
    double common;          /* the part of the shadowing, in standard deviations, that all its paths share */
    bool own_lines;         /* the law's lines are not those for its height */
    double height_m;        /* of the masts above it */
    double high_factor;     /* the part of uma's C(d, h) that follows from its height */
} sn_path_law;

static inline sn_path_law sn_path_law_of(const sn_drop *drop, uint32_t index)
{
    const sn_propagation *law = drop->channel->propagation;
    const sn_mobile *mobile = &drop->mobiles[index];
    sn_path_law own = {.law = law, .mobile = mobile};
    for (size_t i = 0; i < 2; i++) {
        own.shadowing_db[i] = mobile->indoor ? law->indoor_shadowing_db : law->shadowing_db[i];
    }
    const sn_address all_sites = {drop->seed, SN_STREAM_SHADOWING, drop->time->trial,
                                  UINT32_MAX, drop->time->step,    index};
    own.common = law->site_correlation > 0 ? sqrt(law->site_correlation) * sn_draw_normal(all_sites) : 0;
    if (law->high_users && mobile->height_m > SN_HIGH_USER_M) {
        const double tens = (mobile->height_m - SN_HIGH_USER_M) / 10;
        own.high_factor = tens * sqrt(tens);
    }
    own.own_lines = law->breakpoint_per_m > 0 && (mobile->indoor || own.high_factor > 0);
    own.height_m = own.own_lines ? law->site_height_m - mobile->height_m : law->height_m;
    return own;
}

/* C(d, h) in the notes to table 7.4.1-1. It rises up to SN_HIGH_TERM_PEAK_M, and falls beyond. */
SN_INLINE sn_vec sn_high_term(const sn_path_law *own, sn_vec ground_m)
{
    const sn_vec hundreds = ground_m * 0.01;
    const sn_vec term = own->high_factor * 1.25 * hundreds * hundreds * hundreds * sn_vexp(ground_m * (-1.0 / 150));
    return sn_select(ground_m > SN_SURE_SIGHT_M, term, sn_splat(0));
}

SN_INLINE sn_vec sn_outdoors_m(const sn_path_law *own, sn_vec ground_m2)
{
    return sn_max(sn_sqrt(ground_m2) - own->mobile->depth_m, sn_splat(1));
}

/* For a low user; it falls with distance. A high user's is 1 + sn_high_term times this. */
SN_INLINE sn_vec sn_sight_chance(const sn_path_law *own, sn_vec outdoors_m)
{
    const sn_vec sure = sn_min(SN_SURE_SIGHT_M / outdoors_m, sn_splat(1));
    return sure + (1.0 - sure) * sn_vexp(outdoors_m * (-1 / own->law->sight_m));
}

/* Lines that hold for a vector of paths. */
typedef struct sn_loss_lines {
    sn_vec breakpoint_m, far_db;
    double hidden_db;
} sn_loss_lines;

/* `base_m` is the height of what reflects each path. The higher that is, the nearer the breakpoint and so the greater
 * the loss. */
SN_INLINE sn_loss_lines sn_lines_over(const sn_path_law *own, sn_vec base_m)
{
    const sn_propagation *law = own->law;
    if (!own->own_lines) {
        return (sn_loss_lines){sn_splat(law->breakpoint_m), sn_splat(law->lines[2]), law->lines[4]};
    }
    const sn_vec breakpoint_m =
        law->breakpoint_per_m * (law->site_height_m - base_m) * (own->mobile->height_m - base_m);
    const sn_vec breakpoint_db = sn_vto_db(breakpoint_m * breakpoint_m + own->height_m * own->height_m);
    return (sn_loss_lines){.breakpoint_m = breakpoint_m,
                           .far_db = law->lines[0] - 0.1 * law->breakpoint_db * breakpoint_db,
                           .hidden_db =
                               law->lines[4] - law->hidden_height_db * (own->mobile->height_m - law->mobile_height_m)};
}

/* It rises with distance. */
SN_INLINE sn_vec sn_loss_db(const sn_path_law *own, const sn_loss_lines *lines, sn_vec ground_m2, sn_mask sighted)
{
    const double *line = own->law->lines;
    const sn_vec decades = sn_vto_db(ground_m2 + own->height_m * own->height_m) * 0.05;
    const sn_vec clear = sn_select(ground_m2 <= lines->breakpoint_m * lines->breakpoint_m, line[0] + line[1] * decades,
                                   lines->far_db + line[3] * decades);
    return sn_select(sighted, clear, sn_max(clear, lines->hidden_db + line[5] * decades)) + own->mobile->wall_db;
}
