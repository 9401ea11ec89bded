#include "channel/drop.h"

#include "channel/gains.h"
#include "math/random.h"
#include "math/scalar.h"
#include "plan/grid.h"

#include <math.h>
#include <string.h>

#define HALF_ROOT_THREE 0.86602540378443864676

static size_t table_length(const sn_channel *channel, uint32_t mobiles)
{
    const bool kept = channel->layout != SN_GIVEN && (!channel->paired || channel->step_slots);
    return kept ? mobiles * sn_round_up(channel->sites, SN_CHUNK) : 0;
}

static size_t sight_length(const sn_channel *channel, uint32_t mobiles)
{
    const bool kept = channel->layout != SN_GIVEN && sn_channel_is_rician(channel);
    return kept ? SN_MAX(table_length(channel, mobiles), sn_round_up(channel->sites, SN_CHUNK)) : 0;
}

size_t sn_drop_bytes(const sn_channel *channel, uint32_t mobiles)
{
    return sizeof(struct sn_drop_time) + mobiles * sizeof(sn_mobile) +
           3 * sn_round_up(channel->sites, SN_CHUNK) * sizeof(double) +
           table_length(channel, mobiles) * (sizeof(double) + (channel->step_slots ? sizeof(float) : 0)) +
           sight_length(channel, mobiles) * sizeof(bool);
}

sn_drop sn_drop_view(const sn_channel *channel, uint32_t mobiles, uint64_t seed, void *memory)
{
    sn_drop drop = {channel, seed, mobiles, sn_round_up(channel->sites, SN_CHUNK), memory};
    const size_t length = table_length(channel, mobiles);
    drop.mobiles = (sn_mobile *)(drop.time + 1);
    drop.site_x = (double *)(drop.mobiles + mobiles);
    drop.site_y = drop.site_x + drop.width;
    drop.row = drop.site_y + drop.width;
    drop.table = length ? drop.row + drop.width : NULL;
    drop.shadow = length && channel->step_slots ? (float *)(drop.table + length) : NULL;
    if (sight_length(channel, mobiles)) {
        drop.sight = drop.shadow ? (bool *)(drop.shadow + length) : (bool *)(drop.row + drop.width + length);
    }
    return drop;
}

const double *sn_drop_row(const sn_drop *drop, uint32_t mobile)
{
    const sn_channel *channel = drop->channel;
    if (drop->table) {
        return drop->table + mobile * drop->width;
    }
    if (channel->random) {
        SN_SIMD_PICK(sn_draw_gain_row)(drop, mobile);
        return drop->row;
    }
    if (channel->layout == SN_GIVEN) {
        const size_t size = (size_t)drop->count * channel->sites;
        const size_t layer = ((size_t)drop->time->trial * channel->steps + drop->time->step % channel->steps) %
                             (channel->n_gains / size);
        return channel->gains + layer * size + (size_t)mobile * channel->sites;
    }
    SN_WIDE_PICK(sn_propagate)(drop, mobile, 0, channel->sites, drop->row);
    return drop->row;
}

double sn_drop_own_gain(const sn_drop *drop, uint32_t mobile)
{
    const uint32_t site = drop->mobiles[mobile].site;
    if (drop->table || drop->channel->layout == SN_GIVEN) {
        return sn_drop_row(drop, mobile)[site];
    }
    SN_WIDE_PICK(sn_propagate)(drop, mobile, site - site % SN_CHUNK, site + 1, drop->row);
    return drop->row[site];
}

size_t sn_wrap_images(const sn_channel *channel, sn_xy images[7])
{
    images[0] = (sn_xy){0};
    if (channel->layout != SN_HEX || !channel->n_wrap_xy) {
        return 1;
    }
    const double *wrap = channel->wrap_xy;
    images[1] = (sn_xy){wrap[0], wrap[1]};
    images[2] = (sn_xy){wrap[2], wrap[3]};
    images[3] = (sn_xy){wrap[2] - wrap[0], wrap[3] - wrap[1]};
    for (size_t i = 1; i <= 3; i++) {
        images[i + 3] = (sn_xy){-images[i].x, -images[i].y};
    }
    return 7;
}

static double squared_distance(sn_xy a, sn_xy b)
{
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

/* The point's image nearest the middle, from which every site's nearest image is among the seven. */
static sn_xy wrapped(const sn_channel *channel, sn_xy at)
{
    sn_xy images[7];
    const size_t count = sn_wrap_images(channel, images);
    if (count == 1) {
        return at;
    }
    const sn_xy u = images[1];
    const sn_xy v = images[2];
    const double area = u.x * v.y - u.y * v.x;
    const double a = floor((at.x * v.y - at.y * v.x) / area + 0.5);
    const double b = floor((u.x * at.y - u.y * at.x) / area + 0.5);
    at = (sn_xy){at.x - a * u.x - b * v.x, at.y - a * u.y - b * v.y};
    sn_xy nearest = images[0];
    for (size_t i = 1; i < count; i++) {
        nearest = squared_distance(at, images[i]) < squared_distance(at, nearest) ? images[i] : nearest;
    }
    return (sn_xy){at.x - nearest.x, at.y - nearest.y};
}

static sn_draws draw(const sn_drop *drop, sn_stream stream, uint32_t mobile, uint32_t attempt)
{
    return sn_draw((sn_address){drop->seed, stream, drop->time->trial, mobile, attempt, 0});
}

static uint32_t home_site(const sn_drop *drop, uint32_t mobile)
{
    if (drop->channel->scattered) {
        return sn_word_below(draw(drop, SN_STREAM_PLACEMENT, mobile, 0).word[2], drop->channel->sites);
    }
    return (uint32_t)((uint64_t)mobile * drop->channel->sites / SN_MAX(drop->count, 1));
}

static sn_xy place_in_hexagon(const sn_drop *drop, uint32_t mobile)
{
    const sn_channel *channel = drop->channel;
    const uint32_t site = home_site(drop, mobile);
    const double nearest = channel->nearest_m / channel->size_m;
    for (uint32_t attempt = 0;; attempt++) {
        const sn_draws draws = draw(drop, SN_STREAM_PLACEMENT, mobile, attempt);
        const double x = sn_word_uniform(draws.word[0]) - 0.5;
        const double y = (sn_word_uniform(draws.word[1]) - 0.5) / HALF_ROOT_THREE;
        if (0.5 * fabs(x) + HALF_ROOT_THREE * fabs(y) <= 0.5 && x * x + y * y >= nearest * nearest) {
            return wrapped(channel,
                           (sn_xy){drop->site_x[site] + x * channel->size_m, drop->site_y[site] + y * channel->size_m});
        }
    }
}

static double pair_distance_m(const sn_channel *channel, double uniform)
{
    const double inner = channel->nearest_m * channel->nearest_m;
    return channel->even_distance ? channel->nearest_m + uniform * (channel->farthest_m - channel->nearest_m)
                                  : sqrt(inner + uniform * (channel->farthest_m * channel->farthest_m - inner));
}

static sn_xy place_pair(const sn_drop *drop, uint32_t link)
{
    const sn_channel *channel = drop->channel;
    sn_draws draws = draw(drop, SN_STREAM_PLACEMENT, link, 0);
    drop->site_x[link] = channel->size_m * sn_word_uniform(draws.word[0]);
    drop->site_y[link] = channel->size_m * sn_word_uniform(draws.word[1]);
    for (uint32_t attempt = 1;; attempt++) {
        const double radius = pair_distance_m(channel, sn_word_uniform(draws.word[2]));
        const double angle = 2 * SN_PI * sn_word_uniform(draws.word[3]);
        const sn_xy at = {drop->site_x[link] + radius * sn_cos(angle), drop->site_y[link] + radius * sn_sin(angle)};
        if (!channel->inside || (fmin(at.x, at.y) >= 0 && fmax(at.x, at.y) <= channel->size_m)) {
            return at;
        }
        draws = draw(drop, SN_STREAM_PLACEMENT, link, attempt);
    }
}

/* TR 38.901, table 7.2-1 and clause 7.4.3.1. */
static void put_indoors(const sn_drop *drop, uint32_t index)
{
    const double floor_m = 3;
    const double deepest_m = 25;
    const double wall_sd_db[] = {4.4, 6.5};
    const sn_propagation *law = drop->channel->propagation;
    sn_address address = {drop->seed, SN_STREAM_PLACEMENT, drop->time->trial, index, .group = 1};
    const sn_draws building = sn_draw(address);
    if (sn_word_uniform(building.word[0]) >= law->indoor_share) {
        return;
    }
    const uint32_t floors = 4 + sn_word_below(building.word[1], 5);
    const uint32_t kind = sn_word_below(building.word[2], 2);
    sn_mobile *mobile = &drop->mobiles[index];
    mobile->indoor = true;
    mobile->height_m = 1.5 + floor_m * sn_word_below(building.word[3], floors);
    address.group++;
    const sn_draws depths = sn_draw(address);
    mobile->depth_m = deepest_m * sn_word_uniform(SN_MIN(depths.word[0], depths.word[1]));
    address.group++;
    mobile->wall_db = law->wall_db[kind] + 0.5 * mobile->depth_m + wall_sd_db[kind] * sn_draw_normal(address);
}

static void place(const sn_drop *drop, uint32_t index)
{
    const sn_channel *channel = drop->channel;
    sn_mobile *mobile = &drop->mobiles[index];
    mobile->at = channel->layout == SN_HEX ? place_in_hexagon(drop, index)
                 : channel->layout == SN_PAIRS
                     ? place_pair(drop, index)
                     : (sn_xy){channel->mobile_xy[2 * index], channel->mobile_xy[2 * index + 1]};
    mobile->height_m = channel->propagation->mobile_height_m;
    if (channel->propagation->indoor_share > 0) {
        put_indoors(drop, index);
    }
    if (channel->step_slots) {
        const double angle = channel->n_heading
                                 ? channel->heading[index]
                                 : 2 * SN_PI * sn_word_uniform(draw(drop, SN_STREAM_MOBILITY, index, 0).word[0]);
        mobile->heading = (sn_xy){sn_cos(angle), sn_sin(angle)};
    }
}

static uint32_t best_site(const sn_drop *drop, const double *row)
{
    uint32_t best = 0;
    double most = row[0];
    for (uint32_t site = 1; site < drop->channel->sites; site++) {
        best = row[site] > most ? site : best;
        most = row[site] > most ? row[site] : most;
    }
    return best;
}

static void rotate(void *items, size_t size, size_t count, size_t shift, void *spare)
{
    memcpy(spare, items, count * size);
    memcpy((char *)items + shift * size, spare, (count - shift) * size);
    memcpy(items, (char *)spare + (count - shift) * size, shift * size);
}

/* A wrapped world looks the same from every site, and moving from one site to another adds a constant to every site's
 * number. So carrying a mobile and its draws along gives what redrawing until its home site is best would give. */
static void carry_home(const sn_drop *drop, uint32_t index)
{
    const uint32_t sites = drop->channel->sites;
    const uint32_t home = home_site(drop, index);
    sn_mobile *mobile = &drop->mobiles[index];
    mobile->shift = home + (home < mobile->site ? sites : 0) - mobile->site;
    mobile->at = wrapped(drop->channel, (sn_xy){mobile->at.x + drop->site_x[home] - drop->site_x[mobile->site],
                                                mobile->at.y + drop->site_y[home] - drop->site_y[mobile->site]});
    mobile->site = home;
    rotate(drop->table + index * drop->width, sizeof(double), sites, mobile->shift, drop->row);
    if (drop->shadow) {
        rotate(drop->shadow + index * drop->width, sizeof(float), sites, mobile->shift, drop->row);
    }
    if (drop->sight) {
        rotate(drop->sight + index * drop->width, sizeof(bool), sites, mobile->shift, drop->row);
    }
}

/* What turning the world by so many sixths multiplies each mast's number by. */
static uint64_t turn_factor(const sn_channel *channel, uint32_t sixths)
{
    uint64_t factor = 1;
    for (uint32_t i = 0; i < sixths; i++) {
        factor = factor * channel->sixth_turn % sn_channel_masts(channel);
    }
    return factor;
}

/* The world also looks the same from every sector, so the mobile is turned about its mast as well as carried. */
static void turn_home(const sn_drop *drop, uint32_t index)
{
    const sn_channel *channel = drop->channel;
    const uint32_t sectors = sn_channel_sectors(channel);
    const uint32_t masts = sn_channel_masts(channel);
    const uint32_t home = home_site(drop, index);
    sn_mobile *mobile = &drop->mobiles[index];
    const uint32_t sixths = (home + sectors - mobile->site % sectors) % sectors * 6 / sectors;
    const sn_xy from = {mobile->at.x - drop->site_x[mobile->site], mobile->at.y - drop->site_y[mobile->site]};
    const sn_xy by = {sn_cos(sixths * SN_PI / 3), sn_sin(sixths * SN_PI / 3)};
    mobile->at = wrapped(channel, (sn_xy){drop->site_x[home] + by.x * from.x - by.y * from.y,
                                          drop->site_y[home] + by.y * from.x + by.x * from.y});
    const uint32_t turned = (uint32_t)(mobile->site / sectors * turn_factor(channel, sixths) % masts);
    mobile->shift = (home / sectors + masts - turned) % masts;
    mobile->turn = (uint32_t)turn_factor(channel, 6 - sixths);
    mobile->site = home;
    SN_WIDE_PICK(sn_propagate)(drop, index, 0, channel->sites, drop->table + index * drop->width);
}

static void fill_table(const sn_drop *drop)
{
    if (drop->table) {
        for (uint32_t mobile = 0; mobile < drop->count; mobile++) {
            SN_WIDE_PICK(sn_propagate)(drop, mobile, 0, drop->channel->sites, drop->table + mobile * drop->width);
        }
    }
}

void sn_drop_begin(const sn_drop *drop, uint32_t trial)
{
    const sn_channel *channel = drop->channel;
    *drop->time = (struct sn_drop_time){trial, 0};
    memset(drop->mobiles, 0, drop->count * sizeof *drop->mobiles);
    for (size_t site = 0; site < SN_MIN(channel->n_site_xy / 2, channel->sites); site++) {
        drop->site_x[site] = channel->site_xy[2 * site];
        drop->site_y[site] = channel->site_xy[2 * site + 1];
    }
    if (channel->layout != SN_GIVEN) {
        for (uint32_t mobile = 0; mobile < drop->count; mobile++) {
            place(drop, mobile);
        }
    }
    fill_table(drop);
    for (uint32_t mobile = 0; mobile < drop->count; mobile++) {
        drop->mobiles[mobile].site = channel->paired        ? mobile
                                     : channel->n_serving   ? channel->serving[mobile]
                                     : channel->serves_cell ? home_site(drop, mobile)
                                                            : best_site(drop, sn_drop_row(drop, mobile));
        const bool evens = channel->layout == SN_HEX && channel->even_load && drop->table;
        if (evens && channel->sectors > 1) {
            turn_home(drop, mobile);
        } else if (evens) {
            carry_home(drop, mobile);
        }
    }
}

/* Moves one coordinate of a pair, whose transmitter bounces off the walls of the square. */
static void bounce(const sn_channel *channel, double *transmitter, double *receiver, double *heading)
{
    const double unfolded = *transmitter + channel->step_m * *heading;
    const double walls = floor(unfolded / channel->size_m);
    const double beyond = unfolded - walls * channel->size_m;
    const bool mirrored = fmod(walls, 2) != 0;
    const double folded = mirrored ? channel->size_m - beyond : beyond;
    *receiver += folded - *transmitter;
    *transmitter = folded;
    *heading = mirrored ? -*heading : *heading;
}

static void move(const sn_drop *drop, uint32_t index)
{
    const sn_channel *channel = drop->channel;
    sn_mobile *mobile = &drop->mobiles[index];
    if (channel->layout == SN_PAIRS) {
        bounce(channel, &drop->site_x[index], &mobile->at.x, &mobile->heading.x);
        bounce(channel, &drop->site_y[index], &mobile->at.y, &mobile->heading.y);
        return;
    }
    const sn_xy next = {mobile->at.x + channel->step_m * mobile->heading.x,
                        mobile->at.y + channel->step_m * mobile->heading.y};
    mobile->at = channel->layout == SN_HEX ? wrapped(channel, next) : next;
}

void sn_drop_step(const sn_drop *drop)
{
    const sn_channel *channel = drop->channel;
    drop->time->step++;
    if (channel->layout != SN_GIVEN) {
        for (uint32_t mobile = 0; mobile < drop->count; mobile++) {
            move(drop, mobile);
        }
    }
    fill_table(drop);
    if (sn_channel_hands_over(channel)) {
        for (uint32_t index = 0; index < drop->count; index++) {
            sn_mobile *mobile = &drop->mobiles[index];
            const double *row = sn_drop_row(drop, index);
            const uint32_t best = best_site(drop, row);
            mobile->site = row[best] > channel->hysteresis * row[mobile->site] ? best : mobile->site;
        }
    }
}
