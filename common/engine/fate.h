/* What befalls one message under any law. The commonest laws also have a vector form, in mailbox_simd.c. */
#pragma once

#include "engine/plan.h"
#include "math/random.h"

typedef struct sn_fate {
    int32_t delay;
    bool lost, capped;
} sn_fate;

/* How many of the ascending thresholds lie below the word. It has no branch that depends on the word. */
static inline uint32_t sn_thresholds_below(const uint32_t *thresholds, uint32_t count, uint32_t word)
{
    uint32_t low = 0;
    while (count > 1) {
        const uint32_t half = count / 2;
        low += half & -(uint32_t)(thresholds[low + half - 1] < word);
        count -= half;
    }
    return low + (thresholds[low] < word);
}

/* Steps a Gilbert-Elliott chain, which starts from its stationary distribution. */
static inline bool sn_burst_step(const sn_law *law, bool bad, bool first, uint32_t word)
{
    if (first) {
        return word < sn_chance(law->burst_enter / (law->burst_enter + law->burst_leave));
    }
    return bad ? word >= sn_chance(law->burst_leave) : word < sn_chance(law->burst_enter);
}

/* `place` numbers the link within the network. */
static inline sn_fate sn_fate_of(const sn_law *law, int32_t slot, uint64_t place, bool bad, uint32_t delay_word,
                                 uint32_t loss_word)
{
    sn_fate fate = {(int32_t)law->least, loss_word < sn_chance(bad ? law->burst_loss : law->loss),
                    ~delay_word < law->capped};
    if (law->n_trace) {
        const int32_t entry = law->trace[((uint64_t)SN_MAX(slot, 0) + place * law->stagger) % law->n_trace];
        fate.lost |= entry < 0;
        fate.delay = SN_MAX(entry, fate.delay);
    } else if (law->n_thresholds) {
        fate.delay += (int32_t)sn_thresholds_below(law->thresholds, (uint32_t)law->n_thresholds, delay_word);
    } else {
        fate.delay += (int32_t)sn_word_below(delay_word, law->most - law->least + 1);
    }
    for (size_t i = 0; i < law->n_outages; i += 2) {
        fate.lost |= (uint32_t)slot >= law->outages[i] && (uint32_t)slot < law->outages[i + 1];
    }
    return fate;
}
