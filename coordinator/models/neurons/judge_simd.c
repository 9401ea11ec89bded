/* Watches the neurons' error and, in a memory, their signs. */
#include "engine/grid.h"
#include "models/memory/album.h"
#include "models/memory/holding.h"
#include "models/neurons/neurons.h"

#define BALANCED_ERROR 1e-6 /* for each neuron */

typedef struct judge {
    double *held_from, *changed_in; /* [lane] */
    double *signs;                  /* [unit]: the last readout */
    double *room;
} judge;

static void declare(void *self, const sn_experiment *experiment, sn_store *store)
{
    judge *own = self;
    if (((const sn_neurons *)experiment->data)->prototypes.count) {
        sn_store_state(store, own->held_from, store->lanes);
        sn_store_state(store, own->changed_in, store->lanes);
        sn_store_state(store, own->signs, sn_units(experiment->plan.nodes, store->lanes));
        sn_store_scratch(store, own->room, (size_t)2 * experiment->plan.nodes);
    }
}

/* V or, for the discrete Hopfield rule, whether the neuron would change if it fired. */
SN_INLINE sn_vec error_at(const sn_frame *frame, size_t unit, bool signs)
{
    const sn_vec field = sn_load(frame->field + unit);
    const sn_vec state = sn_load(frame->state + unit);
    if (signs) {
        const sn_mask changes = ((field > 0.0) & (state != 1.0)) | ((field < 0.0) & (state != -1.0));
        return (sn_vec)(changes & (sn_mask)sn_splat(1));
    }
    return sn_abs(field - sn_load(frame->input + SN_IN_OWN * frame->stride + unit) * state);
}

SN_INLINE void sum_errors(const sn_frame *frame, double *error, bool signs)
{
    const size_t lanes = frame->lanes;
    if (lanes == 1) {
        double sum = 0;
        for (size_t node = 0; node < frame->nodes; node += SN_WIDTH) {
            const sn_vec errors = error_at(frame, node, signs);
            for (size_t i = 0; i < SN_WIDTH; i++) {
                sum += node + i < frame->nodes ? errors[i] : 0;
            }
        }
        *error = sum;
        return;
    }
    for (size_t lane = 0; lane < lanes; lane += SN_INTS) {
        sn_vec first = {0};
        sn_vec second = {0};
        for (size_t unit = lane; unit < frame->nodes * lanes; unit += lanes) {
            first += error_at(frame, unit, signs);
            second += error_at(frame, unit + SN_WIDTH, signs);
        }
        sn_put(error + lane, first);
        sn_put(error + lane + SN_WIDTH, second);
    }
}

static void follow_signs(const judge *own, const sn_frame *frame)
{
    const size_t lanes = frame->lanes;
    const double *state = frame->state;
    for (size_t node = 0; lanes == 1 && node < frame->nodes; node++) {
        const double sign = sn_sign_of(state[node]);
        *own->changed_in = sign != own->signs[node] ? frame->slot : *own->changed_in;
        own->signs[node] = sign;
    }
    const size_t units = frame->nodes * lanes;
    double *signs = own->signs;
    for (size_t lane = 0; lanes > 1 && lane < lanes; lane += SN_WIDTH) {
        sn_mask changed = (sn_mask)sn_splat(0);
        for (size_t unit = lane; unit < units; unit += lanes) {
            const sn_vec x = sn_load(state + unit);
            const sn_vec sign = (sn_vec)(((x > SN_UNDECIDED_BAND) & (sn_mask)sn_splat(1)) |
                                         ((x < -SN_UNDECIDED_BAND) & (sn_mask)sn_splat(-1)));
            changed |= sign != sn_load(signs + unit);
            sn_put(signs + unit, sign);
        }
        sn_put(own->changed_in + lane, sn_select(changed, sn_splat(frame->slot), sn_load(own->changed_in + lane)));
    }
}

static void observe(void *self, const sn_watch *watch)
{
    const judge *own = self;
    const sn_neurons *neurons = watch->experiment->data;
    if (watch->error && neurons->signs) {
        sum_errors(watch->frame, watch->error, true);
    } else if (watch->error) {
        sum_errors(watch->frame, watch->error, false);
    }
    if (neurons->prototypes.count) {
        sn_follow_holding(watch, SN_IN_TARGET, nextafter(SN_UNDECIDED_BAND, 1), own->held_from);
        if (watch->frame->slot >= sn_readout_from(watch->experiment)) {
            follow_signs(own, watch->frame);
        }
    }
}

static void finish(void *self, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const judge *own = self;
    const sn_experiment *experiment = watch->experiment;
    const sn_neurons *neurons = experiment->data;
    const double error = watch->error[lane];
    result->measures[SN_V] = neurons->signs ? NAN : error;
    result->measures[SN_ENERGY] = sn_neuron_energy(experiment, watch->frame, lane);
    result->measures[SN_BALANCED] = error <= (neurons->signs ? 0 : BALANCED_ERROR * experiment->plan.nodes);
    if (neurons->prototypes.count) {
        const bool flickers = result->outcome != SN_SETTLED && own->changed_in[lane] > sn_readout_from(experiment);
        sn_read_out(watch, lane, flickers, own->held_from[lane], own->room, result);
    }
}

const sn_judge SN_SIMD(sn_neuron_judge) = {
    .size = sizeof(judge), .declare = declare, .observe = observe, .finish = finish};
