#include "support/in_memory.h"

#include "engine/window.h"
#include "plan/grid.h"
#include "plugin/program.h"
#include "support/command.h"

enum { MOST_BLOCKS = 16 };

sn_experiment *sn_test_experiment(const char *scenario)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) parsed = sn_scenario_parse(scenario, strlen(scenario), "test.yaml", &err);
    cr_assert(parsed, "%s\n%s", err.message, scenario);
    parsed->context = &sn_program_context;
    sn_experiment *experiment = sn_experiment_new(parsed, &err);
    cr_assert(experiment, "%s\n%s", err.message, scenario);
    return experiment;
}

void sn_test_frames(const sn_experiment *experiment, uint32_t first, uint32_t lanes,
                    void (*see)(void *context, const sn_frame *frame), void *context)
{
    sn_error err = {0};
    sn_plan plan = experiment->plan;
    plan.judge_every = 1;
    const sn_job job = {.experiment = experiment};
    g_autoptr(sn_batch) batch = sn_batch_new(&job, first, lanes, lanes, &err);
    g_autofree double *inputs = sn_batch_inputs(batch);
    sn_engine *engine = sn_engine_new(&plan, lanes, &err);
    cr_assert(engine, "%s", err.message);
    sn_engine_start(engine, batch->trials, inputs, sn_units(plan.nodes, lanes), true);
    for (uint32_t slot = 0; slot <= plan.slots; slot++) {
        sn_engine_arrive(engine, NULL);
        see(context, sn_engine_observe(engine));
        sn_engine_update(engine);
    }
    sn_engine_destroy(&engine);
}

typedef struct network {
    sn_plan plan;
    uint32_t blocks;
    sn_slice slices[MOST_BLOCKS];
    sn_engine *engines[MOST_BLOCKS];
    sn_collector *collector;
    sn_error err;
} network;

static void restore_from_snapshots(network *net, uint32_t lanes)
{
    for (uint32_t b = 0; b < net->blocks; b++) {
        size_t bytes;
        const unsigned char *live = sn_engine_snapshot(net->engines[b], &bytes);
        g_autofree unsigned char *saved = g_memdup2(live, bytes);
        sn_engine_destroy(&net->engines[b]);
        net->engines[b] = sn_engine_new(&net->slices[b].plan, lanes, &net->err);
        unsigned char *fresh = sn_engine_snapshot(net->engines[b], &bytes);
        memcpy(fresh, saved, bytes);
    }
}

/* Returns the next round's broadcast. */
static double *play_round(network *net, uint32_t lanes, const double *down)
{
    const sn_round round = sn_collector_round(net->collector);
    const sn_round next = sn_round_next(&net->plan, round);
    double *next_down = g_new(double, sn_round_down_length(&net->plan, lanes, next));
    for (uint32_t b = net->blocks; b-- > 0;) {
        const sn_plan *block = &net->slices[b].plan;
        g_autofree double *up = g_new(double, sn_round_up_length(&net->plan, block->count, lanes, false, round) + 1);
        if (round.heard_count) {
            sn_window_play(net->engines[b], down, up);
        } else {
            sn_window_open(net->engines[b], up);
        }
        sn_collector_take(net->collector, block->first, block->count, up, next_down);
    }
    return next_down;
}

/* Leaves out the trials that have ended, if the batch does. */
static void narrow(network *net, sn_batch *batch, double *down)
{
    const uint32_t before = batch->lanes;
    uint32_t keep[SN_MAX_LANES];
    if (!sn_batch_compact(batch, keep, &net->err)) {
        return;
    }
    const uint32_t lanes = batch->lanes;
    cr_assert_eq(sn_collector_compact(&net->collector, keep, lanes, &net->err), SN_OK);
    for (uint32_t b = 0; b < net->blocks; b++) {
        cr_assert_eq(sn_engine_compact(&net->engines[b], keep, lanes, &net->err), SN_OK);
    }
    const size_t rows = sn_round_down_length(&net->plan, 1, sn_collector_round(net->collector));
    g_autofree double *wide = g_memdup2(down, rows * before * sizeof *down);
    for (size_t i = 0; i < rows * lanes; i++) {
        down[i] = wide[i / lanes * before + keep[i % lanes]];
    }
}

static void start(network *net, const sn_batch *batch)
{
    const uint32_t nodes = net->plan.nodes;
    g_autofree double *inputs = sn_batch_inputs(batch);
    net->collector = sn_collector_new(&net->plan, batch->lanes, inputs, false, &net->err);
    for (uint32_t b = 0; b < net->blocks; b++) {
        const uint32_t first = b * nodes / net->blocks;
        sn_plan_slice(&net->plan, first, (b + 1) * nodes / net->blocks - first, &net->slices[b]);
        net->engines[b] = sn_engine_new(&net->slices[b].plan, batch->lanes, &net->err);
        cr_assert(net->engines[b], "%s", net->err.message);
        sn_engine_start(net->engines[b], batch->trials, inputs + (size_t)first * batch->lanes,
                        sn_units(nodes, batch->lanes), false);
    }
}

sn_batch *sn_test_split_run(const sn_job *job, sn_test_split split)
{
    g_autofree network *net = g_new0(network, 1);
    net->plan = job->experiment->plan;
    net->plan.window = SN_MIN(net->plan.window, split.window);
    net->blocks = SN_MIN(SN_MIN(split.blocks, MOST_BLOCKS), net->plan.nodes);
    sn_batch *batch = sn_batch_new(job, job->first, job->count, sn_lanes_for(job->count), &net->err);
    start(net, batch);
    g_autofree double *down = NULL;
    for (int rounds = 0; batch->running; rounds++) {
        double *next = play_round(net, batch->lanes, down);
        g_free(down);
        down = next;
        const sn_round ended = sn_collector_close(net->collector);
        for (int32_t i = 0; i < ended.heard_count && batch->running; i++) {
            cr_assert_eq(sn_batch_observe(batch, sn_collector_frame(net->collector, ended.heard_first + i), &net->err),
                         SN_OK);
        }
        narrow(net, batch, down);
        if (rounds == split.restore_after) {
            restore_from_snapshots(net, batch->lanes);
        }
    }
    for (uint32_t b = 0; b < net->blocks; b++) {
        sn_engine_destroy(&net->engines[b]);
    }
    sn_collector_destroy(&net->collector);
    return batch;
}

typedef struct collection {
    unsigned char *next;
    size_t bytes;
} collection;

static sn_status collect(void *context, const sn_result *result, G_GNUC_UNUSED sn_error *err)
{
    collection *all = context;
    all->next = mempcpy(all->next, result, all->bytes);
    return SN_OK;
}

unsigned char *sn_test_placed_results(const sn_experiment *experiment, uint32_t first, uint32_t count,
                                      const sn_placement *placement)
{
    unsigned char *results = g_malloc_n(count, sn_result_bytes(experiment));
    collection all = {results, sn_result_bytes(experiment)};
    const sn_job job = {.experiment = experiment, .first = first, .count = count, .deliver = collect, .context = &all};
    sn_error err = {0};
    g_autoptr(sn_runner) runner = sn_runner_open(placement, experiment->plan.nodes, &err);
    cr_assert(runner && sn_runner_run(runner, &job, &err) == SN_OK, "%s", err.message);
    return results;
}

unsigned char *sn_test_results(const sn_experiment *experiment, uint32_t first, uint32_t count, uint32_t threads)
{
    return sn_test_placed_results(experiment, first, count, &(sn_placement){.in_process = true, .threads = threads});
}

void sn_assert_same_results(const sn_experiment *experiment, const unsigned char *a, const unsigned char *b,
                            uint32_t count, const char *what)
{
    const size_t bytes = sn_result_bytes(experiment);
    for (size_t at = 0; at < count * bytes; at += bytes) {
        const sn_result *left = (const sn_result *)(a + at);
        const sn_result *right = (const sn_result *)(b + at);
        cr_assert(left->digest == right->digest && left->settled_slot == right->settled_slot, "trial %u differs: %s",
                  left->trial, what);
        cr_assert(left->period == right->period && left->course == right->course &&
                      (left->growth_per_slot == right->growth_per_slot ||
                       (isnan(left->growth_per_slot) && isnan(right->growth_per_slot))),
                  "trial %u has another trend: %s", left->trial, what);
        for (size_t offset = offsetof(sn_result, tally); offset < bytes; offset += sizeof(double)) {
            const double x = *(const double *)(a + at + offset);
            const double y = *(const double *)(b + at + offset);
            if (x != y && !(isnan(x) && isnan(y))) {
                cr_assert_fail("trial %u, number %zu: %.17g and %.17g: %s", left->trial,
                               (offset - offsetof(sn_result, tally)) / sizeof x, x, y, what);
            }
        }
    }
}
