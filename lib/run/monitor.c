#include "run/monitor.h"

#include "plan/grid.h"

#include <math.h>
#include <xxhash.h>

sn_monitor *sn_monitor_new(const sn_experiment *experiment, uint32_t lanes, uint32_t count, sn_error *err)
{
    sn_monitor *monitor = g_new0(sn_monitor, 1);
    sn_store *store = &monitor->store;
    monitor->experiment = experiment;
    monitor->judge = g_malloc0(experiment->judge->size);
    store->lanes = lanes;
    const size_t padded = sn_units(1, lanes);
    monitor->motion.lag = sn_plan_most_lag(&experiment->plan);
    monitor->motion.stops = experiment->stops && !experiment->plan.varying;
    sn_store_state(store, monitor->place, lanes);
    sn_store_state(store, monitor->motion.running, padded);
    sn_store_state(store, monitor->point, lanes);
    sn_store_state(store, monitor->motion.path, padded);
    sn_store_state(store, monitor->motion.anchor, padded);
    sn_store_state(store, monitor->motion.last_move, padded);
    sn_store_state(store, monitor->motion.rested, padded);
    sn_spans_declare(&monitor->spans, experiment, store);
    sn_cycles_declare(&monitor->cycles, experiment, store);
    sn_store_scratch(store, monitor->weight, padded);
    sn_store_scratch(store, monitor->error, lanes);
    sn_store_scratch(store, monitor->ending, lanes);
    if (experiment->judge->declare) {
        experiment->judge->declare(monitor->judge, experiment, store);
    }
    if (sn_store_allocate(store, err) != SN_OK) {
        sn_monitor_free(monitor);
        return NULL;
    }
    for (uint32_t lane = 0; lane < lanes; lane++) {
        monitor->place[lane] = lane < count ? (int32_t)lane : -1;
        monitor->motion.running[lane] = lane < count;
    }
    return monitor;
}

void sn_monitor_free(sn_monitor *monitor)
{
    if (monitor) {
        sn_store_free(&monitor->store);
        g_free(monitor->judge);
        g_free(monitor);
    }
}

sn_status sn_monitor_compact(sn_monitor **monitor, const uint32_t *keep, uint32_t lanes, sn_error *err)
{
    sn_monitor *narrow = sn_monitor_new((*monitor)->experiment, lanes, 0, err);
    if (!narrow) {
        return err->status;
    }
    sn_store_take_lanes(&narrow->store, &(*monitor)->store, keep);
    *narrow->point = *(*monitor)->point;
    *narrow->spans.open = *(*monitor)->spans.open;
    *narrow->spans.any_peaks = *(*monitor)->spans.any_peaks;
    *narrow->cycles.next_slot = *(*monitor)->cycles.next_slot;
    sn_monitor_free(*monitor);
    *monitor = narrow;
    return SN_OK;
}

static uint32_t mark_endings(sn_monitor *monitor, const sn_watch *watch, const int32_t *last_slots)
{
    const sn_experiment *experiment = monitor->experiment;
    const sn_frame *frame = watch->frame;
    uint32_t endings = 0;
    for (uint32_t lane = 0; lane < frame->lanes; lane++) {
        /* Only a trial that could end here is asked, or its answer would depend on the others in its batch. */
        const bool must_end =
            frame->moved[lane] == INFINITY || frame->slot == (int32_t)experiment->plan.slots ||
            (last_slots && monitor->place[lane] >= 0 && frame->slot == last_slots[monitor->place[lane]]);
        double *rested = &monitor->motion.rested[lane];
        if (*rested > 0 && (must_end || monitor->motion.stops > 0) && experiment->judge->may_rest &&
            !experiment->judge->may_rest(monitor->judge, watch, lane)) {
            *rested = 0;
        }
        monitor->ending[lane] =
            monitor->place[lane] >= 0 && (must_end || (*rested * monitor->motion.stops > 0 &&
                                                       SN_SIMD_PICK(sn_read_spans)->die_out(&monitor->spans, lane)));
        endings += (uint32_t)monitor->ending[lane];
    }
    return endings;
}

/* A judged slot stands for those up to the next; a trial's last stands for all that it will not run. */
static void weigh(sn_monitor *monitor, const sn_frame *frame, bool endings)
{
    const sn_experiment *experiment = monitor->experiment;
    const int32_t from = SN_MAX(frame->slot, experiment->measure_from);
    const int32_t next = SN_MIN(frame->slot + (int32_t)experiment->plan.judge_every, (int32_t)experiment->plan.slots);
    double *weight = monitor->weight;
    for (size_t chunk = 0, lanes = frame->lanes; chunk < lanes; chunk += SN_CHUNK) {
        for (size_t i = 0; i < SN_CHUNK; i++) {
            weight[chunk + i] = SN_MAX(next - from, 0);
        }
    }
    for (uint32_t lane = 0; endings && lane < frame->lanes; lane++) {
        if (monitor->ending[lane]) {
            monitor->weight[lane] = (int32_t)experiment->plan.slots + 1 - from;
        }
    }
}

/* Its last states say only how far it had got. */
static void strike_measures(const sn_experiment *experiment, sn_result *result)
{
    for (size_t m = 0; experiment->measures[m].name; m++) {
        const sn_measure *measure = &experiment->measures[m];
        if (!measure->given && !measure->of_network) {
            result->measures[m] = measure->yes_no && !isnan(result->measures[m]) ? 0 : NAN;
        }
    }
}

static void finish(sn_monitor *monitor, const sn_watch *watch, uint32_t lane, sn_result *result)
{
    const sn_experiment *experiment = monitor->experiment;
    const sn_frame *frame = watch->frame;
    const uint32_t width = experiment->plan.width;
    double *state = sn_result_state(result);
    for (uint32_t node = 0; node < frame->nodes; node++) {
        for (uint32_t c = 0; c < width; c++) {
            state[(size_t)node * width + c] = sn_frame_at(frame, frame->state, c, node, lane) + 0.0; /* -0 is 0 */
        }
    }
    double *curve = sn_result_curve(result, experiment);
    const double error = monitor->error[lane];
    for (uint32_t point = (uint32_t)*monitor->point; point < experiment->curve_points; point++) {
        curve[point] = error;
    }
    for (size_t t = 0; t < SN_TALLIES; t++) {
        result->tally[t] = sn_frame_tally(frame, t, lane);
    }
    result->slots = frame->slot;
    sn_class_trial(monitor, frame, lane, result);
    result->digest = XXH3_64bits_withSeed(state, sn_state_length(experiment) * sizeof *state,
                                          (uint64_t)result->slots << 8 | result->outcome);
    experiment->judge->finish(monitor->judge, watch, lane, result);
    if (result->outcome == SN_DIVERGING) {
        strike_measures(experiment, result);
    }
}

uint32_t sn_monitor_observe(sn_monitor *monitor, const sn_frame *frame, const int32_t *last_slots,
                            unsigned char *results)
{
    const bool candidates = SN_PICK_FOR(sn_follow_moves, frame->lanes)(monitor, frame) || last_slots;
    if (!(frame->detail & SN_JUDGED)) {
        return 0;
    }
    const sn_experiment *experiment = monitor->experiment;
    const sn_plan *plan = &experiment->plan;
    sn_watch watch = {experiment, frame, monitor->spans.scale};
    const int32_t point = *monitor->point;
    const bool on_curve = frame->slot == experiment->curve_slots[point]; /* as the last slot always is */
    if (candidates || on_curve || monitor->wants_error) {
        sn_frame_need_field(frame);
    }
    if (*monitor->spans.any_peaks) {
        sn_spans_follow_peaks(&monitor->spans, frame);
    }
    if (frame->slot == monitor->spans.end[*monitor->spans.open]) {
        sn_spans_close(&monitor->spans, &monitor->cycles, frame);
    }
    const uint32_t endings =
        candidates || frame->slot == (int32_t)plan->slots ? mark_endings(monitor, &watch, last_slots) : 0;
    if (frame->slot >= *monitor->cycles.next_slot) {
        sn_cycles_follow(&monitor->cycles, frame);
    }
    if (endings || frame->slot + (int32_t)plan->judge_every > experiment->measure_from) {
        weigh(monitor, frame, endings);
        watch.weight = monitor->weight;
    }
    watch.error = on_curve || endings || monitor->wants_error ? monitor->error : NULL;
    experiment->judge->observe(monitor->judge, &watch);

    if (!on_curve && !endings) {
        return 0;
    }
    const size_t bytes = sn_result_bytes(experiment);
    const int32_t *place = monitor->place;
    const double *error = watch.error;
    unsigned char *points = (unsigned char *)(sn_result_curve((sn_result *)results, experiment) + point);
    for (size_t lane = 0, lanes = frame->lanes; lane < lanes; lane++) {
        if (place[lane] >= 0) {
            *(double *)(points + (size_t)place[lane] * bytes) = error[lane];
        }
    }
    for (uint32_t lane = 0; endings && lane < frame->lanes; lane++) {
        if (monitor->ending[lane]) {
            finish(monitor, &watch, lane, (sn_result *)(results + (size_t)place[lane] * bytes));
        }
    }
    *monitor->point += on_curve;
    return endings;
}
