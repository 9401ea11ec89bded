#include "math/vec_math.h"

#define FROM_SLEEF(name, ulp)                                                                                          \
    double sn_##name(double x)                                                                                         \
    {                                                                                                                  \
        return Sleef_cinz_##name##d1_##ulp##purec(x);                                                                  \
    }

FROM_SLEEF(exp, u10)
FROM_SLEEF(log, u10)
FROM_SLEEF(log1p, u10)
FROM_SLEEF(log10, u10)
FROM_SLEEF(sin, u10)
FROM_SLEEF(cos, u10)
FROM_SLEEF(acos, u10)
FROM_SLEEF(atanh, u10)
FROM_SLEEF(erfc, u15)

double sn_pow(double x, double y)
{
    return Sleef_cinz_powd1_u10purec(x, y);
}

double sn_tanh(double x)
{
    return sn_vtanh(sn_splat(x))[0];
}

double sn_from_db(double db)
{
    return Sleef_cinz_exp10d1_u10purec(db / 10);
}

double sn_to_db(double ratio)
{
    return 10 * sn_log10(ratio);
}
