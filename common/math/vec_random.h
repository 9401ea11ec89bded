/* sn_draw for a vector of (trial, node) pairs at once. */
#pragma once

#include "math/random.h"
#include "math/vec_math.h"

enum { SN_PHILOX_ROUNDS = 7 };

typedef struct sn_vkey {
    sn_bits round[SN_PHILOX_ROUNDS][2];
} sn_vkey;

typedef struct sn_vdraws {
    sn_words word[4];
} sn_vdraws;

SN_INLINE sn_vkey sn_vkey_of(uint64_t seed)
{
    sn_vkey key;
    for (uint32_t r = 0; r < SN_PHILOX_ROUNDS; r++) {
        key.round[r][0] = (sn_bits){0} + (uint32_t)((uint32_t)seed + r * 0x9E3779B9U);
        key.round[r][1] = (sn_bits){0} + (uint32_t)((uint32_t)(seed >> 32) + r * 0xBB67AE85U);
    }
    return key;
}

/* Only the low half of each lane counts, so the high halves are never cleared. */
SN_INLINE void sn_philox_rounds(const sn_vkey *key, sn_bits counter[4])
{
#pragma GCC unroll 7
    for (int r = 0; r < SN_PHILOX_ROUNDS; r++) {
        const sn_bits first = sn_multiply_low(counter[0], (sn_bits){0} + 0xD2511F53U);
        const sn_bits second = sn_multiply_low(counter[2], (sn_bits){0} + 0xCD9E8D57U);
        counter[0] = (second >> 32) ^ (counter[1] ^ key->round[r][0]);
        counter[1] = second;
        counter[2] = (first >> 32) ^ (counter[3] ^ key->round[r][1]);
        counter[3] = first;
    }
}

/* The low halves of `even` and the high halves of `odd`, interleaved. */
SN_INLINE sn_words sn_interleave(sn_bits even, sn_bits odd)
{
#ifdef __AVX2__
    return (sn_words)_mm256_blend_epi32((__m256i)even, (__m256i)odd, 0xAA);
#else
    return (sn_words)((even & UINT32_MAX) | (odd & ~(uint64_t)UINT32_MAX));
#endif
}

SN_INLINE sn_vdraws sn_vdraw(const sn_vkey *key, sn_stream stream, sn_ints trial, sn_ints node, uint32_t slot,
                             uint32_t group)
{
    const sn_bits time = (sn_bits){0} + slot;
    const sn_bits purpose = (sn_bits){0} + sn_stream_word(stream, group);
    sn_bits even[4] = {(sn_bits)trial, (sn_bits)node, time, purpose};
    sn_bits odd[4] = {(sn_bits)trial >> 32, (sn_bits)node >> 32, time, purpose};
    sn_philox_rounds(key, even);
    sn_philox_rounds(key, odd);
    return (sn_vdraws){{sn_interleave(even[0], odd[0] << 32), sn_interleave(even[1], odd[1] << 32),
                        sn_interleave(even[2], odd[2] << 32), sn_interleave(even[3], odd[3] << 32)}};
}

/* sn_word_below, sn_word_uniform and a standard normal, for each lane. */
SN_INLINE sn_ints sn_vbelow(sn_words words, uint32_t count)
{
    const sn_bits range = (sn_bits){0} + count;
    return (sn_ints)sn_interleave(sn_multiply_low((sn_bits)words, range) >> 32,
                                  sn_multiply_low((sn_bits)words >> 32, range));
}

SN_INLINE sn_vec sn_vuniform(sn_words words, int half)
{
    return (sn_to_doubles((sn_ints)(words ^ 0x80000000U), half) + (0x1p31 + 0.5)) * 0x1p-32;
}

SN_INLINE sn_vec sn_vnormal(sn_words first, sn_words second, int half)
{
    return sn_sqrt(-2.0 * sn_vlog(sn_vuniform(first, half))) *
           SN_SLEEF(cos, u35)(2 * SN_PI * sn_vuniform(second, half));
}
