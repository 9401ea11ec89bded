/* One node of a free run: an engine of its own, fed whatever has arrived when its clock ticks. Simulated delay and loss
 * then act on that, as they do on true outputs in any other run. It knows no socket or clock, so the node, the hub and
 * a replay all run the same code. */
#pragma once

#include "engine/engine.h"

typedef struct sn_live_node sn_live_node;

/* `plan` is that of any block that holds the node, and must outlive the live_node. `inputs` is the node's own, with
 * `stride` between them. Returns NULL and fills err on failure. */
sn_live_node *sn_live_node_new(const sn_plan *plan, uint32_t node, uint32_t trial, const double *inputs, size_t stride,
                               sn_error *err);
void sn_live_node_destroy(sn_live_node **live_node);
sn_engine *sn_live_node_engine(const sn_live_node *live_node);

/* A board is everyone's newest outputs, as [component][node]. Give the first before all else. */
void sn_live_node_open(sn_live_node *live_node, const double *board);
/* Lets every slot before this one pass, with nothing new heard and no update. */
void sn_live_node_skip(sn_live_node *live_node, int32_t slot);
/* Skips to the slot and observes it. */
const sn_frame *sn_live_node_look(sn_live_node *live_node, int32_t slot, const double *board);
/* Updates by the rule, or to a guest's `answer` if that is not NULL. Returns sn_engine_review's frame. */
const sn_frame *sn_live_node_fire(sn_live_node *live_node, const double *answer);
/* Writes what the node now sends, with `stride` between components. */
void sn_live_node_outputs(const sn_live_node *live_node, double *to, size_t stride);

/* Between slots, all that changes. */
size_t sn_live_node_bytes(const sn_live_node *live_node);
void sn_live_node_save(const sn_live_node *live_node, unsigned char *to);
void sn_live_node_restore(sn_live_node *live_node, const unsigned char *from);
