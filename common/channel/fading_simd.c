/* Rayleigh fading: every path has a complex Gaussian amplitude h, and its gain is its mean times |h|^2. h has Jakes's
 * spectrum, or else follows the Gauss-Markov recursion h = a h + sqrt(1 - a^2) w. */
#include "channel/gaussian.h"
#include "channel/jakes.h"
#include "channel/paths.h"

enum { OWN_GROUP = (1 << 24) - 1, STRIP = 32 };

/* Keeps a gain from being exactly 0, as single precision would make it once in 10^7 draws. */
#define DEEPEST_FADE 1e-12F

/* How the next amplitudes follow from those before. */
typedef struct law {
    sn_floats weight[SN_JAKES_ORDER]; /* Jakes: of the sample in each place */
    uint32_t sample;                  /* their number, which addresses the draws */
    float variance;                   /* of each part of the noise */
    float decay;                      /* Gauss-Markov: 1 - a, which keeps its precision when a is close to 1 */
    bool is_slot;                     /* Jakes: each slot has a sample, so none is interpolated */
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

SN_INLINE void put_gains(const sn_path_set *set, size_t at, sn_floats re, sn_floats im)
{
    const sn_floats power = re * re + (im * im + DEEPEST_FADE);
    sn_put(set->faded + at, sn_load(set->mean + at) * sn_floats_to_doubles(power, 0));
    sn_put(set->faded + at + SN_WIDTH, sn_load(set->mean + at + SN_WIDTH) * sn_floats_to_doubles(power, 1));
}

SN_INLINE void step_markov(const sn_path_set *set, size_t at, float decay, sn_complex_floats fresh)
{
    sn_floats re = sn_load_floats(set->re + at);
    sn_floats im = sn_load_floats(set->im + at);
    re += fresh.re - decay * re;
    im += fresh.im - decay * im;
    sn_put_floats(set->re + at, re);
    sn_put_floats(set->im + at, im);
    put_gains(set, at, re, im);
}

SN_INLINE void step_jakes(const sn_path_set *set, size_t at, const law *by, sn_complex_floats fresh)
{
#pragma GCC unroll 12
    for (size_t place = 0; place < SN_JAKES_ORDER; place++) {
        fresh.re += by->weight[place] * sn_load_floats(set->re + place * set->stride + at);
        fresh.im += by->weight[place] * sn_load_floats(set->im + place * set->stride + at);
    }
    sn_put_floats(set->re + by->sample % SN_JAKES_ORDER * set->stride + at, fresh.re);
    sn_put_floats(set->im + by->sample % SN_JAKES_ORDER * set->stride + at, fresh.im);
    if (by->is_slot) {
        put_gains(set, at, fresh.re, fresh.im);
    }
}

/* One block of draws serves two columns. */
SN_INLINE void step_set(sn_path_set set, const sn_vkey *key, uint32_t first_group, const law *by, bool jakes)
{
    const float decay = by->decay;
    strip noise;
    for (uint32_t column = 0; column < set.columns; column += 2) {
        const size_t parts = SN_MIN(2, set.columns - column);
        for (size_t begin = 0; begin < set.units; begin += (size_t)STRIP * SN_INTS) {
            const size_t vectors = SN_MIN(STRIP, (set.units - begin) / SN_INTS);
            for (size_t v = 0; v < vectors; v++) {
                const size_t unit = begin + v * SN_INTS;
                for (size_t place = 0; jakes && place < SN_JAKES_ORDER; place++) { /* they arrive while we draw */
                    const size_t at = place * set.stride + (column + v % 2) * set.units + begin + v / 2 * 2 * SN_INTS;
                    __builtin_prefetch(set.re + at);
                    __builtin_prefetch(set.im + at);
                }
                const sn_vdraws draws = sn_vdraw(key, SN_STREAM_FADING, sn_load_ints(set.trial + unit),
                                                 sn_load_ints(set.id + unit), by->sample, first_group + column / 2);
                for (size_t part = 0; part < 2; part++) {
                    noise.size[part * vectors + v] = draws.word[2 * part];
                    noise.phase[part * vectors + v] = draws.word[2 * part + 1];
                }
            }
            shape_noise(&noise, parts * vectors, by->variance);
            for (size_t part = 0, i = 0; part < parts; part++) {
                for (size_t v = 0; v < vectors; v++, i++) {
                    const size_t at = (column + part) * set.units + begin + v * SN_INTS;
                    const sn_complex_floats fresh = {noise.radius[i] * noise.direction[i].re,
                                                     noise.radius[i] * noise.direction[i].im};
                    if (jakes) {
                        step_jakes(&set, at, by, fresh);
                    } else {
                        step_markov(&set, at, decay, fresh);
                    }
                }
            }
        }
    }
}

SN_INLINE void step_paths(const sn_paths *paths, const law *by, bool jakes)
{
    const sn_vkey key = sn_vkey_of(paths->seed);
    for (int own = 0; own < 2; own++) {
        step_set(own ? paths->own : paths->cross, &key, own ? OWN_GROUP : 0, by, jakes);
    }
}

static void draw_sample(const sn_paths *paths, uint32_t sample)
{
    const double *prediction = sn_jakes_prediction(paths->channel, sample);
    law by = {
        .sample = sample, .variance = (float)(prediction[0] / 2), .is_slot = paths->channel->samples_per_slot == 1};
    for (uint32_t back = 1; back <= SN_MIN(sample, SN_JAKES_ORDER); back++) {
        by.weight[(sample - back) % SN_JAKES_ORDER] += (float)prediction[back];
    }
    step_paths(paths, &by, true);
}

static void interpolate_set(sn_path_set set, uint32_t oldest, const float *weights)
{
    size_t place[SN_JAKES_TAPS];
    float weight[SN_JAKES_TAPS];
    for (uint32_t tap = 0; tap < SN_JAKES_TAPS; tap++) {
        place[tap] = (oldest + tap) % SN_JAKES_ORDER * set.stride;
        weight[tap] = weights[tap];
    }
    for (size_t at = 0; at < set.columns * set.units; at += SN_INTS) {
        sn_floats re = weight[0] * sn_load_floats(set.re + at + place[0]);
        sn_floats im = weight[0] * sn_load_floats(set.im + at + place[0]);
#pragma GCC unroll 8
        for (size_t tap = 1; tap < SN_JAKES_TAPS; tap++) {
            re += weight[tap] * sn_load_floats(set.re + at + place[tap]);
            im += weight[tap] * sn_load_floats(set.im + at + place[tap]);
        }
        put_gains(&set, at, re, im);
    }
}

static void fade_jakes(const sn_paths *paths, int32_t slot)
{
    const sn_channel *channel = paths->channel;
    const uint32_t samples = sn_jakes_samples(channel, slot);
    for (uint32_t sample = sn_jakes_samples(channel, slot - 1); sample < samples; sample++) {
        draw_sample(paths, sample);
    }
    if (channel->samples_per_slot == 1) {
        return;
    }
    const uint32_t oldest = samples - SN_JAKES_TAPS;
    const double phase = (slot * channel->samples_per_slot - oldest) * SN_JAKES_PHASES;
    const double *row = channel->interpolation + (size_t)phase * SN_JAKES_TAPS;
    const double beyond = phase - (uint32_t)phase;
    float weights[SN_JAKES_TAPS];
    for (size_t tap = 0; tap < SN_JAKES_TAPS; tap++) {
        weights[tap] = (float)(row[tap] + beyond * (row[SN_JAKES_TAPS + tap] - row[tap]));
    }
    interpolate_set(paths->cross, oldest, weights);
    interpolate_set(paths->own, oldest, weights);
}

static void fade_markov(const sn_paths *paths, int32_t slot)
{
    const double kept = slot ? paths->channel->correlation : 0;
    law by; /* clearing its weights would slow a small network */
    by.sample = (uint32_t)slot;
    by.variance = (float)((1 - kept) * (1 + kept) / 2);
    by.decay = (float)(1 - kept);
    step_paths(paths, &by, false);
}

void SN_SIMD(sn_paths_fade)(const sn_paths *paths, int32_t slot)
{
    if (sn_channel_is_jakes(paths->channel)) {
        fade_jakes(paths, slot);
    } else {
        fade_markov(paths, slot);
    }
}
