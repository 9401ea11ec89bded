/* Random draws as pure functions of their address: Philox4x32-7, keyed by the seed. */
#pragma once

#include "base/basics.h"

/* One stream for each purpose, so that two rules meet the same channel and the same losses.
 * The numbers are part of every result: add to the end. */
typedef enum sn_stream {
    SN_STREAM_START,
    SN_STREAM_SCHEDULE,
    SN_STREAM_DELAY,
    SN_STREAM_LOSS,
    SN_STREAM_BURST,
    SN_STREAM_REPORT_DELAY,
    SN_STREAM_REPORT_LOSS,
    SN_STREAM_REPORT_BURST,
    SN_STREAM_REPORT_NOISE,
    SN_STREAM_RULE,
    SN_STREAM_INPUT,
    SN_STREAM_PLACEMENT,
    SN_STREAM_SIGHT,
    SN_STREAM_SHADOWING,
    SN_STREAM_FADING,
    SN_STREAM_MOBILITY,
} sn_stream;

/* The address of four draws. Link j of a receiver takes word j % 4 of group j / 4. */
typedef struct sn_address {
    uint64_t seed;
    sn_stream stream;
    uint32_t trial, node, slot;
    uint32_t group; /* below 2^24 */
} sn_address;

typedef struct sn_draws {
    uint32_t word[4];
} sn_draws;

sn_draws sn_draw(sn_address address);
/* Uniform in (0, 1), from the first word. */
double sn_draw_uniform(sn_address address);
/* Standard normal, from the first two words. */
double sn_draw_normal(sn_address address);

static inline uint32_t sn_stream_word(sn_stream stream, uint32_t group)
{
    return (uint32_t)stream << 24 | group;
}

static inline double sn_word_uniform(uint32_t word)
{
    return (word + 0.5) * 0x1p-32;
}

/* Uniform over 0 .. count - 1. */
static inline uint32_t sn_word_below(uint32_t word, uint32_t count)
{
    return (uint32_t)((uint64_t)word * count >> 32);
}

/* A word below this has the given probability, to 2^-33. */
static inline uint64_t sn_chance(double probability)
{
    return (uint64_t)(int64_t)(probability * 0x1p32 + 0.5);
}
