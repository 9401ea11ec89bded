/* The product's hot function. Exactly odd, within [-1, 1], good to 4 ulp, and the same bits on every machine. */
#pragma once

#include "math/vec.h"

enum { SN_TANH_VECTORS = 4 };

#define SN_EACH(v, count) _Pragma("GCC unroll 4") for (size_t v = 0; (v) < (count); (v)++)

/* In place, for a constant `count` of up to SN_TANH_VECTORS. Each tanh is one long chain of dependent steps, longer
 * than a processor can look past, so the vectors go through each step together. */
SN_INLINE void sn_vtanh_each(sn_vec *x, size_t count)
{
    sn_vec u[SN_TANH_VECTORS];
    sn_vec scale[SN_TANH_VECTORS];
    sn_vec odd[SN_TANH_VECTORS];
    sn_vec even[SN_TANH_VECTORS];
    sn_vec square[SN_TANH_VECTORS];
    /* |x| = n ln(2)/2 + u. Adding the shift rounds n into the low bits, already biased as an exponent. */
    const sn_vec shift = sn_splat(0x1.8p52 + 1023);
    /* clang-format off */
    SN_EACH(v, count) { u[v] = sn_min(sn_splat(20.0), sn_abs(x[v])); } /* tanh 20 rounds to 1 */
    SN_EACH(v, count) { scale[v] = sn_fma(u[v], sn_splat(0x1.71547652b82fep+1), shift); }
    SN_EACH(v, count) { u[v] = sn_fma(scale[v] - shift, sn_splat(-0x1.62e42fefa39efp-2), u[v]); }
    SN_EACH(v, count) { scale[v] = (sn_vec)((sn_bits)scale[v] << 52); } /* 2^n */

    /* tanh u = odd/even, a Pade approximant, so exp 2u = (even + odd)/(even - odd) and one division serves. */
    SN_EACH(v, count) { square[v] = u[v] * u[v]; }
    SN_EACH(v, count) { even[v] = sn_fma(square[v], sn_splat(1.0 / 10395), sn_splat(2.0 / 99)); }
    SN_EACH(v, count) { odd[v] = sn_fma(sn_fma(square[v], sn_splat(1.0 / 495), sn_splat(4.0 / 33)), square[v] * u[v], u[v]); }
    SN_EACH(v, count) { even[v] = sn_fma(even[v], square[v], sn_splat(5.0 / 11)); }
    SN_EACH(v, count) { even[v] = sn_fma(even[v], square[v], sn_splat(1.0)); }
    SN_EACH(v, count) { u[v] = even[v] + odd[v]; }
    SN_EACH(v, count) { u[v] = sn_fma(scale[v] - 1.0, u[v], odd[v] + odd[v]) / sn_fma(scale[v], u[v], even[v] - odd[v]); }
    SN_EACH(v, count) { x[v] = (sn_vec)((sn_bits)u[v] | ((sn_bits)x[v] & (UINT64_C(1) << 63))); }
    /* clang-format on */
}

SN_INLINE sn_vec sn_vtanh(sn_vec x)
{
    sn_vtanh_each(&x, 1);
    return x;
}
