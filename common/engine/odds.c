#include "engine/odds.h"

#include "math/random.h"

static sn_odds_of odds_of(double probability)
{
    const uint64_t chance = sn_chance(probability);
    return (sn_odds_of){(uint32_t)(chance - 1), -(chance > 0)};
}

uint32_t sn_count_below(const uint32_t *values, size_t count, uint32_t limit)
{
    uint32_t low = 0;
    for (; count > 1; count -= count / 2) {
        low += (uint32_t)count / 2 & -(uint32_t)(values[low + count / 2 - 1] < limit);
    }
    return low + (count && values[low] < limit);
}

sn_odds sn_odds_for(const sn_law *law, int16_t *lookup)
{
    const uint32_t width = 1U << (32 - SN_LOOKUP_BITS);
    if (lookup) {
        for (uint32_t range = 0, below = 0; range < SN_LOOKUP_LENGTH; range++) {
            while (below < law->n_thresholds && law->thresholds[below] < range * width) {
                below++;
            }
            const bool cut = below < law->n_thresholds && law->thresholds[below] < range * width + (width - 1);
            lookup[range] = (int16_t)(cut || below > INT16_MAX ? -1 : (int32_t)below);
        }
    }
    const double bad_share = law->burst_enter > 0 ? law->burst_enter / (law->burst_enter + law->burst_leave) : 0;
    return (sn_odds){.law = law,
                     .lookup = lookup,
                     .loss = odds_of(law->loss),
                     .bad_loss = odds_of(law->burst_loss),
                     .enter = odds_of(law->burst_enter),
                     .leave = odds_of(law->burst_leave),
                     .start_bad = odds_of(bad_share)};
}
