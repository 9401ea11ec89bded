/* Small things that every file uses, and the limits that both programs enforce. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SN_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define SN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define SN_MAX(a, b) ((a) > (b) ? (a) : (b))
#define SN_INLINE static inline __attribute__((always_inline))

/* Raised whenever a change alters the bits of any result. */
#define SN_NUMERICS 2

#define SN_MAX_NODES 4000000
#define SN_MAX_FREE_NODES 1024
#define SN_MAX_SLOTS 100000000
#define SN_MAX_TRIALS 1000000000
#define SN_MAX_DELAY 100000
#define SN_MAX_LANES 1024

static inline size_t sn_round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

static inline uint32_t sn_power_of_two_from(uint32_t least)
{
    return least <= 1 ? 1 : 1U << (32 - __builtin_clz(least - 1));
}

static inline bool sn_all_below(const uint32_t *values, size_t count, size_t bound)
{
    while (count && values[count - 1] < bound) {
        count--;
    }
    return !count;
}
