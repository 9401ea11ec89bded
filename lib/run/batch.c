#include "run/batch.h"
#include "run/ranges.h"

#include "plan/grid.h"

enum { PROGRESS_SLOTS = 64 };

static sn_result *result_at(const sn_batch *batch, uint32_t place)
{
    return (sn_result *)(batch->results + place * sn_result_bytes(batch->job->experiment));
}

sn_status sn_refuse_free_schedule(const sn_experiment *experiment, sn_error *err)
{
    return experiment->plan.schedule->kind != SN_FREE
               ? SN_OK
               : sn_fail(err, SN_BAD_INPUT,
                         "'schedule: free' is one trial in real time, for 'sirnet run'; to study its delays, use the "
                         "simulated/scenario.yaml that such a run writes");
}

sn_batch *sn_batch_new(const sn_job *job, uint32_t first, uint32_t count, uint32_t lanes, sn_error *err)
{
    if (!job->live_frames && sn_refuse_free_schedule(job->experiment, err) != SN_OK) {
        return NULL;
    }
    g_autoptr(sn_batch) batch = g_new(sn_batch, 1);
    *batch = (sn_batch){.job = job, .first = first, .count = count, .lanes = lanes, .running = count};
    batch->traced = first < job->traced_end ? SN_MIN(job->traced_end - first, count) : 0;
    batch->results = g_malloc0_n(count, sn_result_bytes(job->experiment));
    batch->parts = g_new0(sn_trace_part *, batch->traced);
    batch->monitor = sn_monitor_new(job->experiment, lanes, count, err);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        batch->trials[lane] = job->chooser.choose ? first : first + SN_MIN(lane, count - 1);
        if (lane < count) {
            result_at(batch, lane)->trial = batch->trials[lane];
        }
    }
    for (uint32_t place = 0; place < batch->traced; place++) {
        batch->parts[place] = sn_trace_begin(job->trace, first + place);
    }
    return batch->monitor ? g_steal_pointer(&batch) : NULL;
}

void sn_batch_free(sn_batch *batch)
{
    if (batch) {
        for (uint32_t place = 0; place < batch->traced; place++) {
            sn_trace_abandon(batch->parts[place]);
        }
        sn_monitor_free(batch->monitor);
        g_free(batch->parts);
        g_free(batch->results);
        g_free(batch);
    }
}

/* Gives each lane after the first its own inputs. `trial` holds the first's, and is overwritten. */
static void prepare_lanes(const sn_batch *batch, double *trial, double *inputs)
{
    const sn_experiment *experiment = batch->job->experiment;
    const size_t nodes = experiment->plan.nodes;
    const size_t lanes = batch->lanes;
    size_t starts[SN_MAX_INPUTS]; /* of the rows that may differ */
    size_t count = 0;
    for (size_t row = 0; row < sn_plan_inputs(&experiment->plan); row++) {
        if (!(experiment->same_inputs >> sn_input_in_row(&experiment->plan, row) & 1)) {
            starts[count++] = row * nodes;
        }
    }
    for (size_t lane = 1; lane < lanes; lane++) {
        if (lane < batch->count) {
            for (size_t i = 0; i < count; i++) {
                memcpy(trial + starts[i], experiment->inputs + starts[i], nodes * sizeof *trial);
            }
            experiment->model->prepare(experiment, batch->trials[lane], trial);
        }
        for (size_t i = 0; i < count; i++) {
            for (size_t at = starts[i]; at < starts[i] + nodes; at++) {
                inputs[at * lanes + lane] = trial[at];
            }
        }
    }
}

double *sn_batch_inputs(const sn_batch *batch)
{
    const sn_experiment *experiment = batch->job->experiment;
    const size_t nodes = experiment->plan.nodes;
    const size_t lanes = batch->lanes;
    const size_t stride = sn_units(experiment->plan.nodes, batch->lanes);
    const size_t rows = sn_plan_inputs(&experiment->plan);
    const size_t length = rows * nodes;
    double *inputs = lanes > 1 ? g_new(double, rows *stride) : g_new0(double, rows *stride);
    g_autofree double *trial = g_new(double, length);
    sn_experiment_inputs(experiment, batch->trials[0], trial);
    for (size_t input = 0; lanes == 1 && input < rows; input++) {
        memcpy(inputs + input * stride, trial + input * nodes, nodes * sizeof *trial);
    }
    for (size_t row = 0; lanes > 1 && row < length; row++) {
        const double value = trial[row];
        for (double *chunk = inputs + row * lanes; chunk < inputs + (row + 1) * lanes; chunk += SN_CHUNK) {
            for (size_t i = 0; i < SN_CHUNK; i++) {
                chunk[i] = value;
            }
        }
    }
    if (sn_inputs_differ(experiment)) {
        prepare_lanes(batch, trial, inputs);
    }
    return inputs;
}

static void keep_final_rows(const sn_job *job, const sn_frame *frame, uint32_t lane)
{
    const size_t columns = sn_trace_column_count(job->experiment);
    double values[SN_MAX_TRACE_COLUMNS];
    sn_trace_network(job->experiment, frame, lane, values);
    for (uint32_t node = 0; node < frame->nodes; node++) {
        job->experiment->model->trace_row(job->experiment, frame, node, lane, values);
        for (size_t column = 0; column < columns; column++) {
            job->final[column * frame->nodes + node] = values[column];
        }
    }
}

static void count_progress(const sn_job *job, uint64_t slots)
{
    if (job->slots_done) {
        atomic_fetch_add_explicit(job->slots_done, slots, memory_order_relaxed);
    }
}

sn_status sn_batch_observe(sn_batch *batch, const sn_frame *frame, sn_error *err)
{
    const sn_job *job = batch->job;
    const sn_plan *plan = &job->experiment->plan;
    sn_monitor *monitor = batch->monitor;
    if (frame->slot % PROGRESS_SLOTS == 0 && frame->slot > 0) {
        count_progress(job, (uint64_t)PROGRESS_SLOTS * batch->running);
    }
    const bool has_first_trial = batch->first == job->first && monitor->place[0] == 0; /* compaction keeps the order */
    if (job->watch && has_first_trial) {
        job->watch(job->watcher, frame, 0);
    }
    const int32_t *last_slots = job->last_slots ? job->last_slots + (batch->first - job->first) : NULL;
    const uint32_t point = (uint32_t)*monitor->point;
    monitor->wants_error = job->ranges && has_first_trial && sn_ranges_want(job->experiment, frame, point);
    const uint32_t endings = sn_monitor_observe(monitor, frame, last_slots, batch->results);
    if (monitor->wants_error) {
        sn_ranges_add(job->ranges, job->experiment, frame, point, monitor->error[0]);
    }
    batch->ending = endings > 0;
    const bool traces = batch->traced && sn_plan_traces(plan, frame->slot);
    for (uint32_t lane = 0; (endings || traces) && lane < frame->lanes; lane++) {
        const uint32_t place = (uint32_t)monitor->place[lane];
        const bool ends = endings && monitor->ending[lane];
        if (place < batch->traced && (traces || ends) &&
            sn_trace_write(batch->parts[place], frame, lane, err) != SN_OK) {
            return err->status;
        }
        if (ends && job->final && batch->first + place == job->first) {
            keep_final_rows(job, frame, lane);
        }
        if (ends) {
            sn_monitor_release(monitor, lane);
        }
    }
    if (endings) {
        batch->running -= endings;
        count_progress(job,
                       (uint64_t)endings * (plan->slots - (uint32_t)frame->slot / PROGRESS_SLOTS * PROGRESS_SLOTS));
    }
    return sn_check_cancelled(job->experiment->scenario->context, err);
}

bool sn_batch_compact(sn_batch *batch, uint32_t keep[SN_MAX_LANES], sn_error *err)
{
    const uint32_t lanes = (uint32_t)sn_round_up(batch->running, SN_CHUNK);
    /* Trials tend to end in bursts, and one narrowing can serve a whole burst. */
    if (!lanes || (batch->ending ? 8 : 2) * lanes > batch->lanes) {
        return false;
    }
    uint32_t kept = 0;
    for (uint32_t lane = 0; lane < batch->lanes; lane++) {
        if (batch->monitor->place[lane] >= 0) {
            keep[kept++] = lane;
        }
    }
    for (uint32_t lane = kept; lane < lanes; lane++) {
        keep[lane] = keep[0];
    }
    if (sn_monitor_compact(&batch->monitor, keep, lanes, err) != SN_OK) {
        return false;
    }
    for (uint32_t lane = kept; lane < lanes; lane++) {
        sn_monitor_release(batch->monitor, lane);
    }
    batch->lanes = lanes;
    return true;
}

sn_status sn_batch_deliver(sn_batch *batch, sn_error *err)
{
    for (uint32_t place = 0; place < batch->count; place++) {
        if ((place < batch->traced && sn_trace_end(g_steal_pointer(&batch->parts[place]), err) != SN_OK) ||
            batch->job->deliver(batch->job->context, result_at(batch, place), err) != SN_OK) {
            return err->status;
        }
    }
    return SN_OK;
}
