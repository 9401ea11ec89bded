/* The threads behind an engine's pool. */
#pragma once

#include "engine/pool.h"
#include "plan/plan.h"

/* Up to `threads` in all, the caller's included. NULL if the network is too small to gain by it. */
sn_pool *sn_pool_new(const sn_plan *plan, uint32_t lanes, uint32_t threads);
/* Takes NULL. */
void sn_pool_free(sn_pool *pool);
