/* Runs experiments inside the test, for speed and to reach the engine's seams. */
#pragma once

#include "live/runner.h"
#include "run/batch.h"

/* The scenario must be valid. The caller owns the result. */
sn_experiment *sn_test_experiment(const char *scenario);

/* Calls `see` with every slot's frame, all traced, for trials first .. first + lanes - 1 on one engine. */
void sn_test_frames(const sn_experiment *experiment, uint32_t first, uint32_t lanes,
                    void (*see)(void *context, const sn_frame *frame), void *context);

typedef struct sn_test_split {
    uint32_t blocks, window;
    int restore_after; /* rounds; then everything is snapshotted, destroyed and restored. Negative: never */
} sn_test_split;

/* All trials as one batch over several engines, joined as a hub would join them. The caller frees the batch. */
sn_batch *sn_test_split_run(const sn_job *job, sn_test_split split);
/* Every trial's record, under a placement or in process. The caller frees them. */
unsigned char *sn_test_placed_results(const sn_experiment *experiment, uint32_t first, uint32_t count,
                                      const sn_placement *placement);
unsigned char *sn_test_results(const sn_experiment *experiment, uint32_t first, uint32_t count, uint32_t threads);
/* Digests, counts, measures and curves must be the same to the last bit. */
void sn_assert_same_results(const sn_experiment *experiment, const unsigned char *a, const unsigned char *b,
                            uint32_t count, const char *what);
