#include "engine/group_parts.h"

#include <stdlib.h>
#include <string.h>

static bool shares_channel(const sn_plan *plan)
{
    return sn_coupling_find(plan->terms[0]->coupling)->follow != NULL;
}

/* The fates must not depend on what nodes send, and the field must be one weighted sum of the newest values. */
static bool shares_fates(const sn_plan *plan)
{
    const sn_term *term = plan->terms[0];
    const sn_coupling *coupling = sn_coupling_find(term->coupling);
    return !sn_plan_shares_view(plan) && !plan->links->per_sender && !sn_plan_gates_sending(plan) &&
           plan->n_terms == 1 && plan->field_width == 1 && !term->from && !term->lag && !term->n_lags &&
           !term->instant && (coupling->plain_weights || coupling->weights);
}

/* A link's fate costs about four times as much if its delay varies. The bounds are measured. */
sn_sharing sn_group_sharing(const sn_plan *plan)
{
    const double link_cost = sn_plan_most_delay(plan) > sn_plan_least_delay(plan) ? 4 : 1;
    const double node_cost = shares_fates(plan) ? link_cost * (double)sn_plan_links(plan) / plan->nodes : 0;
    if (node_cost >= 48) {
        return SN_SHARES_MOST;
    }
    return node_cost >= 10 || shares_channel(plan) ? SN_SHARES_SOME : SN_SHARES_LITTLE;
}

/* Vectors that are partly empty gain only where fates are most of the work. */
static uint32_t least_summed(const sn_plan *plan)
{
    if (!shares_fates(plan)) {
        return UINT32_MAX;
    }
    return sn_group_sharing(plan) == SN_SHARES_MOST ? 3 : SN_CHUNK;
}

static bool sums_fields(const sn_plan *plan, uint32_t members)
{
    return members >= least_summed(plan);
}

uint32_t sn_group_least(const sn_plan *plan)
{
    return shares_channel(plan) ? 2 : least_summed(plan);
}

/* A few slots beyond the longest delay, so that only a run of losses makes a link use its spare row. */
static uint32_t history_depth(const sn_plan *plan)
{
    return sn_power_of_two_from(sn_plan_most_delay(plan) + 4);
}

size_t sn_group_member_bytes(const sn_plan *plan, uint32_t members, uint32_t lanes)
{
    const bool sums = sums_fields(plan, members);
    const size_t rows = ((size_t)history_depth(plan) + 2) * plan->nodes + sn_plan_links(plan);
    return sn_follower_bytes(plan, lanes, sums) + (sums ? rows * lanes * sizeof(double) : 0);
}

sn_plan sn_group_common_plan(const sn_plan *plan)
{
    sn_plan common = *plan;
    common.rule = NULL;
    common.schedule = NULL;
    common.slots = common.judge_every = common.trace_every = common.trace_full = 0;
    common.clipped = false;
    return common;
}

static void find_senders(const sn_group *group)
{
    const sn_grid *grid = &group->lead->grid;
    for (size_t unit = 0; unit < (size_t)grid->count * grid->lanes; unit++) {
        const uint32_t node = (uint32_t)grid->node[unit];
        const size_t link = sn_grid_first_link(grid, node);
        const size_t history = 1 + unit % grid->lanes * group->depth * grid->nodes;
        int32_t *sent = group->sent + sn_grid_chunk(grid, unit).cell;
        for (uint32_t column = 0; column < sn_grid_degree(grid, node); column++) {
            sent[column * grid->step] = (int32_t)((history + sn_grid_sender(grid, link, column)) * group->row);
        }
    }
}

static sn_status make_rows(sn_group *group, sn_error *err)
{
    const sn_grid *grid = &group->lead->grid;
    group->row = (uint32_t)sn_round_up(group->count, SN_CHUNK);
    group->depth = history_depth(group->lead->plan);
    group->lead->views[0].width = 0; /* only its stamps and counts are read */
    group->lead->views[0].field = NULL;
    const size_t values = sn_group_first_spare(group) + grid->cells * group->row;
    if (values > INT32_MAX) {
        return sn_fail(err, SN_FAILED, "a network of %u nodes is too large for a group", grid->nodes);
    }
    sn_store_scratch(&group->store, group->rows, values);
    sn_store_scratch(&group->store, group->sent, grid->cells);
    sn_store_scratch(&group->store, group->places, grid->cells);
    sn_store_scratch(&group->store, group->bias, grid->units * group->row);
    sn_store_scratch(&group->store, group->seen, grid->units * group->row);
    if (sn_store_allocate(&group->store, err) == SN_OK) {
        find_senders(group);
    }
    return err->status;
}

sn_group *sn_group_new(const sn_plan *const *plans, uint32_t count, uint32_t lanes, sn_error *err)
{
    sn_group *group = calloc(1, sizeof *group);
    if (!group) {
        sn_fail(err, SN_FAILED, "out of memory");
        return NULL;
    }
    group->count = count;
    group->sums = sums_fields(plans[0], count);
    group->lead = sn_engine_new(plans[0], lanes, err);
    for (uint32_t i = 0; i < count && err->status == SN_OK; i++) {
        group->members[i] = sn_follower_new(plans[i], lanes, group->lead, group->sums, err);
    }
    if (err->status != SN_OK || (group->sums && make_rows(group, err) != SN_OK)) {
        sn_group_free(group);
        return NULL;
    }
    return group;
}

void sn_group_free(sn_group *group)
{
    if (group) {
        for (uint32_t i = 0; i < group->count; i++) {
            sn_engine_destroy(&group->members[i]);
        }
        sn_engine_destroy(&group->lead);
        sn_store_free(&group->store);
        free(group);
    }
}

sn_engine *sn_group_member(const sn_group *group, uint32_t index)
{
    return group->members[index];
}

void sn_group_start(sn_group *group, const uint32_t *trials, const double *inputs, size_t stride)
{
    sn_engine_start(group->lead, trials, inputs, stride, false);
    if (group->sums) {
        sn_mailbox_start(&group->lead->views[0]);
    }
}

void sn_group_arrive(sn_group *group, uint32_t running)
{
    sn_engine *lead = group->lead;
    const int32_t slot = lead->progress->slot++;
    if (lead->plan->varying) {
        sn_advance_couplings(lead, slot);
    }
    if (group->sums) {
        SN_PICK_FOR(sn_mailbox_deliver, lead->grid.lanes)(&lead->views[0], slot, NULL);
    }
    const size_t first_count = SN_TALLY_SENT * lead->grid.step;
    const size_t counts = (SN_TALLY_CAPPED + 1) * lead->grid.step - first_count; /* those of messages */
    for (uint32_t left = running; left; left &= left - 1) {
        sn_engine *member = group->members[__builtin_ctz(left)];
        sn_engine_arrive(member, NULL);
        if (group->sums) {
            memcpy(member->tally + first_count, lead->tally + first_count, counts * sizeof *lead->tally);
        }
    }
    if (group->sums) {
        SN_PICK_FOR(sn_group_sum, lead->grid.cells)(group, slot, running);
    }
}
