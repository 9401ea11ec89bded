/* Whether an experiment's trials are drawn, listed or all the same. */
#include "channel/channel.h"
#include "experiment/experiment.h"

#include <math.h>

static bool is_shadowed(const Sirnet__Propagation *law)
{
    bool shadowed = law->sight_m > 0 || law->indoor_share > 0 || (law->high_users && law->mobile_height_m > 13);
    for (size_t i = 0; i < law->n_shadowing_db; i++) {
        shadowed |= law->shadowing_db[i] > 0;
    }
    return shadowed;
}

/* The drops of a user's stack count as drawn, since they stand for other drops too. */
static bool channel_is_drawn(const sn_channel *channel, uint32_t nodes)
{
    if (channel->fading || channel->random) {
        return true;
    }
    if (channel->layout == SIRNET__CHANNEL__LAYOUT__GIVEN) {
        return channel->n_gains > (size_t)channel->steps * nodes * channel->sites;
    }
    return channel->layout != SIRNET__CHANNEL__LAYOUT__POSITIONS || is_shadowed(channel->propagation) ||
           (channel->step_m > 0 && !channel->n_heading);
}

/* How far a trial's inputs lie from `first`, at most. */
static double distance(const sn_experiment *experiment, uint32_t trial, const double *first)
{
    const size_t count = sn_plan_inputs(&experiment->plan) * experiment->plan.nodes;
    g_autofree double *inputs = g_new(double, count);
    sn_experiment_inputs(experiment, trial, inputs);
    double farthest = 0;
    for (size_t i = 0; i < count; i++) {
        farthest = fmax(farthest, fabs(inputs[i] - first[i])); /* fmax passes over the NaN of two infinite limits */
    }
    return farthest;
}

static sn_sampling sampling_of_inputs(const sn_experiment *experiment)
{
    enum { COMPARED = 32 };
    g_autofree double *first = g_new(double, sn_plan_inputs(&experiment->plan) * experiment->plan.nodes);
    sn_experiment_inputs(experiment, 0, first);
    sn_experiment reseeded = *experiment;
    reseeded.plan.seed++;
    const double by_chance = distance(&reseeded, 0, first);
    double by_trial = 0;
    for (uint32_t trial = 1; trial < SN_MIN(experiment->trials, COMPARED) && by_trial == 0; trial++) {
        by_trial = distance(experiment, trial, first);
    }
    /* A grid of starts has a trace of noise, which only breaks ties. */
    return by_chance > 1e-5 * by_trial ? SN_DRAWN : by_trial > 0 ? SN_LISTED : SN_REPEATED;
}

sn_sampling sn_sampling_of(const sn_experiment *experiment)
{
    const sn_plan *plan = &experiment->plan;
    if (experiment->random || experiment->draws_trials) {
        return SN_DRAWN;
    }
    for (size_t i = 0; i < plan->n_terms; i++) {
        if (plan->terms[i]->channel) {
            return channel_is_drawn(plan->terms[i]->channel, plan->nodes) ? SN_DRAWN : SN_REPEATED;
        }
    }
    return sn_inputs_differ(experiment) ? sampling_of_inputs(experiment) : SN_REPEATED;
}
