/* Radio gains that each block works out from the seed. */
#include "channel/paths.h"
#include "couplings/cells.h"
#include "math/scalar.h"
#include "rules/radio.h"

typedef struct channel {
    sn_paths paths;
    bool by_link;
    double *weights; /* [cell], if each link has its own view */
    double *row;
} channel;

/* Each node must hear exactly the others on its resource. */
static bool accepts(const sn_plan *plan, const sn_term *term)
{
    const sn_channel *given = term->channel;
    if (!sn_channel_holds(given, plan->nodes) || (sn_channel_varies(given) && !plan->varying)) {
        return false;
    }
    bool holds = plan->n_row_start || sn_channel_resources(given) == 1;
    for (uint32_t row = 0; plan->n_row_start && row < plan->count; row++) {
        const uint32_t *start = given->member_start + given->resource[plan->first + row];
        holds &= plan->row_start[row + 1] - plan->row_start[row] + 1 == start[1] - start[0];
    }
    return holds;
}

static void declare(const sn_bound_term *bound, sn_store *store)
{
    channel *self = bound->self;
    sn_paths_declare(&self->paths, bound->plan, bound->term->channel, store);
    self->by_link = !sn_plan_shares_view(bound->plan) && !bound->plan->links->per_sender;
    self->paths.only_sums = !self->by_link;
    if (self->by_link) {
        sn_store_state(store, self->weights, bound->grid->cells);
        sn_store_scratch(store, self->row, bound->plan->nodes);
    }
}

SN_INLINE void spread(double *to, const double *own, const double *spreading, size_t rows, size_t lanes)
{
    for (size_t row = 0; row < rows; row++) {
        const double factor = spreading[row];
        for (size_t unit = row * lanes; unit < (row + 1) * lanes; unit++) {
            to[unit] = own[unit] * factor;
        }
    }
}

static void publish(const sn_bound_term *bound, bool faded, bool losses)
{
    const channel *self = bound->self;
    const sn_paths *paths = &self->paths;
    const sn_grid *grid = bound->grid;
    const size_t offset = sn_own_unit(paths, grid->first, 0);
    const double *own = (faded ? paths->own.faded : paths->own.mean) + offset;
    double *to = bound->input + SN_IN_OWN * grid->units;
    const double *spreading = paths->channel->spreading + grid->first;
    if (grid->lanes == 1) {
        spread(to, own, spreading, grid->count, 1);
    } else {
        spread(to, own, spreading, grid->count, grid->lanes);
    }
    for (size_t unit = 0; losses && unit < (size_t)grid->count * grid->lanes; unit++) {
        bound->input[SN_IN_PATH_LOSS_DB * grid->units + unit] = -sn_to_db(paths->own.mean[offset + unit]);
    }
    if (self->by_link && faded == paths->channel->fading) {
        SN_SIMD(sn_paths_weights)(paths, grid, self->row, self->weights);
    }
}

static void start(const sn_bound_term *bound)
{
    sn_paths_start(&((const channel *)bound->self)->paths, bound->grid->trial);
    publish(bound, false, true);
}

static void advance(const sn_bound_term *bound, int32_t slot)
{
    const bool stepped = sn_paths_advance(&((const channel *)bound->self)->paths, slot);
    if (stepped || bound->term->channel->fading) {
        publish(bound, bound->term->channel->fading, stepped);
    }
}

static void follow(const sn_bound_term *bound, const sn_bound_term *lead)
{
    ((channel *)bound->self)->paths.only_sums = false; /* so that each faded gain is worked out once for all */
    sn_copy_inputs(bound, lead, SN_IN_OWN, 1);
    sn_copy_inputs(bound, lead, SN_IN_PATH_LOSS_DB, 1);
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *sum)
{
    SN_WIDE_PICK(sn_paths_sum)(&((const channel *)bound->self)->paths, sum);
}

static void sum_links(const sn_bound_term *bound, const sn_sum *sum)
{
    sn_sum_cells(bound->grid, ((const channel *)bound->self)->weights, sum, true, true);
}

static const double *weights(const sn_bound_term *bound, bool mean, double *room)
{
    channel *self = bound->self;
    if (self->by_link && !mean) {
        return self->weights;
    }
    self->paths.only_sums = false;
    sn_channel asked = *self->paths.channel;
    asked.fading = asked.fading && !mean;
    sn_paths paths = self->paths;
    paths.channel = &asked;
    SN_SIMD(sn_paths_weights)(&paths, bound->grid, room + bound->grid->cells, room);
    return room;
}

const sn_coupling SN_SIMD(sn_coupling_channel) = {
    .name = "channel",
    .size = sizeof(channel),
    .accepts = accepts,
    .declare = declare,
    .start = start,
    .advance = advance,
    .follow = follow,
    .sum_shared = sum_shared,
    .sum_links = sum_links,
    .weights = weights,
};
