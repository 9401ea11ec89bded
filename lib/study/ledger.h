/* A sweep's folder while it fills. Points go into the tables in order, and each finished one leaves its score, with the
 * bytes that it added, under ledger/. That is all that resuming and merging need. */
#pragma once

#include "study/score.h"
#include "util/file.h"

/* A shard takes points index, index + count and so on. */
typedef struct sn_shard {
    uint32_t index, count; /* a count of 0 is a whole sweep */
} sn_shard;

static inline uint32_t sn_shard_point(sn_shard shard, uint32_t turn)
{
    return shard.index + turn * SN_MAX(shard.count, 1);
}

static inline uint32_t sn_shard_size(sn_shard shard, uint32_t points)
{
    return points > shard.index ? (points - shard.index - 1) / SN_MAX(shard.count, 1) + 1 : 0;
}

typedef struct sn_ledger {
    const sn_study *study;
    char *folder;
    sn_shard shard;
    GArray *scores;                 /* of the finished points */
    sn_stream_file parts[SN_PARTS]; /* not open if the study leaves one out */
    uint64_t starts[SN_PARTS];      /* where the first point's bytes begin */
    sn_stream_file journal;
    GBytes *checkpoint; /* the score and fold of a point that was under way, or NULL */
} sn_ledger;

/* Whether a sweep was started in the folder and has not been tidied away; if so, fills in what it is. The caller
 * frees the identity. */
bool sn_ledger_peek(const char *folder, char **identity, sn_shard *shard);
/* Starts the tables, or takes them up where they stopped. With `reading`, it changes nothing. The caller owns the
 * result. Returns NULL and fills err on failure. */
sn_ledger *sn_ledger_open(const sn_study *study, const char *folder, sn_shard shard, bool reading, sn_error *err);
void sn_ledger_free(sn_ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_ledger, sn_ledger_free)

/* Records a point whose bytes have all been written. */
sn_status sn_ledger_commit(sn_ledger *ledger, const sn_score *score, sn_error *err);
/* Records the next point as far as it has been written. */
sn_status sn_ledger_checkpoint(sn_ledger *ledger, const sn_score *score, const sn_fold *fold, size_t fold_bytes,
                               sn_error *err);
/* Fills in the next point's score and fold from the checkpoint, if there is one. */
void sn_ledger_restore(const sn_ledger *ledger, sn_score *score, sn_fold *fold, size_t fold_bytes);
/* Closes the tables. Returns err->status. */
sn_status sn_ledger_close(sn_ledger *ledger, sn_error *err);
/* Removes the tables and plots that an interrupted sweep made of its points so far. */
void sn_ledger_clear_conclusions(const sn_ledger *ledger);
/* Removes ledger/, which a complete sweep has no more use for. */
void sn_ledger_tidy(const sn_ledger *ledger);
/* The caller frees it. */
char *sn_ledger_path(const sn_ledger *ledger, sn_part part);

static inline const sn_score *sn_ledger_score(const sn_ledger *ledger, size_t turn)
{
    return &g_array_index(ledger->scores, sn_score, turn);
}
