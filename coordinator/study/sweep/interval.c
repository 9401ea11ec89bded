#include "study/sweep/interval.h"

#include <math.h>

static const double Z = 1.959963984540054; /* the normal law's 97.5% point */

/* Student's 97.5% point. No libm function is used, since --precision stops on it. */
static double student_point(double freedom)
{
    static const double first[] = {12.70620474, 4.30265273, 3.18244631, 2.77644511, 2.57058184,
                                   2.44691185,  2.36462425, 2.30600414, 2.26215716, 2.22813885,
                                   2.20098516,  2.17881283, 2.16036866, 2.14478669, 2.13144955};
    const size_t listed = SN_COUNT(first);
    if (freedom <= (double)listed) {
        return first[(size_t)freedom - 1];
    }
    /* Fisher's expansion in 1 / freedom, good to 1e-6 from here on. */
    const double s = Z * Z;
    const double terms[] = {(s + 1) / 4, ((5 * s + 16) * s + 3) / 96, (((3 * s + 19) * s + 17) * s - 15) / 384,
                            ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160};
    return Z * (1 + (terms[0] + (terms[1] + (terms[2] + terms[3] / freedom) / freedom) / freedom) / freedom);
}

sn_interval sn_share_interval(double successes, double trials)
{
    if (trials <= 0) {
        return (sn_interval){NAN, NAN, NAN};
    }
    const double centre = (successes + Z * Z / 2) / (trials + Z * Z);
    const double half = Z * sqrt(successes * (trials - successes) / trials + Z * Z / 4) / (trials + Z * Z);
    return (sn_interval){successes / trials, successes > 0 ? centre - half : 0, successes < trials ? centre + half : 1};
}

sn_interval sn_mean_interval(const sn_moments *moments)
{
    if (moments->count < 2) {
        return (sn_interval){moments->count > 0 ? moments->mean : NAN, NAN, NAN};
    }
    const double half = student_point(moments->count - 1) * sn_moments_deviation(moments) / sqrt(moments->count);
    return (sn_interval){moments->mean, moments->mean - half, moments->mean + half};
}

sn_interval sn_share_difference_interval(double gained, double lost, double trials)
{
    if (trials <= 0) {
        return (sn_interval){NAN, NAN, NAN};
    }
    const double value = (gained - lost) / trials;
    const double centre = (gained - lost) / (trials + 2);
    const double half = Z * sqrt(((gained + lost + 2) / (trials + 2) - centre * centre) / (trials + 2));
    return (sn_interval){value, SN_MAX(centre - half, -1), SN_MIN(centre + half, 1)};
}
