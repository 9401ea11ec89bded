/* What each mobile hears in a trial's drop. The points of a sweep ask for the same drops in turn, when their trials
 * start and when they end, so each thread remembers the last few. */
#include "models/power/trial_network.h"

#include <string.h>

enum { MOST_TRIALS = 64, MOST_MOBILES = 1 << 16 }; /* the second counts those of all the trials */

/* Trial t is in place t modulo `places`. */
typedef struct remembered {
    uint64_t channel_hash, seed;
    uint32_t mobiles, places;
    int64_t trials[MOST_TRIALS]; /* -1 in an empty place */
    sn_mobile_gains gains[];     /* [place][mobile] */
} remembered;

static GPrivate of_thread = G_PRIVATE_INIT(g_free);

static remembered *remembered_for(const sn_experiment *experiment)
{
    const uint64_t hash = ((const sn_power *)experiment->data)->channel_hash;
    const uint32_t mobiles = experiment->plan.nodes;
    remembered *self = g_private_get(&of_thread);
    if (!self || self->channel_hash != hash || self->seed != experiment->plan.seed || self->mobiles != mobiles) {
        const uint32_t places = CLAMP(MOST_MOBILES / mobiles, 1, MOST_TRIALS);
        self = g_malloc(sizeof *self + (size_t)places * mobiles * sizeof *self->gains);
        *self = (remembered){.channel_hash = hash, .seed = experiment->plan.seed, .mobiles = mobiles, .places = places};
        memset(self->trials, -1, sizeof self->trials);
        g_private_replace(&of_thread, self);
    }
    return self;
}

static sn_mobile_gains gains_of(const sn_drop *drop, uint32_t mobile)
{
    if (drop->channel->paired) {
        return (sn_mobile_gains){.own = sn_drop_own_gain(drop, mobile)};
    }
    const double *row = sn_drop_row(drop, mobile);
    const uint32_t serving = drop->mobiles[mobile].site;
    double others = 0;
    for (uint32_t site = 0; site < drop->channel->sites; site++) {
        others += site == serving ? 0 : row[site];
    }
    return (sn_mobile_gains){.own = row[serving], .others = others};
}

const sn_mobile_gains *sn_mobile_gains_of(const sn_experiment *experiment, uint32_t trial)
{
    remembered *self = remembered_for(experiment);
    const size_t place = trial % self->places;
    sn_mobile_gains *gains = self->gains + place * self->mobiles;
    if (self->trials[place] != trial) {
        g_autofree sn_drop *drop = sn_trial_drop(experiment, trial);
        for (uint32_t mobile = 0; mobile < self->mobiles; mobile++) {
            gains[mobile] = gains_of(drop, mobile);
        }
        self->trials[place] = trial;
    }
    return gains;
}
