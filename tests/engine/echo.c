/* An engine that repeats a cycle from its tape must give the frames of one that computes every slot. */
#include "engine/engine.h"
#include "engine/grid.h"
#include "support/command.h"
#include "support/in_memory.h"

#define FLIP_FLOP                                                                                                      \
    "{model: sir-network, rule: hopfield, network: {weights: [[0, -1], [-1, 0]]}, start: {state: [1, 1]}, "

static sn_engine *started(const sn_experiment *experiment, uint32_t lanes)
{
    sn_error err = {0};
    const sn_job job = {.experiment = experiment, .count = lanes};
    g_autoptr(sn_batch) batch = sn_batch_new(&job, 0, lanes, lanes, &err);
    g_autofree double *inputs = sn_batch_inputs(batch);
    sn_engine *engine = sn_engine_new(&experiment->plan, lanes, &err);
    cr_assert_not_null(engine, "%s", err.message);
    sn_engine_start(engine, batch->trials, inputs, sn_units(experiment->plan.nodes, lanes), true);
    return engine;
}

static bool same_frames(const sn_frame *a, const sn_frame *b)
{
    const size_t bytes = (size_t)a->nodes * a->lanes * sizeof(double);
    return !memcmp(a->state, b->state, bytes) && !memcmp(a->output, b->output, bytes) &&
           !memcmp(a->field, b->field, bytes) && !memcmp(a->seen, b->seen, bytes) && !memcmp(a->age, b->age, bytes) &&
           !memcmp(a->moved, b->moved, a->lanes * sizeof(double)) &&
           !memcmp(a->tally, b->tally, (size_t)SN_TALLIES * a->tally_lanes * sizeof(double));
}

/* Returns how many slots were repeats. A snapshot ends the tape, so the engine must then go on from its own arrays. */
static uint32_t echoed_slots(const char *scenario, uint32_t lanes, uint32_t snapshot_slot)
{
    g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
    sn_engine *computing = started(experiment, lanes);
    sn_engine *echoing = started(experiment, lanes);
    sn_engine_allow_echo(echoing);
    uint32_t echoed = 0;
    for (uint32_t slot = 0; slot < experiment->plan.slots; slot++) {
        if (slot == snapshot_slot) {
            sn_engine_snapshot(echoing, &(size_t){0});
        }
        sn_engine_arrive(computing, NULL);
        sn_engine_arrive(echoing, NULL);
        cr_assert(same_frames(sn_engine_observe(computing), sn_engine_observe(echoing)), "slot %u of %s", slot,
                  scenario);
        echoed += sn_engine_echoes(echoing);
        sn_engine_update(computing);
        sn_engine_update(echoing);
    }
    sn_engine_destroy(&computing);
    sn_engine_destroy(&echoing);
    return echoed;
}

Test(echo, random_networks_give_the_same_frames, .timeout = 120)
{
    const char *rules[] = {"hopfield", "{name: onebit, delta: 0.25}", "{name: sigmoid, alpha: 0.5}"};
    uint32_t echoing = 0;
    for (uint32_t seed = 0; seed < 120; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const int nodes = g_rand_int_range(random, 2, 7);
        g_autoptr(GString) weights = g_string_new(NULL);
        for (int i = 0; i < nodes * nodes; i++) {
            g_string_append_printf(weights, "%s%d",
                                   i % nodes ? ", "
                                   : i       ? "], ["
                                             : "[[",
                                   i % (nodes + 1) ? g_rand_int_range(random, -3, 4) : 0);
        }
        const char *scenario = sn_textf("{model: sir-network, rule: %s, network: {weights: %s]]}, links: {delay: %u}, "
                                        "start: {uniform: [-1, 1]}, trials: 8, slots: 400, seed: %u}",
                                        rules[seed % 3], weights->str, seed / 3 % 4, seed);
        echoing += echoed_slots(scenario, seed % 5 < 3 ? 1 : 8, (uint32_t)g_rand_int_range(random, 150, 300)) > 0;
    }
    cr_assert_gt(echoing, 60, "only %u networks came to a cycle", echoing);
}

/* Two neurons that oppose each other change sign together, once for each trip of a message. */
Test(echo, a_delayed_cycle_is_found_although_its_states_stand_still_for_a_while)
{
    cr_assert_gt(echoed_slots(FLIP_FLOP "links: {delay: 5}, slots: 1000}", 1, 0), 800);
}

Test(echo, nothing_is_repeated_where_the_slot_or_chance_matters)
{
    const char *settings[] = {"links: {loss: 0.01}", "schedule: round-robin",
                              "links: {stalls: [{nodes: 0, slots: [150, 152]}]}"};
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        cr_expect_eq(echoed_slots(sn_textf(FLIP_FLOP "slots: 200, %s}", settings[i]), 1, 0), 0, "%s", settings[i]);
    }
}

Test(echo, a_cycle_is_classed_alike_and_its_repeats_are_not_counted_as_work)
{
    g_autoptr(sn_experiment) stopping = sn_test_experiment(FLIP_FLOP "slots: 1000}");
    g_autoptr(sn_experiment) computing = sn_test_experiment(FLIP_FLOP "slots: 1000, stop: never}");
    g_autofree unsigned char *echoed = sn_test_results(stopping, 0, 1, 1);
    g_autofree unsigned char *computed = sn_test_results(computing, 0, 1, 1);
    sn_assert_same_results(stopping, computed, echoed, 1, "with repeats");
    cr_assert_eq(((sn_result *)echoed)->period, 2);
    cr_assert_gt(((sn_result *)echoed)->echoed, 2 * 980);
    cr_assert_eq(((sn_result *)computed)->echoed, 0);
}

/* Blocks never repeat a cycle, and one lane takes none of the short cuts that many do in following recall. */
Test(echo, memories_are_judged_alike, .timeout = 120)
{
    const char *rules[] = {"hopfield", "onebit", "sigmoid"};
    uint32_t echoing = 0;
    for (uint32_t seed = 0; seed < 36; seed++) {
        const char *scenario =
            sn_textf("{model: sir-network, rule: %s, network: {hebb: {prototypes: [++++----, ++--++--, +-+-+-+-]}}, "
                     "start: {probes: {distance: [1, 2, 3], count: 8}}, links: {delay: %u}, slots: %u, seed: %u}",
                     rules[seed % 3], seed / 3 % 3, 40 + 7 * seed, seed);
        g_autoptr(sn_experiment) experiment = sn_test_experiment(scenario);
        const size_t bytes = sn_result_bytes(experiment);
        g_autofree unsigned char *whole = sn_test_results(experiment, 0, experiment->trials, 1);
        for (uint32_t trial = 0; trial < experiment->trials; trial++) {
            const sn_job one = {.experiment = experiment, .first = trial, .count = 1};
            g_autoptr(sn_batch) alone = sn_test_split_run(&one, (sn_test_split){2, 64, -1});
            const sn_result *result = (const sn_result *)(whole + trial * bytes);
            sn_assert_same_results(experiment, whole + trial * bytes, alone->results, 1, scenario);
            const sn_result *computed = (const sn_result *)alone->results;
            cr_assert(result->period == computed->period && (!result->period || result->swing == computed->swing), "%s",
                      scenario);
            echoing += result->echoed > 0 && result->outcome == SN_OSCILLATING;
        }
    }
    cr_assert_gt(echoing, 100, "only %u trials went round a tape", echoing);
}
