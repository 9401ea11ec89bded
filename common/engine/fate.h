/* What befalls a vector of messages under one law. */
#pragma once

#include "engine/odds.h"
#include "math/vec_random.h"

typedef struct sn_fates {
    sn_ints delay, lost, capped, bad;
} sn_fates;

/* A vector of messages, with their draws. */
typedef struct sn_messages {
    sn_words delay_word, loss_word, burst_word;
    sn_ints table_delay; /* sn_table_delay of each */
    sn_ints bad;         /* whether each link was in a burst */
    /* The links' numbers within the network: `place`, and then in steps of `place_step`. */
    uint64_t place, place_step;
    int32_t slot; /* of sending */
    bool first;   /* on their links */
} sn_messages;

SN_INLINE sn_ints sn_happens(sn_words words, sn_odds_of chance)
{
    return sn_opaque(words <= chance.last_word) & chance.possible;
}

SN_INLINE sn_ints sn_trace_delays(const sn_law *law, const sn_messages *sent)
{
    const uint64_t first = (uint64_t)SN_MAX(sent->slot, 0) + sent->place * law->stagger;
    const uint64_t step = sent->place_step * law->stagger;
    sn_ints delays = sn_splat_ints(law->trace[first % law->n_trace]);
    for (uint64_t i = 1; step && i < SN_INTS; i++) {
        delays[i] = law->trace[(first + i * step) % law->n_trace];
    }
    return delays;
}

SN_INLINE sn_fates sn_fates_under(const sn_odds *odds, const sn_messages *sent)
{
    const sn_law *law = odds->law;
    sn_fates fates = {sn_splat_ints((int32_t)law->least), sn_happens(sent->loss_word, odds->loss)};
    if (odds->enter.possible) { /* a Gilbert-Elliott chain, which starts from its stationary distribution */
        fates.bad = sent->first ? sn_happens(sent->burst_word, odds->start_bad)
                                : sn_select_ints(sent->bad, ~sn_happens(sent->burst_word, odds->leave),
                                                 sn_happens(sent->burst_word, odds->enter));
        fates.lost = sn_select_ints(fates.bad, sn_happens(sent->loss_word, odds->bad_loss), fates.lost);
    }
    if (law->n_trace) {
        const sn_ints entries = sn_trace_delays(law, sent);
        fates.lost |= entries < 0;
        fates.delay = sn_max_ints(entries, fates.delay);
    } else if (law->n_thresholds) {
        fates.delay += sent->table_delay;
    } else if (law->most > law->least) {
        fates.delay += sn_vbelow(sent->delay_word, law->most - law->least + 1);
    }
    if (law->capped) {
        fates.capped = ~sent->delay_word < law->capped;
    }
    for (size_t i = 0; i < law->n_outages; i += 2) {
        fates.lost |= -((uint32_t)sent->slot >= law->outages[i] && (uint32_t)sent->slot < law->outages[i + 1]);
    }
    return fates;
}
