#include "run/stepper.h"

#include "plan/grid.h"

void sn_stepper_clear(sn_stepper *stepper)
{
    sn_engine_destroy(&stepper->engine);
}

static sn_status take_batch(sn_stepper *stepper, sn_batch *batch, sn_error *err)
{
    const sn_experiment *experiment = batch->job->experiment;
    stepper->batch = batch;
    stepper->frame = NULL;
    if (!stepper->engine || sn_engine_lanes(stepper->engine) != batch->lanes) {
        sn_engine_destroy(&stepper->engine);
        stepper->engine = sn_engine_new(stepper->plan ? stepper->plan : &experiment->plan, batch->lanes, err);
    }
    if (!stepper->engine) {
        return err->status;
    }
    sn_engine_set_pool(stepper->engine, stepper->pool);
    sn_engine_choose_fates(stepper->engine, batch->job->chooser);
    if (stepper->driven) {
        sn_engine_show_all(stepper->engine);
    } else if (experiment->judge->seldom_reads_field && !batch->job->watch) {
        sn_engine_defer_field(stepper->engine);
    }
    return SN_OK;
}

sn_status sn_stepper_start(sn_stepper *stepper, sn_batch *batch, sn_error *err)
{
    if (take_batch(stepper, batch, err) != SN_OK) {
        return err->status;
    }
    g_autofree double *inputs = sn_batch_inputs(batch);
    const size_t stride = sn_units(batch->job->experiment->plan.nodes, batch->lanes);
    sn_engine_start(stepper->engine, batch->trials, inputs, stride, batch->traced > 0);
    return SN_OK;
}

sn_status sn_stepper_resume(sn_stepper *stepper, sn_batch *batch, sn_error *err)
{
    if (take_batch(stepper, batch, err) != SN_OK) {
        return err->status;
    }
    size_t bytes;
    unsigned char *state = sn_engine_snapshot(stepper->engine, &bytes);
    return sn_checkpoint_take(batch->job->resumed, "engine", 0, state, bytes, err);
}

sn_status sn_stepper_save(const sn_stepper *stepper, sn_error *err)
{
    size_t bytes;
    const unsigned char *state = sn_engine_snapshot(stepper->engine, &bytes);
    g_autoptr(GBytes) borrowed = g_bytes_new_static(state, bytes);
    g_autoptr(sn_checkpoint) checkpoint = sn_checkpoint_new();
    sn_checkpoint_share(checkpoint, "engine", 0, borrowed);
    return sn_batch_save(stepper->batch, SN_STEPPER_LAYOUT, sn_engine_progress(stepper->engine).slot, checkpoint, err);
}

sn_status sn_stepper_observe(sn_stepper *stepper, sn_error *err)
{
    sn_engine_arrive(stepper->engine, NULL);
    stepper->frame = sn_engine_observe(stepper->engine);
    return sn_batch_observe(stepper->batch, stepper->frame, err);
}

sn_status sn_stepper_advance(sn_stepper *stepper, sn_error *err)
{
    sn_engine_update(stepper->engine);
    uint32_t keep[SN_MAX_LANES];
    if (!stepper->driven && !stepper->batch->job->chooser.choose && sn_batch_compact(stepper->batch, keep, err)) {
        return sn_engine_compact(&stepper->engine, keep, stepper->batch->lanes, err);
    }
    return err->status;
}

void sn_stepper_follow(sn_stepper *stepper, const double *outputs)
{
    if (stepper->frame) {
        sn_engine_hold(stepper->engine);
        sn_engine_update(stepper->engine);
    }
    sn_engine_arrive(stepper->engine, outputs);
    stepper->frame = sn_engine_observe(stepper->engine);
}
