#include "run/together.h"

#include "experiment/hash.h"
#include "plan/grid.h"
#include "run/stepper.h"
#include "util/threads.h"

enum { AHEAD = 4 }; /* finished batches that may wait for an earlier one, for each thread */

/* A group is wide already, so it takes only as many trials at once as spread the cost of each member's slot. */
static uint32_t choose_lanes(const sn_plan *plan, uint32_t trials, uint32_t threads)
{
    enum { ENOUGH_UNITS = 128, SHARED_CACHE_BYTES = 8 << 20 };
    const bool by_link = !sn_plan_shares_view(plan) && !plan->links->per_sender;
    if (trials < SN_CHUNK / 2 || (plan->nodes > 64 && by_link) || (plan->nodes >= 64 && trials <= 2 * threads) ||
        sn_engine_bytes(plan, SN_CHUNK) > SHARED_CACHE_BYTES) {
        return 1;
    }
    uint32_t lanes = SN_CHUNK;
    const uint32_t least = by_link && sn_use_avx2 && sn_use_avx512 ? SN_WIDE_LANES : SN_CHUNK;
    while ((lanes < least || lanes * plan->nodes < ENOUGH_UNITS) && lanes < 4 * SN_CHUNK &&
           (uint64_t)2 * lanes * threads <= trials) {
        lanes *= 2;
    }
    return lanes;
}

sn_grouping sn_grouping_of(const sn_experiment *experiment)
{
    enum { GROUP_BYTES = 256 << 20, COPIES = 4 }; /* of the plan's data, that an experiment may hold */
    const sn_plan *plan = &experiment->plan;
    const uint32_t least = sn_group_least(plan);
    /* A caller's function may count on seeing one point's slots in a row. */
    if (least > SN_MAX_MEMBERS || sn_value_find(experiment->scenario->root, "rule.function")) {
        return (sn_grouping){.most = 0};
    }
    const sn_plan common = sn_group_common_plan(plan);
    const XXH128_hash_t key = sn_message_hash(&common.base, experiment->trials);
    const size_t plan_bytes = sirnet__plan__get_packed_size(&common);
    const uint32_t lanes = choose_lanes(plan, experiment->trials, 1);
    const size_t fit = GROUP_BYTES / (COPIES * plan_bytes + sn_group_member_bytes(plan, SN_MAX_MEMBERS, lanes));
    return (sn_grouping){.key = {key.low64, key.high64},
                         .least = least,
                         .sharing = sn_group_sharing(plan),
                         .most = fit < least ? 0 : (uint32_t)SN_MIN(fit, SN_MAX_MEMBERS)};
}

typedef struct together {
    const sn_job *const *jobs;
    uint32_t count, lanes;
    sn_group **groups; /* [thread], each made by its own */
    sn_ordered pool;
} together;

/* `batches` gets the same trials of each job. */
static sn_status start_batches(const together *all, sn_group *group, uint32_t index, sn_batch **batches, sn_error *err)
{
    const uint32_t before = index * all->lanes;
    for (uint32_t i = 0; i < all->count && err->status == SN_OK; i++) {
        const sn_job *job = all->jobs[i];
        batches[i] = sn_batch_new(job, job->first + before, SN_MIN(all->lanes, job->count - before), all->lanes, err);
        if (!batches[i]) {
            break;
        }
        if (i == 0) {
            g_autofree double *inputs = sn_batch_inputs(batches[0]);
            sn_group_start(group, batches[0]->trials, inputs, sn_units(job->experiment->plan.nodes, all->lanes));
        }
        sn_stepper_start(&(sn_stepper){.engine = sn_group_member(group, i)}, batches[i], err);
    }
    return err->status;
}

static void step_batches(together *all, sn_group *group, sn_batch *const *batches, sn_error *err)
{
    uint32_t running = UINT32_MAX >> (32 - all->count);
    while (running) {
        if (atomic_load_explicit(&all->pool.failed, memory_order_relaxed)) {
            sn_fail(err, SN_FAILED, "another thread failed");
            return;
        }
        sn_group_arrive(group, running);
        for (uint32_t left = running; left; left &= left - 1) {
            const uint32_t i = (uint32_t)__builtin_ctz(left);
            sn_engine *engine = sn_group_member(group, i);
            if (sn_batch_observe(batches[i], sn_engine_observe(engine), err) != SN_OK) {
                return;
            }
            if (batches[i]->running) {
                sn_engine_update(engine);
            } else {
                running &= ~(1U << i);
            }
        }
    }
}

static void *produce(void *context, uint32_t index, uint32_t thread, sn_error *err)
{
    together *all = context;
    if (!all->groups[thread]) {
        const sn_plan *plans[SN_MAX_MEMBERS];
        for (uint32_t i = 0; i < all->count; i++) {
            plans[i] = &all->jobs[i]->experiment->plan;
        }
        all->groups[thread] = sn_group_new(plans, all->count, all->lanes, err);
    }
    sn_batch **batches = g_new0(sn_batch *, SN_MAX_MEMBERS);
    if (all->groups[thread] && start_batches(all, all->groups[thread], index, batches, err) == SN_OK) {
        step_batches(all, all->groups[thread], batches, err);
    }
    return batches;
}

static void deliver(void *context, G_GNUC_UNUSED uint32_t index, void *item, sn_error *err)
{
    for (uint32_t i = 0; i < ((const together *)context)->count && err->status == SN_OK; i++) {
        sn_batch_deliver(((sn_batch **)item)[i], err);
    }
}

static void release(void *item)
{
    for (uint32_t i = 0; i < SN_MAX_MEMBERS; i++) {
        sn_batch_free(((sn_batch **)item)[i]);
    }
    g_free(item);
}

static bool are_one_group(const sn_job *const *jobs, uint32_t count)
{
    const sn_grouping first = sn_grouping_of(jobs[0]->experiment);
    bool alike = count >= first.least && count <= first.most;
    for (uint32_t i = 1; alike && i < count; i++) {
        const sn_grouping other = sn_grouping_of(jobs[i]->experiment);
        alike = sn_can_group(&first, &other) && jobs[i]->first == jobs[0]->first && jobs[i]->count == jobs[0]->count;
    }
    return alike;
}

sn_status sn_run_together(const sn_job *const *jobs, uint32_t count, uint32_t threads, sn_error *err)
{
    if (count < 2 || !are_one_group(jobs, count)) {
        for (uint32_t i = 0; i < count && err->status == SN_OK; i++) {
            sn_run_in_process(jobs[i], threads, err);
        }
        return err->status;
    }
    const sn_plan *plan = &jobs[0]->experiment->plan;
    threads = sn_thread_count(threads);
    together all = {jobs, count, choose_lanes(plan, jobs[0]->count, threads),
                    .pool = {&all, produce, deliver, release, .ahead = AHEAD}};
    all.pool.end = (jobs[0]->count + all.lanes - 1) / all.lanes;
    const size_t bytes = sn_engine_bytes(plan, all.lanes) + count * sn_group_member_bytes(plan, count, all.lanes);
    threads = sn_threads_that_fit(CLAMP(all.pool.end, 1, threads), (double)bytes);
    g_autofree sn_group **groups = all.groups = g_new0(sn_group *, threads);
    sn_ordered_run(&all.pool, threads, err);
    for (uint32_t i = 0; i < threads; i++) {
        sn_group_free(groups[i]);
    }
    return err->status;
}
