/* In a sparse network, whose outputs each block needs. */
#pragma once

#include "plan/plan.h"

#include <glib.h>

/* For each block, a GArray of the nodes that it hears or holds, ascending. NULL if one shared broadcast is needed, or
 * would be as cheap. */
GPtrArray *sn_neighbours_of_blocks(const sn_plan *plan, uint32_t blocks);
/* Cuts `rows` arrays of [node][lane] down to those nodes, as a new payload. */
double *sn_neighbours_select(const GArray *heard, const double *whole, size_t rows, uint32_t nodes, uint32_t lanes);
