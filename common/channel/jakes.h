/* Fading with Jakes's spectrum. Each path's amplitude is sampled three times in a Doppler period, or once a slot if a
 * period is four slots or less. A sample is its best linear prediction from those before it, plus a fresh Gaussian
 * draw, which makes an autoregression with J0's correlation (Baddour and Beaulieu, 2005). Slots are interpolated
 * between samples. */
#pragma once

#include "channel/paths.h"

#include <math.h>

enum {
    SN_JAKES_ORDER = 12, /* samples that a path keeps; sample n is in place n modulo this */
    SN_JAKES_TAPS = 8,   /* the newest ones, from which a slot between the middle two is interpolated */
    SN_JAKES_PHASES = 64,
    SN_JAKES_AHEAD = 4, /* slots that slow fading interpolates at once, so that samples are read less often */
    SN_JAKES_PREDICTION_LENGTH = (SN_JAKES_ORDER + 1) * (SN_JAKES_ORDER + 1),
    SN_JAKES_INTERPOLATION_LENGTH = (SN_JAKES_PHASES + 1) * SN_JAKES_TAPS,
};

/* Samples are [path / width][place][real, imaginary][path % width]. So a path's are close together, and lanes come
 * last, as the store needs. This is the real part in a path's place 0. */
static inline float *sn_jakes_path(const sn_path_set *set, size_t path)
{
    return set->samples + (path - path % set->width) * 2 * SN_JAKES_ORDER + path % set->width;
}

/* From there to a sample's real part. Its imaginary part is `width` further on. */
static inline size_t sn_jakes_offset(const sn_path_set *set, uint32_t sample)
{
    return sample % SN_JAKES_ORDER * 2 * set->width;
}

static inline bool sn_channel_is_jakes(const sn_channel *channel)
{
    return channel->fading && channel->n_prediction;
}

/* Slots worked out ahead are worked out again after a new sample or a step, so those must be rare. */
static inline uint32_t sn_jakes_ahead(const sn_channel *channel)
{
    const bool slow = sn_channel_is_jakes(channel) && channel->samples_per_slot * SN_JAKES_AHEAD * 2 <= 1 &&
                      (!channel->step_slots || channel->step_slots >= SN_JAKES_AHEAD * 2);
    return slow ? SN_JAKES_AHEAD : 1;
}

/* How many samples have been drawn once a slot has been entered. */
static inline uint32_t sn_jakes_samples(const sn_channel *channel, int32_t slot)
{
    return slot < 0 ? 0 : (uint32_t)(slot * channel->samples_per_slot) + SN_JAKES_TAPS;
}

/* A slot's place in its group of `ahead` slots. Groups start afresh with each sample, so that little is wasted. */
static inline uint32_t sn_jakes_place(const sn_channel *channel, int32_t slot, uint32_t ahead)
{
    const uint32_t later_samples = sn_jakes_samples(channel, slot) - SN_JAKES_TAPS;
    const uint32_t first_slot = later_samples ? (uint32_t)ceil(later_samples / channel->samples_per_slot) : 0;
    return ((uint32_t)slot - first_slot) % ahead;
}

/* For a sample with so many before it: the variance of its fresh draw, then the weights of the samples 1, 2... back. */
static inline const double *sn_jakes_prediction(const sn_channel *channel, uint32_t before)
{
    return channel->prediction + (size_t)SN_MIN(before, SN_JAKES_ORDER) * (SN_JAKES_ORDER + 1);
}
