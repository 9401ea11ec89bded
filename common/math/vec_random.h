/* sn_draw for a vector of (trial, node) pairs at once. */
#pragma once

#include "math/random.h"
#include "math/vec_math.h"

enum { SN_PHILOX_ROUNDS = 7 };

typedef struct sn_vkey {
    uint32_t round[SN_PHILOX_ROUNDS][2];
} sn_vkey;

typedef struct sn_vdraws {
    sn_words word[4];
} sn_vdraws;

SN_INLINE sn_vkey sn_vkey_of(uint64_t seed)
{
    sn_vkey key;
    for (uint32_t r = 0; r < SN_PHILOX_ROUNDS; r++) {
        key.round[r][0] = (uint32_t)seed + r * 0x9E3779B9U;
        key.round[r][1] = (uint32_t)(seed >> 32) + r * 0xBB67AE85U;
    }
    return key;
}

/* Swaps the middle two of every four lanes. */
SN_INLINE sn_words sn_cross(sn_words words)
{
#if defined(__AVX512F__)
    return (sn_words)_mm512_shuffle_epi32((__m512i)words, 0xD8);
#elif defined(__AVX2__)
    return __builtin_shufflevector(words, words, 0, 2, 1, 3, 4, 6, 5, 7);
#else
    return __builtin_shufflevector(words, words, 0, 2, 1, 3);
#endif
}

/* The high and low halves of each product, with their lanes crossed: that order takes one shuffle for each. */
SN_INLINE void sn_multiply_crossed(sn_words words, uint32_t factor, sn_words *high, sn_words *low)
{
    const sn_words even = (sn_words)sn_multiply_low((sn_bits)words, (sn_bits){0} + factor);
    const sn_words odd = (sn_words)sn_multiply_low((sn_bits)words >> 32, (sn_bits){0} + factor);
#ifdef SN_AVX
    *high = (sn_words)SN_AVX(shuffle_ps)((sn_floats)even, (sn_floats)odd, 0xDD);
    *low = (sn_words)SN_AVX(shuffle_ps)((sn_floats)even, (sn_floats)odd, 0x88);
#else
    *high = __builtin_shufflevector(even, odd, 1, 3, 5, 7);
    *low = __builtin_shufflevector(even, odd, 0, 2, 4, 6);
#endif
}

/* In the first rounds groups share some operands, which the compiler can use only if it sees plain operators. */
SN_INLINE sn_words sn_mix(sn_words high, sn_words word, uint32_t key, int round)
{
#ifdef __AVX512F__
    if (round > 1) {
        return (sn_words)_mm512_ternarylogic_epi32((__m512i)high, (__m512i)word, _mm512_set1_epi32((int)key), 0x96);
    }
#endif
    (void)round;
    return high ^ (word ^ key);
}

/* Draws `count` groups from `group` on. Pass a constant: their rounds then interleave, and hide each other's latency.
 * Words 2 and 3 are kept crossed. Each round feeds one pair from the other, so the crossings cancel. */
SN_INLINE void sn_vdraw_groups(const sn_vkey *key, sn_stream stream, sn_ints trial, sn_ints node, uint32_t slot,
                               uint32_t group, uint32_t count, sn_vdraws *draws)
{
    for (uint32_t g = 0; g < count; g++) {
        draws[g] = (sn_vdraws){
            {(sn_words)trial, (sn_words)node, (sn_words){0} + slot, (sn_words){0} + sn_stream_word(stream, group + g)}};
    }
#pragma GCC unroll 7
    for (int r = 0; r < SN_PHILOX_ROUNDS; r++) {
#pragma GCC unroll 4
        for (uint32_t g = 0; g < count; g++) {
            sn_words *word = draws[g].word;
            const sn_words before[2] = {word[1], word[3]};
            sn_words high[2];
            sn_multiply_crossed(word[2], 0xCD9E8D57U, &high[0], &word[1]);
            sn_multiply_crossed(word[0], 0xD2511F53U, &high[1], &word[3]);
            word[0] = sn_mix(high[0], before[0], key->round[r][0], r);
            word[2] = sn_mix(high[1], before[1], key->round[r][1], r);
        }
    }
    for (uint32_t g = 0; g < count; g++) {
        draws[g].word[2] = sn_cross(draws[g].word[2]);
        draws[g].word[3] = sn_cross(draws[g].word[3]);
    }
}

SN_INLINE sn_vdraws sn_vdraw(const sn_vkey *key, sn_stream stream, sn_ints trial, sn_ints node, uint32_t slot,
                             uint32_t group)
{
    sn_vdraws draws;
    sn_vdraw_groups(key, stream, trial, node, slot, group, 1, &draws);
    return draws;
}

/* sn_word_below, sn_word_uniform and a standard normal, for each lane. */
SN_INLINE sn_ints sn_vbelow(sn_words words, uint32_t count)
{
    sn_words high;
    sn_words low;
    sn_multiply_crossed(words, count, &high, &low);
    return (sn_ints)sn_cross(high);
}

SN_INLINE sn_vec sn_vuniform(sn_words words, int half)
{
    return (sn_words_to_doubles(words, half) + 0.5) * 0x1p-32;
}

SN_INLINE sn_vec sn_vnormal(sn_words first, sn_words second, int half)
{
    return sn_sqrt(-2.0 * sn_vlog(sn_vuniform(first, half))) *
           SN_SLEEF(cos, u35)(2 * SN_PI * sn_vuniform(second, half));
}
