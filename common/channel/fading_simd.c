/* Rayleigh fading: h = a h + sqrt(1 - a^2) w on every path, and the gain is its mean times |h|^2. */
#include "channel/gaussian.h"
#include "channel/paths.h"

enum { OWN_GROUP = (1 << 24) - 1, STRIP = 32 };

/* Keeps a gain from being exactly 0, as single precision would make it once in 10^7 draws. */
#define DEEPEST_FADE 1e-12F

typedef struct law {
    float decay;    /* 1 - a, which keeps its precision when a is close to 1 */
    float variance; /* of each part of the noise */
} law;

/* The fresh noise for some vectors of two columns. */
typedef struct strip {
    sn_words size[2 * STRIP], phase[2 * STRIP];
    sn_floats radius[2 * STRIP];
    sn_complex_floats direction[2 * STRIP];
} strip;

/* In several short loops, since the processor cannot overlap the turns of one long chain of dependent steps. */
SN_INLINE void shape_noise(strip *noise, size_t vectors, float variance)
{
    for (size_t v = 0; v < vectors; v++) {
        noise->radius[v] = sn_exponential_floats(noise->size[v]);
    }
    for (size_t v = 0; v < vectors; v++) {
        noise->radius[v] = sn_radius_floats(noise->radius[v], variance);
        noise->direction[v] = sn_direction_floats(noise->phase[v]);
    }
}

SN_INLINE void fade_vector(const sn_path_set *set, size_t at, float decay, sn_floats radius,
                           sn_complex_floats direction)
{
    sn_floats re = sn_load_floats(set->re + at);
    sn_floats im = sn_load_floats(set->im + at);
    re += radius * direction.re - decay * re;
    im += radius * direction.im - decay * im;
    sn_put_floats(set->re + at, re);
    sn_put_floats(set->im + at, im);
    const sn_floats power = re * re + (im * im + DEEPEST_FADE);
    sn_put(set->faded + at, sn_load(set->mean + at) * sn_floats_to_doubles(power, 0));
    sn_put(set->faded + at + SN_WIDTH, sn_load(set->mean + at + SN_WIDTH) * sn_floats_to_doubles(power, 1));
}

/* One block of draws serves two columns. */
static void fade_set(sn_path_set set, const sn_vkey *key, uint32_t slot, uint32_t first_group, law by)
{
    strip noise;
    for (uint32_t column = 0; column < set.columns; column += 2) {
        const size_t parts = SN_MIN(2, set.columns - column);
        for (size_t begin = 0; begin < set.units; begin += (size_t)STRIP * SN_INTS) {
            const size_t vectors = SN_MIN(STRIP, (set.units - begin) / SN_INTS);
            for (size_t v = 0; v < vectors; v++) {
                const size_t unit = begin + v * SN_INTS;
                const sn_vdraws draws = sn_vdraw(key, SN_STREAM_FADING, sn_load_ints(set.trial + unit),
                                                 sn_load_ints(set.id + unit), slot, first_group + column / 2);
                for (size_t part = 0; part < 2; part++) {
                    noise.size[part * vectors + v] = draws.word[2 * part];
                    noise.phase[part * vectors + v] = draws.word[2 * part + 1];
                }
            }
            shape_noise(&noise, parts * vectors, by.variance);
            for (size_t part = 0, i = 0; part < parts; part++) {
                for (size_t v = 0; v < vectors; v++, i++) {
                    fade_vector(&set, (column + part) * set.units + begin + v * SN_INTS, by.decay, noise.radius[i],
                                noise.direction[i]);
                }
            }
        }
    }
}

void SN_SIMD(sn_paths_fade)(const sn_paths *paths, int32_t slot)
{
    const double kept = slot ? paths->channel->correlation : 0;
    const law by = {(float)(1 - kept), (float)((1 - kept) * (1 + kept) / 2)};
    const sn_vkey key = sn_vkey_of(paths->seed);
    fade_set(paths->cross, &key, (uint32_t)slot, 0, by);
    fade_set(paths->own, &key, (uint32_t)slot, OWN_GROUP, by);
}
