/* Rayleigh fading: every path has a complex Gaussian amplitude h, and its gain is its mean times |h|^2. h has Jakes's
 * spectrum, or else follows the Gauss-Markov recursion h = a h + sqrt(1 - a^2) w. Rician fading adds a steady
 * amplitude to h, and scales the sum back to a power of 1. */
#include "channel/gaussian.h"
#include "channel/jakes.h"
#include "channel/paths.h"

enum { OWN_GROUP = (1 << 24) - 1, STRIP_COLUMNS = 4, STRIP = 32 };

/* Keeps a gain from being exactly 0, as single precision would make it once in 10^7 draws. */
#define DEEPEST_FADE 1e-12F

/* Some slots' amplitudes as weighted sums of samples. */
typedef struct interpolation {
    sn_floats weight[SN_JAKES_TAPS][SN_JAKES_AHEAD];
    size_t offset[SN_JAKES_TAPS]; /* from a path's first place */
} interpolation;

/* How the next amplitudes follow from those before. */
typedef struct law {
    sn_floats weight[SN_JAKES_ORDER]; /* Jakes: of the sample in each place */
    const interpolation *taps;        /* Jakes: NULL unless one slot is to be interpolated too */
    uint32_t sample;                  /* their number, which addresses the draws */
    float variance;                   /* of each part of the noise */
    float decay;                      /* Gauss-Markov: 1 - a, which keeps its precision when a is close to 1 */
} law;

/* Some vectors of paths, few enough for the cache. They go through several short loops, since the processor cannot
 * overlap the turns of one long chain of dependent steps. */
typedef struct strip {
    sn_words size[STRIP], phase[STRIP];
    sn_floats radius[STRIP];
    sn_complex_floats noise[STRIP];
    size_t at[STRIP];      /* each vector's first path */
    float *samples[STRIP]; /* Jakes: and its samples */
    size_t count;
} strip;

/* Jakes's samples seldom fit in the cache. Each of the three loops that make the noise fetches a third of them. */
SN_INLINE void prefetch_third(const sn_path_set *set, const float *samples, uint32_t third)
{
#pragma GCC unroll 4
    for (uint32_t place = 0; place < SN_JAKES_ORDER / 3; place++) {
        __builtin_prefetch(samples + sn_jakes_offset(set, third * SN_JAKES_ORDER / 3 + place));
    }
}

/* Adds a vector of units in some columns to the strip. One group of draws serves two columns. */
SN_INLINE void add_draws(strip *to, const sn_path_set *set, size_t at, uint32_t columns, const sn_vdraws *draws,
                         bool jakes)
{
    float *samples = jakes ? sn_jakes_path(set, at) : NULL;
#pragma GCC unroll 4
    for (uint32_t column = 0; column < columns; column++) {
        const size_t v = to->count++;
        to->size[v] = draws[column / 2].word[column % 2 * 2];
        to->phase[v] = draws[column / 2].word[column % 2 * 2 + 1];
        to->at[v] = at + column * set->units;
        if (jakes) {
            to->samples[v] = samples + column * set->units * 2 * SN_JAKES_ORDER;
            prefetch_third(set, to->samples[v], 0);
        }
    }
}

SN_INLINE void shape_noise(strip *paths, const sn_path_set *set, float variance, bool jakes)
{
    for (size_t v = 0; v < paths->count; v++) {
        if (jakes) {
            prefetch_third(set, paths->samples[v], 1);
        }
        paths->radius[v] = sn_exponential_floats(paths->size[v]);
    }
    for (size_t v = 0; v < paths->count; v++) {
        if (jakes) {
            prefetch_third(set, paths->samples[v], 2);
        }
        const sn_floats radius = sn_radius_floats(paths->radius[v], variance);
        const sn_complex_floats direction = sn_direction_floats(paths->phase[v]);
        paths->noise[v] = (sn_complex_floats){radius * direction.re, radius * direction.im};
    }
}

SN_INLINE void put_fades(const sn_path_set *set, size_t at, size_t slot, sn_floats re, sn_floats im)
{
    sn_floats power = im * im + DEEPEST_FADE;
    if (set->rician) {
        const sn_floats steady = sn_load_floats(set->steady + at);
        power = ((re + steady) * (re + steady) + power) / (1.0F + steady * steady);
    } else {
        power += re * re;
    }
    sn_put_floats(set->fades + slot * set->columns * set->units + at, power);
}

SN_INLINE void step_markov(const sn_path_set *set, size_t at, float decay, sn_complex_floats fresh)
{
    sn_floats re = sn_load_floats(set->re + at);
    sn_floats im = sn_load_floats(set->im + at);
    re += fresh.re - decay * re;
    im += fresh.im - decay * im;
    sn_put_floats(set->re + at, re);
    sn_put_floats(set->im + at, im);
    put_fades(set, at, 0, re, im);
}

SN_INLINE void add_tap(sn_complex_floats *sum, const float *sample, size_t width, const sn_floats *weight, size_t slots,
                       bool first)
{
    const sn_floats re = sn_load_floats(sample);
    const sn_floats im = sn_load_floats(sample + width);
#pragma GCC unroll 4
    for (size_t slot = 0; slot < slots; slot++) {
        sum[slot].re = first ? weight[slot] * re : sum[slot].re + weight[slot] * re;
        sum[slot].im = first ? weight[slot] * im : sum[slot].im + weight[slot] * im;
    }
}

/* Pass a constant for `slots`, so that the sums stay in registers. With several, the taps must stay a loop: unrolled,
 * GCC finishes one sum before it starts the next, and each addition waits for the last. */
SN_INLINE void interpolate(const sn_path_set *set, size_t at, const float *samples, const interpolation *taps,
                           size_t slots)
{
    sn_complex_floats sum[SN_JAKES_AHEAD];
    add_tap(sum, samples + taps->offset[0], set->width, taps->weight[0], slots, true);
    if (slots == 1) {
#pragma GCC unroll 8
        for (size_t tap = 1; tap < SN_JAKES_TAPS; tap++) {
            add_tap(sum, samples + taps->offset[tap], set->width, taps->weight[tap], 1, false);
        }
    } else {
#pragma GCC unroll 1
        for (size_t tap = 1; tap < SN_JAKES_TAPS; tap++) {
            add_tap(sum, samples + taps->offset[tap], set->width, taps->weight[tap], slots, false);
        }
    }
#pragma GCC unroll 4
    for (size_t slot = 0; slot < slots; slot++) {
        put_fades(set, at, slot, sum[slot].re, sum[slot].im);
    }
}

/* Makes the fades too, while the samples are in the cache. The weights are copied so that they stay in registers. */
SN_INLINE void step_jakes(const sn_path_set *set, const strip *paths, const law *by)
{
    const law next = *by;
    const size_t newest = sn_jakes_offset(set, next.sample);
    for (size_t v = 0; v < paths->count; v++) {
        float *samples = paths->samples[v];
        sn_floats re = paths->noise[v].re;
        sn_floats im = paths->noise[v].im;
#pragma GCC unroll 12
        for (uint32_t place = 0; place < SN_JAKES_ORDER; place++) {
            re += next.weight[place] * sn_load_floats(samples + sn_jakes_offset(set, place));
            im += next.weight[place] * sn_load_floats(samples + sn_jakes_offset(set, place) + set->width);
        }
        sn_put_floats(samples + newest, re);
        sn_put_floats(samples + newest + set->width, im);
        if (!next.taps) {
            put_fades(set, paths->at[v], 0, re, im);
        }
    }
    if (next.taps) {
        for (size_t v = 0; v < paths->count; v++) {
            interpolate(set, paths->at[v], paths->samples[v], next.taps, 1);
        }
    }
}

SN_INLINE void step_set(sn_path_set set, const sn_vkey *key, uint32_t first_group, const law *by, bool jakes)
{
    const float decay = by->decay;
    strip paths;
    for (uint32_t column = 0; column < set.columns; column += STRIP_COLUMNS) {
        const uint32_t columns = SN_MIN(STRIP_COLUMNS, set.columns - column);
        const uint32_t group = first_group + column / 2;
        for (size_t unit = 0; unit < set.units;) {
            for (paths.count = 0; unit < set.units && paths.count + columns <= STRIP; unit += SN_INTS) {
                const sn_ints trial = sn_load_ints(set.trial + unit);
                const sn_ints id = sn_load_ints(set.id + unit);
                const size_t at = column * set.units + unit;
                sn_vdraws draws[2];
                if (columns > 2) { /* a constant count lets the groups' rounds overlap */
                    sn_vdraw_groups(key, SN_STREAM_FADING, trial, id, by->sample, group, 2, draws);
                    add_draws(&paths, &set, at, columns, draws, jakes);
                } else {
                    sn_vdraw_groups(key, SN_STREAM_FADING, trial, id, by->sample, group, 1, draws);
                    add_draws(&paths, &set, at, columns, draws, jakes);
                }
            }
            shape_noise(&paths, &set, by->variance, jakes);
            if (jakes) {
                step_jakes(&set, &paths, by);
            } else {
                for (size_t v = 0; v < paths.count; v++) {
                    step_markov(&set, paths.at[v], decay, paths.noise[v]);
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

static void draw_sample(const sn_paths *paths, uint32_t sample, const interpolation *taps)
{
    const double *prediction = sn_jakes_prediction(paths->channel, sample);
    law by = {.taps = taps, .sample = sample, .variance = (float)(prediction[0] / 2)};
    for (uint32_t back = 1; back <= SN_MIN(sample, SN_JAKES_ORDER); back++) {
        by.weight[(sample - back) % SN_JAKES_ORDER] += (float)prediction[back];
    }
    step_paths(paths, &by, true);
}

SN_INLINE void interpolate_set(sn_path_set set, interpolation taps, size_t slots)
{
    const size_t later = sn_round_up(64, set.width) * 2 * SN_JAKES_ORDER; /* the samples of some 64 paths on */
    for (size_t at = 0; at < set.columns * set.units; at += set.width) {
        for (size_t lane = 0; lane < set.width; lane += SN_INTS) {
            const float *samples = set.samples + at * 2 * SN_JAKES_ORDER + lane;
#pragma GCC unroll 8
            for (size_t tap = 0; SN_WIDTH == 8 && tap < SN_JAKES_TAPS; tap++) {
                __builtin_prefetch(samples + later + taps.offset[tap]);
                __builtin_prefetch(samples + later + taps.offset[tap] + set.width);
            }
            interpolate(&set, at + lane, samples, &taps, slots);
        }
    }
}

#if SN_WIDTH == 4
typedef float wide __attribute__((vector_size(64)));

/* The same sums in half the instructions: a chunk's real and imaginary parts together fill one AVX-512 vector. */
__attribute__((target("avx512f,avx512dq"))) static void interpolate_wide(sn_path_set set, const interpolation *taps)
{
    const size_t later = (size_t)8 * SN_CHUNK * 2 * SN_JAKES_ORDER; /* the samples of the eighth chunk on */
    for (size_t at = 0; at < set.columns * set.units; at += SN_CHUNK) {
        const float *samples = set.samples + at * 2 * SN_JAKES_ORDER;
        wide sum[SN_JAKES_AHEAD];
#pragma GCC unroll 8
        for (size_t tap = 0; tap < SN_JAKES_TAPS; tap++) {
            __builtin_prefetch(samples + taps->offset[tap] + later);
            const wide sample = _mm512_loadu_ps(samples + taps->offset[tap]);
#pragma GCC unroll 4
            for (size_t slot = 0; slot < SN_JAKES_AHEAD; slot++) {
                const wide term = sample * taps->weight[tap][slot][0];
                sum[slot] = tap ? sum[slot] + term : term;
            }
        }
#pragma GCC unroll 4
        for (size_t slot = 0; slot < SN_JAKES_AHEAD; slot++) {
            put_fades(&set, at, slot, _mm512_castps512_ps256(sum[slot]), _mm512_extractf32x8_ps(sum[slot], 1));
        }
    }
}
#endif

static void interpolate_paths(const sn_paths *paths, const interpolation *taps)
{
    for (int own = 0; own < 2; own++) {
        const sn_path_set *set = own ? &paths->own : &paths->cross;
#if SN_WIDTH == 4
        if (paths->ahead > 1 && set->width == SN_CHUNK && sn_use_avx512) {
            interpolate_wide(*set, taps);
            continue;
        }
#endif
        if (paths->ahead > 1) {
            interpolate_set(*set, *taps, SN_JAKES_AHEAD);
        } else {
            interpolate_set(*set, *taps, 1);
        }
    }
}

/* For each slot of the group that holds this one, blends the two nearest rows of the channel's table. Those that need
 * other samples get fades that are never read. */
static void choose_taps(const sn_paths *paths, int32_t slot, interpolation *taps)
{
    const sn_channel *channel = paths->channel;
    const uint32_t oldest = sn_jakes_samples(channel, slot) - SN_JAKES_TAPS;
    for (uint32_t place = 0; place < paths->ahead; place++) {
        const int32_t other = slot + (int32_t)place - (int32_t)*paths->place;
        const int32_t used = sn_jakes_samples(channel, other) == oldest + SN_JAKES_TAPS ? other : slot;
        const double phase = (used * channel->samples_per_slot - oldest) * SN_JAKES_PHASES;
        const double *row = channel->interpolation + (size_t)phase * SN_JAKES_TAPS;
        const double beyond = phase - (uint32_t)phase;
        for (uint32_t tap = 0; tap < SN_JAKES_TAPS; tap++) {
            taps->weight[tap][place] =
                (sn_floats){0} + (float)(row[tap] + beyond * (row[SN_JAKES_TAPS + tap] - row[tap]));
        }
    }
    for (uint32_t tap = 0; tap < SN_JAKES_TAPS; tap++) {
        taps->offset[tap] = sn_jakes_offset(&paths->own, oldest + tap);
    }
}

static void fade_jakes(const sn_paths *paths, int32_t slot, bool stepped)
{
    const sn_channel *channel = paths->channel;
    const uint32_t first = sn_jakes_samples(channel, slot - 1);
    const uint32_t end = sn_jakes_samples(channel, slot);
    *paths->place = sn_jakes_place(channel, slot, paths->ahead);
    if (first == end && *paths->place > 0 && !stepped) {
        return;
    }
    interpolation taps;
    choose_taps(paths, slot, &taps);
    const bool with_draw = channel->samples_per_slot < 1 && paths->ahead == 1;
    for (uint32_t sample = first; sample < end; sample++) {
        draw_sample(paths, sample, with_draw && sample + 1 == end ? &taps : NULL);
    }
    if (first == end || paths->ahead > 1) {
        interpolate_paths(paths, &taps);
    }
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

static void apply_fades(sn_path_set set, const float *fades)
{
    for (size_t at = 0; at < set.columns * set.units; at += SN_WIDTH) {
        sn_put(set.faded + at, sn_load(set.mean + at) * sn_load_as_doubles(fades + at));
    }
}

void SN_SIMD(sn_paths_fade)(const sn_paths *paths, int32_t slot, bool stepped)
{
#if SN_WIDTH == 4
    /* A vector must not span two columns, nor two runs of Jakes's samples. */
    const size_t run = sn_channel_is_jakes(paths->channel) ? paths->own.width : paths->own.units | paths->cross.units;
    if (sn_use_avx512 && run % SN_WIDE_LANES == 0) {
        sn_paths_fade_avx512(paths, slot, stepped);
        return;
    }
#endif
    if (sn_channel_is_jakes(paths->channel)) {
        fade_jakes(paths, slot, stepped);
    } else {
        fade_markov(paths, slot);
    }
    apply_fades(paths->own, sn_path_fades(paths, &paths->own));
    if (!paths->only_sums) {
        apply_fades(paths->cross, sn_path_fades(paths, &paths->cross));
    }
}
