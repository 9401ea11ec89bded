/* The bounds here have margins for rounding. They only choose which paths propagation_simd.c works out, so
 * no result depends on their last bits. */
#include "channel/gaussian.h"
#include "channel/path_loss.h"
#include "channel/site_grid.h"
#include "math/scalar.h"
#include "math/vec_random.h"
#include "plan/grid.h"

#include <math.h>
#include <stdlib.h>

#define LARGEST_EXPONENTIAL 21.5 /* of sn_exponential_floats: 31 ln 2 */

enum { NO_DRAW = -1 };

/* What a path's own shadowing must reach, in the ring being searched, for it to be among the strongest. */
typedef struct need {
    float db, sd_db;
    int32_t draw; /* the largest, halved, that could give so much */
} need;

static const need ANY_PATH = {.db = -INFINITY, .draw = INT32_MAX};
static const need NO_PATH = {.db = INFINITY, .draw = NO_DRAW};

typedef struct search {
    sn_loss_lines least; /* that any of its paths could follow */
    const sn_site_grid *grid;
    const sn_drop *drop;
    uint32_t receiver, found;
    sn_vkey key;
    sn_path_law own;
    need clear, hidden;
    int32_t sight; /* the largest draw, halved, that could put a path of the ring in sight */
} search;

/* Squares, with both ends included. */
typedef struct block {
    int32_t left, right, low, high;
} block;

static bool is_stronger(sn_interferer a, sn_interferer b)
{
    return a.gain > b.gain || (a.gain == b.gain && a.site < b.site);
}

static void offer(search *self, uint32_t site)
{
    const sn_drop *drop = self->drop;
    SN_SIMD(sn_propagate)(drop, self->receiver, site - site % SN_WIDTH, site + 1, drop->row);
    const sn_interferer offered = {.gain = site == self->receiver ? 0 : drop->row[site],
                                   .site = site,
                                   .in_sight = sn_drop_in_sight(drop, self->receiver, site)};
    sn_interferer *strongest = self->grid->strongest;
    if (self->found < drop->channel->interferers) {
        self->found++;
    } else if (!is_stronger(offered, strongest[self->found - 1])) {
        return;
    }
    uint32_t place = self->found - 1;
    for (; place > 0 && is_stronger(offered, strongest[place - 1]); place--) {
        strongest[place] = strongest[place - 1];
    }
    strongest[place] = offered;
}

SN_INLINE sn_vdraws draws_for(const search *self, sn_stream stream, sn_ints sites)
{
    const sn_ints trial = sn_splat_ints((int32_t)self->drop->time->trial);
    return sn_vdraw(&self->key, stream, trial, sites, 0, self->receiver);
}

/* By their shadowing and sight, if they were as near as any in the ring. */
SN_INLINE sn_ints may_count(const search *self, sn_ints sites, const sn_vdraws *draws)
{
    const float variance = (float)(1 - self->drop->channel->propagation->site_correlation);
    const sn_floats own =
        sn_radius_floats(sn_exponential_floats(draws->word[0]), variance) * sn_direction_floats(draws->word[1]).re;
    sn_ints if_clear = own * self->clear.sd_db >= self->clear.db;
    if (self->sight < INT32_MAX) {
        if_clear &= (sn_ints)(draws_for(self, SN_STREAM_SIGHT, sites).word[0] >> 1) <= self->sight;
    }
    return if_clear | (own * self->hidden.sd_db >= self->hidden.db);
}

static void search_row(search *self, int32_t row, int32_t left, int32_t right)
{
    const uint32_t *start = self->grid->start + (size_t)row * self->grid->side;
    const int32_t either = SN_MAX(self->clear.draw, self->hidden.draw);
    const uint32_t end = left <= right ? start[right + 1] : 0;
    for (uint32_t at = start[left]; at < end; at += SN_INTS) {
        const sn_ints sites = sn_load_ints(self->grid->sites + at);
        const sn_vdraws draws = draws_for(self, SN_STREAM_SHADOWING, sites);
        if (!sn_mask_bits((sn_ints)(draws.word[0] >> 1) <= either)) {
            continue;
        }
        const sn_ints chosen = may_count(self, sites, &draws);
        for (uint32_t i = 0; i < SN_MIN(SN_INTS, end - at); i++) {
            if (chosen[i]) {
                offer(self, (uint32_t)sites[i]);
            }
        }
    }
}

static int32_t halved_draw_for(double chance)
{
    return (int32_t)fmin(1.01 * chance * 0x1p31 + 2, INT32_MAX);
}

/* A smaller draw gives a larger radius in Box and Muller's method, and the shadowing is at most that radius. */
static need need_for(const search *self, double needed_db, double shadowing_db)
{
    const double own_db = needed_db - 0.01 - shadowing_db * self->own.common;
    need result = {.db = (float)own_db, .sd_db = (float)shadowing_db, .draw = INT32_MAX};
    if (!(own_db > 0)) {
        return isnan(own_db) ? ANY_PATH : result;
    }
    const double variance = shadowing_db * shadowing_db * (1 - self->drop->channel->propagation->site_correlation);
    const double exponential = 0.998 * own_db * own_db / (2 * variance);
    if (exponential > LARGEST_EXPONENTIAL) {
        return NO_PATH;
    }
    result.draw = halved_draw_for(sn_exp(-exponential));
    return result;
}

/* Of any path that is at least so long. */
SN_INLINE double most_sight_chance(const sn_path_law *own, sn_vec ground_m2)
{
    const sn_vec outdoors_m = sn_outdoors_m(own, ground_m2);
    const double high_term =
        own->high_factor > 0 ? sn_high_term(own, sn_max(outdoors_m, sn_splat(SN_HIGH_TERM_PEAK_M)))[0] : 0;
    return sn_sight_chance(own, outdoors_m)[0] * (1 + high_term);
}

/* For the paths that are at least so long. Returns whether any could count. */
static bool set_limits(search *self, double ground_m)
{
    const sn_propagation *law = self->drop->channel->propagation;
    const double weakest =
        self->found < self->drop->channel->interferers ? 0 : self->grid->strongest[self->found - 1].gain;
    ground_m = fmax(ground_m, law->nearest_m);
    self->clear = self->hidden = ANY_PATH;
    self->sight = INT32_MAX;
    if (!(weakest > 1e-300 && ground_m > 0)) {
        return true;
    }
    const sn_vec ground_m2 = sn_splat(ground_m * ground_m);
    const sn_mask first_in_sight = (sn_vec){1} > 0.0;
    const sn_vec loss_db = sn_loss_db(&self->own, &self->least, ground_m2, first_in_sight);
    const double weakest_db = sn_to_db(weakest);
    const bool drawn = law->sight_m > 0;
    self->clear = drawn || !law->hidden ? need_for(self, weakest_db + loss_db[0], self->own.shadowing_db[0]) : NO_PATH;
    self->hidden = drawn || law->hidden ? need_for(self, weakest_db + loss_db[1], self->own.shadowing_db[1]) : NO_PATH;
    if (drawn) {
        self->sight = halved_draw_for(most_sight_chance(&self->own, ground_m2));
    }
    return self->clear.draw != NO_DRAW || self->hidden.draw != NO_DRAW;
}

/* From the receiver to the nearest square outside the block; infinite if there is none. */
static double distance_beyond(const search *self, block done)
{
    const int32_t last = (int32_t)self->grid->side - 1;
    const double square_m = self->drop->channel->size_m / self->grid->side;
    const sn_xy at = self->drop->mobiles[self->receiver].at;
    const double across_m = fmin(done.left > 0 ? at.x - done.left * square_m : INFINITY,
                                 done.right < last ? (done.right + 1) * square_m - at.x : INFINITY);
    const double along_m = fmin(done.low > 0 ? at.y - done.low * square_m : INFINITY,
                                done.high < last ? (done.high + 1) * square_m - at.y : INFINITY);
    return fmin(across_m, along_m) - 1e-6 * square_m;
}

/* A distance from which no path can count, if there is one within the ring that begins at `near_m`; else infinity. */
static double horizon_of(search self, double near_m)
{
    enum { HALVINGS = 5 };
    double far_m = 1.8 * near_m; /* the corners of a ring that is a quarter wider */
    if (near_m <= 0 || set_limits(&self, far_m)) {
        return INFINITY;
    }
    for (int i = 0; i < HALVINGS; i++) {
        const double middle_m = (near_m + far_m) / 2;
        if (set_limits(&self, middle_m)) {
            near_m = middle_m;
        } else {
            far_m = middle_m;
        }
    }
    return far_m;
}

/* Returns the larger block, of which it leaves out the squares beyond the horizon. */
static block search_around(search *self, block done, int32_t width)
{
    const int32_t last = (int32_t)self->grid->side - 1;
    const block next = {.left = SN_MAX(done.left - width, 0),
                        .right = SN_MIN(done.right + width, last),
                        .low = SN_MAX(done.low - width, 0),
                        .high = SN_MIN(done.high + width, last)};
    const double square_m = self->drop->channel->size_m / self->grid->side;
    const double horizon = horizon_of(*self, distance_beyond(self, done)) / square_m + 1e-6;
    const double x = self->drop->mobiles[self->receiver].at.x / square_m;
    const double y = self->drop->mobiles[self->receiver].at.y / square_m;
    for (int32_t row = next.low; row <= next.high; row++) {
        const double along = SN_MAX(fabs(row + 0.5 - y) - 0.5, 0);
        if (along > horizon) {
            continue;
        }
        const double across = sqrt(horizon * horizon - along * along);
        const int32_t left = (int32_t)SN_MIN(SN_MAX(x - across, next.left), next.right);
        const int32_t right = (int32_t)SN_MAX(SN_MIN(x + across, next.right), next.left);
        if (row < done.low || row > done.high) {
            search_row(self, row, left, right);
        } else {
            search_row(self, row, left, done.left - 1);
            search_row(self, row, done.right + 1, right);
        }
    }
    return next;
}

static int by_site(const void *a, const void *b)
{
    return (int)((const sn_interferer *)a)->site - (int)((const sn_interferer *)b)->site;
}

void SN_SIMD(sn_site_grid_search)(const sn_site_grid *grid, const sn_drop *drop, uint32_t receiver)
{
    search self = {.grid = grid,
                   .drop = drop,
                   .receiver = receiver,
                   .key = sn_vkey_of(drop->seed),
                   .own = sn_path_law_of(drop, receiver)};
    self.least = sn_lines_over(&self.own, sn_splat(1));
    const int32_t column = sn_site_grid_square(grid, drop->channel, drop->mobiles[receiver].at.x);
    const int32_t row = sn_site_grid_square(grid, drop->channel, drop->mobiles[receiver].at.y);
    block done = {.left = column, .right = column, .low = row, .high = row};
    set_limits(&self, 0);
    search_row(&self, row, column, column);
    for (int32_t reach = 0;
         isfinite(distance_beyond(&self, done)) && set_limits(&self, distance_beyond(&self, done));) {
        const int32_t width = SN_MAX(reach / 4, 1);
        done = search_around(&self, done, width);
        reach += width;
    }
    qsort(grid->strongest, self.found, sizeof *grid->strongest, by_site);
}
