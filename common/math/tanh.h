/* The product's hot function. Exactly odd, within [-1, 1], good to 4 ulp, and the same bits on every machine. */
#pragma once

#include "math/vec.h"

SN_INLINE sn_vec sn_vtanh(sn_vec x)
{
    /* |x| = n ln(2)/2 + u. Adding the shift rounds n into the low bits, already biased as an exponent. */
    const sn_vec shift = sn_splat(0x1.8p52 + 1023);
    const sn_vec size = sn_min(sn_splat(20.0), sn_abs(x)); /* tanh 20 rounds to 1 */
    const sn_vec shifted = sn_fma(size, sn_splat(0x1.71547652b82fep+1), shift);
    const sn_vec u = sn_fma(shifted - shift, sn_splat(-0x1.62e42fefa39efp-2), size);
    const sn_vec scale = (sn_vec)((sn_bits)shifted << 52); /* 2^n */

    /* tanh u = odd/even, a Pade approximant, so exp 2u = (even + odd)/(even - odd) and one division serves. */
    const sn_vec square = u * u;
    const sn_vec odd = sn_fma(sn_fma(square, sn_splat(1.0 / 495), sn_splat(4.0 / 33)), square * u, u);
    const sn_vec even =
        sn_fma(sn_fma(sn_fma(square, sn_splat(1.0 / 10395), sn_splat(2.0 / 99)), square, sn_splat(5.0 / 11)), square,
               sn_splat(1.0));
    const sn_vec up = even + odd;
    const sn_vec result = sn_fma(scale - 1.0, up, odd + odd) / sn_fma(scale, up, even - odd);
    return (sn_vec)((sn_bits)result | ((sn_bits)x & (UINT64_C(1) << 63)));
}
