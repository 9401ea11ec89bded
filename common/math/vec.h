/* The machine's vectors, for files compiled per instruction set. Nothing here depends on their width for its bits. */
#pragma once

#include "base/basics.h"
#include "base/isa.h"

#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#else
#error "sirnet supports x86-64 and AArch64"
#endif

/* SN_AVX names an intrinsic that AVX-512 and AVX2 both have. */
#if defined(__AVX512F__)
#define SN_WIDTH 8
#define SN_AVX(name) _mm512_##name
typedef __m512i sn_avx_ints;
#elif defined(__AVX2__)
#define SN_WIDTH 4
#define SN_AVX(name) _mm256_##name
typedef __m256i sn_avx_ints;
#else
#define SN_WIDTH 2
#endif
#define SN_INTS (2 * SN_WIDTH) /* so one vector of integers goes with two of doubles */

typedef double sn_vec __attribute__((vector_size(8 * SN_WIDTH)));
typedef __typeof__((sn_vec){0} < (sn_vec){0}) sn_mask; /* all ones where true */
typedef uint64_t sn_bits __attribute__((vector_size(8 * SN_WIDTH)));
typedef int32_t sn_ints __attribute__((vector_size(8 * SN_WIDTH)));
typedef uint32_t sn_words __attribute__((vector_size(8 * SN_WIDTH)));
typedef float sn_floats __attribute__((vector_size(8 * SN_WIDTH)));

typedef sn_vec sn_unaligned_vec __attribute__((aligned(8)));
typedef sn_ints sn_unaligned_ints __attribute__((aligned(4)));

SN_INLINE sn_vec sn_load(const double *from)
{
    return *(const sn_unaligned_vec *)from;
}

SN_INLINE void sn_put(double *to, sn_vec value)
{
    *(sn_unaligned_vec *)to = value;
}

SN_INLINE sn_ints sn_load_ints(const int32_t *from)
{
    return *(const sn_unaligned_ints *)from;
}

SN_INLINE void sn_put_ints(int32_t *to, sn_ints value)
{
    *(sn_unaligned_ints *)to = value;
}

SN_INLINE sn_vec sn_splat(double value)
{
    return value - (sn_vec){0}; /* subtracting keeps the sign of -0 */
}

SN_INLINE sn_ints sn_splat_ints(int32_t value)
{
    return value + (sn_ints){0};
}

/* 0, 1, 2... */
SN_INLINE sn_ints sn_iota(void)
{
    return sn_load_ints((const int32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15});
}

/* a b + c with one rounding. IEEE 754 fixes the result, so libm's stand-in for old processors has the same bits. */
SN_INLINE sn_vec sn_fma(sn_vec a, sn_vec b, sn_vec c)
{
#ifdef SN_AVX
    return SN_AVX(fmadd_pd)(a, b, c);
#elif defined(__aarch64__)
    return vfmaq_f64(c, a, b);
#else
    return (sn_vec){__builtin_fma(a[0], b[0], c[0]), __builtin_fma(a[1], b[1], c[1])};
#endif
}

SN_INLINE sn_vec sn_select(sn_mask mask, sn_vec yes, sn_vec no)
{
#if defined(__AVX512F__)
    return _mm512_mask_blend_pd(_mm512_movepi64_mask((__m512i)mask), no, yes);
#elif defined(__AVX2__)
    return _mm256_blendv_pd(no, yes, (sn_vec)mask);
#else
    return (sn_vec)((mask & (sn_mask)yes) | (~mask & (sn_mask)no));
#endif
}

SN_INLINE sn_ints sn_select_ints(sn_ints mask, sn_ints yes, sn_ints no)
{
#if defined(__AVX512F__)
    return (sn_ints)_mm512_ternarylogic_epi32((__m512i)mask, (__m512i)yes, (__m512i)no, 0xCA);
#elif defined(__AVX2__)
    return (sn_ints)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)mask);
#else
    return (mask & yes) | (~mask & no);
#endif
}

/* Bit i is lane i of the mask. */
SN_INLINE uint32_t sn_mask_bits(sn_ints mask)
{
#if defined(__AVX512F__)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(__AVX2__)
    return (uint32_t)_mm256_movemask_ps((__m256)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

SN_INLINE bool sn_any(sn_mask mask)
{
    return sn_mask_bits((sn_ints)mask) != 0;
}

/* Hides from GCC that a mask came from a comparison, or it turns each plain AND with it into a slower blend. */
SN_INLINE sn_ints sn_opaque(sn_ints mask)
{
#ifdef SN_AVX
    __asm__("" : "+v"(mask));
#endif
    return mask;
}

/* Keeps a pointer in a register of its own, or GCC gives each load from it an index, and runs out of registers. */
SN_INLINE const double *sn_pinned(const double *pointer)
{
    __asm__("" : "+r"(pointer));
    return pointer;
}

/* Both give b if either is NaN. */
SN_INLINE sn_vec sn_min(sn_vec a, sn_vec b)
{
#ifdef SN_AVX
    return SN_AVX(min_pd)(a, b);
#else
    return sn_select(a < b, a, b);
#endif
}

SN_INLINE sn_vec sn_max(sn_vec a, sn_vec b)
{
#ifdef SN_AVX
    return SN_AVX(max_pd)(a, b);
#else
    return sn_select(a > b, a, b);
#endif
}

SN_INLINE sn_ints sn_min_ints(sn_ints a, sn_ints b)
{
#ifdef SN_AVX
    return (sn_ints)SN_AVX(min_epi32)((sn_avx_ints)a, (sn_avx_ints)b);
#else
    return sn_select_ints(a < b, a, b);
#endif
}

SN_INLINE sn_ints sn_max_ints(sn_ints a, sn_ints b)
{
#ifdef SN_AVX
    return (sn_ints)SN_AVX(max_epi32)((sn_avx_ints)a, (sn_avx_ints)b);
#else
    return sn_select_ints(a > b, a, b);
#endif
}

SN_INLINE sn_words sn_min_words(sn_words a, sn_words b)
{
#ifdef SN_AVX
    return (sn_words)SN_AVX(min_epu32)((sn_avx_ints)a, (sn_avx_ints)b);
#else
    return (sn_words)sn_select_ints(a < b, (sn_ints)a, (sn_ints)b);
#endif
}

/* 0 where the count is 32 or more. */
SN_INLINE sn_words sn_shift_left(sn_words words, sn_words counts)
{
#ifdef SN_AVX
    return (sn_words)SN_AVX(sllv_epi32)((sn_avx_ints)words, (sn_avx_ints)counts);
#else
    return words << (counts & 31) & (sn_words)(counts < 32);
#endif
}

/* NaN stays NaN. */
SN_INLINE sn_vec sn_clamp(sn_vec value, sn_vec low, sn_vec high)
{
    return sn_max(low, sn_min(high, value));
}

SN_INLINE sn_vec sn_abs(sn_vec value)
{
    return (sn_vec)((sn_bits)value & (UINT64_MAX >> 1));
}

SN_INLINE sn_vec sn_sqrt(sn_vec value)
{
#ifdef SN_AVX
    return SN_AVX(sqrt_pd)(value);
#elif defined(__aarch64__)
    return vsqrtq_f64(value);
#else
    return _mm_sqrt_pd(value);
#endif
}

/* The product of the low 32 bits of each lane. Compilers do not find this instruction by themselves. */
SN_INLINE sn_bits sn_multiply_low(sn_bits a, sn_bits b)
{
#ifdef SN_AVX
    return (sn_bits)SN_AVX(mul_epu32)((sn_avx_ints)a, (sn_avx_ints)b);
#elif defined(__aarch64__)
    return vmull_u32(vmovn_u64(a), vmovn_u64(b));
#else
    return (sn_bits)_mm_mul_epu32((__m128i)a, (__m128i)b);
#endif
}

/* The first (half 0) or second half of an integer mask, for the doubles that go with it. */
SN_INLINE sn_mask sn_widen(sn_ints mask, int half)
{
#if defined(__AVX512F__)
    return (sn_mask)_mm512_cvtepi32_epi64(half ? _mm512_extracti32x8_epi32((__m512i)mask, 1)
                                               : _mm512_castsi512_si256((__m512i)mask));
#elif defined(__AVX2__)
    return (sn_mask)_mm256_cvtepi32_epi64(half ? _mm256_extracti128_si256((__m256i)mask, 1)
                                               : _mm256_castsi256_si128((__m256i)mask));
#else
    return (sn_mask)(half ? __builtin_shufflevector(mask, mask, 2, 2, 3, 3)
                          : __builtin_shufflevector(mask, mask, 0, 0, 1, 1));
#endif
}

SN_INLINE sn_vec sn_to_doubles(sn_ints values, int half)
{
#if defined(__AVX512F__)
    return _mm512_cvtepi32_pd(half ? _mm512_extracti32x8_epi32((__m512i)values, 1)
                                   : _mm512_castsi512_si256((__m512i)values));
#elif defined(__AVX2__)
    return _mm256_cvtepi32_pd(half ? _mm256_extracti128_si256((__m256i)values, 1)
                                   : _mm256_castsi256_si128((__m256i)values));
#else
    return half ? (sn_vec){values[2], values[3]} : (sn_vec){values[0], values[1]};
#endif
}

/* Towards zero; each must fit. */
SN_INLINE sn_ints sn_to_ints(sn_vec first, sn_vec second)
{
#if defined(__AVX512F__)
    return (sn_ints)_mm512_inserti32x8(_mm512_castsi256_si512(_mm512_cvttpd_epi32(first)), _mm512_cvttpd_epi32(second),
                                       1);
#elif defined(__AVX2__)
    return (sn_ints)_mm256_set_m128i(_mm256_cvttpd_epi32(second), _mm256_cvttpd_epi32(first));
#else
    return (sn_ints){(int32_t)first[0], (int32_t)first[1], (int32_t)second[0], (int32_t)second[1]};
#endif
}

SN_INLINE sn_vec sn_words_to_doubles(sn_words values, int half)
{
    return sn_to_doubles((sn_ints)(values ^ 0x80000000U), half) + 0x1p31;
}

/* from[index[0]], from[index[1]]... Separate loads beat the gather instruction. */
SN_INLINE sn_vec sn_gather(const double *from, const int32_t *index)
{
#if defined(__AVX512F__)
    return (sn_vec){from[index[0]], from[index[1]], from[index[2]], from[index[3]],
                    from[index[4]], from[index[5]], from[index[6]], from[index[7]]};
#elif defined(__AVX2__)
    return (sn_vec){from[index[0]], from[index[1]], from[index[2]], from[index[3]]};
#else
    return (sn_vec){from[index[0]], from[index[1]]};
#endif
}

/* Entries `at` and `at` + 1 of a vector's worth of rows, as two vectors. */
SN_INLINE void sn_load_columns(const double *const *rows, size_t at, sn_vec columns[2])
{
#if defined(__AVX512F__)
    sn_vec pairs[2]; /* of the even rows, and of the odd */
    for (int i = 0; i < 2; i++) {
        pairs[i] = _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu2_m128d(rows[i + 2] + at, rows[i] + at)),
                                      _mm256_loadu2_m128d(rows[i + 6] + at, rows[i + 4] + at), 1);
    }
    columns[0] = _mm512_unpacklo_pd(pairs[0], pairs[1]);
    columns[1] = _mm512_unpackhi_pd(pairs[0], pairs[1]);
#elif defined(__AVX2__)
    const sn_vec even = _mm256_loadu2_m128d(rows[2] + at, rows[0] + at);
    const sn_vec odd = _mm256_loadu2_m128d(rows[3] + at, rows[1] + at);
    columns[0] = _mm256_unpacklo_pd(even, odd);
    columns[1] = _mm256_unpackhi_pd(even, odd);
#else
    columns[0] = (sn_vec){rows[0][at], rows[1][at]};
    columns[1] = (sn_vec){rows[0][at + 1], rows[1][at + 1]};
#endif
}
