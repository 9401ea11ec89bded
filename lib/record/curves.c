#include "record/curves.h"

#include <string.h>

/* Errors are counted in 16 bins an octave, so a quantile is good to about 2%. */
enum { BINS_PER_OCTAVE = 16, LEAST_OCTAVE = -60, OCTAVES = 100, BINS = BINS_PER_OCTAVE * OCTAVES };
enum { MANTISSA_BITS = 52, BIN_BITS = 4, FIRST_BIN = (1023 + LEAST_OCTAVE) << BIN_BITS };

/* The bins follow the points, as [bin][point]: neighbouring points have like errors, so a trial touches little memory.
 */
struct sn_curve_point {
    double sum, least, most;
};

size_t sn_curves_bytes(const sn_experiment *experiment)
{
    return experiment->curve_points * (sizeof(sn_curve_point) + BINS * sizeof(uint32_t));
}

/* The exponent and first bits of a double are its bin already. */
static size_t bin_of(double error)
{
    int64_t bits;
    memcpy(&bits, &error, sizeof bits);
    const int64_t bin = (bits >> (MANTISSA_BITS - BIN_BITS)) - FIRST_BIN;
    return (size_t)CLAMP(bin, 0, BINS - 1);
}

void sn_curves_add(sn_curve_point *curves, const sn_experiment *experiment, const sn_result *result, bool first)
{
    const size_t points = experiment->curve_points;
    const double *errors = sn_result_curve(result, experiment);
    uint32_t *bins = (uint32_t *)(curves + points);
    for (size_t i = 0; first && i < points; i++) {
        curves[i] = (sn_curve_point){.least = INFINITY, .most = -INFINITY};
    }
    for (size_t i = 0; i < points; i++) {
        const double error = isnan(errors[i]) ? INFINITY : errors[i];
        curves[i].sum += error;
        curves[i].least = SN_MIN(curves[i].least, error);
        curves[i].most = SN_MAX(curves[i].most, error);
        bins[bin_of(error) * points + i]++;
    }
}

/* The error below which `rank` of the trials lie at one point. */
static double quantile(const sn_curve_point *curves, size_t points, size_t point, double rank)
{
    const sn_curve_point *at = &curves[point];
    const uint32_t *bins = (const uint32_t *)(curves + points) + point;
    size_t bin = bin_of(at->least);
    while (bin + 1 < BINS && bins[bin * points] < rank) {
        rank -= bins[bin++ * points];
    }
    const double within = ((double)(bin % BINS_PER_OCTAVE) + rank / SN_MAX(bins[bin * points], 1)) / BINS_PER_OCTAVE;
    const double value = bin ? ldexp(1 + within, (int)(bin / BINS_PER_OCTAVE) + LEAST_OCTAVE) : at->least;
    return CLAMP(value, at->least, at->most);
}

void sn_curves_rows(const sn_curve_point *curves, const sn_experiment *experiment, uint64_t trials, const char *prefix,
                    uint32_t most_rows, GString *text)
{
    const double shares[] = {0.05, 0.25, 0.5, 0.75, 0.95};
    const uint32_t rows = trials ? SN_MIN(experiment->curve_points, most_rows) : 0;
    for (uint32_t r = 0; r < rows; r++) {
        const uint32_t i = r * (experiment->curve_points - 1) / SN_MAX(rows - 1, 1);
        double values[] = {curves[i].sum / (double)trials, curves[i].least, [2 + SN_COUNT(shares)] = curves[i].most};
        for (size_t s = 0; s < SN_COUNT(shares); s++) {
            values[2 + s] = quantile(curves, experiment->curve_points, i, shares[s] * (double)trials);
        }
        char row[(SN_COUNT(values) + 1) * (SN_NUMBER_ROOM + 1)];
        char *at = sn_write_fields(sn_write_integer(row, experiment->curve_slots[i]), values, SN_COUNT(values));
        *at++ = '\n';
        g_string_append_len(g_string_append(text, prefix), row, at - row);
    }
}
