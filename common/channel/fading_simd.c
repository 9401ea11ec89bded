/* Rayleigh fading: h = a h + sqrt(1 - a^2) w on every path, and the gain is its mean times |h|^2. */
#include "channel/gaussian.h"
#include "channel/paths.h"

enum { OWN_GROUP = (1 << 24) - 1, STRIP = 32 };

/* Keeps a gain from being exactly 0, as single precision would make it once in 10^7 draws. */
#define DEEPEST_FADE 1e-12F

typedef struct law {
    float decay; /* 1 - a, which keeps its precision when a is close to 1 */
    float variance;
} law;

SN_INLINE void fade_vector(const sn_path_set *set, size_t at, law by, sn_words size, sn_words phase)
{
    const sn_complex_floats fresh = sn_gaussian_floats(size, phase, by.variance);
    sn_floats re = sn_load_floats(set->re + at);
    sn_floats im = sn_load_floats(set->im + at);
    re += fresh.re - by.decay * re;
    im += fresh.im - by.decay * im;
    sn_put_floats(set->re + at, re);
    sn_put_floats(set->im + at, im);
    const sn_floats power = re * re + im * im + DEEPEST_FADE;
    sn_put(set->faded + at, sn_load(set->mean + at) * sn_floats_to_doubles(power, 0));
    sn_put(set->faded + at + SN_WIDTH, sn_load(set->mean + at + SN_WIDTH) * sn_floats_to_doubles(power, 1));
}

/* One block of draws serves two columns. Drawing a strip of them first keeps both loops short enough to overlap. */
static void fade_set(sn_path_set set, const sn_vkey *key, uint32_t slot, uint32_t first_group, law by)
{
    for (uint32_t column = 0; column < set.columns; column += 2) {
        for (size_t begin = 0; begin < set.units; begin += (size_t)STRIP * SN_INTS) {
            const size_t vectors = SN_MIN(STRIP, (set.units - begin) / SN_INTS);
            sn_vdraws draws[STRIP];
            for (size_t v = 0; v < vectors; v++) {
                const size_t unit = begin + v * SN_INTS;
                draws[v] = sn_vdraw(key, SN_STREAM_FADING, sn_load_ints(set.trial + unit), sn_load_ints(set.id + unit),
                                    slot, first_group + column / 2);
            }
            for (size_t part = 0; part < SN_MIN(2, set.columns - column); part++) {
                for (size_t v = 0; v < vectors; v++) {
                    fade_vector(&set, (column + part) * set.units + begin + v * SN_INTS, by, draws[v].word[2 * part],
                                draws[v].word[2 * part + 1]);
                }
            }
        }
    }
}

void SN_SIMD(sn_paths_fade)(const sn_paths *paths, int32_t slot)
{
    const double kept = slot ? paths->channel->correlation : 0;
    const law by = {(float)(1 - kept), (float)((1 - kept) * (1 + kept))};
    const sn_vkey key = sn_vkey_of(paths->seed);
    fade_set(paths->cross, &key, (uint32_t)slot, 0, by);
    fade_set(paths->own, &key, (uint32_t)slot, OWN_GROUP, by);
}
