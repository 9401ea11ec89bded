/* SIR-balancing networks step by step, against values worked out apart from this program. */
#include "lib/models/neurons/cases.h"

TestSuite(trajectories, .timeout = 120);

static const size_t watched[] = {0, 1, 3, 7};

static void expect_sync(int delay, size_t slot, const double expected[5])
{
    const sn_ran ran = sn_run(SN_FROM_P "slots: 4\n", sn_textf("--set links.delay=%d", delay));
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    sn_assert_near(sn_number_at(ran.summary, "run.processes"), 8, 0);
    for (size_t i = 0; i < SN_COUNT(watched); i++) {
        sn_assert_near(sn_traced(ran, trace, slot, watched[i], "state"), expected[i], 1e-12);
        sn_assert_near(sn_traced(ran, trace, slot, watched[i], "v"), expected[4], 1e-12);
    }
    sn_assert_near(sn_traced(ran, trace, slot, 6, "state"), -expected[1], 1e-12);
    sn_assert_near(sn_traced(ran, trace, 0, 0, "v"), 18.09275324764612, 1e-12);
    sn_assert_near(sn_traced(ran, trace, 0, 0, "energy"), 2.067263227485965, 1e-12);
    sn_assert_near(sn_traced(ran, trace, 0, 0, "sir"), -0.7878211713, 1e-10);
}

Test(trajectories, synchronous_steps_with_and_without_delay)
{
    expect_sync(0, 1, (double[]){-0.9, 0.900156509149590, 1.099999999984971, -0.9, 15.1641635622814});
    expect_sync(0, 3, (double[]){-0.7, 0.766661404413441, 1.299999968081878, -0.7, 10.6302011740355});
    expect_sync(2, 2, (double[]){-0.8, 0.803239535180243, 1.199999999683102, -0.8, 12.2191616529065});
    expect_sync(2, 4, (double[]){-0.6, 0.783186450655451, 1.399999762278823, -0.600000000000026, 9.27336589814173});
}

Test(trajectories, round_robin_steps_have_a_v_in_every_slot)
{
    const double rounds[][9] = {{-0.9, 0.900246073201377, 0.900386329858425, 1.099999999941688, -1.099999999981850,
                                 -0.900217540988038, -0.900340680131536, -0.9, 15.1661321366979},
                                {-0.7, 0.794263607264261, 0.794038597127566, 1.299999935599787, -1.299999972412954,
                                 -0.814842720914430, -0.812026278365456, -0.700000000000001, 10.7055359312964}};
    const sn_ran ran = sn_run(SN_FROM_P "schedule: round-robin\nslots: 24\n", "");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    for (size_t r = 0; r < SN_COUNT(rounds); r++) {
        for (size_t node = 0; node < 8; node++) {
            sn_assert_near(sn_traced(ran, trace, 8 + 16 * r, node, "state"), rounds[r][node], 1e-12);
        }
        sn_assert_near(sn_traced(ran, trace, 8 + 16 * r, 0, "v"), rounds[r][8], 1e-12);
    }
    for (size_t slot = 0; slot <= 24; slot++) {
        double v = 0;
        for (size_t node = 0; node < 8; node++) {
            const double signal = 3 * sn_traced(ran, trace, slot, node, "state");
            v += fabs(signal / sn_traced(ran, trace, slot, node, "sir") - signal);
        }
        sn_assert_near(sn_traced(ran, trace, slot, 5, "v"), v, 1e-12);
    }
}

Test(trajectories, a_row_is_a_receiver_and_asymmetric_weights_have_no_energy)
{
    const sn_ran ran = sn_run("model: sir-network\nslots: 1\nstart: {state: [-0.2, -0.1, 0.1]}\n"
                              "network: {a: [2, 3, 4], weights: [[0, 1, -0.5], [0.25, 0, 2], [-1, 0.5, 0]],"
                              " bias: [0.1, -0.2, 0.3]}",
                              "");
    sn_assert_near(sn_number_at(ran.summary, "final.state.0"), -0.105834172812599, 1e-12);
    sn_assert_near(sn_number_at(ran.summary, "final.state.1"), -0.015172735380136, 1e-12);
    sn_assert_near(sn_number_at(ran.summary, "final.state.2"), 0.123332838448297, 1e-12);
    cr_assert(isnan(sn_number_at(ran.summary, "measures.energy")));
    sn_assert_near(sn_number_at(ran.summary, "exact.weakest_a_needed"), 1.25, 1e-15); /* column 0, not row 0 */
}

Test(trajectories, the_energy_follows_its_definition_with_a_bias_and_unlike_neurons)
{
    const sn_ran ran = sn_run("model: sir-network\nslots: 0\nstart: {state: [-0.2, 0.7, 30]}\nrule: {sigma2: 3}\n"
                              "network: {a: [2, 2, 4], weights: [[0, 1, -0.5], [1, 0, 2], [-0.5, 2, 0]],"
                              " bias: [0.1, -0.2, 0.3]}",
                              SN_QUICKLY);
    const double x[] = {-0.2, 0.7, 30};
    const double a[] = {2, 2, 4};
    const double bias[] = {0.1, -0.2, 0.3};
    const double y[] = {tanh(1.5 * x[0]), tanh(1.5 * x[1]), tanh(1.5 * x[2])};
    double energy = -(y[0] * y[1] - 0.5 * y[0] * y[2] + 2 * y[1] * y[2]);
    for (size_t i = 0; i < 3; i++) {
        energy += a[i] * (x[i] * y[i] - log(cosh(1.5 * x[i])) / 1.5) - bias[i] * y[i];
    }
    sn_assert_near(sn_number_at(ran.summary, "measures.energy"), energy, 1e-12);
}

Test(trajectories, one_bit_steps_in_turn)
{
    const double expected[] = {-0.7, 0.7, 0.9, 1.3, -1.3, -0.9, -0.7, -0.7};
    const sn_ran ran = sn_run(SN_FROM_P "rule: onebit\nschedule: round-robin\nslots: 24\n", "");
    for (size_t node = 0; node < SN_COUNT(expected); node++) {
        sn_assert_near(sn_number_at(ran.summary, sn_textf("final.state.%zu", node)), expected[node], 1e-12);
    }
}

Test(trajectories, discrete_hopfield_reports_only_its_energy)
{
    const sn_ran ran = sn_run(SN_FROM_P "rule: hopfield\nslots: 60\n", "");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    const double other[] = {1, 1, 1, 1, -1, -1, -1, 1};
    for (size_t node = 0; node < 8; node++) {
        sn_assert_near(sn_traced(ran, trace, 1, node, "state"), other[node], 0);
        cr_assert(isnan(sn_traced(ran, trace, 1, node, "sir")) && isnan(sn_traced(ran, trace, 1, node, "v")));
    }
    /* P's overlaps with the prototypes are 6, -2 and -2, and E = -(the sum of their squares - N L)/2. */
    sn_assert_near(sn_traced(ran, trace, 0, 0, "energy"), -10, 0);
    cr_assert(isnan(sn_number_at(ran.summary, "measures.v")));
    sn_assert_near(sn_number_at(ran.summary, "measures.flickering"), 1, 0);
    const sn_ran late = sn_run(SN_FROM_P "rule: hopfield\nlinks: {delay: 4}\n", SN_QUICKLY);
    sn_assert_near(sn_number_at(ran.summary, "period"), 2, 0);
    sn_assert_near(sn_number_at(late.summary, "period"), 10, 0);
}

Test(trajectories, an_sir_with_no_field_is_left_empty)
{
    const sn_ran ran = sn_run("{model: sir-network, network: {weights: [[0, 0], [0, 0]]}, start: {state: [1, 0]},"
                              " slots: 1}",
                              "");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    cr_assert_str_empty(sn_csv_text(trace, 0, "sir"));
    cr_assert_str_empty(sn_csv_text(trace, 1, "sir"));
}

/* The flows at t = 1 and 2 come from an adaptive Runge-Kutta method; Euler's error falls with its step. */
Test(trajectories, euler_steps_follow_both_flows)
{
    const struct {
        const char *rule;
        double flow[2][4], error[3];
    } cases[] = {
        {"continuous-sigmoid",
         {{-0.00000001, 0.91519887, 1.84784324, -0.24297183}, {0.99999954, 1.42658021, 1.58764299, -1.22545807}},
         {0.065, 0.0044, 0.00044}},
        {"continuous-hopfield",
         {{1.06953525, 1.29190533, 1.54240327, -1.08211928}, {1.45015377, 1.48232082, 1.51678336, -1.45044603}},
         {0.15, 0.012, 0.0012}},
    };
    for (size_t c = 0; c < SN_COUNT(cases); c++) {
        for (int size = 0, steps = 10; size < 3; size++, steps *= 10) {
            const sn_ran ran = sn_run(SN_FROM_P "stop: never\n",
                                      sn_textf("--in-process --set 'rule={name: %s, dt: %g}' --set record.every=%d",
                                               cases[c].rule, 1.0 / steps, steps));
            const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
            for (size_t i = 0; i < 2 * SN_COUNT(watched); i++) {
                sn_assert_near(sn_csv_number(trace, 8 * (i / 4 + 1) + watched[i % 4], "state"),
                               cases[c].flow[i / 4][i % 4], cases[c].error[size]);
            }
            sn_assert_near(sn_number_at(ran.summary, "slots"), 20 * steps, 0);
            sn_assert_near(sn_number_at(ran.summary, "final.state.0"), 1.51222052774218, 1e-12);
        }
    }
}

Test(trajectories, v_can_rise_but_the_energy_never_does)
{
    const char *rules[] = {"continuous-sigmoid", "continuous-hopfield", "sigmoid"};
    for (size_t r = 0; r < SN_COUNT(rules); r++) {
        const sn_ran ran = sn_run(SN_FROM_P, sn_textf("--in-process --set rule=%s", rules[r]));
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        for (size_t row = 8; row < trace->rows; row += 8) {
            cr_assert_leq(sn_csv_number(trace, row, "energy"), sn_csv_number(trace, row - 8, "energy") + 1e-12);
        }
        sn_assert_near(sn_number_at(ran.summary, "measures.energy"), -4.331320259, 1e-9);
        if (strcmp(rules[r], "sigmoid") == 0) {
            sn_assert_near(sn_traced(ran, trace, 9, 0, "v"), 1.8845, 1e-4);
            sn_assert_near(sn_traced(ran, trace, 10, 0, "v"), 2.8656, 1e-4);
        }
    }
}

Test(trajectories, v_falls_to_an_empty_memory_once_both_conditions_hold)
{
    const sn_ran ran =
        sn_run(SN_FROM_P "rule: {name: sigmoid, alpha: 0.02}\nslots: 1000\n", "--in-process --set network.hebb.rho=6");
    const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
    cr_assert(json_is_true(sn_at(ran.summary, "exact.condition_14")));
    cr_assert(json_is_true(sn_at(ran.summary, "exact.condition_15")));
    for (size_t row = 8; row < trace->rows; row += 8) {
        cr_assert_lt(sn_csv_number(trace, row, "v"), sn_csv_number(trace, row - 8, "v"));
    }
    sn_assert_near(sn_number_at(ran.summary, "measures.undecided"), 1, 0);
    sn_assert_holds(ran.out, "cannot be a memory");
    sn_assert_holds(ran.out, "Nothing is stored");
}

Test(trajectories, delay_slows_the_state_more_than_the_signs)
{
    const int delays[] = {0, 1, 2, 4, 8};
    const size_t near_from[] = {54, 184, 65, 180, 479};
    for (size_t i = 0; i < SN_COUNT(delays); i++) {
        const sn_ran ran = sn_run(SN_FROM_P, sn_textf("--in-process --set links.delay=%d", delays[i]));
        const sn_csv *trace = sn_csv_read(ran.folder, "trace.csv");
        size_t from = 0;
        for (size_t row = 0; row < trace->rows; row++) {
            const double stored = row % 8 < 4 ? 1.51222052774218 : -1.51222052774218;
            from = fabs(sn_csv_number(trace, row, "state") - stored) > 1e-6 ? row / 8 + 1 : from;
        }
        cr_assert_eq(from, near_from[i], "delay %d: from slot %zu", delays[i], from);
    }
}
