/* How work is shared among shards. With no more shards than points, each takes whole points. With more, each takes a
 * range of one point's trials; a run is one point. */
#pragma once

#include "base/basics.h"

enum { SN_MAX_SHARDS = 100000 };

typedef struct sn_shard {
    uint32_t index, count; /* a count of 0 is the whole */
} sn_shard;

typedef struct sn_trial_range {
    uint32_t first, count;
} sn_trial_range;

/* As a share of points, it takes points index, index + count and so on. */
static inline uint32_t sn_shard_point(sn_shard shard, uint32_t turn)
{
    return shard.index + turn * SN_MAX(shard.count, 1);
}

static inline uint32_t sn_shard_size(sn_shard shard, uint32_t points)
{
    return points > shard.index ? (points - shard.index - 1) / SN_MAX(shard.count, 1) + 1 : 0;
}

/* As a share of trials: shards p, p + points and so on divide the trials of point p, in that order. */
static inline sn_trial_range sn_shard_trials(sn_shard shard, uint32_t points, uint32_t trials)
{
    const uint64_t pieces = sn_shard_size((sn_shard){shard.index % points, points}, shard.count);
    const uint64_t piece = shard.index / points;
    const uint64_t first = (piece * trials + pieces - 1) / pieces;
    const uint64_t end = ((piece + 1) * trials + pieces - 1) / pieces;
    return (sn_trial_range){.first = (uint32_t)first, .count = (uint32_t)(end - first)};
}
