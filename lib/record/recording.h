/* The files of a run, sweep or limit while they fill. Points go into the tables in order. Each finished one leaves its
 * score in the journal, with the bytes that it added, and the checkpoint holds the one under way. Every file comes out
 * the same each time, so that is all that resuming and merging need. */
#pragma once

#include "record/pipeline.h"
#include "run/checkpoint.h"
#include "study/score.h"

#define SN_RESULTS_FILE "journal/results.bin"

/* What a folder was started for. Every checkpoint holds it. */
typedef struct sn_origin {
    char identity[24];  /* see sn_scenario_identity */
    char kind[8];       /* "run", "sweep", "search" and so on */
    char placement[64]; /* as in the request */
    sn_shard shard;
    sn_trial_range trials; /* of a run */
} sn_origin;

typedef struct sn_recording {
    /* The caller sets these. */
    sn_sink *sink;
    const sn_experiment *first; /* the first point */
    const sn_study *study;      /* NULL for a run */
    sn_origin origin;
    sn_checkpoint *checkpoint; /* that it goes on from, or NULL; the recording frees it */

    GArray *scores;                     /* the journal's */
    sn_score under_way;                 /* the checkpoint's point, */
    bool has_under_way;                 /* if that is the next and all its bytes are there */
    uint64_t starts[SN_PARTS];          /* where the first point's bytes begin, */
    uint64_t ends[SN_PARTS];            /* and where the last one's ended when the recording was read */
    sn_stream_file parts[SN_PARTS + 1]; /* and last the journal; not open if one is left out */
} sn_recording;

/* Whether so many shards are ranges of trials. --precision and a search decide each step from the last, so they keep
 * points whole. */
static inline bool sn_splits_trials(const sn_study *study, uint32_t shards)
{
    return study ? shards > study->sweep->points && !(study->precision > 0) && !study->searches : shards > 0;
}

static inline bool sn_recording_is_range(const sn_recording *recording)
{
    return sn_splits_trials(recording->study, recording->origin.shard.count);
}

/* NULL for the whole. */
static inline json_t *sn_shard_json(sn_shard shard)
{
    return shard.count ? json_pack("[ii]", (int)shard.index, (int)shard.count) : NULL;
}

/* Its share of the points. */
sn_shard sn_recording_points(const sn_recording *recording);

/* Of the study, or if that is NULL, of a run of the experiment. The caller frees it. */
char *sn_work_identity(const sn_experiment *experiment, const sn_study *study, sn_error *err);
/* The folder's summary if that says it is complete, or else NULL. The caller owns it. */
json_t *sn_complete_summary(const char *folder);
/* Loads a folder's checkpoint, which the caller owns, and fills in the origin. NULL on failure. */
sn_checkpoint *sn_origin_load(const char *folder, sn_origin *origin, sn_error *err);

/* NULL if the recording leaves that part out. */
const char *sn_recording_name(const sn_recording *recording, sn_part part);
/* Finds out how far the files had come. It changes none. */
sn_status sn_recording_read(sn_recording *recording, sn_error *err);
/* The same for the folder of a shard, which it claims. It needs only the first three fields. */
sn_status sn_recording_load(sn_recording *recording, sn_error *err);
/* After reading: starts the files, or takes them up where they stopped. */
sn_status sn_recording_open(sn_recording *recording, sn_error *err);
/* Adds a score to the journal, once all its bytes have been written. */
sn_status sn_recording_commit(sn_recording *recording, const sn_score *score, sn_error *err);
/* Puts the tables on the disk, and then the checkpoint, with the score of the point under way. */
sn_status sn_recording_save(sn_recording *recording, const sn_score *score, sn_checkpoint *checkpoint, sn_error *err);
/* Closes the tables, which hold so many trials. Returns err->status. */
sn_status sn_recording_close(sn_recording *recording, uint64_t trials, sn_error *err);
/* Removes what only resuming needs. A shard keeps what merging needs. */
void sn_recording_tidy(sn_recording *recording, sn_error *err);
void sn_recording_clear(sn_recording *recording);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(sn_recording, sn_recording_clear)
