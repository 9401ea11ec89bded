/* Finds a cycle of any length that fits three times into the run.
 *
 * A frame's signature is one number that stands for all its states, and its age is how many judged frames follow it.
 * Signatures are kept for the last 3 `look` frames, and before those for `window` frames in every `gap`. Whatever the
 * period, one such window then lies exactly a period before some of the last frames (baby steps and giant steps), so
 * memory and time grow as the square root of the run's length. */
#pragma once

#include "base/isa.h"
#include "experiment/judge.h"

typedef struct sn_cycles {
    const sn_experiment *experiment;
    int32_t frames, look, window, gap;
    int32_t longest;    /* period sought, in frames */
    int32_t oldest;     /* age of a kept frame */
    double *signatures; /* [kept frame][lane] */
    double *weights;    /* [component][node] */
    double *least,
        *most;          /* [level][component][unit]: extremes over the ages under look, then under 3 look, 9 look... */
    int32_t *next_slot; /* the first of [lane]: no frame before it is wanted */
} sn_cycles;

typedef struct sn_cycle {
    int32_t period; /* in slots; 0 if there is none */
    double swing;   /* in dB for powers */
} sn_cycle;

void sn_cycles_declare(sn_cycles *cycles, const sn_experiment *experiment, sn_store *store);
/* Takes each judged frame from `next_slot` on. */
void sn_cycles_follow(sn_cycles *cycles, const sn_frame *frame);
/* In the last slot. `scale` is the size against which differences between states count. */
sn_cycle sn_cycles_find(const sn_cycles *cycles, const sn_frame *frame, uint32_t lane, double scale);

/* Gives each lane's signature. */
void sn_cycles_sign(sn_cycles *cycles, const sn_frame *frame, double *signature);

/* states_simd.c */
SN_SIMD_DECLARE(void, sn_sign_states, (const sn_cycles *cycles, const sn_frame *frame, double *signature));
/* The largest magnitude in each lane. */
SN_SIMD_DECLARE(void, sn_largest_of, (const sn_frame *frame, const double *array, uint32_t components, double *size));
/* Widens the extremes, or if `first`, begins them. */
SN_SIMD_DECLARE(void, sn_widen_extremes, (const double *state, size_t count, bool first, double *least, double *most));
