#include "channel/gains.h"

#include "channel/gaussian.h"

/* Of transmitters 4 * group to 4 * group + 3. Single precision would make a gain 0 once in 10^7 draws. */
SN_INLINE void draw_gains(const sn_vkey *key, sn_ints trial, sn_ints receiver, uint32_t carrier, uint32_t group,
                          sn_floats drawn[4])
{
    const sn_vdraws draws = sn_vdraw(key, SN_STREAM_PLACEMENT, trial, receiver, carrier, group);
    for (int i = 0; i < 4; i++) {
        drawn[i] = sn_exponential_floats(draws.word[i]) + 1e-12F;
    }
}

static void draw_row(uint64_t seed, uint32_t trial, uint32_t receiver, uint32_t carrier, uint32_t links, double *row)
{
    const sn_vkey key = sn_vkey_of(seed);
    for (uint32_t first = 0; first < links; first += 4) {
        sn_floats drawn[4];
        draw_gains(&key, sn_splat_ints((int32_t)trial), sn_splat_ints((int32_t)receiver), carrier, first / 4, drawn);
        for (uint32_t i = 0; i < SN_MIN(4, links - first); i++) {
            row[first + i] = drawn[i][0];
        }
    }
}

void SN_SIMD(sn_draw_gain_row)(const sn_drop *drop, uint32_t mobile)
{
    draw_row(drop->seed, drop->time->trial, mobile, 0, drop->count, drop->row);
}

/* The cell of a row's link to a sender, in lane 0. The graph has every link both ways. */
static size_t cell_of(const sn_grid *grid, uint32_t row, uint32_t sender)
{
    const size_t link = sn_grid_first_link(grid, row);
    uint32_t column = grid->row_start ? 0 : sender;
    for (uint32_t end = grid->row_start ? sn_grid_degree(grid, row) : 0; column + 1 < end;) {
        const uint32_t middle = (column + end) / 2;
        if (grid->senders[link + middle] <= sender) {
            column = middle;
        } else {
            end = middle;
        }
    }
    return sn_grid_chunk(grid, (size_t)row * grid->lanes).cell + column * grid->step;
}

/* The whole network's `caused` is its `heard`, turned over. */
static void turn_over(const sn_grid *given, const double *heard, double *caused)
{
    const sn_grid grid = *given;
    for (uint32_t row = 0; row < grid.count; row++) {
        const size_t link = sn_grid_first_link(&grid, row);
        const uint32_t degree = sn_grid_degree(&grid, row);
        double *to = caused + sn_grid_chunk(&grid, (size_t)row * grid.lanes).cell;
        for (uint32_t column = 0; column < degree; column++, to += grid.step) {
            const double *from = heard + cell_of(&grid, sn_grid_sender(&grid, link, column), row);
            *to = *from;
            for (size_t lane = 0; lane + SN_WIDTH <= grid.lanes; lane += SN_WIDTH) {
                sn_put(to + lane, sn_load(from + lane));
            }
        }
    }
}

/* One carrier of a channel in one slot. */
typedef struct source {
    const sn_gains *gains;
    const sn_channel *channel;
    sn_paths paths;
    uint32_t carrier, step;
} source;

/* The carrier's part of the given gain between a mobile and the site that serves another, or the same. */
static double share_of(const source *from, uint32_t mobile, uint32_t served, uint32_t lane)
{
    const sn_channel *channel = from->channel;
    const sn_grid *grid = from->gains->grid;
    const size_t size = (size_t)grid->nodes * channel->sites;
    const size_t layer =
        ((size_t)grid->trial[lane] * channel->steps + from->step % channel->steps) % (channel->n_gains / size);
    const uint32_t site =
        (uint32_t)from->paths.cell[(size_t)served * grid->lanes + lane] / sn_channel_resources(channel);
    return channel->shares[from->carrier * channel->n_gains + layer * size + (size_t)mobile * channel->sites + site];
}

/* Puts a receiver's gains in `row`, and returns its own. */
static double read_row(const source *from, uint32_t receiver, uint32_t lane)
{
    const sn_gains *gains = from->gains;
    const sn_channel *channel = from->channel;
    if (channel->random) {
        draw_row(gains->plan->seed, (uint32_t)gains->grid->trial[lane], receiver, from->carrier, channel->sites,
                 gains->row);
        const double own = gains->row[receiver];
        gains->row[receiver] = 0;
        return own;
    }
    SN_SIMD(sn_paths_row)(&from->paths, receiver, lane, gains->row);
    const double own = sn_path_gains(&from->paths, &from->paths.own)[sn_own_unit(&from->paths, receiver, lane)];
    if (!channel->n_shares) {
        return own;
    }
    const uint32_t *start = channel->member_start + channel->resource[receiver];
    for (const uint32_t *other = channel->members + start[0]; other < channel->members + start[1]; other++) {
        gains->row[*other] *=
            channel->downlink ? share_of(from, receiver, *other, lane) : share_of(from, *other, receiver, lane);
    }
    return own * share_of(from, receiver, receiver, lane);
}

/* Any block of any channel, a receiver and a lane at a time. */
static void fill_by_rows(const source *from, double *heard, double *caused, double *own)
{
    const sn_gains *gains = from->gains;
    const sn_grid *grid = gains->grid;
    const uint32_t *resource = from->channel->resource;
    for (uint32_t receiver = 0; receiver < grid->nodes; receiver++) {
        const uint32_t row = receiver - grid->first;
        for (uint32_t lane = 0; (caused || row < grid->count) && lane < grid->lanes; lane++) {
            const double own_gain = read_row(from, receiver, lane);
            if (row < grid->count) {
                const size_t link = sn_grid_first_link(grid, row);
                const sn_chunk chunk = sn_grid_chunk(grid, (size_t)row * grid->lanes + lane);
                own[(size_t)row * grid->lanes + lane] = own_gain;
                for (uint32_t column = 0, degree = sn_grid_degree(grid, row); column < degree; column++) {
                    heard[chunk.cell + column * grid->step] = gains->row[sn_grid_sender(grid, link, column)];
                }
            }
            for (uint32_t ours = 0; caused && ours < grid->count; ours++) {
                if (ours != row && resource[grid->first + ours] == resource[receiver]) {
                    caused[cell_of(grid, ours, receiver) + lane] = gains->row[grid->first + ours];
                }
            }
        }
    }
}

/* The whole of a random channel, a vector of units at a time. */
static void fill_by_drawing(const source *from, double *heard, double *own)
{
    const sn_grid *grid = from->gains->grid;
    const sn_vkey key = sn_vkey_of(from->gains->plan->seed);
    for (size_t unit = 0; unit < grid->units; unit += SN_INTS) {
        const size_t cell = sn_grid_chunk(grid, unit).cell;
        double *to = heard + cell;
        float *singles = from->gains->has_singles ? from->gains->singles + from->carrier * grid->cells + cell : NULL;
        for (uint32_t first = 0; first < grid->nodes; first += 4) {
            sn_floats drawn[4];
            draw_gains(&key, sn_load_ints(grid->trial + unit), sn_load_ints(grid->node + unit), from->carrier,
                       first / 4, drawn);
            for (uint32_t i = 0; i < SN_MIN(4, grid->nodes - first); i++) {
                sn_put(to + (first + i) * grid->step, sn_floats_to_doubles(drawn[i], 0));
                sn_put(to + (first + i) * grid->step + SN_WIDTH, sn_floats_to_doubles(drawn[i], 1));
                if (singles) {
                    sn_put_floats(singles + (first + i) * grid->step, drawn[i]);
                }
            }
        }
        for (size_t i = 0; i < SN_INTS; i++) {
            double *diagonal = to + (size_t)grid->node[unit + i] * grid->step + i;
            own[unit + i] = *diagonal;
            *diagonal = 0;
        }
        if (singles) {
            sn_put_floats(singles + (size_t)grid->node[unit] * grid->step, (sn_floats){0});
        }
    }
}

static void fill(const source *from, double *own)
{
    const sn_gains *gains = from->gains;
    const sn_grid *grid = gains->grid;
    const size_t used = (size_t)grid->count * grid->lanes;
    double *heard = gains->heard + from->carrier * grid->cells;
    double *caused = gains->both_ways ? gains->caused + from->carrier * grid->cells : NULL;
    const bool whole = grid->count == grid->nodes;
    if (!whole || from->channel->n_shares) {
        fill_by_rows(from, heard, whole ? NULL : caused, own);
    } else if (from->channel->random) {
        fill_by_drawing(from, heard, own);
    } else {
        SN_SIMD(sn_paths_weights)(&from->paths, grid, gains->row, heard);
        memcpy(own, sn_path_gains(&from->paths, &from->paths.own), used * sizeof *own);
    }
    if (whole && caused) {
        turn_over(grid, heard, caused);
    }
    for (size_t row = 0; row < grid->count; row++) {
        const double spreading = from->channel->spreading[grid->first + row];
        for (size_t unit = row * grid->lanes; unit < (row + 1) * grid->lanes; unit++) {
            own[unit] *= spreading;
        }
    }
}

static void fill_from_weights(const sn_gains *gains)
{
    const sn_grid *grid = gains->grid;
    for (size_t at = 0; at < gains->plan->width * grid->cells; at += grid->cells) {
        sn_grid_spread(grid, gains->term->weights, gains->heard + at);
        if (gains->both_ways) {
            turn_over(grid, gains->heard + at, gains->caused + at);
        }
    }
}

void SN_SIMD(sn_gains_enter)(const sn_gains *gains, int32_t slot, double *own, bool fresh)
{
    const sn_channel *channel = gains->term->channel;
    if (!channel) {
        if (own && !fresh) {
            fill_from_weights(gains);
        }
        return;
    }
    const bool stepped = !channel->random && sn_paths_advance(&gains->paths, slot);
    for (uint32_t carrier = 0; carrier < gains->plan->width; carrier++) {
        const source from = {.gains = gains,
                             .channel = channel,
                             .paths = channel->random ? gains->paths : sn_paths_carrier(&gains->paths, carrier),
                             .carrier = carrier,
                             .step = channel->step_slots ? (uint32_t)slot / channel->step_slots : 0};
        if (carrier && channel->fading) {
            SN_SIMD(sn_paths_fade)(&from.paths, slot, stepped);
        }
        if (own && (!fresh || stepped || channel->fading)) {
            fill(&from, own + carrier * gains->grid->units);
        }
    }
}
