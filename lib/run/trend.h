/* Whether a trial's motion grows, shrinks or stays level.
 *
 * The run is cut into spans, each about a twelfth as long as the run before its end, so the last half of any trial has
 * about eight. A span's speed is the mean over its slots of the largest move. In linear dynamics the moves grow or
 * shrink as the error does, so this needs no knowledge of the answer. */
#pragma once

#include "run/cycles.h"

enum { SN_MOST_SPANS = 256 };

/* Span k ends in slot end[k]; span 0 is slot 0 alone. The arrays of lanes are padded to whole vectors. */
typedef struct sn_spans {
    const sn_experiment *experiment;
    int32_t end[SN_MOST_SPANS + 1];
    int32_t count, first_signed;
    int32_t *open;       /* the first of [lane]: the span that has not yet ended */
    double *travel;      /* [lane]: the sum of its moves so far */
    double *scale;       /* [lane]: what moves are measured against; 1 for powers, whose moves are relative */
    double *least_scale; /* [lane]: for states that fall towards 0; for powers, the highest lower limit */
    double *travels;     /* [span][lane] */
    double *sizes;       /* [span][lane]: the largest state at its end */
    double *signatures;  /* [span - first_signed][lane], at its end */
    /* Powers may swing ever wider and yet all be at their lower limit whenever a span ends. From the first such end, a
     * lane keeps the open span's largest power, which then stands for its size. */
    int32_t *keeps_peak; /* [lane]: 1 or 0 */
    int32_t *any_peaks;  /* the first of [lane]: whether any lane has kept one */
    double *peak;        /* [lane] */
    double *largest;     /* [lane]: scratch */
    uint32_t lanes;
} sn_spans;

void sn_spans_declare(sn_spans *spans, const sn_experiment *experiment, sn_store *store);
/* Takes every judged frame once *any_peaks is set. */
void sn_spans_follow_peaks(sn_spans *spans, const sn_frame *frame);
/* Takes the frame of slot end[*open]. */
void sn_spans_close(sn_spans *spans, sn_cycles *cycles, const sn_frame *frame);

/* The straight line through the logarithms of the late speeds. */
typedef struct sn_line {
    double slope;     /* in a slot; NAN if there are too few spans, or one without a move */
    double rise;      /* over all of them */
    double certainty; /* the slope over its standard error */
    bool clear;       /* that is more than chance gives */
} sn_line;

typedef struct sn_trend {
    sn_line line;
    bool brief;   /* the run has too few rounds to call its motion level */
    bool still;   /* nothing moved by more than rounding in the last quarter */
    bool one_way; /* the states kept one direction through the last half, */
    double to_go; /* and this is how far they would yet go, against the scale */

    bool level;     /* the speed stayed about the same through the last three quarters */
    bool quickens;  /* it has risen by more than its scatter */
    bool unchecked; /* its rise, if any, has not ended, */
    bool steady;    /* or even slowed */

    bool size_rises;              /* all through the last half, */
    double size_gain;             /* by this factor */
    double typical_size_gain;     /* from the second quarter to the last; 0 unless size_gain is large */
    double peak_gain;             /* from the most in the second quarter to the most in the last two spans */
    double least_size, most_size; /* in the last three quarters */
} sn_trend;

/* For powers, `relative` takes the moves as shares of the power rather than in watts. */
typedef struct sn_trend_reader {
    /* Whether the moves have been falling fast, or are no more than rounding. Small moves alone do not show a rest:
     * they are small near a saddle too, and under a small gain. */
    bool (*die_out)(const sn_spans *spans, uint32_t lane);
    sn_line (*line)(const sn_spans *spans, uint32_t lane, bool relative);
    /* Only in the last slot. */
    sn_trend (*trend)(const sn_spans *spans, uint32_t lane, bool relative);
} sn_trend_reader;

SN_SIMD_DECLARE(const sn_trend_reader, sn_read_spans, );
