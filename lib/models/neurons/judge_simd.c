/* Watches the neurons' error and, in a memory, their signs. */
#include "models/neurons/neurons.h"
#include "patterns/recall_slot.h"
#include "plan/grid.h"

#define BALANCED_ERROR 1e-6 /* for each neuron, as a share of the states' scale */

typedef struct judge {
    sn_recall_slot recall;
    double *flickered; /* [lane]: 1 once a sign has differed from `signs` */
    double *signs;     /* [unit]: a code for each sign of the first readout */
    double *room;
} judge;

static void declare(void *self, const sn_experiment *experiment, sn_store *store)
{
    judge *own = self;
    if (((const sn_neurons *)experiment->data)->prototypes.count) {
        sn_declare_recall_slot(&own->recall, store);
        sn_store_state(store, own->flickered, sn_units(1, store->lanes));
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

/* -1, 0 or 1, as an integer. */
SN_INLINE sn_mask signs_at(const double *state)
{
    return (sn_load(state) < -SN_UNDECIDED_BAND) - (sn_load(state) > SN_UNDECIDED_BAND);
}

static void follow_signs(const judge *own, const sn_frame *frame, int32_t from)
{
    const size_t lanes = frame->lanes;
    const size_t units = frame->nodes * lanes;
    const double *state = frame->state;
    double *signs = own->signs;
    for (size_t unit = 0; frame->slot == from && unit < units; unit += SN_WIDTH) {
        sn_put(signs + unit, (sn_vec)signs_at(state + unit));
    }
    const size_t step = SN_MAX(lanes, SN_WIDTH);
    for (size_t lane = 0; lane < step; lane += SN_WIDTH) {
        if (lanes > 1 &&
            !sn_any((sn_load(own->recall.from + lane) > (double)from) & (sn_load(own->flickered + lane) == 0.0))) {
            continue; /* each has held its pattern throughout, or has flickered already */
        }
        sn_mask changed = (sn_mask)sn_splat(0);
        for (size_t unit = lane; unit < units; unit += step) {
            changed |= signs_at(state + unit) ^ (sn_mask)sn_load(signs + unit);
        }
        sn_put(own->flickered + lane, sn_select(changed != 0, sn_splat(1), sn_load(own->flickered + lane)));
    }
    for (size_t part = 1; lanes == 1 && part < SN_WIDTH; part++) {
        own->flickered[0] = SN_MAX(own->flickered[0], own->flickered[part]);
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
        sn_follow_recall_slot(watch, SN_IN_SIGNS, nextafter(SN_UNDECIDED_BAND, 1), own->recall);
        const int32_t from = sn_readout_from(watch->experiment);
        if (watch->frame->slot >= from) {
            follow_signs(own, watch->frame, from);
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
    result->measures[sn_sir_error_place(neurons)] = sn_neuron_sir_error(experiment, watch->frame, lane);
    result->measures[SN_BALANCED] =
        error <= (neurons->signs ? 0 : BALANCED_ERROR * watch->scale[lane] * experiment->plan.nodes);
    if (neurons->prototypes.count) {
        const bool flickers = result->outcome != SN_SETTLED && own->flickered[lane] > 0;
        sn_read_out(watch, lane, flickers, own->recall.from[lane], own->room, result);
    }
}

const sn_judge SN_SIMD(sn_neuron_judge) = {
    .size = sizeof(judge), .seldom_reads_field = true, .declare = declare, .observe = observe, .finish = finish};
