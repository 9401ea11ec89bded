/* Keeps each span's moves and sizes. */
#include "plan/grid.h"
#include "run/trend.h"

enum { SPANS_IN_A_RUN = 12, LEAST_UNITS = 64 };

void sn_spans_declare(sn_spans *spans, const sn_experiment *experiment, sn_store *store)
{
    const int32_t slots = (int32_t)experiment->plan.slots;
    const int32_t every = (int32_t)experiment->plan.judge_every;
    /* A whole and even number of rounds, so that neither the schedule nor a swing of period 2 shows as scatter. */
    const double round = SN_MAX(SN_MIN(ceil(experiment->stretch), floor((double)slots / LEAST_UNITS)), 1);
    const int32_t unit = 2 * (int32_t)sn_round_up((size_t)round, (size_t)every);
    int32_t ends[SN_MOST_SPANS];
    int32_t count = 0;
    for (int32_t end = slots; end > 0; end -= end % every) {
        ends[count++] = end;
        end -= unit * SN_MAX((end / SPANS_IN_A_RUN + unit / 2) / unit, 1);
    }
    *spans = (sn_spans){.experiment = experiment, .count = count + 1, .lanes = store->lanes};
    for (int32_t span = 1; span <= count; span++) {
        spans->end[span] = ends[count - span];
        spans->first_signed = spans->end[span] <= slots / 2 ? span : spans->first_signed;
    }
    spans->end[count + 1] = -1;
    const size_t padded = sn_units(1, store->lanes);
    sn_store_state(store, spans->open, store->lanes);
    sn_store_state(store, spans->travel, padded);
    sn_store_state(store, spans->scale, padded);
    sn_store_state(store, spans->least_scale, padded);
    sn_store_state(store, spans->keeps_peak, store->lanes);
    sn_store_state(store, spans->any_peaks, store->lanes);
    sn_store_state(store, spans->peak, padded);
    sn_store_scratch(store, spans->largest, padded);
    sn_store_state(store, spans->travels, (size_t)spans->count * store->lanes);
    sn_store_state(store, spans->sizes, (size_t)spans->count * store->lanes);
    sn_store_state(store, spans->signatures, (size_t)(spans->count - spans->first_signed) * store->lanes);
}

/* A state that falls to 0 never becomes still against its own size. It is taken to have arrived once it is far below
 * its start, and below any other size at which it might stop: that of the bias, and that at which outputs level off. */
static void choose_least_scales(sn_spans *spans, const sn_frame *frame)
{
    const sn_experiment *experiment = spans->experiment;
    const double saturation = experiment->saturation > 0 ? experiment->saturation : 1;
    double *bias = spans->least_scale;
    double *own = spans->scale;
    SN_SIMD_PICK(sn_largest_of)
    (frame, frame->input + sn_input_row(&experiment->plan, SN_IN_BIAS) * frame->stride, experiment->plan.field_width,
     bias);
    SN_SIMD_PICK(sn_largest_of)(frame, frame->input + SN_IN_OWN * frame->stride, 1, own);
    for (uint32_t lane = 0; lane < frame->lanes; lane++) {
        const double held = bias[lane] > 0 && own[lane] > 0 ? bias[lane] / own[lane] : INFINITY;
        spans->least_scale[lane] = SN_MIN(SN_MIN(spans->sizes[lane], saturation), held);
    }
}

void sn_spans_follow_peaks(sn_spans *spans, const sn_frame *frame)
{
    SN_SIMD_PICK(sn_largest_of)(frame, frame->state, spans->experiment->plan.width, spans->largest);
    for (uint32_t lane = 0; lane < frame->lanes; lane++) {
        spans->peak[lane] = SN_MAX(spans->peak[lane], spans->keeps_peak[lane] ? spans->largest[lane] : 0);
    }
}

static void close_span_of_powers(sn_spans *spans, const sn_frame *frame, int32_t span, double *size)
{
    const sn_plan *plan = &spans->experiment->plan;
    if (span == 0) {
        for (uint32_t lane = 0; lane < frame->lanes; lane++) {
            spans->scale[lane] = 1;
        }
        if (plan->clipped) {
            const double *lower_limits = frame->input + sn_input_row(plan, SN_IN_LOW) * frame->stride;
            SN_SIMD_PICK(sn_largest_of)(frame, lower_limits, 1, spans->least_scale);
        }
        return;
    }
    for (uint32_t lane = 0; lane < frame->lanes; lane++) {
        if (size[lane] <= spans->least_scale[lane]) {
            size[lane] = SN_MAX(size[lane], spans->peak[lane]);
            spans->keeps_peak[lane] = 1;
            *spans->any_peaks = 1;
        }
        spans->peak[lane] = 0;
    }
}

void sn_spans_close(sn_spans *spans, sn_cycles *cycles, const sn_frame *frame)
{
    const sn_experiment *experiment = spans->experiment;
    const size_t lanes = frame->lanes;
    const int32_t span = (*spans->open)++;
    double *size = spans->sizes + span * lanes;
    memcpy(spans->travels + span * lanes, spans->travel, lanes * sizeof *spans->travel);
    memset(spans->travel, 0, lanes * sizeof *spans->travel);
    SN_SIMD_PICK(sn_largest_of)(frame, frame->state, experiment->plan.width, size);
    if (span >= spans->first_signed) {
        sn_cycles_sign(cycles, frame, spans->signatures + (span - spans->first_signed) * lanes);
    }
    if (experiment->plan.log_scale) {
        close_span_of_powers(spans, frame, span, size);
        return;
    }
    if (span == 0) {
        choose_least_scales(spans, frame);
    }
    for (size_t lane = 0; lane < lanes; lane++) {
        spans->scale[lane] = SN_MAX(size[lane], spans->least_scale[lane]);
    }
}
