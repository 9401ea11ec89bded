#include "math/decibels.h"

#include "math/vec_math.h"

void SN_SIMD(sn_all_to_db)(double *values, size_t count)
{
    size_t i = 0;
    for (; i + SN_WIDTH <= count; i += SN_WIDTH) {
        sn_put(values + i, 10 * SN_SLEEF(log10, u10)(sn_load(values + i)));
    }
    for (; i < count; i++) {
        values[i] = sn_to_db(values[i]);
    }
}
