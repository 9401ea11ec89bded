/* Joins the shards of one sweep. */
#pragma once

#include "study/ledger.h"

typedef struct sn_shards {
    sn_study *study;
    uint32_t count;
    char **folders;   /* by index; the texts are the caller's */
    sn_score *scores; /* by point */
} sn_shards;

/* Checks that the folders are all the shards of one sweep, each finished and given once. Whether or not this succeeds,
 * call sn_shards_clear. */
sn_status sn_shards_check(sn_shards *shards, const sn_context *context, char **folders, size_t count, sn_error *err);
/* Copies every point into a new ledger. */
sn_status sn_shards_merge(const sn_shards *shards, sn_ledger *whole, sn_error *err);
void sn_shards_clear(sn_shards *shards);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_shards, sn_shards_clear)
