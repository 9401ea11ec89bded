/* Complex Gaussian draws in single precision, which is twice as wide and ample for noise. Only operations that
 * IEEE 754 fixes exactly are used, so every machine gets the same bits. */
#pragma once

#include "math/vec_random.h"

typedef sn_floats sn_unaligned_floats __attribute__((aligned(4)));

typedef struct sn_complex_floats {
    sn_floats re, im;
} sn_complex_floats;

SN_INLINE sn_floats sn_load_floats(const float *from)
{
    return *(const sn_unaligned_floats *)from;
}

SN_INLINE void sn_put_floats(float *to, sn_floats value)
{
    *(sn_unaligned_floats *)to = value;
}

SN_INLINE sn_floats sn_sqrt_floats(sn_floats value)
{
#if defined(__AVX512F__)
    return _mm512_sqrt_ps(value);
#elif defined(__AVX2__)
    return _mm256_sqrt_ps(value);
#elif defined(__aarch64__)
    return vsqrtq_f32(value);
#else
    return _mm_sqrt_ps(value);
#endif
}

SN_INLINE sn_vec sn_floats_to_doubles(sn_floats values, int half)
{
#if defined(__AVX512F__)
    return _mm512_cvtps_pd(half ? _mm512_extractf32x8_ps(values, 1) : _mm512_castps512_ps256(values));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(half ? _mm256_extractf128_ps(values, 1) : _mm256_castps256_ps128(values));
#else
    return half ? (sn_vec){values[2], values[3]} : (sn_vec){values[0], values[1]};
#endif
}

SN_INLINE sn_vec sn_load_as_doubles(const float *from)
{
#if defined(__AVX512F__)
    return _mm512_cvtps_pd(_mm256_loadu_ps(from));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(_mm_loadu_ps(from));
#else
    return (sn_vec){from[0], from[1]};
#endif
}

/* Minus the logarithm of a uniform draw: exponential with mean 1, and never negative. */
SN_INLINE sn_floats sn_exponential_floats(sn_words words)
{
    const sn_ints bits = (sn_ints) __builtin_convertvector((sn_ints)(words >> 1 | 1), sn_floats);
    const sn_ints exponent = (bits - 0x3F3504F3) >> 23; /* leaves a mantissa between the roots of 1/2 and 2 */
    const sn_floats mantissa = (sn_floats)(bits - (exponent << 23));
    const sn_floats s = (1.0F - mantissa) / (1.0F + mantissa);
    const sn_floats square = s * s;
    return __builtin_convertvector(31 - exponent, sn_floats) * 0.69314718F +
           s * (2.0F + square * (0.66666667F + square * (0.39977F + square * 0.29872F)));
}

/* A point on the circle of radius root 2. It starts within 45 degrees of the diagonal, and the two lowest bits reflect
 * it into any quadrant. */
SN_INLINE sn_complex_floats sn_direction_floats(sn_words phase)
{
    const sn_floats angle = __builtin_convertvector((sn_ints)phase, sn_floats) * (float)(SN_PI * 0x1p-33);
    const sn_floats square = angle * angle;
    const sn_floats sine =
        angle * (0.99999999F + square * (-0.16666637F + square * (0.00833158F - square * 0.00019462F)));
    const sn_floats cosine = 0.99999997F + square * (-0.49999857F + square * (0.04165502F - square * 0.00135859F));
    return (sn_complex_floats){(sn_floats)((sn_words)(cosine - sine) ^ phase << 31),
                               (sn_floats)((sn_words)(cosine + sine) ^ (phase >> 1) << 31)};
}

/* Box and Muller's method: a direction times this has parts that are independent and normal, with the given variance.
 */
SN_INLINE sn_floats sn_radius_floats(sn_floats exponential, float variance)
{
    return sn_sqrt_floats(exponential * variance);
}
