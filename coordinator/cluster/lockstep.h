/* Runs a job on the hub's processes, one exchange after another, and takes them back to a snapshot after a loss. */
#pragma once

#include "cluster/hub.h"

sn_status sn_run_in_lockstep(sn_hub *hub, const sn_job *job, sn_error *err);

/* The requests that live runs make too. This one sends a place its part of the plan. */
sn_status sn_send_plan(sn_hub *hub, uint32_t place, const sn_plan *plan, uint32_t window, sn_error *err);
/* `inputs` is the whole network's, as [sn_input][node][lane] with `stride` between inputs. */
void sn_send_start(sn_hub *hub, uint32_t place, const sn_plan *plan, Sirnet__Start *start, const double *inputs,
                   size_t stride);

/* ---- neighbours.c: in a sparse network, whose outputs each block needs ---- */

/* For each block, a GArray of the nodes that it hears or holds, ascending. NULL if one shared broadcast is needed, or
 * would be as cheap. */
GPtrArray *sn_neighbours_of_blocks(const sn_plan *plan, uint32_t blocks);
/* Cuts `rows` arrays of [node][lane] down to those nodes, as a new payload. */
double *sn_neighbours_select(const GArray *heard, const double *whole, size_t rows, uint32_t nodes, uint32_t lanes);
