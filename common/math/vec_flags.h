/* A yes or no for each lane of sn_ints. AVX-512 keeps these as bits in registers of their own, and applies them for
 * free; elsewhere they are lanes of all ones. Combine them with &, | and ~. */
#pragma once

#include "math/vec.h"

#ifdef __AVX512F__

typedef __mmask16 sn_flags;

SN_INLINE sn_flags sn_flags_of(sn_ints mask)
{
    return _mm512_movepi32_mask((__m512i)mask);
}

SN_INLINE uint32_t sn_flag_bits(sn_flags flags)
{
    return flags;
}

SN_INLINE sn_flags sn_equal(sn_ints a, sn_ints b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

SN_INLINE sn_flags sn_above(sn_ints a, sn_ints b)
{
    return _mm512_cmpgt_epi32_mask((__m512i)a, (__m512i)b);
}

SN_INLINE sn_flags sn_at_most(sn_words a, sn_words b)
{
    return _mm512_cmple_epu32_mask((__m512i)a, (__m512i)b);
}

SN_INLINE sn_ints sn_choose(sn_flags flags, sn_ints yes, sn_ints no)
{
    return (sn_ints)_mm512_mask_mov_epi32((__m512i)no, flags, (__m512i)yes);
}

SN_INLINE sn_ints sn_only(sn_flags flags, sn_ints values)
{
    return (sn_ints)_mm512_maskz_mov_epi32(flags, (__m512i)values);
}

SN_INLINE sn_ints sn_count(sn_ints counts, sn_flags flags)
{
    return (sn_ints)_mm512_mask_add_epi32((__m512i)counts, flags, (__m512i)counts, _mm512_set1_epi32(1));
}

SN_INLINE sn_vec sn_choose_half(sn_flags flags, int half, sn_vec yes, sn_vec no)
{
    return _mm512_mask_mov_pd(no, (__mmask8)(half ? _kshiftri_mask16(flags, 8) : flags), yes);
}

#else

typedef sn_ints sn_flags;

SN_INLINE sn_flags sn_flags_of(sn_ints mask)
{
    return mask;
}

/* Bit i is lane i. */
SN_INLINE uint32_t sn_flag_bits(sn_flags flags)
{
    return sn_mask_bits(flags);
}

SN_INLINE sn_flags sn_equal(sn_ints a, sn_ints b)
{
    return sn_opaque(a == b);
}

SN_INLINE sn_flags sn_above(sn_ints a, sn_ints b)
{
    return sn_opaque(a > b);
}

SN_INLINE sn_flags sn_at_most(sn_words a, sn_words b)
{
    return sn_opaque(a <= b);
}

SN_INLINE sn_ints sn_choose(sn_flags flags, sn_ints yes, sn_ints no)
{
    return sn_select_ints(flags, yes, no);
}

/* 0 in the other lanes. */
SN_INLINE sn_ints sn_only(sn_flags flags, sn_ints values)
{
    return flags & values;
}

/* One more in each flagged lane. */
SN_INLINE sn_ints sn_count(sn_ints counts, sn_flags flags)
{
    return counts - flags;
}

/* For the doubles that go with the first (half 0) or second half of the flags. */
SN_INLINE sn_vec sn_choose_half(sn_flags flags, int half, sn_vec yes, sn_vec no)
{
    return sn_select(sn_widen(flags, half), yes, no);
}

#endif
