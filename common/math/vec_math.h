/* Elementary functions on vectors, from SLEEF's cinz family, whose variants all give the same bits. */
#pragma once

#include "math/scalar.h"
#include "math/tanh.h"

#include <sleef.h>

#if defined(__AVX512F__)
#define SN_SLEEF(name, ulp) Sleef_cinz_##name##d8_##ulp##avx512fnofma
#elif defined(__AVX2__)
#define SN_SLEEF(name, ulp) Sleef_cinz_##name##d4_##ulp##avx
#elif defined(__aarch64__)
#define SN_SLEEF(name, ulp) Sleef_cinz_##name##d2_##ulp##advsimdnofma
#else
#define SN_SLEEF(name, ulp) Sleef_cinz_##name##d2_##ulp##sse2
#endif

SN_INLINE sn_vec sn_vexp(sn_vec x)
{
    return SN_SLEEF(exp, u10)(x);
}

SN_INLINE sn_vec sn_vlog(sn_vec x)
{
    return SN_SLEEF(log, u35)(x);
}

/* For x >= 0. Three times as fast as a general pow, and good to 1e-14 for ratios of powers. */
SN_INLINE sn_vec sn_vpow(sn_vec x, sn_vec y)
{
    return sn_vexp(y * sn_vlog(x));
}

SN_INLINE sn_vec sn_vto_db(sn_vec ratio)
{
    return SN_DB_PER_NEPER * sn_vlog(ratio);
}

SN_INLINE sn_vec sn_vfrom_db(sn_vec db)
{
    return sn_vexp(db * (1 / SN_DB_PER_NEPER));
}
