/* Free runs with the timing scripted, so that theory gives the answer. */
#include "live/replica.h"

#include "experiment/build.h"
#include "experiment/judge.h"
#include "seams/rows.h"
#include "support/cases.h"
#include "support/command.h"
#include "support/in_memory.h"
#include "support/random_scenario.h"

TestSuite(replica, .timeout = 120);

static sn_status keep(void *context, const sn_result *result, G_GNUC_UNUSED sn_error *err)
{
    const sn_job *job = context;
    memcpy(job->watcher, result, sn_result_bytes(job->experiment));
    return SN_OK;
}

static double field_total; /* of node 0, over the frames of the last scripted run */

static void add_field(G_GNUC_UNUSED void *watcher, const sn_frame *frame, G_GNUC_UNUSED uint32_t lane)
{
    field_total = (frame->slot ? field_total : 0) + frame->field[0];
}

static void give(sn_replica *replica, sn_event_kind kind, int32_t slot, int32_t node, int64_t board)
{
    sn_live_event event = sn_event_of(kind, slot, node);
    event.board = board;
    cr_assert_null(sn_replica_why_invalid(replica, &event), "%s", sn_replica_why_invalid(replica, &event));
    cr_assert_eq(sn_replica_apply(replica, &event, &(sn_error){0}), SN_OK);
}

/* Every board takes `delay` slots to arrive, and node 0 ticks only in every `period`th slot. */
static sn_result *run_scripted(const sn_experiment *experiment, int delay, int period, json_t **ticks)
{
    sn_job job = {experiment, 0, 1, .deliver = keep, .context = &job, .watcher = g_malloc(sn_result_bytes(experiment))};
    job.watch = add_field;
    g_autoptr(sn_replica) replica = sn_replica_new(&job, &(sn_error){0});
    const int32_t nodes = (int32_t)experiment->plan.nodes;
    for (int32_t node = 0; node < nodes; node++) {
        give(replica, SN_EVENT_JOIN, 0, node, -1);
    }
    give(replica, SN_EVENT_SLOT, 0, -1, -1);
    for (int32_t slot = 0; !sn_replica_ended(replica); slot++) {
        for (int32_t node = slot % period != 0; node < nodes && slot < (int32_t)experiment->plan.slots; node++) {
            give(replica, SN_EVENT_UPDATE, slot, node, SN_MAX(slot - delay, 0));
        }
        give(replica, SN_EVENT_BOARD, -1, -1, slot + 1);
        give(replica, SN_EVENT_SLOT, slot + 1, -1, -1);
    }
    *ticks = sn_replica_ticks(replica);
    return job.watcher;
}

static sn_experiment *with(const char *text, const char *first, const char *second)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario = sn_scenario_parse(text, strlen(text), "test.yaml", &err);
    sn_scenario_assign(scenario, first, &err);
    sn_scenario_assign(scenario, second, &err);
    if (strcmp(first, "schedule=sync") == 0) {
        sn_scenario_assign(scenario, "measure.every=1", &err); /* as in every free run */
    }
    return sn_experiment_new(scenario, &err);
}

static void expect_same_course(const sn_experiment *experiment, const sn_result *live, const sn_result *simulated,
                               const char *what)
{
    cr_assert_eq(live->slots, simulated->slots, "%s", what);
    cr_assert_arr_eq(live->values, simulated->values,
                     (sn_state_length(experiment) + experiment->curve_points) * sizeof(double), "%s", what);
    for (size_t t = 0; t < SN_TALLY_SENT; t++) { /* no node ticks in the last slot, to count its messages */
        cr_assert_eq(live->tally[t], simulated->tally[t], "tally %zu is %g, not %g: %s", t, live->tally[t],
                     simulated->tally[t], what);
    }
}

Test(replica, on_a_perfect_network_free_is_sync_under_every_simulated_link_effect)
{
    int compared = 0;
    for (uint32_t seed = 0; seed < 120; seed++) {
        const char *text = sn_random_scenario(seed);
        g_autoptr(sn_experiment) sync = with(text, "schedule=sync", "stop=never");
        /* With its defaults filled in, since an optimiser's step follows the schedule. */
        g_autoptr(sn_scenario) filled = sn_scenario_copy(sync->scenario);
        sn_scenario_assign(filled, "schedule=free", &(sn_error){0});
        g_autoptr(sn_experiment) loose = sn_experiment_new(filled, &(sn_error){0});
        if (!sync->rule->rescale) {
            g_autoptr(json_t) ticks = NULL;
            g_autofree sn_result *live = run_scripted(loose, 0, 1, &ticks);
            g_autofree unsigned char *simulated = sn_test_results(sync, 0, 1, 1);
            expect_same_course(sync, live, (sn_result *)simulated, text);
            compared++;
        }
    }
    cr_assert_gt(compared, 60);
}

Test(replica, holds_for_fading_channels_complex_states_and_tours)
{
    const char *texts[] = {
        "model: power-control\nrule: onebit\nslot_ms: 1\nlinks: {report_delay: 1}\nnetwork: {layout: {name: hex, "
        "rings: 0, "
        "users_per_cell: 5}, bandwidth_hz: 4e6, target_sir_db: -9, speed_kmh: 30, fading: rayleigh}",
        "model: complex-memory\nnetwork: {input: [1, -1, 1, 1, -1, -1], tau: 2}",
        "model: tsp\nnetwork: {cities: [[0, 0], [3, 1], [1, 4], [5, 5]]}\nlinks: {loss: 0.2}",
    };
    for (size_t i = 0; i < SN_COUNT(texts); i++) {
        g_autoptr(sn_experiment) loose = with(texts[i], "schedule=free", "slots=18");
        g_autoptr(sn_experiment) sync = with(texts[i], "schedule=sync", "slots=18");
        cr_assert(loose && sync, "%s", texts[i]);
        g_autoptr(json_t) ticks = NULL;
        g_autofree sn_result *live = run_scripted(loose, 0, 1, &ticks);
        g_autofree unsigned char *simulated = sn_test_results(sync, 0, 1, 1);
        expect_same_course(sync, live, (sn_result *)simulated, texts[i]);
    }
}

Test(replica, an_optimiser_has_its_true_energy_in_every_slot)
{
    const char *text = "{model: tsp, rule: {name: clip, eta: 1}, network: {random_cities: 3}, slots: 20, seed: 89, "
                       "links: {send: on-update}}";
    g_autoptr(sn_experiment) loose = with(text, "schedule=free", "stop=never");
    g_autoptr(sn_experiment) sync = with(text, "schedule=sync", "stop=never");
    cr_assert_eq(loose->curve_points, 21);
    g_autoptr(json_t) ticks = NULL;
    g_autofree sn_result *live = run_scripted(loose, 0, 1, &ticks);
    g_autofree unsigned char *simulated = sn_test_results(sync, 0, 1, 1);
    expect_same_course(sync, live, (sn_result *)simulated, text);
}

Test(replica, a_slot_that_is_not_judged_still_has_its_true_field)
{
    const char *settings[] = {"measure.every=1", "measure.every=4"};
    double totals[2];
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        g_autoptr(sn_experiment) loose = with(SN_FOUR_LINKS "stop: never\nslots: 20", "schedule=free", settings[i]);
        g_autoptr(json_t) ticks = NULL;
        g_free(run_scripted(loose, 0, 1, &ticks));
        totals[i] = field_total;
    }
    cr_assert(totals[0] > 0 && totals[0] == totals[1], "%g against %g", totals[0], totals[1]);
}

Test(replica, real_delay_adds_to_simulated_delay_and_never_passes_for_rest)
{
    const int settled_slots[] = {[2] = 40, [4] = 66, [8] = 118};
    for (int total = 2; total <= 8; total *= 2) {
        g_autoptr(sn_experiment) loose = with(SN_FOUR_LINKS, "schedule=free", "links.delay=1");
        g_autoptr(json_t) ticks = NULL;
        g_autofree sn_result *live = run_scripted(loose, total - 1, 1, &ticks);
        cr_assert_eq(live->settled_slot, settled_slots[total]);
        sn_assert_near(sn_result_mean_age(live), total, 0.05);
    }
    g_autoptr(sn_experiment) slow = with(SN_FOUR_LINKS, "schedule=free", "slots=30000");
    g_autoptr(json_t) ticks = NULL;
    g_autofree sn_result *live = run_scripted(slow, 100, 1, &ticks);
    cr_assert(live->outcome == SN_SETTLED && live->slots < 30000 && live->measures[0] == 1);
}

Test(replica, a_missed_tick_is_no_update_and_is_counted)
{
    const char *text = SN_FOUR_LINKS "stop: never";
    g_autoptr(sn_experiment) loose = with(text, "schedule=free", "slots=30");
    g_autoptr(sn_experiment) periodic = with(text, "schedule={name: periodic, period: [3, 1, 1, 1]}", "slots=30");
    g_autoptr(json_t) ticks = NULL;
    g_autofree sn_result *live = run_scripted(loose, 0, 3, &ticks);
    g_autofree sn_result *simulated = (sn_result *)sn_test_results(periodic, 0, 1, 1);
    cr_assert_arr_eq(live->values, simulated->values, 4 * sizeof(double));
    sn_assert_near(live->tally[SN_TALLY_UPDATES], 100, 0);
    sn_assert_near(sn_number_at(ticks, "due"), 120, 0);
    sn_assert_near(sn_number_at(ticks, "missed"), 20, 0);
}

enum { WIDE = 5, WIDE_NODES = 3, WIDE_SLOTS = 10 };

static void step_wide(const sn_block *block)
{
    for (size_t at = 0; at < WIDE * block->stride; at += block->stride) {
        for (size_t unit = at; unit < at + block->count; unit++) {
            block->next[unit] = 0.5 * block->state[unit] + block->field[unit];
        }
    }
}

static void judge_nothing(G_GNUC_UNUSED void *self, G_GNUC_UNUSED const sn_watch *watch)
{
}

static void measure_nothing(G_GNUC_UNUSED void *self, G_GNUC_UNUSED const sn_watch *watch, G_GNUC_UNUSED uint32_t lane,
                            G_GNUC_UNUSED sn_result *result)
{
}

/* The nodes are not coupled, and the biases count 1, 2, 3... through [component][node]. */
static void build_wide(sn_experiment *experiment)
{
    static const sn_judge judge = {.observe = judge_nothing, .finish = measure_nothing};
    experiment->judge = &judge;
    sn_set_nodes(experiment, WIDE_NODES, "network");
    sn_term *term = sn_add_term(experiment, "matrix");
    term->n_weights = (size_t)WIDE_NODES * WIDE_NODES;
    term->weights = sn_new(experiment->scenario, double, term->n_weights);
    for (int i = 0; i < WIDE * WIDE_NODES; i++) {
        sn_input_of(experiment, SN_IN_BIAS)[i] = i + 1;
    }
}

Test(replica, keeps_every_component_of_a_wide_state)
{
    static const sn_rule rule = {.model = "wide", .name = "leak", .width = WIDE, .step = step_wide};
    static const sn_key keys[] = {{0}};
    static const sn_model model = {.name = "wide", .rule = "leak", .keys = keys, .build = build_wide};
    sn_rule_register(&rule);
    sn_test_add_model(&model);
    g_autoptr(sn_experiment) experiment =
        with("{model: wide, stop: never}", "schedule=free", sn_textf("slots=%d", WIDE_SLOTS));
    cr_assert_not_null(experiment);
    g_autoptr(json_t) ticks = NULL;
    g_autofree sn_result *result = run_scripted(experiment, 0, 1, &ticks);
    for (int c = 0; c < WIDE; c++) {
        for (int node = 0; node < WIDE_NODES; node++) {
            /* x = x / 2 + b from 0 gives 2 b (1 - 2^-k) after k slots. */
            cr_assert_eq(sn_result_state(result)[node * WIDE + c],
                         2.0 * (c * WIDE_NODES + node + 1) * (1 - 1.0 / (1 << WIDE_SLOTS)), "component %d of node %d",
                         c, node);
        }
    }
}
