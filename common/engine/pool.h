/* Lends an engine more threads, for a network so large that one slot of one batch is worth sharing out. */
#pragma once

#include "base/basics.h"

typedef void sn_task(void *context, uint32_t part, uint32_t parts);

typedef struct sn_pool {
    uint32_t size;
    /* Calls the task for each part from 0 to size - 1, side by side, and returns when all are done. */
    void (*run)(struct sn_pool *pool, sn_task *task, void *context);
} sn_pool;

enum { SN_MAX_POOL = 64 };

/* Where a part starts, when `count` things are shared out in whole steps. */
static inline size_t sn_part_start(size_t count, size_t step, uint32_t part, uint32_t parts)
{
    return part == parts ? count : count / step * part / parts * step;
}
