/* What each node knows of its strongest interferers, for a rule outside the engine. The engine must hold the whole
 * network. A gain and an output each have the plan's width: a number for each carrier, or a complex number's two. */
#pragma once

#include "engine/engine.h"

typedef struct sn_neighbours sn_neighbours;

typedef enum sn_neighbour_part {
    SN_NEIGHBOUR_NODE,   /* -1 where a node has too few; the other parts are then 0 */
    SN_NEIGHBOUR_GAIN,   /* in the slot that the node's newest report describes */
    SN_NEIGHBOUR_OUTPUT, /* the rest are of the newest message that has arrived; in a plan with prices, it is one */
    SN_NEIGHBOUR_AGE,
    SN_NEIGHBOUR_SENT, /* `sends` numbers each */
    SN_NEIGHBOUR_PARTS,
} sn_neighbour_part;

/* How many numbers a part has for each neighbour. */
static inline size_t sn_neighbour_width(const sn_plan *plan, sn_neighbour_part part, uint32_t sends)
{
    return part == SN_NEIGHBOUR_SENT                                  ? sends
           : part == SN_NEIGHBOUR_GAIN || part == SN_NEIGHBOUR_OUTPUT ? plan->width
                                                                      : 1;
}

/* The memory that sn_neighbours_new would take. */
double sn_neighbours_bytes(const sn_plan *plan, uint32_t lanes, uint32_t count, uint32_t sends);
/* Picks `count` for each node, by the size of their mean gains. Call it between starting a batch and its first arrival.
 * Returns NULL and fills err on failure. */
sn_neighbours *sn_neighbours_new(const sn_engine *engine, uint32_t count, uint32_t sends, sn_error *err);
void sn_neighbours_destroy(sn_neighbours **neighbours);

/* Follows every observation of the engine. */
void sn_neighbours_observe(sn_neighbours *neighbours);
/* Before an update: the nodes that fire add these values, as [lane][node][send], to their messages from now on. */
void sn_neighbours_send(sn_neighbours *neighbours, const double *values, uint32_t lanes);
/* Writes [lane][node][neighbour][number] for the first `lanes`. */
void sn_neighbours_read(const sn_neighbours *neighbours, sn_neighbour_part part, double *values, uint32_t lanes);
