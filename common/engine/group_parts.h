/* A group's insides. */
#pragma once

#include "engine/group.h"
#include "engine/parts.h"

/* Where each link has its own view, the group sums its members' fields, with members in place of trials as the lanes of
 * its vectors. A row is one value for each member. Since they share each message's fate, a link's view is just the
 * place of a row: in the history of what was sent or, once that has moved on, in the link's own spare row. */
struct sn_group {
    sn_engine *lead;
    sn_engine *members[SN_MAX_MEMBERS];
    uint32_t count;
    bool sums;

    sn_store store;
    uint32_t row;        /* the members, padded to whole chunks */
    uint32_t depth;      /* of the history, a power of two */
    double *rows;        /* a row of zeros; the history, as [lane][slot][sender]; and a spare row for each cell */
    int32_t *sent;       /* [cell]: the place in `rows` of its sender's row for slot 0 */
    int32_t *places;     /* [cell]: that of its view */
    double *bias, *seen; /* a row for each unit, as [lane][node] */
};

static inline size_t sn_group_first_spare(const sn_group *group)
{
    const sn_grid *grid = &group->lead->grid;
    return (1 + (size_t)grid->lanes * group->depth * grid->nodes) * group->row;
}

/* group_simd.c: takes the running members' outputs of this slot, and puts the field from its views in each's `seen`. */
SN_SIMD_DECLARE(void, sn_group_sum, (const sn_group *group, int32_t slot, uint32_t running));
