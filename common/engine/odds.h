/* A law, with its probabilities turned into words to compare draws with. */
#pragma once

#include "plan/plan.h"

/* A table's guide has the delay for each of so many ranges of draws, or -1 where a threshold cuts the range. */
enum { SN_GUIDE_BITS = 12, SN_GUIDE_LENGTH = 1 << SN_GUIDE_BITS };

typedef struct sn_odds_of {
    uint32_t last_word; /* for which it happens */
    int32_t possible;   /* -1, or 0 if it never does */
} sn_odds_of;

typedef struct sn_odds {
    const sn_law *law;
    const int16_t *guide; /* or NULL */
    sn_odds_of loss, bad_loss, enter, leave, start_bad;
} sn_odds;

/* `guide` is room for one, or NULL. */
sn_odds sn_odds_for(const sn_law *law, int16_t *guide);
/* How many of the law's thresholds lie below the word. */
uint32_t sn_thresholds_below(const sn_law *law, uint32_t word);
