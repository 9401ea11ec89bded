/* A law, with its probabilities turned into words to compare draws with. */
#pragma once

#include "plan/plan.h"

/* Splits the draws into equal ranges. A lookup table has each range's delay, or -1 if the range holds a threshold. */
enum { SN_LOOKUP_BITS = 12, SN_LOOKUP_LENGTH = 1 << SN_LOOKUP_BITS };

typedef struct sn_odds_of {
    uint32_t last_word; /* for which it happens */
    int32_t possible;   /* -1, or 0 if it never does */
} sn_odds_of;

typedef struct sn_odds {
    const sn_law *law;
    const int16_t *lookup; /* or NULL */
    sn_odds_of loss, bad_loss, enter, leave, start_bad;
} sn_odds;

/* Fills `lookup`, which has SN_LOOKUP_LENGTH entries or is NULL. */
sn_odds sn_odds_for(const sn_law *law, int16_t *lookup);
/* How many of some ascending values lie below the limit. */
uint32_t sn_count_below(const uint32_t *values, size_t count, uint32_t limit);

/* The delay that a word draws from the law's table, beyond the least; 0 if it has none. */
static inline int32_t sn_table_delay(const sn_odds *odds, uint32_t word)
{
    const int32_t known = odds->lookup ? odds->lookup[word >> (32 - SN_LOOKUP_BITS)] : -1;
    return __builtin_expect(known >= 0, true)
               ? known
               : (int32_t)sn_count_below(odds->law->thresholds, odds->law->n_thresholds, word);
}
