#include "util/statistics.h"

#include "base/basics.h"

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

sn_extent sn_extent_of(const double *values, size_t count)
{
    sn_extent found = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        found = (sn_extent){SN_MIN(found.low, values[i]), SN_MAX(found.high, values[i])};
    }
    return found;
}

void sn_moments_add(sn_moments *moments, double value)
{
    if (!isfinite(value)) {
        return;
    }
    moments->least = moments->count > 0 ? SN_MIN(moments->least, value) : value;
    moments->most = moments->count > 0 ? SN_MAX(moments->most, value) : value;
    const double step = value - moments->mean;
    moments->count++;
    moments->mean += step / moments->count;
    moments->squares += step * (value - moments->mean);
}

double sn_moments_deviation(const sn_moments *moments)
{
    return moments->count > 1 ? sqrt(moments->squares / (moments->count - 1)) : NAN;
}

void sn_sample_add(sn_sample *sample, double value)
{
    const sn_moments *before = &sample->moments;
    if (isfinite(value)) {
        const double n = before->count + 1;
        const double move = (value - before->mean) / n;
        sample->cubes += move * (move * move * n * (n - 1) * (n - 2) - 3 * before->squares);
        sn_moments_add(&sample->moments, value);
    }
}

/* For a few successes in many trials it is Poisson's one-sided bound (Brown, Cai and DasGupta, 2001). */
static double least_share(double successes, double trials)
{
    enum { MANY = 20 };
    static const double poisson[] = {0, 0.05129329, 0.35536151, 0.81769145};
    const double centre = (successes + Z * Z / 2) / (trials + Z * Z);
    const double half = Z * sqrt(successes * (trials - successes) / trials + Z * Z / 4) / (trials + Z * Z);
    const bool few = successes == 0 || (successes <= 3 && trials >= MANY);
    return few ? poisson[(size_t)successes] / trials : centre - half;
}

sn_interval sn_share_interval(double successes, double trials)
{
    if (trials <= 0) {
        return sn_no_interval(NAN);
    }
    return (sn_interval){successes / trials, least_share(successes, trials),
                         1 - least_share(trials - successes, trials)};
}

/* A skewed sample that lacks its tail has both a low mean and a low variance. So, as in Wilson's interval, the variance
 * is taken at the bound: it grows with the mean by the third moment over the second. That slope is doubled, because
 * such a sample understates it too. */
sn_interval sn_skewed_interval(const sn_sample *sample)
{
    const sn_moments *moments = &sample->moments;
    const double n = moments->count;
    const double t = student_point(n - 1);
    const double half = t * sn_moments_deviation(moments) / sqrt(n);
    const double shift = n > 2 ? t * t * sample->cubes / moments->squares / (n - 2) : 0;
    const double far = fabs(shift) + sqrt(shift * shift + half * half);
    return (sn_interval){moments->mean, moments->mean - (shift < 0 ? far : half),
                         moments->mean + (shift > 0 ? far : half)};
}

sn_interval sn_mean_interval(const sn_sample *sample)
{
    const sn_moments *moments = &sample->moments;
    const double mean = moments->count > 0 ? moments->mean : NAN;
    const bool varies = moments->most > moments->least;
    /* A bound can be a user's claim, such as an optimum. One that a value passes by more than rounding is dropped. */
    const double low = moments->least < sample->low - 1e-9 * (1 + fabs(sample->low)) ? -INFINITY : sample->low;
    const double high = moments->most > sample->high + 1e-9 * (1 + fabs(sample->high)) ? INFINITY : sample->high;
    const bool bounded = isfinite(high - low);
    if (moments->count < 2 || (!varies && !bounded) || !isfinite(sample->cubes)) {
        return sn_no_interval(mean);
    }
    sn_interval found = varies ? sn_skewed_interval(sample) : (sn_interval){mean, mean, mean};
    /* Where rare trials make the mean, a share that has not been seen yet may lie at the range's far end. */
    const double unseen = Z * Z / (moments->count + Z * Z);
    const double deviation = sn_moments_deviation(moments);
    if (bounded && (!varies || deviation >= mean - low)) {
        found.hi = fmax(found.hi, mean + unseen * (high - mean));
    }
    if (bounded && (!varies || deviation >= high - mean)) {
        found.lo = fmin(found.lo, mean - unseen * (mean - low));
    }
    /* Rounding can leave the mean itself just outside. */
    return (sn_interval){mean, fmax(found.lo, fmin(low, mean)), fmin(found.hi, fmax(high, mean))};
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
