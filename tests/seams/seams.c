#include "experiment/build.h"
#include "experiment/judge.h"
#include "math/random.h"
#include "seams/drift.h"
#include "seams/rows.h"
#include "support/command.h"
#include "support/in_memory.h"

enum { N = SN_DRIFT_NODES, SLOTS = 40, DELAY = 2 };

static double lagged_weight(int to, int from)
{
    return 0.1 * ((3 * to + 5 * from) % 7 - 3);
}

static void build(sn_experiment *experiment)
{
    sn_set_nodes(experiment, N, "network");
    sn_term *lagged = sn_add_term(experiment, "matrix");
    *lagged = (sn_term){lagged->base,
                        lagged->coupling,
                        .lag = SN_DRIFT_LAG,
                        .from = 0,
                        .to = 1,
                        .n_weights = (size_t)N * N,
                        .weights = sn_new(experiment->scenario, double, (size_t)N *N),
                        .n_self = N,
                        .self = sn_new(experiment->scenario, double, N)};
    for (int to = 0; to < N; to++) {
        sn_input_of(experiment, SN_IN_START)[to] = to + 1;
        sn_input_of(experiment, SN_IN_BIAS + 1)[to] = 0.3;
        for (int from = 0; from < N; from++) {
            *(to == from ? &lagged->self[to] : &lagged->weights[to * N + from]) = lagged_weight(to, from);
        }
    }
    experiment->plan.varying = sn_flag(experiment->scenario, "network.drift");
    sn_add_term(experiment, "drift")->from = 1;
}

static void observe(G_GNUC_UNUSED void *self, const sn_watch *watch)
{
    for (uint32_t lane = 0; watch->error && lane < watch->frame->lanes; lane++) {
        watch->error[lane] = sn_frame_at(watch->frame, watch->frame->field, 0, N - 1, lane) +
                             sn_frame_at(watch->frame, watch->frame->field, 1, 1, lane);
    }
}

static void finish(G_GNUC_UNUSED void *self, G_GNUC_UNUSED const sn_watch *watch, G_GNUC_UNUSED uint32_t lane,
                   G_GNUC_UNUSED sn_result *result)
{
}

static void tune(sn_experiment *experiment)
{
    static const sn_judge judge = {.observe = observe, .finish = finish};
    experiment->judge = &judge;
}

static void add_model(void)
{
    static const sn_key keys[] = {{"network.drift", SN_FLAG, "", "true"}, {0}};
    static const sn_model model = {.name = "drift", .rule = "leak", .keys = keys, .build = build, .tune = tune};
    sn_drift_register_engine();
    sn_test_add_model(&model);
}

TestSuite(seams, .init = add_model, .timeout = 240);

Test(seams, the_engine_computes_the_model_as_written)
{
    enum { TRIAL = 3 };
    double x[SLOTS + 1][N][2] = {0};
    double gain[N][N] = {0};
    for (int k = 0; k < SLOTS; k++) {
        for (int i = 0; i < N; i++) {
            x[0][i][0] = i + 1;
        }
        for (int i = 0; i < N; i++) {
            x[k + 1][i][0] = 0.5 * x[k][i][0];
            x[k + 1][i][1] = 0.5 * x[k][i][1] + 0.3;
            for (int j = 0; j < N; j++) {
                gain[i][j] =
                    0.9 * gain[i][j] + 0.2 * (sn_draw_uniform((sn_address){1, SN_STREAM_FADING, TRIAL, i, k, j}) - 0.5);
                x[k + 1][i][0] += i == j ? 0 : gain[i][j] * tanh(x[SN_MAX(k - DELAY, 0)][j][1]);
                x[k + 1][i][1] += lagged_weight(i, j) * tanh(x[SN_MAX(k - SN_DRIFT_LAG, 0)][j][0]);
            }
        }
    }
    /* A loss too rare to happen sends the same messages through the mailboxes. */
    for (int lossy = 0; lossy < 2; lossy++) {
        g_autoptr(sn_experiment) experiment = sn_test_experiment(
            sn_textf("{model: drift, slots: %d, links: {delay: %d, loss: %de-9}}", SLOTS, DELAY, lossy));
        g_autofree unsigned char *result = sn_test_results(experiment, TRIAL, 1, 1);
        for (int i = 0; i < 2 * N; i++) {
            sn_assert_near(sn_result_state((sn_result *)result)[i], x[SLOTS][i / 2][i % 2], 1e-13);
        }
    }
}

Test(seams, every_placement_and_a_restored_snapshot_give_one_result)
{
    const char *settings[] = {"links: {delay: 2}", "schedule: shuffle, links: {delay: {uniform: [1, 6]}, loss: 0.2}",
                              "network: {drift: false}, links: {delay: {uniform: [2, 5]}, per: sender}"};
    g_setenv("SIRNET_NODE", SN_BIN_DIR "/sirnet-test-node", true);
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        g_autoptr(sn_experiment) experiment =
            sn_test_experiment(sn_textf("{model: drift, slots: 60, %s}", settings[i]));
        const uint32_t count = i == 0 ? 1 : 11;
        g_autofree unsigned char *expected = sn_test_results(experiment, 0, count, 2);
        sn_job job = {.experiment = experiment, .count = count};
        g_autoptr(sn_batch) restored = sn_test_split_run(&job, (sn_test_split){2, 64, 9});
        sn_assert_same_results(experiment, expected, restored->results, count, settings[i]);
        for (uint32_t processes = 2; processes <= N; processes += N - 2) {
            g_autofree unsigned char *results =
                sn_test_placed_results(experiment, 0, count, &(sn_placement){.processes = processes});
            sn_assert_same_results(experiment, expected, results, count, settings[i]);
        }
    }
}
